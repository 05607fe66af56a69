//! A source tree held in memory.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::{Child, Content, Entry, SourceTree, TreeError};

/// Files in memory, collected from `(path, content)` pairs. Folders are implied by the paths.
#[derive(Clone, Debug, Default)]
pub struct MemoryTree {
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl<P: Into<PathBuf>, C: Into<Vec<u8>>> FromIterator<(P, C)> for MemoryTree {
    fn from_iter<I: IntoIterator<Item = (P, C)>>(files: I) -> Self {
        Self { files: files.into_iter().map(|(path, text)| (path.into(), text.into())).collect() }
    }
}

impl MemoryTree {
    /// The files at or below `path`, relative to it.
    fn below<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a Path> {
        let rest = self.files.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        rest.map_while(move |(file, _)| file.strip_prefix(path).ok())
    }
}

impl SourceTree for MemoryTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        let first = self.below(path).next();
        Ok(first.map(|rest| if rest == Path::new("") { Entry::File(None) } else { Entry::Folder }))
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        match self.files.get(path) {
            Some(bytes) if bytes.len() > limit => Ok(Content::TooLarge(bytes.len() as u64)),
            Some(bytes) => Ok(Content::Bytes(bytes.clone())),
            None => Err(TreeError::io(path, &io::ErrorKind::NotFound.into())),
        }
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        let child =
            |rest: &Path| Some(Child::new(rest.iter().next()?, rest.iter().count() > 1, None));
        let mut children: Vec<_> = self.below(folder).filter_map(child).collect();
        children.retain(|child| child.is_folder || wanted(&child.name));
        children.dedup();
        Ok(children)
    }
}
