//! The paths at which two trees differ.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryRef;
use voicemd_core::TreeError;

use crate::error::damaged;
use crate::objects::Objects;
use crate::path::from_git;

/// A tree may repeat one subtree without end.
const MAX_EDITS: usize = 1_000_000;

/// A path at which something came, went or changed. A folder is one only if it came or went.
pub struct Edit {
    /// From the top of the repository.
    pub path: PathBuf,
    /// The regular file that is there now, if one is.
    pub(super) file: Option<ObjectId>,
}

pub(super) fn between(
    objects: &Objects,
    before: Option<ObjectId>,
    after: ObjectId,
) -> Result<Vec<Edit>, TreeError> {
    let mut edits = Vec::new();
    let mut folders = vec![(PathBuf::new(), [before, Some(after)])];
    while let Some((folder, trees)) = folders.pop() {
        let read = |tree: Option<ObjectId>| tree.map(|id| objects.read(id, &folder)).transpose();
        let [old, new] =
            [read(trees[0])?, read(trees[1])?].map(|tree| tree.map(|(_, bytes)| bytes));
        let sides = [&old, &new].map(|bytes| bytes.as_deref().unwrap_or_default());
        for (name, entries) in differing(sides, after.kind(), &folder)? {
            let path = folder.join(from_git(name));
            let id_if = |is_wanted: fn(&EntryRef<'_>) -> bool| {
                entries.map(|entry| entry.filter(is_wanted).map(|entry| entry.oid.to_owned()))
            };
            let subtrees = id_if(|entry| entry.mode.is_tree());
            if subtrees != [None, None] {
                folders.push((path.clone(), subtrees));
            }
            if subtrees.contains(&None) {
                edits.push(Edit { path, file: id_if(|entry| entry.mode.is_blob())[1] });
            }
        }
        if edits.len() + folders.len() > MAX_EDITS {
            return Err(TreeError::new(
                format!("a commit with the tree {after} edits more than {MAX_EDITS} paths"),
                "check that this is the right repository",
            ));
        }
    }
    edits.shrink_to_fit();
    Ok(edits)
}

type Entries<'a> = BTreeMap<&'a [u8], [Option<EntryRef<'a>>; 2]>;

/// By name, the entries that the two trees do not share.
fn differing<'a>(
    trees: [&'a [u8]; 2],
    hash: gix::hash::Kind,
    folder: &Path,
) -> Result<Entries<'a>, TreeError> {
    let parse = |bytes| {
        let entry = TreeRefIter::from_bytes(bytes, hash).next().transpose();
        entry.map_err(|error| damaged(format_args!("the tree of `./{}`", folder.display()), error))
    };
    // An entry is a mode and a name, a zero byte, and an id.
    let length = |bytes: &[u8]| bytes.find_byte(0).map_or(0, |zero| zero + 1 + hash.len_in_bytes());
    let (mut rest, mut found) = (trees, Entries::new());
    loop {
        // Nearly all entries of a wide folder are the same on both sides, and need not be parsed.
        let first = length(rest[0]);
        if first > 0 && rest[0].get(..first).is_some_and(|entry| rest[1].starts_with(entry)) {
            rest = rest.map(|bytes| &bytes[first..]);
            continue;
        }
        let (side, entry) = match (parse(rest[0])?, parse(rest[1])?) {
            (Some(ours), theirs) if theirs.is_none_or(|theirs| ours < theirs) => (0, ours),
            (_, Some(theirs)) => (1, theirs),
            _ => return Ok(found),
        };
        rest[side] = &rest[side][length(rest[side])..];
        found.entry(&**entry.filename).or_default()[side] = Some(entry);
    }
}
