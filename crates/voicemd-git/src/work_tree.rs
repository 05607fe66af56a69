//! The work tree as a source tree: tracked files, and untracked ones that are not ignored.

mod seen;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use gix::ObjectId;
use gix::index::entry::Mode;
use gix::worktree::stack::state::ignore::Source::WorktreeThenIdMappingIfNotSkipped;
use voicemd_core::{Child, Content, ContentId, DiskTree, Entry, Passage, SourceTree, TreeError};

use crate::conversion::{Conversions, Warnings};
use crate::error::damaged;
use crate::index_tree::{IndexTree, SKIPPED, STAGED};
use crate::objects::{Objects, has_reftable, open_isolated};
use crate::path::{MAX_LINK_BYTES, link_target};
use crate::vendored::has_nothing_wanted;
use seen::{Names, Seen};

pub(crate) struct WorkTree {
    top: PathBuf,
    /// Says what is tracked, and stands in for what a sparse checkout leaves off the disk.
    index: IndexTree,
    is_sparse: bool,
    /// Without `core.symlinks`, a link is checked out as a file that holds its target.
    has_symlinks: bool,
    ignores: Mutex<gix::worktree::Stack>,
    seen: Seen,
    objects: Arc<Objects>,
    conversions: Conversions,
    submodules: HashMap<PathBuf, Submodule>,
    /// Stands in for a submodule that is not checked out.
    staged: IndexTree,
}

struct Submodule {
    recorded: ObjectId,
    checkout: OnceLock<Result<Checkout, TreeError>>,
}

/// What the disk has of a submodule.
enum Checkout {
    NoFolder,
    NoRepository,
    Present(Box<WorkTree>),
}

impl WorkTree {
    pub(crate) fn open(
        repository: &gix::Repository,
        top: &Path,
        objects: Arc<Objects>,
        warnings: Warnings,
    ) -> Result<Self, TreeError> {
        let index = IndexTree::open(repository, objects.clone(), SKIPPED)?;
        let ignores = repository.excludes(&index.index, None, WorktreeThenIdMappingIfNotSkipped);
        let ignores =
            ignores.map_err(|error| damaged("the ignore rules", error.probable_cause()))?;
        let (is_sparse, submodules) = index.scan();
        let submodule =
            |(path, recorded)| (path, Submodule { recorded, checkout: OnceLock::new() });
        Ok(Self {
            conversions: Conversions::new(repository, top, warnings),
            submodules: submodules.into_iter().map(submodule).collect(),
            staged: index.through(STAGED),
            top: top.to_owned(),
            is_sparse,
            has_symlinks: repository.config_snapshot().boolean("core.symlinks").unwrap_or(true),
            ignores: Mutex::new(ignores.detach()),
            seen: Seen::default(),
            index,
            objects,
        })
    }

    /// If `path` is in a submodule, the tree that answers for it, and its path there.
    fn in_submodule<'a>(
        &self,
        path: &'a Path,
    ) -> Result<Option<(&dyn SourceTree, &'a Path)>, TreeError> {
        if self.submodules.is_empty() {
            return Ok(None);
        }
        let found = path.ancestors().find_map(|above| self.submodules.get_key_value(above));
        let Some((folder, submodule)) = found else { return Ok(None) };
        let rest = path.strip_prefix(folder).unwrap_or(path);
        Ok(match self.checkout(folder, submodule)? {
            Checkout::NoFolder => None,
            // A work tree hides its own `.git`, but here that is the submodule's root marker.
            Checkout::Present(tree) if rest != Path::new(".git") => Some((&**tree, rest)),
            Checkout::Present(_) | Checkout::NoRepository => Some((&self.staged, path)),
        })
    }

    fn checkout<'a>(&self, path: &Path, of: &'a Submodule) -> Result<&'a Checkout, TreeError> {
        let open = || {
            let folder = self.top.join(path);
            if self.on_disk(path)? != Some(Entry::Opaque) {
                return Ok(Checkout::NoFolder);
            }
            if DiskTree.entry(&folder.join(".git"))?.is_none() {
                return Ok(Checkout::NoRepository);
            }
            let repository = open_isolated(&folder)
                .map_err(|error| damaged(path.display(), error.probable_cause()))?;
            let objects = Arc::new(Objects::new(&repository, None, false)?);
            let tree = Self::open(&repository, &folder, objects, self.conversions.warnings())?;
            Ok(Checkout::Present(Box::new(tree)))
        };
        of.checkout.get_or_init(open).as_ref().map_err(Clone::clone)
    }

    /// The children of `folder`. A submodule on the disk has no id yet.
    fn children(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        let mut children = Vec::new();
        if self.is_open(folder)? {
            let mut names = Names::NONE;
            let on_disk =
                DiskTree.list_noting(&self.top.join(folder), wanted, |name| names.add(name))?;
            self.seen.note_names(folder, names);
            for child in on_disk {
                children.extend(self.visible(folder, child)?);
            }
        }
        if self.is_sparse {
            // The sort is stable, so the disk wins over the index.
            children.extend(self.index.list_with_passages(folder, wanted)?);
            children.sort_by(|a, b| a.name.cmp(&b.name));
            children.dedup_by(|a, b| a.name == b.name);
        }
        Ok(children)
    }

    /// `child`, which the disk has in `folder`, unless Git would not look at it.
    fn visible(&self, folder: &Path, child: Child) -> Result<Option<Child>, TreeError> {
        let path = folder.join(&child.name);
        if !child.is_folder {
            let is_visible = self.index.tracked(&path).is_some() || self.on_disk(&path)?.is_some();
            return Ok(is_visible.then_some(child));
        }
        if self.submodules.contains_key(&path) {
            return Ok(Some(Child::new(child.name, false, None).through(Some(Passage::Submodule))));
        }
        let is_open = self.as_git_sees(&path, Entry::Folder)? == Some(Entry::Folder);
        self.seen.note_folder(&path, is_open);
        Ok(is_open.then_some(child))
    }

    /// The recorded commit of the submodule at `path`, unless what is `wanted` in it may have been edited.
    fn unedited_commit(
        &self,
        path: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Option<ContentId>, TreeError> {
        let Some(Submodule { recorded, .. }) = self.submodules.get(path) else { return Ok(None) };
        let folder = self.top.join(path);
        let is_checked_out = DiskTree.entry(&folder.join(".git"))?.is_some();
        let is_as_recorded = !is_checked_out || has_nothing_wanted(&folder, *recorded, wanted);
        Ok(is_as_recorded.then(|| ContentId::new(recorded.as_bytes())))
    }

    /// What is on the disk at `path`, as far as Git would look at it.
    fn on_disk(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        let Some(parent) = path.parent() else { return Ok(Some(Entry::Folder)) };
        if self.seen.is_open(path) == Some(true) {
            return Ok(Some(Entry::Folder));
        }
        let name = path.file_name().unwrap_or_default();
        if !self.is_open(parent)? || self.seen.lacks(parent, name) {
            return Ok(None);
        }
        let entry = DiskTree.entry(&self.top.join(path))?;
        entry.map_or(Ok(None), |entry| self.as_git_sees(path, entry))
    }

    /// What Git makes of `entry`, which the disk has at `path`.
    fn as_git_sees(&self, path: &Path, entry: Entry) -> Result<Option<Entry>, TreeError> {
        if path.ends_with(".git") {
            return Ok(None);
        }
        let full = || self.top.join(path);
        Ok(Some(match (entry, self.index.tracked(path)) {
            (Entry::Folder, Some(Mode::COMMIT)) => Entry::Opaque,
            (Entry::File(_), Some(Mode::SYMLINK)) if !self.has_symlinks => {
                Entry::Symlink(link_target(DiskTree.read(&full(), MAX_LINK_BYTES)?, path)?)
            }
            (entry, Some(_)) => entry,
            (entry, None) if self.is_ignored(path, entry == Entry::Folder)? => return Ok(None),
            (Entry::Folder, None) if is_repository(&full()) => Entry::Opaque,
            (entry, None) => entry,
        }))
    }

    /// Whether `folder` is a real one that may be entered. It keeps reads from going through links.
    fn is_open(&self, folder: &Path) -> Result<bool, TreeError> {
        if let Some(is_open) = self.seen.is_open(folder) {
            return Ok(is_open);
        }
        let is_open = self.on_disk(folder)? == Some(Entry::Folder);
        self.seen.note_folder(folder, is_open);
        Ok(is_open)
    }

    fn is_ignored(&self, path: &Path, is_folder: bool) -> Result<bool, TreeError> {
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        let mut ignores = self.ignores.lock().unwrap_or_else(PoisonError::into_inner);
        let rules = ignores.at_path(path, Some(mode), self.objects.database());
        Ok(rules.map_err(|error| TreeError::io(&self.top.join(path), &error))?.is_excluded())
    }
}

/// Git treats a folder whose `.git` is no repository as an ordinary one, and `git add` takes its files.
fn is_repository(folder: &Path) -> bool {
    // gix accepts a damaged HEAD here, and Git does not.
    let is_sound = |nested: gix::Repository| has_reftable(&nested) || nested.head().is_ok();
    gix::discover::is_git(&folder.join(".git")).is_ok() && open_isolated(folder).is_ok_and(is_sound)
}

impl SourceTree for WorkTree {
    fn entry(&self, path: &Path) -> Result<Option<Entry>, TreeError> {
        if let Some((tree, path)) = self.in_submodule(path)? {
            return tree.entry(path);
        }
        match self.on_disk(path)? {
            None if self.is_sparse => self.index.entry(path),
            entry => Ok(entry),
        }
    }

    fn lacks_all(&self, folder: &Path, names: &[&str]) -> Result<bool, TreeError> {
        // A submodule or a sparse checkout has entries that the disk does not show.
        let lacks = |name: &&str| self.seen.lacks(folder, name.as_ref());
        Ok(!self.is_sparse && self.in_submodule(folder)?.is_none() && names.iter().all(lacks))
    }

    fn read(&self, path: &Path, limit: usize) -> Result<Content, TreeError> {
        if let Some((tree, path)) = self.in_submodule(path)? {
            return tree.read(path, limit);
        }
        if self.is_sparse && self.on_disk(path)?.is_none() {
            return self.index.read(path, limit);
        }
        let on_disk = DiskTree.read(&self.top.join(path), limit)?;
        let content = self.conversions.undo(on_disk, path, &self.staged, limit)?;
        self.objects.expand(content, path, limit)
    }

    fn list(&self, folder: &Path, wanted: fn(&OsStr) -> bool) -> Result<Vec<Child>, TreeError> {
        if let Some((tree, folder)) = self.in_submodule(folder)? {
            return tree.list(folder, wanted);
        }
        Ok(Child::without_passages(self.children(folder, wanted)?, wanted))
    }

    fn list_with_passages(
        &self,
        folder: &Path,
        wanted: fn(&OsStr) -> bool,
    ) -> Result<Vec<Child>, TreeError> {
        if let Some((tree, folder)) = self.in_submodule(folder)? {
            return tree.list_with_passages(folder, wanted);
        }
        let mut children = self.children(folder, wanted)?;
        for child in &mut children {
            if child.passage == Some(Passage::Submodule) && child.content.is_none() {
                child.content = self.unedited_commit(&folder.join(&child.name), wanted)?;
            }
        }
        Ok(children)
    }
}
