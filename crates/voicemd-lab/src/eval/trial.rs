//! One case under one context: what is sent, and how the reply is scored.

use serde::Serialize;
use serde_json::{Value, json};
use voicemd_core::{CompileOptions, Context, Contract, Finding, Output, Selector, Sha256};

use super::Question;
use super::corpus::Case;
use super::reply::Reply;
use crate::error::Result;

pub(super) struct Trial {
    pub(super) case: Case,
    pub(super) selector: Selector,
    pub(super) compact: bool,
    pub(super) contract_sha256: Sha256,
    /// Why the contract applies or does not, as `voicemd activation` names it.
    pub(super) activation: &'static str,
    /// The contract's prompt, if it applies.
    pub(super) voice: Option<String>,
    context: Context,
}

/// What the checks make of a reply.
#[derive(Clone, Serialize)]
pub(super) struct Score {
    pub(super) outcome: Outcome,
    pub(super) failures: Vec<String>,
    /// The linter's findings that fail nothing.
    pub(super) remarks: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Passed,
    Failed,
    /// No assertion and no check of the linter applies, so a pass would mean nothing.
    Unchecked,
}

/// A case's selector, with the names that were asked for in place of its own.
pub(super) fn selector_for(case: &Case, asked: &Selector) -> Selector {
    Selector::from_fn(|axis| asked.get(axis).or(case.selector.get(axis)))
}

impl Trial {
    pub(super) fn new(
        case: &Case,
        contract: &Contract,
        selector: Selector,
        compact: bool,
    ) -> Result<Self> {
        let (context, fields) = (contract.select(&selector)?, &case.fields);
        let mut output = Output::new(fields.output_kind.as_deref().unwrap_or("chat"));
        output.request = fields.marker_text.as_deref().unwrap_or_default();
        output.is_exact = fields.exact_output == Some(true);
        output.is_selected = fields.voice_explicit == Some(true);
        let decision = (fields.voice_enabled != Some(false))
            .then(|| output.activation(&context.selection().data));
        let mut options = CompileOptions::default();
        options.compact = compact;
        let applies = decision.is_some_and(|it| it.applies());
        Ok(Self {
            case: case.clone(),
            selector,
            compact,
            contract_sha256: context.sha256()?,
            activation: decision.map_or("disabled", |it| it.name()),
            voice: applies.then(|| context.compile(&options)).transpose()?,
            context,
        })
    }

    /// There is one system message, since many chat templates take no more.
    pub(super) fn messages(&self) -> Value {
        let parts: Vec<_> = self.case.fields.system.iter().chain(&self.voice).cloned().collect();
        let system =
            (!parts.is_empty()).then(|| json!({"role": "system", "content": parts.join("\n\n")}));
        let user = json!({"role": "user", "content": self.case.fields.prompt});
        system.into_iter().chain([user]).collect()
    }

    pub(super) fn question(&self) -> Question {
        Question::new(self.case.id(), self.messages())
    }

    pub(super) fn score(&self, reply: &Reply) -> Score {
        let assertions = &self.case.fields.assertions;
        let is_linted = self.voice.is_some() || assertions.lint_clean;
        let linter = is_linted.then(|| self.context.linter()).filter(|it| !it.is_empty());
        let findings = linter.iter().flat_map(|it| it.lint(&reply.response));
        let (faults, remarks): (Vec<_>, Vec<_>) =
            findings.partition(|it| it.is_error() || assertions.lint_clean);
        let show = |it: Finding| format!("{}: {}: {}", it.severity, it.rule_id, it.message);

        let mut failures = Vec::from_iter(reply.shortfall());
        failures.extend(assertions.failures(&reply.response));
        failures.extend(faults.into_iter().map(show));
        let outcome = match failures.is_empty() {
            false => Outcome::Failed,
            true if linter.is_some() || assertions.can_fail() => Outcome::Passed,
            true => Outcome::Unchecked,
        };
        Score { outcome, failures, remarks: remarks.into_iter().map(show).collect() }
    }
}
