//! What to type about a bundle or a release, and the flags behind a check's result.

use voicemd_release::{Error, Mistake, Reason, RevisionRole, Verification};
use voicemd_text::some;

pub(crate) fn cause(error: &Error) -> String {
    match error {
        Error::Request { mistake: Some(Mistake::OnlyEvidence), .. } => {
            "`--only` names no artifact".into()
        }
        _ => error.to_string(),
    }
}

pub(crate) fn for_error(error: &Error) -> String {
    match error {
        Error::Occupied(_) => "move it away, or name a new folder with `--out DIR`".into(),
        Error::Request { mistake: Some(mistake), cure, .. } => match mistake {
            Mistake::FileForFolder => {
                "name its folder, and the file itself with `--only FILE`".into()
            }
            Mistake::OnlyEvidence => cure.clone(),
            Mistake::SeveralTargets => {
                "check one at a time, by naming its archive with `--only FILE`".into()
            }
            Mistake::NotACommitId { fewest_digits } => format!(
                "give {fewest_digits} or more of its digits; a tag or a branch needs a Git \
                 `--source-root`"
            ),
            Mistake::NotAClone => {
                "a bundle is compiled again from its commit: give `--source-root` a clone".into()
            }
            Mistake::NotTheSource { top } => format!(
                "give `--source-root` the top of a clone, or the folder {top} from the source \
                 archive"
            ),
            Mistake::BadThreshold { keys: 0 } => "give the keys that it counts with `--key`".into(),
            Mistake::BadThreshold { keys: 1 } => {
                "give `--threshold 1`, or more keys; a repeated key counts once".into()
            }
            Mistake::BadThreshold { keys } => {
                format!("give `--threshold` a number from 1 to {keys}; a repeated key counts once")
            }
            Mistake::UnpairedSigner => {
                "give one `--sign-command-key` for each `--sign-command`, in the same order".into()
            }
            Mistake::SlowSigner => {
                "check that it waits for no PIN or touch, or raise `--sign-timeout`".into()
            }
            Mistake::UnverifiedBundle => format!("`verify-release` says more; {cure}"),
            Mistake::UnknownContract { known } => {
                format!("name one with `--start`: {}", some(known, 10))
            }
        },
        _ => error.help(),
    }
}

/// Rewords each check, so that it names the flag that it answers.
pub(crate) fn name_flags(verification: &mut Verification) {
    verification.checks.iter_mut().for_each(|check| check.describe_with(describe));
}

fn describe(reason: &Reason) -> String {
    match reason {
        Reason::OtherRevision { role, named, asked } => {
            let flag = match role {
                RevisionRole::Source => "--source-revision",
                RevisionRole::Release => "--release-revision",
            };
            format!("BUILD_INFO.json names {named}; {flag} asks for {asked}")
        }
        Reason::NoKey => "no --key was given".into(),
        Reason::NoKeyOrSignature => "no --key was given, and it is not signed".into(),
        Reason::NoRevision => "no --source-revision was given".into(),
        Reason::NoSourceRoot => "no --source-root was given".into(),
        Reason::OnlySome => "--only was given".into(),
        Reason::NothingVouches => {
            "anyone can write its statement: --require-approved needs --key or --source-root".into()
        }
        Reason::Missing(_)
        | Reason::NotAsSigned(_)
        | Reason::OnlyEndorsed(_)
        | Reason::Other(_) => reason.to_string(),
    }
}
