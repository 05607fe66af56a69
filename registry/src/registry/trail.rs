//! Notices when a local repository's channels branch loses an entry. A mirror does that as it fetches.

use std::sync::Mutex;

use voicemd_git::{CommitId, Error, Repository};

use crate::lock::locked;

/// What has been seen of one channels branch.
#[derive(Default)]
pub(super) struct Trail(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    /// The newest entry. The branch must keep it.
    kept: Option<CommitId>,
    /// A tip that is known to lack it, so that a long trail is not searched again.
    lacking: Option<CommitId>,
}

impl Trail {
    /// Whether `entry` has been looked at already.
    pub(super) fn knows(&self, entry: CommitId) -> bool {
        let seen = locked(&self.0);
        [seen.kept, seen.lacking].contains(&Some(entry))
    }

    /// Moves on to the branch's tip, if that continues what was seen, and says whether it does.
    /// `refs` gives the tip, and `open` is called only if it has moved.
    pub(super) fn follow(
        &self,
        refs: &Repository,
        open: impl FnOnce() -> Result<Repository, Error>,
    ) -> Result<bool, Error> {
        // The tip is read under the lock, so that a slow reader's older tip is not taken for a rewind.
        let mut seen = locked(&self.0);
        let tip = refs.newest_entry()?;
        if tip == seen.kept || tip.is_none() || tip == seen.lacking {
            return Ok(tip == seen.kept);
        }
        let ledger = open()?.ledger_at(tip)?;
        let is_whole = seen.kept.map_or(Ok(true), |kept| ledger.has(kept))?;
        if is_whole {
            *seen = Seen { kept: tip, lacking: None };
        } else {
            seen.lacking = tip;
        }
        Ok(is_whole)
    }
}
