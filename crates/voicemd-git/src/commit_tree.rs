//! A Git tree as a source tree. A submodule is a folder, read at its recorded commit.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;
use voicemd_core::{Child, Content, ContentId, Entry, Passage, SourceTree, TreeError};

use crate::folder::{Item, find};
use crate::objects::Objects;
use crate::path::{from_git, to_git};

/// An item, and the objects of the repository that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) item: &'a Item,
    objects: &'a Objects,
}

impl<'a> Placed<'a> {
    pub(crate) fn new(item: &'a Item, objects: &'a Objects) -> Self {
        Self { item, objects }
    }

    /// What `rest` names below this item. Here and below, `path` is the whole path.
    pub(crate) fn descend(mut self, rest: &Path, path: &Path) -> Result<Option<Self>, TreeError> {
        let names = to_git(rest);
        let names = names.split(|byte| *byte == b'/').filter(|name| !name.is_empty());
        for (depth, name) in names.enumerate() {
            if self.is_submodule() {
                let here = path.ancestors().nth(rest.iter().count() - depth);
                self = self.entered(here.unwrap_or(path))?;
            }
            match self.child(name, path)? {
                Some(child) => self.item = child,
                None => return Ok(None),
            }
        }
        Ok(Some(self))
    }

    /// The entry `name` of this folder. At a pin, the rest of the folder is not put together for it.
    fn child(self, name: &[u8], path: &Path) -> Result<Option<&'a Item>, TreeError> {
        let Self { item, objects } = self;
        let is_unread = item.kind == EntryKind::Tree && item.folder.get().is_none();
        let look_up = || objects.listing(item.id).map(|listing| listing.item(name)).ok_or(());
        if is_unread && let Ok(found) = item.recall(name, look_up) {
            return Ok(found);
        }
        Ok(find(self.children(path)?, name))
    }

    pub(crate) fn is_submodule(self) -> bool {
        self.item.kind == EntryKind::Commit
    }

    /// The top of the submodule, if this is one.
    fn entered(self, path: &Path) -> Result<Self, TreeError> {
        if !self.is_submodule() {
            return Ok(self);
        }
        let (top, objects) = self.objects.submodule(self.item.id, path)?;
        Ok(Self::new(top, objects))
    }

    pub(crate) fn entry(self, path: &Path) -> Result<Entry, TreeError> {
        Ok(match self.item.kind {
            EntryKind::Tree | EntryKind::Commit => Entry::Folder,
            EntryKind::Blob | EntryKind::BlobExecutable => Entry::File(Some(self.item.content())),
            EntryKind::Link => Entry::Symlink(self.objects.link(self.item.id, path)?),
        })
    }

    pub(crate) fn read(
        placed: Option<Self>,
        path: &Path,
        limit: usize,
    ) -> Result<Content, TreeError> {
        let Self { item, objects } =
            placed.ok_or_else(|| TreeError::io(path, &ErrorKind::NotFound.into()))?;
        objects.expand(objects.blob(item.id, path, limit)?, path, limit)
    }

    /// Its subfolders, its links and submodules, and those of its files whose name is `wanted`.
    pub(crate) fn list(
        self,
        path: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        let items = self.entered(path)?.children(path)?.iter();
        Ok(items.filter_map(|item| item.as_child(&item.name, wanted)).collect())
    }

    /// None, unless it is a tree.
    pub(crate) fn children(self, path: &Path) -> Result<&'a [Item], TreeError> {
        if self.item.kind != EntryKind::Tree {
            return Ok(&[]);
        }
        if let Some(folder) = self.item.folder.get() {
            return Ok(&folder.0);
        }
        let folder = self.objects.folder(self.item.id, path)?;
        Ok(&self.item.folder.get_or_init(|| folder).0)
    }
}

impl Item {
    pub(crate) fn as_child(&self, name: &[u8], wanted: fn(&OsStr) -> bool) -> Option<Child> {
        let (name, is_folder) = (from_git(name), self.kind == EntryKind::Tree);
        let passage = match self.kind {
            EntryKind::Link => Some(Passage::Link),
            EntryKind::Commit => Some(Passage::Submodule),
            _ => None,
        };
        let is_listed = is_folder || passage.is_some() || wanted(&name);
        is_listed.then(|| Child::new(name, is_folder, Some(self.content())).through(passage))
    }

    fn content(&self) -> ContentId {
        ContentId::new(self.id.as_bytes())
    }
}

/// What is at a `path` for which Git stores nothing: the `.git` that a checkout puts in a submodule.
pub(crate) fn unstored(
    path: &Path,
    is_submodule: impl FnOnce(&Path) -> Result<bool, TreeError>,
) -> Result<Option<Entry>, TreeError> {
    let is_marker =
        path.as_os_str().as_encoded_bytes().ends_with(b".git") && path.ends_with(".git");
    match path.parent() {
        Some(folder) if is_marker && is_submodule(folder)? => Ok(Some(Entry::Opaque)),
        _ => Ok(None),
    }
}

pub(crate) struct CommitTree {
    pub(crate) top: Item,
    pub(crate) objects: Arc<Objects>,
}

impl CommitTree {
    pub(crate) fn new(tree: ObjectId, objects: Arc<Objects>) -> Self {
        Self { top: Item::new(b"", EntryKind::Tree, tree), objects }
    }

    pub(crate) fn item(&self, path: &Path) -> Result<Option<Placed<'_>>, TreeError> {
        Placed::new(&self.top, &self.objects).descend(path, path)
    }
}

impl SourceTree for CommitTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        match self.item(path)? {
            Some(item) => item.entry(path).map(Some),
            None => unstored(path, |it| Ok(self.item(it)?.is_some_and(Placed::is_submodule))),
        }
    }

    fn lacks_all(&self, folder: &Path, names: &[&str]) -> Result<bool, TreeError> {
        let Some(item) = self.item(folder)? else { return Ok(true) };
        for name in names {
            if item.child(name.as_bytes(), folder)?.is_some() {
                return Ok(false);
            }
        }
        Ok(!item.is_submodule())
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        Placed::read(self.item(path)?, path, limit)
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        Ok(Child::without_passages(self.list_with_passages(folder, wanted)?, wanted))
    }

    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        self.item(folder)?.map_or(Ok(Vec::new()), |item| item.list(folder, wanted))
    }
}
