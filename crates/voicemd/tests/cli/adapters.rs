//! `install`, `uninstall` and `doctor`.

use crate::sandbox::{CONTRACT, PROGRAM, Sandbox};

fn project() -> Sandbox {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT)
        .write("AGENTS.md", "\u{feff}# Ours\r\n\r\nRun the tests.  \r\n\r\n\r\n");
    repo.write("CLAUDE.md", b"Caf\xe9, and no line end")
        .write("GEMINI.md", "")
        .write(".github/CODEOWNERS", "");
    repo.run("chmod", "640 AGENTS.md");
    repo.commit().clone()
}

#[test]
#[cfg(target_os = "linux")]
fn an_uninstall_gives_back_every_byte() {
    let repo = project();
    let before = repo.fingerprint();
    assert_eq!(repo.done("install --dry-run").fingerprint(), before);
    insta::assert_snapshot!(repo.voicemd("install").stdout.replace("$TOP/repo/", ""), @"
    created: .agents/skills/voice-contract/SKILL.md
    created: .aider.voice.yml
    created: .claude/skills/voice-contract/SKILL.md
    created: .cline/skills/voice-contract/SKILL.md
    created: .clinerules/voice-contract.md
    created: .cursor/skills/voice-contract/SKILL.md
    created: .github/copilot-instructions.md
    created: .windsurf/rules/voice-contract.md
    updated: AGENTS.md
    updated: CLAUDE.md
    updated: GEMINI.md
    created: .voicemd/install-state.json
    ");
    assert!(!repo.read("AGENTS.md").replace("\r\n", "").contains('\n'));
    for mode in ["always", "explicit", "auto"] {
        let install = format!("install --mode {mode}");
        let installed = repo.done(&install).done("doctor").fingerprint();
        assert!(repo.voicemd(&install).stdout.lines().all(|line| line.starts_with("unchanged: ")));
        assert_eq!(repo.done("uninstall --dry-run").fingerprint(), installed);
    }
    assert_eq!(
        repo.done("uninstall --target codex").done("doctor").done("uninstall").fingerprint(),
        before
    );
}

#[test]
fn each_harness_gets_its_own_switch() {
    let repo = Sandbox::repository();
    repo.done("install --mode explicit");
    assert!(
        repo.read(".agents/skills/voice-contract/agents/openai.yaml")
            .contains("allow_implicit_invocation: false")
    );
    for folder in [".agents", ".claude", ".cursor"] {
        let skill = repo.read(&format!("{folder}/skills/voice-contract/SKILL.md"));
        let frontmatter = voicemd_core::Contract::from_sources([("SKILL.md".into(), skill.into())]);
        assert_eq!(frontmatter.data().text("name"), Some("voice-contract"));
        assert_eq!(
            serde_json::json!(frontmatter.data().get("disable-model-invocation").unwrap().value),
            true
        );
    }
    assert!(!repo.path("AGENTS.md").exists() && !repo.path(".windsurf").exists());
    repo.done("install --mode always");
    assert!(
        repo.read("CLAUDE.md").contains("\n@VOICE.md\n")
            && !repo.path(".agents/skills/voice-contract/agents").exists()
    );
    assert!(repo.read(".cursor/rules/voice-contract.mdc").contains("alwaysApply: true"));
    assert!(
        repo.read(".windsurf/rules/voice-contract.md").starts_with("---\ntrigger: always_on\n")
    );
}

#[test]
fn what_the_user_wrote_is_kept() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT)
        .write("AGENTS.md", "Before.\n")
        .done("install --target codex --target claude");
    repo.write("AGENTS.md", repo.read("AGENTS.md") + "\nAfter.\n").replace(
        "CLAUDE.md",
        "wording alone",
        "all",
    );
    // A checkout on Windows is no edit.
    let skill = ".agents/skills/voice-contract/SKILL.md";
    repo.write(skill, repo.read(skill).replace('\n', "\r\n"))
        .done("install --target codex --mode always");
    assert!(
        repo.voicemd("doctor").stdout.contains("artifact: modified: CLAUDE.md")
            && repo.voicemd("doctor").code == 1
    );
    assert_eq!(repo.voicemd("install --target claude --mode explicit").code, 2);
    assert!(repo.voicemd("uninstall").stdout.contains("modified-retained: $TOP/repo/CLAUDE.md"));
    assert_eq!(
        (repo.read("AGENTS.md"), repo.read("CLAUDE.md").contains("governs all")),
        ("Before.\n\nAfter.\n".into(), true)
    );
    assert!(!repo.path(skill).exists() && !repo.path(".voicemd").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_refusal_changes_nothing() {
    type Case<'a> = (&'a dyn Fn(&Sandbox) -> &Sandbox, &'a str);
    let state = r#"{"managed_by": "VoiceMD", "version": 2, "targets": {}, "artifacts": {"VOICE.md":
        {"kind": "generated", "owners": ["codex"], "sha256": "DIGEST"}}}"#;
    let state = state.replace("DIGEST", &voicemd_core::Sha256::of(CONTRACT).to_string());
    let cases: [Case<'_>; 7] = [
        (&|it| it.write(".aider.voice.yml", "mine"), "install"),
        (&|it| it.write("GEMINI.md", "<!-- voicemd:start -->"), "install"),
        (&|it| it.write("GEMINI.md", b"\xff\xfeH\0i\0"), "install"),
        (&|it| it.write("../outside/x", "").symlink(".cursor", "../outside"), "install"),
        (&|it| it.write(".windsurf", "a file"), "install"),
        (&|it| it.done("install --target codex"), "install --target gemini --mode explicit"),
        (&|it| it.write(".voicemd/install-state.json", &state), "uninstall"),
    ];
    let refusal = |(prepare, args): Case<'_>| {
        let repo = project();
        let before = prepare(&repo).at("..").fingerprint();
        let run = repo.voicemd(args);
        assert_eq!((run.code, repo.at("..").fingerprint()), (2, before));
        run.stderr.lines().next().unwrap().to_owned()
    };
    insta::assert_snapshot!(cases.map(refusal).join("\n"), @"
    error: .aider.voice.yml is not one that we wrote, so nothing was changed
    error: cannot edit GEMINI.md: its voicemd:start and voicemd:end markers are not one pair
    error: cannot edit GEMINI.md: it is not UTF-8
    error: .cursor is a symbolic link, which is never followed
    error: .windsurf is not a folder
    error: these share .agents/skills/voice-contract/SKILL.md, so their modes cannot differ like this: codex (auto), gemini (explicit)
    error: cannot use .voicemd/install-state.json: no install writes `VOICE.md`
    ");
}

#[test]
#[cfg(target_os = "linux")]
fn a_disk_that_fills_half_way_is_rolled_back() {
    let repo = project();
    let before = repo.write("GEMINI.md", "Long. ".repeat(10_000)).fingerprint();
    let run =
        repo.stdin(&format!("trap '' XFSZ; ulimit -f 20; exec {PROGRAM} install")).run("sh", "");
    assert!(run.code == 2 && run.stderr.contains("cannot write GEMINI.md"), "{run}");
    assert_eq!(repo.fingerprint(), before);
}

#[test]
fn the_doctor_finds_what_a_review_would_miss() {
    let repo = Sandbox::repository();
    repo.write(
        "VOICE.md",
        CONTRACT.replace("profiles:", "runtime: {max_prompt_chars: 256}\nprofiles:"),
    );
    repo.write("a/VOICE.md", "Be kind.")
        .write("a/.voice/VOICE.md", "Shadowed.")
        .write("b/voice.md", "Missed.");
    repo.write("c/VOICE.md", "Read.").write("c/VOICE.override.md", "---\nextends: VOICE.md\n---");
    let clone =
        repo.write(".gitignore", "/a/VOICE.override.md").commit().commit().clone_with("--depth=1");
    insta::assert_snapshot!(clone.write("a/VOICE.override.md", "Mine.").voicemd("doctor --start a"), @"
    contract: PASS (L2-contextual)
      source: $TOP/clone/VOICE.md
      source: $TOP/clone/a/VOICE.override.md
    adapters: PASS (state=absent, version=None)
    review: WARN
      warning: this is a shallow clone, so a diff may not find its base
        help: run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`
      warning: a/VOICE.override.md applies here, but Git ignores it, so no review sees it
        help: add it with `git add --force`, unless it is meant for you alone
      warning: discovery misses b/voice.md, whose name is in the wrong case
        help: if it is a contract, rename it to VOICE.md or VOICE.override.md
      warning: a/VOICE.override.md shadows a/VOICE.md, which is not read at all
        help: to build on it, name it under `extends`; or delete one
      warning: a/VOICE.override.md shadows a/.voice/VOICE.md, which is not read at all
        help: to build on it, name it under `extends`; or delete one
      warning: the prompt budget cuts the end of the prompt under no selector (it needs 535 characters), profile spoken (it needs 627 characters)
        help: raise runtime.max_prompt_chars, or shorten the contract
    [exit 0]
    ");

    let run = Sandbox::repository().write("docs/VOICE.md", "Be kind.").commit().voicemd("doctor");
    assert!(run.code == 1 && run.stdout.contains("discovery misses docs/VOICE.md"), "{run}");
}

#[test]
fn an_install_that_would_not_work_says_so() {
    let repo = Sandbox::repository();
    repo.write("VOICE.override.md", "Be brief.").write("sub/VOICE.md", "Be kind.");
    for command in ["install --target cursor --dry-run", "uninstall"] {
        assert!(repo.at("sub").voicemd(command).stderr.contains("not the top of its project"));
    }
    assert!(repo.voicemd("install --dry-run").stderr.contains("nothing was changed"));
    assert!(repo.voicemd("install --target aider").stderr.contains("has no VOICE.md"));
    assert!(repo.voicemd("doctor").stdout.contains("artifact: dangling: .aider.voice.yml"));
    assert!(!repo.write("VOICE.md", "Hi.").voicemd("doctor").stdout.contains("dangling"));
}

/// The target that creates a file, that file, the user's file that it would hide, and our line.
const FALLBACKS: [(&str, &str, &str, &str); 4] = [
    ("claude", "CLAUDE.md", "AGENTS.md", "\n@AGENTS.md\n"),
    ("claude", "CLAUDE.md", ".claude/AGENTS.md", "\n@.claude/AGENTS.md\n"),
    ("opencode", "AGENTS.md", "CLAUDE.md", "read CLAUDE.md"),
    ("codex", "AGENTS.md", "CLAUDE.md", "read CLAUDE.md"),
];

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_we_create_leads_to_the_one_that_it_hides() {
    for (target, ours, theirs, line) in FALLBACKS {
        let repo = Sandbox::repository();
        let before =
            repo.write("VOICE.md", CONTRACT).write(theirs, "Run the tests.\n").fingerprint();
        for flags in [&format!("--target {target}"), "--mode always", "--mode auto"] {
            let install = format!("install {flags}");
            assert!(repo.done(&install).read(ours).contains(line), "{install}");
            assert!(!repo.read(theirs).contains(ours), "each leads to the other");
            assert!(repo.voicemd(&install).stdout.lines().all(|it| it.starts_with("unchanged: ")));
            repo.voicemd("doctor").ends(0, "adapters: PASS");
        }
        // The longer block is known for ours even with no state.
        std::fs::remove_dir_all(repo.path(".voicemd")).unwrap();
        assert_eq!(repo.done("uninstall").fingerprint(), before);
    }
}

#[test]
fn the_doctor_finds_a_file_that_ours_has_come_to_hide() {
    for (target, ours, theirs, line) in FALLBACKS {
        let (repo, install) = (Sandbox::repository(), format!("install --target {target}"));
        assert!(!repo.write("VOICE.md", CONTRACT).done(&install).read(ours).contains(line));
        repo.write(theirs, "Run the tests.\n")
            .voicemd("doctor")
            .ends(0, "adapters: WARN")
            .ends(0, &format!("artifact: hiding: {ours}"))
            .ends(0, &format!("in place of your {theirs}; run `voicemd {install} --mode auto`"));
        repo.done(&install).voicemd("doctor").ends(0, "adapters: PASS");

        repo.write(ours, repo.read(ours) + "\nA note of mine.\n");
        assert!(repo.done(&install).read(ours).contains(line));
        std::fs::remove_file(repo.path(theirs)).unwrap();
        assert!(!repo.done(&install).read(ours).contains(line));
    }
}

#[test]
fn a_file_that_the_user_had_hidden_stays_so() {
    for own in ["CLAUDE.md", ".claude/CLAUDE.md"] {
        let repo = Sandbox::repository();
        repo.write("VOICE.md", CONTRACT).write("AGENTS.md", "For others.").write(own, "Mine.");
        assert!(!repo.done("install").read("CLAUDE.md").contains("AGENTS.md"));
        assert!(!repo.read("AGENTS.md").contains("CLAUDE.md"));
        repo.voicemd("doctor").ends(0, "adapters: PASS");
    }
}

#[test]
fn a_block_that_codex_would_not_read_is_reported() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT).write("AGENTS.override.md", "Mine.\n");
    assert_eq!(repo.voicemd("install --target opencode").stderr, "");
    let overridden = "Codex reads AGENTS.override.md in place of AGENTS.md";
    for command in ["install --dry-run", "install --target codex", "doctor"] {
        repo.voicemd(command).ends(0, overridden);
    }
    repo.voicemd("doctor").ends(0, "adapters: WARN");
    let block = repo.read("AGENTS.md");
    repo.write("AGENTS.override.md", &block).voicemd("doctor").ends(0, "adapters: PASS");

    std::fs::remove_file(repo.path("AGENTS.override.md")).unwrap();
    let long = "Run the tests.\n".repeat(2_200);
    repo.write("AGENTS.md", &long).voicemd("install --target codex").ends(0, "only 32 KiB");
    repo.voicemd("doctor").ends(0, "artifact: unread: AGENTS.md");
    repo.write("AGENTS.md", block + &long).voicemd("doctor").ends(0, "adapters: PASS");
}
