//! Why evidence could not be written or checked. Evidence that is wrong is not an error, but a verdict.

use std::io;
use std::path::{Path, PathBuf};

use voicemd_core::TreeError;

/// The job could not be done. [`Error::help`] has the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file or a Git object could not be read.
    #[error(transparent)]
    Read(#[from] TreeError),

    /// The output could not be written.
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),

    /// The output folder holds something else.
    #[error("{} is there already, and is not an empty folder", .0.display())]
    Occupied(PathBuf),

    /// A file is not the kind of key that was asked for.
    #[error("{} is not an Ed25519 {kind} key in PEM form: {cause}", path.display())]
    #[non_exhaustive]
    BadKey {
        /// The file.
        path: PathBuf,
        /// `private` or `public`.
        kind: &'static str,
        /// What it is instead.
        cause: &'static str,
    },

    /// The request cannot be met as it stands.
    #[error("{cause}")]
    #[non_exhaustive]
    Request {
        /// Why not.
        cause: String,
        /// What to ask instead.
        cure: String,
    },

    /// The repository or a revision could not be opened.
    #[error(transparent)]
    Git(#[from] voicemd_git::Error),

    /// The contracts could not be listed, or some are invalid.
    #[error(transparent)]
    Review(#[from] voicemd_review::Error),
}

impl Error {
    /// What to do about it.
    pub fn help(&self) -> String {
        match self {
            Self::Read(error) => error.help.clone(),
            Self::Write(..) => "check that you may write there, and that the disk has room".into(),
            Self::Occupied(_) => "move it away, or name a new folder with `--out DIR`".into(),
            Self::BadKey { kind: "private", .. } => {
                "make one with `openssl genpkey -algorithm ed25519 -out key.pem`".into()
            }
            Self::BadKey { .. } => {
                "ask the publisher for the output of `openssl pkey -in key.pem -pubout`".into()
            }
            Self::Request { cure, .. } => cure.clone(),
            Self::Git(error) => error.help(),
            Self::Review(error) => error.help(),
        }
    }

    pub(crate) fn request(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::Request { cause: cause.into(), cure: cure.into() }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |error| TreeError::io(path, &error).into()
    }
}
