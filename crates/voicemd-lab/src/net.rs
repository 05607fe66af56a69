//! The only code that touches the network, or a key.
//!
//! A [`Connection`] sends its key over TLS alone, follows no redirect, and bounds each answer in size
//! and time. Whatever a provider says passes through it, and comes out without the key.

mod endpoint;
mod http;
mod refusal;
mod socket;
mod tunnel;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use serde_json::Value;
use ureq::http::HeaderValue;

pub(crate) use endpoint::Endpoint;
pub(crate) use refusal::{Refusal, Retry};
pub(crate) use socket::Socket;

use crate::error::{Error, Result};
use crate::{Environment, Setting};

/// A shorter key is a placeholder, and would be found in ordinary words.
const MIN_SECRET_BYTES: usize = 8;

/// A credential. It cannot be printed.
pub(crate) struct Key {
    secret: String,
    variable: String,
    header: Header,
}

/// How a provider takes its key.
#[derive(Clone, Copy)]
pub(crate) enum Header {
    Bearer,
    ApiKey,
}

impl Key {
    pub(crate) fn from(
        environment: &Environment,
        variable: &str,
        header: Header,
    ) -> Result<Option<Self>> {
        let Some(secret) = environment.get(variable) else { return Ok(None) };
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::new(
                format!("{variable} has a space, or a character that no key has"),
                "copy the key again, with nothing around it",
            ));
        }
        Ok(Some(Self { secret: secret.to_owned(), variable: variable.to_owned(), header }))
    }

    fn header(&self) -> (&'static str, HeaderValue) {
        let (name, scheme) = match self.header {
            Header::Bearer => ("authorization", "Bearer "),
            Header::ApiKey => ("api-key", ""),
        };
        let mut value = HeaderValue::try_from(format!("{scheme}{}", self.secret))
            .expect("a key is printable ASCII");
        value.set_sensitive(true);
        (name, value)
    }
}

pub(crate) struct Connection {
    pub(crate) endpoint: Endpoint,
    key: Option<Key>,
    timeout: Duration,
    authorities: Vec<CertificateDer<'static>>,
    agent: OnceLock<ureq::Agent>,
}

impl Connection {
    pub(crate) fn new(endpoint: Endpoint, key: Option<Key>, timeout: Duration) -> Result<Self> {
        match &key {
            Some(Key { variable, .. }) if !endpoint.is_secure => Err(Error::new(
                format!("{variable} is set, and a key is never sent over plain HTTP"),
                format!("use an https:// address, or unset {variable}"),
            )),
            _ => {
                let authorities = if endpoint.is_secure { authorities()? } else { Vec::new() };
                Ok(Self { endpoint, key, timeout, authorities, agent: OnceLock::new() })
            }
        }
    }

    /// `text` without the key. Text that came in pieces needs this again once it is joined.
    pub(crate) fn scrub(&self, text: &str) -> String {
        self.secret().map_or(text.to_owned(), |secret| text.replace(secret, "[key]"))
    }

    fn secret(&self) -> Option<&str> {
        self.key.as_ref().map(|key| key.secret.as_str()).filter(|it| it.len() >= MIN_SECRET_BYTES)
    }

    /// Someone else's words about a failure: short, and without the key or the host.
    pub(crate) fn quote(&self, words: &str) -> String {
        let key = self.key.as_ref().map(|key| key.secret.as_str());
        let words = key.map_or(words.to_owned(), |key| words.replace(key, "[key]"));
        let words = words.replace(&self.endpoint.host, "[endpoint]");
        words.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(500).collect()
    }

    /// The code and the message of a provider's `error`.
    pub(crate) fn quote_error(&self, error: &Value) -> String {
        let code = error["code"].as_str().or(error["type"].as_str());
        let parts = [code, error["message"].as_str(), error.as_str()];
        self.quote(&parts.into_iter().flatten().collect::<Vec<_>>().join(": "))
    }

    fn parse(&self, bytes: &[u8]) -> Result<Value> {
        let mut value = serde_json::from_slice(bytes).map_err(|_| {
            Error::new("the answer is not JSON", "check that the address is that of the API")
        })?;
        self.scrub_all(&mut value);
        Ok(value)
    }

    fn scrub_all(&self, value: &mut Value) {
        let has_key = |text: &str| self.secret().is_some_and(|secret| text.contains(secret));
        match value {
            Value::String(text) if has_key(text) => *text = self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|it| self.scrub_all(it)),
            Value::Object(entries) => {
                entries.retain(|name, _| !has_key(name));
                entries.values_mut().for_each(|it| self.scrub_all(it));
            }
            _ => {}
        }
    }

    /// The proxy that the usual variables name, unless the endpoint is this machine or exempt.
    fn proxy(&self) -> Option<ureq::Proxy> {
        let uri = self.endpoint.url("").parse().ok().filter(|_| !self.endpoint.is_loopback())?;
        ureq::Proxy::try_from_env().filter(|proxy| !proxy.is_no_proxy(&uri))
    }
}

/// The system's authorities, or those that `SSL_CERT_FILE` and `SSL_CERT_DIR` name.
fn authorities() -> Result<Vec<CertificateDer<'static>>> {
    let loaded = rustls_native_certs::load_native_certs();
    if !loaded.certs.is_empty() {
        return Ok(loaded.certs);
    }
    let why = loaded.errors.first().map(|it| format!(": {it}")).unwrap_or_default();
    Err(Error::new(
        format!("there is no certificate authority to trust{why}"),
        "point SSL_CERT_FILE at a PEM file, or unset it and install ca-certificates",
    ))
}

#[expect(
    deprecated,
    reason = "ring has no post-quantum key exchange, but is small and builds in seconds"
)]
fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// A time limit that a user gave.
pub(crate) fn timeout(seconds: f64, most: f64, setting: Setting) -> Result<Duration> {
    let duration = Duration::try_from_secs_f64(seconds).ok();
    duration.filter(|it| !it.is_zero() && seconds <= most).ok_or_else(|| {
        setting.out_of_range(format!("more than 0 seconds, and at most {most}")).into()
    })
}
