//! Whether a commit can have changed any contract. Most cannot, and are passed over at little cost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use voicemd_core::{RepoPath, SourceTree, TreeError};
use voicemd_diff::{Coverage, is_landmark};

/// Beyond this many folders that differ, it is cheaper to assume that something matters.
const MAX_FOLDERS: usize = 2_000;

/// Whether the trees differ at a path that was `watched`, or in one that could be a new contract.
pub(super) fn matters(
    trees: [&dyn SourceTree; 2],
    watched: &BTreeSet<PathBuf>,
    coverage: &Coverage,
) -> Result<bool, TreeError> {
    let mut folders = vec![PathBuf::new()];
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop() else { return Ok(false) };
        let mut children = BTreeMap::<_, [Option<_>; 2]>::new();
        for (side, tree) in trees.iter().enumerate() {
            for child in tree.list_with_passages(&folder, |_| true)? {
                children.entry(child.name).or_default()[side] =
                    Some((child.is_folder, child.content, child.passage));
            }
        }
        for (name, sides) in children.into_iter().filter(|(_, [one, other])| one != other) {
            let path = folder.join(&name);
            let is_folder = sides.map(|it| it.is_some_and(|(is_folder, ..)| is_folder));
            let came_or_went = is_folder != [true; 2];
            // A glob under `paths` may match through a link or a submodule, under any name.
            let is_passage = sides.iter().flatten().any(|(.., passage)| passage.is_some());
            let may_be_linked = is_passage && !coverage.paths.is_empty()
                || sides.contains(&None) && coverage.may_list(&name.to_string_lossy());
            if is_landmark(&name)
                || may_be_linked
                || came_or_went && (watched.contains(&path) || coverage.lists(&RepoPath::of(&path)))
            {
                return Ok(true);
            }
            folders.extend(is_folder.contains(&true).then_some(path));
        }
    }
    Ok(true)
}
