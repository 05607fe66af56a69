//! The entries in which two commits differ. A search through history asks this of every commit, so
//! it reads the trees' bytes, and keeps nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryKind, EntryRef};
use voicemd_core::TreeError;

use crate::error::damaged;
use crate::objects::Objects;
use crate::path::from_git;

/// Beyond this many folders that differ, it is cheaper to assume that something matters.
const MAX_FOLDERS: usize = 2_000;

/// An entry that is not the same in two commits.
#[non_exhaustive]
pub struct Difference {
    /// From the top of the repository.
    pub path: PathBuf,
    /// Whether both have a folder there.
    pub is_folder_in_both: bool,
    /// Whether one has nothing there.
    pub is_missing_in_one: bool,
    /// Whether either has a symbolic link or a submodule there.
    pub is_passage: bool,
}

/// Whether any difference between the trees `tops` `matters`. Submodules are not entered.
pub(crate) fn any(
    objects: &Objects,
    tops: [ObjectId; 2],
    matters: impl Fn(&Difference) -> bool,
) -> Result<bool, TreeError> {
    let mut folders = vec![(PathBuf::new(), tops)];
    for _ in 0..MAX_FOLDERS {
        let Some((folder, ids)) = folders.pop() else { return Ok(false) };
        let bytes = [objects.read(ids[0], &folder)?.1, objects.read(ids[1], &folder)?.1];
        let [one, other] = [0, 1].map(|side| entries(&bytes[side], ids[side], &folder));
        for (name, sides) in unlike(&one?, &other?) {
            let kinds = sides.map(|side| side.map(|entry| entry.mode.kind()));
            let has = |kind| kinds.contains(&Some(kind));
            let difference = Difference {
                path: folder.join(from_git(name)),
                is_folder_in_both: kinds == [Some(EntryKind::Tree); 2],
                is_missing_in_one: kinds.contains(&None),
                is_passage: has(EntryKind::Link) || has(EntryKind::Commit),
            };
            if matters(&difference) {
                return Ok(true);
            }
            if has(EntryKind::Tree) {
                let tree = |side: Option<EntryRef<'_>>| match side {
                    Some(entry) if entry.mode.is_tree() => entry.oid.to_owned(),
                    _ => ObjectId::empty_tree(objects.hash),
                };
                folders.push((difference.path, sides.map(tree)));
            }
        }
    }
    Ok(true)
}

fn entries<'a>(bytes: &'a [u8], id: ObjectId, path: &Path) -> Result<Vec<EntryRef<'a>>, TreeError> {
    let entries = TreeRefIter::from_bytes(bytes, id.kind()).entries();
    entries.map_err(|error| damaged(format_args!("the tree {id} at {}", path.display()), error))
}

/// By name, the entries of two folders that are not the same in both.
fn unlike<'a>(
    one: &[EntryRef<'a>],
    other: &[EntryRef<'a>],
) -> BTreeMap<&'a [u8], [Option<EntryRef<'a>>; 2]> {
    // Most commits change one entry of a folder, so most of it is alike at the start or at the end.
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut by_name = BTreeMap::<&[u8], [Option<_>; 2]>::new();
    for (side, entries) in [one, other].into_iter().enumerate() {
        for entry in &entries[..entries.len() - end] {
            by_name.entry(entry.filename).or_default()[side] = Some(*entry);
        }
    }
    by_name.retain(|_, [a, b]| a != b);
    by_name
}
