//! The npm tarball of the Node.js package, from files that are built already.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use xtask_release::archive::{self, Entry};

/// Where the package's JavaScript, types and manifest are in the source.
const FOLDER: &str = "crates/voicemd-node/package";

/// All that the tarball depends on.
pub(crate) struct Inputs<'a> {
    /// The top of the source tree.
    pub(crate) source: &'a Path,
    /// The shared library that `voicemd-node` builds for `target`.
    pub(crate) addon: &'a [u8],
    pub(crate) licence: &'a [u8],
    /// The licences of all that is linked into the addon.
    pub(crate) notices: &'a [u8],
    pub(crate) version: &'a str,
    /// Rust's name for the platform.
    pub(crate) target: &'a str,
    /// The commit's time, in seconds since 1970.
    pub(crate) time: i64,
}

/// The tarball's name and its bytes, which are the same for the same inputs.
pub(crate) fn tarball(inputs: &Inputs<'_>) -> Result<(String, Vec<u8>)> {
    let Inputs { source, addon, licence, notices, version, target, time } = *inputs;
    let mut entries = archive::read_folder(&source.join(FOLDER))?;
    let written =
        entries.get("package.json").with_context(|| format!("{FOLDER} has no manifest"))?;
    let mut manifest: Map<String, Value> = serde_json::from_slice(&written.content)?;
    let name = manifest.get("name").and_then(Value::as_str).context("the package has no name")?;
    let file = format!("{name}-{version}-{target}.tgz");
    manifest.shift_insert(1, "version".into(), version.into());
    manifest.extend(platform(target)?.map(|(field, value)| (field.into(), json!([value]))));

    let manifest = serde_json::to_string_pretty(&manifest)? + "\n";
    let added = [
        ("package.json", manifest.as_bytes()),
        ("voicemd.node", addon),
        ("LICENSE", licence),
        ("THIRD-PARTY-NOTICES", notices),
    ];
    entries.extend(added.map(|(path, content)| (path.into(), Entry::plain(content))));
    Ok((file, archive::pack("package", &entries, time)?))
}

/// The fields by which npm refuses to install the package where its addon cannot load.
fn platform(target: &str) -> Result<impl Iterator<Item = (&'static str, &'static str)>> {
    let (processor, system) = target.split_once('-').unwrap_or_default();
    let cpu = match processor {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        _ => bail!("npm's name for the processor of {target} is not known; add it here"),
    };
    let (os, libc) = match system {
        "unknown-linux-gnu" => ("linux", Some("glibc")),
        "unknown-linux-musl" => ("linux", Some("musl")),
        "apple-darwin" => ("darwin", None),
        "pc-windows-msvc" | "pc-windows-gnu" => ("win32", None),
        _ => bail!("npm's name for the system of {target} is not known; add it here"),
    };
    Ok([("os", os), ("cpu", cpu)].into_iter().chain(libc.map(|libc| ("libc", libc))))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made(source: &Path, target: &str) -> Result<(String, Vec<u8>)> {
        let (addon, licence, notices) = (b"addon", b"licence", b"notices");
        tarball(&Inputs { source, addon, licence, notices, version: "1.2.3", target, time: 7 })
    }

    #[test]
    fn a_copy_of_the_source_gives_the_same_tarball() -> Result<()> {
        let (source, copy) = (crate::workspace::root(), tempfile::tempdir()?);
        for (path, entry) in archive::read_folder(&source.join(FOLDER))?.iter().rev() {
            crate::workspace::write(&copy.path().join(FOLDER).join(path), &entry.content)?;
        }
        let target = "x86_64-unknown-linux-gnu";
        assert!(made(&source, target)? == made(copy.path(), target)?);
        Ok(())
    }

    #[test]
    fn the_manifest_names_its_version_and_platform() -> Result<()> {
        let source = crate::workspace::root();
        for (target, platform) in [
            ("aarch64-unknown-linux-gnu", json!([["linux"], ["arm64"], ["glibc"]])),
            ("aarch64-apple-darwin", json!([["darwin"], ["arm64"], null])),
            ("x86_64-pc-windows-msvc", json!([["win32"], ["x64"], null])),
        ] {
            let (name, bytes) = made(&source, target)?;
            let entries = archive::unpack(&bytes)?;
            let manifest: Value = serde_json::from_slice(&entries["package/package.json"].content)?;
            assert_eq!(name, format!("voicemd-rs-1.2.3-{target}.tgz"));
            assert_eq!(manifest["version"], "1.2.3");
            assert_eq!(json!([manifest["os"], manifest["cpu"], manifest["libc"]]), platform);
            assert_eq!(entries["package/voicemd.node"].content, b"addon");
        }
        assert!(made(&source, "wasm32-wasip1").is_err());
        Ok(())
    }
}
