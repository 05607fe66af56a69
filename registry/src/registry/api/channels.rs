//! Channels, and where a hash has been.

use std::path::PathBuf;
use std::sync::Arc;

use axum::http::Uri;
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_git::{CommitId, Repository};
use voicemd_history::{ChannelStatus, TrailEntry, Which, WhichRequest, channel_status};

use super::paging::page;
use super::versioned;
use crate::http::answer::{Answer, JSON};
use crate::registry::asked::Asked;
use crate::registry::problem::Problem;
use crate::registry::repo::Repo;
use crate::registry::work::{Lane, Weigh};

/// How many contexts one search for a hash may compile.
const SEARCH_BUDGET: usize = 200_000;

#[derive(Serialize, JsonSchema)]
pub(super) struct Channels {
    /// The tip of the channels branch.
    entry: Option<CommitId>,
    channels: Vec<ChannelStatus>,
    /// The URL of the next page.
    next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Trail {
    trail: Vec<TrailEntry>,
    /// The URL of the next page.
    next: Option<String>,
}

pub(super) async fn list(uri: Uri, asked: Asked) -> Result<Answer, Problem> {
    let against = match asked.query.text("rev") {
        Some(_) => Some(one_commit(&asked).await?),
        None => None,
    };
    let list = move |repository: &Repository| {
        let ledger = repository.ledger()?;
        let (names, next) = page(ledger.names()?, &asked.query, uri.path());
        let status = |name: &String| {
            channel_status(repository, ledger.channel(name)?, against.map(Into::into))
        };
        let channels = names.iter().map(status).collect::<Result<_, _>>()?;
        Ok(versioned(Channels { entry: ledger.tip(), channels, next }))
    };
    asked.repo.run(Lane::Slow, list).await
}

pub(super) async fn trail(uri: Uri, asked: Asked) -> Result<Answer, Problem> {
    let trail = move |repository: &Repository| {
        let ledger = repository.ledger()?;
        let name = ledger.channel(&asked.subject)?.name;
        let (trail, next) =
            page(voicemd_history::trail(&ledger, Some(&name))?, &asked.query, uri.path());
        Ok(versioned(Trail { trail: trail.into_iter().collect::<Result<_, _>>()?, next }))
    };
    asked.repo.run(Lane::Slow, trail).await
}

pub(super) async fn which(asked: Asked) -> Result<Answer, Problem> {
    Ok(versioned(&*search(&asked).await?))
}

pub(super) async fn canonical(asked: Asked) -> Result<Answer, Problem> {
    let text = search(&asked).await?.canonical_json.clone().unwrap_or_default();
    Ok(Answer::new(JSON, text).immutable_if(asked.subject.len() == 64))
}

impl Weigh for Arc<Which> {
    fn weight(&self) -> usize {
        let items = self.matches.iter().map(|it| 1 + it.commits.len() + it.periods.len());
        self.canonical_json.as_ref().map_or(0, String::len) + 300 * items.sum::<usize>()
    }
}

async fn search(asked: &Asked) -> Result<Arc<Which>, Problem> {
    let digits = &asked.subject;
    if !(4..=64).contains(&digits.len()) || !digits.bytes().all(|it| it.is_ascii_hexdigit()) {
        return Err(Problem::bad_request("a hash has from 4 to 64 hexadecimal digits"));
    }
    find_hash(&asked.repo, digits, asked.folder()?, (asked.rev(), one_commit(asked).await?)).await
}

/// Looks on the channels, and in the history of a branch with this name and this tip.
pub(in crate::registry) async fn find_hash(
    repo: &Arc<Repo>,
    digits: &str,
    start: PathBuf,
    (branch, tip): (&str, CommitId),
) -> Result<Arc<Which>, Problem> {
    let mut request = WhichRequest::default();
    (request.digits, request.start) = (digits.to_owned(), start);
    (request.tip, request.budget) = (Some(tip), Some(SEARCH_BUDGET));
    let entry = repo.run(Lane::Quick, |repository| Ok(repository.newest_entry()?)).await?;
    let key = format!("which {entry:?} {request:?}");
    let search = move |repository: &Repository| {
        Ok(Arc::new(voicemd_history::which(repository, &repository.ledger_at(entry)?, &request)?))
    };
    match repo.cached(Lane::Slow, key, search).await? {
        found if found.sha256.is_some() => Ok(found),
        found if found.truncated => {
            let detail = format!("the search for {digits} stopped before the first commit");
            Err(Problem::not_found(
                "search_incomplete",
                detail,
                "narrow it with `contract`, or run `voicemd which` in a full clone",
            ))
        }
        _ => {
            let detail = format!(
                "no context on a channel or in the history of `{branch}` has the hash {digits}"
            );
            Err(Problem::not_found(
                "unknown_hash",
                detail,
                "name the branch that it came from with `rev`",
            ))
        }
    }
}

pub(in crate::registry) async fn one_commit(asked: &Asked) -> Result<CommitId, Problem> {
    match asked.repo.revision(asked.rev()).await? {
        revision if revision.channel.is_none() => Ok(revision.commit),
        _ => Err(Problem::not_found(
            "unknown_revision",
            format!("`{}` is a channel, not one commit", asked.rev()),
            "name a branch, a tag or a commit",
        )),
    }
}
