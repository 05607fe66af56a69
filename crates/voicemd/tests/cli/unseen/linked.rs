//! Folders that links give several names, which the gate tells apart.

use super::without_ban;
use crate::sandbox::{CONTRACT, Sandbox};

const LAX_PROTOTYPES: &str = "fail_on: {default: unclear, contracts: {'proto/*': never}}";

fn gated_by(policy: &str) -> Sandbox {
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", policy).write("proto/x/VOICE.md", CONTRACT);
    repo
}

#[test]
fn a_folder_that_turns_into_a_link_keeps_its_level() {
    for (policy, listed) in [
        (LAX_PROTOTYPES, &["apps/legal", "proto/x"][..]),
        ("fail_on: {contracts: {apps: any}}", &["apps/legal", "proto/x"]),
        ("fail_on: {contracts: {'**/legal': any}}", &["apps/legal", "proto/x"]),
        ("fail_on: unclear\nignore: [proto]", &["apps/legal"]),
        ("fail_on: {default: unclear, contracts: {other: never}}", &["proto/x"]),
    ] {
        let repo = gated_by(policy);
        repo.write("apps/legal/VOICE.md", CONTRACT).commit();
        repo.relink("apps/legal", "../proto/x").done("diff").commit();
        repo.write("proto/x/VOICE.md", without_ban()).loses_the_ban("", listed);
        assert_eq!(repo.voicemd("diff").code, 1, "{policy}");
        repo.done(&format!("approve {} --against HEAD --reason Agreed", repo.change_ids("")));
        repo.commit().done("diff HEAD~1 HEAD");
    }
}

#[test]
fn a_contract_behind_links_is_gated_under_each_name() {
    for (policy, name) in [
        ("fail_on: {contracts: {apps/all/x: any}}", "apps/all/x"),
        ("fail_on: {contracts: {apps/hub/next/x: any}}", "apps/hub/next/x"),
        ("fail_on: {contracts: {apps/all/self/x: any}}", "apps/all/self/x"),
        ("fail_on: unclear\nignore: [proto/x]", "apps/all/x"),
    ] {
        let repo = gated_by(policy);
        repo.symlink("apps/all", "../proto").symlink("proto/self", ".");
        repo.symlink("apps/hub", "../hub").symlink("hub/next", "../proto").commit();
        repo.write("proto/x/VOICE.md", without_ban());
        assert_eq!(repo.voicemd("diff").code, 1, "{policy}");
        assert!(repo.loosened("").1.contains(&name.to_owned()), "{policy}");
    }
}

#[test]
fn a_link_is_gated_for_what_its_target_inherits() {
    let repo = gated_by("fail_on: unclear\nignore: [proto/x/VOICE.md]");
    repo.write("VOICE.md", "Be kind.").write("proto/x/plain/main.py", "");
    repo.symlink("apps/legal", "../proto/x/plain").commit();
    repo.write("proto/x/VOICE.md", without_ban()).loses_the_ban("", &["apps/legal"]);
}

#[test]
fn a_link_that_only_inherits_is_no_contract() {
    let repo = gated_by("fail_on: {contracts: {apps: any}}");
    repo.write("VOICE.md", CONTRACT).write("assets/logo.svg", "");
    repo.symlink("apps/assets", "../assets").commit();
    repo.write("VOICE.md", without_ban()).done("diff");
}

#[test]
fn to_delete_a_link_removes_the_guarded_contracts_behind_it() {
    let repo = gated_by(LAX_PROTOTYPES);
    repo.symlink("apps/all", "../proto").commit().git("rm apps/all");
    assert_eq!(repo.listed(""), ["removed apps/all/x"]);
    assert_eq!(repo.voicemd("diff").code, 1);
}
