//! Turns a revision into one that cannot move. A request does that once, and all that follows
//! depends only on the result: so no answer mixes two states, and any answer can be cached.

use std::fmt;
use std::sync::Arc;

use voicemd_git::{Channel, CommitId, Error as Git, is_channel};

use super::problem::Problem;
use super::repo::Repo;
use super::work::Lane;

#[derive(Clone)]
pub(super) struct Revision {
    pub(super) given: String,
    /// The commit; for a channel, its entry.
    pub(super) commit: CommitId,
    pub(super) channel: Option<String>,
}

impl Revision {
    /// Whether it was given in a form that cannot move.
    pub(super) fn is_fixed(&self) -> bool {
        // This saves formatting the id for a plain `@prod`, which is never fixed.
        let may_be = self.channel.is_none() || self.given.ends_with('}');
        may_be && self.given == self.to_string()
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.channel {
            Some(name) => write!(f, "@{name}@{{{}}}", self.commit),
            None => write!(f, "{}", self.commit),
        }
    }
}

impl Repo {
    /// Refs are read in place: that takes less than handing the job to another thread.
    pub(super) async fn revision(self: &Arc<Self>, given: &str) -> Result<Revision, Problem> {
        if is_channel(given) {
            return self.channel(given).await;
        }
        let detail = format!("there is no revision `{given}`");
        let unknown = || {
            Problem::not_found(
                "unknown_revision",
                detail,
                "name a branch, a tag, a commit, HEAD or @CHANNEL; `~N` and `^N` may follow",
            )
        };
        let Some(fixed) = self.refs()?.without_refs(given)? else { return Err(unknown()) };
        let key = format!("commit {fixed}");
        let commit = self
            .cached(Lane::Quick, key, move |repository| {
                repository.follow(&fixed)?.ok_or_else(unknown)
            })
            .await?;
        Ok(Revision { given: given.to_owned(), commit, channel: None })
    }

    async fn channel(self: &Arc<Self>, given: &str) -> Result<Revision, Problem> {
        let given = given.to_owned();
        if !given.contains(['{', '~', '^'])
            && let Some(commit) = self.newest_entry_if_readable().await
        {
            return Ok(Revision { commit, channel: Some(given[1..].to_owned()), given });
        }
        // A ref that is missing or unreadable comes here too, and reading it again gives the right error.
        self.run(Lane::Quick, move |repository| {
            let (commit, name) = repository.locate_channel(&given).map_err(no_entry)?;
            repository.ledger_at(Some(commit)).map_err(no_entry)?;
            Ok(Revision { commit, channel: Some(name.to_owned()), given })
        })
        .await
    }

    /// The commit that the contract `name` is read from.
    pub(super) async fn commit_of(
        self: &Arc<Self>,
        revision: &Revision,
        name: &str,
    ) -> Result<CommitId, Problem> {
        let Some(channel) = self.pins(revision).await? else { return Ok(revision.commit) };
        channel.pins.get(name).copied().ok_or_else(|| Problem::no_contract(name, &revision.given))
    }

    /// What `revision` holds, if it is a channel.
    pub(super) async fn pins(
        self: &Arc<Self>,
        revision: &Revision,
    ) -> Result<Option<Arc<Channel>>, Problem> {
        let Some(channel) = revision.channel.clone() else { return Ok(None) };
        let entry = revision.commit;
        let read = move |repository: &voicemd_git::Repository| {
            Ok(Arc::new(repository.ledger_at(Some(entry))?.channel(&channel)?))
        };
        self.cached(Lane::Quick, fmt::from_fn(|f| write!(f, "pins {revision}")), read)
            .await
            .map(Some)
    }
}

/// What stands in the braces is the asker's to get right.
pub(super) fn no_entry(error: Git) -> Problem {
    match error {
        Git::Channel { cause, .. } => Problem::not_found(
            "unknown_revision",
            cause,
            "write @CHANNEL@{2026-03-01T14:30Z} or @CHANNEL@{ENTRY}; in a URL, `+` is %2B",
        ),
        _ => error.into(),
    }
}
