//! The ways in which a repository can fail to give two sides to compare.

use std::path::PathBuf;

use voicemd_core::TreeError;

/// Why a repository or a revision could not be opened. [`Error::help`] has the cure.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No repository could be opened from the folder.
    #[error("cannot open a Git repository from {}: {cause}", folder.display())]
    #[non_exhaustive]
    NoRepository {
        /// Where the search began.
        folder: PathBuf,
        /// Git's reason.
        cause: String,
    },

    /// The repository keeps its refs in a format that cannot be read here.
    #[error("this repository stores its refs as a reftable, which voicemd cannot read")]
    Reftable,

    /// The work tree or the index of a bare repository was asked for.
    #[error("a bare repository has no work tree or index to compare with")]
    Bare,

    /// A path is not in the repository.
    #[error("{} is outside the repository", .0.display())]
    OutsidePath(PathBuf),

    /// The revisions do not make a pair.
    #[error("these revisions do not name two sides to compare")]
    NotAPair,

    /// A revision names nothing.
    #[error("cannot resolve the revision `{revision}`: {cause}")]
    #[non_exhaustive]
    UnknownRevision {
        /// The revision, as given.
        revision: String,
        /// Git's reason.
        cause: String,
    },

    /// A path stands where a revision belongs.
    #[error("`{0}` is a path, not a revision")]
    PathAsRevision(String),

    /// A revision asks for an ancestor of the first commit.
    #[error("`{revision}` reaches back past the first commit")]
    #[non_exhaustive]
    BeforeFirstCommit {
        /// The revision, as given.
        revision: String,
        /// The id of the empty tree in this repository.
        empty_tree: String,
    },

    /// A revision names a remote's branch that has not been fetched.
    #[error("this clone does not have `{revision}`")]
    #[non_exhaustive]
    NotFetched {
        /// The revision, as given.
        revision: String,
        /// The arguments of `git fetch` that would bring it.
        fetch: String,
    },

    /// The clone lacks history that is needed.
    #[error("this shallow clone does not have {what}")]
    #[non_exhaustive]
    Shallow {
        /// What it lacks.
        what: String,
        /// The arguments of `git fetch` that would bring it, if it is a whole branch.
        fetch: Option<String>,
    },

    /// The two sides of `A...B` share no history.
    #[error("`{0}` and `{1}` have no common ancestor")]
    NoMergeBase(String, String),

    /// Two commits cannot be merged without someone's help.
    #[error("the two do not merge: their edits conflict")]
    #[doc(hidden)]
    Conflict,

    /// The index holds both sides of a conflict.
    #[error("the index has a merge conflict in {}", .0.display())]
    Unmerged(PathBuf),

    /// A channel does not exist, or did not yet.
    #[error("there {} no channel `{name}`{}", if as_of.is_some() { "was" } else { "is" }, as_of.map(|it| format!(" at {it}")).unwrap_or_default())]
    #[non_exhaustive]
    NoChannel {
        /// Its name.
        name: String,
        /// The time that was asked about, if it exists now.
        as_of: Option<crate::Time>,
        /// The channels that do exist.
        known: Vec<String>,
    },

    /// The local channels branch and the remote's each have entries that the other lacks.
    #[error(
        "this clone has entries on voicemd/channels that were never pushed, and the remote has others"
    )]
    Diverged,

    /// The channels branch cannot be read or added to.
    #[error("{cause}")]
    #[non_exhaustive]
    Channel {
        /// Why not.
        cause: String,
        /// What to do.
        cure: String,
        /// Which mistake it is, where a program has more to say about it.
        #[doc(hidden)]
        mistake: Option<ChannelMistake>,
    },

    /// An object, the index or a file could not be read.
    #[error(transparent)]
    Tree(#[from] TreeError),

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

    /// A short name stands for several commits, as when a tag and a branch share it.
    #[error("`{name}` is ambiguous: it may be {}, which differ", meanings.join(" or "))]
    #[non_exhaustive]
    Ambiguous {
        /// The name, as given.
        name: String,
        /// The full name of each ref, or the id of a commit that starts so.
        meanings: Vec<String>,
    },
}

/// A misuse of the channels that a program can answer with a command of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChannelMistake {
    /// Something else has committed to the channels branch.
    ForeignCommit,
    /// A channel was asked for an ancestor, as if it were one commit.
    AncestorOfChannel,
    /// The remote did not answer in time.
    SilentRemote,
}

impl Error {
    /// What to do about it, in words that hold for any program that shows them.
    pub fn help(&self) -> String {
        match self {
            Self::NoRepository { .. } => "run this inside a Git repository".into(),
            Self::Reftable => {
                "in CI, set GIT_DEFAULT_REF_FORMAT=files for the step that clones; elsewhere, work in a copy \
                from `git clone --ref-format=files . ../copy`, or with Git 2.48 or later run \
                `git refs migrate --ref-format=files`"
                    .into()
            }
            Self::Bare => "name both sides".into(),
            Self::OutsidePath(_) => {
                "give a path inside it; both sides are read from one repository".into()
            }
            Self::NotAPair => {
                "write `REV`, `A B`, `A..B` or `A...B`; the index is compared with one `REV` at most".into()
            }
            Self::UnknownRevision { .. } => {
                "check it with `git rev-parse`; a remote's branch is named `origin/NAME`, and a channel `@NAME`".into()
            }
            Self::Ambiguous { .. } => "write the one that you mean in full".into(),
            Self::PathAsRevision(_) => {
                "give it as the file or the folder to read".into()
            }
            Self::BeforeFirstCommit { empty_tree, .. } => {
                format!(
                    "to review a first commit, compare with the empty tree, {empty_tree}"
                )
            }
            Self::NotFetched { fetch, .. } => format!("run `git fetch {fetch}`"),
            Self::Shallow { fetch, .. } => {
                let branch = fetch.as_ref().map(|fetch| format!(" {fetch}")).unwrap_or_default();
                format!(
                    "run `git fetch --unshallow{branch}`; with actions/checkout, set `fetch-depth: 0`"
                )
            }
            Self::NoMergeBase(..) => "compare the two directly, with `A..B`".into(),
            Self::Conflict => "bring the branch up to date with its target, and resolve the conflicts".into(),
            Self::Unmerged(_) => {
                "resolve it and `git add` the file, or compare with the work tree".into()
            }
            Self::NoChannel { as_of: Some(_), .. } => "ask for a time after its first entry".into(),
            Self::NoChannel { known, .. } if known.is_empty() => {
                "promote a commit to start it; if a remote has it, run \
                `git fetch origin voicemd/channels:refs/remotes/origin/voicemd/channels`"
                    .into()
            }
            Self::NoChannel { known, .. } => format!("there are: {}", known.join(", ")),
            Self::Diverged => {
                "set yours aside with `git branch --move voicemd/channels voicemd/unpushed`, \
                and then promote and push each again"
                    .into()
            }
            Self::NotInRevision { is_channel: true, .. } => "name a contract that the channel holds, or promote this contract first".into(),
            Self::NotInRevision { .. } => "check the path, and that a VOICE.md was committed at or above it".into(),
            Self::Channel { cure, .. } => cure.clone(),
            Self::Tree(error) => error.help.clone(),
        }
    }

    pub(crate) fn channel(cause: impl Into<String>, cure: impl Into<String>) -> Self {
        Self::Channel { cause: cause.into(), cure: cure.into(), mistake: None }
    }

    pub(crate) fn mistake(mistake: ChannelMistake, cause: String) -> Self {
        let cure = match mistake {
            ChannelMistake::ForeignCommit => {
                "only promotions and rollbacks may write to voicemd/channels"
            }
            ChannelMistake::AncestorOfChannel => {
                "for its past, write `@CHANNEL@{TIME}` or `@CHANNEL@{ENTRY}`"
            }
            ChannelMistake::SilentRemote => "nothing was changed; check the remote and the network",
        };
        Self::Channel { cause, cure: cure.into(), mistake: Some(mistake) }
    }
}

/// Git's own storage could not be read.
pub(crate) fn damaged(what: impl std::fmt::Display, cause: impl std::fmt::Display) -> TreeError {
    TreeError::new(
        format!("cannot read {what}: {cause}"),
        "the repository may be damaged: run `git fsck`, or clone it again",
    )
}
