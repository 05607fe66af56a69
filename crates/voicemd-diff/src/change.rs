//! One cause in one source, and what it did.

mod cause;
mod floor;
mod hint;
mod label;

use std::fmt;
use std::sync::Arc;

use voicemd_core::{Axis, Finding, RepoPath, Sha256, Source, Value};

pub use cause::{Cause, Mechanism, overlay_path};
pub use floor::UnderFloor;
pub use label::{Label, MODEL_RULES};

use crate::{Direction, KeyPath, Rule, Side, rules};
use hint::weighty_words;

/// One difference. The same change may reach many contexts.
#[derive(Clone, Debug)]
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
    pub unclear: bool,
    /// For an edit to free text, what the reader makes of it, in one plain sentence.
    pub reading: Option<String>,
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
    /// The path, step by step; empty for prose.
    pub steps: KeyPath,
    /// Whether it is to a document's data, which the model gets as part of the body.
    pub is_in_document: bool,
    /// For prose that has moved, the heading, lead-in or label that it has come under.
    pub entered: Option<String>,
    /// The floor that it goes under, or may.
    pub floor: Option<UnderFloor>,
}

/// The identity of a change. It survives a rebase.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema,
)]
pub struct ChangeId(Sha256);

impl fmt::Display for ChangeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A change before it has an id.
#[derive(Clone, Debug)]
pub struct Draft {
    /// What happened.
    pub kind: Kind,
    /// The rule that gives its direction.
    pub rule: &'static Rule,
    /// What it is to.
    pub path: String,
    /// The value at the base.
    pub before: Option<Value>,
    /// The value at the head.
    pub after: Option<Value>,
    /// Where the value stands.
    pub source: Place,
    /// The edit behind it.
    pub cause: Cause,
}

impl From<Draft> for Change {
    fn from(draft: Draft) -> Self {
        let Draft { kind, rule, path, before, after, source, cause } = draft;
        let direction = rule.direction;
        let overlay = cause.overlay.as_ref().map(|(axis, name)| (axis.key(), name));
        let mut content =
            serde_json::json!([kind, direction, path, before, after, cause.place.file, overlay]);
        content.sort_all_objects();
        let id = ChangeId(Sha256::of(content.to_string()));
        let texts =
            [&before, &after].map(|it| it.as_ref().and_then(Value::as_text).unwrap_or_default());
        let hint = if kind.is_prose() && kind != Kind::ProseMoved {
            weighty_words(texts)
        } else {
            Vec::new()
        };
        let (masked_by, witness, steps) = Default::default();
        Self {
            id,
            kind,
            direction,
            rule,
            unclear: *rule == rules::PROSE_UNCLEAR,
            reading: None,
            path,
            before,
            after,
            source,
            cause,
            masked_by,
            witness,
            hint,
            steps,
            is_in_document: false,
            entered: None,
            floor: None,
        }
    }
}

impl Change {
    /// The same change, with an id that also depends on `texts`.
    pub(crate) fn bound_to<'a>(self, texts: impl Iterator<Item = &'a str>) -> Self {
        let content = serde_json::json!([self.id, Vec::from_iter(texts)]);
        Self { id: ChangeId(Sha256::of(content.to_string())), ..self }
    }

    pub(crate) fn with_reading(self, reading: impl Into<String>) -> Self {
        Self { reading: Some(reading.into()), ..self }
    }
}

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Kind {
    /// A key has a value that it did not have.
    ValueAdded,
    /// A key has lost its value.
    ValueRemoved,
    /// A key has another value.
    ValueChanged,
    /// A list has a new item.
    ItemAdded,
    /// A list has lost an item.
    ItemRemoved,
    /// Keys, items or files stand in another order.
    Reordered,
    /// A new paragraph, list item, table row or code block.
    ProseAdded,
    /// One that is gone.
    ProseRemoved,
    /// One with other words.
    ProseChanged,
    /// One that stands elsewhere. `before` is the path that it had, and `after` is its text.
    ProseMoved,
    /// The same words, laid out differently.
    ProseRewrapped,
    /// A new heading, with its text.
    SectionAdded,
    /// A heading that is gone, with its text.
    SectionRemoved,
    /// A section that stands elsewhere. `before` and `after` are its paths.
    SectionMoved,
    /// A heading with other words, or at another level.
    SectionRenamed,
    /// Lines of frontmatter that differ, where one side's YAML cannot be read; comments in a document's YAML; or an edit that cannot be judged.
    TextChanged,
    /// A profile, audience, surface or tone is gone.
    SelectorRemoved,
    /// No contract applies any more.
    ContractRemoved,
    /// The prompt budget now cuts this text, which used to reach the model.
    PromptCut,
    /// The prompt budget no longer cuts this text.
    PromptRestored,
}

impl Kind {
    /// Whether this is a change to the Markdown.
    #[doc(hidden)]
    pub fn is_prose(self) -> bool {
        use Kind::*;
        matches!(self, ProseAdded | ProseRemoved | ProseChanged | ProseMoved | ProseRewrapped)
            || matches!(self, SectionAdded | SectionRemoved | SectionMoved | SectionRenamed)
    }
}

/// A line of a file.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema,
)]
#[non_exhaustive]
pub struct Place {
    /// The path from the top of the repository.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
}

impl Place {
    /// A line of `source`.
    #[doc(hidden)]
    pub fn new(source: &Source, line: u32) -> Self {
        Self::in_file(RepoPath::of(source.path()), line)
    }

    /// A line of `file`.
    #[doc(hidden)]
    pub fn in_file(file: impl Into<String>, line: u32) -> Self {
        Self { file: file.into(), line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A value that keeps an inherited edit from taking effect.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mask {
    /// Where it is set.
    pub source: Place,
    /// The overlay that holds it, if any.
    pub overlay: Option<(Axis, String)>,
    /// The value.
    pub value: Value,
    /// The contracts in which it masks the edit, under at least one selector.
    pub contracts: Vec<Arc<str>>,
}

/// A text on which one side's linter raises a finding that the other side's does not.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Witness {
    /// The text.
    pub text: String,
    /// The side that raises the finding.
    pub flagged_by: Side,
    /// The finding.
    pub finding: Finding,
    /// Whether the other side finds no error in it at all.
    pub passes_other_side: bool,
}
