//! The index as a source tree: what a commit made now would hold.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stage};
use gix::objs::tree::EntryKind;
use voicemd_core::{Child, Content, Entry, SourceTree, TreeError};

use crate::commit_tree::{Placed, unstored};
use crate::error::damaged;
use crate::folder::Item;
use crate::objects::Objects;
use crate::path::{from_git, to_git};

type IndexEntry = gix::index::Entry;

/// Which entries of the index a lookup sees.
pub(crate) type Filter = fn(&IndexEntry) -> bool;

/// All but those of `git add --intent-to-add`, which a commit leaves out.
pub(crate) const STAGED: Filter = |entry| !entry.flags.contains(Flags::INTENT_TO_ADD);
/// Those that a sparse checkout leaves off the disk.
pub(crate) const SKIPPED: Filter = |entry| entry.flags.contains(Flags::SKIP_WORKTREE);

pub(crate) struct IndexTree {
    pub(crate) index: gix::worktree::Index,
    objects: Arc<Objects>,
    filter: Filter,
    /// Whether an entry can stand for a whole tree, as a submodule or a folder of a sparse index does.
    has_trees: OnceLock<bool>,
}

impl IndexTree {
    pub(crate) fn open(
        repository: &gix::Repository,
        objects: Arc<Objects>,
        filter: Filter,
    ) -> Result<Self, TreeError> {
        let index = repository
            .index_or_empty()
            .map_err(|error| damaged("the index", error.probable_cause()))?;
        Ok(Self { index, objects, filter, has_trees: OnceLock::new() })
    }

    /// The same index, seen through another filter.
    pub(crate) fn through(&self, filter: Filter) -> Self {
        let (index, objects) = (self.index.clone(), self.objects.clone());
        Self { index, objects, filter, has_trees: OnceLock::new() }
    }

    pub(crate) fn first_conflict(&self) -> Option<PathBuf> {
        let entry =
            self.index.entries().iter().find(|entry| entry.stage() != Stage::Unconflicted)?;
        Some(from_git(self.path(entry)).into_owned().into())
    }

    /// The mode of what Git tracks at `path`, whatever the filter: a folder if it tracks anything below.
    pub(crate) fn tracked(&self, path: &Path) -> Option<Mode> {
        let path = to_git(path);
        (self.exact(&path).map(|entry| entry.mode))
            .or_else(|| self.below(&path).first().map(|_| Mode::DIR))
    }

    /// Whether the filter lets any entry by; and each submodule with its recorded commit, whatever
    /// the filter. One pass finds both, since an index may be very long.
    pub(crate) fn scan(&self) -> (bool, Vec<(PathBuf, ObjectId)>) {
        let (mut has_entries, mut submodules) = (false, Vec::new());
        for entry in self.index.entries() {
            has_entries |= (self.filter)(entry);
            if entry.mode.is_submodule() {
                submodules.push((from_git(self.path(entry)).into_owned().into(), entry.id));
            }
        }
        (has_entries, submodules)
    }

    fn has_trees(&self) -> bool {
        let has_submodules = || self.index.entries().iter().any(|entry| entry.mode.is_submodule());
        *self.has_trees.get_or_init(|| self.index.is_sparse() || has_submodules())
    }

    fn path(&self, entry: &IndexEntry) -> &[u8] {
        entry.path(&self.index)
    }

    fn from(&self, path: &[u8]) -> &[IndexEntry] {
        let entries = self.index.entries();
        &entries[entries.partition_point(|entry| self.path(entry) < path)..]
    }

    pub(crate) fn exact(&self, path: &[u8]) -> Option<&IndexEntry> {
        self.from(path).first().filter(|entry| self.path(entry) == path)
    }

    /// Every entry whose path starts with `folder` and a slash.
    fn below(&self, folder: &[u8]) -> &[IndexEntry] {
        if folder.is_empty() {
            return self.index.entries();
        }
        let prefix = [folder, b"/"].concat();
        let rest = self.from(&prefix);
        &rest[..rest.partition_point(|entry| self.path(entry).starts_with(&prefix))]
    }

    /// Calls `visit` with the entry at `path`, or with what a submodule or a sparse folder has there.
    fn with_item<T>(
        &self,
        path: &Path,
        visit: impl FnOnce(Option<Placed<'_>>) -> Result<T, TreeError>,
    ) -> Result<T, TreeError> {
        for above in path.ancestors().take(if self.has_trees() { usize::MAX } else { 1 }) {
            let name = to_git(above);
            let mut entry = self.exact(&name).filter(|entry| (self.filter)(entry));
            if entry.is_none() && self.index.is_sparse() {
                entry = self.exact(&[name.as_bytes(), b"/"].concat());
            }
            if let Some(entry) = entry {
                let rest = path.strip_prefix(above).unwrap_or(path);
                return visit(Placed::new(&item(entry), &self.objects).descend(rest, path)?);
            }
        }
        visit(None)
    }
}

fn item(entry: &IndexEntry) -> Item {
    let kind = entry.mode.to_tree_entry_mode().map_or(EntryKind::Commit, |mode| mode.kind());
    Item::new(b"", kind, entry.id)
}

impl SourceTree for IndexTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        self.with_item(path, |item| match item {
            Some(item) => item.entry(path).map(Some),
            None if self.below(&to_git(path)).iter().any(self.filter) => Ok(Some(Entry::Folder)),
            None => unstored(path, |folder| {
                self.with_item(folder, |item| Ok(item.is_some_and(Placed::is_submodule)))
            }),
        })
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        self.with_item(path, |item| Placed::read(item, path, limit))
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        Ok(Child::without_passages(self.list_with_passages(folder, wanted)?, wanted))
    }

    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        let stored =
            self.with_item(folder, |item| item.map(|it| it.list(folder, wanted)).transpose());
        if let Some(children) = stored? {
            return Ok(children);
        }
        let folder = to_git(folder);
        let start = if folder.is_empty() { 0 } else { folder.len() + 1 };
        let mut children = Vec::new();
        let mut rest = self.below(&folder);
        while let Some(entry) = rest.first() {
            let path = self.path(entry);
            let end = path[start..].find_byte(b'/').map(|slash| start + slash);
            let taken = end.map_or(1, |end| self.below(&path[..end]).len().clamp(1, rest.len()));
            if rest[..taken].iter().any(self.filter) {
                children.extend(match end {
                    Some(end) => Some(Child::new(from_git(&path[start..end]), true, None)),
                    None => item(entry).as_child(&path[start..], wanted),
                });
            }
            rest = &rest[taken..];
        }
        Ok(children)
    }
}
