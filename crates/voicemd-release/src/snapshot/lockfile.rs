//! Cargo.lock, as far as an SBOM repeats it.

use serde::Deserialize;
use voicemd_core::Sha256;

/// The packages of a Cargo.lock.
#[derive(Deserialize)]
pub struct Lockfile {
    #[serde(rename = "package")]
    packages: Vec<Locked>,
}

/// One of them.
#[derive(Deserialize)]
pub struct Locked {
    name: String,
    version: String,
    /// That of its archive in a registry.
    pub checksum: Option<Sha256>,
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lockfile {
    /// Reads the file's bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        toml::from_slice(bytes).map_err(|error| format!("Cargo.lock: {}", error.message()))
    }

    /// The package with this name and version.
    pub fn get(&self, name: &str, version: &str) -> Option<&Locked> {
        self.packages.iter().find(|it| it.name == name && it.version == version)
    }
}

impl Locked {
    /// An entry gives the version only where the name alone is ambiguous.
    pub(crate) fn depends_on(&self, other: &Self) -> bool {
        self.dependencies.iter().any(|entry| {
            let mut words = entry.split(' ');
            words.next() == Some(&other.name) && words.next().is_none_or(|it| it == other.version)
        })
    }
}
