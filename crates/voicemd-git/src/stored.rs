//! A commit just as Git stores it: its time, and its files with their modes.

use std::path::Path;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::CommitRef;
use gix::objs::tree::EntryKind;
use voicemd_core::{SourceTree, TreeError};

use crate::commit_tree::{CommitTree, Placed};
use crate::difference::{self, Bearing, Difference, RawTree};
use crate::error::damaged;
use crate::folder::Item;
use crate::objects::Objects;
use crate::path::from_git;
use crate::{CommitId, Time};

/// A tree may repeat one subtree without end.
const MAX_ENTRIES: usize = 1_000_000;

/// One commit.
pub struct StoredCommit {
    id: CommitId,
    time: Time,
    author: String,
    subject: String,
    first_parent: Option<CommitId>,
    tree: CommitTree,
}

/// What Git takes a tracked path for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileMode {
    /// A file.
    Regular,
    /// A file that may be run.
    Executable,
    /// A symbolic link.
    Symlink,
    /// A submodule.
    Submodule,
}

/// A tracked path.
#[non_exhaustive]
pub struct StoredFile {
    /// From the top of the repository, with `/` between its parts.
    pub path: Vec<u8>,
    /// What it is.
    pub mode: FileMode,
    id: ObjectId,
}

impl StoredCommit {
    pub(crate) fn read(id: ObjectId, objects: Arc<Objects>) -> Result<Self, TreeError> {
        let unreadable = |error| damaged(format_args!("the commit {id}"), error);
        let (_, bytes) = objects.read(id, Path::new(""))?;
        let commit = CommitRef::from_bytes(&bytes, id.kind()).map_err(unreadable)?;
        Ok(Self {
            id: CommitId(id),
            time: Time::from_seconds(commit.committer().map_or(0, |it| it.seconds())),
            author: commit.author().map(|it| it.name.to_string()).unwrap_or_default(),
            subject: commit.message_summary().to_string(),
            first_parent: commit.parents().next().map(CommitId),
            tree: CommitTree::new(commit.tree(), objects),
        })
    }

    /// Its id.
    pub fn id(&self) -> CommitId {
        self.id
    }

    /// When it was committed.
    pub fn time(&self) -> Time {
        self.time
    }

    /// Who wrote it.
    pub fn author(&self) -> &str {
        &self.author
    }

    /// The first line of its message.
    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The id of its first parent.
    pub fn first_parent(&self) -> Option<CommitId> {
        self.first_parent
    }

    /// Its first parent, unless it has none or a shallow clone left that out.
    pub fn parent_in_reach(&self) -> Result<Option<Self>, TreeError> {
        let objects = &self.tree.objects;
        let parent = self.first_parent.filter(|it| !objects.is_shallow || objects.has(it.0));
        parent.map(|it| Self::read(it.0, objects.clone())).transpose()
    }

    /// Whether its files differ from those of `other` in a way that `matters`. So do those of a vast change.
    pub fn differs(
        &self,
        other: &Self,
        matters: impl Fn(&Difference) -> bool,
    ) -> Result<bool, TreeError> {
        let objects = &self.tree.objects;
        let top = |commit: &Self| RawTree::read(objects, commit.tree.top.id, Path::new(""));
        let judge = |difference: &Difference| match matters(difference) {
            true => Bearing::Matters,
            false => Bearing::LookInside,
        };
        difference::any(objects, [&top(self)?, &top(other)?], judge)
    }

    /// Its files, as contracts read them.
    pub fn tree(&self) -> &dyn SourceTree {
        &self.tree
    }

    /// What is tracked at `path`, unless that is a folder or nothing.
    pub fn mode(&self, path: &Path) -> Result<Option<FileMode>, TreeError> {
        Ok(self.tree.item(path)?.and_then(|placed| mode_of(placed.item)))
    }

    /// Every tracked path, sorted by its bytes.
    pub fn files(&self) -> Result<Vec<StoredFile>, TreeError> {
        let (mut files, mut entries) = (Vec::new(), 0);
        let mut folders = vec![(Vec::new(), &self.tree.top)];
        while let Some((prefix, folder)) = folders.pop() {
            let items =
                Placed::new(folder, &self.tree.objects).children(Path::new(&from_git(&prefix)))?;
            entries += items.len();
            if entries > MAX_ENTRIES {
                return Err(TreeError::new(
                    format!("the commit {} has more than {MAX_ENTRIES} files and folders", self.id),
                    "check that this is the right repository",
                ));
            }
            for item in items {
                let path = [&prefix[..], &item.name].concat();
                match mode_of(item) {
                    Some(mode) => files.push(StoredFile { path, mode, id: item.id }),
                    None => folders.push(([&path[..], b"/"].concat(), item)),
                }
            }
        }
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }

    /// The bytes of one of its [`files`](Self::files). A Git LFS pointer stays a pointer.
    pub fn content(&self, file: &StoredFile) -> Result<Vec<u8>, TreeError> {
        Ok(self.tree.objects.read(file.id, Path::new(&from_git(&file.path)))?.1)
    }
}

fn mode_of(item: &Item) -> Option<FileMode> {
    match item.kind {
        EntryKind::Tree => None,
        EntryKind::Blob => Some(FileMode::Regular),
        EntryKind::BlobExecutable => Some(FileMode::Executable),
        EntryKind::Link => Some(FileMode::Symlink),
        EntryKind::Commit => Some(FileMode::Submodule),
    }
}
