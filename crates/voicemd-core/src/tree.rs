//! The one door through which sources are read.

mod disk;
mod memory;
pub(crate) mod walk;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

pub use disk::DiskTree;
pub use memory::MemoryTree;

/// Files, folders and symbolic links: a disk, a Git tree, an index or memory.
///
/// A tree whose paths are relative is confined: the empty path is its top, and nothing can lead out
/// of it. The caller follows links, so no path passed here has a link, `.` or `..` before its end.
pub trait SourceTree: Sync {
    /// What is at `path`, without following a link there.
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError>;

    /// The content of the file at `path`, unless it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError>;

    /// The subfolders of `folder`, and those of its files and links whose name is `wanted`.
    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError>;

    /// The same, and also every link and submodule there, whatever its name.
    #[doc(hidden)]
    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        let mut children = Vec::new();
        for child in self.list(folder, |_| true)? {
            if child.is_folder {
                children.push(child);
            } else if let Some(Entry::Symlink(_)) = self.entry(&folder.join(&child.name))? {
                children.push(child.through(Some(Passage::Link)));
            } else if wanted(&child.name) {
                children.push(child);
            }
        }
        Ok(children)
    }

    /// Whether `folder` surely has none of `names`. A tree that can tell at a glance saves a lookup of each.
    #[doc(hidden)]
    fn lacks_all(&self, _folder: &Path, _names: &[&str]) -> Result<bool, TreeError> {
        Ok(false)
    }

    /// Whether `path` is the top or a folder. A link to a folder is not one.
    fn is_folder(&self, path: &Path) -> Result<bool, TreeError> {
        Ok(path.parent().is_none() || self.entry(path)? == Some(Entry::Folder))
    }
}

/// One item of a folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Child {
    /// Its name in the folder.
    pub name: OsString,
    /// Whether it is a folder; a link to one is not.
    pub is_folder: bool,
    /// The id of all that is in it, if the tree knows.
    pub content: Option<ContentId>,
    /// Only [`SourceTree::list_with_passages`] says this.
    #[doc(hidden)]
    pub passage: Option<Passage>,
}

/// A way to folders that listing a tree's subfolders does not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passage {
    /// A symbolic link, which may lead to a folder.
    Link,
    /// A submodule. By its path it is a folder with a root marker.
    Submodule,
}

impl Child {
    /// A child with these fields.
    pub fn new(name: impl Into<OsString>, is_folder: bool, content: Option<ContentId>) -> Self {
        Self { name: name.into(), is_folder, content, passage: None }
    }

    /// The same child, as a passage or as none.
    #[doc(hidden)]
    #[must_use]
    pub fn through(self, passage: Option<Passage>) -> Self {
        Self { passage, ..self }
    }

    /// What [`SourceTree::list`] gives, of what [`SourceTree::list_with_passages`] gave.
    #[doc(hidden)]
    pub fn without_passages(mut children: Vec<Self>, wanted: fn(&OsStr) -> bool) -> Vec<Self> {
        children.retain_mut(|child| match child.passage.take() {
            None => true,
            Some(Passage::Link) => wanted(&child.name),
            Some(Passage::Submodule) => false,
        });
        children
    }
}

/// What a path names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Entry {
    /// A regular file, with the id of its content if the tree knows that without reading it.
    File(Option<ContentId>),
    /// A folder.
    Folder,
    /// A symbolic link and its target.
    Symlink(PathBuf),
    /// Something that cannot be read or entered: a device, a pipe, another repository.
    Opaque,
}

/// The outcome of a bounded read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Content {
    /// The whole file.
    Bytes(Vec<u8>),
    /// Only its size.
    TooLarge(u64),
}

/// Names the content of a file or folder, as a Git object id does: equal ids mean equal bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ContentId([u8; 32]);

impl ContentId {
    /// The id for a digest of up to 32 bytes.
    pub fn new(digest: &[u8]) -> Self {
        Self(std::array::from_fn(|index| digest.get(index).copied().unwrap_or_default()))
    }
}

/// A tree failed to answer. This is never the contract's fault, and never means "absent".
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct TreeError {
    /// The cause.
    pub message: String,
    /// The cure.
    pub help: String,
    /// The code of its diagnostic.
    #[doc(hidden)]
    pub code: &'static str,
    /// The object that was not fetched, if that is the cause.
    missing: Option<Box<ContentId>>,
}

impl TreeError {
    /// An error with its cause and cure.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { message: message.into(), help: help.into(), code: "unreadable-tree", missing: None }
    }

    /// The same error, as one that fetching `object` would cure.
    #[doc(hidden)]
    #[must_use]
    pub fn for_lack_of(self, object: ContentId) -> Self {
        Self { missing: Some(Box::new(object)), ..self }
    }

    /// Whether both errors are of one kind, and for lack of the same object.
    #[doc(hidden)]
    pub fn lacks_the_same_as(&self, other: &Self) -> bool {
        self.missing.is_some() && self.missing == other.missing && self.code == other.code
    }

    /// The code of the error for a submodule whose commit is not at hand.
    #[doc(hidden)]
    pub const SUBMODULE_NOT_FETCHED: &'static str = "submodule-not-fetched";

    /// The operating system refused to read `path`.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        Self::new(
            format!("cannot read {}: {error}", path.display()),
            "check that it exists and that you may read it",
        )
    }
}
