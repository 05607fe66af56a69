//! `voicemd log`.

use voicemd_history::render;

use super::Verdict;
use crate::failure::Failure;
use crate::options::OutputOptions;
use crate::scope::ScopeOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd log --start apps/support --profile spoken")]
pub(crate) struct Log {
    /// Where to start
    #[arg(value_name = "REV", default_value = "HEAD")]
    revision: String,

    /// Show the commits on merged branches, instead of the merges that brought them in
    #[arg(long)]
    all_parents: bool,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    scope: ScopeOptions,
}

impl Log {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, mut request, tip) = self.scope.open_history(&self.revision)?;
        // Only the JSON shows a change's standing.
        request.ungated = !self.output.is_json();
        let log = voicemd_history::log(&repository, &tip, self.all_parents, &request)?;
        self.output.print(
            &log,
            |log, options, out| render::log_text(log, options, "--verbose lists them", out),
            out,
        )?;
        Ok(Verdict::Fine)
    }
}
