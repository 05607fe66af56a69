//! The result of a comparison, as data. Every output format renders this.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use voicemd_core::{Diagnostic, Selector, Sha256};

use crate::{Change, FailOn, Place, Replay};

/// What differs between two sides.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The older side.
    pub base: Revision,
    /// The newer side.
    pub head: Revision,
    /// The selector that was asked for; empty if all were compared.
    pub selector: Selector,
    /// How many contracts were in scope, changed or not.
    pub contracts: usize,
    /// The contexts that differ, by contract.
    pub contexts: Vec<ContextDiff>,
    /// Their changes, the most important first.
    pub changes: Vec<Change>,
    /// Contracts that have only moved.
    pub moves: Vec<Move>,
    /// Tests of the base that the head would fail.
    pub broken_tests: Vec<BrokenTest>,
    /// Why the invalid contexts are invalid, then warnings.
    pub notices: Vec<Notice>,
    /// What the gate fails on, unless review.yaml says otherwise for a path or a contract; `None` if
    /// there is no gate.
    pub fail_on: Option<FailOn>,
    /// What past replies make of the change, if any were replayed.
    pub replay: Option<Replay>,
    /// The flags with which `voicemd approve` sees the same changes, where more are needed than the
    /// base and the selector.
    pub approve_flags: Vec<String>,
}

impl Report {
    /// Whether nothing is invalid at the head, and the gate stops no change.
    pub fn passes(&self) -> bool {
        !self.has_errors() && !self.changes.iter().any(|change| change.standing.fails())
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.notices.iter().any(|notice| notice.diagnostic.is_error())
    }

    /// The changes that reach `context`.
    pub fn changes_of<'a>(&'a self, context: &'a ContextDiff) -> impl Iterator<Item = &'a Change> {
        context.changes.iter().map(|index| &self.changes[*index as usize])
    }

    /// For each change, in order, the contexts that it reaches.
    pub fn reach(&self) -> Vec<Vec<&ContextDiff>> {
        let mut reach = vec![Vec::new(); self.changes.len()];
        for context in &self.contexts {
            context.changes.iter().for_each(|index| reach[*index as usize].push(context));
        }
        reach
    }
}

/// The name of one side.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Revision {
    /// As it was given, or `worktree` or `index`.
    pub rev: String,
    /// The commit's id, if the side is one; for a channel, that of the channels branch.
    pub commit: Option<String>,
}

/// One contract under one selector, where the two sides differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContextDiff {
    /// The contract's folder, `.` for the top; or its last file, if files were named.
    pub contract: Arc<str>,
    /// Its name at the base, if it has moved.
    pub renamed_from: Option<Arc<str>>,
    /// The selector, as asked for.
    pub selector: Selector,
    /// How the sides differ.
    pub status: Status,
    /// What `compile --format sha256` gives at the base, if it gives anything.
    pub base_sha256: Option<Sha256>,
    /// The same at the head.
    pub head_sha256: Option<Sha256>,
    /// Indices into [`Report::changes`].
    pub(crate) changes: Vec<u32>,
}

/// How a context differs. The order is that of importance.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// At the head, `validate` refuses its contract or `compile` refuses its selector.
    Invalid,
    /// It exists only at the base.
    Removed,
    /// It exists only at the head.
    Added,
    /// It was invalid, and is valid now.
    Repaired,
    /// The hash differs, and so does the prompt or what the linter enforces.
    Changed,
    /// The hash is the same, but the prompt differs.
    Reordered,
    /// The hash differs, but the prompt and the linter are the same.
    Inert,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Invalid => "invalid",
            Self::Removed => "removed",
            Self::Added => "added",
            Self::Repaired => "repaired",
            Self::Changed => "changed",
            Self::Reordered => "reordered",
            Self::Inert => "inert",
        })
    }
}

/// A contract whose name has changed, and nothing else.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Move {
    /// Its name at the base.
    pub from: Arc<str>,
    /// Its name at the head.
    pub to: Arc<str>,
}

/// A test that passed at the base, and fails when run unchanged against the head.
#[derive(Clone, Debug, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct BrokenTest {
    /// Its id.
    pub id: String,
    /// Where the base has it.
    pub source: Place,
    /// Why it fails.
    pub failures: Vec<String>,
    /// The contracts in which it fails so.
    pub contracts: Vec<Arc<str>>,
}

/// An error or a warning, told once however many contracts have it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Notice {
    /// What is wrong.
    pub diagnostic: Diagnostic,
    /// The contracts that have it; none if it is about the comparison itself.
    pub contracts: Vec<Arc<str>>,
}

/// A path as reports spell it: with `/` on every platform, and `.` for the top.
pub(crate) fn name_of(path: &Path) -> String {
    match path.to_string_lossy() {
        name if name.is_empty() => ".".to_owned(),
        name if cfg!(windows) => name.replace('\\', "/"),
        name => name.into_owned(),
    }
}

/// The reverse of [`name_of`].
pub(crate) fn path_of(name: &str) -> PathBuf {
    if name == "." { PathBuf::new() } else { name.into() }
}
