//! The sidecar's routes. Of the files on disk, the reference's four keep its bodies to the field, so
//! what we add to them goes in headers.

use axum::extract::{FromRequestParts, Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use axum::routing::{get, post};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use voicemd_core::{Axis, Context, Finding, Output, Selector};

use super::Shared;
use super::refusal::{JSON_UTF8, Refusal};
use crate::http::answer::{Answer, OPEN_METRICS};
use crate::http::query::{COMPILE, Query, SELECTOR};
use crate::http::routes::{self, Declared, Route, Service, content};
use crate::origin::{Origin, Overview};

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
    service: &'static str,
    contract: &'static str,
}

/// The context's hash is in the VoiceMD-Sha256 header.
#[derive(Serialize, JsonSchema)]
struct Prompt {
    prompt: String,
    /// Whether it is approved, as the X-Voice-Approved header also says. Null where that is not known, and
    /// absent for the files on disk.
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<Option<bool>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LintRequest {
    /// The reply.
    text: String,
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
}

/// The context's hash is in the VoiceMD-Sha256 header.
#[derive(Serialize, JsonSchema)]
struct Lint {
    /// Whether no issue is an error.
    ok: bool,
    issues: Vec<Finding>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ActivationRequest {
    /// What is about to be written, such as `chat`, `code` or `tool_call`.
    category: String,
    /// The user's request, in which markers such as `@no-voice` count.
    request: Option<String>,
    /// The application asks for the contract, as an on-marker would.
    selected: Option<bool>,
    /// The output must come out exactly as given.
    exact: Option<bool>,
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Activation {
    applies: bool,
    reason: &'static str,
}

pub(super) fn routes() -> Vec<Route<Shared>> {
    vec![
        Route::get::<Health>(
            "getHealth",
            "/health",
            &[],
            get(health),
            "Whether the contract is valid",
        ),
        Route::get::<Overview>(
            "getContract",
            "/v1/voice/contract",
            &[],
            get(contract),
            "The merged contract",
        ),
        Route::get::<Prompt>(
            "getPrompt",
            "/v1/voice/prompt",
            &[SELECTOR, COMPILE],
            get(prompt),
            "One context, compiled",
        ),
        Route::post::<LintRequest, Lint>("lint", "/v1/voice/lint", post(lint), "Check a reply"),
        Route::post::<ActivationRequest, Activation>(
            "decideActivation",
            "/v1/voice/activation",
            post(activation),
            "Whether the contract applies to an output",
        ),
        Route {
            answer: (StatusCode::OK, content::<String>(OPEN_METRICS)),
            ..Route::get::<()>(
                "getMetrics",
                "/metrics",
                &[],
                get(metrics),
                "Which checks have fired, for Prometheus",
            )
        },
        Route::get::<Value>(
            "getOpenApi",
            "/openapi.json",
            &[],
            get(async |_: Query| Answer::new(JSON_UTF8, sidecar_openapi())),
            "This document",
        ),
    ]
}

/// The OpenAPI document of the sidecar.
pub fn sidecar_openapi() -> String {
    let service = Service {
        title: "VoiceMD sidecar",
        description: "Serves one VOICE.md contract to the application beside it.",
        path_parameter: |_| Value::Null,
        failure: content::<Refusal>(crate::http::answer::JSON),
        failures: &[
            (400, "The request is malformed, or its selector is unknown."),
            (408, "The request took too long."),
            (411, "The body has no Content-Length."),
            (413, "The body is too large."),
            (415, "The body is not application/json."),
            (503, "The contract is invalid or missing."),
        ],
    };
    format!("{:#}\n", routes::document(&service, &routes()))
}

impl FromRequestParts<Shared> for Query {
    type Rejection = Refusal;

    /// The reference looks at the query's length and names, then at the contract, and only then at
    /// the values. So a bad value on an invalid contract is a 503.
    async fn from_request_parts(parts: &mut Parts, sidecar: &Shared) -> Result<Self, Refusal> {
        const REFERENCE_MAX_BYTES: usize = 8_192;
        let (text, declared) = (parts.uri.query().unwrap_or_default(), Declared::of(parts));
        let named = Self::by_name(text, declared).map_err(Refusal::invalid)?;
        let query = named.checked(declared);
        if query.is_err() && text.len() <= REFERENCE_MAX_BYTES {
            sidecar.current.state().await?.contract()?;
        }
        query.map_err(Refusal::invalid)
    }
}

fn answer(value: impl Serialize) -> Answer {
    Answer::new(JSON_UTF8, format!("{:#}", json!(value)))
}

async fn health(State(sidecar): State<Shared>, _: Query) -> Result<Answer, Refusal> {
    sidecar.current.state().await?.contract()?;
    Ok(answer(Health { status: "ok", service: "voicemd", contract: "valid" }))
}

async fn contract(State(sidecar): State<Shared>, _: Query) -> Result<Answer, Refusal> {
    sidecar
        .current
        .state()
        .await?
        .answer("contract".into(), |it| Ok(answer(sidecar.current.origin.overview(it))))
}

async fn prompt(State(sidecar): State<Shared>, query: Query) -> Result<impl IntoResponse, Refusal> {
    let state = sidecar.current.state().await?;
    let is_approved = state.is_approved();
    let body = state.answer(query.url("prompt"), |contract| {
        let context = contract.select(&query.selector())?;
        let prompt = context.compile(&query.compile_options())?;
        let is_on_disk = matches!(sidecar.current.origin, Origin::Disk(_));
        let approved = (!is_on_disk).then_some(is_approved);
        Ok(answer(Prompt { prompt, approved }).of_context(context.sha256().ok()))
    })?;
    let word = is_approved.map(|is_approved| if is_approved { "true" } else { "false" });
    Ok((word.map(|word| [("x-voice-approved", word)]), body))
}

async fn lint(State(sidecar): State<Shared>, request: Request) -> Result<Answer, Refusal> {
    let LintRequest { text, profile, audience, surface, tone } =
        read_json(&sidecar, request).await?;
    let (selector, counter) = (selector(profile, audience, surface, tone), sidecar.clone());
    work(&sidecar, selector.clone(), move |context| {
        let issues = context.linter().lint(&text);
        counter.metrics.record(&selector, &issues);
        let ok = !issues.iter().any(Finding::is_error);
        answer(Lint { ok, issues }).of_context(context.sha256().ok())
    })
    .await
}

async fn metrics(State(sidecar): State<Shared>, _: Query) -> Result<Answer, Refusal> {
    Ok(Answer::new(OPEN_METRICS, sidecar.metrics.render().map_err(Refusal::internal)?))
}

async fn activation(State(sidecar): State<Shared>, request: Request) -> Result<Answer, Refusal> {
    let ActivationRequest { category, request, selected, exact, profile, audience, surface, tone } =
        read_json(&sidecar, request).await?;
    work(&sidecar, selector(profile, audience, surface, tone), move |context| {
        let mut output = Output::new(&category);
        output.request = request.as_deref().unwrap_or_default();
        (output.is_selected, output.is_exact) = (selected == Some(true), exact == Some(true));
        let decision = output.activation(&context.selection().data);
        answer(Activation { applies: decision.applies(), reason: decision.name() })
    })
    .await
}

fn selector(
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
) -> Selector {
    Selector::default()
        .with(Axis::Profile, profile.as_deref())
        .with(Axis::Audience, audience.as_deref())
        .with(Axis::Surface, surface.as_deref())
        .with(Axis::Tone, tone.as_deref())
}

/// Runs a job whose time grows with a client's text, on one of the workers.
async fn work(
    sidecar: &Shared,
    selector: Selector,
    job: impl FnOnce(&Context) -> Answer + Send + 'static,
) -> Result<Answer, Refusal> {
    // In a body, the reference refuses this before it looks at the contract.
    if let Some((axis, _)) = selector.names().find(|(_, name)| name.trim().is_empty()) {
        return Err(Refusal::invalid(format_args!("`{axis}` is blank; name one, or leave it out")));
    }
    let state = sidecar.current.state().await?;
    let worker = sidecar.workers.clone().acquire_owned().await.map_err(Refusal::internal)?;
    let task = tokio::task::spawn_blocking(move || {
        let _worker = worker;
        Ok(job(&state.contract()?.select(&selector)?))
    });
    task.await.map_err(Refusal::internal)?
}

async fn read_json<T: DeserializeOwned>(sidecar: &Shared, request: Request) -> Result<T, Refusal> {
    let (Parts { headers, uri, .. }, body) = request.into_parts();
    // The reference ignores the query, and so would pass a reply under another context.
    let mut query = form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
    if query.any(|(name, _)| SELECTOR.iter().any(|it| it.name == name)) {
        return Err(Refusal::invalid("a POST takes its selector in the body, not in the query"));
    }
    let header = |name| headers.get(name).and_then(|it| it.to_str().ok());
    let media_type = header(CONTENT_TYPE).and_then(|it| it.split(';').next()).unwrap_or_default();
    if !media_type.trim().eq_ignore_ascii_case("application/json") {
        return Err(Refusal::new(415, "json_required", "send Content-Type: application/json"));
    }
    let most = sidecar.max_body_bytes;
    match header(CONTENT_LENGTH).map(str::parse::<usize>) {
        None => return Err(Refusal::new(411, "content_length_required", "send a Content-Length")),
        Some(Ok(length)) if length <= most => {}
        Some(_) => {
            return Err(Refusal::new(
                413,
                "payload_too_large",
                format_args!("--max-body-bytes is {most}"),
            ));
        }
    }
    let bytes = axum::body::to_bytes(body, most).await.map_err(Refusal::invalid)?;
    // By way of a map: as in the reference, a list is refused, and of a repeated key the last counts.
    let fields: serde_json::Map<_, _> = serde_json::from_slice(&bytes).map_err(Refusal::invalid)?;
    T::deserialize(fields).map_err(Refusal::invalid)
}
