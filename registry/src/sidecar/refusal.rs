//! Failures. The body is just the reference's, so the cause goes in a header.

use std::fmt::Display;

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::Error as Core;

pub(super) const JSON_UTF8: &str = "application/json; charset=utf-8";

/// Why there is no answer. The VoiceMD-Detail header says more.
#[derive(Serialize, JsonSchema)]
pub(super) struct Refusal {
    /// Such as `invalid_request` or `contract_unavailable`.
    error: &'static str,
    #[serde(skip)]
    status: u16,
    #[serde(skip)]
    detail: String,
}

impl Refusal {
    pub(super) fn new(status: u16, error: &'static str, detail: impl Display) -> Self {
        Self { error, status, detail: format!("{:.500}", detail.to_string()) }
    }

    pub(super) fn invalid(detail: impl Display) -> Self {
        Self::new(400, "invalid_request", detail)
    }

    pub(super) fn internal(cause: impl Display) -> Self {
        tracing::error!(%cause, "cannot answer");
        Self::new(500, "internal_error", "the log says why")
    }
}

/// The contract is valid by now, so it is the selector that is not. No file is named.
impl From<Core> for Refusal {
    fn from(error: Core) -> Self {
        let each =
            error.into_diagnostics().into_iter().map(|it| format!("{}; {}", it.message, it.help));
        Self::invalid(each.collect::<Vec<_>>().join(". "))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let spell = |c: char| {
            if matches!(c, ' '..='~') { c.to_string() } else { c.escape_unicode().to_string() }
        };
        let detail: String = self.detail.chars().map(spell).collect();
        let headers = [
            ("content-type", JSON_UTF8),
            ("cache-control", "no-store"),
            ("voicemd-detail", &detail),
        ];
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, headers, format!("{:#}", serde_json::json!(self))).into_response()
    }
}
