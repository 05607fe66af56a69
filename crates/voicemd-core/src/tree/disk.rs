//! The file system as a source tree.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use super::{Child, Content, Entry, Passage, SourceTree, TreeError};

/// The file system. Its paths are absolute.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiskTree;

impl SourceTree for DiskTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        let kind = match fs::symlink_metadata(path) {
            Ok(metadata) => metadata.file_type(),
            Err(error) if names_nothing(&error) => return Ok(None),
            Err(error) => return Err(TreeError::io(path, &error)),
        };
        Ok(Some(if kind.is_symlink() {
            Entry::Symlink(fs::read_link(path).map_err(|error| TreeError::io(path, &error))?)
        } else if kind.is_dir() {
            Entry::Folder
        } else if kind.is_file() {
            Entry::File(None)
        } else {
            Entry::Opaque
        }))
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        read_bounded(path, limit as u64).map_err(|error| TreeError::io(path, &error))
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        Ok(Child::without_passages(self.list_with_passages(folder, wanted)?, wanted))
    }

    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        self.list_noting(folder, wanted, |_| {})
    }
}

impl DiskTree {
    /// As [`SourceTree::list_with_passages`]. `note` gets every name in the folder, listed or not.
    #[doc(hidden)]
    pub fn list_noting(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
        note: impl FnMut(&OsStr),
    ) -> Result<Vec<Child>, TreeError> {
        children(folder, wanted, note).map_err(|error| TreeError::io(folder, &error))
    }
}

fn children(
    folder: &Path,
    wanted: fn(&OsStr) -> bool,
    mut note: impl FnMut(&OsStr),
) -> io::Result<Vec<Child>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        note(&name);
        if kind.is_dir() || kind.is_symlink() || kind.is_file() && wanted(&name) {
            let passage = kind.is_symlink().then_some(Passage::Link);
            children.push(Child::new(name, kind.is_dir(), None).through(passage));
        }
    }
    Ok(children)
}

fn names_nothing(error: &io::Error) -> bool {
    use ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory | InvalidInput | InvalidFilename)
}

fn read_bounded(path: &Path, limit: u64) -> io::Result<Content> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limit {
        return Ok(Content::TooLarge(size));
    }
    // The file may grow between the two calls.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    let read = file.take(limit + 1).read_to_end(&mut bytes)? as u64;
    Ok(if read > limit { Content::TooLarge(read) } else { Content::Bytes(bytes) })
}
