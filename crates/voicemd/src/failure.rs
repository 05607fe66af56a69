//! Every way in which a command can fail to do its job, as causes with cures.

use std::io;

use voicemd_core::Diagnostic;

/// It ends the program with status 2.
pub(crate) struct Failure {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Failure {
    pub(crate) fn new(cause: impl ToString, cure: impl Into<String>) -> Self {
        Self { diagnostics: vec![Diagnostic::error(cause.to_string(), cure)] }
    }
}

impl From<voicemd_core::Error> for Failure {
    fn from(error: voicemd_core::Error) -> Self {
        Self { diagnostics: error.into_diagnostics() }
    }
}

impl From<voicemd_git::Error> for Failure {
    fn from(error: voicemd_git::Error) -> Self {
        Self::new(&error, error.help())
    }
}

impl From<voicemd_review::Error> for Failure {
    fn from(error: voicemd_review::Error) -> Self {
        let help = error.help();
        match error {
            voicemd_review::Error::Contract(error) => error.into(),
            voicemd_review::Error::BadPolicy(mut diagnostic) => {
                diagnostic.help = help;
                Self { diagnostics: vec![*diagnostic] }
            }
            _ => Self::new(error, help),
        }
    }
}

impl From<voicemd_release::Error> for Failure {
    fn from(error: voicemd_release::Error) -> Self {
        let last = Self::new(&error, error.help());
        match error {
            voicemd_release::Error::Review(error) => error.into(),
            voicemd_release::Error::Invalid { diagnostics, .. } => {
                Self { diagnostics: [diagnostics, last.diagnostics].concat() }
            }
            _ => last,
        }
    }
}

/// Files are read and written through `files`, which names them, so this is standard output.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::new(
            format!("cannot write the output: {error}"),
            "check where it is redirected, and the free space there",
        )
    }
}
