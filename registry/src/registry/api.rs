//! The table of JSON routes. Fields may be added to their answers, but never changed or removed.

pub(super) mod audit;
mod channels;
mod contracts;
mod fleet;
pub(super) mod history;
pub(super) mod paging;
mod service;

use axum::http::{Method, StatusCode};
use axum::routing::{get, post};
use serde::Serialize;
use serde_json::{Value, json};
use voicemd_history::{AuditReport, Which};
use voicemd_review::Report;
use voicemd_text::Versioned;

pub(super) use channels::{find_hash, one_commit};

use super::Shared;
use super::problem::{PROBLEM_JSON, Problem};
use crate::http::answer::OPEN_METRICS;
use crate::http::answer::{Answer, JSON};
use crate::http::query::{COMPILE, Kind, Parameter, SELECTOR, parameter};
use crate::http::routes::{self, Route, Service, content};
use paging::PAGING;

pub(super) const WEBHOOK: &str = "/v1/repos/{repo}/webhook";

pub(super) const REV: &[Parameter] = &[parameter(
    "rev",
    Kind::Text,
    "A branch, a tag, a commit, @CHANNEL or @CHANNEL@{TIME}. The default is HEAD.",
)];
pub(super) const CONTRACT: &[Parameter] = &[parameter(
    "contract",
    Kind::Text,
    "A folder, from the top of the repository. The default is `.`, the top.",
)];
const SIDES: &[Parameter] = &[
    parameter("base", Kind::RequiredText, "The older revision."),
    parameter("head", Kind::Text, "The newer one. The default is HEAD."),
    parameter(
        "merge_base",
        Kind::Flag,
        "Start at the merge base, as `voicemd diff BASE...HEAD` does.",
    ),
    parameter(
        "merge",
        Kind::Flag,
        "Compare the base with its merge with the head, as `voicemd diff --merge` and the GitHub Action do.",
    ),
    parameter(
        "tip",
        Kind::Text,
        "Count the approvals that came after the head too, up to this revision, as `/log` does.",
    ),
];
const AGAINST: &[Parameter] = &[parameter(
    "rev",
    Kind::Text,
    "What to measure the lag against. The default is each channel's branch, or HEAD.",
)];

fn versioned(answer: impl Serialize) -> Answer {
    Answer::json(&Versioned::first(answer))
}

pub(super) fn routes() -> Vec<Route<Shared>> {
    let open = json!({"security": []});
    let signed = json!({
        "security": [{"webhook": []}, {"gitlabToken": []}, {"gitlabSignature": []}],
        "requestBody": {"description": "Anything: only its signature counts.", "content": {JSON: {"schema": {}}}},
    });
    vec![
        Route::get::<Versioned<service::Repos>>(
            "listRepos",
            "/v1/repos",
            &[PAGING],
            get(service::repos),
            "The repositories",
        ),
        Route::get::<Versioned<contracts::Contracts>>(
            "listContracts",
            "/v1/repos/{repo}/contracts",
            &[REV, CONTRACT, PAGING],
            get(contracts::list),
            "The contracts at or below a folder, with their selectors and hashes",
        ),
        Route::get::<Versioned<contracts::Prompt>>(
            "getPrompt",
            "/v1/repos/{repo}/prompt",
            &[REV, CONTRACT, SELECTOR, COMPILE],
            get(contracts::prompt),
            "One context, compiled",
        ),
        Route::get::<Report>(
            "getDiff",
            "/v1/repos/{repo}/diff",
            &[SIDES, CONTRACT, SELECTOR],
            get(history::diff),
            "The JSON of `voicemd diff`",
        ),
        Route::get::<Versioned<history::Log>>(
            "getLog",
            "/v1/repos/{repo}/log",
            &[REV, CONTRACT, SELECTOR, PAGING],
            get(history::log),
            "The commits that changed one context",
        ),
        Route::get::<Versioned<channels::Channels>>(
            "listChannels",
            "/v1/repos/{repo}/channels",
            &[AGAINST, PAGING],
            get(channels::list),
            "The channels, their pins, and how far those lag",
        ),
        Route::get::<Versioned<channels::Trail>>(
            "getTrail",
            "/v1/repos/{repo}/channels/{channel}/trail",
            &[PAGING],
            get(channels::trail),
            "A channel's promotions and rollbacks, the newest first",
        ),
        Route::get::<Versioned<AuditReport>>(
            "getAudit",
            "/v1/repos/{repo}/channels/{channel}/audit",
            &[audit::PARAMETERS, CONTRACT],
            get(audit::json),
            "The JSON of `voicemd audit`",
        ),
        Route {
            answer: (StatusCode::OK, content::<String>(audit::CSV)),
            ..Route::get::<()>(
                "getAuditCsv",
                "/v1/repos/{repo}/channels/{channel}/audit.csv",
                &[audit::PARAMETERS, CONTRACT],
                get(audit::csv),
                "The same audit, for a spreadsheet",
            )
        },
        Route::get::<Versioned<Which>>(
            "findHash",
            "/v1/repos/{repo}/hashes/{sha256}",
            &[REV, CONTRACT],
            get(channels::which),
            "The canonical JSON of a hash, and where it was in force",
        ),
        Route::get::<Value>(
            "getCanonical",
            "/v1/repos/{repo}/hashes/{sha256}/canonical",
            &[REV, CONTRACT],
            get(channels::canonical),
            "Just the bytes that have this hash",
        ),
        Route::get::<Versioned<fleet::Fleet>>(
            "getFleet",
            "/v1/repos/{repo}/fleet",
            &[super::fleet::PARAMETERS, PAGING],
            get(fleet::followers),
            "Who follows this repository, at which versions, and who is behind or breaks a floor",
        ),
        Route::get::<Versioned<fleet::FleetProposal>>(
            "getFleetProposal",
            "/v1/repos/{repo}/fleet/proposal",
            &[fleet::PROPOSED, super::fleet::PARAMETERS, PAGING],
            get(fleet::proposal),
            "What a revision of this repository would do to each follower",
        ),
        Route {
            method: Method::POST,
            answer: (StatusCode::ACCEPTED, content::<Versioned<service::Accepted>>(JSON)),
            more: signed,
            ..Route::get::<()>("notify", WEBHOOK, &[], post(service::webhook), "Fetch a remote now")
        },
        Route {
            more: open,
            ..Route::get::<Versioned<service::Health>>(
                "getHealth",
                "/health",
                &[],
                get(service::health),
                "Whether it can serve",
            )
        },
        Route {
            answer: (StatusCode::OK, content::<String>(OPEN_METRICS)),
            ..Route::get::<()>(
                "getMetrics",
                "/metrics",
                &[],
                get(service::metrics),
                "Metrics, for Prometheus",
            )
        },
        Route::get::<Value>(
            "getOpenApi",
            "/openapi.json",
            &[],
            get(service::openapi),
            "This document",
        ),
    ]
}

/// The OpenAPI document of the registry.
pub fn registry_openapi() -> String {
    let service = Service {
        title: "VoiceMD registry",
        description: "Reads VOICE.md contracts from Git. While a remote is down, answers about it carry a VoiceMD-Stale-Seconds header.",
        path_parameter: |name| match name {
            "sha256" => json!({"type": "string", "pattern": "^[0-9a-fA-F]{4,64}$"}),
            _ => json!({"type": "string", "pattern": "^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$"}),
        },
        failure: content::<Problem>(PROBLEM_JSON),
        failures: &[
            (400, "A parameter is unknown, repeated or malformed."),
            (401, "The token or the signature is missing or wrong."),
            (403, "The Host header names another machine."),
            (404, "There is no such repository, revision, contract, selector, hash or follower."),
            (
                409,
                "A prefix or a name is ambiguous, the channels branch has diverged from its remote, two commits do not merge, approval is required and there is none, or an audit's period or `after` does not fit.",
            ),
            (413, "The body is too large."),
            (422, "The contract or review.yaml is invalid, or beyond a limit."),
            (500, "The repository could not be read."),
            (
                503,
                "It is busy, it ran out of time, the remote has never been fetched, or an audit has failed.",
            ),
        ],
    };
    let mut document = routes::document(&service, &routes());
    document["security"] = json!([{"token": []}, {}]);
    document["components"]["securitySchemes"] = json!({
        "token": {"type": "http", "scheme": "bearer", "description": "Needed if the registry was started with one."},
        "webhook": {"type": "apiKey", "in": "header", "name": "X-Hub-Signature-256", "description": "`sha256=` and the body's HMAC."},
        "gitlabToken": {"type": "apiKey", "in": "header", "name": "X-Gitlab-Token", "description": "The webhook's secret itself."},
        "gitlabSignature": {"type": "apiKey", "in": "header", "name": "Webhook-Signature", "description": "As in Standard Webhooks, with Webhook-Id and Webhook-Timestamp."},
    });
    format!("{document:#}\n")
}
