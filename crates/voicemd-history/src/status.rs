//! What a channel holds, how far that lags, and how it came to hold it.

use std::collections::BTreeSet;
use std::path::Path;

use foldhash::HashMap;
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_git::{Action, Channel, CommitId, Entry, Ledger, Repository, Snapshot, Time};
use voicemd_review::{Error, Request, diff};

use crate::Inventory;

/// One channel, beside a branch.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ChannelStatus {
    /// Its name.
    pub name: String,
    /// The branch that it is tied to.
    pub from: Option<String>,
    /// The commit that its pins are compared with.
    pub against: CommitId,
    /// The branch whose tip that is, unless a commit was asked for. It is `HEAD` if that is on no branch.
    pub against_branch: Option<String>,
    /// Its pins, by contract.
    pub pins: Vec<PinStatus>,
    /// The contracts of that commit that it does not hold.
    pub unpinned: Vec<String>,
}

/// One pin.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PinStatus {
    /// The contract.
    pub contract: String,
    /// The commit that it is pinned to.
    pub commit: CommitId,
    /// How many commits the branch has that the pin does not.
    pub behind: usize,
    /// Whether they matter to this contract.
    pub state: Lag,
    /// If it differs, how many changes a promotion would bring to it; null if there are too many to compare.
    pub changes: Option<usize>,
    /// What the branch calls it, if it has been renamed.
    pub renamed_to: Option<String>,
    /// The `name` that it gives itself.
    #[serde(skip)]
    pub title: Option<String>,
}

/// What a channel is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The branch, unless a commit was asked for.
    pub branch: Option<String>,
    /// The commit.
    pub commit: CommitId,
}

impl Target {
    /// The tip of the branch that a channel is `tied` to, or else HEAD.
    pub fn of(repository: &Repository, tied: Option<&str>) -> Result<Self, Error> {
        let tip = tied.map(|branch| repository.named_tip(branch)).transpose()?.flatten();
        let (branch, commit) = match tip {
            Some(tip) => tip,
            None => (repository.head_name(), repository.commit("HEAD")?.id()),
        };
        Ok(Self { branch: Some(branch), commit })
    }
}

impl From<CommitId> for Target {
    fn from(commit: CommitId) -> Self {
        Self { branch: None, commit }
    }
}

/// How a pinned contract stands to the branch's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Lag {
    /// Its sources, inherited ones included, are the same there.
    Current,
    /// They differ.
    Differs,
    /// The branch has no such contract.
    Gone,
    /// The pinned contract is itself invalid.
    Invalid,
}

/// One line of the audit trail.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TrailEntry {
    /// Its commit on the channels branch.
    pub entry: CommitId,
    /// The commit before it there, if the channel held anything then.
    pub previous: Option<CommitId>,
    /// When it was made.
    pub time: Time,
    /// By whom.
    pub author: String,
    /// How.
    pub action: Action,
    /// To which channel.
    pub channel: String,
    /// For which folder.
    pub start: String,
    /// Why.
    pub reason: String,
    /// Whether its maker asked to go ahead whatever the gate says.
    pub break_glass: bool,
    /// The commits that it pinned.
    pub commits: BTreeSet<CommitId>,
    /// The first 20 contracts whose pin it moved or dropped.
    pub contracts: Vec<String>,
    /// How many contracts it pinned to them.
    pub pinned: usize,
    /// How many pins it dropped.
    pub dropped: usize,
    /// The branch that it tied the channel to, if it did.
    pub tied_to: Option<String>,
}

/// `channel` beside `against`; by default, the tip of its branch, or else HEAD.
pub fn channel_status(
    repository: &Repository,
    channel: Channel,
    against: Option<Target>,
) -> Result<ChannelStatus, Error> {
    let Target { branch: against_branch, commit: against } =
        against.map_or_else(|| Target::of(repository, channel.from.as_deref()), Ok)?;
    let (name, from, top) = (channel.name.clone(), channel.from.clone(), Path::new(""));
    let (pinned, tip) =
        (repository.preview(&name, channel)?, repository.snapshot(&against.to_string())?);
    let (held, newest) = (Inventory::of(&pinned, top)?, Inventory::of(&tip, top)?);

    let commits = held.contracts.iter().map(|pin| pin.commit).collect();
    let (distances, mut pins) = (repository.distances(&commits, against)?, Vec::new());
    for pin in &held.contracts {
        let behind = distances[&pin.commit];
        let state = match newest.get(&pin.name) {
            _ if !pin.contract.errors().is_empty() => Lag::Invalid,
            Some(it) if it.contract.has_same_sources(&pin.contract) => Lag::Current,
            Some(_) => Lag::Differs,
            None => Lag::Gone,
        };
        pins.push(PinStatus {
            contract: pin.name.to_string(),
            commit: pin.commit,
            behind,
            state,
            changes: None,
            renamed_to: None,
            title: pin.contract.data().text("name").map(str::to_owned),
        });
    }
    let names = newest.contracts.into_iter().map(|named| String::from(named.name));
    let unpinned = names.filter(|name| held.get(name).is_none()).collect();
    drop(held);
    if pins.iter().any(|pin| matches!(pin.state, Lag::Differs | Lag::Gone)) {
        note_differences(&mut pins, &pinned, &tip)?;
    }
    Ok(ChannelStatus { name, from, against, against_branch, pins, unpinned })
}

/// Counts the changes that `voicemd diff` would list for each pin, and notes where it has moved to.
fn note_differences(
    pins: &mut [PinStatus],
    pinned: &Snapshot,
    tip: &Snapshot,
) -> Result<(), Error> {
    let mut request = Request::default();
    request.ungated = true;
    let report = match diff(pinned.into(), tip.into(), &request) {
        Err(Error::TooLarge(_) | Error::BadPolicy(_) | Error::NoContract { .. }) => return Ok(()),
        report => report?,
    };
    let mut renames: HashMap<&str, &str> =
        report.moves.iter().map(|moved| (&*moved.from, &*moved.to)).collect();
    let mut changes = HashMap::<&str, BTreeSet<usize>>::default();
    for context in &report.contexts {
        renames.extend(context.renamed_from.as_deref().map(|old| (old, &*context.contract)));
        let name = context.renamed_from.as_ref().unwrap_or(&context.contract);
        changes.entry(name).or_default().extend(context.change_indices());
    }
    for pin in pins.iter_mut().filter(|pin| pin.state != Lag::Current) {
        pin.changes = Some(changes.get(&*pin.contract).map_or(0, BTreeSet::len));
        pin.renamed_to = renames.get(&*pin.contract).map(|name| (*name).to_owned());
    }
    Ok(())
}

/// The audit trail of every channel, or of just one, the newest first.
pub fn trail<'a>(
    ledger: &'a Ledger,
    only: Option<&'a str>,
) -> Result<impl Iterator<Item = Result<TrailEntry, Error>> + 'a, Error> {
    Ok(ledger.entries(only)?.map(|entry| {
        let Entry {
            id,
            previous,
            time,
            author,
            action,
            start,
            reason,
            break_glass,
            before,
            after,
            ..
        } = entry?;
        let moved: Vec<_> = before.moves(&after).map(|(.., to)| to).collect();
        let pinned = moved.iter().flatten().count();
        Ok(TrailEntry {
            entry: id,
            previous: (!before.pins.is_empty()).then_some(previous),
            time,
            author,
            action,
            start,
            reason,
            break_glass,
            commits: moved.iter().flatten().copied().collect(),
            contracts: before.moves(&after).take(20).map(|(name, ..)| name.to_owned()).collect(),
            pinned,
            dropped: moved.len() - pinned,
            tied_to: after.from.filter(|it| before.from.as_ref() != Some(it)),
            channel: after.name,
        })
    }))
}
