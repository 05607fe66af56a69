//! The work tree as a source tree: tracked files, and untracked ones that are not ignored.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use foldhash::HashMap;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source::WorktreeThenIdMappingIfNotSkipped;
use voicemd_core::{Child, Content, DiskTree, Entry, SourceTree, TreeError};

use crate::error::damaged;
use crate::index_tree::{IndexTree, SKIPPED};
use crate::objects::Objects;
use crate::path::{MAX_LINK_BYTES, link_target};

pub(crate) struct WorkTree {
    top: PathBuf,
    /// Says what is tracked, and stands in for what a sparse checkout leaves off the disk.
    index: IndexTree,
    is_sparse: bool,
    /// Without `core.symlinks`, a link is checked out as a file that holds its target.
    has_symlinks: bool,
    ignores: Mutex<gix::worktree::Stack>,
    /// Whether each folder is a real one that may be entered. It keeps reads from going through links.
    open_folders: RwLock<HashMap<PathBuf, bool>>,
    objects: Arc<Objects>,
}

impl WorkTree {
    pub(crate) fn open(
        repository: &gix::Repository,
        top: &Path,
        objects: Arc<Objects>,
    ) -> Result<Self, TreeError> {
        let index = IndexTree::open(repository, objects.clone(), SKIPPED)?;
        let ignores = repository.excludes(&index.index, None, WorktreeThenIdMappingIfNotSkipped);
        let ignores =
            ignores.map_err(|error| damaged("the ignore rules", error.probable_cause()))?;
        Ok(Self {
            top: top.to_owned(),
            is_sparse: !index.is_empty(),
            has_symlinks: repository.config_snapshot().boolean("core.symlinks").unwrap_or(true),
            ignores: Mutex::new(ignores.detach()),
            open_folders: RwLock::default(),
            index,
            objects,
        })
    }

    /// What is on the disk at `path`, as far as Git would look at it.
    fn on_disk(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        let Some(parent) = path.parent() else { return Ok(Some(Entry::Folder)) };
        if path.ends_with(".git") || !self.is_open(parent)? {
            return Ok(None);
        }
        let full = self.top.join(path);
        let Some(entry) = DiskTree.entry(&full)? else { return Ok(None) };
        Ok(Some(match (entry, self.index.tracked(path)) {
            (Entry::Folder, Some(Mode::COMMIT)) => Entry::Opaque,
            (Entry::File(_), Some(Mode::SYMLINK)) if !self.has_symlinks => {
                Entry::Symlink(link_target(DiskTree.read(&full, MAX_LINK_BYTES)?, path)?)
            }
            (entry, Some(_)) => entry,
            (entry, None) if self.is_ignored(path, entry == Entry::Folder)? => return Ok(None),
            (Entry::Folder, None) if DiskTree.entry(&full.join(".git"))?.is_some() => Entry::Opaque,
            (entry, None) => entry,
        }))
    }

    fn is_open(&self, folder: &Path) -> Result<bool, TreeError> {
        if let Some(known) =
            self.open_folders.read().unwrap_or_else(PoisonError::into_inner).get(folder)
        {
            return Ok(*known);
        }
        let is_open = self.on_disk(folder)? == Some(Entry::Folder);
        self.open_folders
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .insert(folder.to_owned(), is_open);
        Ok(is_open)
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> Result<bool, TreeError> {
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        let mut ignores = self.ignores.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = ignores.at_path(path, Some(mode), self.objects.database());
        Ok(rules.map_err(|error| TreeError::io(&self.top.join(path), &error))?.is_excluded())
    }
}

impl SourceTree for WorkTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        match self.on_disk(path)? {
            None if self.is_sparse => self.index.entry(path),
            entry => Ok(entry),
        }
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        if self.is_sparse && self.on_disk(path)?.is_none() {
            return self.index.read(path, limit);
        }
        self.objects.expand(DiskTree.read(&self.top.join(path), limit)?, path, limit)
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        let mut children = Vec::new();
        if self.is_open(folder)? {
            for child in DiskTree.list(&self.top.join(folder), wanted)? {
                let path = folder.join(&child.name);
                let is_visible = match child.is_folder {
                    true => self.is_open(&path)?,
                    false => self.index.tracked(&path).is_some() || self.on_disk(&path)?.is_some(),
                };
                children.extend(is_visible.then_some(child));
            }
        }
        if self.is_sparse {
            // The sort is stable, so the disk wins over the index.
            children.extend(self.index.list(folder, wanted)?);
            children.sort_by(|a, b| a.name.cmp(&b.name));
            children.dedup_by(|a, b| a.name == b.name);
        }
        Ok(children)
    }
}
