//! The ways in which a Git host shows that it knows the webhook's secret.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use voicemd_core::Sha256;

use super::auth::Secret;

/// Each one costs a pass over the body. A sender has two while it changes its key.
const MAX_SIGNATURES: usize = 4;

pub(super) enum Proof<'a> {
    /// From GitHub and Gitea: the MAC of the body.
    BodySignature(Sha256),
    /// GitLab's secret token: the secret itself.
    Token(&'a str),
    /// From GitLab's signing token, as in Standard Webhooks. Its age is not checked, since a replay
    /// only causes a fetch.
    MessageSignature { id: &'a str, time: &'a str, mac: Sha256 },
}

impl<'a> Proof<'a> {
    pub(super) fn all_in(headers: &'a HeaderMap) -> Vec<Self> {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let of_body = header("x-hub-signature-256")
            .and_then(|value| Sha256::parse(value.strip_prefix("sha256=")?))
            .map(Self::BodySignature);
        let of_message = |signature: &str| {
            let bytes = STANDARD.decode(signature.strip_prefix("v1,")?).ok()?;
            Some(Self::MessageSignature {
                id: header("webhook-id")?,
                time: header("webhook-timestamp")?,
                mac: <[u8; 32]>::try_from(bytes).ok()?.into(),
            })
        };
        let signatures = header("webhook-signature").unwrap_or_default().split(' ');
        let of_messages = signatures.filter_map(of_message).take(MAX_SIGNATURES);
        let token = header("x-gitlab-token").map(Self::Token);
        of_body.into_iter().chain(token).chain(of_messages).collect()
    }
}

pub(super) struct WebhookSecret {
    text: Secret,
    /// The key that the text spells, if it is `whsec_` and base64.
    signing_key: Option<Secret>,
}

impl WebhookSecret {
    pub(super) fn new(text: String) -> Self {
        let key = text.strip_prefix("whsec_").and_then(|encoded| STANDARD.decode(encoded).ok());
        let signing_key = key.filter(|key| !key.is_empty()).map(Secret::new);
        Self { text: Secret::new(text.into()), signing_key }
    }

    pub(super) fn accepts(&self, proofs: &[Proof<'_>], body: &[u8]) -> bool {
        proofs.iter().any(|proof| match *proof {
            Proof::BodySignature(mac) => self.text.has_signed(body, Some(mac)),
            Proof::Token(token) => self.text.is(token),
            Proof::MessageSignature { id, time, mac } => {
                let message = [format!("{id}.{time}.").as_bytes(), body].concat();
                self.signing_key.as_ref().is_some_and(|key| key.has_signed(&message, Some(mac)))
            }
        })
    }
}
