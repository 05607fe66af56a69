//! A change, with what the gate makes of it.

use std::collections::BTreeSet;
use std::fmt;

use voicemd_core::Value;
use voicemd_diff::{
    Cause, ChangeId, Direction, KeyPath, Kind, Label, Mask, Place, Rule, UnderFloor, Witness,
};

use crate::{Agreement, Missing, SecondOpinion};

/// One difference. The same change may reach many contexts.
// It repeats the fields of `voicemd_diff::Change`, since programs read them here beside `standing`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// A digest of what changed, with no line or commit in it.
    pub id: ChangeId,
    /// What happened.
    pub kind: Kind,
    /// Which way it moves the policy.
    pub direction: Direction,
    /// The rule that says so.
    pub rule: &'static Rule,
    /// Whether it is an edit to free text that could not be shown to be harmless, tighter or looser.
    /// Its direction is then `Altered`.
    pub unclear: bool,
    /// For an edit to free text, what the reader makes of it, in one plain sentence.
    pub reading: Option<String>,
    /// What a model makes of it, if one was asked.
    #[doc(hidden)]
    pub second_opinion: Option<SecondOpinion>,
    /// The key path in the selected contract, or `body > Heading > Subheading`.
    pub path: String,
    /// The value, item or text at the base.
    pub before: Option<Value>,
    /// The same at the head.
    pub after: Option<Value>,
    /// Where the head has it; for a removal, where the base had it.
    pub source: Place,
    /// The edit that brought it about, which may be in another file.
    pub cause: Cause,
    /// Who inherits the edit, but does not feel it.
    pub masked_by: Vec<Mask>,
    /// Proof, where the linter enforces what changed.
    pub witness: Option<Witness>,
    /// Numbers and words of obligation that came into prose or left it. It is only a hint.
    pub hint: Vec<String>,
    /// The notes of review.yaml that apply.
    pub notes: Vec<Note>,
    /// What the gate makes of it.
    pub standing: Standing,
    /// The floor that it goes under, or may.
    #[doc(hidden)]
    pub floor: Option<UnderFloor>,
    /// The approvals that count for it, though they may be too few.
    #[doc(hidden)]
    pub agreements: Vec<Agreement>,
    /// Whose approval it still needs, if review.yaml names approvers.
    #[doc(hidden)]
    pub missing: Vec<Missing>,
    /// The e-mail addresses of those who wrote it, where the gate had to know.
    #[doc(hidden)]
    pub authors: Vec<String>,
    /// The path, step by step; empty for prose.
    pub(crate) steps: KeyPath,
    /// For prose, the other paths that its text had at the base.
    pub(crate) former_paths: Vec<String>,
    /// Whether it is to a document's data, which the model gets as part of the body.
    #[doc(hidden)]
    pub is_in_document: bool,
    /// For prose that has moved, the heading, lead-in or label that it has come under.
    pub(crate) entered: Option<String>,
    explanation: Option<String>,
}

impl Change {
    /// How the change comes about, in plain words; nothing if its line says it all.
    pub fn explanation(&self) -> Option<String> {
        self.explanation.clone()
    }

    /// The members whose signed approvals count for it, sorted.
    #[doc(hidden)]
    pub fn approved_by(&self) -> Vec<&str> {
        let members = self.agreements.iter().filter_map(|agreement| agreement.by.as_deref());
        members.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Whether it is shown to go under a floor, which no approval allows.
    #[doc(hidden)]
    pub fn breaks_a_floor(&self) -> bool {
        self.floor.as_ref().is_some_and(|floor| floor.broken)
    }

    /// The word that people see on it.
    #[doc(hidden)]
    pub fn label(&self) -> Label {
        Label::new(self.direction, self.unclear)
    }

    /// The path, step by step; empty for prose.
    #[doc(hidden)]
    pub fn steps(&self) -> &KeyPath {
        &self.steps
    }
}

/// A change that the gate has not looked at yet.
#[doc(hidden)]
impl From<voicemd_diff::Change> for Change {
    fn from(change: voicemd_diff::Change) -> Self {
        Self {
            explanation: change.explanation(),
            second_opinion: None,
            notes: Vec::new(),
            standing: Standing::Free,
            agreements: Vec::new(),
            missing: Vec::new(),
            authors: Vec::new(),
            id: change.id,
            kind: change.kind,
            direction: change.direction,
            rule: change.rule,
            unclear: change.unclear,
            reading: change.reading,
            path: change.path,
            before: change.before,
            after: change.after,
            source: change.source,
            cause: change.cause,
            masked_by: change.masked_by,
            witness: change.witness,
            hint: change.hint,
            floor: change.floor,
            steps: change.steps,
            former_paths: Vec::new(),
            entered: change.entered,
            is_in_document: change.is_in_document,
        }
    }
}

/// What the gate makes of one change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It does not stop it.
    #[default]
    Free,
    /// It would, but these approvals cover it.
    Approved(BTreeSet<String>),
    /// It stops it until it is approved.
    NeedsApproval,
    /// A note makes it a blocker, or it breaks a floor. No approval lifts that.
    Blocked,
}

impl Standing {
    /// Whether this fails the gate.
    pub fn fails(&self) -> bool {
        matches!(self, Self::NeedsApproval | Self::Blocked)
    }
}

/// What a note says about a change. It is stated, never inferred from the note's wording.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Assessment {
    /// The note does not say.
    #[default]
    Unspecified,
    /// Good.
    Positive,
    /// Bad.
    Negative,
    /// Neither.
    Neutral,
    /// Both.
    Mixed,
    /// It fails the gate.
    Blocker,
}

impl Assessment {
    pub(crate) const ALL: [Self; 6] = [
        Self::Unspecified,
        Self::Positive,
        Self::Negative,
        Self::Neutral,
        Self::Mixed,
        Self::Blocker,
    ];
}

impl fmt::Display for Assessment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Unspecified => "unspecified",
            Self::Positive => "positive",
            Self::Negative => "negative",
            Self::Neutral => "neutral",
            Self::Mixed => "mixed",
            Self::Blocker => "blocker",
        })
    }
}

/// A note, as it applies to one change.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Note {
    /// Its path, or `checklist.<id>`.
    pub key: String,
    /// What the field means to the team, or the question.
    pub description: Option<String>,
    /// What this very value means.
    pub explanation: Option<String>,
    /// The value's assessment, or else the note's.
    pub assessment: Assessment,
    /// Why.
    pub reason: Option<String>,
    /// Only the terminal report may show it.
    #[serde(skip)]
    pub is_private: bool,
}
