//! Channels, as the branch `voicemd/channels` keeps them.
//!
//! Each commit on its first-parent line is one entry. Its tree has a file of pins for each channel,
//! and a record of why the entry was made. The commits that it pins are its further parents.

mod format;
mod ledger;
mod locate;
mod mirror;
mod remote;
mod timeline;
mod write;

use serde::{Deserialize, Serialize};

pub use ledger::Ledger;
pub use mirror::Mirror;
pub use write::Amendment;

use crate::{Channel, CommitId, Time};

/// Why an entry was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// `voicemd promote`.
    Promote,
    /// `voicemd rollback`.
    Rollback,
    /// Someone committed to the branch by other means.
    Edit,
}

/// One step in the history of one channel.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Its commit on the branch.
    pub id: CommitId,
    /// The commit before it there.
    pub previous: CommitId,
    /// When it was made; never before the entry that it follows, whatever the clocks said. One that
    /// is dated in the future has the time of the entry after it.
    pub time: Time,
    /// Who made it.
    pub author: String,
    /// How.
    pub action: Action,
    /// For which folder.
    pub start: String,
    /// Why.
    pub reason: String,
    /// Whether its maker asked to go ahead whatever the gate says.
    pub break_glass: bool,
    /// The commit that it promoted, if it dropped a pin and says which that was.
    pub dropped_by: Option<CommitId>,
    /// The channel before it.
    pub before: Channel,
    /// The channel after it.
    pub after: Channel,
}
