//! The two kinds of file on the branch. Every version that was ever written must stay readable.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use voicemd_text::{Versioned, schema_version};

use super::{Action, Channel, is_name};
use crate::{CommitId, Error};

const SCHEMA_VERSION: u32 = 1;
/// No channel's name starts like this.
pub(super) const RECORD_FILE: &str = "_entry.json";

/// `CHANNEL.json`.
#[derive(Serialize, Deserialize)]
struct ChannelFile {
    from: Option<String>,
    pins: BTreeMap<String, CommitId>,
}

/// `_entry.json`.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    /// The entry before. A commit that was made by hand inherits the file, which then does not fit.
    pub(super) previous: CommitId,
    pub(super) action: Action,
    pub(super) channel: String,
    pub(super) start: String,
    pub(super) reason: String,
}

pub(super) fn file_name(channel: &str) -> String {
    format!("{channel}.json")
}

pub(super) fn channel_name(file: &str) -> Option<&str> {
    file.strip_suffix(".json").filter(|name| is_name(name))
}

pub(super) fn write_channel(channel: &Channel) -> String {
    write(&ChannelFile { from: channel.from.clone(), pins: channel.pins.clone() })
}

pub(super) fn read_channel(name: &str, bytes: &[u8]) -> Result<Channel, Error> {
    let ChannelFile { from, pins } = read(&file_name(name), bytes)?;
    let is_path =
        |it: &str| it == "." || it.split('/').all(|part| !matches!(part, "" | "." | ".."));
    match pins.keys().find(|it| !is_path(it)) {
        Some(odd) => Err(unreadable(&file_name(name), format!("`{odd}` is not a contract's name"))),
        None => Ok(Channel { name: name.to_owned(), from, pins }),
    }
}

pub(super) fn write(content: &impl Serialize) -> String {
    format!("{:#}\n", serde_json::json!(Versioned { schema_version: SCHEMA_VERSION, content }))
}

pub(super) fn read<T: DeserializeOwned>(file: &str, bytes: &[u8]) -> Result<T, Error> {
    let schema_version = schema_version(bytes).map_err(|error| unreadable(file, error))?;
    if schema_version != SCHEMA_VERSION {
        return Err(Error::channel(
            format!("{file} on the channels branch has schema_version {schema_version}"),
            "upgrade voicemd",
        ));
    }
    serde_json::from_slice(bytes).map_err(|error| unreadable(file, error))
}

pub(super) fn unreadable(file: &str, cause: impl std::fmt::Display) -> Error {
    Error::channel(
        format!("cannot read {file} on the channels branch: {cause}"),
        "it was edited by hand; find that commit with `git log --first-parent voicemd/channels`, and revert it",
    )
}
