//! One POST of JSON.

use std::io;
use std::sync::Arc;

use serde_json::Value;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use super::refusal::too_large;
use super::{Connection, Refusal, cryptography};
use crate::Error;

const MAX_ERROR_BYTES: u64 = 64 << 10;

impl Connection {
    /// Sends `body` to `route`, and takes an answer of at most `most` bytes.
    pub(crate) fn post(&self, route: &str, body: &[u8], most: usize) -> Result<Value, Refusal> {
        let refusal = |error| match error {
            ureq::Error::BodyExceedsLimit(_) => too_large(most).into(),
            ureq::Error::Timeout(_) => self.broken(&io::ErrorKind::TimedOut.into()),
            ureq::Error::Rustls(error) => self.broken(&io::Error::other(error)),
            error => self.broken(&error.into_io()),
        };
        let mut request = (self.agent.get_or_init(|| self.new_agent()))
            .post(self.endpoint.url(route))
            .content_type("application/json");
        if let Some((name, value)) = self.key.as_ref().map(|key| key.header()) {
            request = request.header(name, value);
        }
        let (head, mut body) = request.send(body).map_err(refusal)?.into_parts();
        if !head.status.is_success() {
            let said = body.with_config().limit(MAX_ERROR_BYTES).read_to_vec().unwrap_or_default();
            return Err(self.refusal(head.status, &head.headers, &said));
        }
        Ok(self.parse(&body.with_config().limit(most as u64).read_to_vec().map_err(refusal)?)?)
    }

    /// The one choice of a chat completion. Some gateways report an error with the status 200.
    pub(crate) fn sole_choice<'a>(&self, answer: &'a Value) -> Result<&'a Value, Error> {
        match (answer["choices"].as_array().map(Vec::as_slice), &answer["error"]) {
            (Some([choice]), Value::Null) if choice["message"].is_object() => Ok(choice),
            (_, Value::Null) => Err(Error::new(
                "the answer is not a chat completion with one choice",
                "check that the address is that of the API",
            )),
            (_, error) => Err(Error::new(
                format!("the endpoint reported an error: {}", self.quote_error(error)),
                "check the model and its settings",
            )),
        }
    }

    fn new_agent(&self) -> ureq::Agent {
        let roots =
            self.authorities.iter().map(|der| Certificate::from_der(der).to_owned()).collect();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots)))
            .unversioned_rustls_crypto_provider(cryptography());
        ureq::Agent::config_builder()
            .tls_config(tls.build())
            .proxy(self.proxy())
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(self.timeout))
            .user_agent(concat!("voicemd/", env!("CARGO_PKG_VERSION")))
            .accept("application/json")
            .build()
            .new_agent()
    }
}
