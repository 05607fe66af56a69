//! Evidence, and the other files that the programs read.

use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use voicemd_core::Sha256;
use voicemd_lab::azure::{self, Dictation, Pacing};
use voicemd_lab::{EnvFile, Environment};
use voicemd_release::{PublicKey, Status, VerifyRequest, verify};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/voicemd/tests/stored");
const STANDING: &str = "STANDING.intoto.jsonl";

/// The first line names a stored file, and the rest edits it; or a kind of file, and the rest is one.
/// Signed evidence that has been edited does not verify.
pub fn evidence(bytes: &[u8]) {
    let Some(end) = bytes.iter().position(|byte| *byte == b'\n') else { return };
    let (name, content) = (String::from_utf8_lossy(&bytes[..end]), &bytes[end + 1..]);
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("file");
    match &*name {
        "SHA256SUMS"
        | "BUILD_INFO.json"
        | "SBOM.spdx.json"
        | "PROVENANCE.intoto.jsonl"
        | "index.json" => bundle(scratch.path(), &name, content),
        STANDING => standing(scratch.path(), content),
        "endorsement" => endorsement(scratch.path(), content),
        "manifest.json" => {
            copy(&Path::new(STORED).join("stand-in-evidence-1"), scratch.path());
            let manifest = scratch.path().join(&*name);
            fs::write(&manifest, edited(&fs::read(&manifest).unwrap(), content)).unwrap();
            _ = azure::verify(scratch.path());
        }
        "wav" => {
            fs::write(&file, content).unwrap();
            let pacing =
                Pacing { pace_realtime: false, commit_seconds: 1.0, flush_silence_ms: 100 };
            _ = Dictation::read(&file, None, "medium", pacing);
        }
        "env" => {
            fs::write(&file, content).unwrap();
            _ = Environment::new([], EnvFile::Named(&file));
        }
        _ => {}
    }
}

/// Each edit is an offset in two bytes, how many bytes to delete there, and what to insert. 0xff ends it.
fn edited(original: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for edit in edits.split(|byte| *byte == 0xff) {
        if let [high, low, deleted, inserted @ ..] = edit {
            let start = usize::from(u16::from_be_bytes([*high, *low])) % (bytes.len() + 1);
            let end = bytes.len().min(start + usize::from(*deleted));
            bytes.splice(start..end, inserted.iter().copied());
        }
    }
    bytes
}

fn bundle(folder: &Path, name: &str, edits: &[u8]) {
    copy(&Path::new(STORED).join("bundle-1"), folder);
    let original = fs::read(folder.join(name)).unwrap();
    let content = edited(&original, edits);
    // A forger would mend the checksums.
    let [old, new] = [&original, &content].map(|it| Sha256::of(it).to_string());
    let sums = fs::read_to_string(folder.join("SHA256SUMS")).unwrap().replace(&old, &new);
    fs::write(folder.join("SHA256SUMS"), sums).unwrap();
    fs::write(folder.join(name), &content).unwrap();

    let mut request = VerifyRequest::default();
    request.distributions = folder.to_owned();
    request.key = Some(PublicKey::read(&PathBuf::from(STORED).join("public.pem")).unwrap());
    let passes = verify(&request).is_ok_and(|it| it.passed);
    let is_signed = !matches!(name, "SHA256SUMS" | "PROVENANCE.intoto.jsonl");
    assert!(if content == original { passes } else { !(passes && is_signed) });
}

/// Edits the statement inside an envelope, since few edits of base64 reach its parser. Says whether it is still the same.
fn edit_statement(file: &Path, edits: &[u8]) -> bool {
    let mut envelope: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let original = STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
    let statement = edited(&original, edits);
    envelope["payload"] = STANDARD.encode(&statement).into();
    fs::write(file, format!("{envelope}\n")).unwrap();
    statement == original
}

fn standing(folder: &Path, edits: &[u8]) {
    copy(&Path::new(STORED).join("approved-bundle-1"), folder);
    let is_intact = edit_statement(&folder.join(STANDING), edits);
    let mut request = VerifyRequest::default();
    request.distributions = folder.to_owned();
    request.key = Some(PublicKey::read(&Path::new(STORED).join("public-p256.pem")).unwrap());
    request.require_approved = true;
    let checks = verify(&request).unwrap().checks;
    for name in ["standing", "approved"] {
        let check = checks.iter().find(|check| check.name == name).unwrap();
        assert_eq!(check.status == Status::Passed, is_intact, "{name}");
    }
}

fn endorsement(folder: &Path, edits: &[u8]) {
    let stored = Path::new(STORED);
    copy(&stored.join("endorsement-1"), folder);
    let file = fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let is_intact = edit_statement(&file, edits);
    copy(&stored.join("release-1"), folder);

    let mut request = VerifyRequest::default();
    request.distributions = folder.to_owned();
    request.only = vec!["tiny-1.0.0-source.tar.gz".into()];
    let keys = ["public.pem", "public-rebuilder.pem"];
    request.keys = keys.map(|name| PublicKey::read(&stored.join(name)).unwrap()).into();
    request.threshold = Some(2);
    assert_eq!(verify(&request).unwrap().passed, is_intact);
}

fn copy(from: &Path, to: &Path) {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            fs::create_dir(&target).unwrap();
            copy(&entry.path(), &target);
        } else {
            // `fs::copy` fails when the fuzzer's timer interrupts it.
            fs::write(target, fs::read(entry.path()).unwrap()).unwrap();
        }
    }
}
