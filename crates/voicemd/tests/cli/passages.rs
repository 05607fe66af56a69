//! Links to folders, and submodules, on a channel.

use crate::sandbox::{CONTRACT, Sandbox};

/// The agents `a` and `b`, and the link `cur` to the first, on prod.
fn linked() -> Sandbox {
    let repo = Sandbox::repository().with_agents();
    repo.symlink("cur", "a").commit().done("promote prod --reason First");
    repo
}

fn point(repo: &Sandbox, link: &str, target: &str) {
    repo.git(&format!("rm -r {link}")).symlink(link, target).commit();
}

/// Runs a move of the channel, whose diff must list a change to the context `name`.
#[track_caller]
fn assert_shows(repo: &Sandbox, args: &str, name: &str) {
    let run = repo.voicemd(&format!("{args} --reason Move"));
    let is_listed = |line: &str| line.split_whitespace().take(2).eq(["changed", name]);
    assert!(run.code == 0 && run.stdout.lines().any(is_listed), "{run}");
}

#[test]
fn a_link_that_points_elsewhere_is_in_every_diff_of_a_channel() {
    let repo = linked();
    point(&repo, "cur", "b");
    for range in ["@prod HEAD", "HEAD @prod", "@prod", "@prod HEAD --start cur"] {
        assert_eq!(repo.listed(range), ["changed cur"], "{range}");
    }
    assert_eq!(repo.change_ids("@prod HEAD"), repo.change_ids("HEAD~1 HEAD"));
    assert_eq!(repo.listed("@prod HEAD --start b"), [""; 0]);
    assert_shows(&repo, "promote prod", "cur");
    assert_eq!(repo.listed("@prod HEAD"), [""; 0]);
    assert_shows(&repo, "rollback prod", "cur");
}

#[test]
fn a_link_is_listed_when_it_moves_apart_from_its_target() {
    let repo = linked();
    repo.write("a/VOICE.md", "Be brief.").commit();
    assert_eq!(repo.listed("@prod HEAD"), ["changed a"]);
    repo.done("promote prod --start a --reason Alone");
    assert!(repo.voicemd("compile --rev @prod --start cur").stdout.contains("Be kind."));
    assert_eq!(repo.listed("@prod HEAD"), ["changed cur"]);
    assert_shows(&repo, "promote prod", "cur");
}

#[test]
fn a_link_is_read_at_the_pin_of_the_contract_above_it() {
    let repo = linked();
    repo.write("a/deep/VOICE.md", "Be deep.").write("b/deep/VOICE.md", "Be shallow.");
    repo.write("c/VOICE.md", "Be new.").symlink("c/src/to", "../../a").commit();
    repo.done("promote prod --reason Second");
    point(&repo, "c/src/to", "../../b");
    let both = ["changed c/src/to", "changed c/src/to/deep"];
    assert_eq!(repo.listed("@prod HEAD"), both);
    assert_eq!(repo.listed("@prod HEAD --start c/src"), both);
    assert_shows(&repo, "promote prod --start c", "c/src/to");
    assert_eq!(repo.listed("@prod HEAD"), [""; 0]);
}

#[test]
fn links_come_and_go_as_between_commits() {
    let repo = linked();
    point(&repo, "b", "a");
    assert_eq!(repo.listed("@prod HEAD"), ["changed b"]);
    assert_eq!(repo.git("rm cur").commit().listed("@prod HEAD"), ["changed b", "removed cur"]);
    repo.done("promote prod --reason Second").symlink("new", "a").commit();
    assert_eq!(repo.listed("@prod HEAD"), ["added new"]);
}

#[test]
fn a_link_under_no_contract_is_not_on_a_channel() {
    let repo = Sandbox::repository();
    repo.write("a/VOICE.md", CONTRACT).symlink("cur", "a").commit();
    assert_eq!(repo.done("promote prod --reason First").listed("@prod HEAD"), [""; 0]);
    assert!(repo.voicemd("compile --rev @prod --start cur").stderr.contains("has no contract"));
}

#[test]
fn the_contracts_of_a_submodule_are_not_left_out_in_silence() {
    for own in ["VOICE.md", "a/VOICE.md"] {
        let repo = Sandbox::repository();
        for (name, file) in [("agent", "VOICE.md"), ("library", "README.md")] {
            repo.at(&format!("../{name}")).git("init").write(file, CONTRACT).commit();
            repo.git(&format!("-c protocol.file.allow=always submodule add ../{name} {name}"));
        }
        let warnings = |repo: &Sandbox, args: &str| {
            let run = repo.voicemd(args);
            assert_eq!(run.code, 0, "{run}");
            let said = run.to_string();
            ["`agent`", "`library`"].map(|name| said.matches(&format!("submodule {name}")).count())
        };
        repo.write(own, CONTRACT).commit();
        assert_eq!(warnings(&repo, "promote prod --reason First"), [1, 0], "{own}");
        repo.at("agent").replace("VOICE.md", "50", "300").commit();
        assert_eq!(warnings(repo.commit(), "diff @prod HEAD"), [1, 0], "{own}");
        // A clone has fetched neither, and so can name only the one that has moved.
        if own == "VOICE.md" {
            assert_eq!(warnings(&repo.clone_with(""), "diff @prod HEAD"), [1, 0]);
        }
        assert_eq!(warnings(&repo, "promote prod --reason Second"), [1, 0], "{own}");
        repo.write(".voicemd/review.yaml", "ignore: [agent]").commit();
        assert_eq!(warnings(&repo, "diff @prod HEAD"), [0, 0], "{own}");
    }
}
