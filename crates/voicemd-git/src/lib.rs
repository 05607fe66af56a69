//! Commits, the index and the work tree as [`SourceTree`](voicemd_core::SourceTree)s.
//!
//! Everything is read in this process. Nothing is checked out, and none of the repository's hooks
//! or filters run. Only the channels branch is ever written, through the `git` program.
//! What Git lacks, such as the history beyond a shallow clone,
//! is an error that names the command that fetches it.

mod ancestry;
mod channels;
mod commit_tree;
mod credentials;
mod error;
mod history;
mod index_tree;
mod lfs;
mod lookup;
mod objects;
mod path;
mod repository;
mod revision;
mod snapshot;
mod stored;
mod time;
mod work_tree;

pub use error::Error;
pub use repository::{Repository, Sides};
pub use snapshot::{CommitId, Snapshot};

// For the other crates of the workspace, and no stable interface.
#[doc(hidden)]
pub use {
    channels::{Action, Amendment, CHANNELS_BRANCH, Channel, Entry, Ledger, Pins, is_channel},
    credentials::without_credentials,
    history::{Commit, History},
    path::matches_glob,
    snapshot::Pinned,
    stored::{FileMode, StoredCommit, StoredFile},
    time::Time,
};
