//! Why a check failed, or did not run.

use std::fmt;

/// One problem that a check found, or why it did not run. It prints in words that hold for any
/// program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The folder lacks this file.
    Missing(String),
    /// BUILD_INFO names another commit than the request.
    OtherRevision {
        /// Which of the request's revisions it is.
        role: RevisionRole,
        /// The commit in BUILD_INFO.
        named: String,
        /// The start of the id that was asked for.
        asked: String,
    },
    /// The request has no key to check the signature with.
    NoKey,
    /// The request has no key, and the provenance has no signature.
    NoKeyOrSignature,
    /// The request has neither a revision nor a channel.
    NoRevision,
    /// The request has no source root.
    NoSourceRoot,
    /// The request is for some of the artifacts.
    OnlySome,
    /// Approval is required, with neither a key nor a source root to believe the statement by.
    NothingVouches,
    /// A publisher has not signed, or a signature does not hold; as a sentence. No endorsement makes up for that.
    NotAsSigned(String),
    /// A key has endorsed the release where its signature is needed; as a sentence.
    OnlyEndorsed(String),
    /// Anything else, as a sentence.
    Other(String),
}

/// The two revisions that a request can ask for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RevisionRole {
    /// The commit that it was built from.
    Source,
    /// The commit that it was released from.
    Release,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(name) => write!(f, "{name} is missing"),
            Self::OtherRevision { role, named, asked } => {
                let role = match role {
                    RevisionRole::Source => "source",
                    RevisionRole::Release => "release",
                };
                write!(f, "BUILD_INFO.json names {named}; the {role} revision should be {asked}")
            }
            Self::NoKey => f.write_str("no key was given"),
            Self::NoKeyOrSignature => f.write_str("no key was given, and it is not signed"),
            Self::NoRevision => f.write_str("no revision was given"),
            Self::NoSourceRoot => f.write_str("no source root was given"),
            Self::OnlySome => f.write_str("only some artifacts were asked for"),
            Self::NothingVouches => {
                f.write_str("anyone can write its statement, and no key or source root was given")
            }
            Self::NotAsSigned(sentence) | Self::OnlyEndorsed(sentence) | Self::Other(sentence) => {
                f.write_str(sentence)
            }
        }
    }
}

impl From<String> for Reason {
    fn from(sentence: String) -> Self {
        Self::Other(sentence)
    }
}

impl From<&str> for Reason {
    fn from(sentence: &str) -> Self {
        Self::Other(sentence.to_owned())
    }
}
