//! What our own release adds to the library's: the wheel and the npm tarball.

pub(crate) mod fixture;
#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, bail};
use xtask_release::{Options, Package, Packager, Parts};

use crate::packages::{node, python};

pub(crate) const PACKAGER: Packager =
    Packager { has_packages_for: |target| python_platform(target, "0.0").is_some(), pack };

/// Releases the repository that `folder` is in.
pub(crate) fn run_in(folder: &Path, options: &Options) -> Result<()> {
    xtask_release::run_in(folder, options, Some(PACKAGER)).map(drop)
}

fn pack(parts: &Parts<'_>) -> Result<Vec<Package>> {
    let Parts { source, package, version, target, time, .. } = *parts;
    let (for_python, for_node) = match parts.libraries {
        [] => return Ok(Vec::new()),
        [for_python, for_node] => (for_python, for_node),
        _ => bail!("`libraries` must name the crate for Python, and then that for Node.js"),
    };
    let platform =
        &python_platform(target, parts.c_library).context("no wheel is for this platform")?;
    let (licence, notices) = (&std::fs::read(source.join("LICENSE"))?, parts.notices.as_bytes());
    let (program, extension, addon) =
        (parts.program(package)?, parts.library(for_python)?, parts.library(for_node)?);
    let wheel =
        python::Inputs { source, extension, program, licence, notices, version, platform, time };
    let tarball = node::Inputs { source, addon, licence, notices, version, target, time };
    let packed = |(file, content), crates| Package { file, content, crates };
    Ok(vec![
        packed(python::wheel(&wheel)?, vec![package.to_owned(), for_python.clone()]),
        packed(node::tarball(&tarball)?, vec![for_node.clone()]),
    ])
}

/// The oldest system on which pip may install the wheel. On Linux that is one with the builder's
/// glibc, and on macOS the oldest that rustc builds for. Other targets get no packages.
fn python_platform(target: &str, c_library: &str) -> Option<String> {
    Some(match target.split_once('-')? {
        (processor @ ("x86_64" | "aarch64"), "unknown-linux-gnu") => {
            let mut numbers = c_library.split(['.', '-']);
            format!("manylinux_{}_{}_{processor}", numbers.next()?, numbers.next()?)
        }
        ("x86_64", "apple-darwin") => "macosx_10_12_x86_64".into(),
        ("aarch64", "apple-darwin") => "macosx_11_0_arm64".into(),
        ("x86_64", "pc-windows-msvc") => "win_amd64".into(),
        ("aarch64", "pc-windows-msvc") => "win_arm64".into(),
        _ => return None,
    })
}
