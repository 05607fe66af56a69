//! Why nothing was installed, removed or imported.

/// The cause. [`Error::help`] has the cure.
#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: String,
    cure: String,
}

impl Error {
    pub(crate) fn new(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { cause: cause.into(), cure: cure.into() }
    }

    /// What to do about it.
    pub fn help(&self) -> &str {
        &self.cure
    }
}

impl From<Error> for Vec<voicemd_core::Diagnostic> {
    fn from(error: Error) -> Self {
        vec![voicemd_core::Diagnostic::error(error.cause, error.cure)]
    }
}
