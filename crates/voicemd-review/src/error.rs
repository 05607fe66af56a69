//! Why there is no report.

use std::collections::BTreeSet;
use std::path::PathBuf;

use voicemd_core::{Axis, Diagnostic, Selector, TreeError};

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

    /// The review.yaml that sets the gate is invalid.
    #[error("{0}")]
    BadPolicy(Box<Diagnostic>),

    /// A line of the replies to replay cannot be used.
    #[error("cannot replay line {line} of the replies: {cause}")]
    #[non_exhaustive]
    BadReply {
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },

    /// The start of an id does not name one change.
    #[error("`{prefix}` is the start of {matches} ids among these changes, and must name just one")]
    #[non_exhaustive]
    UnknownChange {
        /// What was given.
        prefix: String,
        /// How many ids start with it.
        matches: usize,
    },

    /// An approval would be beyond the limits on YAML.
    #[error("the approval would be too large to read back")]
    ApprovalTooLarge,

    /// A key path names nothing that any source sets.
    #[error("no source sets `{0}` in this context")]
    UnknownKey(String),

    /// A commit or a channel has no contract there.
    #[error("`{revision}` has no contract for `{path}`")]
    #[non_exhaustive]
    NotInRevision {
        /// The folder or file.
        path: String,
        /// The revision, as given.
        revision: String,
        /// Whether that is a channel.
        is_channel: bool,
    },

    /// Some contracts are invalid, so none may be promoted or bundled.
    #[error("some contracts are invalid: {}", voicemd_text::some(contracts, 10))]
    #[non_exhaustive]
    Invalid {
        /// Their names.
        contracts: Vec<String>,
        /// What is wrong with them.
        diagnostics: Vec<Diagnostic>,
    },

    /// The request cannot be met as it stands.
    #[error("{cause}")]
    #[non_exhaustive]
    Refused {
        /// Why not.
        cause: String,
        /// What to do instead.
        cure: String,
    },

    /// A contract was refused.
    #[error(transparent)]
    Contract(#[from] voicemd_core::Error),

    /// The history could not be read.
    #[error(transparent)]
    Git(#[from] voicemd_git::Error),

    /// The tree is beyond a limit; the text says which.
    #[error("the tree has {0}")]
    TooLarge(String),
}

impl Error {
    pub(crate) fn refused(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::Refused { cause: cause.into(), cure: cure.into() }
    }

    pub(crate) fn too_far_reaching(most: usize, place: &str) -> Self {
        Self::refused(
            format!("in {place}, the changes times the contexts that they reach are over {most}"),
            "split the change, or review a part at a time with `--profile NAME` or `--start DIR`",
        )
    }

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
            Self::BadPolicy(diagnostic) => format!("{}; commit that as a change of its own", diagnostic.help),
            Self::BadReply { .. } => r#"write one UTF-8 object a line, such as {"id": "1", "response": "Hello."}"#.into(),
            Self::UnknownChange { .. } => "give at least four characters of an id that `voicemd diff` shows for the same base".into(),
            Self::ApprovalTooLarge => "approve fewer changes at a time, or one folder at a time with `--start DIR`".into(),
            Self::UnknownKey(_) => "it has its default, or is misspelled; a key looks like `response.max_words` or `rules[ID].severity`".into(),
            Self::NotInRevision { is_channel: true, .. } => "`voicemd channels` shows what it holds; name one of those with `--start DIR`, or promote this".into(),
            Self::NotInRevision { .. } => "check the path, and that a VOICE.md was committed at or above it".into(),
            Self::Invalid { .. } => "nothing was written; mend what `voicemd validate --start DIR` shows, or list fixtures under `ignore` in .voicemd/review.yaml, and commit".into(),
            Self::Refused { cure, .. } => cure.clone(),
            Self::Contract(_) => "`voicemd validate` says what is wrong".into(),
            Self::Git(error) => error.help(),
            Self::TooLarge(_) => "review one part at a time, with `--start DIR`".into(),
        }
    }
}
