//! Works out from Git's objects alone what a channel has had in force, and who agreed to it.
//!
//! The trail is replayed from its first entry. An entry cannot make a change approved: it only names the
//! commits that are judged.
//!
//! 1. `moves` compares each contract's old pin with its new one. What differs is what reached the agent.
//! 2. `leg` follows the commits between the two pins, and `gates` and `newest` the gate along them.
//! 3. `causes` traces each difference to the commits that made it, and so to their approvals.
//! 4. `upkeep` ends what has been undone, and `record` notes from when until when each was in force.

mod causes;
mod claim;
mod event;
mod finding;
mod gates;
mod gather;
mod hindsight;
mod leg;
mod line;
mod moves;
mod newest;
mod objections;
mod promotion;
mod reader;
mod record;
mod serving;
mod steps;
mod unreadable;
mod upkeep;

use std::path::Path;

use std::sync::mpsc;

use foldhash::HashSet;
use voicemd_core::RepoPath;
use voicemd_diff::Both;
use voicemd_git::{Channel, CommitId, Entry, Ledger, Pins, Repository, Time};
use voicemd_review::Error;

pub use finding::{AuditPeriod, Clearance, ContractStanding, Finding, FindingStatus};
pub use hindsight::Hindsight;
pub use objections::Objections;
pub use promotion::PromotionCheck;
pub use serving::Choice;

use self::event::Event;
use self::gather::gather;
use self::reader::Reader;
use self::record::{Occasion, Record, Span};

/// So many entries are read before they are judged.
const READ_AHEAD: usize = 8;

/// One channel's trail, up to one entry.
#[derive(Clone)]
pub struct Audit {
    /// The channel as that entry leaves it.
    channel: Channel,
    last_entry: CommitId,
    /// Every commit of the branch up to it.
    read: HashSet<CommitId>,
    record: Option<Record>,
}

impl Audit {
    /// That of `channel`, up to the commit `entry` of the channels branch.
    pub fn of(repository: &Repository, channel: &str, entry: CommitId) -> Result<Self, Error> {
        let mut audit = Self::unread(channel, entry)?;
        audit.advance(repository, entry)?;
        if audit.record.is_none() {
            repository.ledger_at(Some(entry))?.channel(channel)?;
            let cause = format!("the channel {channel} has never held a contract");
            return Err(Error::refused(cause, "promote one to it"));
        }
        Ok(audit)
    }

    fn unread(channel: &str, last_entry: CommitId) -> Result<Self, Error> {
        let channel = Channel::new(channel)?;
        Ok(Self { channel, last_entry, read: HashSet::default(), record: None })
    }

    /// Reads on to `entry`, or starts again if that does not continue this trail. After an error it is
    /// of no further use.
    pub fn advance(&mut self, repository: &Repository, entry: CommitId) -> Result<(), Error> {
        // A shorter history would give a shorter list, which would look like a clean one.
        repository.require_whole_history()?;
        let (reader, ledger) = (Reader::new(repository)?, repository.ledger_at(Some(entry))?);
        let commits = ledger.commits()?;
        let known = self.read.len();
        if known > 0 && commits.get(known - 1).is_none_or(|(id, _)| *id != self.last_entry) {
            *self = Self::of(repository, &self.channel.name, entry)?;
            return Ok(());
        }
        self.replay(&reader, &ledger, &commits[known..])
    }

    fn replay(
        &mut self,
        reader: &Reader,
        ledger: &Ledger,
        commits: &[(CommitId, Time)],
    ) -> Result<(), Error> {
        let mut channel = self.channel.clone();
        let (sender, entries) = mpsc::sync_channel(READ_AHEAD);
        let channel = std::thread::scope(|scope| {
            // To read an entry's pins takes about as long as to judge it, so another core does that.
            let reading = scope.spawn(move || {
                for &(id, time) in commits {
                    let entry = ledger.entry((id, time), &channel).transpose().map(|entry| {
                        let Entry {
                            author, action, reason, break_glass, dropped_by, after, ..
                        } = entry?;
                        let occasion = Occasion { entry: id, time, author, reason, break_glass };
                        channel = after.clone();
                        Ok::<_, Error>((Event { occasion, action, dropped_by }, after.pins))
                    });
                    if entry.is_some_and(|entry| sender.send(entry).is_err()) {
                        break;
                    }
                }
                channel
            });
            for entry in entries {
                let (event, pins) = entry?;
                self.take(reader, event, pins, ledger)?;
            }
            Ok::<_, Error>(reading.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        self.channel = channel;
        if let Some((last, _)) = commits.last() {
            self.last_entry = *last;
        }
        self.read.extend(commits.iter().map(|(id, _)| *id));
        Ok(())
    }

    fn take(
        &mut self,
        reader: &Reader,
        event: Event,
        mut pins: Pins,
        ledger: &Ledger,
    ) -> Result<(), Error> {
        // To retire a channel and make it again gives it no new baseline.
        if let Some(record) = self.record.as_mut().filter(|_| !pins.is_empty()) {
            return event.apply(reader, record, pins);
        }
        pins.retain(|_, pin| reader.lineage().has(*pin));
        if !pins.is_empty() {
            let record = self.record.insert(Record::new(reader, event.occasion, pins)?);
            let tip = ledger.tip().map(|tip| reader.lineage().ancestor(tip)).transpose()?;
            if let Some(&head) = tip.as_ref().and_then(|tip| tip.parents.get(1)) {
                reader.read_ahead(Both { base: record.origin, head });
            }
        }
        Ok(())
    }

    /// The channel's name.
    pub fn channel(&self) -> &str {
        &self.channel.name
    }

    /// The commit of the channels branch that it ends on.
    pub fn last_entry(&self) -> CommitId {
        self.last_entry
    }

    /// The channel's first entry, against which nothing is held, and its time.
    pub fn baseline(&self) -> (CommitId, Time) {
        let first = self.record.as_ref().map(Record::baseline);
        first.map_or((self.last_entry, Time::default()), |first| (first.entry, first.time))
    }

    /// Whether `entry` is on the trail that it has read.
    pub fn continues(&self, entry: CommitId) -> bool {
        self.read.contains(&entry)
    }

    /// What was in force at some time in `period`, for the contracts at and below `start` and the one
    /// that it inherits. The oldest comes first.
    pub fn findings(&self, period: AuditPeriod, start: &Path) -> Vec<Finding> {
        self.findings_among(start, |span| period.meets(span.opened.time, span.until()))
    }

    /// The same, for what these `entries` brought into force.
    pub fn findings_of(&self, entries: &[CommitId], start: &Path) -> Vec<Finding> {
        let entries: HashSet<_> = entries.iter().collect();
        self.findings_among(start, |span| entries.contains(&span.opened.entry))
    }

    fn findings_among(&self, start: &Path, is_wanted: impl Fn(&Span) -> bool) -> Vec<Finding> {
        let Some(record) = &self.record else { return Vec::new() };
        let bears_on_start = self.bears_on(start);
        gather(record.spans().iter().filter(|span| {
            span.is_listed && bears_on_start(RepoPath::path_of(&span.contract)) && is_wanted(span)
        }))
    }
}
