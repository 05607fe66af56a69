//! Fetches the branch from its remote, and pushes entries there.

use voicemd_text::shell_word;

use super::locate::Tips;
use crate::program::{Git, Outcome, pause};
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

    /// Brings the remote-tracking ref up to date. It fails if the remote has lost the branch, or an
    /// entry that it was seen to have: to go on from an older entry would take other agents back.
    pub fn fetch_channels(&self) -> Result<(), Error> {
        self.require_trusted()?;
        let remote = self.require_remote()?;
        let theirs = format!("refs/heads/{CHANNELS_BRANCH}");
        let refspec = format!("+{theirs}:{}", tracking_ref(remote));
        let failed =
            |verb, cause| Error::channel(format!("`git {verb}` failed: {cause}"), FETCH_CURE);
        let mut attempt = 0;
        loop {
            // This comes first, since a rival here may push while the remote is being asked.
            let last_seen = self.note_published()?;
            let listing = Git::new(self, &["ls-remote", "--", remote, &theirs]);
            let listed = listing.talk_to(remote, self.patience)?;
            let listed = listed.map_err(|cause| failed("ls-remote", cause))?;
            let Some(tip) = listed_id(&listed, &theirs) else {
                return last_seen.map_or(Ok(()), |entry| Err(branch_is_gone(remote, entry)));
            };
            let tracked = self.tips()?.published;
            if tracked == Some(tip) {
                return self.require_continued(remote, last_seen, tip);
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
                Ok(_) => {
                    let verdict = self.require_continued(remote, last_seen, tip);
                    // What is refused must not become the channels that this clone reads.
                    if let (Err(_), Some(tracked)) = (&verdict, tracked) {
                        self.try_to_move(&tracking_ref(remote), Some(tip), tracked);
                    }
                    return verdict;
                }
                Err(_) if attempt < MAX_FETCHES => attempt = pause(attempt),
                Err(cause) => return Err(failed("fetch", cause)),
            }
        }
    }

    fn require_continued(
        &self,
        remote: &str,
        last_seen: Option<CommitId>,
        tip: CommitId,
    ) -> Result<(), Error> {
        match last_seen {
            Some(seen) if !self.continues(tip, seen)? => {
                Err(branch_is_rewound(remote, seen, tip, !self.continues(seen, tip)?))
            }
            _ => self.note_published().map(drop),
        }
    }

    /// Whether `earlier` is `tip`, or an entry before it.
    fn continues(&self, tip: CommitId, earlier: CommitId) -> Result<bool, Error> {
        match self.newest_of(Tips { local: Some(earlier), published: Some(tip) }) {
            Err(Error::Diverged) => Ok(false),
            newest => Ok(newest? == Some(tip)),
        }
    }

    /// A push that is not forced is a compare-and-swap, since the branch only grows.
    pub(super) fn push(&self, entry: CommitId, tips: Tips) -> Result<Outcome, Error> {
        let remote = self.require_remote()?;
        let refspec = format!("{entry}:refs/heads/{CHANNELS_BRANCH}");
        // Its reports of progress show that a long push is alive.
        let flags = ["push", "--progress", "--no-follow-tags", "--no-recurse-submodules", "--"];
        let push = Git::new(self, &[&flags[..], &[remote, &refspec]].concat());
        let pushed = push
            .talk_to(remote, self.patience)
            .map_err(|error| outcome_unknown(entry, None, &error))?;
        if pushed.is_ok() {
            self.try_to_move(&tracking_ref(remote), tips.published, entry);
        }
        Ok(pushed)
    }

    /// Remembers the newest entry that the remote was seen to have, and returns it. Its ref only
    /// moves forward, whereas `git fetch` rewinds or prunes the remote-tracking one.
    pub(super) fn note_published(&self) -> Result<Option<CommitId>, Error> {
        let Some(name) = self.remote().map(published_ref) else { return Ok(None) };
        let noted = self.target(&name)?;
        let Some(tracked) = self.tips()?.published else { return Ok(noted) };
        if let Some(noted) = noted
            && (noted == tracked || !self.continues(tracked, noted)?)
        {
            return Ok(Some(noted));
        }
        self.try_to_move(&name, noted, tracked);
        Ok(Some(tracked))
    }

    /// Moves a ref, unless a rival here has moved it first.
    fn try_to_move(&self, name: &str, from: Option<CommitId>, to: CommitId) {
        let from = from.map(|id| id.to_string()).unwrap_or_default();
        _ = Git::new(self, &["update-ref", name, &to.to_string(), &from]).attempt("");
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

/// The id that `git ls-remote` lists for the ref `name`.
fn listed_id(listed: &str, name: &str) -> Option<CommitId> {
    let mut rows = listed.lines().filter_map(|line| line.split_once('\t'));
    CommitId::parse(rows.find(|(_, listed_name)| *listed_name == name)?.0)
}

fn branch_is_gone(remote: &str, last_seen: CommitId) -> Error {
    Error::channel(
        format!(
            "{remote} no longer has the branch {CHANNELS_BRANCH}, and this clone may lack its newest entries"
        ),
        how_to_restore(remote, last_seen, ""),
    )
}

/// With `has_grown`, entries have been added to what was left of the branch.
fn branch_is_rewound(remote: &str, last_seen: CommitId, tip: CommitId, has_grown: bool) -> Error {
    let cure = if has_grown {
        let lease = format!("--force-with-lease={CHANNELS_BRANCH}:{tip:.12} ");
        let restore = how_to_restore(remote, last_seen, &lease);
        format!(
            "{restore}, and then repeat the entries of `git log --first-parent {last_seen:.12}..{tip:.12}`"
        )
    } else {
        how_to_restore(remote, last_seen, "")
    };
    Error::channel(
        format!(
            "the branch {CHANNELS_BRANCH} on {remote} has been rewound: it no longer has the entry {last_seen:.10}"
        ),
        cure,
    )
}

fn how_to_restore(remote: &str, last_seen: CommitId, flags: &str) -> String {
    format!(
        "push it back from the clone or the registry's mirror that has the newest entry; if that \
         is this one, run `git push {flags}{} {last_seen:.12}:refs/heads/{CHANNELS_BRANCH}`",
        shell_word(remote)
    )
}

/// A push got no answer, or a `refusal` that `error` kept from being checked. So the remote may
/// have taken it.
pub(super) fn outcome_unknown(entry: CommitId, refusal: Option<&str>, error: &Error) -> Error {
    let refusal = refusal.map(|refusal| format!("{refusal}; ")).unwrap_or_default();
    Error::Channel {
        cause: format!("it is not known whether the entry {entry:.10} was pushed: {refusal}{error}"),
        cure: "before you run this again, run `git fetch` once the remote answers, and look for that entry in the trail".into(),
        mistake: match error {
            Error::Channel { mistake, .. } => *mistake,
            _ => None,
        },
    }
}
