//! Channels among several clones, and through races, kills and garbage collection.

use std::process::Stdio;
use std::time::Instant;

use crate::sandbox::{PROGRAM, Run, Sandbox};

impl Sandbox {
    /// A bare `../remote.git` with this repository's main, as its origin.
    pub(crate) fn with_remote(&self) -> Self {
        self.git("clone --bare . ../remote.git")
            .git("remote add origin ../remote.git")
            .git("fetch origin")
            .clone()
    }

    pub(crate) fn clone_of_remote(&self, name: &str, flags: &str) -> Self {
        let url = format!("file://{}", self.path("../remote.git").display());
        self.git(&format!("clone {flags} {url} ../{name}")).at(&format!("../{name}"))
    }

    fn entries(&self) -> usize {
        self.json("channels")["trail"].as_array().unwrap().len()
    }
}

fn at_once(commands: Vec<(&Sandbox, String)>) -> Vec<Run> {
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            commands.iter().map(|(repo, args)| scope.spawn(|| repo.voicemd(args))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

fn eight_agents() -> Sandbox {
    let repo = Sandbox::repository();
    (0..8).for_each(|index| _ = repo.write(&format!("{index}/VOICE.md"), "Be kind."));
    repo.commit().clone()
}

#[test]
fn promotions_that_race_all_land() {
    let repo = eight_agents().with_remote();
    let clones = ["one", "two"].map(|name| repo.clone_of_remote(name, ""));
    let promote = |index: usize, flag| format!("promote prod --start {index} --reason Race {flag}");
    let here = at_once((0..8).map(|index| (&repo, promote(index, ""))).collect());
    let there =
        at_once((0..8).map(|index| (&clones[index % 2], promote(index, "--push"))).collect());
    here.iter().chain(&there).for_each(|run| assert_eq!(run.code, 0, "{run}"));
    for place in [repo.clone(), repo.at("../remote.git")] {
        assert_eq!(
            (
                place.entries(),
                place.json("channels")["channels"][0]["pins"].as_array().unwrap().len()
            ),
            (8, 8)
        );
    }
}

#[test]
#[cfg(unix)]
fn a_rollback_that_loses_a_race_does_not_go_back_twice() {
    let repo = Sandbox::repository().with_agents().with_remote();
    for words in [60, 70, 80] {
        repo.limit(words).done("promote prod --reason Up --push");
    }
    let rival = repo.clone_of_remote("rival", "");
    repo.hook(
        ".git/hooks/pre-push",
        "rm \"$0\"; unset GIT_DIR; cd ../rival && voicemd rollback prod --reason First --push",
    );
    let run = repo.voicemd("rollback prod --reason Second --push");
    assert!(
        run.code == 2 && run.stderr.contains("someone else has just moved these pins"),
        "{run}"
    );
    assert_eq!(rival.git("fetch").limits(), ".=70 a=70 b=70");
}

#[test]
fn a_process_killed_at_any_moment_leaves_a_valid_branch() {
    let repo = Sandbox::repository().with_agents();
    let started = Instant::now();
    repo.done("promote prod --reason First");
    let whole = started.elapsed();
    for step in 0..20 {
        let mut command = repo.limit(100 + step).command(PROGRAM);
        let mut child = command
            .args(["promote", "prod", "--reason=Killed"])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(whole * step / 16);
        child.kill().unwrap();
        child.wait().unwrap();
        let pins = repo.json("channels prod")["channels"][0]["pins"].as_array().unwrap().clone();
        assert!(pins.len() == 3 && pins.iter().all(|pin| pin["commit"] == pins[0]["commit"]));
    }
    assert_eq!(
        repo.git("fsck --strict").limit(7).done("promote prod --reason Last").limits(),
        ".=7 a=7 b=7"
    );
}

#[test]
fn a_lock_left_by_a_crash_is_named() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason First")
        .limit(60)
        .write(".git/refs/heads/voicemd/channels.lock", "");
    let run = repo.voicemd("promote prod --reason Second");
    assert!(run.code == 2 && run.stderr.contains("channels.lock"), "{run}");
    assert_eq!(repo.limits(), ".=50 a=50 b=50");
}

#[test]
fn a_pin_outlives_its_branch_and_reaches_a_fresh_clone() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.git("switch --create topic")
        .limit(80)
        .git("push origin topic")
        .done("promote prod --reason Topic --push");
    repo.git("switch main").git("branch -D topic").git("push origin :topic");
    repo.git("commit --amend --message=Rewritten").git("push --force origin main");
    for place in [repo.clone(), repo.at("../remote.git")] {
        assert_eq!(
            place.git("reflog expire --expire=now --all").git("gc --prune=now").limits(),
            ".=80 a=80 b=80"
        );
    }
    let fresh = repo.clone_of_remote("fresh", "");
    assert_eq!(
        (fresh.git_output("branch --list voicemd/*"), fresh.limits()),
        ("".into(), ".=80 a=80 b=80".into())
    );
    fresh.done("promote prod --start a --reason Main --push");
    // The local branch here is now behind its remote-tracking ref.
    assert_eq!(repo.git("fetch").limits(), ".=80 a=50 b=80");
    assert_eq!(repo.done("rollback prod --reason Back --push").entries(), 3);
}

#[test]
fn a_checkout_as_ci_makes_it_can_promote() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.done("promote prod --from origin/main --reason First --push").limit(60);
    assert!(
        repo.voicemd("promote prod --reason Unpushed --push")
            .stderr
            .contains("is not on the branch main")
    );
    let ci = repo.git("push origin main").clone_of_remote("ci", "--depth=1");
    assert!(ci.refusal("@prod").contains("git fetch origin voicemd/channels:"));
    assert_eq!(ci.done("promote prod --start b --reason CI --push").limits(), ".=50 a=50 b=60");
}

#[test]
#[cfg(unix)]
fn a_refused_push_leaves_nothing_and_unpushed_entries_are_not_lost() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.done("promote prod --reason First --push").limit(60).git("push origin main");
    repo.hook("../remote.git/hooks/pre-receive", "echo The branch is protected >&2; exit 1");
    let run = repo.voicemd("promote prod --reason Second --push");
    assert!(run.code == 2 && run.stderr.contains("The branch is protected"), "{run}");
    assert_eq!(repo.entries(), 1);

    std::fs::remove_file(repo.path("../remote.git/hooks/pre-receive")).unwrap();
    assert!(
        repo.voicemd("promote prod --start a --reason Local")
            .stderr
            .contains("only this clone has it")
    );
    let (local, other) =
        (repo.git_output("rev-parse voicemd/channels"), repo.clone_of_remote("other", ""));
    other.done("promote prod --start b --reason Remote --push");
    let run = repo.voicemd("promote prod --reason Third --push");
    assert!(run.code == 2 && run.stderr.contains("never pushed"), "{run}");
    repo.done("rollback prod --reason Urgent --push");
    assert_eq!(
        (other.git("fetch").limits(), repo.git_output("rev-parse voicemd/channels")),
        (".=50 a=50 b=50".into(), local)
    );
    assert_eq!(repo.git("branch --move voicemd/channels voicemd/unpushed").entries(), 3);
}
