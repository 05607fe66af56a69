//! Further artifacts, such as a wheel, that a workspace makes of its programs and its shared libraries.

use std::path::Path;

use anyhow::{Context, Result};

use crate::archive::Entries;

/// How a workspace makes them. They are built twice, compared and recorded, as the programs are.
#[derive(Clone, Copy)]
pub struct Packager {
    /// Whether there are any for this target. If there are, the crates under `libraries` are built.
    pub has_packages_for: fn(&str) -> bool,
    /// Makes them. The same parts must give the same bytes.
    pub pack: fn(&Parts<'_>) -> Result<Vec<Package>>,
}

/// One such artifact.
pub struct Package {
    /// Its name.
    pub file: String,
    /// Its bytes.
    pub content: Vec<u8>,
    /// Those of the workspace's crates that it is built from, for the SBOM.
    pub crates: Vec<String>,
}

/// What one build has made.
#[non_exhaustive]
pub struct Parts<'a> {
    /// The top of the commit's files.
    pub source: &'a Path,
    /// The package whose programs are released.
    pub package: &'a str,
    /// Its version.
    pub version: &'a str,
    /// The crates under `libraries`.
    pub libraries: &'a [String],
    /// Rust's name for the platform.
    pub target: &'a str,
    /// The version of the C library, as BUILD_INFO has it.
    pub c_library: &'a str,
    /// The commit's time, in seconds since 1970.
    pub time: i64,
    /// The licences of all that is linked.
    pub notices: &'a str,
    pub(crate) built: &'a Entries,
}

impl Parts<'_> {
    /// The bytes of the program `name`.
    pub fn program(&self, name: &str) -> Result<&[u8]> {
        self.file(&format!("{name}{}", if self.target.contains("-windows-") { ".exe" } else { "" }))
    }

    /// The bytes of the shared library that `package` builds.
    pub fn library(&self, package: &str) -> Result<&[u8]> {
        let name = package.replace('-', "_");
        self.file(&match self.target {
            target if target.contains("-windows-") => format!("{name}.dll"),
            target if target.contains("-apple-") => format!("lib{name}.dylib"),
            _ => format!("lib{name}.so"),
        })
    }

    fn file(&self, name: &str) -> Result<&[u8]> {
        Ok(&self.built.get(name).with_context(|| format!("the build made no {name}"))?.content)
    }
}
