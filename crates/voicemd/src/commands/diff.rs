//! `voicemd diff`.

use std::path::PathBuf;

use voicemd_git::Repository;
use voicemd_review::Request;
use voicemd_review::render::{self, TextOptions};

use super::Verdict;
use crate::failure::Failure;
use crate::files::{absolute, current_folder, expand_home};
use crate::options::SelectorOptions;
use crate::terminal::Output;

const EXAMPLES: &str = "Examples:
  voicemd diff HEAD~1 --profile spoken     what the last commit did to one profile
  voicemd diff origin/main...HEAD          what a branch does, to every context
  voicemd diff --path docs/VOICE.md        uncommitted edits to one file

Exit status: 0 after a report; 1 if a context is invalid, or with --exit-code if any
is listed; 2 if the comparison could not be made.";

/// Show what a change does to every contract that it reaches
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Diff {
    /// As for git diff: none is HEAD against the work tree; else REV, A B, A..B or A...B
    #[arg(value_name = "REV", num_args = 0..=2)]
    revisions: Vec<String>,

    /// Compare with the index instead of the work tree
    #[arg(long, alias = "cached")]
    staged: bool,

    /// Cover the contracts at or below this folder, and the one that it inherits
    #[arg(long, value_name = "DIR", default_value = ".")]
    start: PathBuf,

    /// Compare this file instead, following its renames; repeat it to stack files
    #[arg(long, value_name = "FILE")]
    path: Vec<PathBuf>,

    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Exit 1 if any context differs
    #[arg(long)]
    exit_code: bool,

    /// In text, list every contract and context, with whole hashes
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    selector: SelectorOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Diff {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let current = current_folder()?;
        let repository = Repository::discover(&absolute(&self.start)?)?;
        let locate = |path: &PathBuf| repository.locate(&current, &expand_home(path));

        let mut request = Request::default();
        request.start = locate(&self.start)?;
        request.files = self.path.iter().map(locate).collect::<Result<_, _>>()?;
        request.selector = self.selector.selector();
        let (base, head) = repository.sides(&self.revisions, self.staged)?;
        let report = voicemd_review::diff((&base).into(), (&head).into(), &request)?;

        match self.format {
            Format::Json => render::json(&report, out)?,
            Format::Text => {
                let mut options = TextOptions::default();
                (options.width, options.color, options.verbose) =
                    (out.width(), out.has_color(), self.verbose);
                render::text(&report, options, out)?;
            }
        }
        Ok(Verdict::negative_if(
            report.has_invalid() || self.exit_code && !report.contexts.is_empty(),
        ))
    }
}
