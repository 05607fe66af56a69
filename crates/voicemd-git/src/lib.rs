//! Commits, the index and the work tree as [`SourceTree`](voicemd_core::SourceTree)s.
//!
//! Everything is read in this process. Nothing is checked out or written, and none of the
//! repository's hooks or filters run. What Git lacks, such as the history beyond a shallow clone,
//! is an error that names the command that fetches it.

mod commit_tree;
mod error;
mod history;
mod index_tree;
mod lfs;
mod objects;
mod path;
mod repository;
mod revision;
mod snapshot;
mod stored;
mod work_tree;

pub use error::Error;
pub use history::{Commit, History};
pub use path::{matches_glob, shell_word};
pub use repository::{Repository, Sides};
pub use snapshot::{CommitId, Snapshot};
pub use stored::{FileMode, StoredCommit, StoredFile};
