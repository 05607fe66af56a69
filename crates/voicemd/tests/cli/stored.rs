//! What earlier versions wrote still opens. The files in tests/stored are never rewritten.

use crate::providers::AZURE;
use crate::sandbox::{CONTRACT, Sandbox};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stored");

/// The names of the checks that pass, where none may fail.
fn passed(place: &Sandbox, args: &[&str]) -> String {
    let mut command = place.command(env!("CARGO_BIN_EXE_verify-release"));
    let done = command.current_dir(STORED).arg("--key=public.pem").args(args).output().unwrap();
    let text = String::from_utf8(done.stdout).unwrap();
    assert!(done.status.success(), "{text}");
    let names =
        text.lines().filter_map(|line| line.strip_prefix("passed")?.split_whitespace().next());
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_bundle_of_version_1() {
    let repo = Sandbox::repository().write("VOICE.md", "Be brief.\n").commit().clone();
    assert_eq!(
        passed(&repo, &["bundle-1", "--source-root", repo.path(".").to_str().unwrap()]),
        "checksums inventory build_info sbom provenance index signature source contexts"
    );
}

#[test]
fn a_release_of_version_1() {
    let (place, source) = (Sandbox::new(), "tiny-1.0.0-source.tar.gz");
    let mut tar = place.command("tar");
    assert!(
        tar.arg("-xzf").arg(format!("{STORED}/release-1/{source}")).status().unwrap().success()
    );
    let root = place.path("tiny-1.0.0");
    assert_eq!(
        passed(&place, &["release-1", "--only", source, "--source-root", root.to_str().unwrap()]),
        "checksums build_info sbom provenance links signature source source_archive lockfile"
    );
}

#[test]
fn eval_results_of_version_1() {
    let place = Sandbox::repository().write("VOICE.md", CONTRACT).clone();
    place.run("cp", &format!("-r {STORED}/eval-1/. ."));
    place.voicemd("eval score --cases one.jsonl --results results.jsonl").ends(0, "PASS one");
}

#[test]
fn voice_evidence_of_version_1() {
    let run = Sandbox::new().run(AZURE, &format!("verify {STORED}/stand-in-evidence-1"));
    run.ends(0, r#""lane": "transcribe-to-realtime""#);
}

/// Its ids are of the directions that the edits had before prose was read.
#[test]
fn an_approval_of_version_1_covers_its_edits_and_no_others() {
    let stored =
        |name: &str| std::fs::read_to_string(format!("{STORED}/approval-1/{name}")).unwrap();
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", "fail_on: altered\n")
        .write("VOICE.md", stored("base.md"))
        .commit();
    repo.write("VOICE.md", stored("head.md")).voicemd("diff").ends(1, "The gate fails");
    repo.write(".voicemd/approvals/old.yaml", stored("approval.yaml"));
    repo.voicemd("diff").ends(0, "The gate passes");

    // The old rewording is two changes now, and is no approval of its deletion alone.
    for (old, new) in [("300", "900"), ("Weather reports come from the harbour.", "")] {
        repo.write("VOICE.md", stored("head.md").replace(old, new));
        repo.voicemd("diff").ends(1, "1 change to approve");
    }
}

/// It holds blocks of the file's text, where a report now has key paths.
#[test]
fn an_approval_of_version_1_covers_its_edit_to_a_yaml_file_and_no_other() {
    let stored =
        |name| std::fs::read_to_string(format!("{STORED}/yaml-approval-1/{name}")).unwrap();
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", "fail_on: altered\npaths: [a.prompt.yml]\n")
        .write("a.prompt.yml", stored("base.yml"))
        .commit();
    repo.write("a.prompt.yml", stored("head.yml")).voicemd("diff").ends(1, "4 changes to approve");
    repo.write(".voicemd/approvals/old.yaml", stored("approval.yaml"));
    repo.voicemd("diff").ends(0, "The gate passes");

    for (old, new) in [("0.9", "1.9"), ("  temperature", "temperature"), ("user", "system")] {
        repo.write("a.prompt.yml", stored("head.yml").replace(old, new));
        repo.voicemd("diff").ends(1, "The gate fails");
    }
}
