//! The DSSE envelope around an in-toto statement.

use base64::Engine;
use base64::engine::general_purpose::{
    STANDARD, STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT,
};
use serde::{Deserialize, Serialize};
use voicemd_core::Sha256;

use super::{Signer, json};
use crate::key::MAX_SIGNATURES;
use crate::{Error, PublicKey, SigningKey};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";

/// A file such as `PROVENANCE.intoto.jsonl`, which is one line. As DSSE demands, unknown fields are ignored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope {
    payload_type: String,
    payload: String,
    /// None, if there was no key.
    #[serde(default)]
    pub signatures: Vec<Signature>,
}

/// One signature.
#[derive(Clone, Serialize, Deserialize)]
pub struct Signature {
    /// Only a hint: it is not itself signed.
    #[serde(default)]
    pub(crate) keyid: String,
    sig: String,
}

impl Envelope {
    /// The file that holds `statement`, signed.
    pub fn seal(statement: &impl Serialize, signer: Signer<'_>) -> Result<Vec<u8>, Error> {
        let payload = json::compact(statement);
        let sign = |key: &SigningKey| {
            let sig = STANDARD.encode(key.sign(&signed_bytes(&payload))?);
            Ok(Signature { keyid: key.public().id().to_string(), sig })
        };
        let signatures = match signer {
            Signer::Keys(keys) => keys.iter().map(sign).collect::<Result<_, Error>>()?,
            Signer::Copied(signatures) => signatures,
        };
        let payload = STANDARD.encode(&payload);
        let envelope = Self { payload_type: PAYLOAD_TYPE.into(), payload, signatures };
        Ok([json::compact(&envelope), vec![b'\n']].concat())
    }

    /// The envelope, and its payload.
    pub fn open(bytes: &[u8]) -> Result<(Self, Vec<u8>), String> {
        let mut envelope: Self = json::parse(bytes)?;
        if envelope.payload_type != PAYLOAD_TYPE {
            return Err(format!("its payloadType is not {PAYLOAD_TYPE}"));
        }
        if envelope.signatures.len() > MAX_SIGNATURES {
            return Err(format!("it has more than {MAX_SIGNATURES} signatures"));
        }
        let payload = decode(&std::mem::take(&mut envelope.payload));
        Ok((envelope, payload.ok_or("its payload is not base64")?))
    }

    pub(crate) fn is_signed_by(&self, key: &PublicKey, payload: &[u8]) -> bool {
        let message = signed_bytes(payload);
        let signatures = self.signatures.iter().filter_map(|it| decode(&it.sig));
        signatures.into_iter().any(|signature| key.signed(&message, &signature))
    }

    /// Whether a signature claims to be by the key `id`. That proves nothing, but explains a failure.
    pub(crate) fn names(&self, id: Sha256) -> bool {
        self.signatures.iter().any(|signature| signature.keyid == id.to_string())
    }
}

/// A signer may use either alphabet of base64, and the URL-safe one often comes with no padding.
fn decode(text: &str) -> Option<Vec<u8>> {
    STANDARD_PAD_INDIFFERENT.decode(text).or_else(|_| URL_SAFE_PAD_INDIFFERENT.decode(text)).ok()
}

/// DSSE's pre-authentication encoding.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    let head = format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len());
    [head.as_bytes(), payload].concat()
}
