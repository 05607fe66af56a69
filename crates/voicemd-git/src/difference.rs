//! The entries in which two commits differ. A search through history asks this of every commit, so
//! it reads the trees' bytes, and keeps nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::{EntryKind, EntryRef};
use voicemd_core::TreeError;

use crate::error::damaged;
use crate::folder::is_entry_name;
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

/// What a search makes of one difference.
pub(crate) enum Bearing {
    Matters,
    /// Only a difference inside it could matter.
    LookInside,
    Irrelevant,
}

/// A tree object, not yet parsed.
pub(crate) struct RawTree {
    pub(crate) id: ObjectId,
    bytes: Vec<u8>,
}

impl RawTree {
    /// `path` only names the tree in a message.
    pub(crate) fn read(objects: &Objects, id: ObjectId, path: &Path) -> Result<Self, TreeError> {
        Ok(Self { id, bytes: objects.read(id, path)?.1 })
    }

    fn entries(&self) -> Result<Vec<EntryRef<'_>>, TreeError> {
        let Self { id, bytes } = self;
        let entries = TreeRefIter::from_bytes(bytes, id.kind()).entries();
        entries.map_err(|error| damaged(format_args!("the tree {id}"), error))
    }
}

/// Whether any difference between the trees `tops` matters. Submodules are not entered. Where the
/// entries that differ have an unsound name, or one name twice, that matters too.
pub(crate) fn any(
    objects: &Objects,
    tops: [&RawTree; 2],
    judge: impl Fn(&Difference) -> Bearing,
) -> Result<bool, TreeError> {
    let (mut folder, mut below) = (PathBuf::new(), None);
    let mut to_enter = Vec::new();
    for _ in 0..MAX_FOLDERS {
        let trees = below.as_ref().map_or(tops, <[RawTree; 2]>::each_ref);
        let [one, other] = trees.map(RawTree::entries);
        let Some(unlike) = unlike(&one?, &other?) else { return Ok(true) };
        for (name, sides) in unlike {
            let kinds = sides.map(|side| side.map(|entry| entry.mode.kind()));
            let has = |kind| kinds.contains(&Some(kind));
            let difference = Difference {
                path: folder.join(from_git(name)),
                is_folder_in_both: kinds == [Some(EntryKind::Tree); 2],
                is_missing_in_one: kinds.contains(&None),
                is_passage: has(EntryKind::Link) || has(EntryKind::Commit),
            };
            let tree = |side: Option<EntryRef<'_>>| match side {
                Some(entry) if entry.mode.is_tree() => entry.oid.to_owned(),
                _ => ObjectId::empty_tree(objects.hash),
            };
            match judge(&difference) {
                Bearing::Matters => return Ok(true),
                Bearing::LookInside if has(EntryKind::Tree) => {
                    to_enter.push((difference.path, sides.map(tree)));
                }
                Bearing::LookInside | Bearing::Irrelevant => {}
            }
        }
        let Some((next, [one, other])) = to_enter.pop() else { return Ok(false) };
        below = Some([RawTree::read(objects, one, &next)?, RawTree::read(objects, other, &next)?]);
        folder = next;
    }
    Ok(true)
}

/// By name, the entries of two folders that are not the same in both; `None` if one of those names is
/// unsound, or stands twice.
fn unlike<'a>(
    one: &[EntryRef<'a>],
    other: &[EntryRef<'a>],
) -> Option<BTreeMap<&'a [u8], [Option<EntryRef<'a>>; 2]>> {
    // Most commits change one entry of a folder, so most of it is alike at the start or at the end.
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let (one, other) = (&one[start..], &other[start..]);
    let end = one.iter().rev().zip(other.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut by_name = BTreeMap::<&[u8], [Option<_>; 2]>::new();
    for (side, entries) in [one, other].into_iter().enumerate() {
        for entry in &entries[..entries.len() - end] {
            let twin = by_name.entry(entry.filename).or_default()[side].replace(*entry);
            if twin.is_some() || !is_entry_name(entry.filename) {
                return None;
            }
        }
    }
    by_name.retain(|_, [a, b]| a != b);
    Some(by_name)
}
