//! Why two trees could not be compared.

use std::collections::BTreeSet;
use std::path::PathBuf;

use voicemd_core::{Axis, Selector, TreeError};

/// Why two trees could not be compared. This is never "no changes".
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// One of the trees could not be read.
    #[error(transparent)]
    Tree(#[from] TreeError),

    /// No contract applies at or below the start, on either side.
    #[error("no contract applies at or below {start:?}")]
    NoContract {
        /// The folder that was asked for.
        start: PathBuf,
        /// Files elsewhere that look like contracts.
        strays: Vec<PathBuf>,
    },

    /// A file or folder that was asked for is on neither side.
    #[error("{0:?} is on neither side")]
    NoSuchPath(PathBuf),

    /// A folder was named where a file belongs.
    #[error("{0:?} is not a file")]
    NotAFile(PathBuf),

    /// A file was named where a folder belongs.
    #[error("{0:?} is not a folder")]
    NotAFolder(PathBuf),

    /// No contract defines the selector, on either side.
    #[error("no contract has {selector}")]
    UnknownSelector {
        /// What was asked for.
        selector: Box<Selector>,
        /// The names that some contract does define.
        known: BTreeSet<(Axis, String)>,
    },

    /// The tree is beyond a limit; the text says which.
    #[error("the tree has {0}")]
    TooLarge(String),

    /// The report would be too large to hold.
    #[error("in {place}, the changes times the contexts that they reach are over {most}")]
    TooFarReaching {
        /// `all`, or `one contract`.
        place: &'static str,
        /// The limit.
        most: usize,
    },

    /// A glob would have to be tried on too much of the tree.
    #[error("there are over {files} files or {folders} folders to match `{glob}` against")]
    GlobTooWide {
        /// The glob.
        glob: String,
        /// The limit on files.
        files: usize,
        /// The limit on folders.
        folders: usize,
    },
}
