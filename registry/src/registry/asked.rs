//! What a request asks, once it has been held to its route.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequestParts, RawPathParams};
use axum::http::StatusCode;
use axum::http::request::Parts;
use voicemd_core::RepoPath;

use super::Shared;
use super::problem::Problem;
use super::repo::Repo;
use crate::http::query::Query;
use crate::http::routes::Declared;

/// A request about one repository.
pub(super) struct Asked {
    pub(super) repo: Arc<Repo>,
    pub(super) query: Query,
    /// The second variable of the path, if it has one.
    pub(super) subject: String,
}

impl FromRequestParts<Shared> for Query {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Shared) -> Result<Self, Problem> {
        let declared = Declared::of(parts);
        Self::parse(parts.uri.query().unwrap_or_default(), declared).map_err(Problem::bad_request)
    }
}

impl FromRequestParts<Shared> for Asked {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, registry: &Shared) -> Result<Self, Problem> {
        let (repo, subject) = repo_and_subject(parts, registry).await?;
        Ok(Self { repo, subject, query: Query::from_request_parts(parts, registry).await? })
    }
}

/// What the variables of the path stand for.
pub(super) async fn repo_and_subject(
    parts: &mut Parts,
    registry: &Shared,
) -> Result<(Arc<Repo>, String), Problem> {
    let variables = RawPathParams::from_request_parts(parts, registry).await.ok();
    let mut values = variables.iter().flatten().map(|(_, value)| value);
    let (name, subject) = (values.next().unwrap_or_default(), values.next().unwrap_or_default());
    let repo = registry.repos.get(name).cloned().ok_or_else(|| {
        Problem::not_found(
            "unknown_repository",
            format!("there is no repository `{name:.100}`"),
            "/v1/repos lists them",
        )
    })?;
    Ok((repo, subject.to_owned()))
}

impl Asked {
    pub(super) fn rev(&self) -> &str {
        self.query.text("rev").unwrap_or("HEAD")
    }

    /// The contract's name, as a listing would spell it.
    pub(super) fn contract(&self) -> String {
        let given = self.query.text("contract").unwrap_or(".");
        given
            .strip_prefix("./")
            .filter(|it| !it.is_empty())
            .unwrap_or(given)
            .trim_end_matches('/')
            .to_owned()
    }

    /// The same as a path in the repository, which it may not leave.
    pub(super) fn folder(&self) -> Result<std::path::PathBuf, Problem> {
        let name = self.contract();
        let path = RepoPath::parse(&name).ok_or_else(|| Problem::no_contract(&name, self.rev()))?;
        Ok(path.as_path().to_owned())
    }
}

pub(super) async fn read_body(body: Body, limit: usize) -> Result<Bytes, Problem> {
    axum::body::to_bytes(body, limit).await.map_err(|_| {
        let detail = format!("the body has more than {limit} bytes, or was cut short");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", detail, "send less")
    })
}

/// One field of a form.
pub(super) fn field(form: &[u8], name: &str) -> String {
    let found = form_urlencoded::parse(form).find(|(given, _)| given == name);
    found.map(|(_, value)| value.into_owned()).unwrap_or_default()
}
