//! Diffs and logs.

use axum::http::Uri;
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::Selector;
use voicemd_git::{CommitId, Repository, Snapshot};
use voicemd_history::{LogEntry, NamedContract};
use voicemd_review::{Range, Report, Request, render, review};

use super::paging::page;
use super::versioned;
use crate::http::answer::{Answer, JSON};
use crate::registry::asked::Asked;
use crate::registry::problem::Problem;
use crate::registry::revision::Revision;
use crate::registry::work::Lane;

#[derive(Serialize, JsonSchema)]
pub(super) struct Log {
    contract: String,
    selector: Selector,
    /// The newest first.
    commits: Vec<LogEntry>,
    /// Whether a shallow clone hides older ones.
    truncated: bool,
    /// The URL of the next page, from the same commit.
    next: Option<String>,
}

/// Two revisions, and what to compare in them.
#[derive(Clone)]
pub(in crate::registry) struct Comparison {
    pub(in crate::registry) base: Revision,
    pub(in crate::registry) head: Revision,
    from_merge_base: bool,
    request: Request,
}

impl Comparison {
    pub(in crate::registry) async fn of(asked: &Asked, base: &str) -> Result<Self, Problem> {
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
    pub(in crate::registry) fn run(
        &self,
        repository: &Repository,
    ) -> Result<(Report, Snapshot), Problem> {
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
) -> Result<Option<std::path::PathBuf>, Problem> {
    let Ok(commit) = head.commit_for(&request.start) else { return Ok(None) };
    let commit = repository.stored(commit)?;
    let is_folder = commit.tree().is_folder(&request.start).map_err(Problem::internal)?;
    let is_listed =
        !is_folder && NamedContract::find(&commit, &request.start.to_string_lossy())?.is_some();
    Ok(is_listed.then(|| request.start.clone()))
}

pub(super) async fn diff(asked: Asked) -> Result<Answer, Problem> {
    let comparison = Comparison::of(&asked, asked.query.text("base").unwrap_or_default()).await?;
    let Comparison { base, head, .. } = &comparison;
    let (key, is_fixed) =
        (format!("{base} {head} {}", asked.query.url("diff")), base.is_fixed() && head.is_fixed());
    let diff = move |repository: &Repository| {
        let mut body = Vec::new();
        render::json(&comparison.run(repository)?.0, &mut body).map_err(Problem::internal)?;
        Ok(Answer::new(JSON, body))
    };
    Ok(asked.repo.cached(Lane::Slow, key, diff).await?.immutable_if(is_fixed))
}

/// The contract `name` in `commit`, and the request for its history.
pub(in crate::registry) fn subject(
    repository: &Repository,
    commit: CommitId,
    name: &str,
    selector: Selector,
) -> Result<(NamedContract, Request), Problem> {
    let stored = repository.stored(commit)?;
    let found = NamedContract::find(&stored, name)?
        .ok_or_else(|| Problem::no_contract(name, &format!("{commit:.12}")))?;
    let mut request = Request::default();
    request.selector = selector;
    match name {
        "." => {}
        _ if stored.tree().is_folder(name.as_ref()).map_err(Problem::internal)? => {
            request.start = name.into()
        }
        _ => request.files = vec![name.into()],
    }
    Ok((found, request))
}

pub(super) async fn log(uri: Uri, asked: Asked) -> Result<Answer, Problem> {
    let (revision, name) = (asked.repo.revision(asked.rev()).await?, asked.contract());
    let commit = asked.repo.commit_of(&revision, &name).await?;
    let query = asked.query.with("rev", commit);
    let key = query.url("log");
    let log = move |repository: &Repository| {
        let (_, request) = subject(repository, commit, &name, query.selector())?;
        let log = voicemd_history::log(repository.history(&commit.to_string(), false)?, &request)?;
        let (commits, next) = page(log.commits, &query, uri.path());
        Ok(versioned(Log {
            contract: log.contract,
            selector: log.selector,
            commits,
            truncated: log.truncated,
            next,
        }))
    };
    Ok(asked.repo.cached(Lane::Slow, key, log).await?.immutable_if(revision.is_fixed()))
}
