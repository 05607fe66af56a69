//! Ed25519 and ECDSA P-256 keys, as openssl writes them.

mod command;

use std::path::Path;

use ed25519_dalek::pkcs8::{DecodePrivateKey, DecodePublicKey};
use ed25519_dalek::{Signature, Signer, Verifier};
use p256::ecdsa;
use voicemd_core::{Content, DiskTree, Sha256, SourceTree};
use voicemd_text::decode;

pub use command::SignCommand;

use crate::Error;

/// The most signatures that evidence may have.
pub(crate) const MAX_SIGNATURES: usize = 16;

/// A private key, or a command that signs with one.
pub struct SigningKey {
    public: PublicKey,
    private: Private,
}

enum Private {
    Ed25519(Box<ed25519_dalek::SigningKey>),
    P256(Box<ecdsa::SigningKey>),
    Elsewhere(SignCommand),
}

/// A public key.
#[derive(Clone, Debug)]
pub struct PublicKey(Public);

#[derive(Clone, Debug)]
enum Public {
    Ed25519(ed25519_dalek::VerifyingKey),
    P256(ecdsa::VerifyingKey),
}

impl SigningKey {
    /// The key in a PKCS#8 PEM file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        read(path, "private", |pem| {
            let (public, private) = match ed25519_dalek::SigningKey::from_pkcs8_pem(pem) {
                Ok(key) => (Public::Ed25519(key.verifying_key()), Private::Ed25519(Box::new(key))),
                Err(_) => {
                    let key = ecdsa::SigningKey::from_pkcs8_pem(pem).ok()?;
                    (Public::P256(*key.verifying_key()), Private::P256(Box::new(key)))
                }
            };
            Some(Self { public: PublicKey(public), private })
        })
    }

    /// The keys in these files and behind these commands, each once.
    pub fn read_all(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        commands: impl IntoIterator<Item = SignCommand>,
    ) -> Result<Vec<Self>, Error> {
        let elsewhere = commands.into_iter().map(|command| {
            let public = PublicKey::read(&command.public_key)?;
            Ok(Self { public, private: Private::Elsewhere(command) })
        });
        let mut keys: Vec<Self> = Vec::new();
        for key in paths.into_iter().map(|path| Self::read(path.as_ref())).chain(elsewhere) {
            let key = key?;
            if keys.iter().all(|known| known.public.id() != key.public.id()) {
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
        self.public.clone()
    }

    /// The signature of `message`; for a P-256 key, in DER. That of a key in a file is always the same.
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        match &self.private {
            Private::Ed25519(key) => Ok(key.sign(message).to_bytes().into()),
            Private::P256(key) => {
                let signature: ecdsa::Signature = key.sign(message);
                Ok(signature.to_der().as_bytes().into())
            }
            Private::Elsewhere(command) => command.sign(message, &self.public),
        }
    }
}

impl PublicKey {
    /// The key in a PEM file that starts `BEGIN PUBLIC KEY`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let parse = |pem: &str| {
            let ed25519 = DecodePublicKey::from_public_key_pem(pem).map(Public::Ed25519);
            ed25519.or_else(|_| DecodePublicKey::from_public_key_pem(pem).map(Public::P256)).ok()
        };
        read(path, "public", parse).map(Self)
    }

    /// The SHA-256 of its DER form, which signatures carry as their `keyid`.
    pub fn id(&self) -> Sha256 {
        Sha256::of(self.to_der())
    }

    /// Its SubjectPublicKeyInfo. A P-256 point is never compressed, so that one key has one id.
    #[doc(hidden)]
    pub fn to_der(&self) -> Vec<u8> {
        // What RFC 8410 and RFC 5480 put before the key's own bytes.
        const ED25519: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
        const P256: &[u8] = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\
                              \x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";
        match &self.0 {
            Public::Ed25519(key) => [ED25519, key.as_bytes()].concat(),
            Public::P256(key) => [P256, key.to_sec1_point(false).as_bytes()].concat(),
        }
    }

    /// Its own bytes, if it is an Ed25519 key.
    #[doc(hidden)]
    pub fn as_ed25519(&self) -> Option<&[u8; 32]> {
        match &self.0 {
            Public::Ed25519(key) => Some(key.as_bytes()),
            Public::P256(_) => None,
        }
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        match &self.0 {
            Public::Ed25519(key) => Signature::from_slice(signature)
                .is_ok_and(|signature| key.verify_strict(message, &signature).is_ok()),
            Public::P256(key) => ecdsa::Signature::from_der(signature)
                .is_ok_and(|signature| key.verify(message, &signature).is_ok()),
        }
    }

    /// The signatures that `bytes` could be. A token gives ECDSA's two numbers side by side, not in DER.
    fn readings(&self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        match (&self.0, ecdsa::Signature::from_slice(&bytes)) {
            (Public::P256(_), Ok(pair)) => vec![pair.to_der().as_bytes().into(), bytes],
            _ => vec![bytes],
        }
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
            _ if pem.contains("EC PRIVATE KEY") => {
                "it is in SEC1's format, which `openssl pkey` converts"
            }
            _ if pem.contains("OPENSSH") => "it is in OpenSSH's format",
            _ if pem.matches("-----BEGIN ").count() > 1 => {
                "it has several keys, and each needs a file of its own"
            }
            _ if pem.contains("-----END ") && !pem.ends_with("-----") => {
                "it has text after its END line"
            }
            _ => "it is another kind of key, or damaged",
        })
    })
}
