//! Whether a commit can have changed any contract. Most cannot, and are passed over at little cost.

use std::collections::BTreeSet;
use std::path::PathBuf;

use voicemd_core::RepoPath;
use voicemd_diff::{Coverage, is_landmark};
use voicemd_git::Difference;

/// Whether it is at a path that was `watched`, or at one that could be a new contract.
pub(super) fn matters(
    difference: &Difference,
    watched: &BTreeSet<PathBuf>,
    coverage: &Coverage,
) -> bool {
    let Difference { path, is_folder_in_both, is_missing_in_one, is_passage, .. } = difference;
    let name = path.file_name().unwrap_or_default();
    // A glob under `paths` may match through a link or a submodule, under any name.
    let may_be_linked = *is_passage && !coverage.paths.is_empty()
        || *is_missing_in_one && coverage.may_list(&name.to_string_lossy());
    is_landmark(name)
        || may_be_linked
        || !is_folder_in_both && (watched.contains(path) || coverage.lists(&RepoPath::of(path)))
}
