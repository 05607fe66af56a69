//! `voicemd eval compare`.

use std::path::PathBuf;

use voicemd_lab::eval::{Plan, render};
use voicemd_review::{Error, Range, review};
use voicemd_text::write_versioned;

use super::CaseOptions;
use super::calls::CallOptions;
use crate::commands::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::hints::lab::FOR_COMPARISON;
use crate::scope::ScopeOptions;
use crate::terminal::Output;

const EXAMPLES: &str = "Examples:
  voicemd eval compare HEAD~1 HEAD --dry-run
  voicemd eval compare main --profile spoken --temperature 0 --base-url http://127.0.0.1:8080/v1 --model NAME

Exit status: 0 fine; 1 a case fails only at the head, or a context is invalid there; 2 an error.";

/// Run the same cases under two revisions, wherever the prompt changed, and show the replies side by side
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Compare {
    /// BASE and HEAD, as for voicemd diff: with one or none, the head is the work tree
    #[arg(value_name = "REV", num_args = 0..=2)]
    revisions: Vec<String>,

    /// The form of the report
    #[arg(long, value_parser = ["text", "markdown", "json"], default_value = "text")]
    format: String,

    /// Also write every reply here, as `voicemd diff --replay` reads them
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Send the shorter form of the prompts
    #[arg(long)]
    compact: bool,

    /// In text, shorten nothing
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    calls: CallOptions,

    #[command(flatten)]
    cases: CaseOptions,

    #[command(flatten)]
    scope: ScopeOptions,
}

impl Compare {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (model, corpus) = (self.calls.model(false)?, self.cases.file()?);
        let output = self.output.as_deref().map(|it| super::output(it, "side")).transpose()?;
        let (repository, mut request) = self.scope.open(&self.revisions)?;
        request.ungated = true;
        let range = Range::new(&self.revisions);
        let changed = review(&repository, &range, &request)?;
        let contracts = changed.changed_contracts()?;
        let plan = Plan::new(
            &changed.report,
            &contracts,
            corpus.as_ref(),
            &self.cases.only,
            self.compact,
        )?;
        // A review of just that place fails if neither side has it, and says what they do have.
        for (contract, selector) in corpus.iter().flat_map(|it| plan.unused(it)) {
            let mut place = request.clone();
            place.start = contract.filter(|it| *it != ".").unwrap_or_default().into();
            place.selector = selector.clone();
            match review(&repository, &range, &place) {
                Ok(_) | Err(Error::NotAFolder(_)) => {}
                Err(error) => return Err(Failure::from(error).about("in `--cases`")),
            }
        }

        let (questions, mut answers) = (plan.questions(), None);
        if !questions.is_empty() || self.calls.is_dry_run() {
            answers = self.calls.ask(model.as_ref(), &questions, self.format == "json", out)?;
        }
        if self.calls.is_dry_run() {
            return Ok(Verdict::Fine);
        }
        if let Some(path) = output {
            files::write(&path, &answers.as_ref().map(|it| plan.results(it)).unwrap_or_default())?;
        }
        let comparison = plan.finish(answers);
        match &*self.format {
            "json" => write_versioned(&comparison, out),
            "markdown" => render::markdown(&comparison, &FOR_COMPARISON, out),
            _ => render::text(&comparison, out.text_options(self.verbose), &FOR_COMPARISON, out),
        }?;
        Ok(Verdict::negative_if(!comparison.passes()))
    }
}
