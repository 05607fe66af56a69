//! What whoever runs a service can type when its channels cannot be read.

use voicemd_git::{ChannelMistake, Error};

pub(crate) fn for_git(error: &Error) -> String {
    let hint = match error {
        Error::NoChannel { name, as_of: Some(_), .. } => {
            &format!("`voicemd channels {name}` shows when it began")
        }
        Error::NoChannel { known, .. } if known.is_empty() => "`voicemd promote` starts a channel",
        Error::NotInRevision { is_channel: true, .. } => "`voicemd channels` shows what it holds",
        Error::Diverged => "`voicemd promote --push` does both",
        Error::Channel { mistake: Some(ChannelMistake::ForeignCommit), .. } => {
            "use `voicemd promote` and `voicemd rollback`"
        }
        Error::Channel { mistake: Some(ChannelMistake::AncestorOfChannel), .. } => {
            "`voicemd channels` lists the entries"
        }
        _ => return error.help(),
    };
    format!("{}; {hint}", error.help())
}
