//! Why there is no report.

use std::collections::BTreeSet;
use std::path::PathBuf;

use voicemd_core::{Axis, Selector, TreeError};

use crate::report::name_of;

/// The comparison could not be made. This is never "no changes". [`Error::help`] has the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// One of the trees could not be read.
    #[error(transparent)]
    Tree(#[from] TreeError),

    /// No contract applies at or below the start, on either side.
    #[error("no VOICE.md applies at or below `{}`, on either side", name_of(start))]
    #[non_exhaustive]
    NoContract {
        /// The folder that was asked for.
        start: PathBuf,
        /// Files elsewhere that look like contracts.
        strays: Vec<PathBuf>,
    },

    /// A file or folder that was asked for is on neither side.
    #[error("`{}` is on neither side", name_of(.0))]
    NoSuchPath(PathBuf),

    /// A folder was named where a file belongs.
    #[error("`{}` is a folder, not a file", name_of(.0))]
    NotAFile(PathBuf),

    /// A file was named where a folder belongs.
    #[error("`{}` is not a folder", name_of(.0))]
    NotAFolder(PathBuf),

    /// No contract defines the selector, on either side.
    #[error("no contract here has {selector}, on either side")]
    #[non_exhaustive]
    UnknownSelector {
        /// What was asked for.
        selector: Box<Selector>,
        /// The names that some contract does define.
        known: BTreeSet<(Axis, String)>,
    },

    /// The tree is beyond a limit; the text says which.
    #[error("the tree has {0}")]
    TooLarge(String),
}

impl Error {
    /// What to do about it.
    pub fn help(&self) -> String {
        match self {
            Self::Tree(error) => error.help.clone(),
            Self::NoContract { strays, .. } if strays.is_empty() => {
                "create one with `voicemd init`, or name a file with `--path FILE`".into()
            }
            Self::NoContract { strays, .. } => {
                let strays: Vec<_> = strays.iter().map(|path| name_of(path)).collect();
                format!(
                    "name a file with `--path FILE`; from the top of the repository, there is {}",
                    strays.join(", ")
                )
            }
            Self::NotAFile(_) => "name a folder with `--start DIR`".into(),
            Self::NotAFolder(_) => "name a file with `--path FILE`".into(),
            Self::NoSuchPath(_) => "check the spelling, and that Git does not ignore it".into(),
            Self::UnknownSelector { known, .. } if known.is_empty() => {
                "none defines a profile, audience, surface or tone; run this without a selector"
                    .into()
            }
            Self::UnknownSelector { known, .. } => {
                let list = |axis: Axis| {
                    let names =
                        known.iter().filter(|(of, _)| *of == axis).map(|(_, name)| name.as_str());
                    let names: Vec<_> = names.collect();
                    (!names.is_empty()).then(|| format!("{}: {}", axis.section(), names.join(", ")))
                };
                format!(
                    "there are {}",
                    Axis::ALL.into_iter().filter_map(list).collect::<Vec<_>>().join("; ")
                )
            }
            Self::TooLarge(_) => "review one part at a time, with `--start DIR`".into(),
        }
    }
}
