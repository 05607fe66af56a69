//! A request for a page of one repository, and how it is answered.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use maud::{Markup, html};
use voicemd_git::{CommitId, Repository};
use voicemd_history::{Audit, Target};

use super::cuts::Cuts;
use super::frame::Page;
use super::parts::{self, Links};
use crate::http::query::Query;
use crate::http::routes::Declared;
use crate::registry::Shared;
use crate::registry::asked::{Asked, repo_and_subject};
use crate::registry::problem::Problem;
use crate::registry::repo::Repo;
use crate::registry::work::{Lane, Weigh};

const PRODUCTION: [&str; 3] = ["prod", "production", "live"];
const AUDIT_PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Visit {
    pub(super) asked: Asked,
    pub(super) links: Links,
    /// The channels now. There are none if they cannot be read, and commits can then still be shown.
    pub(super) channels: Arc<Channels>,
    /// Why they cannot.
    pub(super) unread_channels: Option<Problem>,
    /// The branch that production is tied to, or else HEAD. There is none before the first commit.
    pub(super) main: Option<Target>,
    /// What is wrong with the address. That parameter is left out of the query.
    fault: Option<Problem>,
    path: String,
    is_signed_in: bool,
}

/// The channels as of one entry.
#[derive(Default)]
pub(super) struct Channels {
    pub(super) entry: Option<CommitId>,
    /// Each name, with the branch that it is tied to. Production comes first.
    pub(super) ties: Vec<(String, Option<String>)>,
}

impl Weigh for Arc<Channels> {
    fn weight(&self) -> usize {
        200 * self.ties.len()
    }
}

impl Channels {
    pub(super) async fn at(
        repo: &Arc<Repo>,
        entry: Option<CommitId>,
    ) -> Result<Arc<Self>, Problem> {
        let read = move |repository: &Repository| {
            let (ledger, mut ties) = (repository.ledger_at(entry)?, Vec::new());
            for name in ledger.names()? {
                let branch = ledger.channel(&name)?.from;
                ties.push((name, branch));
            }
            ties.sort_by_key(|(name, _)| !PRODUCTION.contains(&&**name));
            Ok(Arc::new(Self { entry, ties }))
        };
        repo.cached(Lane::Quick, format!("ties {entry:?}"), read).await
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.ties.iter().map(|(name, _)| &**name)
    }

    /// The channel that people mean when they name none.
    pub(super) fn usual(&self) -> Option<&str> {
        self.names().next()
    }
}

impl FromRequestParts<Shared> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, registry: &Shared) -> Result<Self, Problem> {
        let (repo, subject) = repo_and_subject(parts, registry).await?;
        let (query, fault) =
            Query::of_form(parts.uri.query().unwrap_or_default(), Declared::of(parts));
        let entry = repo.refs()?.newest_entry().map_err(Problem::from);
        let (channels, unread_channels) = match async { Channels::at(&repo, entry?).await }.await {
            Ok(channels) => (channels, None),
            Err(problem) => (Arc::default(), Some(problem)),
        };
        let tie = channels.ties.first().and_then(|(_, branch)| branch.clone());
        let find_main =
            move |repository: &Repository| Ok(Target::of(repository, tie.as_deref()).ok());
        Ok(Self {
            links: Links::new(&repo.name),
            main: repo.run(Lane::Quick, find_main).await?,
            channels,
            unread_channels,
            asked: Asked { repo, query, subject },
            fault: fault.map(Problem::bad_address),
            path: parts.uri.path().to_owned(),
            is_signed_in: registry.token.is_some(),
        })
    }
}

impl Visit {
    pub(super) fn repo(&self) -> &Arc<Repo> {
        &self.asked.repo
    }

    pub(super) fn query(&self) -> &Query {
        &self.asked.query
    }

    pub(super) fn cuts(&self) -> Cuts {
        Cuts { query: self.query().clone(), path: self.path.clone() }
    }

    /// This page, with another query.
    pub(super) fn url(&self, query: &Query) -> String {
        query.url(&self.path)
    }

    pub(super) fn main_name(&self) -> &str {
        self.main.as_ref().and_then(|main| main.branch.as_deref()).unwrap_or("HEAD")
    }

    /// The audit of `channel`, or else of production; none if that fails, or would keep the page waiting.
    pub(super) async fn audit(&self, channel: Option<&str>) -> Option<Arc<Audit>> {
        let (channel, entry) = (channel.or(self.channels.usual())?, self.channels.entry?);
        self.repo().choices(channel, entry, Some(AUDIT_PATIENCE)).await.ok()?;
        self.repo().newest_audit(channel).await.ok()
    }

    /// A page must not answer another question than the one that was asked.
    pub(super) fn require_sound(&self) -> Result<(), Problem> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    pub(super) fn show(&self, page: &Page) -> Response {
        let warning = html! { @if self.unread_channels.is_some() { p.notice.warn role="status" { "The channels cannot be read, so this page knows nothing of what runs in production. The Overview says why." } } };
        page.clone().under(warning).answer(Some(self.repo()), self.is_signed_in).into_response()
    }

    /// Shows `problem` under the page's form, so that a slip can be mended in place.
    pub(super) fn refuse(
        &self,
        title: &str,
        form: Markup,
        problem: Problem,
        hint: Markup,
    ) -> Response {
        let main = html! { h1 { (title) } (form) (parts::problem(&problem)) (hint) };
        let page = Page::new(title, main).seeking(self.query().text("find"));
        super::in_place_of(
            problem.into_response(),
            page.answer(Some(self.repo()), self.is_signed_in),
        )
    }
}
