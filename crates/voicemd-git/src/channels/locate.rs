//! Finds the newest entry, between the local branch and its remote-tracking ref; and reads
//! `@CHANNEL`, `@CHANNEL@{TIME}` and `@CHANNEL@{ENTRY}`.

use std::fs::File;
use std::io::Read;

use gix::ObjectId;
use gix::refs::{Category, FullNameRef};

use super::Ledger;
use crate::error::damaged;
use crate::path::from_git;
use crate::{
    CHANNELS_BRANCH, ChannelMistake, CommitId, Error, Repository, Snapshot, StoredCommit, Time,
};

/// The two refs that may hold the branch.
#[derive(Clone, Copy)]
pub(super) struct Tips {
    pub(super) local: Option<CommitId>,
    pub(super) published: Option<CommitId>,
}

/// The name in a revision that [`is_channel`](crate::is_channel), and what stands in its braces.
fn split(revision: &str) -> (&str, Option<&str>) {
    let rest = revision.strip_prefix('@').unwrap_or(revision);
    match rest.strip_suffix('}').and_then(|it| it.split_once("@{")) {
        Some((name, when)) => (name, Some(when)),
        None => (rest, None),
    }
}

#[doc(hidden)]
impl Repository {
    /// The channels branch as it is now, or as it was at the time given to [`as_of`](Self::as_of).
    pub fn ledger(&self) -> Result<Ledger, Error> {
        let now = self.ledger_at(self.newest_entry()?)?;
        match self.as_of {
            Some(time) => now.as_of(time),
            None => Ok(now),
        }
    }

    /// The channels branch up to the entry `tip`.
    pub fn ledger_at(&self, tip: Option<CommitId>) -> Result<Ledger, Error> {
        Ledger::at(tip, self.objects()?)
    }

    /// The newest entry. Where the two refs agree, or there is just one, this reads no object.
    pub fn newest_entry(&self) -> Result<Option<CommitId>, Error> {
        self.newest_of(self.tips()?)
    }

    /// The entry and the channel's name that `revision` stands for.
    pub fn locate_channel<'a>(&self, revision: &'a str) -> Result<(CommitId, &'a str), Error> {
        let (name, when) = split(revision);
        if name.contains(['~', '^']) {
            let cause = format!("`{revision}` takes a channel for one commit");
            return Err(Error::mistake(ChannelMistake::AncestorOfChannel, cause));
        }
        let time = match when {
            Some(when) if let Some(entry) = self.commit_by_id(when)? => return Ok((entry, name)),
            Some(when) => Some(when.parse::<Time>().map_err(|cure| {
                Error::channel(
                    format!("`{when}` is neither a time nor an entry of the channels branch"),
                    cure,
                )
            })?),
            None => self.as_of,
        };
        let missing = |as_of| Error::NoChannel { name: name.to_owned(), as_of, known: Vec::new() };
        let newest = self.newest_entry()?.ok_or_else(|| missing(None))?;
        let Some(time) = time else { return Ok((newest, name)) };
        let now = self.ledger_at(Some(newest))?;
        let then = now.as_of(time)?;
        match then.tip() {
            Some(entry) if then.find(name)?.is_some() => Ok((entry, name)),
            _ => now.channel(name).and(Err(missing(Some(time)))),
        }
    }

    pub(crate) fn channel_snapshot(&self, revision: &str) -> Result<Snapshot, Error> {
        let (entry, name) = self.locate_channel(revision)?;
        let channel = self.ledger_at(Some(entry))?.channel(name)?;
        let name = match self.as_of.filter(|_| split(revision).1.is_none()) {
            Some(time) => format!("{revision}@{{{time}}}"),
            None => revision.to_owned(),
        };
        Snapshot::of_channel(name, Some(entry), channel, &self.objects_at_pins()?)
    }

    pub(super) fn tips(&self) -> Result<Tips, Error> {
        let published =
            self.remote.as_ref().map(|it| format!("refs/remotes/{it}/{CHANNELS_BRANCH}"));
        Ok(Tips {
            local: self.target(&format!("refs/heads/{CHANNELS_BRANCH}"))?,
            published: published.map(|name| self.target(&name)).transpose()?.flatten(),
        })
    }

    pub(super) fn newest_of(&self, tips: Tips) -> Result<Option<CommitId>, Error> {
        let (Some(local), Some(published)) = (tips.local, tips.published) else {
            return Ok(tips.local.or(tips.published));
        };
        if local == published {
            return Ok(Some(local));
        }
        // Both lines are walked in step, so the usual small lead costs only a few reads.
        let objects = self.objects()?;
        let (mut walks, mut unreadable) =
            ([(local, Some(local), published), (published, Some(published), local)], None);
        while walks.iter().any(|(_, at, _)| at.is_some()) {
            for (tip, at, other) in &mut walks {
                match *at {
                    Some(id) if id == *other => return Ok(Some(*tip)),
                    Some(id) => {
                        let commit = StoredCommit::read(id.0, objects.clone());
                        *at = commit
                            .map_err(|it| unreadable = Some(it))
                            .ok()
                            .and_then(|it| it.first_parent());
                    }
                    None => {}
                }
            }
        }
        Err(unreadable.map_or(Error::Diverged, Error::Tree))
    }

    /// What a ref holds, without peeling it. An unreadable ref is an error, never an absent one.
    pub(crate) fn target(&self, name: &str) -> Result<Option<CommitId>, Error> {
        let Ok(name) = <&FullNameRef>::try_from(name) else { return Ok(None) };
        if let Some(id) = self.plain_target(name) {
            return Ok(Some(id));
        }
        let unreadable = |error: gix::Error| damaged(name.as_bstr(), error.probable_cause());
        let found = self.gix.try_find_reference(name).map_err(unreadable)?;
        let id = found.map(|mut it| it.follow_to_object().map(gix::Id::detach)).transpose();
        Ok(id.map_err(unreadable)?.map(CommitId))
    }

    /// A fast path for `target`: a branch whose file holds only an id. `None` means that gix must be asked.
    /// The registry reads a branch before it serves a prompt, and this takes three system calls where gix takes eight.
    fn plain_target(&self, name: &FullNameRef) -> Option<CommitId> {
        // Other refs may belong to one work tree, and lie elsewhere.
        let is_branch = matches!(name.category()?, Category::LocalBranch | Category::RemoteBranch);
        if !is_branch || self.gix.namespace().is_some() {
            return None;
        }
        let mut line = [0; 128];
        let mut file = File::open(self.gix.common_dir().join(from_git(name.as_bstr()))).ok()?;
        let length = file.read(&mut line).ok()?;
        let id = ObjectId::from_hex(line[..length].strip_suffix(b"\n")?).ok()?;
        (id.kind() == self.gix.object_hash()).then_some(CommitId(id))
    }
}
