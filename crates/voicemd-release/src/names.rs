//! What the files of a release are called.

use voicemd_core::{RepoPath, Sha256};

const CHECKSUMS: &str = "SHA256SUMS";
const BUILD_INFO: &str = "BUILD_INFO.json";
const SBOM: &str = "SBOM.spdx.json";
const PROVENANCE: &str = "PROVENANCE.intoto.jsonl";
const ENDORSEMENT: &str = ".endorsement.intoto";

/// The names of the four evidence files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Names {
    /// Empty, or a target and a hyphen where several targets share a download page.
    pub prefix: String,
    /// `SHA256SUMS`.
    pub checksums: String,
    /// `BUILD_INFO.json`.
    pub build_info: String,
    /// `SBOM.spdx.json`.
    pub sbom: String,
    /// `PROVENANCE.intoto.jsonl`.
    pub provenance: String,
}

impl Names {
    /// The four names after `prefix`.
    pub fn new(prefix: &str) -> Self {
        let [checksums, build_info, sbom, provenance] =
            [CHECKSUMS, BUILD_INFO, SBOM, PROVENANCE].map(|name| format!("{prefix}{name}"));
        Self { prefix: prefix.to_owned(), checksums, build_info, sbom, provenance }
    }

    /// The sets of evidence in a folder with these files. One without a prefix stands alone.
    pub fn among<'a>(files: impl IntoIterator<Item = &'a str>) -> Vec<Self> {
        let prefixes = files.into_iter().filter_map(|name| name.strip_suffix(BUILD_INFO));
        let mut sets: Vec<_> = prefixes.filter(|it| !it.contains('/')).map(Self::new).collect();
        sets.sort();
        if sets.first().is_none_or(|first| first.prefix.is_empty()) {
            return vec![Self::new("")];
        }
        sets
    }

    /// The name of the endorsement by the key with this id.
    pub(crate) fn endorsement(&self, key: Sha256) -> String {
        format!("{}{key:.12}{ENDORSEMENT}.jsonl", self.prefix)
    }

    /// Whether `name` is that of an endorsement of this release. Its rebuilder or a browser may have renamed it.
    pub fn is_endorsement(&self, name: &str) -> bool {
        name.starts_with(&self.prefix) && name.contains(ENDORSEMENT) && !name.contains('/')
    }

    pub(crate) fn all(&self) -> [&str; 4] {
        [&self.checksums, &self.build_info, &self.sbom, &self.provenance]
    }
}

/// Whether `name` is that of an in-toto link.
pub fn is_link(name: &str) -> bool {
    name.ends_with(".link") && !name.contains('/')
}

/// Whether `name` is `place`, or lies in that folder.
pub(crate) fn is_within(name: &str, place: &str) -> bool {
    name.strip_prefix(place).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The folder inside the source archive, and the archive's name.
pub fn source_archive(package: &str, version: &str) -> (String, String) {
    (format!("{package}-{version}"), format!("{package}-{version}-source.tar.gz"))
}

/// Refuses a name that could lead out of its folder on any system, or that has a second spelling.
pub(crate) fn require_confined(name: &str) -> Result<(), String> {
    let is_odd = |c: char| c.is_control() || matches!(c, '\\' | ':');
    if RepoPath::is_below_top(name.as_bytes()) && !name.contains(is_odd) {
        Ok(())
    } else {
        Err(format!("`{name}` is not a plain name inside the folder"))
    }
}
