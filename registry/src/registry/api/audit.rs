//! A channel's audit.

use std::sync::Arc;

use axum::http::StatusCode;
use voicemd_git::{Repository, Time};
use voicemd_history::{AuditError, AuditReport, AuditRequest, render};

use super::versioned;
use crate::http::answer::Answer;
use crate::http::query::{Kind, Parameter, parameter};
use crate::registry::asked::Asked;
use crate::registry::problem::Problem;
use crate::registry::repo::Repo;
use crate::registry::work::{Lane, Weigh};

pub(super) const CSV: &str = "text/csv; charset=utf-8";

pub(super) const PARAMETERS: &[Parameter] = &[
    parameter("since", Kind::Time, "Only what was in force at this time or later."),
    parameter("until", Kind::Time, "Only what was in force at this time or earlier."),
    parameter("after", Kind::Text, "An entry that the trail must still have. It narrows nothing."),
];

pub(super) async fn json(asked: Asked) -> Result<Answer, Problem> {
    answer(asked, "audit", |report| Ok(versioned(report))).await
}

pub(super) async fn csv(asked: Asked) -> Result<Answer, Problem> {
    let as_csv = |report: &AuditReport| {
        let mut body = Vec::new();
        render::audit_csv(report, &mut body).map_err(Problem::internal)?;
        Ok(Answer::new(CSV, body))
    };
    answer(asked, "audit.csv", as_csv).await
}

async fn answer(
    asked: Asked,
    route: &str,
    render: fn(&AuditReport) -> Result<Answer, Problem>,
) -> Result<Answer, Problem> {
    let time = |name| asked.query.text(name).and_then(|text| text.parse::<Time>().ok());
    let request = AuditRequest {
        since: time("since"),
        until: time("until"),
        after: asked.query.text("after").map(str::to_owned),
        start: asked.folder()?,
    };
    audited(&asked.repo, &asked.subject, request, &asked.query.url(route), render).await
}

/// What `render` makes of the report. `key` tells one rendering of it from another.
pub(in crate::registry) async fn audited<T: Weigh>(
    repo: &Arc<Repo>,
    channel: &str,
    request: AuditRequest,
    key: &str,
    render: impl FnOnce(&AuditReport) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    request.check()?;
    let channel = channel.to_owned();
    let find = move |repository: &Repository| {
        let ledger = repository.ledger()?;
        Ok((ledger.channel(&channel)?.name, ledger.tip()))
    };
    let (channel, entry) = repo.run(Lane::Quick, find).await?;
    // This shares the work with the prompts, and does not repeat an audit that has just failed.
    if let Some(entry) = entry {
        repo.choices(&channel, entry, None).await?;
    }
    let audit = repo.newest_audit(&channel).await?;
    let key = format!("{channel} {} {key}", audit.last_entry());
    let job =
        move |repository: &Repository| render(&AuditReport::of(repository, &audit, &request)?);
    repo.cached(Lane::Slow, key, job).await
}

impl From<AuditError> for Problem {
    fn from(error: AuditError) -> Self {
        match error {
            AuditError::BackwardPeriod { .. } => Self::new(
                StatusCode::CONFLICT,
                "backward_period",
                error,
                "give the earlier time as the start, `since`, and the later as the end, `until`",
            ),
            AuditError::NotAnId(_) => Self::not_found(
                "unknown_revision",
                error,
                "give `after` the `last_entry` of an earlier audit",
            ),
            AuditError::UnknownEntry(_) | AuditError::NotContinued { .. } => Self::new(
                StatusCode::CONFLICT,
                "not_continued",
                error,
                "if an earlier audit ended on it, the channels branch has been rewritten since, or is not fetched yet",
            ),
            AuditError::NeverHeld { .. } => Self::not_found(
                "unknown_contract",
                error,
                "the overview and /channels list what it holds",
            ),
            AuditError::Review(error) => error.into(),
        }
    }
}
