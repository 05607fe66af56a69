//! Every way to spoil a release fails, and names the file.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;
use voicemd_core::Sha256;
use voicemd_release::SigningKey;
use voicemd_release::authoring::{BuildInfo, Names, Sbom, Signer, digests, seal};
use xtask_release::archive::Entry;

use super::*;
use crate::workspace::output;

const SUMS: &str = "SHA256SUMS";
const INFO: &str = "BUILD_INFO.json";
const SBOM: &str = "SBOM.spdx.json";
const PROVENANCE: &str = "PROVENANCE.intoto.jsonl";

fn edited(edit: impl FnOnce(&mut Files)) -> Files {
    let mut files = MADE.files.clone();
    edit(&mut files);
    files
}

/// Edited, with the checksums rewritten to fit.
fn relisted(edit: impl FnOnce(&mut Files)) -> Files {
    let mut files = edited(edit);
    files.remove(SUMS);
    let lines = files.iter().map(|(name, bytes)| format!("{}  {name}\n", Sha256::of(bytes)));
    files.insert(SUMS.into(), lines.collect::<String>().into());
    files
}

/// Edited, with all the evidence written anew, as anyone without the key can.
pub(super) fn forge(edit: impl FnOnce(&mut Files, &mut BuildInfo, &mut Value)) -> Files {
    forge_with(&[], edit)
}

fn forge_with(
    keys: &[SigningKey],
    edit: impl FnOnce(&mut Files, &mut BuildInfo, &mut Value),
) -> Files {
    let mut files = edited(|files| files.retain(|name, _| name.ends_with(".tar.gz")));
    let (mut info, mut sbom) =
        (BuildInfo::parse(&MADE.files[INFO]).unwrap(), json(&MADE.files[SBOM]));
    edit(&mut files, &mut info, &mut sbom);
    let mut text = sbom.to_string();
    for (name, new) in digests(&files) {
        let old = info.artifacts.insert(name, new).unwrap();
        text = text.replace(&old.sha256.to_string(), &new.sha256.to_string());
    }
    info.builds.iter_mut().for_each(|build| build.artifacts = digests(&files));
    let sbom = json(text.as_bytes());
    let list = |key: &str| sbom[key].as_array().unwrap().clone();
    let packages = serde_json::from_value(list("packages").into()).unwrap();
    let relationships = serde_json::from_value(list("relationships")[1..].into()).unwrap();
    let sbom = Sbom::new(&info, packages, relationships);
    files.extend(seal(info, &sbom, Files::new(), Signer::Keys(keys), &Names::new("")).unwrap());
    files
}

fn edit_json(files: &mut Files, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut value = json(&files[name]);
    edit(&mut value);
    files.insert(name.into(), value.to_string().into());
}

fn edit_statement(files: &mut Files, edit: impl FnOnce(String) -> String) {
    edit_json(files, PROVENANCE, |envelope| {
        let payload = STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
        envelope["payload"] = STANDARD.encode(edit(String::from_utf8(payload).unwrap())).into();
    });
}

fn found(files: &Files, ask: impl FnOnce(&mut VerifyRequest)) -> String {
    problems(&verified(lay_out(files).path(), ask))
}

fn plainly(files: &Files) -> String {
    found(files, |_| ())
}

#[test]
fn an_untouched_release_passes_every_check() {
    let verification = verified(lay_out(&MADE.files).path(), |request| {
        with_key(request);
        with_source(request);
        request.source_revision = Some("main".into());
    });
    let passed = verification.checks.iter().filter(|it| it.status == Status::Passed);
    assert_eq!(
        passed.map(|it| it.name).collect::<Vec<_>>().join(" "),
        "checksums inventory build_info sbom provenance links signature revision source source_archive lockfile"
    );
    let der = std::process::Command::new("openssl")
        .args(["pkey", "-pubin", "-outform", "DER", "-in"])
        .arg(&MADE.keys[1])
        .output();
    assert_eq!(verification.signed_by, Some(Sha256::of(der.unwrap().stdout)));
    assert_eq!(
        json(&MADE.files[PROVENANCE])["signatures"][0]["keyid"],
        json!(verification.signed_by)
    );
}

#[test]
fn a_flipped_missing_truncated_or_linked_file() {
    for (name, bytes) in &MADE.files {
        for at in [0, bytes.len() / 2, bytes.len() - 1] {
            assert_has(&plainly(&edited(|files| files.get_mut(name).unwrap()[at] ^= 1)), name);
        }
        assert_has(
            &plainly(&edited(|files| files.get_mut(name).unwrap().truncate(bytes.len() / 2))),
            name,
        );
        let without = edited(|files| drop(files.remove(name)));
        assert_has(&plainly(&without), &format!("{name} is missing"));

        let folder = lay_out(&without);
        let original = MADE.repository.top.join("release/dist").join(name);
        std::os::unix::fs::symlink(original, folder.path().join(name)).unwrap();
        assert_has(
            &problems(&verified(folder.path(), |_| ())),
            &format!("{name} is a symbolic link"),
        );
    }
}

#[test]
fn every_byte_of_the_checksums_counts() {
    let folder = lay_out(&MADE.files);
    for at in 0..MADE.files[SUMS].len() {
        let mut bytes = MADE.files[SUMS].clone();
        bytes[at] ^= 1;
        write(&folder.path().join(SUMS), bytes).unwrap();
        assert!(!verified(folder.path(), |_| ()).passed, "byte {at}");
    }
}

#[test]
fn a_pipe_is_not_opened() {
    let folder = lay_out(&edited(|files| drop(files.remove(SOURCE))));
    output(std::process::Command::new("mkfifo").arg(folder.path().join(SOURCE))).unwrap();
    assert_has(&problems(&verified(folder.path(), with_source)), "not a regular file");
}

#[test]
fn an_extra_file_whether_listed_or_not() {
    for name in ["install.sh", ".hidden", "below/deep/file", "extra.link"] {
        let add = |files: &mut Files| drop(files.insert(name.into(), b"{}".into()));
        assert_has(&plainly(&edited(add)), &format!("{name} is an extra file"));
        assert_has(
            &plainly(&relisted(add)),
            &format!("{name} is in SHA256SUMS, but not in {PROVENANCE}"),
        );
    }
}

#[test]
fn checksums_rewritten_to_fit() {
    for name in MADE.files.keys().filter(|name| ![SUMS, PROVENANCE].contains(&name.as_str())) {
        let changed = relisted(|files| files.get_mut(name).unwrap().push(b'\n'));
        assert_has(&plainly(&changed), &format!("provenance: {name} has the digest"));
        assert_has(&plainly(&relisted(|files| drop(files.remove(name)))), name);
    }
}

#[test]
fn evidence_from_another_release() {
    let other = forge(|_, info, _| {
        (info.source_revision, info.release_revision) = ("a".repeat(40), "a".repeat(40));
    });
    assert_eq!(plainly(&other), "");
    for name in [INFO, SBOM, PROVENANCE] {
        assert_has(
            &plainly(&relisted(|files| drop(files.insert(name.into(), other[name].clone())))),
            name,
        );
    }
    assert_has(&found(&other, with_source), "which the source root does not have");
}

#[test]
fn a_wrong_revision() {
    let commit = json(&MADE.files[INFO])["source_revision"].as_str().unwrap().to_owned();
    assert_eq!(found(&MADE.files, |it| it.release_revision = Some(commit[..9].to_uppercase())), "");
    let wrong = || Some("0".repeat(40));
    assert_has(
        &found(&MADE.files, |it| it.source_revision = wrong()),
        "the source revision should be 0000",
    );
    assert_has(
        &found(&MADE.files, |it| it.release_revision = wrong()),
        "the release revision should be 0000",
    );
    let renamed =
        relisted(|files| edit_statement(files, |it| it.replace(&commit, &"b".repeat(40))));
    assert_has(&plainly(&renamed), "at /predicate/buildDefinition/externalParameters/revision");
}

#[test]
fn an_empty_folder_or_list() {
    assert_has(&plainly(&Files::new()), "SHA256SUMS is missing");
    assert_has(
        &plainly(&edited(|files| drop(files.insert(SUMS.into(), b"\n".into())))),
        "SHA256SUMS: it is an empty list",
    );
    let none = relisted(|files| edit_json(files, INFO, |info| info["artifacts"] = json!({})));
    assert_has(&plainly(&none), "BUILD_INFO.json: it lists no artifact");
}

#[test]
fn duplicate_keys_and_entries() {
    let twice = |text: String| text.replacen('{', r#"{"a": 1, "\u0061": 2, "#, 1);
    for name in [INFO, SBOM, PROVENANCE] {
        let text = twice(String::from_utf8(MADE.files[name].clone()).unwrap());
        assert_has(
            &plainly(&relisted(|files| drop(files.insert(name.into(), text.into())))),
            &format!("{name}: duplicate key `a`"),
        );
    }
    assert_has(
        &plainly(&relisted(|files| edit_statement(files, twice))),
        "jsonl: duplicate key `a`",
    );
    assert_has(
        &plainly(&edited(|files| files.get_mut(SUMS).unwrap().extend(&MADE.files[SUMS]))),
        "duplicate entry for BUILD_INFO.json",
    );

    let repeat = |list: &mut Value| {
        let first = list[0].clone();
        list.as_array_mut().unwrap().push(first);
    };
    assert_has(
        &plainly(&forge(|_, _, sbom| repeat(&mut sbom["packages"]))),
        "duplicate entry for tiny",
    );
    let subjects = relisted(|files| {
        edit_statement(files, |text| {
            let mut statement = json(text.as_bytes());
            repeat(&mut statement["subject"]);
            statement.to_string()
        });
    });
    assert_has(&plainly(&subjects), &format!("duplicate entry for {SOURCE}"));
}

#[test]
fn names_that_leave_the_folder() {
    for name in ["../outside", "/etc/hostname", "a/../../b", r"..\outside", "C:file"] {
        let line = format!("{}  {name}\n", Sha256::of(""));
        let listed = edited(|files| files.get_mut(SUMS).unwrap().extend(line.bytes()));
        assert_has(&plainly(&listed), &format!("SHA256SUMS: `{name}` is not a plain name"));
        let claim = |info: &mut Value| info["artifacts"][name] = json!({"sha256": Sha256::of("")});
        assert_has(
            &plainly(&relisted(|files| edit_json(files, INFO, claim))),
            &format!("{INFO}: `{name}` is not"),
        );
    }
}

#[test]
fn an_absent_stripped_foreign_or_stale_signature() {
    let stripped =
        relisted(|files| edit_json(files, PROVENANCE, |it| it["signatures"] = json!([])));
    for unsigned in [stripped, forge(|_, _, _| ())] {
        assert_eq!(plainly(&unsigned), "");
        assert_has(&found(&unsigned, with_key), "jsonl has no signature");
    }
    let folder = TempDir::new().unwrap();
    let stranger = SigningKey::read(&fixture::keys(folder.path(), "stranger").unwrap()[0]).unwrap();
    assert_has(
        &found(&forge_with(std::slice::from_ref(&stranger), |_, _, _| ()), with_key),
        "not this key",
    );
    assert_has(
        &found(&MADE.files, |it| it.key = Some(stranger.public())),
        ".link is not signed by this key",
    );

    let stale = relisted(|files| edit_statement(files, |text| text + " "));
    let verification = verified(lay_out(&stale).path(), with_key);
    assert_has(&problems(&verification), "is not what this key signed");
    assert_eq!(verification.signed_by, None);
}

#[test]
fn a_source_archive_that_is_not_the_commit() {
    let repacked = |edit: fn(&mut archive::Entries)| {
        let entries = archive::unpack(&MADE.files[SOURCE]).unwrap().into_iter();
        let mut entries =
            entries.map(|(name, it)| (name["tiny-1.0.0/".len()..].into(), it)).collect();
        edit(&mut entries);
        archive::pack("tiny-1.0.0", &entries, 0).unwrap()
    };
    let original = &MADE.files[SOURCE];
    for (bytes, problem) in [
        (
            repacked(|it| it.get_mut("LICENSE").unwrap().content.push(0)),
            "LICENSE has other content in tiny-1.0.0-source",
        ),
        (
            repacked(|it| it.get_mut("run.sh").unwrap().is_executable = false),
            "run.sh has another executable bit",
        ),
        (repacked(|it| drop(it.remove("run.sh"))), "run.sh is not in tiny-1.0.0-source"),
        (
            repacked(|it| drop(it.insert("release/x".into(), Entry::plain("")))),
            "release/x is only in",
        ),
        (
            repacked(|it| drop(it.insert("zeros".into(), Entry::plain(vec![0; 20 << 20])))),
            "inflates to far more",
        ),
        ([&original[..], original].concat(), "data after its last entry"),
        (original[..original.len() - 4].to_vec(), "not a sound .tar.gz"),
        (MADE.files[&MADE.archive].clone(), "is not a plain name inside tiny-1.0.0/"),
    ] {
        let forged = forge(|files, _, _| drop(files.insert(SOURCE.into(), bytes)));
        assert_eq!(plainly(&forged), "");
        assert_has(&found(&forged, with_source), problem);
    }
}

#[test]
fn an_unpacked_source_archive_is_a_source_root() {
    let folder = lay_out(&MADE.files);
    let unpacked = TempDir::new().unwrap();
    output(
        std::process::Command::new("tar")
            .current_dir(&unpacked)
            .arg("-xzf")
            .arg(folder.path().join(SOURCE)),
    )
    .unwrap();
    let root = unpacked.path().join("tiny-1.0.0");
    let found = || problems(&verified(folder.path(), |it| it.source_root = Some(root.clone())));
    assert_eq!(found(), "");
    write(&root.join("tiny/src/main.rs"), "fn main() {}").unwrap();
    assert_has(&found(), "source: tiny/src/main.rs has other content in the source root");
    std::os::unix::fs::symlink("LICENSE", root.join("link")).unwrap();
    assert_has(&found(), "link is a link");
}

#[test]
fn an_sbom_that_is_not_the_lockfile() {
    let itoa = |sbom: &Value| {
        sbom["packages"].as_array().unwrap().iter().position(|it| it["name"] == "itoa").unwrap()
    };
    let edit = |pointer: &str, value: Value| {
        let forged = forge(|_, _, sbom| {
            let index = itoa(sbom);
            *sbom["packages"][index].pointer_mut(pointer).unwrap() = value;
        });
        found(&forged, with_source)
    };
    assert_has(
        &edit("/checksums/0/checksumValue", json!(Sha256::of(""))),
        "differ on the checksum of itoa",
    );
    assert_has(&edit("/versionInfo", json!("9.9.9")), "has itoa 9.9.9, and Cargo.lock does not");
    let digest = forge(|_, info, _| info.source_sha256 = Sha256::of(""));
    assert_has(&found(&digest, with_source), "has the snapshot digest");
    let time = forge(|_, info, _| info.built_at = "1970-01-01T00:00:00Z".into());
    assert_has(&found(&time, with_source), "is not the time of the commit");
}

#[test]
fn only_checks_one_download_and_says_what_it_left_out() {
    let download = |files: &mut Files| {
        files.retain(|name, _| name != SOURCE && !name.ends_with(".link"));
        files.insert("unrelated.pdf".into(), Vec::new());
    };
    let only = |request: &mut VerifyRequest| {
        with_key(request);
        request.only = vec![MADE.archive.clone()];
    };
    let verification = verified(lay_out(&edited(download)).path(), only);
    assert_eq!(problems(&verification), "");
    assert_eq!((verification.left_out.len(), &*verification.left_out[2]), (3, SOURCE));
    let swapped = relisted(|files| files.get_mut(&MADE.archive).unwrap().push(0));
    assert_has(&found(&swapped, only), &format!("{} has the digest", MADE.archive));
    assert_has(
        &found(&edited(download), |it| it.only = vec!["unrelated.pdf".into()]),
        "unrelated.pdf is not in SHA256SUMS",
    );
}

#[test]
fn artifacts_and_evidence_may_lie_apart() {
    let artifacts = lay_out(&edited(|files| files.retain(|name, _| name.ends_with(".tar.gz"))));
    let metadata = artifacts.path().join("metadata");
    for (name, bytes) in MADE.files.iter().filter(|(name, _)| !name.ends_with(".tar.gz")) {
        write(&metadata.join(name), bytes).unwrap();
    }
    let found = || problems(&verified(artifacts.path(), |it| it.metadata = Some(metadata.clone())));
    assert_eq!(found(), "");
    write(&metadata.join(SOURCE), "a decoy").unwrap();
    assert_has(&found(), &format!("{SOURCE} is an extra file"));
}
