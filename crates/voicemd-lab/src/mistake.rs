//! The failures whose cure is a flag or a command, which only the program knows.

use std::path::PathBuf;
use std::{fmt, io};

use voicemd_text::some;

/// What is wrong with a request. The program says what to type instead.
#[derive(Debug, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its fields are")]
pub enum Mistake {
    #[error("{setting} {fault}")]
    BadAddress { setting: Setting, fault: &'static str, cure: &'static str },

    #[error("{0} is plain HTTP to another machine, which anyone between can read")]
    PlainHttp(Setting),

    /// `allowed` is a phrase such as "0.25 to 30".
    #[error("{setting} is out of range")]
    OutOfRange { setting: Setting, allowed: String },

    #[error("the language is not a language tag")]
    BadLanguage,

    /// Either the setting or the variable would name one.
    #[error("no model is named")]
    NoModel { setting: Setting, variable: &'static str },

    #[error("cannot keep replies in {}: {error}", folder.display())]
    NoCache { folder: PathBuf, error: io::Error },

    #[error("there are no cases: no test of the contract has a `prompt`")]
    NoCases,

    #[error("the change reaches over {0} pairs of a case and a context")]
    TooManyPairs(usize),

    #[error("this is not the result of a run")]
    NotAResult,

    /// A file of results is not as a run wrote it.
    #[error("{0}")]
    DamagedResults(String),

    #[error("the result of `{case}` is stale: {what} is not what it was in the run")]
    StaleResult { case: String, what: &'static str },

    #[error("{} has no result for {}", file.display(), some(cases, 5))]
    MissingResults { file: PathBuf, cases: Vec<String> },

    #[error("the result of `{case}` is from a comparison")]
    ResultOfComparison { case: String },

    #[error("the result of `{case}` is of no case in the corpus")]
    ResultOfOtherCorpus { case: String },

    #[error("the judge's reply is unusable: {0}")]
    BadJudgment(String),

    #[error("the model's opinion is unusable: {0}")]
    BadOpinion(String),

    #[error("there {} called `{id}`", if known.contains(id) { "are several scenarios" } else { "is no scenario" })]
    NoSingleScenario { id: String, known: Vec<String> },

    #[error("the scenario file lists no contracts")]
    NoContractsListed,

    #[error("there is no contract at {}", .0.display())]
    ListedContractMissing(PathBuf),

    #[error("the prompt is empty")]
    EmptyPrompt,

    #[error("no speech was recognised")]
    NoSpeech,

    #[error("there is no evidence in {}", .0.display())]
    NoEvidence(PathBuf),

    #[error("the page would be written among a run's files")]
    GalleryInRun,
}

/// Where a value came from: an option that the caller set, or a variable.
#[derive(Clone, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each prints as what it is")]
pub enum Setting {
    BaseUrl,
    AzureEndpoint,
    Model,
    AzureDeployment,
    Temperature,
    EvalTimeout,
    LaneTimeout,
    CommitInterval,
    FlushSilence,
    Variable(String),
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::BaseUrl => "the base URL",
            Self::AzureEndpoint => "the Azure endpoint",
            Self::Model => "the model",
            Self::AzureDeployment => "the Azure deployment",
            Self::Temperature => "the temperature",
            Self::EvalTimeout | Self::LaneTimeout => "the timeout",
            Self::CommitInterval => "the time between commits of audio",
            Self::FlushSilence => "the closing silence",
            Self::Variable(name) => name,
        })
    }
}

impl Setting {
    pub(crate) fn out_of_range(self, allowed: impl Into<String>) -> Mistake {
        Mistake::OutOfRange { setting: self, allowed: allowed.into() }
    }
}
