//! The gate, through the life of a branch.

use crate::sandbox::Sandbox;

/// Runs the command that a failing gate prints.
fn approve(repo: &Sandbox, args: &str) {
    let run = repo.voicemd(&format!("diff {args}"));
    assert_eq!(run.code, 1, "{run}");
    let printed = run.stdout.lines().last().unwrap().trim().strip_prefix("voicemd").unwrap();
    let done = repo.voicemd(&printed.replace("'WHY'", "Agreed"));
    assert!(done.code == 0 && done.stdout.starts_with("$TOP/repo/.voicemd/approvals/"), "{done}");
}

#[test]
fn an_approval_survives_a_rebase_and_a_squash() {
    let repo = Sandbox::repository().with_history();
    repo.git("branch topic")
        .write(".voicemd/review.yaml", "\u{feff}fail_on: loosened\r\n")
        .commit();
    repo.git("switch topic").replace("VOICE.md", "80", "90").commit();
    approve(&repo, "main...HEAD");
    assert_eq!(repo.commit().voicemd("diff main...HEAD").code, 0);
    assert_eq!(repo.git("rebase main").voicemd("diff main...HEAD").code, 0);
    assert_eq!(
        repo.git("switch main").git("merge --squash topic").commit().voicemd("diff HEAD~1").code,
        0
    );

    repo.replace("VOICE.md", "90", "80").commit().replace("VOICE.md", "80", "90");
    approve(&repo, "");
    assert_eq!(repo.voicemd("diff").code, 0);
}

#[test]
fn the_printed_command_has_the_flags_that_it_needs() {
    let repo = Sandbox::repository().with_history().at("app");
    let args = "HEAD~1 --fail-on loosened --path ../VOICE.md --profile spoken";
    approve(&repo, args);
    assert_eq!(repo.voicemd(&format!("diff {args}")).code, 0);
}

#[test]
fn the_printed_command_works_on_the_index_and_before_the_first_commit() {
    let repo = Sandbox::repository().write("VOICE.md", "Be kind.").clone();
    approve(&repo, "--fail-on any");
    repo.with_history()
        .replace("VOICE.md", "80", "90")
        .git("add .")
        .replace("VOICE.md", "90", "99");
    approve(&repo, "--staged --fail-on loosened");
    assert_eq!(repo.git("add .voicemd").voicemd("diff --staged --fail-on loosened").code, 0);
}

#[test]
fn replies_are_replayed_from_a_file() {
    let repo = Sandbox::repository().with_history();
    repo.write(
        "replies.jsonl",
        format!("{{\"id\": \"a\", \"response\": \"{}\"}}\r\n", "word ".repeat(60)),
    );
    assert_eq!(repo.report("HEAD~1 --replay replies.jsonl")["replay"]["newly_passing"]["count"], 1);
    assert!(repo.refusal("--replay gone.jsonl").contains("cannot read gone.jsonl"));
}

#[test]
fn deleting_an_entry_that_shields_from_a_laxer_one_weakens_the_gate() {
    let (repo, file) = (Sandbox::repository(), ".voicemd/review.yaml");
    repo.write(
        file,
        "fail_on: {default: loosened, contracts: {apps: never, apps/legal: loosened}}",
    );
    repo.write("VOICE.md", "Be brief.").commit().replace(file, ", apps/legal: loosened", "");
    repo.voicemd("diff").ends(1, "loosened  review.fail_on.contracts[apps/legal]");
}

#[test]
fn a_boundary_in_another_script_is_guarded() {
    let repo = Sandbox::repository();
    let boundary = "authority: {must_not_control: [가격, 환불]}\nprofiles:";
    repo.write("VOICE.md", crate::sandbox::CONTRACT.replace("profiles:", boundary)).commit();
    repo.replace("VOICE.md", ", 환불", "").voicemd("diff --fail-on loosened").ends(1, "1 loosened");
}

/// A gated repository whose limit is 80.
fn gated() -> Sandbox {
    let repo = Sandbox::repository().with_history();
    repo.write(".voicemd/review.yaml", "fail_on: loosened").commit().clone()
}

#[test]
fn a_copy_of_an_old_approval_approves_nothing() {
    let repo = gated();
    approve(repo.replace("VOICE.md", "80", "90"), "");
    let old = repo.read(&repo.commit().git_output("ls-files .voicemd/approvals"));
    repo.replace("VOICE.md", "90", "80").commit().replace("VOICE.md", "80", "90");
    let against = old.lines().find(|line| line.starts_with("against")).unwrap();
    let elsewhere = format!("against: {}", "a".repeat(40));
    for copy in [
        old.clone(),
        format!("# Again\n{old}"),
        old.replace("Agreed", "Still agreed"),
        old.replace(against, ""),
        old.replace(against, &elsewhere).replace("Agreed", "WHY"),
    ] {
        let run = repo.write(".voicemd/approvals/copy.yaml", copy).voicemd("diff");
        run.ends(1, "copy.yaml repeats an earlier approval");
    }
    approve(&repo, "");
    repo.voicemd("diff").ends(0, "1 change approved");
}

#[test]
fn an_approval_is_not_written_without_a_reason() {
    let repo = gated();
    let id = repo.replace("VOICE.md", "80", "90").change_ids("");
    let approve =
        |reason: &str| repo.voicemd(&format!("approve --against HEAD {id} --reason={reason}"));
    for (reason, fault) in
        [("", "empty"), ("''", "empty"), ("WHY", "placeholder"), ("'WHY'", "placeholder")]
    {
        approve(reason).ends(2, fault);
    }
    assert!(!repo.path(".voicemd/approvals").exists());

    // One that an older program wrote still counts.
    approve("Agreed").ends(0, "");
    let file = repo.git("add .").git_output("ls-files .voicemd/approvals");
    repo.replace(&file, "Agreed", "WHY").voicemd("diff").ends(0, "placeholder WHY");
}

#[test]
fn the_log_has_the_standing_that_each_commit_had() {
    let repo = gated();
    approve(repo.replace("VOICE.md", "80", "90"), "");
    repo.write("app/code/main.py", "").commit().replace("VOICE.md", "90", "99").commit();
    repo.replace("VOICE.md", "99", "70").commit();
    let blocker = "notes: {response.max_words: {assessment: blocker}}";
    repo.write(".voicemd/review.yaml", blocker).commit().replace("VOICE.md", "70", "60").commit();
    repo.write(".voicemd/review.yaml", "fail-on: [")
        .commit()
        .replace("VOICE.md", "60", "40")
        .commit();

    for flags in ["", "--start app --profile spoken", "--start app/code"] {
        let run = repo.voicemd(&format!("log --format json {flags}"));
        let log: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        let changes = log["commits"].as_array().unwrap().iter().map(|commit| &commit["changes"][0]);
        let changes: Vec<_> = changes.take(6).collect();
        assert_eq!(
            Vec::from_iter(changes.iter().map(|change| &change["standing"])),
            ["needs_approval", "blocked", "free", "needs_approval", "approved", "free"],
            "{flags}"
        );
        assert_eq!(changes[4]["approvals"][0], repo.git_output("ls-files .voicemd/approvals"));
    }
}

#[test]
fn no_value_of_a_flag_is_dropped_in_silence() {
    let repo = gated();
    repo.replace("VOICE.md", "80", "90");
    let run = repo.voicemd("diff -v -v --fail-on any --fail-on=never --start . --start app");
    run.ends(0, "`--fail-on` is given more than once").ends(0, "`--start` is given more than once");
    let run = repo.voicemd("lint --te private --text Hello.");
    assert!(!run.ends(0, "`--text` is given more than once").stderr.contains("private"));
    for args in [
        "diff --fail-on never --fail-on never",
        "lint --text A --path VOICE.md --path app/VOICE.md",
    ] {
        assert_eq!(repo.voicemd(args).ends(0, "").stderr, "");
    }
}

#[test]
fn the_log_shows_that_a_guarded_heading_was_renamed() {
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", "fail_on: {default: never, paths: {body > Tone: loosened}}");
    repo.write("VOICE.md", "## Tone\n\nBe kind.").commit();
    repo.replace("VOICE.md", "Tone", "Style").commit();
    repo.voicemd("log --format json").ends(0, "gate-weakened");
}

#[test]
fn a_broken_gate_is_not_mended_into_an_open_one_unasked() {
    let (repo, file) = (gated(), ".voicemd/review.yaml");
    repo.write(file, "fail_on: [").commit();
    repo.write(file, "fail_on: unclear").voicemd("diff").ends(0, "");
    for open in ["fail_on: never", "fail_on: unclear\nignore: [apps]"] {
        repo.write(file, open).voicemd("diff").ends(1, "could not be read before");
    }
    approve(&repo, "");
    repo.voicemd("diff").ends(0, "1 change approved");
}

#[test]
fn switching_a_contract_off_counts_under_every_guarded_path() {
    let repo = Sandbox::repository().with_history();
    let gate = "fail_on: {default: never, paths: {response.max_words: loosened}}";
    repo.write(".voicemd/review.yaml", gate).commit();
    repo.replace("VOICE.md", "profiles:", "activation: {mode: 'off'}\nprofiles:");
    repo.voicemd("diff").ends(1, "activation.mode");
}
