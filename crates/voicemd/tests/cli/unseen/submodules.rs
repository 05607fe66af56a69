//! Submodules that are not at hand, or not walked.

use super::without_ban;
use crate::sandbox::{CONTRACT, Sandbox};

const POLICY: &str = ".voicemd/review.yaml";

impl Sandbox {
    /// Records a commit at `path` that no repository has, and commits all that is there.
    pub(super) fn bump(&self, path: &str, digit: &str) -> &Self {
        self.at(path);
        self.git(&format!("update-index --add --cacheinfo 160000,{},{path}", digit.repeat(40)));
        self.commit()
    }

    /// Runs the command that a refusal names.
    fn fetch_as_told(&self, refusal: &str) {
        self.at("../home").git("config --global protocol.file.allow always");
        let cure = refusal.split('`').find(|part| part.starts_with("git submodule")).unwrap();
        assert_eq!(self.stdin(cure).run("sh", "").code, 0);
    }
}

#[test]
fn a_gate_holds_a_bump_until_it_is_fetched() {
    let repo = Sandbox::repository().with_history();
    repo.with_submodule("library", "VOICE.md").commit();
    repo.at("../library").write("VOICE.md", without_ban()).commit();
    repo.at("library").git("pull");
    let clone = repo.commit().clone_with("");
    for level in ["loosened", "unclear", "altered", "any"] {
        let refusal = clone.refusal(&format!("HEAD~1 --fail-on {level}"));
        assert!(refusal.contains("`library` under `ignore`"), "{refusal}");
    }
    clone.fetch_as_told(&clone.refusal("HEAD~1 HEAD --fail-on any"));
    clone.loses_the_ban("HEAD~1 HEAD", &["library"]);
}

#[test]
fn a_gate_holds_a_bump_of_which_only_the_old_commit_is_at_hand() {
    let repo = Sandbox::repository().with_history();
    repo.with_submodule("library", "lib.c").commit();
    let new =
        repo.at("../library").write("VOICE.md", CONTRACT).commit().git_output("rev-parse HEAD");
    repo.git(&format!("update-index --cacheinfo 160000,{new},library"));
    repo.fetch_as_told(&repo.refusal("--staged --fail-on any"));
    assert_eq!(repo.listed("--staged"), ["added library"]);
}

#[test]
fn only_a_gate_that_can_stop_something_holds_an_unfetched_bump() {
    for (policy, flags, is_held) in [
        ("fail_on: loosened", "", true),
        ("fail_on: {paths: {lexicon: loosened}}", "", true),
        ("fail_on: {contracts: {app: any}}", "", true),
        ("notes: {lexicon: {assessment: blocker, description: Ask., reason: Law.}}", "", true),
        ("notes: {name: {values: [{value: Old, assessment: blocker}]}}", "", true),
        ("fail_on: never", "", false),
        ("fail_on: any", "--fail-on never", false),
    ] {
        let repo = Sandbox::repository();
        repo.write("VOICE.md", CONTRACT)
            .write(POLICY, policy)
            .bump("vendor", "1")
            .bump("vendor", "2");
        let run = repo.voicemd(&format!("diff HEAD~1 HEAD {flags}"));
        let (code, text) = if is_held { (2, &run.stderr) } else { (0, &run.stdout) };
        assert!(run.code == code && text.contains("were not compared"), "{policy}\n{run}");
    }
}

#[test]
fn ignore_lets_a_bump_by_if_it_covers_the_whole_submodule() {
    for (glob, code) in [
        ("third/lib", 0),
        ("./third/lib/", 0),
        ("third", 0),
        ("third/*", 0),
        ("third/lib/**", 0),
        ("third/lib/VOICE.md", 2),
        ("third/lib/tests", 2),
    ] {
        let repo = Sandbox::repository();
        repo.write("VOICE.md", CONTRACT).write(POLICY, format!("fail_on: any\nignore: ['{glob}']"));
        repo.bump("third/lib", "1").bump("third/lib", "2");
        for sides in ["HEAD~1 HEAD", "HEAD~1"] {
            let run = repo.voicemd(&format!("diff {sides}"));
            assert!(run.code == code && !run.stdout.contains("submodule"), "{glob}\n{run}");
        }
    }
}

#[test]
fn a_link_is_passed_over_only_if_it_leads_to_the_same_unfetched_place() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT)
        .write("third/VOICE.md", "Be kind.")
        .symlink("apps/agent", "../current")
        .symlink("apps/whole", "../third/lib")
        .symlink("current", "third/lib/strict")
        .bump("third/lib", "1");
    let args = "HEAD~1 HEAD --start apps";
    assert!(repo.commit().listed(args).is_empty());
    let is_refused = || repo.refusal(args).contains("of the submodule third/lib");
    repo.relink("current", "third/lib/lax").commit();
    assert!(is_refused());
    repo.replace("third/VOICE.md", "kind", "curt").commit();
    assert!(is_refused());
    repo.bump("third/lib", "2");
    assert!(is_refused());
}

#[test]
fn the_same_error_on_both_sides_does_not_hide_an_edit_behind_a_link() {
    let repo = Sandbox::repository();
    let contract = CONTRACT.replace("name: Test", "name: Test\nextends: ../brand/rules.md");
    repo.write("VOICE.md", CONTRACT)
        .write("store/VOICE.md", contract)
        .symlink("apps/agent", "../store")
        .bump("brand", "1");
    repo.replace("store/VOICE.md", "[we guarantee]", "[]").commit();
    assert!(repo.refusal("HEAD~1 HEAD --start apps").contains("of the submodule brand"));

    repo.write(&format!("deep/{}notes.txt", "d/".repeat(300)), "").relink("apps/agent", "../deep");
    assert!(repo.commit().refusal("HEAD HEAD --start apps").contains("nested more than"));
}

#[test]
fn a_checked_out_submodule_is_walked_only_if_it_may_hold_a_contract() {
    let repo = Sandbox::repository().with_history();
    repo.with_submodule("vendor", "src/lib.c").commit();
    let vendor = repo.at("vendor");
    // A walk would refuse this.
    vendor.write(&format!("build/{}lib.o", "d/".repeat(300)), "");
    assert!(repo.listed("").is_empty());
    vendor.run("rm", "-r build");

    vendor.write("VOICE.md", CONTRACT);
    assert_eq!(repo.listed(""), ["added vendor"]);
    vendor.run("mv", "VOICE.md src");
    vendor.git("add src");
    assert_eq!(repo.listed(""), ["added vendor/src"]);
    vendor.commit();
    assert_eq!(repo.listed(""), ["added vendor/src"]);
    repo.commit().write("vendor/src/VOICE.md", without_ban()).loses_the_ban("", &["vendor/src"]);
    vendor.git("rm --force src/VOICE.md");
    assert_eq!(repo.listed(""), ["removed vendor/src"]);
}
