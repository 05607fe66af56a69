//! Failures, as RFC 9457 problem documents.

use std::fmt::Display;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::{Diagnostic, Error as Core};
use voicemd_git::Error as Git;
use voicemd_review::Error as Review;

use crate::hints;

pub(super) const PROBLEM_JSON: &str = "application/problem+json";
const BUSY: &str = "busy";
const CONFLICT: &str = "merge_conflict";

/// Why there is no answer.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(super) struct Problem {
    /// Always `about:blank`; `code` tells the problems apart.
    r#type: &'static str,
    /// The name of the status.
    pub(super) title: &'static str,
    /// The HTTP status.
    pub(super) status: u16,
    /// A stable name for the kind of problem, such as `unknown_revision`.
    code: &'static str,
    /// The cause.
    pub(super) detail: String,
    /// The cure.
    pub(super) help: String,
}

impl Problem {
    pub(super) fn new(
        status: StatusCode,
        code: &'static str,
        detail: impl Display,
        help: impl Display,
    ) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self {
            r#type: "about:blank",
            title,
            status: status.as_u16(),
            code,
            detail: detail.to_string(),
            help: help.to_string(),
        }
    }

    pub(super) fn bad_request(detail: impl Display) -> Self {
        Self::new(
            StatusCode::BAD_REQUEST,
            "bad_request",
            detail,
            "/openapi.json describes each route",
        )
    }

    /// The same, on a page.
    pub(super) fn bad_address(detail: String) -> Self {
        Self {
            help: "choose again in the form, or mend the address".to_owned(),
            ..Self::bad_request(detail)
        }
    }

    /// What a shallow clone cannot read is nearly always what it left out.
    pub(super) fn in_clone(mut self, is_shallow: bool) -> Self {
        if is_shallow && self.code == "internal" {
            self.detail += ": it is a shallow clone, and may lack the commits that this needs";
            self.help = format!("run `git fetch --unshallow` there; {}", self.help);
        }
        self
    }

    pub(super) fn is_about_a_revision(&self) -> bool {
        matches!(self.code, "unknown_revision" | "unknown_channel")
    }

    pub(super) fn is_about_a_contract(&self) -> bool {
        self.code == "unknown_contract"
    }

    pub(super) fn is_about_a_hash(&self) -> bool {
        self.code == "unknown_hash"
    }

    pub(super) fn is_a_conflict(&self) -> bool {
        self.code == CONFLICT
    }

    pub(super) fn not_found(code: &'static str, detail: impl Display, help: impl Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, detail, help)
    }

    pub(super) fn no_contract(name: &str, revision: &str) -> Self {
        let help = "a contract is named by its folder, and the top by `.`; the overview and /contracts list them";
        Self::not_found("unknown_contract", format!("`{revision}` has no contract `{name}`"), help)
    }

    pub(super) fn unavailable(code: &'static str, detail: impl Display, help: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, code, detail, help)
    }

    pub(super) fn busy() -> Self {
        Self::unavailable(BUSY, "too many requests like this are waiting", "try again shortly")
    }

    pub(super) fn is_busy(&self) -> bool {
        self.code == BUSY
    }

    pub(super) fn not_approved(detail: impl Display, help: &str) -> Self {
        Self::new(StatusCode::CONFLICT, "not_approved", detail, help)
    }

    /// The cause may name the server's files, so only the log gets it.
    pub(super) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "cannot answer");
        Self::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            "internal",
            "the repository could not be read",
            "the registry's log says why",
        )
    }

    pub(super) fn invalid(errors: &[Diagnostic]) -> Self {
        const MOST: usize = 5;
        let more = (errors.len() > MOST).then(|| format!("and {} more", errors.len() - MOST));
        let detail = Vec::from_iter(errors.iter().take(MOST).map(ToString::to_string).chain(more))
            .join("; ");
        let help = errors.first().map_or("", |it| &it.help);
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_contract", detail, help)
    }
}

impl From<Git> for Problem {
    fn from(error: Git) -> Self {
        match &error {
            Git::NoChannel { .. } => {
                Self::not_found("unknown_channel", error, "the overview and /channels list them")
            }
            Git::NoMergeBase(..) => {
                Self::not_found("no_merge_base", error, "compare the two directly")
            }
            Git::Conflict => Self::new(StatusCode::CONFLICT, CONFLICT, &error, error.help()),
            Git::Ambiguous { .. } => {
                Self::new(StatusCode::CONFLICT, "ambiguous", &error, error.help())
            }
            Git::Diverged => {
                Self::new(StatusCode::CONFLICT, "diverged", &error, hints::for_git(&error))
            }
            _ => Self::internal(format_args!("{error}; {}", hints::for_git(&error))),
        }
    }
}

impl From<Core> for Problem {
    fn from(error: Core) -> Self {
        match error {
            Core::UnknownSelector { .. } => {
                let (detail, diagnostics) = (error.to_string(), error.into_diagnostics());
                Self::not_found(
                    "unknown_selector",
                    detail,
                    diagnostics.first().map_or("", |it| &it.help),
                )
            }
            Core::Invalid(errors) => Self::invalid(&errors),
            _ => Self::internal(error),
        }
    }
}

impl From<Review> for Problem {
    fn from(error: Review) -> Self {
        match error {
            Review::Contract(error) => error.into(),
            Review::Git(error) => error.into(),
            Review::BadPolicy(diagnostic) => Self::invalid(&[*diagnostic]),
            Review::UnknownSelector { .. } => {
                Self::not_found("unknown_selector", &error, error.help())
            }
            Review::NoContract { .. } | Review::NoSuchPath(_) | Review::NotAFolder(_) => {
                Self::not_found(
                    "unknown_contract",
                    error,
                    "name a folder that has a VOICE.md, or one above it",
                )
            }
            Review::Refused { .. } => {
                Self::new(StatusCode::CONFLICT, "ambiguous", &error, error.help())
            }
            Review::TooLarge(_) => Self::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "too_large",
                error,
                "ask for one folder, with `contract`",
            ),
            _ => Self::internal(format_args!("{error}; {}", error.help())),
        }
    }
}

/// The problem also rides along, so that it can be shown as a page instead.
impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let headers = [(CONTENT_TYPE, PROBLEM_JSON), (CACHE_CONTROL, "no-store")];
        let mut response =
            (status, headers, format!("{:#}\n", serde_json::json!(self))).into_response();
        response.headers_mut().extend(match status {
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, HeaderValue::from_static("2"))),
            _ => None,
        });
        response.extensions_mut().insert(self);
        response
    }
}
