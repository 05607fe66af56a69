//! Works out from Git's objects which of a channel's pins are approved.
//!
//! One audit is kept for each channel, and advanced as the channel moves. It runs apart from the
//! requests that need it, so that one which gives up loses no work.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;
use voicemd_core::RepoPath;
use voicemd_git::{CommitId, Repository};
use voicemd_history::{Audit, Choice};

use super::problem::Problem;
use super::repo::Repo;
use super::serving::Admission;
use super::work::{Lane, Weigh};
use crate::hints;
use crate::lock::locked;

/// For so long, an audit that has failed is not tried again. A fetch may mend what it lacked.
const FAILURE_KEPT: Duration = Duration::from_secs(30);

/// What may be served of each contract of a channel, after one entry.
pub(super) type Choices = BTreeMap<RepoPath, Choice>;

impl Weigh for Arc<Choices> {
    fn weight(&self) -> usize {
        self.keys().map(|name| name.len() + 100).sum()
    }
}

type Outcome = Result<Arc<Choices>, Problem>;

/// An audit that is under way, or has just failed.
#[derive(Clone)]
struct Attempt {
    started: Instant,
    outcome: watch::Receiver<Option<Outcome>>,
}

/// Whoever waits for it takes their turn, and so the audit only ever moves forward.
type Kept = Arc<tokio::sync::Mutex<Option<Arc<Audit>>>>;

/// The audits of one repository.
#[derive(Default)]
pub(super) struct Audits {
    by_channel: Mutex<HashMap<String, Kept>>,
    /// The same audits, for a request that must not wait for its turn.
    reached: Mutex<HashMap<String, Arc<Audit>>>,
    attempts: Mutex<HashMap<String, Attempt>>,
}

impl Repo {
    /// What may be served after `entry`, which must have `channel`. With a `patience`, there is no
    /// answer once the audit has run for that long, however late this request came.
    pub(super) async fn choices(
        self: &Arc<Self>,
        channel: &str,
        entry: CommitId,
        patience: Option<Duration>,
    ) -> Outcome {
        let choices = self.choices_on_any_trail(channel, entry, patience).await?;
        if matches!(self.admission, Admission::OnlyApproved) {
            self.require_on_kept_trail(channel, entry).await?;
        }
        Ok(choices)
    }

    /// An older entry is audited apart, and its result is cached. That result counts only while the
    /// branch continues the kept audit, and only if the entry is on the way there.
    async fn require_on_kept_trail(
        self: &Arc<Self>,
        channel: &str,
        entry: CommitId,
    ) -> Result<(), Problem> {
        let reached = locked(&self.audits.reached).get(channel).cloned();
        if reached.as_ref().is_some_and(|audit| audit.last_entry() == entry) {
            return Ok(());
        }
        let newest = self.refs()?.newest_entry()?;
        let audit = match reached.filter(|audit| Some(audit.last_entry()) == newest) {
            Some(audit) => audit,
            None => self.newest_audit(channel).await?,
        };
        if audit.continues(entry) { Ok(()) } else { Err(off_the_trail(entry)) }
    }

    async fn choices_on_any_trail(
        self: &Arc<Self>,
        channel: &str,
        entry: CommitId,
        patience: Option<Duration>,
    ) -> Outcome {
        let key = fmt::from_fn(|f| write!(f, "choices {channel} {entry}"));
        if let Some(known) = self.recall(&key) {
            return Ok(known);
        }
        let key = key.to_string();
        let Attempt { started, mut outcome } = locked(&self.audits.attempts)
            .entry(key.clone())
            .or_insert_with(|| self.attempt(key, channel.to_owned(), entry))
            .clone();
        let ended = async {
            let outcome = outcome.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
            outcome.unwrap_or_else(|| Err(Problem::internal("an audit was abandoned")))
        };
        let Some(patience) = patience else { return ended.await };
        tokio::time::timeout_at(started + patience, ended).await.unwrap_or_else(|_| {
            Err(Problem::unavailable("timeout", "the audit is still under way", "try again"))
        })
    }

    /// The audit of `channel`, which must exist, up to the newest entry.
    pub(super) async fn newest_audit(
        self: &Arc<Self>,
        channel: &str,
    ) -> Result<Arc<Audit>, Problem> {
        let (mut kept, channel) = (self.kept(channel).lock_owned().await, channel.to_owned());
        let repo = self.clone();
        self.run(Lane::Audit, move |repository| {
            let entry = match repository.newest_entry()? {
                Some(entry) => entry,
                None => repository.locate_channel(&format!("@{channel}"))?.0,
            };
            repo.follow(&mut kept, repository, &channel, entry)
        })
        .await
    }

    /// Brings the channel's kept audit up to `entry`. Where approval is required, that must continue
    /// it: a trail that starts afresh has a new baseline, which would pass anything.
    fn follow(
        &self,
        kept: &mut Option<Arc<Audit>>,
        repository: &Repository,
        channel: &str,
        entry: CommitId,
    ) -> Result<Arc<Audit>, Problem> {
        if let (Admission::OnlyApproved, Some(audit)) = (self.admission, &kept) {
            require_continued(repository, audit, entry)?;
        }
        let audit = advance(kept, repository, channel, entry)?;
        locked(&self.audits.reached).insert(channel.to_owned(), audit.clone());
        Ok(audit)
    }

    /// Starts the audit of every channel, so that its first prompt need not wait for all of it.
    pub(super) async fn audit_ahead(self: Arc<Self>) -> Result<(), Problem> {
        let list = |repository: &Repository| {
            let ledger = repository.ledger()?;
            Ok((ledger.tip(), ledger.names()?))
        };
        if let (Some(entry), channels) = self.run(Lane::Quick, list).await? {
            for channel in channels {
                // A failure is logged, and each request for the channel is told.
                _ = self.choices(&channel, entry, None).await;
            }
        }
        Ok(())
    }

    fn kept(&self, channel: &str) -> Kept {
        locked(&self.audits.by_channel).entry(channel.to_owned()).or_default().clone()
    }

    fn attempt(self: &Arc<Self>, key: String, channel: String, entry: CommitId) -> Attempt {
        let (repo, (sender, outcome)) = (self.clone(), watch::channel(None));
        tokio::spawn(async move {
            let outcome = repo.work_out(&key, channel, entry).await;
            let has_failed = outcome.as_ref().is_err_and(|problem| !problem.is_busy());
            sender.send_replace(Some(outcome));
            if has_failed {
                tokio::time::sleep(FAILURE_KEPT).await;
            }
            locked(&repo.audits.attempts).remove(&key);
        });
        Attempt { started: Instant::now(), outcome }
    }

    /// An older entry gets an audit of its own, which holds up no prompt of the present.
    async fn work_out(self: &Arc<Self>, key: &str, channel: String, entry: CommitId) -> Outcome {
        if self.refs()?.newest_entry()? == Some(entry) {
            let (mut kept, repo) = (self.kept(&channel).lock_owned().await, self.clone());
            let job = move |repository: &Repository| {
                repo.follow(&mut kept, repository, &channel, entry)
                    .map(|audit| Arc::new(audit.choices()))
            };
            return self.cached(Lane::Audit, key, job).await;
        }
        let job = move |repository: &Repository| {
            require_on_trail(repository, entry)?;
            advance(&mut None, repository, &channel, entry).map(|audit| Arc::new(audit.choices()))
        };
        self.cached(Lane::Slow, key, job).await
    }
}

/// Brings `kept` up to `entry`. After a failure it is as it was.
fn advance(
    kept: &mut Option<Arc<Audit>>,
    repository: &Repository,
    channel: &str,
    entry: CommitId,
) -> Result<Arc<Audit>, Problem> {
    let audit = match kept {
        Some(audit) if audit.last_entry() == entry => return Ok(audit.clone()),
        Some(audit) => {
            let mut audit = Audit::clone(audit);
            audit.advance(repository, entry).map(|()| audit)
        }
        None => Audit::of(repository, channel, entry),
    };
    let audit = audit.map_err(|error| {
        // The cause may name the server's files, so only the log gets it.
        tracing::error!(channel, %entry, cause = %error, help = error.help(), "cannot audit");
        Problem::unavailable(
            "audit_failed",
            format!("@{channel} cannot be audited, so it is not known what is approved"),
            hints::FOR_FAILED_AUDIT,
        )
    })?;
    tracing::info!(channel, %entry, resumed = kept.is_some(), "audited");
    Ok(kept.insert(Arc::new(audit)).clone())
}

/// Anyone who may push a branch can make a commit that looks like an entry, and is its own baseline.
fn require_on_trail(repository: &Repository, entry: CommitId) -> Result<(), Problem> {
    if repository.ledger()?.has(entry)? {
        return Ok(());
    }
    Err(off_the_trail(entry))
}

fn off_the_trail(entry: CommitId) -> Problem {
    Problem::not_approved(
        format!(
            "the commit {entry:.10} is not on the channels branch, so nothing in it is approved"
        ),
        "name an entry of the channel's trail",
    )
}

/// Refuses an `entry` whose trail lacks the one that `kept` ends on.
fn require_continued(
    repository: &Repository,
    kept: &Audit,
    entry: CommitId,
) -> Result<(), Problem> {
    let (channel, lost_entry) = (kept.channel(), kept.last_entry());
    if entry == lost_entry || repository.ledger_at(Some(entry))?.has(lost_entry)? {
        return Ok(());
    }
    tracing::error!(channel, %lost_entry, "the channel's trail was rewritten");
    Err(Problem::unavailable(
        "trail_rewritten",
        format!("the trail of @{channel} was rewritten, and has lost the entry {lost_entry:.10}"),
        &hints::for_rewritten_trail(channel, lost_entry),
    ))
}
