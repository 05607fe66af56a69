//! Tells from its index that a checked-out submodule need not be walked.

use std::ffi::OsStr;
use std::path::Path;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use voicemd_core::{DiskTree, SourceTree};

use crate::objects::open_isolated;
use crate::path::from_git;

/// Whether the submodule in `folder` is at the `recorded` commit, with nothing staged, and has no
/// name that is `wanted`, either tracked or at its top. An edit there can then be to nothing that
/// is wanted. Only an untracked file further down escapes this, as it escapes `git diff`.
///
/// In doubt the answer is no, so that the walk is made and reports what is wrong.
pub(crate) fn has_nothing_wanted(
    folder: &Path,
    recorded: ObjectId,
    wanted: fn(&OsStr) -> bool,
) -> bool {
    let is_wanted_on_disk = |name: &OsStr| name != ".git" && wanted(name);
    let is_top_bare = DiskTree
        .list(folder, wanted)
        .is_ok_and(|children| !children.iter().any(|child| is_wanted_on_disk(&child.name)));
    if !is_top_bare {
        return false;
    }
    let Some(index) = index_at(folder, recorded) else { return false };
    let mut last_parent: &[u8] = b"";
    index.entries().iter().all(|entry| {
        let path: &[u8] = entry.path(&index);
        let (parent, name) = path.rsplit_once_str("/").unwrap_or((b"", path));
        // Most entries are in the folder of the one before.
        let unseen = if parent == last_parent { name } else { path };
        last_parent = parent;
        if unseen.split_str("/").any(|name| wanted(&from_git(name))) {
            return false;
        }
        if !entry.mode.is_submodule() {
            return true;
        }
        let nested = folder.join(from_git(path));
        !nested.join(".git").exists() || has_nothing_wanted(&nested, entry.id, wanted)
    })
}

/// The index of the repository in `folder`, if that is at `commit` and the index lists just its files.
fn index_at(folder: &Path, commit: ObjectId) -> Option<gix::index::File> {
    let repository = open_isolated(folder).ok()?;
    let head = repository.head_commit().ok().filter(|head| head.id == commit)?;
    let index =
        gix::index::File::at(repository.index_path(), commit.kind(), true, Default::default());
    let index = index.ok()?;
    // Git keeps the id of the tree that the index stands for, and drops its count when anything is staged.
    let cached = index.tree().filter(|tree| tree.num_entries.is_some())?.id;
    (cached == head.tree_id().ok()?.detach() && !index.is_sparse()).then_some(index)
}
