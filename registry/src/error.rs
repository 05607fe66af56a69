//! Why a service could not start, or a tool could not answer.

use voicemd_core::Diagnostic;

use crate::hints;

/// Causes, each with its cure. There is at least one.
#[derive(Debug)]
pub struct Error(Vec<Diagnostic>);

impl Error {
    /// One cause, and its cure.
    pub fn new(cause: impl ToString, cure: impl Into<String>) -> Self {
        Self(vec![Diagnostic::error(cause.to_string(), cure)])
    }

    /// For the program to print.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.0
    }
}

impl From<Vec<Diagnostic>> for Error {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self(diagnostics)
    }
}

impl From<voicemd_core::Error> for Error {
    fn from(error: voicemd_core::Error) -> Self {
        Self(error.into_diagnostics())
    }
}

impl From<voicemd_git::Error> for Error {
    fn from(error: voicemd_git::Error) -> Self {
        Self::new(&error, hints::for_git(&error))
    }
}

impl From<voicemd_review::Error> for Error {
    fn from(error: voicemd_review::Error) -> Self {
        match error {
            voicemd_review::Error::Git(error) => error.into(),
            _ => Self::new(&error, error.help()),
        }
    }
}
