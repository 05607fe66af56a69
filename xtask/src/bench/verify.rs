//! `verify-release`, beside `sha256sum -c`.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use xtask_release::Options;

use super::row::{Row, Target};
use super::timing::medians;
use super::{Bench, Times, fixtures};
use crate::release::{fixture, run_in};
use crate::workspace::output;

pub(super) fn rows(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let row = |work, times| Row::new(work, "sha256sum -c", times, Target::Within(1.5));
    Ok(vec![
        row("verify, a release", release(bench, &folder.join("release"))?),
        row("verify, a bundle of 1,000 contracts", bundle(bench, &folder.join("bundle"))?),
    ])
}

/// The tiny workspace, with our own program inside its own, which gives it a real release's size.
fn release(bench: &Bench, folder: &Path) -> Result<Times> {
    let stamp = format!("std::fs::read({:?}).unwrap()", bench.ours);
    let workspace = fixture::workspace(&folder.join("workspace"), &stamp)?;
    let [private, public] = fixture::keys(folder, "key")?;
    let options =
        Options { out: Some(folder.join("out")), sign_key: vec![private], ..Options::default() };
    run_in(&workspace.top, &options)?;
    compare(bench, &folder.join("out"), &public)
}

fn bundle(bench: &Bench, folder: &Path) -> Result<Times> {
    let repository = fixtures::root_edit(&folder.join("contracts"), 1_000)?;
    let [private, public] = fixture::keys(folder, "key")?;
    output(
        repository.command(&bench.ours).args(["bundle", "--out=../out", "--sign-key"]).arg(private),
    )?;
    compare(bench, &folder.join("out"), &public)
}

fn compare(bench: &Bench, release: &Path, key: &Path) -> Result<Times> {
    let mut ours = Command::new(bench.ours.with_file_name("verify-release"));
    let mut theirs = Command::new("sha256sum");
    ours.current_dir(release).arg("--key").arg(key);
    medians([&mut ours, theirs.current_dir(release).args(["-c", "SHA256SUMS"])], 20)
}
