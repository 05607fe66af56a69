//! Why evidence could not be written or checked. Evidence that is wrong is not an error, but a verdict.

use std::io;
use std::path::{Path, PathBuf};

use voicemd_core::TreeError;
use voicemd_text::some;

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
    #[error("{} is not an Ed25519 or P-256 {kind} key in PEM form: {cause}", path.display())]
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
        /// Which mistake it is, where a program has more to say about it.
        #[doc(hidden)]
        mistake: Option<Mistake>,
    },

    /// The repository or a revision could not be opened.
    #[error(transparent)]
    Git(#[from] voicemd_git::Error),

    /// The contracts could not be listed, or some are invalid.
    #[error(transparent)]
    Review(#[from] voicemd_review::Error),
}

/// A fault of a request that a program can answer with a flag or a command of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// An artifact was named in place of its folder.
    FileForFolder,
    /// The files to check are all evidence.
    OnlyEvidence,
    /// The folder has the evidence of several targets, and the request chooses none.
    SeveralTargets,
    /// A revision is no id, and there is no repository to resolve it in.
    NotACommitId {
        /// How short an id may be.
        fewest_digits: usize,
    },
    /// The source root of a bundle is not a repository.
    NotAClone,
    /// The source root of a release is not the top of its source.
    NotTheSource {
        /// The folder inside the source archive.
        top: String,
    },
    /// The threshold is 0, or more than the keys.
    BadThreshold {
        /// How many different keys there are.
        keys: usize,
    },
    /// The commands that sign and their public keys differ in number.
    UnpairedSigner,
    /// A command that signs took too long.
    SlowSigner,
    /// The bundle to open does not verify.
    UnverifiedBundle,
    /// The bundle lacks the contract to open.
    UnknownContract {
        /// The contracts that it has.
        known: Vec<String>,
    },
}

impl Mistake {
    fn cure(&self) -> String {
        match self {
            Self::FileForFolder => "name its folder, and ask for just that file".into(),
            Self::OnlyEvidence => {
                "name an archive or a prompt; the evidence is always checked".into()
            }
            Self::SeveralTargets => "check one at a time, by asking for just its archive".into(),
            Self::NotACommitId { fewest_digits } => format!(
                "give {fewest_digits} or more of its digits; a tag or a branch needs a Git source root"
            ),
            Self::NotAClone => "a bundle is compiled again from its commit: give a clone".into(),
            Self::NotTheSource { top } => {
                format!("give the top of a clone, or the folder {top} from the source archive")
            }
            Self::BadThreshold { keys: 0 } => "give the keys that it counts".into(),
            Self::BadThreshold { keys } => format!("give a threshold from 1 to {keys}"),
            Self::UnpairedSigner => "give one public key for each command".into(),
            Self::SlowSigner => {
                "check that it waits for no PIN or touch, or allow it longer".into()
            }
            Self::UnverifiedBundle => "get the bundle again".into(),
            Self::UnknownContract { known } => format!("there are: {}", some(known, 10)),
        }
    }
}

impl Error {
    /// What to do about it, in words that hold for any program that shows them.
    pub fn help(&self) -> String {
        match self {
            Self::Read(error) => error.help.clone(),
            Self::Write(..) => "check that you may write there, and that the disk has room".into(),
            Self::Occupied(_) => "move it away, or name a new folder".into(),
            Self::BadKey { kind: "private", .. } => {
                "make one with `openssl genpkey -algorithm ed25519 -out key.pem`".into()
            }
            Self::BadKey { .. } => {
                "ask the key's holder for the output of `openssl pkey -in key.pem -pubout`".into()
            }
            Self::Request { cure, .. } => cure.clone(),
            Self::Git(error) => error.help(),
            Self::Review(error) => error.help(),
        }
    }

    pub(crate) fn request(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::Request { cause: cause.into(), cure: cure.into(), mistake: None }
    }

    pub(crate) fn mistake(mistake: Mistake, cause: impl Into<String>) -> Self {
        Self::Request { cause: cause.into(), cure: mistake.cure(), mistake: Some(mistake) }
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self + Copy {
        move |error| TreeError::io(path, &error).into()
    }
}
