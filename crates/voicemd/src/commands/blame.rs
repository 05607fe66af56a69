//! `voicemd blame`.

use voicemd_history::render;

use super::Verdict;
use crate::failure::Failure;
use crate::options::OutputOptions;
use crate::scope::ScopeOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd blame --start apps/support --profile spoken")]
pub(crate) struct Blame {
    /// The commit whose values to show
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    scope: ScopeOptions,
}

impl Blame {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, request, tip) = self.scope.open_history(&self.revision)?;
        let blame = voicemd_history::blame(|| repository.history(&tip, false), &request)?;
        self.output.print(&blame, render::blame_text, out)?;
        Ok(Verdict::Fine)
    }
}
