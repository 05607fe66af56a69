//! The in-toto Statement v1, with a SLSA v1 predicate.
//!
//! It follows wholly from BUILD_INFO and the links, so the verifier derives it again and compares.
//! That makes its shape part of BUILD_INFO's `schema_version`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use voicemd_core::Sha256;

use super::build_info::{BuildInfo, Digest, Digests, Kind};

pub(super) const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Statement {
    #[serde(rename = "_type")]
    kind: String,
    pub(crate) subject: Vec<Resource>,
    #[serde(rename = "predicateType")]
    predicate_type: String,
    predicate: Value,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Resource {
    pub(crate) name: String,
    pub(crate) digest: Digest,
}

impl Statement {
    /// The signed links.
    pub(crate) fn byproducts(&self) -> Result<Vec<Resource>, String> {
        let listed = self.predicate.pointer("/runDetails/byproducts").unwrap_or(&Value::Null);
        Vec::deserialize(listed).map_err(|error| format!("byproducts: {error}"))
    }

    /// All that it says but for its subjects.
    pub(crate) fn claims(&self) -> Value {
        json!({"_type": self.kind, "predicateType": self.predicate_type, "predicate": self.predicate})
    }
}

pub(super) fn resources(files: &Digests) -> impl Iterator<Item = Resource> {
    files.iter().map(|(name, digest)| Resource { name: name.clone(), digest: *digest })
}

/// `itself` is the name and the digest of the file that holds `info`.
pub(crate) fn statement(info: &BuildInfo, itself: (&str, Sha256), links: &Digests) -> Statement {
    Statement { subject: subjects(info, itself), ..without_subjects(info, links) }
}

/// The artifacts, the SBOM and BUILD_INFO.
pub(super) fn subjects(info: &BuildInfo, itself: (&str, Sha256)) -> Vec<Resource> {
    let itself = Resource { name: itself.0.to_owned(), digest: Digest { sha256: itself.1 } };
    resources(&info.artifacts).chain(resources(&info.release_metadata)).chain([itself]).collect()
}

pub(crate) fn without_subjects(info: &BuildInfo, links: &Digests) -> Statement {
    let kind = match info.kind {
        Kind::Release => "release",
        Kind::Bundle => "bundle",
    };
    let mut external = json!({
        "package": info.package_name,
        "version": info.package_version,
        "revision": info.source_revision,
    });
    let mut internal = json!({"built_at": info.built_at});
    if let Some(target) = &info.target {
        (external["target"], internal["flags"]) = (json!(target), json!(info.flags));
    }
    if let Some(channel) = &info.channel {
        external["channel"] = json!(channel);
    }
    let tools = info.toolchain.iter().chain(&info.linker).chain(&info.c_library);
    let versions: Map<_, _> = tools.map(|it| (it.name.clone(), json!(it.version))).collect();
    let predicate = json!({
        "buildDefinition": {
            "buildType": format!("urn:voicemd:{kind}:v1"),
            "externalParameters": external,
            "internalParameters": internal,
            "resolvedDependencies": [
                {"name": "commit", "digest": {"gitCommit": info.source_revision}},
                {"name": "source snapshot", "digest": {"sha256": info.source_sha256}},
            ],
        },
        "runDetails": {
            "builder": {"id": format!("urn:voicemd:builder:{kind}"), "version": versions},
            "byproducts": resources(links).collect::<Vec<_>>(),
        },
    });
    Statement {
        kind: STATEMENT_TYPE.into(),
        subject: Vec::new(),
        predicate_type: "https://slsa.dev/provenance/v1".into(),
        predicate,
    }
}
