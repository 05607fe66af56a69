//! `voicemd eval judge`.

use std::io::Write;
use std::path::PathBuf;

use voicemd_core::Diagnostic;
use voicemd_lab::eval::{Judging, Rubric, render};

use super::calls::CallOptions;
use super::{RESULTS, Subject};
use crate::commands::Verdict;
use crate::failure::Failure;
use crate::files::{self, expand_home};
use crate::terminal::{self, Output};

const EXAMPLES: &str = "Example:
  voicemd eval judge --cases cases.jsonl --base-url http://127.0.0.1:8080/v1 --model ANOTHER

Exit status: 0 fine; 1 a critical failure, or a score below --min-score; 2 no scores could be had.";

/// Have a second model score a run's replies by a rubric
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Judge {
    /// What `eval run` wrote
    #[arg(long, value_name = "FILE", default_value = RESULTS)]
    results: PathBuf,

    /// Where to write the scores
    #[arg(long, short, value_name = "FILE", default_value = "evals/model-scores.jsonl")]
    output: PathBuf,

    /// A rubric in JSON, instead of the built-in one
    #[arg(long, value_name = "FILE")]
    rubric: Option<PathBuf>,

    /// The judge's instructions, instead of the built-in ones
    #[arg(long, value_name = "FILE")]
    judge_prompt: Option<PathBuf>,

    /// Exit 1 if any reply scores less, from 1 to 5
    #[arg(long, value_name = "SCORE", value_parser = score)]
    min_score: Option<f64>,

    /// Send no response_format, for a server that refuses one
    #[arg(long)]
    no_response_format: bool,

    #[command(flatten)]
    calls: CallOptions,

    #[command(flatten)]
    subject: Subject,
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|it| (1.0..=5.0).contains(it)).ok_or("give a number from 1 to 5")
}

impl Judge {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let model = self.calls.model(true)?;
        let [rubric, prompt] =
            [&self.rubric, &self.judge_prompt].map(|it| it.as_deref().map(expand_home));
        let judging = Judging {
            results: self.subject.results(&self.results)?,
            rubric: Rubric::read(rubric.as_deref(), prompt.as_deref())?,
            is_structured: !self.no_response_format,
        };
        let output = super::output(&self.output, "labelled_by")?;
        let Some(answers) = self.calls.ask(model.as_ref(), &judging.questions(), false, out)?
        else {
            return Ok(Verdict::Fine);
        };
        let verdicts = judging.verdicts(answers)?;
        files::write(&output, &verdicts.lines())?;
        if verdicts.is_own_judge {
            let cause = "the model has judged its own replies";
            terminal::report(&[Diagnostic::warning(cause, "name another with `--model`")]);
        }
        render::verdicts(&verdicts, self.min_score, out.text_options(false), out)?;
        writeln!(out, "They are in {}.", self.output.display())?;
        Ok(Verdict::negative_if(!verdicts.pass(self.min_score)))
    }
}
