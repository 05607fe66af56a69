//! `voicemd which`.

use std::path::PathBuf;

use voicemd_core::Diagnostic;
use voicemd_history::{WhichRequest, render, which};

use super::Verdict;
use crate::failure::Failure;
use crate::options::OutputOptions;
use crate::scope;
use crate::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd which 21f18aab")]
pub(crate) struct Which {
    /// A context's hash, or its first four or more digits
    sha256: String,

    /// Search this commit's history, as well as the channels
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,

    /// Search only at or below this folder, instead of the whole repository
    #[arg(long, value_name = "DIR")]
    start: Option<PathBuf>,

    #[command(flatten)]
    output: OutputOptions,
}

impl Which {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, place) = scope::open(self.start.as_deref().unwrap_or(".".as_ref()), &[])?;
        let mut request = WhichRequest::default();
        request.digits = self.sha256;
        request.tip = Some(repository.commit(&self.revision)?.id());
        request.start = self.start.map(|_| place.start).unwrap_or_default();
        let found = which(&repository, &repository.ledger()?, &request)?;
        self.output.print(&found, render::which_text, out)?;
        if found.sha256.is_none() {
            terminal::report(&[Diagnostic::error(
                format!(
                    "no context on a channel or in the history of {} has the hash {}",
                    self.revision, request.digits
                ),
                "run `git fetch`, or name the branch that it came from; an uncommitted edit or a global VOICE.md gives a hash that no commit has, and a prompt's own digest is not a context's hash",
            )]);
        }
        Ok(Verdict::negative_if(found.sha256.is_none()))
    }
}
