//! Trades the token for a cookie.

use axum::body::Body;
use axum::extract::State;
use axum::http::header::SET_COOKIE;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use maud::html;

use super::frame::Page;
use crate::registry::Shared;
use crate::registry::asked::{field, read_body};
use crate::registry::auth::expired_cookie;
use crate::registry::problem::Problem;

const CLEAR_SITE_DATA: HeaderName = HeaderName::from_static("clear-site-data");
const MAX_FORM_BYTES: usize = 64 << 10;

/// `next` is where to go afterwards.
pub(super) fn form(next: &str, was_wrong: bool) -> Page {
    Page::new(
        "Sign in",
        html! {
            form.card.narrow method="post" action="/sign-in" {
                h1 { "Sign in" }
                p.muted { "Whoever runs this registry can give you its token." }
                @if was_wrong { p.notice.bad role="alert" { "That is not the token." } }
                input type="hidden" name="next" value=(next);
                label { "Token" input type="password" name="token" autocomplete="current-password" required autofocus; }
                button { "Sign in" }
            }
        },
    )
}

pub(super) async fn show(State(registry): State<Shared>) -> Response {
    match registry.token {
        Some(_) => form("/", false).answer(None, false).into_response(),
        None => Redirect::to("/").into_response(),
    }
}

pub(super) async fn submit(
    State(registry): State<Shared>,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Problem> {
    let fields = read_body(body, MAX_FORM_BYTES).await?;
    let next = field(&fields, "next");
    // Anything else could lead to another site.
    let is_ours = next.starts_with("/repos/") && next.bytes().all(|it| it.is_ascii_graphic());
    let next = if is_ours { &next } else { "/" };
    let is_https = headers.get("x-forwarded-proto").is_some_and(|it| it == "https");
    Ok(match &registry.token {
        Some(token) if token.is(field(&fields, "token").trim()) => {
            ([(SET_COOKIE, token.session_cookie(is_https))], Redirect::to(next)).into_response()
        }
        Some(_) => (StatusCode::UNAUTHORIZED, form(next, true).answer(None, false)).into_response(),
        None => Redirect::to(next).into_response(),
    })
}

pub(super) async fn sign_out() -> Response {
    // The pages are never stored, but answers of the API that were opened in the browser may be.
    let headers = [(SET_COOKIE, expired_cookie()), (CLEAR_SITE_DATA, "\"cache\"".to_owned())];
    (headers, Redirect::to("/sign-in")).into_response()
}
