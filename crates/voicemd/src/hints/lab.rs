//! What to type about an eval or a voice run.

use voicemd_lab::eval::render::Hints;
use voicemd_lab::{Mistake, Setting};

const RUN_AGAIN: &str =
    "repeat `voicemd eval run`; a request that has not changed is answered from the cache";

pub(crate) const FOR_COMPARISON: Hints = Hints {
    more_left_out: "which --verbose lists",
    chance: "see --temperature",
    invalid_at_head: "`voicemd diff` says why",
    only_at_head: "try `voicemd eval run`",
};

/// What is wrong, with each setting named as it was typed.
pub(crate) fn cause(mistake: &Mistake) -> String {
    match mistake {
        Mistake::BadAddress { setting, fault, .. } => format!("{} {fault}", typed(setting)),
        Mistake::PlainHttp(setting) => format!(
            "{} is plain HTTP to another machine, which anyone between can read",
            typed(setting)
        ),
        Mistake::OutOfRange { setting, .. } => format!("`{}` is out of range", typed(setting)),
        Mistake::BadLanguage => "`--language` is not a language tag".into(),
        Mistake::NotAResult => "this is not a result of `voicemd eval run`".into(),
        Mistake::ResultOfComparison { case } => {
            format!("the result of `{case}` is from `eval compare`")
        }
        _ => mistake.to_string(),
    }
}

pub(crate) fn for_mistake(mistake: &Mistake) -> String {
    match mistake {
        Mistake::BadAddress { cure, .. } => (*cure).into(),
        Mistake::PlainHttp(_) => "use https://, or add `--allow-insecure-http`".into(),
        Mistake::OutOfRange { allowed, .. } => format!("give {allowed}"),
        Mistake::BadLanguage => "give one such as `en`".into(),
        Mistake::NoModel { setting, variable } => {
            format!("give `{} NAME`, or set {variable}", typed(setting))
        }
        Mistake::NoCache { .. } => {
            "name another folder with `--cache DIR`, or add `--no-cache`".into()
        }
        Mistake::NoCases => "give a file of cases with `--cases FILE`".into(),
        Mistake::TooManyPairs(_) => {
            "narrow it with `--start DIR`, `--profile NAME` or `--case ID`".into()
        }
        Mistake::NotAResult => {
            "to check replies from elsewhere, use `voicemd test --responses FILE`".into()
        }
        Mistake::DamagedResults(_) => RUN_AGAIN.into(),
        Mistake::StaleResult { .. } => {
            format!("give the `--cases` and the contract of that run, or {RUN_AGAIN}")
        }
        Mistake::MissingResults { .. } => {
            format!("{RUN_AGAIN}; or choose the cases with `--case ID`")
        }
        Mistake::ResultOfComparison { .. } => "give that file to `voicemd diff --replay`".into(),
        Mistake::ResultOfOtherCorpus { .. } => "give the `--cases` of that run".into(),
        Mistake::BadJudgment(_) | Mistake::BadOpinion(_) => {
            "run it again, raise `--max-tokens`, or use a stronger model as the judge".into()
        }
        Mistake::NoSingleScenario { known, .. } => {
            format!("choose one with `--scenario`: {}", known.join(", "))
        }
        Mistake::NoContractsListed | Mistake::ListedContractMissing(_) => {
            "list each under `contracts` by its path from the scenario file, or give `--voice`"
                .into()
        }
        Mistake::EmptyPrompt => "give one, or choose a `--scenario`".into(),
        Mistake::NoSpeech => "check the recording, and `--language`".into(),
        Mistake::NoEvidence(_) => {
            "name the folder that `--output-root` named, or make a run first".into()
        }
        Mistake::GalleryInRun => "choose another `--output`".into(),
    }
}

fn typed(setting: &Setting) -> &str {
    match setting {
        Setting::BaseUrl => "--base-url",
        Setting::AzureEndpoint => "--azure-endpoint",
        Setting::Model => "--model",
        Setting::AzureDeployment => "--azure-deployment",
        Setting::Temperature => "--temperature",
        Setting::EvalTimeout => "--timeout",
        Setting::LaneTimeout => "--timeout-seconds",
        Setting::CommitInterval => "--commit-seconds",
        Setting::FlushSilence => "--flush-silence-ms",
        Setting::Variable(name) => name,
    }
}
