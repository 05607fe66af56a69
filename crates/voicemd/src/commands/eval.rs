//! `voicemd eval`.

mod calls;
mod compare;
mod judge;
mod run;
mod score;

use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use voicemd_core::Contract;
use voicemd_lab::eval::{Corpus, Results};

pub(super) use calls::CallOptions;

use super::Verdict;
use crate::failure::Failure;
use crate::files::{self, expand_home};
use crate::options::SourceOptions;
use crate::selector::SelectorOptions;
use crate::terminal::{self, Output};

const RESULTS: &str = "evals/results.jsonl";

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  voicemd eval compare HEAD~1 HEAD --base-url http://127.0.0.1:8080/v1 --model NAME"
)]
pub(crate) struct Eval {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Run(run::Run),
    Score(score::Score),
    Judge(judge::Judge),
    Compare(compare::Compare),
}

impl Eval {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        match self.command {
            Command::Run(command) => command.run(out),
            Command::Score(command) => command.run(out),
            Command::Judge(command) => command.run(out),
            Command::Compare(command) => command.run(out),
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which cases")]
struct CaseOptions {
    /// A JSONL file of cases, instead of the contract's tests that have a prompt
    #[arg(long, value_name = "FILE")]
    cases: Option<PathBuf>,

    /// Only the case with this id; repeat it for several
    #[arg(long = "case", value_name = "ID")]
    only: Vec<String>,
}

impl CaseOptions {
    fn file(&self) -> Result<Option<Corpus>, Failure> {
        let read = |path: &PathBuf| Corpus::read(&expand_home(path))?.only(&self.only);
        Ok(self.cases.as_ref().map(read).transpose()?)
    }
}

/// One contract, and its cases.
#[derive(clap::Args)]
struct Subject {
    #[command(flatten)]
    cases: CaseOptions,

    #[command(flatten)]
    selector: SelectorOptions,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Subject {
    fn load(&self) -> Result<(Contract, Corpus), Failure> {
        let contract = self.sources.load()?;
        terminal::report(contract.read_diagnostics());
        let corpus = match self.cases.file()? {
            Some(corpus) => corpus,
            None => Corpus::of_tests([&contract])?.only(&self.cases.only)?,
        };
        Ok((contract, corpus))
    }

    fn results(&self, path: &Path) -> Result<Results, Failure> {
        let (contract, corpus) = self.load()?;
        Ok(Results::open(&expand_home(path), &corpus, &contract, &self.selector.selector())?)
    }
}

/// Where to write lines that have the field `mark`. Any other file that is there is left alone.
fn output(path: &Path, mark: &str) -> Result<PathBuf, Failure> {
    let (target, mut line) = (files::destination(path)?, Vec::new());
    if let Some(Ok(file)) = target.is_file().then(|| std::fs::File::open(&target)) {
        _ = BufReader::new(file.take(64 << 20)).read_until(b'\n', &mut line);
    }
    let first: serde_json::Value = serde_json::from_slice(&line).unwrap_or_default();
    if target.is_dir() || !line.is_empty() && first.get(mark).is_none() {
        let cause = format!("{} is not an earlier output of this command", path.display());
        return Err(Failure::new(cause, "choose another `--output`, or delete it"));
    }
    Ok(target)
}
