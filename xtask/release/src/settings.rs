//! What the commit itself says about its release.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::export::Export;
use crate::toolchain::Product;

const TABLE: &str = "[workspace.metadata.xtask-release]";
const USUAL_FILES: [&str; 5] = ["COPYING", "LICEN", "NOTICE", "README", "UNLICENSE"];

/// `[workspace.metadata.xtask-release]` in Cargo.toml. release/library.md explains each key.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Table {
    project: Option<String>,
    package: Option<String>,
    rust: Option<String>,
    files: Option<Vec<String>>,
    features: Vec<String>,
    manual: Vec<String>,
    rustflags: BTreeMap<String, Vec<String>>,
    shared_c_library: bool,
    libraries: Vec<String>,
    image: Option<String>,
    specification_version: String,
    #[serde(flatten)]
    unknown: BTreeMap<String, Value>,
}

/// The same, with the defaults filled in.
pub(crate) struct Settings {
    pub(crate) project: String,
    /// Every program of this package is shipped.
    pub(crate) package: String,
    /// The compiler's version.
    pub(crate) rust: String,
    /// Tracked files to pack beside the programs.
    pub(crate) files: Vec<String>,
    pub(crate) features: Vec<String>,
    /// A program and its flags, if there is one that writes man pages and completions into a folder.
    pub(crate) manual: Vec<String>,
    /// By target.
    pub(crate) rustflags: BTreeMap<String, Vec<String>>,
    pub(crate) shared_c_library: bool,
    /// Crates that each build one shared library, for a [`Packager`](crate::Packager).
    pub(crate) libraries: Vec<String>,
    /// The container in which the published releases are built.
    pub(crate) image: Option<String>,
    pub(crate) specification_version: String,
}

impl Settings {
    /// The crates that Cargo is asked for.
    pub(crate) fn packages(&self, product: Product) -> &[String] {
        match product {
            Product::Programs => std::slice::from_ref(&self.package),
            Product::Libraries => &self.libraries,
        }
    }

    pub(crate) fn of(export: &Export) -> Result<Self> {
        export.file("Cargo.lock").context("commit Cargo.lock, which pins what is built")?;
        let manifest = read(export, "Cargo.toml")?;
        let members = manifest["workspace"]["members"].as_array().into_iter().flatten();
        let is_left_out = |member: &&str| member.split('/').next() == Some("release");
        if let Some(member) = members.filter_map(Value::as_str).find(is_left_out) {
            anyhow::bail!(
                "the member {member} cannot be built, since release/ is no part of a release's source; move it"
            );
        }
        let table =
            Option::<Table>::deserialize(&manifest["workspace"]["metadata"]["xtask-release"]);
        let table = table.with_context(|| format!("in Cargo.toml, {TABLE}"))?.unwrap_or_default();
        if let Some(key) = table.unknown.keys().next() {
            anyhow::bail!("{TABLE} in Cargo.toml has no key `{key}`; check its spelling");
        }
        let package = table.package.or(manifest["package"]["name"].as_str().map(str::to_owned));
        let package = package.with_context(|| {
            format!("name the package to release as `package`, under {TABLE} in Cargo.toml")
        })?;
        let is_usual = |path: &&String| {
            !path.contains('/')
                && USUAL_FILES.iter().any(|start| path.to_uppercase().starts_with(start))
        };
        Ok(Self {
            project: table.project.unwrap_or_else(|| package.clone()),
            package,
            rust: compiler(export, table.rust)?,
            files: table
                .files
                .unwrap_or_else(|| export.files.keys().filter(is_usual).cloned().collect()),
            features: table.features,
            manual: table.manual,
            rustflags: table.rustflags,
            shared_c_library: table.shared_c_library,
            libraries: table.libraries,
            image: table.image,
            specification_version: table.specification_version,
        })
    }
}

/// The version that is `stated`, or else that in rust-toolchain.toml.
fn compiler(export: &Export, stated: Option<String>) -> Result<String> {
    let mut version = stated;
    if version.is_none() && export.files.contains_key("rust-toolchain.toml") {
        let pin = read(export, "rust-toolchain.toml")?;
        version = pin["toolchain"]["channel"].as_str().map(str::to_owned);
    }
    version.filter(|version| cargo_metadata::semver::Version::parse(version).is_ok()).with_context(|| {
        format!("rust-toolchain.toml, or `rust` under {TABLE} in Cargo.toml, must pin one version, such as 1.95.0")
    })
}

fn read(export: &Export, path: &str) -> Result<Value> {
    toml::from_slice(export.file(path)?).with_context(|| format!("cannot read {path}"))
}
