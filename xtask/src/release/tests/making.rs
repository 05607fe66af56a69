//! `cargo xtask release`, and its `--check`.

use std::collections::BTreeMap;

use super::*;

fn failure(repository: &Repository, options: &Options) -> anyhow::Error {
    let error = run_in(&repository.top, options).unwrap_err();
    assert!(!repository.top.join("release/dist").exists());
    error
}

fn check(files: &Files) -> anyhow::Result<()> {
    let folder = lay_out(files);
    run_in(
        &MADE.repository.top,
        &Options { check: Some(folder.path().into()), ..Options::default() },
    )
}

#[test]
fn each_of_two_keys_signs_the_provenance_and_the_links() {
    let folder = TempDir::new().unwrap();
    let (command, second) = fixture::sign_command(folder.path(), "second").unwrap();
    let out = folder.path().join("out");
    let options = Options {
        out: Some(out.clone()),
        sign_key: vec![MADE.keys[0].clone()],
        sign_command: vec![command],
        sign_command_key: vec![second.clone()],
        ..Options::default()
    };
    run_in(&MADE.repository.top, &options).unwrap();

    let keys = [&MADE.keys[1], &second].map(|file| PublicKey::read(file).unwrap());
    for asked in [&keys[..], &keys[..1], &keys[1..]] {
        let verification = verified(&out, |request| request.keys = asked.to_vec());
        assert_eq!(problems(&verification), "");
        assert_eq!(verification.signers, Vec::from_iter(asked.iter().map(PublicKey::id)));
    }
    let by_one = verified(lay_out(&MADE.files).path(), |request| request.keys = keys.to_vec());
    assert_has(
        &problems(&by_one),
        &format!("link is not signed by this key, {:.12}", keys[1].id()),
    );
    let either = verified(lay_out(&MADE.files).path(), |request| {
        (request.keys, request.threshold) = (keys.to_vec(), Some(1));
    });
    assert_eq!((problems(&either), either.signers), (String::new(), vec![keys[0].id()]));
    run_in(&MADE.repository.top, &Options { check: Some(out), ..Options::default() }).unwrap();
}

#[test]
fn another_clone_gives_the_same_bytes_and_no_path() {
    let folder = TempDir::new().unwrap();
    let clone = folder.path().join("another clone");
    MADE.repository
        .git(&["clone", "--config=core.autocrlf=true", ".", clone.to_str().unwrap()])
        .unwrap();
    write(&clone.join("untracked"), "").unwrap();
    let (out, sign_key) = (Some(folder.path().join("out")), vec![MADE.keys[0].clone()]);
    run_in(&clone.join("tiny"), &Options { out, sign_key, ..Options::default() }).unwrap();
    assert!(read(&folder.path().join("out")) == MADE.files);

    let entries = archive::unpack(&MADE.files[&MADE.archive]).unwrap();
    let names: Vec<_> = entries.keys().map(|it| it.split_once('/').unwrap().1).collect();
    assert_eq!(names, ["LICENSE", "THIRD-PARTY-LICENSES.txt", "man/man1/tiny.1", "tiny"]);
    for bytes in MADE.files.values().chain(entries.values().map(|it| &it.content)) {
        for trace in
            ["voicemd-release-", "/.cargo", "/.rustup", "first-builder", root().to_str().unwrap()]
        {
            assert_eq!(memchr::memmem::find(bytes, trace.as_bytes()), None, "{trace}");
        }
    }
}

#[test]
fn the_sbom_has_just_what_goes_into_the_programs() {
    let sbom = json(&MADE.files["SBOM.spdx.json"]);
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let packages = sbom["packages"].as_array().unwrap();
    let names: BTreeMap<_, _> =
        packages.iter().map(|it| (text(&it["SPDXID"]), text(&it["name"]))).collect();
    let row = |it: &Value| {
        let digest = if it["checksums"].is_array() { "digest" } else { "-" };
        format!(
            "{} | {} | {digest} | {:.10}",
            text(&it["name"]),
            text(&it["licenseDeclared"]),
            text(&it["comment"])
        )
    };
    let relation = |it: &Value| {
        let name = |key: &str| names.get(&text(&it[key])).map_or("document", String::as_str);
        format!(
            "{} {} {}",
            name("spdxElementId"),
            text(&it["relationshipType"]),
            name("relatedSpdxElement")
        )
    };
    let rows = packages
        .iter()
        .map(row)
        .chain(sbom["relationships"].as_array().unwrap().iter().map(relation));
    insta::assert_snapshot!(rows.collect::<Vec<_>>().join("\n").replace(&MADE.archive, "ARCHIVE"), @"
    tiny | Apache-2.0 | - | 
    ARCHIVE | Apache-2.0 | digest | 
    tiny-1.0.0-source.tar.gz | Apache-2.0 | digest | 
    rust-std | (MIT OR Apache-2.0) AND Unicode-3.0 | - | 
    glibc | LGPL-2.1-or-later | digest | 
    libgcc | GPL-3.0-or-later WITH GCC-exception-3.1 | - | 
    derive | MIT OR Apache-2.0 | - | Build-time
    itoa | MIT OR Apache-2.0 | digest | 
    linked | Apache-2.0 WITH LLVM-exception | - | 
    pkg-config | MIT OR Apache-2.0 | digest | Build-time
    document DESCRIBES tiny
    derive BUILD_DEPENDENCY_OF tiny
    pkg-config BUILD_DEPENDENCY_OF tiny
    tiny DEPENDS_ON itoa
    tiny DEPENDS_ON linked
    tiny DISTRIBUTION_ARTIFACT ARCHIVE
    tiny GENERATED_FROM tiny-1.0.0-source.tar.gz
    tiny STATIC_LINK glibc
    tiny STATIC_LINK libgcc
    tiny STATIC_LINK rust-std
    ");
}

#[test]
fn a_build_that_embeds_its_surroundings_is_not_published() {
    let clock = "std::time::UNIX_EPOCH.elapsed().unwrap().as_secs()";
    for (stamp, cause) in [
        ("env!(\"CARGO_MANIFEST_DIR\")", "embeds its folder"),
        (&format!("{clock}.to_string()"), "embeds the clock"),
        ("env!(\"TZ\")", "embeds the time zone"),
        (
            "std::process::Command::new(\"sh\").args([\"-c\", \"umask\"]).output().unwrap().stdout",
            "file modes",
        ),
    ] {
        let folder = TempDir::new().unwrap();
        let error =
            failure(&fixture::workspace(folder.path(), stamp).unwrap(), &Options::default());
        assert!(error.is::<NotReproduced>(), "{error:#}");
        let error = error.to_string();
        assert_has(&error, "/tiny` differs from byte ");
        assert_has(&error, cause);
        fs::remove_dir_all(error.rsplit_once(" are in ").unwrap().1).unwrap();
    }
}

#[test]
fn what_cannot_be_released_is_refused_with_its_cure() {
    let folder = TempDir::new().unwrap();
    let repository = fixture::workspace(
        folder.path(),
        "{ std::fs::write(\"../LICENSE\", \"\").unwrap(); \"\" }",
    )
    .unwrap();
    let refusal = |options: Options| format!("{:#}", failure(&repository, &options));
    assert_has(&refusal(Options::default()), "the build changed LICENSE");
    assert_has(
        &refusal(Options { out: Some(folder.path().join("tiny")), ..Options::default() }),
        "is there already",
    );
    assert_has(
        &refusal(Options { sign_key: vec![MADE.keys[1].clone()], ..Options::default() }),
        "it is a public key",
    );
    assert_has(
        &refusal(Options { target: Some("x86_64-unknown-haiku".into()), ..Options::default() }),
        "rustup target add",
    );

    repository.write("LICENSE", "Edited.").unwrap();
    assert_has(
        &refusal(Options::default()),
        "uncommitted changes, which the release would not have:\n  LICENSE",
    );
    repository.git(&["add", "LICENSE"]).unwrap();
    assert_has(&refusal(Options::default()), "uncommitted changes");

    repository.write("rust-toolchain.toml", "[toolchain]\nchannel = 'stable'").unwrap();
    repository.commit("Float").unwrap();
    assert_has(&refusal(Options::default()), "must pin one version");
    std::os::unix::fs::symlink("LICENSE", folder.path().join("link")).unwrap();
    repository.commit("Link").unwrap();
    assert_has(&refusal(Options::default()), "link is a symbolic link");
}

#[test]
fn a_plain_package_needs_no_setting_but_its_compiler() {
    let folder = TempDir::new().unwrap();
    let repository = Repository::init(folder.path()).unwrap();
    let manifest = "[package]\nname = 'plain'\nversion = '0.1.0'\nedition = '2024'\n";
    let pin = fs::read_to_string(root().join("rust-toolchain.toml")).unwrap();
    let files = [
        ("Cargo.toml", manifest),
        ("src/main.rs", "fn main() {}"),
        ("README.md", "Plain."),
        ("rust-toolchain.toml", &pin),
    ];
    files.into_iter().for_each(|(path, text)| repository.write(path, text).unwrap());
    repository.commit("Start").unwrap();
    assert_has(&failure(&repository, &Options::default()).to_string(), "commit Cargo.lock");
    crate::workspace::output(repository.command("cargo").arg("generate-lockfile")).unwrap();
    repository.commit("Lock").unwrap();
    xtask_release::run_in(&repository.top, &Options::default(), None).unwrap();

    let files = read(&repository.top.join("release/dist"));
    let entries = archive::unpack(&files[&MADE.archive.replace("tiny", "plain")]).unwrap();
    let names: Vec<_> = entries.keys().map(|path| path.split_once('/').unwrap().1).collect();
    assert_eq!(names, ["README.md", "THIRD-PARTY-LICENSES.txt", "plain"]);
}

#[test]
fn a_rebuild_matches_without_the_key() {
    check(&MADE.files).unwrap();
    let mut damaged = MADE.files.clone();
    damaged.get_mut(SOURCE).unwrap().pop();
    assert_has(&check(&damaged).unwrap_err().to_string(), "does not verify");
}

#[test]
fn a_rebuild_shows_a_forgery_that_is_consistent() {
    let forged = tampering::forge(|files, info, _| {
        let mut entries = archive::unpack(&files[&MADE.archive]).unwrap();
        let top = MADE.archive.trim_end_matches(".tar.gz");
        entries.get_mut(&format!("{top}/tiny")).unwrap().content[5_000] ^= 1;
        let entries = entries.into_iter().map(|(name, it)| (name[top.len() + 1..].into(), it));
        files.insert(MADE.archive.clone(), archive::pack(top, &entries.collect(), 0).unwrap());
        info.c_library.as_mut().unwrap().version = "1.0".into();
    });
    assert_eq!(problems(&verified(lay_out(&forged).path(), with_source)), "");
    let error = check(&forged).unwrap_err().downcast::<NotReproduced>().unwrap().to_string();
    assert_has(&error, "/tiny` differs from byte 5000 on");
    assert_has(&error, "The C library differs. Recorded: 1.0 ");
}

#[test]
fn targets_can_share_a_download_page() {
    let page = TempDir::new().unwrap();
    let options =
        Options { out: Some(page.path().into()), prefix_target: true, ..Options::default() };
    run_in(&MADE.repository.top, &options).unwrap();
    assert_eq!(problems(&verified(page.path(), with_source)), "");
    let target = MADE.archive.trim_start_matches("tiny-").trim_end_matches(".tar.gz");
    assert!(page.path().join(format!("{target}-SHA256SUMS")).exists());
    check(&read(page.path())).unwrap();

    write(&page.path().join("another-BUILD_INFO.json"), "{}").unwrap();
    assert_eq!(problems(&verified(page.path(), |it| it.only = vec![MADE.archive.clone()])), "");
    let mut request = VerifyRequest::default();
    request.distributions = page.path().into();
    assert_has(&verify(&request).unwrap_err().to_string(), "several targets");
}

#[test]
fn our_own_settings_name_the_specification_that_we_implement() {
    let manifest: Value = toml::from_slice(&fs::read(root().join("Cargo.toml")).unwrap()).unwrap();
    let settings = &manifest["workspace"]["metadata"]["xtask-release"];
    assert_eq!(settings["specification-version"], voicemd_core::SPECIFICATION_VERSION);
}
