//! An in-toto link for each build: this source went in, and these artifacts came out.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use in_toto::crypto::{HashAlgorithm, HashValue, Signature};
use in_toto::models::{LinkMetadataBuilder, Metablock, MetadataWrapper, VirtualTargetPath};
use serde_json::json;
use voicemd_core::Sha256;
use voicemd_release::authoring::{Build, BuildInfo, Files, is_link, parse};
use voicemd_release::{PublicKey, SigningKey};

/// Each link has the signatures of all `keys`. With no key there are no links.
pub(crate) fn sign(info: &BuildInfo, keys: &[SigningKey]) -> Result<Files> {
    if keys.is_empty() {
        return Ok(Files::new());
    }
    let sign = |build| {
        let metadata = link(info, build)?;
        let message = metadata.to_bytes()?;
        let signatures = keys.iter().map(|key| signature(key, &message)).collect::<Result<_>>()?;
        file(build, &Metablock { signatures, metadata })
    };
    info.builds.iter().map(sign).collect()
}

/// The `in-toto` crate signs only with keys that it holds, and ours may be in a KMS.
fn signature(key: &SigningKey, message: &[u8]) -> Result<Signature> {
    let fields = json!({"keyid": key_id(&key.public()), "sig": hex(&key.sign(message)?)});
    Ok(serde_json::from_value(fields)?)
}

/// in-toto names a key by the digest of this description, in a JSON that leaves line ends as they are.
fn key_id(key: &PublicKey) -> Sha256 {
    let (kind, public, scheme) = match key.as_ed25519() {
        Some(bytes) => ("ed25519", hex(bytes), "ed25519"),
        None => ("ecdsa", pem(key), "ecdsa-sha2-nistp256"),
    };
    Sha256::of(format!(
        r#"{{"keytype":"{kind}","keyval":{{"public":"{public}"}},"scheme":"{scheme}"}}"#
    ))
}

fn pem(key: &PublicKey) -> String {
    // 48 bytes make a line of 64 characters.
    let lines: String = key.to_der().chunks(48).map(|line| STANDARD.encode(line) + "\n").collect();
    format!("-----BEGIN PUBLIC KEY-----\n{lines}-----END PUBLIC KEY-----\n")
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The links that `info` gives, under the signatures that `theirs` have.
pub(crate) fn with_signatures_of(theirs: &Files, info: &BuildInfo) -> Result<Files> {
    #[derive(serde::Deserialize)]
    struct Signed {
        signatures: Vec<Signature>,
    }
    let mut links = Files::new();
    for build in &info.builds {
        let found = theirs.iter().find(|(name, _)| is_link(name) && name.starts_with(&build.name));
        if let Some(Ok(Signed { signatures })) = found.map(|(_, bytes)| parse(bytes)) {
            links.extend([file(build, &Metablock { signatures, metadata: link(info, build)? })?]);
        }
    }
    Ok(links)
}

fn link(info: &BuildInfo, build: &Build) -> Result<MetadataWrapper> {
    let describe = |name: &str, sha256: Sha256| {
        let digest = HashValue::new(<[u8; 32]>::from(sha256).into());
        anyhow::Ok((
            VirtualTargetPath::new(name.into())?,
            HashMap::from([(HashAlgorithm::Sha256, digest)]),
        ))
    };
    let products = build.artifacts.iter().map(|(name, it)| describe(name, it.sha256));
    let link = LinkMetadataBuilder::new()
        .name(build.name.clone())
        .materials(BTreeMap::from([describe("source", info.source_sha256)?]))
        .products(products.collect::<Result<_>>()?)
        .command("cargo xtask release".into())
        // Without one, this crate signs a null that other implementations read as an empty map.
        .env(Some(BTreeMap::new()))
        .build()?;
    Ok(MetadataWrapper::Link(link))
}

/// Named as in-toto looks for it: the step, then the start of the first key's id.
fn file(build: &Build, link: &Metablock) -> Result<(String, Vec<u8>)> {
    let key = link.signatures.first().map(|it| it.key_id().prefix()).unwrap_or_default();
    Ok((format!("{}.{key}.link", build.name), (serde_json::to_string_pretty(link)? + "\n").into()))
}
