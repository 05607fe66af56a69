//! What to type when a repository, a revision or a channel cannot be read.

use voicemd_git::{ChannelMistake, Error};

pub(crate) fn for_error(error: &Error) -> String {
    match error {
        Error::Bare => "name both sides, as in `voicemd diff HEAD~1 HEAD`".into(),
        Error::NotAPair => {
            "write `REV`, `A B`, `A..B` or `A...B`; `--staged` takes one `REV` at most".into()
        }
        Error::PathAsRevision(_) => {
            "name a file with `--path FILE`, or a folder with `--start DIR`".into()
        }
        Error::BeforeFirstCommit { empty_tree, .. } => format!(
            "to review a first commit, compare with the empty tree: `voicemd diff {empty_tree}`"
        ),
        Error::Unmerged(_) => "resolve it and `git add` the file, or leave out `--staged`".into(),
        Error::NoChannel { name, as_of: Some(_), .. } => {
            format!("`voicemd channels {name}` shows when it began")
        }
        Error::NoChannel { known, .. } if known.is_empty() => {
            "start it with `voicemd promote`; if a remote has it, run \
             `git fetch origin voicemd/channels:refs/remotes/origin/voicemd/channels`"
                .into()
        }
        Error::Diverged => {
            "set yours aside with `git branch --move voicemd/channels voicemd/unpushed`, \
             and promote them again with `--push`"
                .into()
        }
        Error::NotInRevision { is_channel: true, .. } => {
            "`voicemd channels` shows what it holds; name one of those with `--start DIR`, or \
             promote this"
                .into()
        }
        Error::Channel { mistake: Some(ChannelMistake::ForeignCommit), .. } => {
            "only `voicemd promote` and `voicemd rollback` may write to voicemd/channels".into()
        }
        Error::Channel { mistake: Some(ChannelMistake::AncestorOfChannel), cure, .. } => {
            format!("{cure}; `voicemd channels` lists the entries")
        }
        Error::Channel { mistake: Some(ChannelMistake::SilentRemote), cure, .. } => {
            format!(
                "{cure}; if the remote, a hook or a prompt for a passphrase needs more time, wait \
                 longer with `--timeout SECONDS`, or leave out `--push` for now"
            )
        }
        _ => error.help(),
    }
}
