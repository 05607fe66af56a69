//! The index as a source tree: what a commit made now would hold.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stage};
use gix::objs::tree::EntryKind;
use voicemd_core::{Child, Content, Entry, SourceTree, TreeError};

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
        Ok(Self { index, objects, filter })
    }

    pub(crate) fn first_conflict(&self) -> Option<PathBuf> {
        let entry =
            self.index.entries().iter().find(|entry| entry.stage() != Stage::Unconflicted)?;
        Some(from_git(self.path(entry)).into_owned().into())
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.index.entries().iter().any(self.filter)
    }

    /// The mode of what Git tracks at `path`, whatever the filter: a folder if it tracks anything below.
    pub(crate) fn tracked(&self, path: &Path) -> Option<Mode> {
        let path = to_git(path);
        (self.exact(&path).map(|entry| entry.mode))
            .or_else(|| self.below(&path).first().map(|_| Mode::DIR))
    }

    fn path(&self, entry: &IndexEntry) -> &[u8] {
        entry.path(&self.index)
    }

    fn from(&self, path: &[u8]) -> &[IndexEntry] {
        let entries = self.index.entries();
        &entries[entries.partition_point(|entry| self.path(entry) < path)..]
    }

    fn exact(&self, path: &[u8]) -> Option<&IndexEntry> {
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

    /// Calls `visit` with the file at `path`, or with what a sparse index's tree has there.
    fn with_item<T>(
        &self,
        path: &Path,
        visit: impl FnOnce(Option<&Item>) -> Result<T, TreeError>,
    ) -> Result<T, TreeError> {
        if let Some(entry) = self.exact(&to_git(path)) {
            return visit(Some(entry).filter(|entry| (self.filter)(entry)).map(item).as_ref());
        }
        for above in path.ancestors().filter(|_| self.index.is_sparse()) {
            if let Some(entry) = self.exact(&[to_git(above).as_bytes(), b"/"].concat()) {
                let rest = path.strip_prefix(above).unwrap_or(path);
                return visit(item(entry).descend(&self.objects, rest, path)?);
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
            Some(item) => item.entry(&self.objects, path).map(Some),
            None => Ok(self.below(&to_git(path)).iter().any(self.filter).then_some(Entry::Folder)),
        })
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        self.with_item(path, |item| Item::read(item, &self.objects, path, limit))
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        let sparse = self.with_item(folder, |item| {
            item.map(|it| it.list(&self.objects, folder, wanted)).transpose()
        });
        if let Some(children) = sparse? {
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
