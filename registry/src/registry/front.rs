//! What every request passes through: the guards, the time limit, the headers, the log.

use std::time::Instant;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::{
    CONTENT_SECURITY_POLICY, IF_NONE_MATCH, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};

use super::problem::Problem;
use super::{Registry, Shared, api, pages};
use crate::http::{answer, host, routes, server};

/// The pages have no script, and load only their own style sheet.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// These need no token. The webhook has its own secret.
const OPEN_ROUTES: [&str; 5] = ["/health", "/sign-in", "/style.css", "/icon.svg", api::WEBHOOK];

pub(super) fn router(registry: &Shared) -> Router {
    let no_route = async |uri: Uri| {
        pages::without_last_slash(&uri).ok_or_else(|| {
            Problem::not_found(
                "unknown_route",
                "there is nothing at this address",
                "start at /, or see /openapi.json",
            )
        })
    };
    let no_method = async || {
        Problem::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "wrong_method",
            "this route does not take that method",
            "the Allow header lists those that it takes",
        )
    };
    let router = routes::router(api::routes()).merge(pages::router());
    let router = router.fallback(no_route).method_not_allowed_fallback(no_method);
    router.layer(from_fn_with_state(registry.clone(), handle_request)).with_state(registry.clone())
}

async fn handle_request(State(registry): State<Shared>, request: Request, next: Next) -> Response {
    let (started, method, uri) = (Instant::now(), request.method().clone(), request.uri().clone());
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("none", MatchedPath::as_str);
    let known = request.headers().get(IF_NONE_MATCH).filter(|_| method != Method::POST).cloned();

    let refusal = refusal(&registry, &request, route);
    let is_admitted = refusal.is_none();
    let mut response = match refusal {
        Some(problem) => problem.into_response(),
        None => {
            tokio::time::timeout(registry.timeout, next.run(request)).await.unwrap_or_else(|_| {
                let detail = format!("there was no answer within {:?}", registry.timeout);
                Problem::unavailable(
                    "timeout",
                    detail,
                    "try again: work that has begun goes on, and is kept",
                )
                .into_response()
            })
        }
    };
    let is_admitted = is_admitted && response.status() != StatusCode::UNAUTHORIZED;
    let name = uri.path().split_once("/repos/").and_then(|(_, rest)| rest.split('/').next());
    let repo = name.and_then(|name| registry.repos.get(name)).filter(|_| is_admitted);
    if pages::is_page(uri.path()) {
        let (repo, is_guarded) = (repo.map(|repo| &**repo), registry.token.is_some());
        response = pages::finish(response, &uri, repo, is_guarded, is_admitted);
    }
    answer::revalidate(known.as_ref(), &mut response);

    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    if let Some(seconds) = repo.and_then(|repo| repo.stale_seconds()) {
        headers.insert("voicemd-stale-seconds", seconds.into());
    }

    let (status, took) = (response.status().as_u16(), started.elapsed());
    registry.metrics.record(route, status, took);
    if registry.logs_requests {
        server::log_request(&method, &uri, response.status(), took);
    }
    response
}

fn refusal(registry: &Registry, request: &Request, route: &str) -> Option<Problem> {
    if registry.allowed_hosts.as_ref().is_some_and(|allowed| !host::is_local(request, allowed)) {
        let help = "use localhost; behind a proxy, start the registry with `--allow-host NAME`";
        return Some(Problem::new(
            StatusCode::FORBIDDEN,
            "foreign_host",
            "the Host header does not name this machine",
            help,
        ));
    }
    let is_admitted = OPEN_ROUTES.contains(&route)
        || registry.token.as_ref().is_none_or(|it| it.admits(request.headers()));
    (!is_admitted).then(|| {
        Problem::new(
            StatusCode::UNAUTHORIZED,
            "no_token",
            "the token is missing or wrong",
            "send `Authorization: Bearer TOKEN`",
        )
    })
}
