//! Why nothing was installed or removed.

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
