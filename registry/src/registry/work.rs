//! Runs what blocks in lanes, so that no diff holds up a prompt, and remembers the results.

use std::any::Any;
use std::fmt::{Display, Write};
use std::sync::Arc;

use quick_cache::sync::Cache;
use tokio::sync::Semaphore;
use voicemd_git::{Channel, CommitId, Repository};

use super::problem::Problem;
use super::repo::Repo;
use crate::http::answer::Answer;

const USUAL_KEY_BYTES: usize = 192;

#[derive(Clone, Copy)]
pub(super) enum Lane {
    /// One context, or one revision.
    Quick,
    /// All that grows with a repository or its history.
    Slow,
    /// The audit of a channel as it is now, for which its prompts wait.
    Audit,
}

/// The places in one lane.
#[derive(Clone)]
struct Places {
    /// For the jobs that run.
    running: Arc<Semaphore>,
    /// For the jobs that run or wait.
    admitted: Arc<Semaphore>,
}

impl Places {
    fn new(running: usize, admitted: usize) -> Self {
        Self {
            running: Arc::new(Semaphore::new(running)),
            admitted: Arc::new(Semaphore::new(admitted)),
        }
    }
}

pub(super) trait Weigh: Clone + Send + Sync + 'static {
    /// About how many bytes it holds.
    fn weight(&self) -> usize;
}

impl Weigh for Answer {
    fn weight(&self) -> usize {
        self.body.len()
    }
}

impl Weigh for CommitId {
    fn weight(&self) -> usize {
        size_of::<Self>()
    }
}

impl Weigh for Arc<Channel> {
    fn weight(&self) -> usize {
        self.pins.keys().map(|name| name.len() + 100).sum()
    }
}

#[derive(Clone)]
struct Kept(Arc<dyn Any + Send + Sync>, usize);

#[derive(Clone)]
struct Scales;

impl quick_cache::Weighter<String, Kept> for Scales {
    fn weight(&self, key: &String, kept: &Kept) -> u64 {
        const OVERHEAD: usize = 300;
        (key.capacity() + kept.1 + OVERHEAD) as u64
    }
}

pub(super) struct Work {
    /// Each key names only what cannot change, so nothing is ever out of date.
    cache: Cache<String, Kept, Scales>,
    quick: Places,
    slow: Places,
    audit: Places,
}

impl Work {
    pub(super) fn new(cache_bytes: u64) -> Self {
        let mut options = quick_cache::OptionsBuilder::new();
        // An item must fit in one shard.
        options.shards(2).estimated_items_capacity(10_000).weight_capacity(cache_bytes);
        let options = options.build().expect("both capacities are set");

        let cache = Cache::with_options(options, Scales, Default::default(), Default::default());
        Self {
            cache,
            quick: Places::new(4, 1_024),
            slow: Places::new(2, 32),
            audit: Places::new(2, 1_024),
        }
    }

    pub(super) fn cached_bytes(&self) -> u64 {
        self.cache.weight()
    }
}

impl Repo {
    /// Runs `job`. If its request is given up, a job that has begun keeps its place until it ends.
    pub(super) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        lane: Lane,
        job: impl FnOnce(&Repository) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let Places { running, admitted } = match lane {
            Lane::Quick => self.work.quick.clone(),
            Lane::Slow => self.work.slow.clone(),
            Lane::Audit => self.work.audit.clone(),
        };
        let admitted = admitted.try_acquire_owned().map_err(|_| Problem::busy())?;
        let running = running.acquire_owned().await.map_err(Problem::internal)?;
        let repo = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let _places = (admitted, running);
            let repository = repo.repository()?;
            job(&repository).map_err(|problem| problem.in_clone(repository.is_shallow()))
        });
        task.await.map_err(Problem::internal)?
    }

    /// `key`, as it stands in the cache that all repositories share.
    fn full_key(&self, key: impl Display) -> String {
        // A prompt needs three keys, and growing each from nothing would be a tenth of its work.
        let mut full = String::with_capacity(USUAL_KEY_BYTES);
        _ = write!(full, "{} {key}", self.name);
        full
    }

    /// What [`cached`](Self::cached) has kept for `key`, if anything.
    pub(super) fn recall<T: Weigh>(&self, key: impl Display) -> Option<T> {
        self.work.cache.get(&self.full_key(key))?.0.downcast_ref().cloned()
    }

    /// Keeps `value` for [`recall`](Self::recall).
    pub(super) fn keep<T: Weigh>(&self, key: &str, value: T) {
        let weight = value.weight();
        self.work.cache.insert(self.full_key(key), Kept(Arc::new(value), weight));
    }

    /// Like [`run`](Self::run), but once for each `key`, however many ask at a time. A result that comes too late
    /// for its request is still kept for the next.
    pub(super) async fn cached<T: Weigh>(
        self: &Arc<Self>,
        lane: Lane,
        key: impl Display,
        job: impl FnOnce(&Repository) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let key = self.full_key(key);
        let Kept(value, _) = match self.work.cache.get(&key) {
            Some(kept) => kept,
            None => {
                let repo = self.clone();
                let (asker, _is_waiting) = tokio::sync::oneshot::channel::<()>();
                let task = tokio::spawn(async move {
                    let make = async {
                        // Failures are not kept, so each request that gave up would repeat one in turn.
                        if asker.is_closed() {
                            return Err(Problem::internal("the request was abandoned"));
                        }
                        repo.run(lane, job).await.map(|it| Kept(Arc::new(it.clone()), it.weight()))
                    };
                    repo.work.cache.get_or_insert_async(&key, make).await
                });
                task.await.map_err(Problem::internal)??
            }
        };
        value
            .downcast_ref()
            .cloned()
            .ok_or_else(|| Problem::internal("two kinds of result have one key"))
    }
}
