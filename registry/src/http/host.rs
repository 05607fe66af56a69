//! A page on another site can point its own name at 127.0.0.1, and then read a server there as its
//! own. The Host header gives that away.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::header::HOST;
use axum::http::uri::Authority;

/// Whether the request is addressed to this machine, or to one of the `allowed` names.
pub(crate) fn is_local(request: &Request, allowed: &[String]) -> bool {
    let is_ours = |authority: &Authority| {
        let host = authority.host().trim_matches(['[', ']']);
        !authority.as_str().contains('@')
            && (host.eq_ignore_ascii_case("localhost")
                || host.parse::<IpAddr>().is_ok_and(|it| it.is_loopback())
                || allowed.iter().any(|name| name.eq_ignore_ascii_case(host)))
    };
    let mut headers = request.headers().get_all(HOST).iter().peekable();
    headers.peek().is_some()
        && headers.all(|it| Authority::try_from(it.as_bytes()).is_ok_and(|it| is_ours(&it)))
        && request.uri().authority().is_none_or(is_ours)
}
