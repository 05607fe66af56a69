//! Channels when a branch is deleted or rewound, a clock is wrong, a remote is silent, a tie was a
//! mistake or the repository is someone else's.

use std::net::TcpListener;

use serde_json::json;

use crate::sandbox::Sandbox;

impl Sandbox {
    #[track_caller]
    fn refuses(&self, args: &str, cause: &str) -> String {
        let run = self.voicemd(args);
        assert!(run.code == 2 && run.stderr.contains(cause), "voicemd {args}\n{run}");
        run.stderr
    }

    fn tie(&self) -> String {
        self.json("channels prod")["channels"][0]["from"].as_str().unwrap_or("none").to_owned()
    }
}

#[test]
fn a_clone_that_is_behind_does_not_bring_back_a_deleted_branch() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.done("promote prod --reason First --push");
    let [reader, pruned] = ["reader", "pruned"].map(|name| repo.clone_of_remote(name, ""));
    pruned.limit(60).done("promote prod --start b --reason Second --push");
    repo.limit(40).done("promote prod --start a --reason Tighter --push");
    repo.at("../remote.git").git("branch -D voicemd/channels");

    pruned.git("fetch --prune");
    for stale in [&reader, &pruned] {
        for command in ["promote prod --start b", "rollback prod", "promote test"] {
            stale.refuses(&format!("{command} --reason Stale --push"), "no longer has the branch");
        }
    }
    assert_eq!(repo.git_output("ls-remote origin voicemd/channels"), "");

    let help = repo.refuses("promote prod --reason Newest --push", "no longer has the branch");
    repo.git(help.split("`git ").nth(1).unwrap().split('`').next().unwrap());
    let limits = pruned.limit(70).done("promote prod --start b --reason Again --push").limits();
    assert_eq!(limits, ".=50 a=40 b=70");
}

#[test]
fn a_rewound_branch_is_refused_until_it_is_restored() {
    for has_grown in [false, true] {
        let repo = Sandbox::repository().with_agents().with_remote();
        repo.done("promote prod --reason First --push");
        repo.limit(40).done("promote prod --start a --reason Tighter --push");
        let reader = repo.clone_of_remote("reader", "");
        repo.at("../remote.git").git("branch --force voicemd/channels voicemd/channels~1");
        if has_grown {
            repo.clone_of_remote("unaware", "").done("promote test --reason Other --push");
        }
        let on_remote = || repo.git_output("ls-remote origin voicemd/channels");
        let rewound = on_remote();

        let promote = "promote prod --start b --reason Next --push";
        reader.limit(60).refuses(promote, "has been rewound");
        assert_eq!(reader.limits(), ".=50 a=40 b=50");
        for clone in [&reader, &repo] {
            clone.refuses(promote, "has been rewound");
            clone.git("fetch").refuses("rollback prod --reason Back --push", "has been rewound");
        }
        // An entry that is not pushed does not wipe out what was seen.
        reader.done("promote draft --reason Local").refuses(promote, "has been rewound");
        reader.git("branch -D voicemd/channels");
        assert_eq!(on_remote(), rewound);

        let help = repo.refuses(promote, "has been rewound");
        repo.git(help.split("`git ").nth(1).unwrap().split('`').next().unwrap());
        assert_eq!(reader.done(promote).limits(), ".=50 a=40 b=60");
    }
}

#[test]
fn a_clock_in_the_future_hides_no_later_entry() {
    let repo = Sandbox::repository().with_agents();
    let promote = |words: u32, date: &str| {
        repo.limit(words).env("GIT_COMMITTER_DATE", date).done("promote prod --reason Up");
    };
    let limit_at = |time: &str| {
        repo.json(&format!("explain response.max_words --rev @prod --as-of {time}"))["value"]
            .clone()
    };
    promote(60, "2025-03-01T12:00:00Z");
    promote(70, "2099-01-01T12:00:00Z");
    assert_eq!(limit_at("2098-01-01"), 70);
    promote(80, "2025-03-05T12:00:00Z");
    promote(90, "2025-03-07T12:00:00Z");

    assert_eq!(["2025-03-06", "2025-03-08", "2099-06-01"].map(limit_at), [80, 90, 90]);
    repo.refuses("compile --rev @prod --as-of 2025-03-03", "a clock was wrong");
    let trail = repo.json("channels")["trail"].clone();
    assert_eq!(
        [0, 1, 2, 3].map(|index| trail[index]["time"].as_str().unwrap()[..10].to_owned()),
        ["2025-03-07", "2025-03-05", "2025-03-05", "2025-03-01"]
    );
    let has_noted = |entry| {
        repo.git_output(&format!("show voicemd/channels~{entry}:_entry.json")).contains("is_ahead")
    };
    assert_eq!([0, 1, 2].map(has_noted), [false, true, false]);
}

#[test]
fn a_silent_remote_is_given_up_on() {
    let repo = Sandbox::repository().with_agents();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap();
    repo.done("promote prod --reason First").limit(60).git("remote add origin none");
    for scheme in ["git", "http"] {
        repo.git(&format!("remote set-url origin {scheme}://{address}/x.git"));
        let said = repo.refuses(
            "promote prod --reason Second --push --timeout 1",
            "origin gave no answer for 1 second",
        );
        assert!(said.starts_with("Waiting for origin") && said.contains("--timeout"), "{said}");
    }
    assert_eq!(repo.limits(), ".=50 a=50 b=50");
}

#[test]
fn a_push_with_no_answer_is_not_said_to_have_failed() {
    let repo = Sandbox::repository().with_agents().with_remote();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    repo.git(&format!("remote set-url --push origin git://{}/x.git", silent.local_addr().unwrap()));
    let said =
        repo.refuses("promote prod --reason First --push --timeout 4", "is not known whether");
    assert!(!said.contains("nothing was changed") && said.contains("`--timeout "), "{said}");
}

#[test]
#[cfg(unix)]
fn a_push_that_makes_progress_is_not_silent() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.hook("../remote.git/hooks/pre-receive", "echo Frozen; exit 1");
    let traced = repo.env("GIT_TRACE", repo.path("../trace"));
    let said = traced.refuses("promote prod --reason First --push", "pushed: remote: Frozen;");
    assert!(!said.contains("objects"), "{said}");
    let trace = std::fs::read_to_string(repo.path("../trace")).unwrap();
    let packing = trace.lines().find(|line| line.contains("git pack-objects")).unwrap();
    assert!(packing.contains(" --progress") && !packing.contains(" -q"), "{packing}");
}

#[test]
#[cfg(unix)]
fn what_git_started_is_stopped_with_it() {
    use std::io::Read;

    let repo = Sandbox::repository().with_agents().with_remote();
    // The hook holds a pipe open for as long as it lives, and says there how it ended.
    assert_eq!(repo.run("mkfifo", "../pipe").code, 0);
    let script = "exec >../pipe; trap 'echo Stopped; exit 1' TERM; sleep 60 & wait; echo Left";
    repo.hook(".git/hooks/pre-push", script);
    let pipe = repo.path("../pipe");
    let last_words = std::thread::spawn(move || {
        let mut words = String::new();
        std::fs::File::open(pipe).unwrap().read_to_string(&mut words).unwrap();
        words
    });
    let said = repo.refuses("promote prod --reason First --push --timeout 4", "is not known");
    assert!(said.contains("a hook") && said.contains("`--timeout "), "{said}");
    assert_eq!(last_words.join().unwrap(), "Stopped\n");
}

#[test]
fn a_rollback_brings_back_the_tie_that_its_promotion_replaced() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason Untied")
        .limit(60)
        .done("promote prod --from main --reason Tie");
    let hotfix = |start: &str| {
        repo.git("switch --force-create hotfix main").limit(70);
        repo.done(&format!("promote prod --start {start} --from hotfix --retie --reason Fix"))
            .git("switch main")
    };
    assert_eq!(hotfix("a").done("rollback prod --reason Back").tie(), "main");
    assert_eq!(
        repo.limit(65).done("promote prod --start b --reason On").limits(),
        ".=60 a=60 b=65"
    );

    // The tie stays for as long as any agent has what came with it.
    assert_eq!(hotfix(".").done("rollback prod --start a --reason Back").tie(), "hotfix");
    assert_eq!(repo.done("rollback prod --reason Back").tie(), "main");

    // A promotion that only replaced the tie is a step of its own.
    repo.git("branch trunk").done("promote prod @prod --from trunk --retie --reason Typo");
    repo.done("rollback prod --reason Back");
    assert_eq!((&*repo.tie(), &*repo.limits()), ("main", ".=60 a=60 b=65"));

    // No rollback unties a channel.
    repo.done("rollback prod --reason Back").done("rollback prod --reason Back");
    assert_eq!((&*repo.tie(), &*repo.limits()), ("main", ".=50 a=50 b=50"));
}

#[test]
#[cfg(unix)]
fn nothing_runs_in_a_repository_that_git_does_not_trust() {
    let repo = Sandbox::repository().with_agents().with_remote();
    repo.done("promote prod --reason First --push").limit(60);
    repo.hook(".git/hooks/reference-transaction", "touch ../ran");
    repo.hook("../upload", "touch ../ran").git("config remote.origin.uploadpack ../upload");
    // Git's own switch for tests, which needs no second user.
    let stranger = repo.env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    for command in ["promote prod", "promote prod --push --dry-run", "rollback prod --push"] {
        stranger.at("a").refuses(&format!("{command} --reason Theirs"), "safe.directory $TOP/repo");
    }
    assert!(!repo.path("../ran").exists());
    assert_eq!(stranger.json("channels")["trail"][0]["reason"], json!("First"));

    stranger.write("../home/.gitconfig", "[safe]\ndirectory = *\n");
    stranger.done("promote prod --reason Trusted");
    assert!(repo.path("../ran").exists());
}
