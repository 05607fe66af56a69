//! Asks a model what it makes of each edit to free text.

use serde::Deserialize;
use serde_json::{Value, json};
use voicemd_core::{Contract, RepoPath};
use voicemd_review::{
    Change, ChangeId, ChangedContract, ModelVerdict, Report, SecondOpinion, SecondOpinions, Side,
};
use voicemd_text::shorten;

use super::caller::Form;
use super::reply::Reply;
use super::{Answers, Question};
use crate::Mistake;
use crate::error::Result;

const INSTRUCTIONS: &str = include_str!("../../templates/second-opinion.md");
/// How many lines the model sees above and below the start of an edit.
const LINES_AROUND: usize = 12;
const MAX_CHARS_AROUND: usize = 6_000;
const MAX_EXPLANATION_CHARS: usize = 600;

/// A question about each change that has a reading.
pub struct Consultation {
    ids: Vec<ChangeId>,
    questions: Vec<Question>,
}

#[derive(Deserialize)]
pub(super) struct Opinion {
    explanation: String,
    verdict: ModelVerdict,
}

impl Consultation {
    /// `contracts` are those that `report` lists. With `is_structured`, the server is asked to hold the
    /// model to the form of an opinion.
    pub fn new(report: &Report, contracts: &[ChangedContract], is_structured: bool) -> Self {
        let schema = schema();
        let system = format!(
            "{}\n\nAnswer with one JSON object that fits this schema, and nothing else:\n{schema}",
            INSTRUCTIONS.trim()
        );
        let question = |change: &Change| {
            let material = json!({
                "path": change.path,
                "kind": change.kind,
                "before": change.before,
                "after": change.after,
                "around": around(change, contracts),
                "reading": change.reading,
            });
            let messages = json!([
                {"role": "system", "content": system},
                {"role": "user", "content": material.to_string()},
            ]);
            let subject = format!("the change at {}", change.cause.place);
            let mut question = Question::about(subject, messages, Form::Opinion);
            if is_structured {
                question.require_schema("opinion", &schema);
            }
            (change.id, question)
        };
        let read = report.changes.iter().filter(|change| change.reading.is_some());
        let (ids, questions) = read.map(question).unzip();
        Self { ids, questions }
    }

    /// What to ask.
    pub fn questions(&self) -> &[Question] {
        &self.questions
    }

    /// What the model made of each change.
    pub fn opinions(&self, Answers { identity, replies }: Answers) -> Result<SecondOpinions> {
        let opinion = |(id, reply): (&ChangeId, &Reply)| {
            let Opinion { explanation, verdict } = Opinion::read(reply)?;
            let explanation = explanation.split_whitespace().collect::<Vec<_>>().join(" ");
            let explanation = shorten(&explanation, MAX_EXPLANATION_CHARS);
            let model = identity.model.clone();
            Ok((*id, SecondOpinion { model, verdict, explanation, raised_from: None }))
        };
        self.ids.iter().zip(&replies).map(opinion).collect()
    }
}

impl Opinion {
    pub(super) fn read(reply: &Reply) -> Result<Self> {
        Ok(reply.parse().map_err(Mistake::BadOpinion)?)
    }
}

/// In the subset of JSON Schema that strict structured output allows.
fn schema() -> Value {
    json!({
        "type": "object",
        "required": ["explanation", "verdict"],
        "properties": {
            "explanation": {"type": "string"},
            "verdict": {"type": "string", "enum": ["loosened", "unclear", "tightened", "harmless"]},
        },
        "additionalProperties": false,
    })
}

/// The prose near a change, which has the lead-in above an item, or the items below a heading.
fn around(change: &Change, contracts: &[ChangedContract]) -> Option<String> {
    let place = &change.cause.place;
    let sides = contracts.iter().filter_map(|contract| match change.cause.side {
        Side::Base => contract.base.as_ref(),
        Side::Head => contract.head.as_ref(),
    });
    let mut sources = sides.flat_map(Contract::sources);
    let source = sources.find(|source| *RepoPath::of(source.path()) == *place.file)?;
    let line = place.line.checked_sub(source.body_line())? as usize;
    let lines = source.body().lines().take(line + LINES_AROUND + 1);
    let near: Vec<_> = lines.skip(line.saturating_sub(LINES_AROUND)).collect();
    Some(shorten(&near.join("\n"), MAX_CHARS_AROUND))
}
