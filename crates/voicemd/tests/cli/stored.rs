//! What earlier versions wrote still opens. The files in tests/stored are never rewritten.

use serde_json::Value;
use voicemd_core::Sha256;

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
fn a_bundle_of_version_1_is_served_and_is_not_approved() {
    let (place, flags) = (Sandbox::new(), format!("{STORED}/bundle-1 --key {STORED}/public.pem"));
    let answer = place.serve(&format!("serve --bundle {flags}")).json("/v1/voice/prompt");
    assert_eq!(answer.get("approved"), Some(&Value::Null));
    place
        .run(env!("CARGO_BIN_EXE_verify-release"), &format!("{flags} --require-approved"))
        .ends(1, "it is no bundle of a channel");
}

#[test]
fn a_bundle_with_a_statement_of_version_1() {
    let args =
        ["approved-bundle-1", "--key=public-p256.pem", "--threshold=1", "--require-approved"];
    assert_eq!(
        passed(&Sandbox::new(), &args),
        "checksums inventory build_info sbom provenance index signature standing approved"
    );
}

/// Another DSSE tool may write the same envelope in its own way.
#[test]
fn an_envelope_verifies_in_url_safe_base64_and_with_unknown_fields() {
    let (place, name) = (Sandbox::new(), "PROVENANCE.intoto.jsonl");
    place.run("cp", &format!("-r {STORED}/bundle-1/. ."));
    let (original, sums) = (place.read(name), place.read("SHA256SUMS"));
    let verify = |envelope: &Value| {
        let text = format!("{envelope}\n");
        let [old, new] = [&original, &text].map(|text| Sha256::of(text).to_string());
        place.write(name, text).write("SHA256SUMS", sums.replace(&old, &new));
        place.run(env!("CARGO_BIN_EXE_verify-release"), &format!(". --key {STORED}/public.pem"))
    };
    let mut envelope: Value = serde_json::from_str(&original).unwrap();
    envelope["note"] = "Signed elsewhere.".into();
    envelope["signatures"][0]["cert"] = "".into();
    verify(&envelope).ends(0, "signed the provenance");

    assert!(envelope["signatures"][0]["sig"].as_str().unwrap().contains(['+', '/']));
    for (old, new) in [("+", "-"), ("/", "_"), ("=", "")] {
        for field in ["/payload", "/signatures/0/sig"] {
            let text = envelope.pointer_mut(field).unwrap();
            *text = text.as_str().unwrap().replace(old, new).into();
        }
    }
    verify(&envelope).ends(0, "signed the provenance");
    envelope["signatures"][0]["sig"] = format!("{}w", "_".repeat(85)).into();
    verify(&envelope).ends(1, "is not what this key signed");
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
fn an_endorsement_of_version_1() {
    let place = Sandbox::new();
    for folder in ["release-1", "endorsement-1"] {
        for file in std::fs::read_dir(format!("{STORED}/{folder}")).unwrap().map(Result::unwrap) {
            place.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
        }
    }
    let (folder, source) = (place.path("."), "tiny-1.0.0-source.tar.gz");
    let args =
        [folder.to_str().unwrap(), "--only", source, "--key=public-rebuilder.pem", "--threshold=2"];
    assert!(passed(&place, &args).contains(" endorsements"));

    // As an editor and a browser save it.
    let name = place.path("ec2edcdb569d.endorsement.intoto.jsonl");
    let text = std::fs::read_to_string(&name).unwrap().replace('\n', "\r\n");
    std::fs::remove_file(name).unwrap();
    place.write("ec2edcdb569d.endorsement.intoto (1).jsonl", format!("\u{feff}{text}"));
    assert!(passed(&place, &args).contains(" endorsements"));
}

#[test]
fn a_release_without_its_endorsement_says_to_fetch_that() {
    let keys = format!("--publisher {STORED}/public.pem --key {STORED}/public-rebuilder.pem");
    let args = format!("{STORED}/release-1 --only tiny-1.0.0-source.tar.gz {keys} --threshold 2");
    let run = Sandbox::new().run(env!("CARGO_BIN_EXE_verify-release"), &args);
    run.ends(1, "If a rebuilder endorsed them, put that endorsement beside them, as a plain file named KEY.endorsement.intoto.jsonl.");
}

#[test]
fn a_key_file_that_is_not_what_was_meant_is_named() {
    let key = std::fs::read_to_string(format!("{STORED}/public.pem")).unwrap();
    for (text, code, words) in [
        (key.clone(), 0, "is given twice, in rebuilder.pem and in"),
        (key.repeat(2), 2, "it has several keys"),
        (key + "ED25519 Public-Key:\n", 2, "it has text after its END line"),
    ] {
        let keys = format!("--publisher {STORED}/public.pem --key rebuilder.pem");
        let args = format!("{STORED}/release-1 --only tiny-1.0.0-source.tar.gz {keys}");
        let place = Sandbox::new();
        place.write("rebuilder.pem", text);
        place.run(env!("CARGO_BIN_EXE_verify-release"), &args).ends(code, words);
    }
}

#[test]
fn a_release_of_another_publisher_is_not_said_to_lack_an_endorsement() {
    let publisher = format!("--publisher {STORED}/public-rebuilder.pem");
    for keys in [publisher.clone(), format!("{publisher} --key {STORED}/public.pem --threshold 1")]
    {
        let args = format!("{STORED}/release-1 --only tiny-1.0.0-source.tar.gz {keys}");
        let run = Sandbox::new().run(env!("CARGO_BIN_EXE_verify-release"), &args);
        run.ends(1, "if it still fails, tell the publisher.");
    }
}

/// Its CLAUDE.md does not import AGENTS.md.
#[test]
fn an_install_of_version_2_is_upgraded_or_removed() {
    let installed = || {
        let repo = Sandbox::repository();
        for (name, path) in [
            ("install-state.json", ".voicemd/install-state.json"),
            ("skill.txt", ".claude/skills/voice-contract/SKILL.md"),
            ("block.txt", "CLAUDE.md"),
        ] {
            repo.write(path, std::fs::read(format!("{STORED}/install-2/{name}")).unwrap());
        }
        repo.write("VOICE.md", CONTRACT).write("AGENTS.md", "Run the tests.\n").clone()
    };
    let repo = installed();
    repo.voicemd("doctor").ends(0, "artifact: hiding: CLAUDE.md");
    assert!(repo.done("install --target claude").read("CLAUDE.md").contains("\n@AGENTS.md\n"));
    repo.voicemd("doctor").ends(0, "adapters: PASS");
    assert_eq!(
        installed().done("uninstall").git_output("ls-files --others"),
        "AGENTS.md\nVOICE.md"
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
