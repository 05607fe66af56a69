//! A secret: as a bearer token, as the cookie that stands for it in a browser, and as a key that signs.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::http::HeaderMap;
use axum::http::header::{AUTHORIZATION, COOKIE};
use hmac::{Hmac, KeyInit, Mac};
use voicemd_core::Sha256;

const COOKIE_NAME: &str = "voicemd_session";
const SESSION: Duration = Duration::from_secs(12 * 60 * 60);

pub(super) struct Secret {
    key: Hmac<sha2::Sha256>,
    /// Its own MAC. Comparing MACs takes the same time whatever was guessed.
    fingerprint: Sha256,
}

impl Secret {
    pub(super) fn new(secret: Vec<u8>) -> Self {
        let key = Hmac::new_from_slice(&secret).expect("HMAC takes a key of any length");
        Self { fingerprint: mac(&key, &secret), key }
    }

    pub(super) fn is(&self, guess: &str) -> bool {
        self.has_signed(guess.as_bytes(), Some(self.fingerprint))
    }

    pub(super) fn has_signed(&self, message: &[u8], signature: Option<Sha256>) -> bool {
        let verify =
            |it: Sha256| self.key.clone().chain_update(message).verify_slice(&<[u8; 32]>::from(it));
        signature.is_some_and(|it| verify(it).is_ok())
    }

    /// Whether the request has this token, or a cookie that it made and that has not run out.
    pub(super) fn admits(&self, headers: &HeaderMap) -> bool {
        let values = |name| headers.get_all(name).iter().filter_map(|it| it.to_str().ok());
        let mut tokens = values(AUTHORIZATION).filter_map(|it| it.split_once(' '));
        let cookies =
            values(COOKIE).flat_map(|it| it.split(';')).filter_map(|it| it.trim().split_once('='));
        let mut sessions = cookies
            .filter(|(name, _)| *name == COOKIE_NAME)
            .filter_map(|(_, it)| it.split_once('.'));
        tokens.any(|(scheme, token)| scheme.eq_ignore_ascii_case("bearer") && self.is(token.trim()))
            || sessions.any(|(end, signature)| {
                end.parse().is_ok_and(|end: u64| end > now().as_secs())
                    && self
                        .has_signed(format!("session {end}").as_bytes(), Sha256::parse(signature))
            })
    }

    /// A Set-Cookie header. It holds no state, so any replica with this token accepts it.
    pub(super) fn session_cookie(&self, is_https: bool) -> String {
        let (age, end) = (SESSION.as_secs(), (now() + SESSION).as_secs());
        let signature = mac(&self.key, format!("session {end}").as_bytes());
        let secure = if is_https { "; Secure" } else { "" };
        format!(
            "{COOKIE_NAME}={end}.{signature}; Max-Age={age}; Path=/; HttpOnly; SameSite=Lax{secure}"
        )
    }
}

pub(super) fn expired_cookie() -> String {
    format!("{COOKIE_NAME}=; Max-Age=0; Path=/; HttpOnly; SameSite=Lax")
}

fn mac(key: &Hmac<sha2::Sha256>, message: &[u8]) -> Sha256 {
    <[u8; 32]>::from(key.clone().chain_update(message).finalize().into_bytes()).into()
}

fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

#[test]
fn a_session_that_has_run_out_or_been_lengthened_is_refused() {
    let secret = Secret::new("token".into());
    let admits = |end: u64, signed_end: u64| {
        let cookie = format!(
            "a=b; {COOKIE_NAME}={end}.{}",
            mac(&secret.key, format!("session {signed_end}").as_bytes())
        );
        secret.admits(&HeaderMap::from_iter([(COOKIE, cookie.parse().unwrap())]))
    };
    let (past, future) = (now().as_secs() - 1, now().as_secs() + 60);
    assert_eq!(
        [admits(future, future), admits(past, past), admits(future, past)],
        [true, false, false]
    );
}
