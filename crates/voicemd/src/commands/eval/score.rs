//! `voicemd eval score`.

use std::path::PathBuf;

use voicemd_lab::eval::render;

use super::{RESULTS, Subject};
use crate::commands::Verdict;
use crate::failure::Failure;
use crate::options::OutputOptions;
use crate::terminal::Output;

const EXAMPLES: &str = "Example:
  voicemd eval score --cases cases.jsonl

Exit status: 0 all pass; 1 some do not; 2 the results are stale, missing, repeated or edited.";

/// Check a run's replies against their assertions and the linter, offline
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Score {
    /// What `eval run` wrote
    #[arg(long, value_name = "FILE", default_value = RESULTS)]
    results: PathBuf,

    /// Do not fail on a case that nothing checks
    #[arg(long)]
    allow_skips: bool,

    #[command(flatten)]
    output: OutputOptions,

    #[command(flatten)]
    subject: Subject,
}

impl Score {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let scores = self.subject.results(&self.results)?.score();
        self.output.print(&scores, render::scores, out)?;
        Ok(Verdict::negative_if(!scores.pass(self.allow_skips)))
    }
}
