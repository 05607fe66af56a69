//! An AGENTS.override.md, which Codex reads in place of the AGENTS.md beside it.

use crate::sandbox::Sandbox;

const RULES: &str = "Never promise a refund.\n";

fn gated_by(policy: &str) -> Sandbox {
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", policy).write("app/AGENTS.md", RULES).commit();
    repo
}

#[test]
fn an_override_is_held_when_it_arrives_and_reviewed_from_then_on() {
    for policy in [
        "fail_on: unclear\npaths: [app/AGENTS.md]",
        "fail_on: loosened\npaths: ['**/AGENTS.md']",
        "fail_on: unclear\npaths: ['app/*.md']",
        "fail_on: {contracts: {app/AGENTS.md: unclear}}\npaths: [app/AGENTS.md]",
    ] {
        let repo = gated_by(policy);
        repo.write("app/AGENTS.override.md", "Never share a password.\n");
        repo.voicemd("diff").ends(1, "Codex reads this new file");
        repo.done(&format!("approve {} --against HEAD --reason Agreed", repo.change_ids("")));
        repo.done("diff").commit().write("app/AGENTS.override.md", "You may share a password.\n");
        repo.voicemd("diff").ends(1, "app/AGENTS.override.md");
    }
}

#[test]
fn a_file_that_moves_in_as_an_override_is_held() {
    for from in ["notes.md", "app/deep/AGENTS.override.md"] {
        let repo = gated_by("fail_on: unclear\npaths: ['**/AGENTS.md']");
        repo.write(from, "Be brief.\n").commit().git(&format!("mv {from} app/AGENTS.override.md"));
        repo.voicemd("diff").ends(1, "Codex reads this new file");
    }
}

#[test]
fn an_override_passes_where_it_sets_nothing_new_aside() {
    let repo = gated_by("fail_on: unclear\npaths: ['*/AGENTS.md']");
    repo.write("AGENTS.md", "Be kind.\n").write("AGENTS.override.md", "Be curt.\n");
    repo.done("diff --exit-code").write("app/AGENTS.override.md", "Be brief.\n").commit();
    repo.git("mv app service").done("diff");
}
