//! A Git tree as a source tree.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::tree::EntryKind;
use voicemd_core::{Child, Content, ContentId, Entry, SourceTree, TreeError};

use crate::folder::{Item, find};
use crate::objects::Objects;
use crate::path::{from_git, to_git};

impl Item {
    /// What `rest` names below this item. Here and below, `path` is the whole path, for messages.
    pub(crate) fn descend(
        &self,
        objects: &Objects,
        rest: &Path,
        path: &Path,
    ) -> Result<Option<&Self>, TreeError> {
        let mut item = self;
        for name in to_git(rest).split(|byte| *byte == b'/').filter(|name| !name.is_empty()) {
            match find(item.children(objects, path)?, name) {
                Some(child) => item = child,
                None => return Ok(None),
            }
        }
        Ok(Some(item))
    }

    pub(crate) fn entry(&self, objects: &Objects, path: &Path) -> Result<Entry, TreeError> {
        Ok(match self.kind {
            EntryKind::Tree => Entry::Folder,
            EntryKind::Blob | EntryKind::BlobExecutable => Entry::File(Some(self.content())),
            EntryKind::Link => Entry::Symlink(objects.link(self.id, path)?),
            EntryKind::Commit => Entry::Opaque,
        })
    }

    pub(crate) fn read(
        item: Option<&Self>,
        objects: &Objects,
        path: &Path,
        limit: usize,
    ) -> Result<Content, TreeError> {
        let item = item.ok_or_else(|| TreeError::io(path, &ErrorKind::NotFound.into()))?;
        objects.expand(objects.blob(item.id, path, limit)?, path, limit)
    }

    pub(crate) fn list(
        &self,
        objects: &Objects,
        path: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        let items = self.children(objects, path)?.iter();
        Ok(items.filter_map(|item| item.as_child(&item.name, wanted)).collect())
    }

    pub(crate) fn as_child(&self, name: &[u8], wanted: fn(&OsStr) -> bool) -> Option<Child> {
        let (name, is_folder) = (from_git(name), self.kind == EntryKind::Tree);
        let is_listed = is_folder || self.kind != EntryKind::Commit && wanted(&name);
        is_listed.then(|| Child::new(name, is_folder, Some(self.content())))
    }

    pub(crate) fn children(&self, objects: &Objects, path: &Path) -> Result<&[Self], TreeError> {
        if self.kind != EntryKind::Tree {
            return Ok(&[]);
        }
        if let Some(folder) = self.folder.get() {
            return Ok(&folder.0);
        }
        let folder = objects.folder(self.id, path)?;
        Ok(&self.folder.get_or_init(|| folder).0)
    }

    fn content(&self) -> ContentId {
        ContentId::new(self.id.as_bytes())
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

    pub(crate) fn item(&self, path: &Path) -> Result<Option<&Item>, TreeError> {
        self.top.descend(&self.objects, path, path)
    }
}

impl SourceTree for CommitTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        self.item(path)?.map(|item| item.entry(&self.objects, path)).transpose()
    }

    fn lacks_all(&self, folder: &Path, names: &[&str]) -> Result<bool, TreeError> {
        let items =
            self.item(folder)?.map_or(Ok(&[][..]), |it| it.children(&self.objects, folder))?;
        Ok(names.iter().all(|name| find(items, name.as_bytes()).is_none()))
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        Item::read(self.item(path)?, &self.objects, path, limit)
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        self.item(folder)?.map_or(Ok(Vec::new()), |item| item.list(&self.objects, folder, wanted))
    }
}
