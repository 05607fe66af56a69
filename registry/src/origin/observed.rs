//! All that discovery saw on disk, the files that were absent included.
//!
//! If each of them is still so, the contract is the same. That compares contents and not times, so
//! no edit is too quick to be seen, and it costs far less than parsing.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use voicemd_core::{Child, Content, DiskTree, Entry, SourceTree, TreeError};

use crate::lock::locked;

#[derive(Default)]
pub(super) struct Observations {
    entries: BTreeMap<PathBuf, Option<Entry>>,
    contents: BTreeMap<PathBuf, (usize, Content)>,
    /// Something could not be read, or changed between two looks.
    is_unsure: bool,
}

impl Observations {
    pub(super) fn still_hold(&self) -> bool {
        !self.is_unsure
            && self
                .entries
                .iter()
                .all(|(path, seen)| DiskTree.entry(path).is_ok_and(|it| it == *seen))
            && self.contents.iter().all(|(path, (limit, seen))| {
                DiskTree.read(path, *limit).is_ok_and(|it| it == *seen)
            })
    }
}

/// The disk, with a record of what was asked of it.
#[derive(Default)]
pub(super) struct Observer(Mutex<Observations>);

impl Observer {
    pub(super) fn finish(self) -> Observations {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn note<T: PartialEq + Clone>(
        &self,
        path: &Path,
        seen: Option<T>,
        table: fn(&mut Observations) -> &mut BTreeMap<PathBuf, T>,
    ) {
        let mut all = locked(&self.0);
        let agrees = seen.is_some_and(|seen| {
            *table(&mut all).entry(path.to_owned()).or_insert_with(|| seen.clone()) == seen
        });
        all.is_unsure |= !agrees;
    }
}

impl SourceTree for Observer {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        let entry = DiskTree.entry(path);
        self.note(path, entry.clone().ok(), |all| &mut all.entries);
        entry
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        let content = DiskTree.read(path, limit);
        self.note(path, content.clone().ok().map(|it| (limit, it)), |all| &mut all.contents);
        content
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        self.note(folder, None, |all| &mut all.entries);
        DiskTree.list(folder, wanted)
    }
}
