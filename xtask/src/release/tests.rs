//! Releases of the tiny workspace, made by the real toolchain.

mod bindings;
mod endorsing;
mod making;
mod tampering;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;
use voicemd_release::authoring::Files;
use voicemd_release::{PublicKey, Status, Verification, VerifyRequest, verify};

use xtask_release::{NotReproduced, Options, archive};

use super::{fixture, run_in};
use crate::repository::Repository;
use crate::workspace::{root, write};

const SOURCE: &str = "tiny-1.0.0-source.tar.gz";
const STEADY: &str = "\"steady\"";

/// One signed release, which the tests share.
struct Made {
    repository: Repository,
    keys: [PathBuf; 2],
    files: Files,
    archive: String,
}

static MADE: LazyLock<Made> = LazyLock::new(|| {
    // A static is never dropped, so its folder lies where `cargo clean` finds it.
    fs::create_dir_all(root().join("target/tmp")).unwrap();
    let folder = tempfile::tempdir_in(root().join("target/tmp")).unwrap().keep();
    let repository = fixture::workspace(&folder.join("clone"), STEADY).unwrap();
    let keys = fixture::keys(&folder, "key").unwrap();
    let options = Options { sign_key: vec![keys[0].clone()], ..Options::default() };
    run_in(&repository.top, &options).unwrap();
    let files = read(&repository.top.join("release/dist"));
    let archive = files.keys().find(|it| it.ends_with("gnu.tar.gz")).unwrap().clone();
    Made { repository, keys, files, archive }
});

fn read(folder: &Path) -> Files {
    let entries = archive::read_folder(folder).unwrap();
    entries.into_iter().map(|(name, entry)| (name, entry.content)).collect()
}

fn lay_out(files: &Files) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, bytes)| write(&folder.path().join(name), bytes).unwrap());
    folder
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap()
}

fn verified(folder: &Path, ask: impl FnOnce(&mut VerifyRequest)) -> Verification {
    let mut request = VerifyRequest::default();
    request.distributions = folder.to_owned();
    ask(&mut request);
    verify(&request).unwrap()
}

fn with_key(request: &mut VerifyRequest) {
    request.key = Some(PublicKey::read(&MADE.keys[1]).unwrap());
}

fn with_source(request: &mut VerifyRequest) {
    request.source_root = Some(MADE.repository.top.clone());
}

/// Each problem, after the name of its check.
fn problems(verification: &Verification) -> String {
    let failed = verification.checks.iter().filter(|it| it.status == Status::Failed);
    let lines =
        failed.flat_map(|it| it.problems.iter().map(|problem| format!("{}: {problem}\n", it.name)));
    let lines: String = lines.collect();
    assert_eq!(verification.passed, lines.is_empty());
    lines
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
