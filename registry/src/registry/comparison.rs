//! The review of two revisions, for the API and for the pages.

use std::path::PathBuf;

use voicemd_git::{Repository, Snapshot};
use voicemd_history::NamedContract;
use voicemd_review::{Range, Report, Request, review};

use super::asked::Asked;
use super::problem::Problem;
use super::revision::Revision;

/// Two revisions, and what to compare in them.
#[derive(Clone)]
pub(super) struct Comparison {
    pub(super) base: Revision,
    pub(super) head: Revision,
    from_merge_base: bool,
    request: Request,
}

impl Comparison {
    pub(super) async fn of(asked: &Asked, base: &str) -> Result<Self, Problem> {
        let head = asked.query.text("head").unwrap_or("HEAD");
        let (base, head) = (asked.repo.revision(base).await?, asked.repo.revision(head).await?);
        let from_merge_base = asked.query.flag("merge_base");
        if from_merge_base && (base.channel.is_some() || head.channel.is_some()) {
            return Err(Problem::not_found(
                "no_merge_base",
                "a channel has no merge base",
                "compare the two directly",
            ));
        }
        let mut request = Request::default();
        (request.start, request.selector) = (asked.folder()?, asked.query.selector());
        Ok(Self { base, head, from_merge_base, request })
    }

    /// The report, and the head. Its sides have the names that they were given.
    pub(super) fn run(&self, repository: &Repository) -> Result<(Report, Snapshot), Problem> {
        let Self { base, head, from_merge_base, request } = self;
        let (range, base_name) = match from_merge_base {
            true => (
                Range::new([format!("{base}...{head}")]),
                format!("{}...{}", base.given, head.given),
            ),
            false => (Range::new([base.to_string(), head.to_string()]), base.given.clone()),
        };
        let new = repository.snapshot(&head.to_string())?;
        let mut request = request.clone();
        request.files = listed_file(repository, &new, &request)?.into_iter().collect();
        let mut report = review(repository, &range, &request)?.report;
        (report.base.rev, report.head.rev) = (base_name, head.given.clone());
        Ok((report, new))
    }
}

/// The start as a file, if the head has it as a contract. No other file may be read as one.
fn listed_file(
    repository: &Repository,
    head: &Snapshot,
    request: &Request,
) -> Result<Option<PathBuf>, Problem> {
    let Ok(commit) = head.commit_for(&request.start) else { return Ok(None) };
    let commit = repository.stored(commit)?;
    let is_folder = commit.tree().is_folder(&request.start).map_err(Problem::internal)?;
    let is_listed =
        !is_folder && NamedContract::find(&commit, &request.start.to_string_lossy())?.is_some();
    Ok(is_listed.then(|| request.start.clone()))
}
