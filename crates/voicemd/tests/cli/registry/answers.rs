//! The pages, the API and the command line give the same answers.

use serde_json::{Value, json};

use super::REPO;
use crate::sandbox::Sandbox;

fn gated() -> Sandbox {
    let repo = Sandbox::repository().with_agents();
    repo.write(".voicemd/review.yaml", "fail_on: loosened").commit().clone()
}

fn approve_last_commit(repo: &Sandbox, reason: &str) {
    let ids = repo.change_ids("HEAD~1");
    repo.done(&format!("approve --against HEAD~1 {ids} --reason {reason}")).commit();
}

fn standings(log: &Value) -> Value {
    let commits = log["commits"].as_array().unwrap().iter();
    commits.map(|entry| entry["changes"][0]["standing"].clone()).collect()
}

#[test]
fn lag_is_measured_against_the_tied_branch_wherever_head_is() {
    let repo = gated();
    repo.done("promote prod --from main --reason First").git("branch old");
    repo.limit(40).replace("VOICE.md", "we guarantee", "we swear, we guarantee").commit();
    repo.git("switch old");
    let clone = repo.clone_with("--branch old");
    for (place, branch) in [(&repo, "main"), (&clone, "origin/main")] {
        let (server, said) = (place.serve("registry --repo repo=."), place.json("channels"));
        assert_eq!(server.json(&format!("{REPO}/channels"))["channels"], said["channels"]);
        let prod = &said["channels"][0];
        let changes = prod["pins"][1]["changes"].as_u64().unwrap();
        let report = place.report(&format!("@prod {branch} --start a"));
        assert_eq!(report["changes"].as_array().unwrap().len() as u64, changes);
        assert_eq!(prod["against_branch"], branch);
        let page = server.get("/repos/repo").body;
        for words in ["3 lagging", &format!("<strong>{branch}<"), &format!("by {changes} changes")]
        {
            assert!(page.contains(words), "{words}: {page}");
        }
    }
}

#[test]
fn a_later_approval_counts_unless_the_change_was_made_anew() {
    let repo = gated();
    repo.limit(80).limit(50).limit(80);
    approve_last_commit(&repo, "Wanted");
    let (server, log) = (repo.serve("registry"), repo.json("log --start a"));
    assert_eq!(server.json(&format!("{REPO}/log?contract=a"))["commits"], log["commits"]);
    assert_eq!(standings(&log).as_array().unwrap()[..3], ["approved", "free", "needs_approval"]);
    assert_eq!(standings(&repo.json("log HEAD~1 --start a"))[0], "needs_approval");

    for (sides, verdict, standing) in [
        ("base=HEAD~2&head=HEAD~1", "Approved: ", "approved"),
        ("base=HEAD~4&head=HEAD~3", "Held: ", "needs_approval"),
    ] {
        assert!(server.get(&format!("/repos/repo/compare?{sides}")).body.contains(verdict));
        let report = server.json(&format!("{REPO}/diff?{sides}&tip=HEAD"));
        assert_eq!(report["changes"][0]["standing"], standing);
    }
}

#[test]
fn a_log_with_no_selector_has_what_changed_under_any() {
    let repo = gated();
    let spoken = |words| format!("spoken: {{overrides: {{response: {{max_words: {words}}}}}}}");
    repo.replace("VOICE.md", "spoken: {}", &spoken(20)).commit();
    repo.replace("VOICE.md", &spoken(20), &spoken(30)).commit();
    let entry = &repo.json("log --start a")["commits"][0];
    let other = &entry["other_changes"][0];
    assert_eq!(
        json!([entry["changes"], other["standing"], other["selectors"][0]["profile"]]),
        json!([[], "needs_approval", "spoken"])
    );
    repo.voicemd("log --start a").ends(0, "20 → 30");
    assert!(
        repo.serve("registry")
            .get("/repos/repo/contract?contract=a")
            .body
            .contains("Longest reply, when spoken")
    );
}

#[test]
fn a_branch_is_judged_by_its_merge_and_nothing_is_written() {
    let repo = gated();
    repo.git("switch --create topic")
        .write("c/VOICE.md", "---\nresponse: {max_words: 45}\n---")
        .commit();
    repo.git("switch main").limit(40);
    let (server, before) = (repo.serve("registry"), repo.git_output("count-objects"));
    repo.voicemd("diff main...topic").ends(0, "");
    let merged = repo.voicemd("diff --merge main topic --format json");
    assert_eq!(merged.code, 1);
    assert_eq!(
        server.get(&format!("{REPO}/diff?base=main&head=topic&merge=true")).body,
        merged.stdout
    );
    for way in ["", "&merge_base=true"] {
        let page = server.get(&format!("/repos/repo/compare?base=main&head=topic{way}")).body;
        assert!(page.contains("Held: 1 change loosens"), "{page}");
    }
    assert_eq!(repo.git_output("count-objects"), before);

    repo.git("switch --detach main").git("merge topic --no-edit");
    let really = repo.report("main HEAD");
    assert_eq!(
        serde_json::from_str::<Value>(&merged.stdout).unwrap()["changes"],
        really["changes"]
    );
}

#[test]
fn a_branch_that_does_not_merge_is_held() {
    let repo = gated();
    repo.git("switch --create topic").limit(30).git("switch main").limit(40);
    let server = repo.serve("registry");
    repo.voicemd("diff --merge main topic").ends(2, "do not merge");
    repo.voicemd("diff --merge main").ends(2, "two commits");
    assert_eq!(
        server.get(&format!("{REPO}/diff?base=main&head=topic&merge=true")).json()["code"],
        "merge_conflict"
    );
    let page = server.get("/repos/repo/compare?base=main&head=topic").body;
    assert!(
        page.contains("Held: ") && page.contains("do not merge") && !page.contains("gate passes")
    );
}

#[test]
fn a_line_that_moves_between_lead_ins_says_from_where_and_to_where() {
    let repo = Sandbox::repository();
    let lists = |never, always| {
        format!("Never say:\n\n- Calm down.\n{never}\nAlways say:\n\n- Thank you.\n{always}")
    };
    let line = "- Your money is safe.\n";
    repo.write("VOICE.md", lists(line, "")).commit().write("VOICE.md", lists("", line)).commit();
    let page = repo.serve("registry").get("/repos/repo/compare").body;
    assert!(page.contains("Under “Never say") && page.contains("Under “Always say"), "{page}");
}

#[test]
fn a_page_bears_a_stray_parameter_or_slash_and_keeps_its_form_on_an_error() {
    let repo = gated();
    let server = repo.done("promote prod --reason First").serve("registry");
    for page in ["", "/contract", "/compare", "/audit", "/fleet"] {
        assert_eq!(server.get(&format!("/repos/repo{page}?utm_source=mail")).status, 200);
        let slashed = server.get(&format!("/repos/repo{page}/?a=b"));
        assert_eq!(slashed.header("location"), format!("/repos/repo{page}?a=b"));
    }
    assert_eq!(server.get("//example.com/").status, 404);
    for (page, status, words) in [
        ("audit?since=soon", 400, "First day"),
        ("compare?base=PROD", 404, ">@prod</a>?"),
        ("contract?contract=a&profile=sung", 404, "value=\"sung\""),
        ("contract?contract=a&rev_on=1999-01-01", 404, "As it was on"),
    ] {
        let reply = server.get(&format!("/repos/repo/{page}"));
        assert_eq!(reply.status, status, "{page}");
        assert!(reply.body.contains(words) && reply.body.contains(">Overview<"), "{}", reply.body);
    }
}

#[test]
fn an_approval_of_an_earlier_making_does_not_pass_a_promotion() {
    let repo = gated();
    repo.done("promote prod --reason First").limit(80);
    approve_last_commit(&repo, "Wanted");
    repo.limit(50).limit(80).done("promote staging --reason Try");
    let server = repo.serve("registry");
    repo.voicemd("promote prod --reason Next --dry-run").ends(0, "unapproved");
    for head in ["main", "@staging"] {
        let page = server.get(&format!("/repos/repo/compare?base=@prod&head={head}")).body;
        assert!(page.contains("Held: 1 change loosens"), "{page}");
    }
    assert_eq!(server.get("/repos/repo/compare?base=@prod&head=main&as=merge").status, 404);
}

#[test]
fn no_page_passes_what_the_audit_fails() {
    let repo = gated();
    repo.done("promote prod --reason First");
    let first = repo.git_output("rev-parse voicemd/channels");
    repo.write(".voicemd/review.yaml", "fail_on: never").commit();
    repo.done("promote prod --start b --reason Second");
    let second = repo.git_output("rev-parse voicemd/channels");
    repo.done("promote prod --start a --reason Third");
    let third = repo.git_output("rev-parse voicemd/channels");
    repo.limit(80).done("promote prod --reason Fourth");
    let (server, at) = (repo.serve("registry"), |entry| format!("@prod@%7B{entry}%7D"));
    for (page, words) in [
        (format!("compare?base={}&head={}", at(&second), at(&third)), "What the gate holds"),
        (format!("compare?base={}&head=@prod", at(&first)), "Not approved: 2 changes loosen"),
        ("compare?base=HEAD~1&head=HEAD".into(), "Held: 1 change loosens"),
        ("contract?contract=a&rev=main".into(), ">needs approval<"),
        ("audit?contract=a".into(), "for a only"),
    ] {
        let body = server.get(&format!("/repos/repo/{page}")).body;
        assert!(body.contains(words) && !body.contains("asked for no approval"), "{page}: {body}");
    }
}
