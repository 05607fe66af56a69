//! Records the paths that resolving a contract looks at, present or not.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use voicemd_core::{Child, Content, Entry, SourceTree, TreeError};

pub(crate) struct Watcher<'a> {
    tree: &'a dyn SourceTree,
    paths: Mutex<BTreeSet<PathBuf>>,
}

impl<'a> Watcher<'a> {
    pub(crate) fn new(tree: &'a dyn SourceTree) -> Self {
        Self { tree, paths: Mutex::default() }
    }

    pub(crate) fn into_paths(self) -> BTreeSet<PathBuf> {
        self.paths.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl SourceTree for Watcher<'_> {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        self.paths.lock().unwrap_or_else(PoisonError::into_inner).insert(path.to_owned());
        self.tree.entry(path)
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        self.tree.read(path, limit)
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        self.tree.list(folder, wanted)
    }

    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        self.tree.list_with_passages(folder, wanted)
    }
}
