//! One side of a comparison.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use voicemd_core::SourceTree;

use crate::Error;
use crate::commit_tree::CommitTree;
use crate::index_tree::{IndexTree, STAGED};
use crate::objects::Objects;
use crate::revision::Revision;
use crate::work_tree::WorkTree;

/// The id of a commit. It prints in full, in hexadecimal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CommitId(pub(crate) gix::ObjectId);

impl fmt::Display for CommitId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

/// A commit, the index or the work tree, and its name.
pub struct Snapshot {
    name: String,
    commit: Option<CommitId>,
    tree: Box<dyn SourceTree + Send>,
}

impl Snapshot {
    /// The revision as it was given, `index` or `worktree`. A merge base is named `A...B`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The commit, if this is one.
    pub fn commit_id(&self) -> Option<CommitId> {
        self.commit
    }

    /// The files. Their paths are relative to the top of the repository.
    pub fn tree(&self) -> &dyn SourceTree {
        &*self.tree
    }

    pub(crate) fn commit(revision: Revision, objects: &Arc<Objects>) -> Self {
        let tree = Box::new(CommitTree::new(revision.tree, objects.clone()));
        Self { name: revision.name, commit: revision.commit.map(CommitId), tree }
    }

    pub(crate) fn index(
        repository: &gix::Repository,
        objects: &Arc<Objects>,
    ) -> Result<Self, Error> {
        let tree = IndexTree::open(repository, objects.clone(), STAGED)?;
        match tree.first_conflict() {
            Some(path) => Err(Error::Unmerged(path)),
            None => Ok(Self { name: "index".into(), commit: None, tree: Box::new(tree) }),
        }
    }

    pub(crate) fn work_tree(
        repository: &gix::Repository,
        top: &Path,
        objects: &Arc<Objects>,
    ) -> Result<Self, Error> {
        let tree = WorkTree::open(repository, top, objects.clone())?;
        Ok(Self { name: "worktree".into(), commit: None, tree: Box::new(tree) })
    }
}
