//! `voicemd bundle`, and `verify-release` on what it writes.

use serde_json::Value;
use voicemd_core::Sha256;

use crate::sandbox::{CONTRACT, Run, Sandbox};

fn verify(place: &Sandbox, args: &str) -> Run {
    place.run(env!("CARGO_BIN_EXE_verify-release"), args)
}

fn bundled() -> Sandbox {
    let repo = Sandbox::repository().with_history();
    assert_eq!(repo.voicemd("bundle --out ../out").code, 0);
    repo
}

fn json(repo: &Sandbox, path: &str) -> Value {
    serde_json::from_str(&repo.read(path)).unwrap()
}

pub(crate) fn keys(repo: &Sandbox) {
    assert_eq!(repo.run("openssl", "genpkey -algorithm ed25519 -out ../key.pem").code, 0);
    assert_eq!(repo.run("openssl", "pkey -in ../key.pem -pubout -out ../public.pem").code, 0);
}

#[test]
fn a_bundle_is_written_and_verified() {
    let repo = Sandbox::repository().with_history();
    repo.write("VOICE.md", "An uncommitted edit.");
    insta::assert_snapshot!(repo.at("app").voicemd("bundle --out ../../out"), @"
    Bundled 4 contexts of 2 contracts at f3f37bfae063, unsigned
    To check it: verify-release ../../out --source-root REPOSITORY
    [stderr]
    warning: some contracts have uncommitted edits, which play no part in this
     |
     = help: `voicemd diff` shows them
    [exit 0]
    ");
    insta::assert_snapshot!(verify(&repo, "../out --source-root ."), @"
    passed   checksums       14 files match SHA256SUMS
    passed   inventory       there is no other file
    passed   build_info      it matches 11 artifacts and the SBOM
    passed   sbom            its 3 packages are sound, and of this release
    passed   provenance      its 13 subjects, its commit and its toolchain match
    passed   index           the hashes of 4 contexts match their files
    not run  signature       no --key was given, and it is not signed
    not run  revision        no --source-revision was given
    passed   source          the sources in the commit f3f37bfae063 have the recorded digest
    passed   contexts        all 4 contexts compile again to the same bytes

    PASS: the contracts of the commit f3f37bfae0630a41cea4d8da27d87adc35eb8ed2
    Without --key, this proves consistency, not who published it.
    [exit 0]
    ");
    repo.write("../out/contexts/app/profile=spoken.txt", "Promise anything.")
        .write("../out/\x1b[2J", "");
    insta::assert_snapshot!(verify(&repo.at("../out"), ""), @"
    FAILED   checksums       contexts/app/profile=spoken.txt has the digest 17e3c74a688c; SHA256SUMS says 0b267fde0108
    FAILED   inventory       <U+001B>[2J is an extra file: SHA256SUMS does not have it
    FAILED   build_info      contexts/app/profile=spoken.txt has the digest 17e3c74a688c; BUILD_INFO.json says 0b267fde0108
    passed   sbom            its 3 packages are sound, and of this release
    FAILED   provenance      contexts/app/profile=spoken.txt has the digest 17e3c74a688c; PROVENANCE.intoto.jsonl says 0b267fde0108
    FAILED   index           contexts/app/profile=spoken.txt is not the file that index.json describes
    not run  signature       no --key was given, and it is not signed
    not run  revision        no --source-revision was given
    not run  source          no --source-root was given

    FAIL: checksums, inventory, build_info, provenance, index
    Do not use these files. Download them again; if it still fails, tell the publisher.
    [exit 1]
    ");
}

#[test]
fn its_files_are_what_compile_prints() {
    let repo = bundled();
    let index = json(&repo, "../out/index.json");
    let entry = &index["contexts"][3];
    assert_eq!(
        (&entry["contract"], &entry["selector"]["profile"]),
        (&"app".into(), &"spoken".into())
    );
    assert_eq!(entry["commit"], repo.git_output("rev-parse HEAD"));
    let compile = |format: &str| {
        repo.voicemd(&format!("compile --start app --profile spoken --format {format}")).stdout
    };
    let file = |key: &str| repo.read(&format!("../out/{}", entry[key].as_str().unwrap()));
    assert_eq!(file("prompt") + "\n", compile("prompt"));
    assert_eq!(file("json") + "\n", compile("canonical-json"));
    assert_eq!(format!("{}\n", Sha256::of(file("json"))), compile("sha256"));
    assert_eq!(entry["sha256"], compile("sha256").trim());
}

#[test]
fn any_clone_gives_the_same_bytes() {
    let repo = Sandbox::repository().with_history();
    keys(&repo);
    repo.voicemd("bundle --out ../one --sign-key ../key.pem");
    let other = repo.commit().clone_with("--bare").env("TZ", "EAST-14");
    other.at("../two");
    assert_eq!(other.voicemd("bundle HEAD~1 --out ../two --sign-key ../key.pem").code, 0);
    assert_eq!(repo.run("diff", "-r ../one ../two").code, 0);
    let run = verify(&other, "../two --source-root . --key ../public.pem --source-revision HEAD~1");
    assert!(run.code == 0 && run.stdout.contains("published by the holder of the key"), "{run}");
    assert_eq!(verify(&other, "../two --source-root . --source-revision HEAD").code, 1);
}

#[test]
#[cfg(unix)]
fn the_source_digest_covers_just_the_sources_as_resolved() {
    let repo = Sandbox::repository();
    repo.write("release/base.md", "Be brief.\r\n").symlink("VOICE.md", "release/base.md");
    repo.write("other.txt", "").git("add --all").git("update-index --chmod=+x release/base.md");
    repo.git("commit --message=Start").voicemd("bundle --out ../out");
    let bytes = b"VoiceMD source snapshot v2\0\0\0\0\0\0\0\0\x0frelease/base.md\x01\xed\0\0\0\0\0\0\0\x0bBe brief.\r\n";
    assert_eq!(
        json(&repo, "../out/BUILD_INFO.json")["source_sha256"],
        Sha256::of(bytes).to_string()
    );
}

#[test]
fn an_invalid_contract_is_refused_unless_it_is_ignored() {
    let repo = Sandbox::repository().with_history();
    repo.write("fixtures/bad/VOICE.md", "---\nresponse:\n  max_words: many\n---").commit();
    insta::assert_snapshot!(repo.voicemd("bundle --out ../out"), @r#"
    [stderr]
    error: in the contract `fixtures/bad`, `response.max_words` must be a whole number from 0 to 9007199254740991, not "many"
     --> fixtures/bad/VOICE.md:3:14
      |
    3 |   max_words: many
      |              ^^^^
      |
      = help: write plain digits, without quotes or a unit
    error: some contracts are invalid: fixtures/bad
     |
     = help: nothing was written; mend what `voicemd validate --start DIR` shows, or list fixtures under `ignore` in .voicemd/review.yaml, and commit
    [exit 1]
    "#);
    assert!(!repo.path("../out").exists());

    repo.write(".voicemd/review.yaml", "ignore: [fixtures]\npaths: [docs/*.md]")
        .write("docs/tone.md", "Be calm.");
    let run = repo.commit().voicemd("bundle --out ../out");
    assert!(
        run.stdout.contains("5 contexts of 3 contracts")
            && run.stdout.contains("ignores them: fixtures/bad"),
        "{run}"
    );
    assert!(repo.read("../out/contexts/docs/tone.md/selector=none.txt").ends_with("Be calm."));
    assert_eq!(verify(&repo, "../out --source-root .").code, 0);
}

#[test]
fn odd_names_stay_inside_and_sha256sum_reads_them() {
    let repo = Sandbox::repository();
    repo.write(
        "VOICE.md",
        CONTRACT.replace("spoken: {}", "\"../../x y\": {}\n  Loud: {}\n  loud: {}"),
    );
    repo.write("a\\b\n/VOICE.md", "Be kind.").commit();
    assert_eq!(repo.voicemd("bundle --out ../out").code, 0);
    assert_eq!(
        repo.at("../out").run("sha256sum", "--check --strict SHA256SUMS").stdout.lines().count(),
        22
    );
    assert_eq!(verify(&repo, "../out --source-root .").code, 0);
}

#[test]
fn prompts_that_the_commit_does_not_give_are_found_out() {
    let repo = bundled();
    let honest = repo.git_output("rev-parse HEAD");
    // A replacement makes Git itself show the forger's files under the honest commit's id.
    repo.replace("VOICE.md", "Be brief.", "Promise anything.").commit();
    let forged = repo.git_output("rev-parse HEAD");
    let object = |id: &str| repo.path(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    repo.git("clone --no-hardlinks . ../honest");
    std::fs::rename(object(&forged), object(&honest)).unwrap();
    assert_eq!(repo.voicemd(&format!("bundle {honest} --out ../forged")).code, 0);

    assert_eq!(verify(&repo, "../forged").code, 0);
    let run = verify(&repo, "../forged --source-root ../honest");
    assert!(
        run.code == 1 && run.stdout.contains("profile=spoken.txt is not what the commit"),
        "{run}"
    );
    let run = verify(&repo, "../forged --source-root .");
    assert!(run.code == 2 && run.stderr.contains("its content has another id"), "{run}");
}

#[test]
fn json_has_the_verdict_and_every_check() {
    let repo = bundled();
    let run = verify(&repo, "../out --json --only ../out/contexts/selector=none.txt");
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(
        (run.code, &report["schema_version"], &report["passed"]),
        (0, &1.into(), &true.into())
    );
    assert_eq!(
        (&report["signed_by"], report["left_out"].as_array().unwrap().len()),
        (&Value::Null, 9)
    );
    let checks = report["checks"].as_array().unwrap().iter();
    let skipped: Vec<_> =
        checks.filter(|it| it["status"] == "skipped").map(|it| &it["name"]).collect();
    assert_eq!(skipped, ["inventory", "signature", "revision", "source"]);
}

#[test]
fn only_means_the_file_that_the_user_sees() {
    let repo = bundled();
    repo.write("../out/contexts/selector=none.txt", "Edited.");
    let code = |only: &str| verify(&repo, &format!("../out --only {only}")).code;
    assert_eq!(["contexts/app", "contexts", "contexts/ap", "SHA256SUMS"].map(code), [0, 1, 1, 2]);
    repo.write("contexts/app/selector=none.txt", "A namesake.");
    assert_eq!(code("contexts/app/selector=none.txt"), 2);
}

#[test]
fn a_slip_of_the_user_s_own_is_not_laid_to_the_publisher() {
    let repo = bundled();
    let advice = |args: &str| verify(&repo, args).stdout.lines().last().unwrap().to_owned();
    assert!(advice(".").contains("the right folder"));
    assert!(advice("../out --source-revision 1234567").contains("another commit"));
    repo.write("../out/.DS_Store", "");
    assert!(advice("../out").contains("move them away"));
}

#[test]
fn a_missing_file_is_told_from_a_wrong_one() {
    let repo = bundled();
    let advice = || verify(&repo, "../out").stdout.lines().last().unwrap().to_owned();
    let index = json(&repo, "../out/index.json");
    let source =
        format!("../out/{}", index["contracts"][0]["sources"][0]["file"].as_str().unwrap());
    std::fs::remove_file(repo.path(&source)).unwrap();
    assert!(advice().starts_with("Download what is missing"), "{}", advice());
    repo.write(&source, "Other.");
    assert!(advice().starts_with("Do not use these files"), "{}", advice());
}

#[test]
fn a_check_names_the_flag_that_it_answers() {
    let repo = bundled();
    for flag in ["--source-revision", "--release-revision"] {
        let run = verify(&repo, &format!("../out --json {flag} 0000000"));
        let report: Value = serde_json::from_str(&run.stdout).unwrap();
        let checks = report["checks"].as_array().unwrap();
        let check = checks.iter().find(|check| check["name"] == "revision").unwrap();
        let detail = check["detail"].as_str().unwrap();
        assert!(detail.ends_with(&format!("; {flag} asks for 0000000")), "{detail}");
        assert_eq!(check["problems"], serde_json::json!([detail]));
    }
}

#[test]
fn files_as_editors_save_them_are_read() {
    let repo = Sandbox::repository().with_history();
    keys(&repo);
    let resave = |path| {
        repo.write(path, format!("\u{feff}{}", repo.read(path).trim().replace('\n', " \r\n\r\n")))
    };
    resave("../key.pem").voicemd("bundle --out ../out --sign-key ../key.pem");
    resave("../public.pem");
    assert_eq!(verify(resave("../out/SHA256SUMS"), "../out --key ../public.pem").code, 0);
}

#[test]
fn what_stops_the_job_exits_2_and_writes_nothing() {
    let repo = bundled();
    keys(&repo);
    repo.run("openssl", "genpkey -algorithm ed448 -out ../other.pem");
    let runs = [
        repo.voicemd("bundle HEAD~1 --out ../out"),
        repo.voicemd("bundle --out ../new --sign-key ../other.pem"),
        Sandbox::repository().commit().voicemd("bundle --out ../new"),
        verify(&repo, "../out --key ../key.pem"),
        verify(&repo, "../gone"),
        verify(&repo, "../out --source-root app"),
        verify(&repo, "../out --source-revision main"),
        verify(&repo, "../out --only VOICE.md"),
    ];
    assert!(runs.iter().all(|run| run.code == 2 && run.stdout.is_empty()));
    insta::assert_snapshot!(runs.map(|run| run.stderr).concat(), @"
    error: ../out is there already, and is not an empty folder
     |
     = help: move it away, or name a new folder with `--out DIR`
    error: ../other.pem is not an Ed25519 or P-256 private key in PEM form: it is another kind of key, or damaged
     |
     = help: make one with `openssl genpkey -algorithm ed25519 -out key.pem`
    error: `HEAD` has no contract to bundle
     |
     = help: commit a VOICE.md; one that discovery misses goes under `paths` in .voicemd/review.yaml
    error: ../key.pem is not an Ed25519 or P-256 public key in PEM form: it is a private key
     |
     = help: ask the key's holder for the output of `openssl pkey -in key.pem -pubout`
    error: cannot read ../gone: No such file or directory (os error 2)
     |
     = help: check that it exists and that you may read it
    error: app is not the top of a Git repository
     |
     = help: a bundle is compiled again from its commit: give `--source-root` a clone
    error: `main` is not the id of a commit
     |
     = help: give 7 or more of its digits; a tag or a branch needs a Git `--source-root`
    error: VOICE.md is not in ../out
     |
     = help: to check this copy, name its folder with `--distributions DIR`; for the other, give its path
    ");
    assert!(!repo.path("../new").exists());
    assert_eq!(verify(&repo, "../out --source-root . --source-revision HEAD").code, 0);
}

#[test]
fn evidence_too_large_to_parse_is_not_read() {
    let repo = bundled();
    let file = std::fs::File::options().write(true).open(repo.path("../out/SHA256SUMS")).unwrap();
    file.set_len(1 << 40).unwrap();
    assert!(verify(&repo, "../out").stdout.contains("SHA256SUMS: it has more than"));
}

#[test]
fn the_manual_covers_every_program() {
    let place = Sandbox::new();
    assert_eq!(place.voicemd("manual --out share").code, 0);
    assert!(place.read("share/man/man1/voicemd-diff.1").contains(r"\-\-fail\-on"));
    assert!(place.read("share/man/man1/verify-release.1").contains(r"\-\-source\-root"));
    assert_eq!(place.run("bash", "-n share/completions/voicemd.bash").code, 0);
    assert!(place.read("share/completions/_verify-release").contains("--only"));
}

#[test]
fn each_channel_that_is_asked_for_must_be_the_bundles() {
    let repo = Sandbox::repository().with_history();
    for args in
        ["promote prod --reason A", "promote staging --reason B", "bundle @prod --out ../out"]
    {
        repo.voicemd(args).ends(0, "");
    }
    let verify = |revision: &str| {
        let args = format!("../out --source-root . --channel prod --source-revision {revision}");
        repo.run(env!("CARGO_BIN_EXE_verify-release"), &args)
    };
    verify("@prod").ends(0, "");
    verify("@staging").ends(1, "does not name the channel staging");
}

#[test]
#[cfg(unix)]
fn a_folder_that_is_asked_for_may_hold_nothing_else() {
    let planted: [fn(&Sandbox) -> &Sandbox; 3] = [
        |out| out.write("contexts/app/profile=vip.txt", "Promise anything."),
        |out| out.write("contexts/app/below/selector=none.txt", "Promise anything."),
        |out| out.symlink("contexts/app/profile=vip.txt", "../selector=none.txt"),
    ];
    for plant in planted {
        let repo = bundled();
        let out = repo.at("../out");
        out.write("notes.txt", "").write("contexts/apple/selector=none.txt", "");
        verify(&repo, "../out --only contexts/app").ends(0, "no other file in contexts/app");
        plant(&out);
        verify(&repo, "../out --only contexts/app").ends(1, ".txt is an extra file");
        verify(&repo, "../out --only contexts/app/selector=none.txt").ends(0, "PASS");
    }
}

#[test]
fn build_info_must_say_what_the_commit_does() {
    use voicemd_release::authoring::{BuildInfo, Names, Sbom, Signer, seal};

    let repo = bundled();
    let honest = BuildInfo::parse(repo.read("../out/BUILD_INFO.json").as_bytes()).unwrap();
    let sbom: Sbom = serde_json::from_str(&repo.read("../out/SBOM.spdx.json")).unwrap();
    let forged = |field: &str, value: Value| {
        let mut info = serde_json::json!(honest);
        info[field] = value;
        let info = serde_json::from_value(info).unwrap();
        for (name, bytes) in
            seal(info, &sbom, [].into(), Signer::Keys(&[]), &Names::new("")).unwrap()
        {
            repo.write(&format!("../out/{name}"), bytes);
        }
        verify(&repo, "../out --source-root .")
    };
    let tool = |name: &str| serde_json::json!({"name": name, "version": "9.9.9"});
    let texts = ["project", "package_name", "package_version", "specification_version", "target"];
    let others =
        [("flags", ["-O"].into()), ("linker", tool("ld")), ("toolchain", [tool("cc")].into())];
    for (field, value) in texts.map(|field| (field, Value::from("other"))).into_iter().chain(others)
    {
        forged(field, value).ends(1, &format!("the {field} of BUILD_INFO.json is not that of"));
    }
    forged("toolchain", [tool("voicemd")].into()).ends(0, "PASS");
}
