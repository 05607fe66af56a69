//! The ways in which this crate can fail. None of them holds a key or an endpoint.

use std::fmt::Display;
use std::path::Path;

use voicemd_core::Diagnostic;
use voicemd_text::ReadError;

use crate::Mistake;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a run could not be made, stored or believed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A contract cannot be used.
    #[error(transparent)]
    Contract(#[from] voicemd_core::Error),

    /// The request must change, in a way that the program can put in its own terms.
    #[error(transparent)]
    Mistake(#[from] Mistake),

    /// An error, said of one case or line.
    #[error("{subject}: {error}")]
    About {
        /// What it is said of.
        subject: String,
        /// What went wrong there.
        error: Box<Error>,
    },

    /// Anything else.
    #[error("{cause}")]
    Other {
        /// What went wrong.
        cause: String,
        /// What to do about it.
        cure: String,
    },
}

impl Error {
    pub(crate) fn new(cause: impl Display, cure: impl Display) -> Self {
        Self::Other { cause: cause.to_string(), cure: cure.to_string() }
    }

    pub(crate) fn reading(path: &Path, error: impl Display) -> Self {
        Self::new(format!("cannot read {}: {error}", path.display()), "check the path")
    }

    pub(crate) fn writing(path: &Path, error: impl Display) -> Self {
        Self::new(
            format!("cannot write in {}: {error}", path.display()),
            "check that you may write there, and that the disk has room",
        )
    }

    /// The same error, said of `subject`.
    pub(crate) fn about(self, subject: impl Display) -> Self {
        Self::About { subject: subject.to_string(), error: Box::new(self) }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Contract(diagnostic.into())
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Diagnostic::from(error).into()
    }
}
