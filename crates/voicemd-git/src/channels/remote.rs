//! Fetches the branch from its remote, and pushes entries there.

use voicemd_text::shell_word;

use super::locate::Tips;
use super::program::{Git, Outcome, pause};
use crate::{CHANNELS_BRANCH, CommitId, Error, Repository};

const MAX_FETCHES: u32 = 8;
const FETCH_CURE: &str = "check the remote and your credentials; nothing was changed";

#[doc(hidden)]
impl Repository {
    /// The remote that [`amend`](Self::amend) pushes to.
    pub fn remote(&self) -> Option<&str> {
        self.remote.as_deref()
    }

    /// Whether the newest entry is one that the remote was not last seen to have.
    pub fn has_unpushed_entries(&self) -> Result<bool, Error> {
        let tips = self.tips()?;
        Ok(self.remote.is_some() && self.newest_of(tips)? != tips.published)
    }

    /// Brings the remote-tracking ref up to date. It fails if the remote has lost the branch: to
    /// push it again from a clone that is behind would take other agents back.
    pub fn fetch_channels(&self) -> Result<(), Error> {
        self.require_trusted()?;
        let remote = self.require_remote()?;
        let theirs = format!("refs/heads/{CHANNELS_BRANCH}");
        let refspec = format!("+{theirs}:{}", tracking_ref(remote));
        let failed =
            |verb, cause| Error::channel(format!("`git {verb}` failed: {cause}"), FETCH_CURE);
        let mut attempt = 0;
        loop {
            // A rival here may push the very first entry while the remote is being asked.
            let last_seen = self.tips()?.published.or(self.target(&published_ref(remote))?);
            let listing = Git::new(self, &["ls-remote", "--", remote, &theirs]);
            let listed = listing.talk_to(remote, self.patience)?;
            let listed = listed.map_err(|cause| failed("ls-remote", cause))?;
            if listed.is_empty() {
                return last_seen.map_or(Ok(()), |entry| Err(branch_is_gone(remote, entry)));
            }
            if self.tips()?.published.is_some_and(|entry| listed.starts_with(&entry.to_string())) {
                return Ok(());
            }
            // Its reports of progress show that a long fetch is alive.
            let flags = [
                "fetch",
                "--progress",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
                "--no-auto-gc",
            ];
            let fetch = Git::new(self, &[&flags[..], &["--", remote, &refspec]].concat());
            // Another process here may hold the ref, as it fetches the same.
            match fetch.talk_to(remote, self.patience)? {
                Ok(_) => return Ok(()),
                Err(_) if attempt < MAX_FETCHES => attempt = pause(attempt),
                Err(cause) => return Err(failed("fetch", cause)),
            }
        }
    }

    /// A push that is not forced is a compare-and-swap, since the branch only grows.
    pub(super) fn push(&self, entry: CommitId, tips: Tips) -> Result<Outcome, Error> {
        let remote = self.require_remote()?;
        let refspec = format!("{entry}:refs/heads/{CHANNELS_BRANCH}");
        let flags = ["push", "--quiet", "--no-follow-tags", "--no-recurse-submodules", "--"];
        let push = Git::new(self, &[&flags[..], &[remote, &refspec]].concat());
        let pushed =
            push.talk_to(remote, self.patience).map_err(|error| outcome_unknown(entry, error))?;
        if pushed.is_ok() {
            // A rival may have moved the ref further already.
            let old = tips.published.map(|old| old.to_string()).unwrap_or_default();
            let words = ["update-ref", &tracking_ref(remote), &entry.to_string(), &old];
            _ = Git::new(self, &words).attempt("");
        }
        Ok(pushed)
    }

    /// Remembers that the remote has the branch, in a ref that `git fetch --prune` leaves alone.
    /// Without it, the local branch would then look like one that was never pushed.
    pub(super) fn note_published(&self) {
        if let Some(remote) = self.remote()
            && let Ok(Tips { published: Some(entry), .. }) = self.tips()
        {
            let words = ["update-ref", &published_ref(remote), &entry.to_string()];
            _ = Git::new(self, &words).attempt("");
        }
    }

    fn require_remote(&self) -> Result<&str, Error> {
        self.remote().ok_or_else(|| {
            Error::channel(
                "there is no remote for the channels",
                format!(
                    "add one named origin, or run `git config branch.{CHANNELS_BRANCH}.remote NAME`"
                ),
            )
        })
    }
}

fn tracking_ref(remote: &str) -> String {
    format!("refs/remotes/{remote}/{CHANNELS_BRANCH}")
}

fn published_ref(remote: &str) -> String {
    format!("refs/voicemd/published/{remote}")
}

fn branch_is_gone(remote: &str, last_seen: CommitId) -> Error {
    Error::channel(
        format!(
            "{remote} no longer has the branch {CHANNELS_BRANCH}, and this clone may lack its newest entries"
        ),
        format!(
            "push it back from the clone or the registry's mirror that has the newest entry; if \
             that is this one, run `git push {} {last_seen:.12}:refs/heads/{CHANNELS_BRANCH}`",
            shell_word(remote)
        ),
    )
}

/// A push got no answer, so the remote may have taken it.
pub(super) fn outcome_unknown(entry: CommitId, cause: impl std::fmt::Display) -> Error {
    Error::channel(
        format!("it is not known whether the entry {entry:.10} was pushed: {cause}"),
        "before you run this again, run `git fetch` once the remote answers, and look for that entry in the trail",
    )
}
