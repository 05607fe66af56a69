//! Channels, as the branch `voicemd/channels` keeps them.
//!
//! Each commit on its first-parent line is one entry. Its tree has a file of pins for each channel,
//! and a record of why the entry was made. The commits that it pins are its further parents.

mod format;
mod ledger;
pub(crate) mod locate;
mod program;
mod write;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use ledger::Ledger;
pub use write::Amendment;

use crate::{CommitId, Error, Time};

/// The name of the branch.
pub const CHANNELS_BRANCH: &str = "voicemd/channels";

/// The commit of each contract, by the contract's name.
pub type Pins = BTreeMap<String, CommitId>;

/// What one channel holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Channel {
    /// Its name, without the `@`.
    pub name: String,
    /// The branch that a commit must be on to be promoted.
    pub from: Option<String>,
    /// Its pins.
    pub pins: Pins,
}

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
    /// When it was made; never before the entry that it follows, whatever the clocks said.
    pub time: Time,
    /// Who made it.
    pub author: String,
    /// How.
    pub action: Action,
    /// For which folder.
    pub start: String,
    /// Why.
    pub reason: String,
    /// The channel before it.
    pub before: Channel,
    /// The channel after it.
    pub after: Channel,
}

impl Channel {
    /// A channel that holds nothing yet.
    pub fn new(name: &str) -> Result<Self, Error> {
        if is_name(name) {
            return Ok(Self { name: name.to_owned(), ..Self::default() });
        }
        Err(Error::channel(
            format!("`{name}` cannot be the name of a channel"),
            "use up to 64 lowercase letters and digits, with single `-`, `_` or `.` between them",
        ))
    }

    /// Each contract whose pin differs in `other`, with its pin here and there.
    pub fn moves<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a str, Option<CommitId>, Option<CommitId>)> {
        let gone = self.pins.keys().filter(|name| !other.pins.contains_key(*name));
        let each = |name: &'a String| {
            (&**name, self.pins.get(name).copied(), other.pins.get(name).copied())
        };
        other.pins.keys().chain(gone).map(each).filter(|(_, here, there)| here != there)
    }
}

/// It becomes the name of a file, on any file system, and may stand on either side of `..`.
fn is_name(name: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit())
    };
    name.len() <= 64 && name.split(['-', '_', '.']).all(is_word)
}

/// Whether `revision` names a channel. To Git, `@` alone, `@~1` and `@{u}` mean something else.
pub fn is_channel(revision: &str) -> bool {
    revision.strip_prefix('@').is_some_and(|rest| rest.starts_with(char::is_alphanumeric))
}
