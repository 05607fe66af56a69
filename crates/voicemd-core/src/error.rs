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
        let diagnostic = match self {
            Self::Invalid(diagnostics) => return diagnostics,
            Self::Tree(error) => Diagnostic::error(message, error.help).with_code(error.code),
            Self::NoContract { .. } => {
                Diagnostic::error(message, "create one, or name a file").with_code("no-contract")
            }
            Self::UnknownSelector { axis, known, .. } if known.is_empty() => {
                let help = format!("it defines no {}; leave out the {axis}", axis.section());
                let unused = Diagnostic::error(message, help).with_code("unused-axis");
                Diagnostic { key_path: Some(axis.section().into()), ..unused }
            }
            Self::UnknownSelector { axis, name, known } => {
                let list = format!("its {} are {}", axis.section(), quoted_list(&known));
                let help = match closest(&name, known.iter().map(String::as_str)) {
                    Some(guess) if known.len() > 1 => format!("did you mean `{guess}`? {list}"),
                    _ => list,
                };
                Diagnostic::error(message, help).with_code("unknown-selector")
            }
        };
        vec![diagnostic]
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Invalid(vec![diagnostic])
    }
}
