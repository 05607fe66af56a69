//! What a review is asked for.

use std::path::PathBuf;

use voicemd_core::Selector;

use crate::FailOn;

/// What to compare. The default is every context in the tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Only the contracts at or below this folder, and the one that it inherits.
    pub start: PathBuf,
    /// Instead of those, the one contract that these files make, stacked broad to specific.
    pub files: Vec<PathBuf>,
    /// Only this selector, unless it is empty.
    pub selector: Selector,
    /// What the gate fails on, in place of what review.yaml says.
    pub fail_on: Option<FailOn>,
    /// Whether to leave the gate out, as for changes that have passed it already.
    pub ungated: bool,
    /// The absolute folder in which the report's command to approve will be typed, if that is not
    /// the top of the repository.
    pub working_folder: Option<PathBuf>,
}

impl Request {
    /// The part that says what to compare.
    #[doc(hidden)]
    pub fn scope(&self) -> voicemd_diff::Request {
        let Self { start, files, selector, .. } = self.clone();
        voicemd_diff::Request { start, files, selector }
    }
}

/// Two revisions, named as for `git diff`. The default is HEAD against the work tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Range {
    /// None, `REV`, `A..B`, `A...B`, or `A` and `B`. A revision may be `@CHANNEL`.
    pub revisions: Vec<String>,
    /// Whether the head is the index, where it would be the work tree.
    pub staged: bool,
}

impl Range {
    /// The range that these arguments of `git diff` name.
    pub fn new(revisions: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { revisions: revisions.into_iter().map(Into::into).collect(), staged: false }
    }
}
