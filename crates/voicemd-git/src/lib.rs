//! Commits, the index and the work tree as [`SourceTree`](voicemd_core::SourceTree)s.
//!
//! Everything is read in this process. Nothing is checked out, and none of the repository's hooks
//! or filters run. Only the channels branch is ever written, through the `git` program.
//! What Git lacks, such as the history beyond a shallow clone,
//! is an error that names the command that fetches it.

mod ancestry;
mod channels;
mod commit_id;
mod commit_tree;
mod conversion;
mod credentials;
mod difference;
mod error;
mod folder;
mod graph;
mod history;
mod identity;
mod index_tree;
mod lfs;
mod lineage;
mod listing;
mod listings;
mod lookup;
mod merge;
mod names;
mod objects;
mod path;
mod patience;
mod pins;
mod program;
mod repository;
mod revision;
mod sides;
mod snapshot;
mod stored;
mod submodules;
mod time;
mod vendored;
mod work_tree;

pub use commit_id::CommitId;
pub use difference::Difference;
pub use error::Error;
pub use repository::Repository;
pub use sides::Sides;
pub use snapshot::Snapshot;

// For the other crates of the workspace, and no stable interface.
#[doc(hidden)]
pub use {
    channels::{Action, Amendment, Entry, Ledger, Mirror},
    credentials::without_credentials,
    error::ChannelMistake,
    history::{Commit, History},
    identity::Identity,
    lineage::{Ancestor, Edit, Lineage},
    path::matches_glob,
    patience::Patience,
    pins::{CHANNELS_BRANCH, Channel, Pins, is_channel},
    snapshot::Pinned,
    stored::{FileMode, StoredCommit, StoredFile},
    time::Time,
};
