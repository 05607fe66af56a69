//! Why a promotion or a rollback cannot be planned.

use voicemd_git::CommitId;

/// Why a promotion or a rollback cannot be planned. The program says what to type instead.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum PlanError {
    /// The revision is probably an entry of the channels branch.
    #[error("`{revision}` has no contract at all")]
    NoContracts { revision: String },

    /// Neither the revision nor the channel has a contract there.
    #[error("there is no contract at or below `{start}` to promote")]
    NothingToPromote { start: String },

    /// A tie is replaced only on request.
    #[error("{channel} is tied to the branch {tied}, not to {asked}")]
    TiedElsewhere { channel: String, tied: String, asked: String },

    /// A pin would be moved to, or dropped by, an ancestor of its commit.
    #[error("{channel} has {pinned:.12}, which is newer than HEAD")]
    WouldGoBack { channel: String, pinned: CommitId, asked: CommitId },

    /// This clone lacks the branch that the channel is tied to.
    #[error("there is no branch {branch} here")]
    NoBranch { branch: String, remote: Option<String> },

    /// The channel that is promoted lacks a contract that is still in use.
    #[error("this would drop `{contract}` from {channel}, and the branch {branch} still has it")]
    WouldDrop { contract: String, channel: String, branch: String },

    /// The commit has not been merged.
    #[error("{commit:.12} is not on the branch {branch}, which {channel} is tied to")]
    NotOnBranch { commit: CommitId, channel: String, branch: String, remote: Option<String> },

    /// No promotion is left to roll back.
    #[error("at or below `{start}`, {channel} has no earlier pin to return to")]
    NothingToUndo { channel: String, start: String },

    /// The contracts could not be listed, or some are invalid.
    #[error(transparent)]
    Review(#[from] voicemd_review::Error),

    /// The repository could not be read.
    #[error(transparent)]
    Git(#[from] voicemd_git::Error),
}
