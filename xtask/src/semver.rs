//! Holds the stable crates to the interface that was released.

mod inline;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::workspace::{cargo, output, read, root, write};
use inline::Docs;

/// The commit of the latest release.
const RELEASED: &str = "274d6a045ff2364b80c043f8ae43d028fa85db2d";
const STABLE: [&str; 4] = ["voicemd-core", "voicemd-git", "voicemd-review", "voicemd-release"];

pub(crate) fn run() -> Result<()> {
    output(Command::new("cargo-semver-checks").arg("--version"))?;
    let scratch = tempfile::tempdir()?;
    let [source, released, current] =
        ["source", "released", "current"].map(|name| scratch.path().join(name));
    export(RELEASED, &source)?;
    document(&source, &released)?;
    document(&root(), &current)?;

    let mut broken = Vec::new();
    for name in STABLE {
        eprintln!("{name}");
        let mut check = Command::new("cargo-semver-checks");
        // "minor" allows additions alone, whatever the two version numbers are.
        check.args(["semver-checks", "--release-type=minor"]);
        check.arg("--baseline-rustdoc").arg(released.join(json_name(name)));
        check.arg("--current-rustdoc").arg(current.join(json_name(name)));
        if !check.status()?.success() {
            broken.push(name);
        }
    }
    ensure!(broken.is_empty(), "the check against {RELEASED:.7} fails for {}", broken.join(", "));
    Ok(())
}

fn export(commit: &str, folder: &Path) -> Result<()> {
    let archive = folder.with_extension("tar");
    let mut git = Command::new("git");
    output(git.current_dir(root()).args(["archive", commit, "--output"]).arg(&archive)).context(
        "cannot read the released commit; in a shallow clone, run `git fetch --unshallow`",
    )?;
    Ok(tar::Archive::new(std::fs::File::open(archive)?).unpack(folder)?)
}

/// Writes rustdoc's JSON for each stable crate of `workspace` into `out`.
fn document(workspace: &Path, out: &Path) -> Result<()> {
    const FLAGS: &str = "-Zunstable-options --output-format=json --cap-lints=allow \
        --document-private-items --document-hidden-items";
    // Both sides build here, so their dependencies are compiled once.
    let target = root().join("target/semver");
    let run = |args: &[&str]| {
        let mut cargo = cargo();
        cargo.current_dir(workspace).stderr(Stdio::inherit()).env("CARGO_TARGET_DIR", &target);
        // The JSON is an unstable feature; cargo-semver-checks turns it on in the same way.
        cargo.env("RUSTC_BOOTSTRAP", "1").env("RUSTDOCFLAGS", FLAGS);
        output(cargo.args(args).args(["--quiet", "--locked"]))
    };
    // Cargo would take what it has built for one side to be the other side's too.
    run(&["clean", "--workspace"])?;
    run(&["clean", "--doc"])?;

    // These are the stable crates, and those of ours from which they could export an item again.
    let selection = STABLE.map(|name| ["--package", name]).concat();
    let tree = run(&[&["tree", "--edges=normal", "--prefix=none"], &selection[..]].concat())?;
    let packages = tree.lines().filter_map(|line| line.split(' ').next());
    let ours: BTreeSet<_> = packages.filter(|name| name.starts_with("voicemd-")).collect();
    let mut doc = vec!["doc", "--lib", "--no-deps"];
    doc.extend(ours.iter().flat_map(|name| ["--package", name]));
    run(&doc)?;

    let load = |name: &str| -> Result<Docs> {
        Ok(serde_json::from_str(&read(&target.join("doc").join(json_name(name)))?)?)
    };
    for name in STABLE {
        let mut docs = load(name)?;
        for other in ours.iter().filter(|other| **other != name) {
            docs.inline(&other.replace('-', "_"), &load(other)?)?;
        }
        write(&out.join(json_name(name)), serde_json::to_vec(&docs)?)?;
    }
    Ok(())
}

fn json_name(package: &str) -> String {
    format!("{}.json", package.replace('-', "_"))
}
