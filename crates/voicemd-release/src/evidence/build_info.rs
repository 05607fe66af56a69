//! `BUILD_INFO.json`: what was built, from what, and with what.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use voicemd_core::Sha256;

use super::{Files, json};
use crate::names::require_confined;

/// Files by name.
pub(crate) type Digests = BTreeMap<String, Digest>;

/// What is recorded of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Digest {
    /// That of its bytes.
    pub sha256: Sha256,
}

/// The digest of each file.
pub fn digests(files: &Files) -> Digests {
    files.iter().map(|(name, bytes)| (name.clone(), Digest { sha256: Sha256::of(bytes) })).collect()
}

/// What the artifacts are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Programs and their source.
    Release,
    /// Compiled contracts.
    Bundle,
}

/// Something that the artifacts were made with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tool {
    /// What it is called.
    pub name: String,
    /// Its version, as it states it.
    pub version: String,
    /// The digest of a library that is linked statically.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sha256: Option<Sha256>,
}

/// One of the two builds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Build {
    /// The name of its step in the signed links.
    pub name: String,
    /// How it was set apart from the other.
    pub environment: BTreeMap<String, String>,
    /// What it made.
    pub artifacts: Digests,
}

/// The file. docs/evidence.md explains each field.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[expect(missing_docs)]
pub struct BuildInfo {
    pub schema_version: u32,
    pub kind: Kind,
    pub project: String,
    pub package_name: String,
    pub package_version: String,
    pub specification_version: String,
    pub built_at: String,
    pub source_revision: String,
    pub release_revision: String,
    pub source_sha256: Sha256,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    pub toolchain: Vec<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub linker: Option<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub c_library: Option<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flags: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<Build>,
    pub artifacts: Digests,
    pub release_metadata: Digests,
}

impl BuildInfo {
    /// The version that is written, and the newest that is read.
    pub const SCHEMA_VERSION: u32 = 1;

    /// Reads the file, and refuses what no release would say.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let parsed = json::parse::<Self>(bytes);
        let version = match &parsed {
            Ok(info) => Some(info.schema_version),
            Err(_) => voicemd_text::schema_version(bytes).ok(),
        };
        if let Some(version) = version.filter(|it| *it != Self::SCHEMA_VERSION) {
            return Err(format!(
                "its schema_version is {version}; a newer version of this program may read it"
            ));
        }
        let info = parsed?;
        if let Some(odd) =
            [&info.source_revision, &info.release_revision].iter().find(|it| !is_commit_id(it))
        {
            return Err(format!("`{odd}` is not the whole id of a commit"));
        }
        if info.artifacts.is_empty() {
            return Err("it lists no artifact".into());
        }
        info.artifacts.keys().try_for_each(|name| require_confined(name))?;
        Ok(info)
    }
}

pub(crate) fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
}
