//! `voicemd approve`.

use std::io::Write;

use voicemd_review::{Range, review};

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::scope::ScopeOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  voicemd approve --against origin/main 9c246897 --reason \"Legal has agreed\""
)]
pub(crate) struct Approve {
    /// The start of each change's id, as `voicemd diff` shows it
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,

    /// The base of the comparison, which is with the work tree unless this is a range
    #[arg(long, value_name = "REV")]
    against: String,

    /// Compare with the index instead of the work tree
    #[arg(long)]
    staged: bool,

    /// Why these changes are right
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: String,

    #[command(flatten)]
    scope: ScopeOptions,
}

impl Approve {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mut range = Range::new([self.against]);
        range.staged = self.staged;
        let (repository, request) = self.scope.open(&range.revisions)?;
        let approval =
            review(&repository, &range, &request)?.report.approve(&self.ids, &self.reason)?;
        let file = repository.top()?.join(&approval.path);
        if files::destination(&file)? != file {
            return Err(Failure::new(
                format!("{} is behind a symbolic link", file.display()),
                "make .voicemd/approvals a real folder",
            ));
        }
        files::write(&file, &approval.text)?;
        writeln!(out, "{}", file.display())?;
        Ok(Verdict::Fine)
    }
}
