//! The pages for people. They are plain HTML and forms, with no script.
//!
//! maud escapes all that goes into them, and text from a repository also passes through
//! [`parts::text`], which spells out what would hide or reorder it.

mod audit;
mod card;
mod compare;
mod contract;
mod cuts;
mod fleet;
mod frame;
mod overview;
mod parts;
mod picker;
mod renames;
mod side;
mod sign_in;
mod unseen;
mod visit;
mod wording;

use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderValue, StatusCode, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Router};
use maud::html;

use super::Shared;
use super::api::CONTRACT;
use super::api::paging::PAGING;
use super::problem::Problem;
use super::repo::Repo;
use crate::http::answer::Answer;
use crate::http::query::{Parameter, SELECTOR};
use crate::http::routes::Declared;
use frame::{HTML, Page};

type Parameters = &'static [&'static [Parameter]];

const REV: &[Parameter] = &picker::REV.parameters();
const BASE: &[Parameter] = &picker::BASE.parameters();
const HEAD: &[Parameter] = &picker::HEAD.parameters();
const ALL: &[Parameter] = cuts::PARAMETERS;

pub(super) fn router() -> Router<Shared> {
    let taking = |declared: Parameters, handler: MethodRouter<Shared>| {
        handler.layer(Extension(Declared(declared)))
    };
    let asset = |content_type, text: &str| {
        let answer = Answer::new(content_type, text);
        get(async move || answer)
    };
    let agent: Parameters = &[CONTRACT, REV, SELECTOR, contract::PARAMETERS, ALL];
    let comparison: Parameters =
        &[BASE, HEAD, compare::PARAMETERS, CONTRACT, SELECTOR, PAGING, ALL];
    Router::new()
        .route("/", get(index))
        .route("/repos/{repo}", taking(&[overview::PARAMETERS, PAGING, ALL], get(overview::show)))
        .route("/repos/{repo}/contract", taking(agent, get(contract::show).post(contract::lint)))
        .route("/repos/{repo}/prompt.txt", taking(agent, get(contract::download)))
        .route("/repos/{repo}/compare", taking(comparison, get(compare::show)))
        .route(
            "/repos/{repo}/audit",
            taking(&[audit::PARAMETERS, CONTRACT, PAGING], get(audit::show)),
        )
        .route(
            "/repos/{repo}/fleet",
            taking(&[super::api::REV, super::fleet::PARAMETERS, PAGING], get(fleet::show)),
        )
        .route("/sign-in", get(sign_in::show).post(sign_in::submit))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/style.css", asset("text/css; charset=utf-8", include_str!("pages/style.css")))
        .route("/icon.svg", asset("image/svg+xml", include_str!("pages/icon.svg")))
}

pub(super) fn is_page(path: &str) -> bool {
    matches!(path.trim_end_matches('/'), "" | "/sign-in" | "/sign-out" | "/repos")
        || path.starts_with("/repos/")
}

/// For an address that has no route: the way to the page that it stands for, if it only has a slash too many.
pub(super) fn without_last_slash(uri: &Uri) -> Option<Redirect> {
    let path = match uri.path().trim_end_matches('/') {
        "" | "/repos" => "/",
        path => path,
    };
    let query = String::from_iter(uri.query().map(|query| format!("?{query}")));
    (is_page(path) && path != uri.path() && query.is_ascii() && path.is_ascii())
        .then(|| Redirect::permanent(&format!("{path}{query}")))
}

async fn index(State(registry): State<Shared>) -> Response {
    if let [only] = Vec::from_iter(registry.repos.keys())[..] {
        return Redirect::to(&format!("/repos/{only}")).into_response();
    }
    let main = html! {
        h1 { "Repositories" }
        ul.cards {
            @for (name, repo) in &registry.repos {
                li.card {
                    h2 { a href={ "/repos/" (name) } { (name) } }
                    @if !repo.is_ready() { (parts::badge("bad", "not fetched yet")) }
                    @if repo.has_lost_channels() { (parts::badge("warn", "channels are lost")) }
                    @else if repo.stale_seconds().is_some() { (parts::badge("warn", "remote is down")) }
                }
            }
        }
    };
    Page::new("Repositories", main).answer(None, registry.token.is_some()).into_response()
}

/// The last step of every page. A problem becomes a page, with the navigation of `repo`; whoever lacks
/// the token gets the form that asks for it, at the same address.
pub(super) fn finish(
    mut response: Response,
    uri: &Uri,
    repo: Option<&Repo>,
    is_guarded: bool,
    is_admitted: bool,
) -> Response {
    // Back must not show a page once its reader has signed out.
    if is_guarded {
        response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    }
    let Some(problem) = response.extensions().get::<Problem>() else { return response };
    let page = match response.status() {
        StatusCode::UNAUTHORIZED => {
            sign_in::form(uri.path_and_query().map_or("/", |all| all.as_str()), false)
        }
        _ => {
            let main = html! { h1 { (problem.title) } (parts::problem(problem)) p { a href="/" { "Back to the start" } } };
            Page::new(problem.title, main)
        }
    };
    in_place_of(response, page.answer(repo, is_guarded && is_admitted))
}

/// `page`, with the status and the headers of a problem's `response`.
fn in_place_of(mut response: Response, page: Answer) -> Response {
    response.extensions_mut().remove::<Problem>();
    *response.body_mut() = page.body.into();
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(HTML));
    response.headers_mut().remove(CONTENT_LENGTH);
    response
}
