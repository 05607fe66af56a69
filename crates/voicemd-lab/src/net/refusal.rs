//! Why a call gave no answer, and whether to make it again.

use std::io::{self, ErrorKind};
use std::time::{Duration, SystemTime};

use ureq::http::{HeaderMap, StatusCode};

use super::Connection;
use crate::error::Error;

/// No one watches a terminal for longer.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub(crate) struct Refusal {
    pub(crate) error: Error,
    pub(crate) retry: Retry,
    /// What the server asked for.
    wait: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Retry {
    /// It would fail again.
    Never,
    /// The server turned it away, and did no work.
    Throttled,
    /// The server failed, perhaps after doing the work.
    Faulty,
    /// The provider's content filter stopped it, which is an answer of a kind.
    Filtered,
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self { error, retry: Retry::Never, wait: None }
    }
}

impl Refusal {
    /// How long to wait after `attempts` failures.
    pub(crate) fn wait(&self, attempts: u32) -> Duration {
        let backoff = Duration::from_millis(250 << attempts.min(7));
        self.wait.unwrap_or_else(|| backoff.mul_f64(0.5 + fastrand::f64() / 2.0))
    }
}

impl Connection {
    /// An answer that is not the one hoped for.
    pub(super) fn refusal(&self, status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Refusal {
        let body = self.parse(body).unwrap_or_default();
        let said = self.quote_error(body.get("error").unwrap_or(&body));
        let wait = retry_after(headers, SystemTime::now());
        let (retry, cure) = match status.as_u16() {
            300..=399 => {
                let cause = format!("the endpoint answered {status}, and redirects are refused");
                return Error::new(cause, "set the address at which the model is served").into();
            }
            // What providers say here tends to quote a part of the key.
            401 | 403 => {
                let cure = match &self.key {
                    Some(key) => format!("check {}, and what it gives access to", key.variable),
                    None => "set VOICEMD_API_KEY, and use an https:// address".to_owned(),
                };
                return Error::new(format!("the endpoint answered {status}"), cure).into();
            }
            400 if said.starts_with("content_filter") => (Retry::Filtered, "reword the prompt"),
            404 if self.key.as_ref().is_some_and(|key| key.variable.starts_with("AZURE_")) => (
                Retry::Never,
                "check the deployment's name, in its flag or its AZURE_OPENAI_*_DEPLOYMENT",
            ),
            404 => (
                Retry::Never,
                "check the name of the model, and the path of the address (often /v1)",
            ),
            429 if said.contains("insufficient_quota") => {
                (Retry::Never, "add quota to the account")
            }
            429 => (Retry::Throttled, "try again later, or with fewer calls at a time"),
            408 | 500 | 502..=504 => (Retry::Faulty, "try again later"),
            _ => (Retry::Never, "check the model and its settings"),
        };
        let mut cause = format!("the endpoint answered {status}");
        cause.extend((!said.is_empty()).then(|| format!(": {said}")));
        let too_long = wait.filter(|it| *it > LONGEST_WAIT);
        cause.extend(too_long.map(|it| format!("; it asks for a wait of {} s", it.as_secs())));
        let retry = if too_long.is_some() { Retry::Never } else { retry };
        Refusal { error: Error::new(cause, cure), retry, wait }
    }

    /// A failure below HTTP.
    pub(super) fn broken(&self, error: &io::Error) -> Refusal {
        let tls = error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>());
        let (cause, cure) = match (error.kind(), tls) {
            (_, Some(error)) => (
                format!("TLS failed: {}", self.quote(&error.to_string())),
                "check the address; to trust a private authority, set SSL_CERT_FILE",
            ),
            (ErrorKind::TimedOut | ErrorKind::WouldBlock, _) => (
                format!("the endpoint did not finish within {} s", self.timeout.as_secs_f64()),
                "try again, or raise the timeout",
            ),
            (
                ErrorKind::UnexpectedEof
                | ErrorKind::ConnectionReset
                | ErrorKind::ConnectionAborted
                | ErrorKind::BrokenPipe,
                _,
            ) => {
                let error = Error::new("the connection was cut before the end", "try again");
                return Refusal { error, retry: Retry::Faulty, wait: None };
            }
            _ => (
                format!("cannot reach the endpoint: {}", self.quote(&error.to_string())),
                "check its address, that the server is running, and HTTPS_PROXY if you have one",
            ),
        };
        Error::new(cause, cure).into()
    }
}

pub(super) fn too_large(bytes: usize) -> Error {
    Error::new(format!("the answer is over {} MiB", bytes >> 20), "ask for a shorter reply")
}

/// Azure's header in milliseconds, or the standard one in seconds or as a date.
fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name, unit: f64| {
        let seconds = text(name)?.parse::<f64>().ok().filter(|it| *it >= 0.0)? * unit;
        Some(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    };
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(text("retry-after")?).ok()?;
        Some(date.duration_since(now).unwrap_or_default())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_retry_after() {
        let now = httpdate::parse_http_date("Thu, 01 Jan 2026 12:00:00 GMT").unwrap();
        for (name, value, milliseconds) in [
            ("retry-after", "2", Some(2_000)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "Thu, 01 Jan 2026 12:00:07 GMT", Some(7_000)),
            ("retry-after", "Thu, 01 Jan 2026 11:00:00 GMT", Some(0)),
            ("retry-after", "-1", None),
            ("retry-after", "soon", None),
        ] {
            let headers = HeaderMap::from_iter([(name.parse().unwrap(), value.parse().unwrap())]);
            assert_eq!(retry_after(&headers, now), milliseconds.map(Duration::from_millis));
        }
    }
}
