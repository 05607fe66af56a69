//! A Git tree as a source tree.

use std::ffi::OsStr;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;
use voicemd_core::{Child, Content, ContentId, Entry, SourceTree, TreeError};

use crate::objects::Objects;
use crate::path::{from_git, to_git};

/// A parsed tree object, sorted by name.
pub(crate) struct Folder(Vec<Item>);

/// One entry of a tree or of the index.
pub(crate) struct Item {
    pub(crate) name: Box<[u8]>,
    /// The first bytes of the name, which settle most comparisons in one step.
    start: u128,
    pub(crate) kind: EntryKind,
    pub(crate) id: ObjectId,
    /// Saves a trip to the shared cache on every step of every path.
    folder: OnceLock<Arc<Folder>>,
}

impl Folder {
    pub(crate) fn parse(bytes: &[u8], hash: gix::hash::Kind) -> Result<Self, String> {
        let mut items = Vec::new();
        for entry in TreeRefIter::from_bytes(bytes, hash) {
            let entry = entry.map_err(|error| error.to_string())?;
            let name: &[u8] = entry.filename;
            if matches!(name, b"" | b"." | b"..") || name.contains(&b'/') {
                return Err(format!("it has an entry named {:?}", entry.filename));
            }
            items.push(Item::new(name, entry.mode.kind(), entry.oid.to_owned()));
        }
        items.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if items.windows(2).any(|pair| pair[0].name == pair[1].name) {
            return Err("it has two entries of one name".into());
        }
        Ok(Self(items))
    }
}

fn find<'a>(items: &'a [Item], name: &[u8]) -> Option<&'a Item> {
    let start = start_of(name);
    let from =
        items.partition_point(|it| it.start < start || it.start == start && *it.name < *name);
    items.get(from).filter(|it| it.start == start && *it.name == *name)
}

/// Names order as these do, since Git's have no zero byte.
fn start_of(name: &[u8]) -> u128 {
    let mut bytes = [0; size_of::<u128>()];
    bytes.iter_mut().zip(name).for_each(|(slot, byte)| *slot = *byte);
    u128::from_be_bytes(bytes)
}

impl Item {
    pub(crate) fn new(name: &[u8], kind: EntryKind, id: ObjectId) -> Self {
        Self { name: name.into(), start: start_of(name), kind, id, folder: OnceLock::new() }
    }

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
