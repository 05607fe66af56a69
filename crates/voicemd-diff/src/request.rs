//! What to compare.

use std::path::PathBuf;

use voicemd_core::Selector;

/// What to compare. The default is every context in the tree.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Only the contracts at or below this folder, and the one that it inherits.
    pub start: PathBuf,
    /// Instead of those, the one contract that these files make, stacked broad to specific.
    pub files: Vec<PathBuf>,
    /// Only this selector, unless it is empty.
    pub selector: Selector,
}
