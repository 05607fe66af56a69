//! `voicemd diff`.

#[cfg_attr(not(feature = "lab"), path = "diff/without_lab.rs")]
mod second_opinion;

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::path::PathBuf;

use clap::ValueEnum;
use voicemd_git::{Patience, Repository};
use voicemd_history::{review_merge, upstream};
use voicemd_review::render::TextOptions;
use voicemd_review::{FailOn, Range, Report, Review, UncheckedUpstream, render, review};

use self::second_opinion::SecondOpinionOptions;
use super::Verdict;
use super::upstream::patience;
use crate::failure::Failure;
use crate::files::{self, absolute, expand_home};
use crate::hints;
use crate::scope::ScopeOptions;
use crate::terminal::Output;

const EXAMPLES: &str = "Examples:
  voicemd diff HEAD~1 --profile spoken                 what the last commit did to one profile
  voicemd diff origin/main...HEAD --fail-on unclear    hold a branch that may loosen anything
  voicemd diff --path docs/VOICE.md                    uncommitted edits to one file

Exit status: 0 after a report; 1 if a context is invalid, if the gate fails, or with
--exit-code if any context is listed; 2 if the comparison could not be made, or a model that was asked gave no usable answer.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Diff {
    /// As for git diff: none is HEAD against the work tree; else REV, A B, A..B or A...B. A REV may be @CHANNEL
    #[arg(value_name = "REV", num_args = 0..=2)]
    revisions: Vec<String>,

    /// Compare with the index instead of the work tree
    #[arg(long, alias = "cached")]
    staged: bool,

    /// For A B, review what merging B into A would do, as the GitHub Action does
    #[arg(long, conflicts_with = "staged")]
    merge: bool,

    /// The form of the report
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Write the report to a file too, as in sarif=voice.sarif; repeat it for several
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file)]
    also: Vec<(Format, PathBuf)>,

    /// Exit 1 on such a change unless it is approved, whatever .voicemd/review.yaml says
    #[arg(long, value_enum, value_name = "LEVEL")]
    fail_on: Option<Level>,

    /// Exit 1 if any context differs
    #[arg(long)]
    exit_code: bool,

    /// Lint past replies on both sides: lines of {"id": …, "response": …}
    #[arg(long, value_name = "FILE.jsonl")]
    replay: Option<PathBuf>,

    /// Ask the remote whether a changed .voicemd/upstream.lock is true
    #[arg(long)]
    check_upstreams: bool,

    /// With --check-upstreams, give up on a remote that is silent for this long
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = Patience::DEFAULT_SECONDS,
        value_parser = clap::value_parser!(u64).range(1..)
    )]
    upstream_timeout: u64,

    /// In text, list every contract and context, with whole hashes
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    scope: ScopeOptions,

    #[command(flatten)]
    second_opinion: SecondOpinionOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal
    Text,
    /// For a comment on a pull request
    Markdown,
    /// For programs
    Json,
    /// Annotations in GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
}

impl Format {
    fn write(self, report: &Report, options: TextOptions, out: &mut impl Write) -> io::Result<()> {
        match self {
            Self::Text => render::text(report, options, out),
            Self::Markdown => render::markdown(report, out),
            Self::Json => render::json(report, out),
            Self::Github => render::github(report, out),
            Self::Sarif => render::sarif(report, out),
        }
    }
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (name, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write a format and a file, as in sarif=voice.sarif")?;
    let format = Format::from_str(name, false).map_err(|_| {
        let known = Format::value_variants().iter().filter_map(Format::to_possible_value);
        let names: Vec<_> = known.map(|value| value.get_name().to_owned()).collect();
        format!("the formats are {}", names.join(", "))
    })?;
    Ok((format, file.into()))
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(super) enum Level {
    /// Loosened changes
    Loosened,
    /// Loosened ones, and edits to prose that cannot be shown to be harmless or tighter
    Unclear,
    /// Loosened and altered ones, and every edit to prose that is not cosmetic
    Altered,
    /// All but cosmetic ones
    Any,
    /// None
    Never,
}

impl From<Level> for FailOn {
    fn from(level: Level) -> Self {
        match level {
            Level::Loosened => Self::Loosened,
            Level::Unclear => Self::Unclear,
            Level::Altered => Self::Altered,
            Level::Any => Self::Any,
            Level::Never => Self::Never,
        }
    }
}

/// Puts what the remotes say in place of the report's warnings that they were not asked.
fn check_upstreams(
    repository: &Repository,
    review: &mut Review,
    patience: Patience,
) -> Result<(), Failure> {
    let mut faults = Vec::new();
    for unchecked in review.unchecked_upstreams() {
        faults.extend(upstream::check(unchecked, &repository.place(), patience)?.map(Into::into));
    }
    let notices = &mut review.report.notices;
    notices.retain(|notice| notice.diagnostic.code != UncheckedUpstream::CODE);
    notices.splice(..0, faults);
    Ok(())
}

impl Diff {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let (repository, mut request) = self.scope.open(&self.revisions)?;
        request.fail_on = self.fail_on.map(Into::into);
        let mut range = Range::new(&self.revisions);
        range.staged = self.staged;
        let (review, repository) = match &self.revisions[..] {
            _ if !self.merge => (review(&repository, &range, &request)?, repository),
            [base, head] => review_merge(&repository, [base, head], &request)?,
            _ => {
                let cure =
                    "name the target and then the branch, as in `voicemd diff --merge main topic`";
                return Err(Failure::new("`--merge` needs two commits", cure));
            }
        };
        // The process is about to end, and freeing every tree one by one would take a while.
        let mut review = std::mem::ManuallyDrop::new(review);
        if let Some(path) = &self.replay {
            let replies = File::open(expand_home(path)).map_err(|error| {
                Failure::new(format!("cannot read {}: {error}", path.display()), "check the path")
            })?;
            review.replay(BufReader::new(replies))?;
        }

        let as_json = matches!(self.format, Format::Json);
        if self.second_opinion.consult(&mut review, as_json, out)?.is_break() {
            return Ok(Verdict::Fine);
        }

        if self.check_upstreams {
            check_upstreams(&repository, &mut review, patience(self.upstream_timeout))?;
        }
        hints::add_to_report(&mut review.report);
        let report = &review.report;
        for (format, file) in &self.also {
            let (mut options, mut bytes) = (TextOptions::default(), Vec::new());
            options.verbose = self.verbose;
            format.write(report, options, &mut bytes)?;
            files::write(&absolute(file)?, &String::from_utf8_lossy(&bytes))?;
        }
        self.format.write(report, out.text_options(self.verbose), out)?;
        Ok(Verdict::negative_if(!report.passes() || self.exit_code && !report.contexts.is_empty()))
    }
}
