//! Has a second model score a run's replies by a rubric.

use serde::Serialize;
use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_text::Versioned;

use super::caller::Form;
use super::model::Identity;
use super::record::Record;
use super::rubric::Judgment;
use super::trial::Trial;
use super::{Answers, Question, Results, Rubric};
use crate::error::Result;
use crate::json;

/// Results that are to be judged.
pub struct Judging {
    /// The replies.
    pub results: Results,
    /// What to score.
    pub rubric: Rubric,
    /// Whether to ask the server to hold the judge to the form of a judgment.
    pub is_structured: bool,
}

/// A model's opinion of each reply.
pub struct Verdicts {
    pub(super) judge: Identity,
    pub(super) cases: Vec<Verdict>,
    /// Whether the judge is the model that wrote the replies.
    pub is_own_judge: bool,
}

#[derive(Serialize)]
pub(super) struct Verdict {
    pub(super) id: String,
    labelled_by: &'static str,
    pub(super) weighted_score: f64,
    #[serde(flatten)]
    pub(super) judgment: Judgment,
    judge: Identity,
    rubric_sha256: Sha256,
    judge_prompt_sha256: Sha256,
    /// The hashes of the result that was judged.
    candidate: Value,
}

impl Judging {
    /// One for each result. None says which model wrote the reply.
    pub fn questions(&self) -> Vec<Question> {
        let (Rubric { instructions, source, .. }, schema) = (&self.rubric, self.rubric.schema());
        let system = format!(
            "{instructions}\n\nThe rubric:\n{source}\n\nAnswer with one JSON object that fits this schema, and nothing else:\n{schema}"
        );
        let question = |(trial, record): &(Trial, Record)| {
            let material = json!({
                "contract": trial.voice,
                "application_instructions": trial.case.fields.system,
                "prompt": trial.case.fields.prompt,
                "assertions": trial.case.source["assertions"],
                "reply": record.reply.response,
            });
            let messages = json!([
                {"role": "system", "content": system},
                {"role": "user", "content": material.to_string()},
            ]);
            let (subject, form) =
                (format!("case `{}`", record.id), Form::Judgment(self.rubric.clone()));
            let mut question = Question::about(subject, messages, form);
            if self.is_structured {
                question.require_schema("judgment", &schema);
            }
            question
        };
        self.results.0.iter().map(question).collect()
    }

    /// What the judge made of them.
    pub fn verdicts(&self, Answers { identity, replies }: Answers) -> Result<Verdicts> {
        let records = || self.results.0.iter().map(|(_, record)| record);
        let verdict = |(record, reply): (&Record, _)| {
            let judgment = self.rubric.judgment(reply)?;
            let mut candidate = json!(record.bindings);
            candidate["result_sha256"] = json!(record.seal());
            Ok(Verdict {
                id: record.id.clone(),
                labelled_by: "model",
                weighted_score: self.rubric.weigh(&judgment),
                judgment,
                judge: identity.clone(),
                rubric_sha256: json::sha256(&self.rubric.source),
                judge_prompt_sha256: Sha256::of(&*self.rubric.instructions),
                candidate,
            })
        };
        let is_judge = |it: &Identity| {
            it.model == identity.model && it.endpoint_sha256 == identity.endpoint_sha256
        };
        Ok(Verdicts {
            cases: records().zip(&replies).map(verdict).collect::<Result<_>>()?,
            is_own_judge: records().any(|record| is_judge(&record.identity)),
            judge: identity,
        })
    }
}

impl Verdicts {
    /// The scores file.
    pub fn lines(&self) -> String {
        json::lines(self.cases.iter().map(|verdict| json!(Versioned::first(verdict))))
    }

    /// Whether the judge found no critical failure, and gave no reply less than `least`.
    pub fn pass(&self, least: Option<f64>) -> bool {
        self.cases.iter().all(|it| it.passes(least))
    }
}

impl Verdict {
    pub(super) fn passes(&self, least: Option<f64>) -> bool {
        self.judgment.critical_failures.is_empty()
            && least.is_none_or(|least| self.weighted_score >= least)
    }
}
