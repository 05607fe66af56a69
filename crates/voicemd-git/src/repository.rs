//! Opens a repository the way that Git would, and places paths in it.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::listings::Listings;
use crate::objects::{Objects, bounded, has_reftable, open_isolated};
use crate::path::real;
use crate::revision::Revisions;
use crate::{CHANNELS_BRANCH, CommitId, Error, History, Lineage, Patience, StoredCommit, Time};

/// A Git repository, opened for reading.
#[derive(Clone)]
pub struct Repository {
    pub(crate) gix: gix::Repository,
    /// The top of the work tree, with links resolved.
    top: Option<PathBuf>,
    /// Where the objects of a push wait while its hooks decide, or those of a merge that is only tried.
    pub(crate) quarantine: Option<PathBuf>,
    /// The folder of such a merge.
    pub(crate) scratch: Option<Arc<voicemd_text::Scratch>>,
    rehashes: bool,
    /// The remote that holds the channels.
    pub(crate) remote: Option<String>,
    /// The time at which channels are read.
    pub(crate) as_of: Option<Time>,
    pub(crate) patience: Patience,
    /// All the channels that are read here share these.
    listings: Arc<Listings>,
}

impl Repository {
    /// The repository that Git would use in the absolute `folder`. As in a hook, `GIT_DIR`,
    /// `GIT_WORK_TREE`, `GIT_INDEX_FILE` and `GIT_OBJECT_DIRECTORY` are honoured.
    pub fn discover(folder: &Path) -> Result<Self, Error> {
        let refuse = |error| no_repository(folder, &error);
        let start = folder.ancestors().find(|above| above.is_dir()).unwrap_or(folder);
        let shared = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            start,
            Default::default(),
            |options, _| bounded(options),
        )
        .map_err(refuse)?;
        let mut repository = shared.to_thread_local();
        let config = repository.config_snapshot();

        // With GIT_DIR alone, Git takes the current folder for the work tree. gix guesses from where
        // GIT_DIR lies, which is better in a subfolder and wrong anywhere else.
        let is_bare = config.boolean("core.bare").unwrap_or(false);
        let is_placed =
            std::env::var_os("GIT_WORK_TREE").is_some() || config.string("core.worktree").is_some();
        let current = real(repository.current_dir());
        let is_inside = repository.workdir().is_some_and(|top| current.starts_with(real(top)));
        if std::env::var_os("GIT_DIR").is_some() && !is_bare && !is_placed && !is_inside {
            repository.set_workdir(current).map_err(refuse)?;
        }
        let quarantine = std::env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from);
        Ok(Self { quarantine, ..Self::new(repository)? })
    }

    /// The repository whose work tree or Git folder is just `folder`, whatever the environment says.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        Self::new(open_isolated(folder).map_err(|error| no_repository(folder, &error))?)
    }

    fn new(repository: gix::Repository) -> Result<Self, Error> {
        if has_reftable(&repository) {
            return Err(Error::Reftable);
        }
        let top = repository.workdir().map(real);
        let opened = Self {
            gix: repository,
            top,
            quarantine: None,
            scratch: None,
            rehashes: false,
            remote: None,
            as_of: None,
            patience: Patience::default(),
            listings: Arc::default(),
        };
        Ok(Self { remote: opened.channels_remote(), ..opened })
    }

    /// This repository, with each channel as it was at `time`.
    #[must_use]
    #[doc(hidden)]
    pub fn as_of(self, time: Option<Time>) -> Self {
        Self { as_of: time, ..self }
    }

    /// This repository, waiting for its remote as `patience` says.
    #[must_use]
    #[doc(hidden)]
    pub fn with_patience(self, patience: Patience) -> Self {
        Self { patience, ..self }
    }

    /// This repository, with each object held to its id as it is read. Git takes what it finds on
    /// disk on trust, so a repository from a stranger could otherwise give a commit any content.
    #[must_use]
    #[doc(hidden)]
    pub fn rehashing(self) -> Self {
        Self { rehashes: true, listings: Arc::default(), ..self }
    }

    /// The commit that `revision` names.
    #[doc(hidden)]
    pub fn commit(&self, revision: &str) -> Result<StoredCommit, Error> {
        let objects = self.objects()?;
        let id = Revisions::new(&self.gix, &objects).commit(revision)?;
        Ok(StoredCommit::read(id, objects)?)
    }

    /// The commit `id`.
    #[doc(hidden)]
    pub fn stored(&self, id: CommitId) -> Result<StoredCommit, Error> {
        Ok(StoredCommit::read(id.0, self.objects()?)?)
    }

    /// The name inside the repository for `path`, which is relative to the absolute `current`
    /// folder. The path need not exist now, and links inside the repository are left alone.
    ///
    /// Away from a work tree, as in a bare repository, a relative path starts at the top.
    #[doc(hidden)]
    pub fn locate(&self, current: &Path, path: &Path) -> Result<PathBuf, Error> {
        let git_dir = real(self.gix.git_dir());
        let full = clean(&current.join(path)).unwrap_or_default();
        let is_top = |folder: &&Path| {
            let folder = real(folder);
            folder == git_dir || Some(&folder) == self.top.as_ref()
        };
        let inside = full.ancestors().find(is_top).and_then(|top| full.strip_prefix(top).ok());
        let is_away = !self.top.as_ref().is_some_and(|top| current.starts_with(top));
        (inside.map(Path::to_owned))
            .or_else(|| clean(path).filter(|path| is_away && path.is_relative()))
            .ok_or(Error::OutsidePath(full))
    }

    /// The top of the work tree.
    pub fn top(&self) -> Result<&Path, Error> {
        self.top.as_deref().ok_or(Error::Bare)
    }

    /// Whether it lacks the older part of its history.
    #[doc(hidden)]
    pub fn is_shallow(&self) -> bool {
        self.gix.is_shallow().unwrap_or(true)
    }

    /// Refuses a shallow clone.
    #[doc(hidden)]
    pub fn require_whole_history(&self) -> Result<(), Error> {
        match self.is_shallow() {
            true => {
                Err(Error::Shallow { what: "the history behind the channel".into(), fetch: None })
            }
            false => Ok(()),
        }
    }

    /// The folder by which [`open`](Self::open) finds it again.
    #[doc(hidden)]
    pub fn place(&self) -> PathBuf {
        self.top
            .clone()
            .filter(|top| top.join(".git").exists())
            .unwrap_or_else(|| real(self.gix.git_dir()))
    }

    /// The commits from `revision` back, along first parents or along all.
    #[doc(hidden)]
    pub fn history(&self, revision: &str, all_parents: bool) -> Result<History, Error> {
        let objects = self.objects()?;
        let revisions = Revisions::new(&self.gix, &objects);
        History::new(
            revisions.commit(revision)?,
            revisions.shallow_edge(),
            all_parents,
            objects.clone(),
        )
    }

    /// Its history, for many questions in a row.
    #[doc(hidden)]
    pub fn lineage(&self) -> Result<Lineage, Error> {
        Ok(Lineage::new(self.objects_at_pins()?))
    }

    /// The remote that holds the channels: the branch's upstream, `origin`, or the only one.
    fn channels_remote(&self) -> Option<String> {
        let config = self.gix.config_snapshot();
        if let Some(upstream) = config.string_by("branch", Some(CHANNELS_BRANCH.into()), "remote") {
            return Some(upstream.to_string());
        }
        let names: Vec<_> = self.gix.remote_names().iter().map(ToString::to_string).collect();
        names.iter().find(|name| *name == "origin" || names.len() == 1).cloned()
    }

    pub(crate) fn objects(&self) -> Result<Arc<Objects>, Error> {
        Ok(Arc::new(Objects::new(&self.gix, self.quarantine.as_deref(), self.rehashes)?))
    }

    /// The same, for the commits that a channel pins.
    pub(crate) fn objects_at_pins(&self) -> Result<Arc<Objects>, Error> {
        let objects = Objects::new(&self.gix, self.quarantine.as_deref(), self.rehashes)?;
        Ok(Arc::new(objects.with_listings(self.listings.clone())))
    }
}

fn no_repository(folder: &Path, error: &gix::Error) -> Error {
    Error::NoRepository { folder: folder.to_owned(), cause: error.probable_cause().to_string() }
}

/// Drops `.` and `..` by spelling; `None` if the path climbs out of where it starts.
fn clean(path: &Path) -> Option<PathBuf> {
    path.components().try_fold(PathBuf::new(), |mut clean, component| match component {
        Component::CurDir => Some(clean),
        Component::ParentDir => clean.pop().then_some(clean),
        _ => Some(clean.join(component)),
    })
}
