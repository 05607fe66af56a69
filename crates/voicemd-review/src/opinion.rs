//! What a model makes of an edit to free text. It can raise a verdict, and never lower one, since the
//! text under review may be addressed to it.

use std::collections::HashMap;

use voicemd_diff::{ChangeId, Diff, Label};

/// A model's opinion of one change.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
pub struct SecondOpinion {
    /// The model's name.
    pub model: String,
    /// What it holds the change to be.
    pub verdict: ModelVerdict,
    /// Why, in its own words.
    pub explanation: String,
    /// The reader's verdict, if the model's took its place.
    pub raised_from: Option<Label>,
}

/// What a model may say of a change.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ModelVerdict {
    /// It allows more.
    Loosened,
    /// It may allow more.
    Unclear,
    /// It only allows less.
    Tightened,
    /// It allows just what it did.
    Harmless,
}

impl ModelVerdict {
    pub(crate) fn label(self) -> Label {
        match self {
            Self::Loosened => Label::Loosened,
            Self::Unclear => Label::Unclear,
            Self::Tightened => Label::Tightened,
            Self::Harmless => Label::Altered,
        }
    }
}

/// An opinion for each change that has a reading.
pub type SecondOpinions = HashMap<ChangeId, SecondOpinion>;

/// Raises the changes that the model is more wary of, and records that in their opinions.
pub(crate) fn weigh(diff: &mut Diff, opinions: &mut SecondOpinions) {
    for change in diff.changes.iter_mut().filter(|change| change.reading.is_some()) {
        let Some(opinion) = opinions.get_mut(&change.id) else {
            // The work tree was edited while the model was being asked.
            change.raise_to(Label::Unclear);
            continue;
        };
        let own = change.label();
        change.raise_to(opinion.verdict.label());
        opinion.raised_from = (change.label() != own).then_some(own);
    }
    diff.sort();
}
