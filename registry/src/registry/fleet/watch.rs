//! Keeps the ids of all the repositories at hand, and reads as few refs for that as it can.
//!
//! A mirror moves only when it is fetched, so its refs are read once after each fetch. A local
//! repository must show a commit on the next request, so its refs are read for each; but requests
//! that wait at the same time share one look.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use voicemd_core::Sha256;
use voicemd_git::Repository;
use voicemd_history::fleet::{Refs, Served, Tips, Unreadable};

use crate::lock::locked;
use crate::registry::problem::Problem;
use crate::registry::repo::Repo;

/// How long an answer that has a fault of the storage in it is served.
const RETRY_AFTER: Duration = Duration::from_secs(30);

type Repos = BTreeMap<String, Arc<Repo>>;

pub(in crate::registry) struct Watch {
    seen: tokio::sync::Mutex<Seen>,
    retry_at: Mutex<Option<Instant>>,
}

/// The last look. Its lists are in the order of the repositories.
struct Seen {
    began: Instant,
    served: Arc<[Served]>,
    /// For each mirror, how many fetches it had had when its refs were read.
    fetches: Vec<Option<u64>>,
    /// The branches and tags of each upstream that has been asked about, since its refs were last read.
    refs: Vec<Option<Arc<UpstreamRefs>>>,
    retries: u64,
    digest: Option<Arc<str>>,
}

pub(super) struct UpstreamRefs {
    pub(super) all: Refs,
    pub(super) digest: String,
}

/// All that an answer about one upstream rests on.
#[derive(Clone)]
pub(super) struct Sighting {
    pub(super) served: Arc<[Served]>,
    /// Of the state of all of those.
    pub(super) digest: Arc<str>,
    pub(super) refs: Arc<UpstreamRefs>,
    upstream: usize,
}

impl Sighting {
    pub(super) fn upstream(&self) -> &Served {
        &self.served[self.upstream]
    }
}

impl Watch {
    pub(in crate::registry) fn new(repos: &Repos) -> Self {
        let seen = Seen {
            began: Instant::now(),
            served: repos.values().map(|repo| repo.in_fleet()).collect(),
            fetches: vec![None; repos.len()],
            refs: vec![None; repos.len()],
            retries: 0,
            digest: None,
        };
        Self { seen: seen.into(), retry_at: Mutex::default() }
    }

    /// The repositories, as they have been at some moment since this was called.
    pub(super) async fn look(&self, repos: &Repos, upstream: &Repo) -> Result<Sighting, Problem> {
        let asked = Instant::now();
        let seen = &mut *self.seen.lock().await;
        if locked(&self.retry_at).take_if(|time| *time <= asked).is_some() {
            seen.fetches.fill(None);
            (seen.retries, seen.digest) = (seen.retries + 1, None);
        }
        if seen.began <= asked {
            seen.refresh(repos);
        }
        let index = seen.served.partition_point(|served| served.name < upstream.name);
        let refs = match &seen.refs[index] {
            Some(refs) => refs.clone(),
            None => {
                let all = upstream.refs()?.branches_and_tags()?;
                let digest = Sha256::of(format!("{all:?}")).to_string();
                seen.refs[index].insert(Arc::new(UpstreamRefs { all, digest })).clone()
            }
        };
        let digest = seen.digest.get_or_insert_with(|| {
            Sha256::of(format!("{} {:?}", seen.retries, seen.served)).to_string().into()
        });
        Ok(Sighting { served: seen.served.clone(), digest: digest.clone(), refs, upstream: index })
    }

    /// Makes the first request after [`RETRY_AFTER`] read the failed repositories again, even if none has a new commit.
    pub(super) fn retry_later(&self) {
        locked(&self.retry_at).get_or_insert_with(|| Instant::now() + RETRY_AFTER);
    }
}

impl Seen {
    fn refresh(&mut self, repos: &Repos) {
        self.began = Instant::now();
        for (index, repo) in repos.values().enumerate() {
            let fetches = repo.mirror.as_ref().map(|mirror| mirror.fetches());
            if fetches.is_some() && fetches == self.fetches[index] {
                continue;
            }
            (self.fetches[index], self.refs[index]) = (fetches, None);
            let (tips, known) = (tips_of(repo), &self.served[index]);
            let keeps_channels = !known.is_stale
                && tips == known.tips
                && tips.as_ref().is_ok_and(|tips| tips.entry.is_some());
            let is_stale =
                repo.stale_seconds().is_some() || (!keeps_channels && repo.has_lost_channels());
            if (&tips, is_stale) != (&known.tips, known.is_stale) {
                let served = &mut Arc::make_mut(&mut self.served)[index];
                (served.tips, served.is_stale, self.digest) = (tips, is_stale, None);
            }
        }
    }
}

fn tips_of(repo: &Repo) -> Result<Tips, Unreadable> {
    let unreadable = |problem: Problem| Unreadable::new(problem.detail, problem.help);
    let refs: &Repository = repo.require_ready().and_then(|()| repo.refs()).map_err(unreadable)?;
    Tips::of(refs)
}
