//! A body with its ETag, and the 304 that saves sending it again.

use axum::body::{Body, Bytes};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use voicemd_core::Sha256;

pub(crate) const JSON: &str = "application/json";
pub(crate) const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone)]
pub(crate) struct Answer {
    pub(crate) body: Bytes,
    content_type: &'static str,
    /// From the bytes, since a contract's hash misses the order of its keys.
    etag: HeaderValue,
    is_immutable: bool,
    sha256: Option<HeaderValue>,
}

impl Answer {
    pub(crate) fn new(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        let body = Bytes::from(body.into().into_boxed_slice());
        let etag =
            format!("\"{:.32}\"", Sha256::of(&body)).try_into().expect("digits fit in a header");
        Self { body, content_type, etag, is_immutable: false, sha256: None }
    }

    /// Indented, as the commands print it.
    pub(crate) fn json(value: &impl serde::Serialize) -> Self {
        Self::new(JSON, format!("{:#}\n", serde_json::json!(value)))
    }

    /// Gives it the hash of the context that it was made from. That can move while the body stays,
    /// so a 304 carries it too.
    pub(crate) fn of_context(self, sha256: Option<Sha256>) -> Self {
        Self { sha256: sha256.and_then(|it| it.to_string().try_into().ok()), ..self }
    }

    /// Marks it as never changing, if the request named nothing that can move.
    pub(crate) fn immutable_if(&self, is_immutable: bool) -> Self {
        Self { is_immutable, ..self.clone() }
    }
}

impl IntoResponse for Answer {
    fn into_response(self) -> Response {
        // With no `public`, a shared cache keeps nothing that was asked for with a token.
        let caching = if self.is_immutable { "max-age=31536000, immutable" } else { "no-cache" };
        let mut response = Response::new(Body::from(self.body));
        let headers = response.headers_mut();
        // Leave room for the headers that are added later.
        headers.reserve(12);
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(self.content_type));
        headers.insert(CACHE_CONTROL, HeaderValue::from_static(caching));
        headers.insert(ETAG, self.etag);
        if let Some(sha256) = self.sha256 {
            headers.insert("voicemd-sha256", sha256);
        }
        response
    }
}

/// Turns `response` into a 304 if `known`, the request's If-None-Match, has its ETag.
pub(crate) fn revalidate(known: Option<&HeaderValue>, response: &mut Response) {
    let known = known.and_then(|it| it.to_str().ok()).unwrap_or_default();
    let mut tags = known.split(',').map(|tag| tag.trim().trim_start_matches("W/"));
    if response.status() == StatusCode::OK
        && response
            .headers()
            .get(ETAG)
            .is_some_and(|etag| tags.any(|tag| tag == "*" || tag == etag))
    {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Body::empty();
        response.headers_mut().remove(CONTENT_TYPE);
    }
}
