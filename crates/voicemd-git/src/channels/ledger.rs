//! Reads the branch.

use std::path::Path;
use std::sync::Arc;

use voicemd_core::{Content, ContentId, Entry as Node};

use super::format::{self, RECORD_FILE, Record};
use super::timeline::{Stamp, Timeline};
use super::{Action, Entry};
use crate::objects::Objects;
use crate::{Channel, ChannelMistake, CommitId, Error, StoredCommit, Time};

const MAX_FILE_BYTES: usize = 32 << 20;

/// The channels branch, up to one entry.
pub struct Ledger {
    objects: Arc<Objects>,
    tip: Option<StoredCommit>,
}

impl Ledger {
    pub(crate) fn at(tip: Option<CommitId>, objects: Arc<Objects>) -> Result<Self, Error> {
        let tip = tip.map(|id| StoredCommit::read(id.0, objects.clone())).transpose()?;
        if let Some(tip) = &tip
            && tip.first_parent().is_some()
            && content_id(tip, RECORD_FILE)?.is_none()
        {
            return Err(Error::mistake(
                ChannelMistake::ForeignCommit,
                format!("the commit {:.12} is not an entry of the channels branch", tip.id()),
            ));
        }
        Ok(Self { objects, tip })
    }

    /// Its newest entry; none before the first promotion.
    pub fn tip(&self) -> Option<CommitId> {
        self.tip.as_ref().map(StoredCommit::id)
    }

    /// The names of the channels, sorted.
    pub fn names(&self) -> Result<Vec<String>, Error> {
        self.tip.as_ref().map_or(Ok(Vec::new()), names)
    }

    /// The channel `name`, if anything was ever promoted to it.
    pub fn find(&self, name: &str) -> Result<Option<Channel>, Error> {
        match &self.tip {
            Some(tip) if Channel::new(name).is_ok() => channel(tip, name),
            _ => Ok(None),
        }
    }

    /// The channel `name`, which must exist.
    pub fn channel(&self, name: &str) -> Result<Channel, Error> {
        match self.find(name)? {
            Some(channel) => Ok(channel),
            None => {
                Err(Error::NoChannel { name: name.to_owned(), as_of: None, known: self.names()? })
            }
        }
    }

    /// The branch as it was at `time`.
    pub fn as_of(&self, time: Time) -> Result<Self, Error> {
        Self::at(self.timeline()?.in_force_at(time)?, self.objects.clone())
    }

    /// The entries of every channel, or of just one, the newest first.
    pub fn entries<'a>(
        &'a self,
        only: Option<&'a str>,
    ) -> Result<impl Iterator<Item = Result<Entry, Error>> + 'a, Error> {
        Ok(self.timeline()?.into_entries().flat_map(move |(id, time)| {
            match self.entries_in(id, time, only, None) {
                Ok(entries) => entries.into_iter().map(Ok).collect(),
                Err(error) => vec![Err(error)],
            }
        }))
    }

    /// Its commits and their times, the oldest first.
    pub fn commits(&self) -> Result<Vec<(CommitId, Time)>, Error> {
        let mut commits: Vec<_> = self.timeline()?.into_entries().collect();
        commits.reverse();
        Ok(commits)
    }

    /// Whether `entry` is one of its [`commits`](Self::commits). It reads no further back than that.
    pub fn has(&self, entry: CommitId) -> Result<bool, Error> {
        let mut next = self.tip();
        while let Some(id) = next.filter(|id| *id != entry) {
            next = self.read(id)?.first_parent();
        }
        Ok(next.is_some())
    }

    /// What one of its [`commits`](Self::commits) does to the channel that held `before`, if anything.
    pub fn entry(
        &self,
        (id, time): (CommitId, Time),
        before: &Channel,
    ) -> Result<Option<Entry>, Error> {
        Ok(self.entries_in(id, time, Some(&before.name), Some(before))?.pop())
    }

    pub(super) fn commit(&self) -> Option<&StoredCommit> {
        self.tip.as_ref()
    }

    /// The first parents.
    fn timeline(&self) -> Result<Timeline, Error> {
        let (mut stamps, mut next) = (Vec::<Stamp>::new(), self.tip());
        let mut child: Option<StoredCommit> = None;
        while let Some(id) = next {
            let commit = self.read(id)?;
            if let Some((child, stamp)) = child.zip(stamps.last_mut())
                && stamp.time < commit.time()
            {
                stamp.disputes_previous =
                    record(&child)?.is_some_and(|record| record.previous_is_ahead);
            }
            stamps.push(Stamp { entry: id, time: commit.time(), disputes_previous: false });
            next = commit.first_parent();
            child = Some(commit);
        }
        Ok(Timeline::new(stamps, Time::now()))
    }

    fn read(&self, id: CommitId) -> Result<StoredCommit, Error> {
        Ok(StoredCommit::read(id.0, self.objects.clone())?)
    }

    /// What an entry did is read from the pins. Its record only says why.
    fn entries_in(
        &self,
        id: CommitId,
        time: Time,
        only: Option<&str>,
        before: Option<&Channel>,
    ) -> Result<Vec<Entry>, Error> {
        let commit = self.read(id)?;
        let Some(parent) = commit.first_parent().map(|it| self.read(it)).transpose()? else {
            return Ok(Vec::new());
        };
        let mut all = [names(&commit)?, names(&parent)?].concat();
        all.sort();
        all.dedup();
        let mut entries = Vec::new();
        for name in all.iter().filter(|name| only.is_none_or(|only| only == *name)) {
            let file = format::file_name(name);
            if content_id(&commit, &file)? == content_id(&parent, &file)? {
                continue;
            }
            let record = record(&commit)?.filter(|record| record.channel == *name);
            let break_glass = record.as_ref().is_some_and(|record| record.break_glass);
            let dropped_by = record.as_ref().and_then(|record| record.dropped_by);
            let (action, start, reason) = match record {
                Some(record) => (record.action, record.start, record.reason),
                None => (Action::Edit, ".".into(), commit.subject().to_owned()),
            };
            // A file that was once broken by hand, and then mended, must not end the trail.
            let held = |commit| match read(commit, &file)?.map(|it| format::read_channel(name, &it))
            {
                Some(Ok(channel)) => Ok(channel),
                _ => Channel::new(name),
            };
            let before = before.cloned().map_or_else(|| held(&parent), Ok)?;
            let (after, author) = (held(&commit)?, commit.author().to_owned());
            entries.push(Entry {
                id,
                previous: parent.id(),
                time,
                author,
                action,
                start,
                reason,
                break_glass,
                dropped_by,
                before,
                after,
            });
        }
        Ok(entries)
    }
}

/// The record that was written for `commit`, and not inherited by it.
fn record(commit: &StoredCommit) -> Result<Option<Record>, Error> {
    let record =
        read(commit, RECORD_FILE)?.map(|bytes| format::read::<Record>(RECORD_FILE, &bytes));
    Ok(record.and_then(Result::ok).filter(|record| Some(record.previous) == commit.first_parent()))
}

fn names(commit: &StoredCommit) -> Result<Vec<String>, Error> {
    let files = commit.tree().list(Path::new(""), |_| true)?.into_iter().filter(|it| !it.is_folder);
    let mut names: Vec<String> =
        files.filter_map(|it| Some(format::channel_name(it.name.to_str()?)?.into())).collect();
    names.sort();
    Ok(names)
}

fn channel(commit: &StoredCommit, name: &str) -> Result<Option<Channel>, Error> {
    read(commit, &format::file_name(name))?.map(|it| format::read_channel(name, &it)).transpose()
}

fn content_id(commit: &StoredCommit, file: &str) -> Result<Option<ContentId>, Error> {
    Ok(match commit.tree().entry(Path::new(file))? {
        Some(Node::File(id)) => id,
        _ => None,
    })
}

fn read(commit: &StoredCommit, file: &str) -> Result<Option<Vec<u8>>, Error> {
    if content_id(commit, file)?.is_none() {
        return Ok(None);
    }
    match commit.tree().read(Path::new(file), MAX_FILE_BYTES)? {
        Content::Bytes(bytes) => Ok(Some(bytes)),
        _ => Err(format::unreadable(file, format_args!("it has more than {MAX_FILE_BYTES} bytes"))),
    }
}
