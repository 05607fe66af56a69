//! The ways in which this crate can fail.

use std::path::PathBuf;

use voicemd_text::closest;

use crate::text::quoted_list;
use crate::{Axis, Diagnostic, TreeError};

/// Why a contract could not be loaded, selected or compiled.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tree could not be read, so nothing is known about the contract.
    #[error(transparent)]
    Tree(#[from] TreeError),

    /// Discovery found no source.
    #[error("no VOICE.md applies to {}", start.display())]
    #[non_exhaustive]
    NoContract {
        /// Where the search began.
        start: PathBuf,
    },

    /// The selector names something that the contract does not define.
    #[error("the contract has no {axis} `{name}`")]
    #[non_exhaustive]
    UnknownSelector {
        /// The part of the selector.
        axis: Axis,
        /// The name that was asked for.
        name: String,
        /// The names that the contract defines on this axis.
        known: Vec<String>,
    },

    /// The request or the contract breaks the specification. There is at least one diagnostic.
    #[error("{}", .0.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "))]
    Invalid(Vec<Diagnostic>),
}

impl Error {
    /// The error as diagnostics, each with its cure.
    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        let message = self.to_string();
        let (code, help) = match self {
            Self::Invalid(diagnostics) => return diagnostics,
            Self::Tree(error) => (error.code, error.help),
            Self::NoContract { .. } => (
                "no-contract",
                "create one with `voicemd init`, or name a file with `--path FILE`".to_owned(),
            ),
            Self::UnknownSelector { axis, known, .. } if known.is_empty() => {
                ("unused-axis", format!("it defines no {}; leave out `--{axis}`", axis.section()))
            }
            Self::UnknownSelector { axis, name, known } => {
                let list = format!("its {} are {}", axis.section(), quoted_list(&known));
                let help = match closest(&name, known.iter().map(String::as_str)) {
                    Some(guess) if known.len() > 1 => format!("did you mean `{guess}`? {list}"),
                    _ => list,
                };
                ("unknown-selector", help)
            }
        };
        vec![Diagnostic::error(message, help).with_code(code)]
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}
