//! What a judge scores, and the reading of its reply.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use voicemd_text::{parse_json, read_text};

use super::reply::Reply;
use crate::Mistake;
use crate::error::{Error, Result};
use crate::json::Count;

const MAX_FILE_BYTES: u64 = 1 << 20;
const SHAPE: &str =
    r#"write it as {"dimensions": [{"id": "tone", "weight": 1, "description": "…"}]}"#;

/// Weighted dimensions, and the instructions that go with them. Cloning it is cheap.
#[derive(Clone)]
pub struct Rubric {
    /// The whole file, all of which the judge reads.
    pub(super) source: Arc<Value>,
    pub(super) instructions: Arc<str>,
    dimensions: Arc<[Dimension]>,
}

#[derive(Deserialize)]
struct Dimension {
    id: String,
    weight: f64,
}

/// What a judge said of one reply.
#[derive(Serialize, Deserialize)]
pub(super) struct Judgment {
    pub(super) scores: BTreeMap<String, Count>,
    pub(super) critical_failures: Vec<String>,
    pub(super) rationale: String,
}

impl Rubric {
    /// The rubric and the instructions in these files; for either, by default, our own.
    pub fn read(rubric: Option<&Path>, instructions: Option<&Path>) -> Result<Self> {
        let text = |path: Option<&Path>, ours: &str| {
            path.map_or(Ok(ours.to_owned()), |path| read_text(path, MAX_FILE_BYTES))
        };
        let refuse = |fault: String| Error::new(format!("the rubric is unusable: {fault}"), SHAPE);
        let source = text(rubric, include_str!("../../templates/rubric.json"))?;
        let source: Value = parse_json(source.as_bytes()).map_err(refuse)?;
        let dimensions = Vec::<Dimension>::deserialize(&source["dimensions"])
            .map_err(|error| refuse(format!("in `dimensions`, {error}")))?;
        let mut seen = HashSet::new();
        let is_sound = |it: &Dimension| {
            it.weight > 0.0 && it.weight <= 1e6 && !it.id.is_empty() && seen.insert(it.id.clone())
        };
        if dimensions.is_empty() || !dimensions.iter().all(is_sound) {
            let fault = "it needs dimensions, each with an id of its own and a weight above 0, up to a million";
            return Err(refuse(fault.to_owned()));
        }
        let instructions = text(instructions, include_str!("../../templates/judge.md"))?;
        Ok(Self {
            source: source.into(),
            instructions: instructions.trim().into(),
            dimensions: dimensions.into(),
        })
    }

    /// The JSON Schema of a judgment, in the subset that strict structured output allows.
    pub(super) fn schema(&self) -> Value {
        let object = |properties: Value| {
            let names: Vec<_> =
                properties.as_object().into_iter().flat_map(|it| it.keys()).collect();
            json!({"type": "object", "required": names, "properties": properties, "additionalProperties": false})
        };
        let score = json!({"type": "integer", "enum": [1, 2, 3, 4, 5]});
        let failure = match self.failures() {
            Some(named) => json!({"type": "string", "enum": named}),
            None => json!({"type": "string"}),
        };
        object(json!({
            "rationale": {"type": "string"},
            "scores": object(self.dimensions.iter().map(|it| (&it.id, score.clone())).collect()),
            "critical_failures": {"type": "array", "items": failure},
        }))
    }

    /// The critical failures that it names, if it names any.
    fn failures(&self) -> Option<&Vec<Value>> {
        self.source["critical_failures"].as_array().filter(|it| !it.is_empty())
    }

    pub(super) fn judgment(&self, reply: &Reply) -> Result<Judgment> {
        let refuse = |fault: String| Error::from(Mistake::BadJudgment(fault));
        let judgment: Judgment = reply.parse().map_err(refuse)?;
        let is_named = |it: &&String| self.failures().is_none_or(|all| all.contains(&json!(it)));
        if let Some(other) = judgment.critical_failures.iter().find(|it| !is_named(it)) {
            return Err(refuse(format!("`{other}` is not one of the rubric's critical failures")));
        }
        let is_scored = |it: &Dimension| matches!(judgment.scores.get(&it.id), Some(Count(1..=5)));
        if judgment.scores.len() != self.dimensions.len() || !self.dimensions.iter().all(is_scored)
        {
            return Err(refuse(
                "it does not score just the rubric's dimensions, from 1 to 5".into(),
            ));
        }
        Ok(judgment)
    }

    pub(super) fn weigh(&self, judgment: &Judgment) -> f64 {
        let points = self.dimensions.iter().map(|it| it.weight * judgment.scores[&it.id].0 as f64);
        let mean = points.sum::<f64>() / self.dimensions.iter().map(|it| it.weight).sum::<f64>();
        (mean * 1e4).round() / 1e4
    }
}
