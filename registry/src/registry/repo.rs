//! A repository that the operator has configured.

use std::path::PathBuf;
use std::sync::Arc;

use thread_local::ThreadLocal;
use voicemd_git::{CommitId, Repository, without_credentials};
use voicemd_history::fleet::Served;

use super::auditing::Audits;
use super::mirror::{self, Mirror};
use super::problem::Problem;
use super::serving::Admission;
use super::shared_read::SharedRead;
use super::trail::Trail;
use super::work::Work;
use crate::Error;

/// A name, and the path or the URL that it stands for.
pub struct RepoSpec {
    name: String,
    place: Place,
}

enum Place {
    Local(PathBuf),
    Remote(String),
}

impl RepoSpec {
    /// Reads `NAME=PATH` or `NAME=URL`. No message repeats the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let (name, place) = text.split_once('=').filter(|(name, place)| is_name(name) && !place.is_empty()).ok_or_else(|| {
            Error::new(
                "a repository is not given as NAME=PATH or NAME=URL",
                "write, say, `--repo policy=/srv/policy`; a name has up to 64 letters, digits, `-`, `_` and `.`",
            )
        })?;
        // As to Git, a colon before any slash makes `host:path`, but for a drive's letter.
        let is_remote = place
            .split_once(':')
            .is_some_and(|(before, _)| before.len() > 1 && !before.contains('/'));
        let place =
            if is_remote { Place::Remote(place.into()) } else { Place::Local(place.into()) };
        Ok(Self { name: name.into(), place })
    }

    /// The repository at `path`, named after its folder.
    pub fn local(path: PathBuf) -> Self {
        let folder = path.file_name().unwrap_or_default().to_string_lossy();
        let name = folder.trim_end_matches(".git").replace(|c| !is_name_char(c), "-");
        Self {
            name: if is_name(&name) { name } else { "repository".into() },
            place: Place::Local(path),
        }
    }
}

fn is_name(name: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || "-_.".contains(c)
}

pub(super) struct Repo {
    pub(super) name: String,
    path: PathBuf,
    /// The URLs and the paths by which a follower may know it.
    urls: Vec<String>,
    /// The one that it is fetched from; for a local repository, that of its remote.
    url: Option<String>,
    pub(super) mirror: Option<Arc<Mirror>>,
    pub(super) work: Arc<Work>,
    pub(super) admission: Admission,
    pub(super) audits: Audits,
    /// Kept open only to read refs. A handle has room for just so many packs, so all else opens anew.
    refs: ThreadLocal<Repository>,
    newest_entry: SharedRead<Option<CommitId>>,
    trail: Trail,
}

impl Repo {
    pub(super) fn open(
        spec: RepoSpec,
        mirrors: &mut mirror::Folder,
        work: Arc<Work>,
        admission: Admission,
    ) -> Result<Self, Error> {
        let (path, urls, url, mirror) = match spec.place {
            Place::Local(path) => {
                let cure = |error: voicemd_git::Error| match error {
                    voicemd_git::Error::Reftable => Error::new(&error, error.help()),
                    _ => Error::new(
                        error,
                        "name the top of a work tree, a bare repository, or a URL",
                    ),
                };
                let repository = Repository::open(&path).map_err(cure)?;
                let paths = [repository.place()].into_iter().chain(std::path::absolute(&path));
                let paths = paths.map(|path| path.to_string_lossy().into_owned());
                let urls = paths.chain(repository.remote_url()).collect();
                (path, urls, repository.remote_url().map(|url| without_credentials(&url)), None)
            }
            Place::Remote(url) => {
                let plain = without_credentials(&url);
                let mirror = Mirror::new(&spec.name, url, mirrors)?;
                (mirror.path.clone(), vec![plain.clone()], Some(plain), Some(Arc::new(mirror)))
            }
        };
        let (audits, refs, newest_entry, trail) = Default::default();
        let repo = Self {
            name: spec.name,
            path,
            urls,
            url,
            mirror,
            work,
            admission,
            audits,
            refs,
            newest_entry,
            trail,
        };
        // What a local repository has at the start must not go missing later.
        if repo.mirror.is_none() {
            repo.follow_trail();
        }
        Ok(repo)
    }

    /// Whether its channels branch has been deleted or rewound, or cannot be read.
    pub(super) fn has_lost_channels(&self) -> bool {
        match &self.mirror {
            Some(mirror) => mirror.has_lost_channels(),
            None => !self.follow_trail(),
        }
    }

    /// Notes the newest entry of a local repository. False if an earlier one is gone, or that is not known.
    fn follow_trail(&self) -> bool {
        let Ok(refs) = self.refs() else { return false };
        self.trail.follow(refs, || Repository::open(&self.path)).unwrap_or(false)
    }

    /// The newest entry of its channels branch. `None` does not tell a missing branch from an
    /// error: whoever gets it must read again.
    pub(super) async fn newest_entry_if_readable(&self) -> Option<CommitId> {
        let read = || {
            let entry = self.refs().ok()?.newest_entry().ok()??;
            // An entry that is served must not go missing later, even between two checks of health.
            if self.mirror.is_none() && !self.trail.knows(entry) {
                self.follow_trail();
            }
            Some(entry)
        };
        self.newest_entry.fresh(read).await
    }

    pub(super) fn is_ready(&self) -> bool {
        self.mirror.as_ref().map_or_else(|| self.path.exists(), |mirror| mirror.is_ready())
    }

    /// While its remote cannot be reached, the age of what is served, in seconds.
    pub(super) fn stale_seconds(&self) -> Option<u64> {
        self.mirror.as_ref()?.stale_seconds()
    }

    /// It, as one of a fleet.
    pub(super) fn in_fleet(&self) -> Served {
        let place = self.path.canonicalize().unwrap_or_else(|_| self.path.clone());
        let mut served = Served::new(self.name.clone(), place, &self.urls);
        served.url.clone_from(&self.url);
        served
    }

    pub(super) fn require_ready(&self) -> Result<(), Problem> {
        if !self.is_ready() {
            let detail = format!(
                "`{}` has not been fetched from its remote yet, or its folder is gone",
                self.name
            );
            return Err(Problem::unavailable(
                "not_fetched",
                detail,
                "try again later; the registry's log says why",
            ));
        }
        Ok(())
    }

    pub(super) fn repository(&self) -> Result<Repository, Problem> {
        self.require_ready()?;
        Ok(Repository::open(&self.path)?)
    }

    pub(super) fn refs(&self) -> Result<&Repository, Problem> {
        self.refs.get_or_try(|| self.repository())
    }
}
