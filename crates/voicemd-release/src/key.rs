//! Ed25519 keys, as openssl writes them.

use std::path::Path;

use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer};
use voicemd_core::{Content, DiskTree, Sha256, SourceTree};
use voicemd_text::decode;

use crate::Error;

/// The most signatures that evidence may have.
pub(crate) const MAX_SIGNATURES: usize = 16;

/// A private key.
pub struct SigningKey(ed25519_dalek::SigningKey);

/// A public key.
#[derive(Clone, Debug)]
pub struct PublicKey(ed25519_dalek::VerifyingKey);

impl SigningKey {
    /// The key in a PKCS#8 PEM file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        read(path, "private", |pem| DecodePrivateKey::from_pkcs8_pem(pem).ok()).map(Self)
    }

    /// The keys in these files, each once.
    pub fn read_all(paths: impl IntoIterator<Item: AsRef<Path>>) -> Result<Vec<Self>, Error> {
        let mut keys: Vec<Self> = Vec::new();
        for path in paths {
            let key = Self::read(path.as_ref())?;
            if keys.iter().all(|known| known.public().id() != key.public().id()) {
                keys.push(key);
            }
        }
        if keys.len() > MAX_SIGNATURES {
            return Err(Error::request(
                format!("{} keys are too many to verify", keys.len()),
                format!("sign with at most {MAX_SIGNATURES}"),
            ));
        }
        Ok(keys)
    }

    /// `unsigned`, or who signs.
    pub fn describe(keys: &[Self]) -> String {
        let ids: Vec<_> = keys.iter().map(|key| format!("{:.12}", key.public().id())).collect();
        if ids.is_empty() { "unsigned".into() } else { format!("signed by {}", ids.join(" and ")) }
    }

    /// Its public half.
    pub fn public(&self) -> PublicKey {
        PublicKey(self.0.verifying_key())
    }

    /// The seed and the public key, as the `in-toto` crate takes them.
    #[doc(hidden)]
    pub fn to_keypair_bytes(&self) -> [u8; 64] {
        self.0.to_keypair_bytes()
    }

    pub(crate) fn sign(&self, message: &[u8]) -> [u8; 64] {
        self.0.sign(message).to_bytes()
    }
}

impl PublicKey {
    /// The key in a PEM file that starts `BEGIN PUBLIC KEY`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        read(path, "public", |pem| DecodePublicKey::from_public_key_pem(pem).ok()).map(Self)
    }

    /// The SHA-256 of its DER form, which signatures carry as their `keyid`.
    pub fn id(&self) -> Sha256 {
        /// RFC 8410 leaves an Ed25519 key just one encoding: this, and then its 32 bytes.
        const HEADER: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
        Sha256::of([HEADER, self.0.as_bytes()].concat())
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        Signature::from_slice(signature).is_ok_and(|it| self.0.verify_strict(message, &it).is_ok())
    }
}

/// No part of the file reaches the error.
fn read<K>(path: &Path, kind: &'static str, parse: fn(&str) -> Option<K>) -> Result<K, Error> {
    const MAX_KEY_BYTES: usize = 1 << 16;
    let bytes = match DiskTree.read(path, MAX_KEY_BYTES)? {
        Content::Bytes(bytes) => bytes,
        _ => Vec::new(),
    };
    let refuse = |cause| Error::BadKey { path: path.to_owned(), kind, cause };
    let text = decode(&bytes).map_err(|_| refuse("it is not UTF-8"))?;
    // A key that was pasted into a secret or an editor picks up indentation and blank lines.
    let lines = text.split(['\r', '\n']).map(str::trim);
    let pem = lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    parse(&pem).ok_or_else(|| {
        refuse(match kind {
            _ if !pem.contains("-----BEGIN ") => "it has no BEGIN line",
            "public" if pem.contains("PRIVATE KEY") => "it is a private key",
            "private" if pem.contains("PUBLIC KEY") => "it is a public key",
            _ if pem.contains("ENCRYPTED") => {
                "it has a passphrase, which `openssl pkey` can remove"
            }
            _ if pem.contains("OPENSSH") => "it is in OpenSSH's format",
            _ => "it is another kind of key, or damaged",
        })
    })
}
