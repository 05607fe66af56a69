//! Diffs and logs.

use axum::http::Uri;
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::Selector;
use voicemd_git::{CommitId, Repository};
use voicemd_history::{LogEntry, NamedContract};
use voicemd_review::{Request, render};

use super::paging::page;
use super::versioned;
use crate::http::answer::{Answer, JSON};
use crate::registry::asked::Asked;
use crate::registry::comparison::{Comparison, Way};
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

pub(super) async fn diff(asked: Asked) -> Result<Answer, Problem> {
    let (repo, query) = (&asked.repo, &asked.query);
    let base = repo.revision(query.text("base").unwrap_or_default()).await?;
    let head = repo.revision(query.text("head").unwrap_or("HEAD")).await?;
    let tip = match query.text("tip") {
        Some(tip) => Some(repo.revision(tip).await?),
        None => None,
    };
    let way = match (query.flag("merge"), query.flag("merge_base")) {
        (true, _) => Way::Merged,
        (_, true) => Way::FromMergeBase,
        _ => Way::Direct,
    };
    let is_fixed = [&base, &head].into_iter().chain(&tip).all(Revision::is_fixed);
    let tip = tip.map(|tip| tip.commit);
    let key = format!("{base} {head} {tip:?} {}", query.url("diff"));
    let mut comparison = Comparison::new(&asked, base, head, way)?;
    comparison.tip = tip;
    let diff = move |repository: &Repository| {
        let mut body = Vec::new();
        render::json(&comparison.run(repository)?.report, &mut body).map_err(Problem::internal)?;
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
        let log = voicemd_history::log(repository, &commit.to_string(), false, &request)?;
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
