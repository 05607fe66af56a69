//! Adds an entry to the branch.
//!
//! The objects are written first, and then one ref moves by compare-and-swap. So a process that is
//! killed leaves the branch at the old entry or the new one, and of two that race, one plans again.

use std::collections::BTreeSet;

use voicemd_text::shell_word;

use super::format::{self, RECORD_FILE, Record};
use super::locate::Tips;
use super::remote::outcome_unknown;
use super::timeline::is_ahead;
use super::{Action, Ledger};
use crate::program::{Git, pause};
use crate::{CHANNELS_BRANCH, Channel, CommitId, Error, Repository, Snapshot, Time};

const MAX_ATTEMPTS: u32 = 64;
const WRITE_CURE: &str = "check that you may write to the repository, and that its disk has room";

/// An entry that has been planned.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Amendment {
    /// How it came about.
    pub action: Action,
    /// For which folder.
    pub start: String,
    /// Why.
    pub reason: String,
    /// Whether to go ahead whatever the gate says.
    pub break_glass: bool,
    /// The commit that lacks the contracts whose pins are dropped.
    pub dropped_by: Option<CommitId>,
    /// What the channel holds.
    pub before: Channel,
    /// What it is to hold.
    pub after: Channel,
}

impl Amendment {
    /// One that changes nothing, until `after` is edited.
    pub fn new(action: Action, channel: Channel, start: String, reason: &str) -> Self {
        Self {
            action,
            start,
            reason: reason.trim().to_owned(),
            break_glass: false,
            dropped_by: None,
            after: channel.clone(),
            before: channel,
        }
    }
}

#[doc(hidden)]
impl Repository {
    /// The channel as a revision, whether or not the branch has it so.
    pub fn preview(&self, name: &str, channel: Channel) -> Result<Snapshot, Error> {
        Snapshot::of_channel(name.to_owned(), None, channel, &self.objects_at_pins()?)
    }

    /// Adds the entry that `plan` makes from the newest one, and returns it with the branch's tip. If
    /// another entry lands first, `plan` is asked again. With `push`, the remote takes the entry
    /// before the local branch does, so a refusal leaves nothing behind.
    pub fn amend<E: From<Error>>(
        &self,
        push: bool,
        mut plan: impl FnMut(&Ledger) -> Result<Amendment, E>,
    ) -> Result<(Amendment, CommitId), E> {
        self.require_trusted()?;
        self.require_not_checked_out()?;
        let mut attempt = 0;
        loop {
            let tips = self.tips()?;
            let (base, is_diverged) = match self.newest_of(tips) {
                Err(Error::Diverged) if push => (tips.published, true),
                newest => (newest?, false),
            };
            let ledger = self.ledger_at(base)?;
            let amendment = plan(&ledger)?;
            // Entries that were never pushed are not in force, and must not hold up a rollback.
            if is_diverged && amendment.action != Action::Rollback {
                return Err(Error::Diverged.into());
            }
            let entry = match base.filter(|_| amendment.before == amendment.after) {
                Some(base) if !push || tips.published == Some(base) => {
                    return Ok((amendment, base));
                }
                Some(base) => base,
                None => self.write_entry(&ledger, &amendment)?,
            };
            let refused = match push {
                true => self.push(entry, tips)?,
                false => self.move_branch(entry, tips)?,
            };
            let Err(refusal) = refused else {
                // It has landed, and a rival may move the local branch first.
                if push && !is_diverged {
                    _ = self.move_branch(entry, tips);
                }
                _ = self.note_published();
                return Ok((amendment, entry));
            };
            attempt = pause(attempt);
            if push {
                self.fetch_channels()
                    .map_err(|error| outcome_unknown(entry, Some(&refusal), &error))?;
            }
            let now = self.tips()?;
            // The push landed, and only its answer was lost.
            if push
                && now.published.is_some()
                && self.newest_of(Tips { local: Some(entry), ..now }).ok() == Some(now.published)
            {
                return Ok((amendment, entry));
            }
            // A lock that a rival holds looks like any other refusal, until the ref has moved.
            let has_moved = (now.local, now.published) != (tips.local, tips.published);
            let may_clear = has_moved || refusal.contains("lock") && attempt % 8 != 0;
            if attempt >= MAX_ATTEMPTS || !may_clear {
                return Err(Error::channel(
                    format!(
                        "the entry was not {}: {refusal}",
                        if push { "pushed" } else { "recorded" }
                    ),
                    "nothing was changed; mend what Git names, and run this again",
                )
                .into());
            }
        }
    }

    /// Moving a branch that is checked out would move that HEAD.
    fn require_not_checked_out(&self) -> Result<(), Error> {
        let trees = Git::new(self, &["worktree", "list", "--porcelain"]).run("", WRITE_CURE)?;
        let ours = format!("branch refs/heads/{CHANNELS_BRANCH}");
        match trees.split("\n\n").find(|tree| tree.lines().any(|line| line == ours)) {
            Some(tree) => {
                let place = tree.lines().next().unwrap_or_default().trim_start_matches("worktree ");
                let cure = format!("run `git -C {} switch --detach`", shell_word(place));
                Err(Error::channel(format!("{CHANNELS_BRANCH} is checked out"), cure))
            }
            None => Ok(()),
        }
    }

    fn move_branch(&self, entry: CommitId, tips: Tips) -> Result<Result<String, String>, Error> {
        let old = tips.local.map(|it| it.to_string()).unwrap_or_default();
        let branch = format!("refs/heads/{CHANNELS_BRANCH}");
        Git::new(self, &["update-ref", &branch, &entry.to_string(), &old]).attempt("")
    }

    fn write_entry(&self, ledger: &Ledger, amendment: &Amendment) -> Result<CommitId, Error> {
        let Amendment { action, start, reason, break_glass, dropped_by, before, after } =
            amendment.clone();
        let previous = ledger.tip().map_or_else(|| self.write_root(), Ok)?;
        // What a rollback pins, an earlier entry already keeps; and a commit keeps its ancestors.
        let pinned = match action {
            Action::Rollback => BTreeSet::new(),
            _ => {
                let commits = before.moves(&after).filter_map(|(.., to)| to);
                self.without_ancestors(commits.chain(dropped_by).collect())?
            }
        };
        let message = match action {
            Action::Rollback => format!("Roll back {start} on {}\n\n{reason}\n", after.name),
            _ if break_glass => {
                format!("Break the glass to promote {start} to {}\n\n{reason}\n", after.name)
            }
            _ => format!("Promote {start} to {}\n\n{reason}\n", after.name),
        };
        let previous_is_ahead =
            ledger.commit().is_some_and(|tip| is_ahead(tip.time(), Time::now()));
        let channel = after.name.clone();
        let record = Record {
            previous,
            action,
            channel,
            start,
            reason,
            previous_is_ahead,
            break_glass,
            dropped_by,
        };
        let files = [
            (format::file_name(&after.name), format::write_channel(&after)),
            (RECORD_FILE.to_owned(), format::write(&record)),
        ];

        let mut listing = String::new();
        if let Some(tip) = ledger.commit() {
            let kept = Git::new(self, &["ls-tree", "--full-tree", &tip.id().to_string()])
                .run("", WRITE_CURE)?;
            let is_kept =
                |line: &&str| !files.iter().any(|(name, _)| line.ends_with(&format!("\t{name}")));
            listing.extend(kept.lines().filter(is_kept).flat_map(|line| [line, "\n"]));
        }
        for (name, content) in &files {
            let blob =
                Git::new(self, &["hash-object", "-w", "--stdin"]).run(content, WRITE_CURE)?;
            listing += &format!("100644 blob {blob}\t{name}\n");
        }
        let mut words =
            vec!["commit-tree".to_owned(), Git::new(self, &["mktree"]).run(&listing, WRITE_CURE)?];
        let parents = [previous].into_iter().chain(pinned);
        words.extend(parents.flat_map(|id| ["-p".to_owned(), id.to_string()]));
        words.extend(
            (self.gix.config_snapshot().boolean("commit.gpgSign") == Some(true))
                .then(|| "-S".into()),
        );
        let commit = Git::new(self, &words.iter().map(String::as_str).collect::<Vec<_>>());
        parse(&commit.run(
            &message,
            "an entry needs an author: check user.name and user.email in `git config`",
        )?)
    }

    /// The branch starts with an empty commit, so that every entry has one before it. That commit is
    /// the same in every clone.
    fn write_root(&self) -> Result<CommitId, Error> {
        let tree = Git::new(self, &["mktree"]).run("", WRITE_CURE)?;
        let mut commit = Git::new(self, &["commit-tree", &tree]);
        for role in ["AUTHOR", "COMMITTER"] {
            for (key, value) in [
                ("NAME", "VoiceMD"),
                ("EMAIL", "voicemd@invalid"),
                ("DATE", "2000-01-01T00:00:00Z"),
            ] {
                commit = commit.env(&format!("GIT_{role}_{key}"), value);
            }
        }
        parse(&commit.run("Start the channels\n", WRITE_CURE)?)
    }
}

fn parse(id: &str) -> Result<CommitId, Error> {
    CommitId::parse(id)
        .ok_or_else(|| Error::channel(format!("git printed `{id}` for an id"), WRITE_CURE))
}
