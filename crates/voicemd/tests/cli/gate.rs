//! The gate, through the life of a branch.

use crate::sandbox::Sandbox;

/// Runs the command that a failing gate prints.
fn approve(repo: &Sandbox, args: &str) {
    let run = repo.voicemd(&format!("diff {args}"));
    assert_eq!(run.code, 1, "{run}");
    let done =
        repo.voicemd(run.stdout.lines().last().unwrap().trim().strip_prefix("voicemd").unwrap());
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
