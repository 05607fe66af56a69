//! `promote`, `rollback`, `channels` and `which`, and `@CHANNEL` as a revision.

use serde_json::{Value, json};

use crate::sandbox::{CONTRACT, Sandbox};

impl Sandbox {
    /// A contract at the top, and the agents `a` and `b` under it.
    pub(crate) fn with_agents(&self) -> Self {
        self.write("VOICE.md", CONTRACT)
            .write("a/VOICE.md", "Be kind.")
            .write("b/VOICE.md", "Be bold.")
            .commit()
            .clone()
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub(crate) fn done(&self, args: &str) -> &Self {
        let run = self.voicemd(args);
        assert_eq!(run.code, 0, "voicemd {args}\n{run}");
        self
    }

    pub(crate) fn json(&self, args: &str) -> Value {
        let run = self.voicemd(&format!("{args} --format=json"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run}"))
    }

    /// Each contract on prod, with the limit that it has there.
    pub(crate) fn limits(&self) -> String {
        let pins = self.json("channels prod")["channels"][0]["pins"].as_array().unwrap().clone();
        let limit = |pin: &Value| {
            let name = pin["contract"].as_str().unwrap();
            format!(
                "{name}={}",
                self.json(&format!("explain response.max_words --rev @prod --start {name}"))["value"]
            )
        };
        pins.iter().map(limit).collect::<Vec<_>>().join(" ")
    }

    pub(crate) fn limit(&self, words: u32) -> &Self {
        self.write("VOICE.md", CONTRACT.replace("50", &words.to_string())).commit()
    }

    pub(crate) fn on_day(&self, day: u32) -> Self {
        self.env("GIT_COMMITTER_DATE", format!("2026-03-{day:02}T12:00:00Z"))
    }

    fn hash(&self, args: &str) -> String {
        self.voicemd(&format!("compile --format sha256 {args}")).stdout.trim().to_owned()
    }
}

#[test]
fn one_agent_is_promoted_and_rolled_back_without_the_others() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason First").limit(80);
    insta::assert_snapshot!(repo.voicemd("promote prod --start a --reason Longer"), @r"
    1 change (1 loosened) in 1 contract; contexts: 2 changed
    @prod → @prod after this

    loosened  response.max_words
      changed at VOICE.md:6  5152055d
      ~ 50 → 80
      witness: a reply of 51 words was rejected and now passes
      reaches the contract a, by default and under 1 selector

    changed   a                  ad5ae9d6e576 → e3b242421bcc
    changed   a, profile spoken  752c458ba6eb → d67bbd76a434

    Promoted to prod: 1 pin moved; entry d9ea312676
    [exit 0]
    ");
    assert_eq!(repo.limits(), ".=50 a=80 b=50");
    insta::assert_snapshot!(repo.voicemd("channels"), @"
    @prod  3 pins, 2 lagging; compared with 66b1621744 on main
      current 66b1621744  a
      differs b7b8e7e4f8  (root), b (1 commit behind), by 1 change

    d9ea312676  2026-01-01T12:00:00Z  Test
      promoted a to prod: 1 pin to 66b1621744
      Longer
    68cc97b966  2026-01-01T12:00:00Z  Test
      promoted (root), a, b to prod: 3 pins to b7b8e7e4f8
      First
    [exit 0]
    ");
    assert_eq!(repo.listed("@prod HEAD"), ["changed .", "changed b"]);
    insta::assert_snapshot!(repo.at("a").voicemd("rollback prod --reason Rambling"), @r"
    1 change (1 tightened) in 1 contract; contexts: 2 changed
    @prod → @prod after this

    tightened  response.max_words
      changed at VOICE.md:6  1746dc68
      ~ 80 → 50
      witness: a reply of 51 words passed and is now rejected
      reaches the contract a, by default and under 1 selector

    changed   a                  e3b242421bcc → ad5ae9d6e576
    changed   a, profile spoken  d67bbd76a434 → 752c458ba6eb

    Rolled back prod: 1 pin moved; entry 1ec30c0ad7
    [exit 0]
    ");
    assert_eq!(repo.limits(), ".=50 a=50 b=50");
    assert_eq!(repo.json("channels")["trail"].as_array().unwrap().len(), 3);
}

#[test]
fn a_promotion_touches_only_its_branch() {
    let repo = Sandbox::repository().with_agents();
    repo.write("staged", "").git("add staged").write("a/VOICE.md", "Uncommitted.");
    let state =
        || (repo.git_output("status --porcelain --branch"), repo.git_output("rev-parse HEAD"));
    let before = state();
    repo.done("promote prod --reason First --dry-run");
    assert_eq!(repo.git_output("branch --list voicemd/*"), "");
    repo.done("promote prod --reason First");
    assert_eq!(state(), before);
    assert_eq!(repo.git_output("rev-parse voicemd/channels^2"), before.1);
    assert!(repo.voicemd("compile --rev @prod --start a").stdout.contains("Be kind."));

    let tip = repo.git_output("rev-parse voicemd/channels");
    assert_eq!(
        repo.voicemd("promote prod --reason Again").stdout,
        "prod holds just that already\n"
    );
    assert_eq!(repo.git_output("rev-parse voicemd/channels"), tip);
    repo.git("worktree add ../tree voicemd/channels");
    assert!(repo.voicemd("promote staging --reason First").stderr.contains("is checked out"));
}

#[test]
fn rollbacks_go_back_one_promotion_at_a_time() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason 1").limit(60).done("promote prod --reason 2");
    repo.limit(70).done("promote prod --start a --reason 3");
    assert_eq!(repo.done("rollback prod --reason 4").limits(), ".=60 a=60 b=60");
    assert_eq!(repo.done("rollback prod --start b --reason 5").limits(), ".=60 a=60 b=50");
    assert_eq!(repo.done("promote prod --start b --reason 6").limits(), ".=60 a=60 b=70");
    assert_eq!(repo.done("rollback prod --reason 7").limits(), ".=60 a=60 b=50");
    assert_eq!(repo.done("rollback prod --reason 8").limits(), ".=50 a=50 b=50");
    let run = repo.voicemd("rollback prod --reason 9");
    assert!(run.code == 2 && run.stderr.contains("no earlier pin"), "{run}");
}

#[test]
fn pins_come_and_go_with_their_contracts() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason 1")
        .git("mv a moved")
        .git("rm -r b")
        .write("c/VOICE.md", "Be new.")
        .commit();
    let (by_channel, by_commit) = (repo.report("@prod HEAD"), repo.report("HEAD~1 HEAD"));
    for key in ["contexts", "changes", "moves"] {
        assert_eq!(by_channel[key], by_commit[key]);
    }
    assert_eq!(repo.done("promote prod --start b --reason 2").limits(), ".=50 a=50");
    assert_eq!(repo.done("promote prod --reason 3").limits(), ".=50 c=50 moved=50");
    assert_eq!(
        repo.done("rollback prod --reason 4").done("rollback prod --reason 5").limits(),
        ".=50 a=50 b=50"
    );
}

#[test]
fn a_contract_without_a_pin_never_comes_from_its_parent_s_commit() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason 1")
        .write("a/new/VOICE.md", "Be new.")
        .write("a/src/x", "")
        .commit();
    repo.done("promote prod --reason 2")
        .done("rollback prod --start a --reason 3")
        .write("b/src/x", "")
        .commit();
    assert!(
        repo.voicemd("compile --rev @prod --start a/new")
            .stderr
            .contains("`@prod` has no contract for `a/new`")
    );
    assert_eq!(repo.listed("@prod HEAD"), ["added a/new"]);
    repo.done("promote prod --start b --reason 4");
    assert_eq!(repo.hash("--rev @prod --start b/src"), repo.hash("--start b"));
}

#[test]
fn what_may_not_be_promoted_is_refused() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --from main --reason Tie").git("switch --create topic").limit(80);
    let runs = [
        repo.voicemd("promote prod --reason Sneak"),
        repo.voicemd("promote prod --from topic --reason Sneak"),
        repo.voicemd("promote test --from gone --reason Typo"),
        repo.voicemd("promote ../Prod --reason Typo"),
        repo.voicemd("promote prod --start nothing --reason Typo"),
        repo.voicemd("promote prod --reason="),
        repo.voicemd("promote test --reason Alone --push"),
        repo.voicemd("diff @prd"),
        repo.voicemd("diff @prod...HEAD"),
        repo.voicemd("diff HEAD~1 --as-of 2026-01-01"),
        repo.write("b/VOICE.md", "---\nresponse: 1\n---")
            .commit()
            .voicemd("promote test --reason Broken"),
    ];
    insta::assert_snapshot!(runs.map(|run| run.to_string().replace("[stderr]\n", "").replace(" |\n", "")).concat(), @"
    error: 66b1621744d0 is not on the branch main, which prod is tied to
     = help: merge it there through the gate
    [exit 2]
    error: prod is tied to the branch main, not to topic
     = help: leave out `--from`; if the branch has really been replaced, add `--retie`
    [exit 2]
    error: there is no branch gone here
     = help: create it
    [exit 2]
    error: `../Prod` cannot be the name of a channel
     = help: use up to 64 lowercase letters and digits, with single `-`, `_` or `.` between them
    [exit 2]
    error: there is no contract at or below `nothing` to promote
     = help: check the path; a folder that only inherits has no pin of its own, so promote the one that has the VOICE.md
    [exit 2]
    error: the reason is empty
     = help: say why, for whoever reads the audit trail
    [exit 2]
    error: there is no remote for the channels
     = help: add one named origin, or run `git config branch.voicemd/channels.remote NAME`
    [exit 2]
    error: there is no channel `prd`
     = help: there are: prod
    [exit 2]
    error: `@prod` is a channel, and this needs one commit
     = help: each contract on a channel has a commit of its own; compare with `A B`, or name the commit
    [exit 2]
    error: `--as-of` applies only to a channel
     = help: name one, as in `@prod`; for a branch, find the commit with `git rev-list -1 --before=TIME`
    [exit 2]
    error: in the contract `b`, `response` must be a mapping, not the number 1
     --> b/VOICE.md:2:11
     2 | response: 1
      |           ^
       = help: write `key: value` lines, indented under it
    error: some contracts are invalid: b
     = help: nothing was written; mend what `voicemd validate --start DIR` shows, or list fixtures under `ignore` in .voicemd/review.yaml, and commit
    [exit 1]
    ");
    assert_eq!(repo.json("channels")["trail"].as_array().unwrap().len(), 1);
    repo.done("promote test --start a --reason Sound");
    repo.done("promote prod HEAD~1 --from topic --retie --reason Renamed");
    // The tie does not hold up the way back.
    assert_eq!(
        repo.git("switch main").git("branch -D topic").done("rollback prod --reason Back").limits(),
        ".=50 a=50 b=50"
    );
}

#[test]
fn a_slip_cannot_take_agents_off_a_channel_or_back_in_time() {
    let repo = Sandbox::repository().with_agents();
    repo.limit(60).done("promote prod --from main --reason Tie").done("promote test --reason Test");
    let refusal = |args: &str| {
        let run = repo.voicemd(&format!("promote {args} --reason Slip"));
        assert_eq!(run.code, 2, "{run}");
        run.stderr
    };
    repo.git("switch --create topic")
        .git("rm -r a")
        .commit()
        .done("promote test --start a --reason Gone");
    assert!(refusal("prod --start a").contains("is not on the branch main"));
    assert!(refusal("prod @test").contains("would drop `a`"));
    assert!(refusal("test voicemd/channels").contains("has no contract at all"));
    repo.git("switch --detach main~1");
    assert!(refusal("prod").contains("newer than HEAD"));
    assert_eq!(repo.done("promote prod HEAD --reason Meant").limits(), ".=50 a=50 b=50");
}

#[test]
fn a_stale_checkout_cannot_drop_a_newer_agent() {
    let repo = Sandbox::repository().with_agents();
    repo.git("branch old").write("c/VOICE.md", "Be new.").commit();
    repo.done("promote prod --from main --start c --reason New").git("switch old");
    for args in ["", "--start c", "--dry-run"] {
        let run = repo.voicemd(&format!("promote prod --reason Stale {args}"));
        assert!(run.code == 2 && run.stderr.contains("newer than HEAD"), "{args}\n{run}");
    }
    assert_eq!(repo.done("promote prod --start a --reason Apart").limits(), "a=50 c=50");
    assert_eq!(repo.done("promote prod HEAD --reason Meant").limits(), ".=50 a=50 b=50");
}

#[test]
fn a_channel_that_is_promoted_replaces_the_pins_in_scope() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason 1").limit(60).done("promote staging --start a --reason 2");
    assert_eq!(repo.done("promote prod @staging --start a --reason 3").limits(), ".=50 a=60 b=50");
    assert_eq!(repo.done("promote prod @staging --reason 4").limits(), "a=60");
}

#[test]
fn a_folder_that_lost_its_contract_inherits_once_the_one_above_is_promoted() {
    let repo = Sandbox::repository().with_agents();
    repo.done("promote prod --reason 1").git("rm a/VOICE.md").write("a/x", "").commit();
    let run =
        repo.done("promote prod --start a --reason 2").voicemd("compile --rev @prod --start a");
    assert!(run.stderr.contains("`@prod` has no contract for `a`"), "{run}");
    let inherited = repo.done("promote prod --reason 3").done("compile --rev @prod --start a");
    assert_eq!(inherited.hash("--rev @prod --start a"), repo.hash("--rev @prod"));
}

#[test]
fn a_channel_is_a_revision_everywhere() {
    let repo = Sandbox::repository().with_agents();
    repo.write(".voicemd/review.yaml", "paths: [AGENTS.md]")
        .write("AGENTS.md", "Be terse.")
        .commit();
    repo.done("promote prod --reason 1").done("promote staging @prod --reason 2");
    repo.limit(60)
        .done("promote staging --start a --reason 3")
        .limit(70)
        .done("promote staging --start b --reason 4");
    assert_eq!(repo.listed("@prod @staging"), ["changed a", "changed b"]);
    assert_eq!(repo.listed("@staging..@staging"), [""; 0]);
    assert_eq!(repo.write("a/VOICE.md", "Edited.").listed("@staging"), ["changed .", "changed a"]);
    assert_eq!(
        repo.report("@prod")["base"],
        json!({"rev": "@prod", "commit": repo.git_output("rev-parse voicemd/channels")})
    );
    assert_eq!(repo.hash("--rev @staging --start a"), repo.hash("--rev HEAD~1 --start a"));
    assert_eq!(repo.hash("--rev @staging --path AGENTS.md"), repo.hash("--path AGENTS.md"));
    assert_eq!(repo.json("log @staging --start a")["commits"].as_array().unwrap().len(), 2);
    repo.write(
        "replies",
        format!("{{\"id\": 1, \"contract\": \"b\", \"response\": \"{}\"}}", "word ".repeat(65)),
    );
    assert_eq!(
        repo.report("@prod @staging --replay replies")["replay"]["newly_passing"]["count"],
        1
    );

    repo.done("promote prod @staging --reason 5").done("bundle @prod --out ../out");
    assert_eq!(repo.listed("@prod @staging"), [""; 0]);
    let index: Value = serde_json::from_str(&repo.read("../out/index.json")).unwrap();
    let commit = |name: &str| {
        index["contexts"].as_array().unwrap().iter().find(|it| it["contract"] == name).unwrap()["commit"].clone()
    };
    assert_eq!(
        [commit("a"), commit("b")],
        ["HEAD~1", "HEAD"].map(|it| repo.git_output(&format!("rev-parse {it}")))
    );
    let verify = |args| {
        repo.run(env!("CARGO_BIN_EXE_verify-release"), &format!("../out --source-root . {args}"))
            .code
    };
    assert_eq!(verify("--source-revision @prod"), 0);
    assert_eq!(
        ["--source-revision @staging", "--channel staging", "--channel prod"].map(verify),
        [1, 1, 0]
    );
    repo.done("rollback prod --reason 6");
    assert_eq!((verify(""), verify("--source-revision @prod")), (0, 1));
}

#[test]
fn the_past_can_be_asked_about() {
    let repo = Sandbox::repository().with_agents();
    let first = repo.hash("--start a --profile spoken");
    repo.on_day(1).done("promote prod --reason A");
    repo.write("other", "").commit().on_day(2).done("promote prod --reason Same");
    repo.limit(80).on_day(3).done("promote prod --reason B");
    repo.on_day(5).done("rollback prod --reason A").limit(50);

    let then = |time: &str| {
        repo.hash(&format!("--rev @prod --as-of {time} --start a --profile spoken")) == first
    };
    let times =
        ["2026-03-03T11:59:59Z", "2026-03-03T13:00+01:00", "2026-03-05", "2026-03-05T12:00"];
    assert_eq!(times.map(then), [true, false, false, true]);
    assert_eq!(repo.listed("@prod@{2026-03-04} @prod --start b"), ["changed b"]);
    assert_eq!(repo.json("channels prod --as-of 2026-03-04")["trail"].as_array().unwrap().len(), 3);
    assert!(
        repo.refusal("@prod --as-of 2026-02-01")
            .contains("there was no channel `prod` at 2026-02-01T00:00:00Z")
    );
    insta::assert_snapshot!(repo.voicemd(&format!("which {}", &first[..8])), @"
    752c458ba6eb68adf38dc3f31b25d49f3e76f84afdf7fe429e591bce0cdb0d4b

    a, profile spoken
      commits  b7b8e7e4f8 to 6d6699a208  2026-01-01  Test  Edit
      commits  7c9db623d0  2026-03-05  Test  Edit
      @prod    from 2026-03-01T12:00:00Z until 2026-03-03T12:00:00Z, at b7b8e7e4f8,
               6d6699a208
      @prod    from 2026-03-05T12:00:00Z until now, at 6d6699a208
    [exit 0]
    ");

    // A clock that is wrong cannot change what was in force before.
    repo.on_day(1).done("promote prod HEAD~1 --reason Backdated");
    assert_eq!(times.map(then), [true, false, false, false]);
}

#[test]
fn which_finds_any_hash_that_an_agent_can_have() {
    let repo = Sandbox::repository().with_agents();
    repo.write("shared/x.md", "---\ntones: {calm: {response: {max_words: 9}}}\n---");
    repo.write("deep/er/VOICE.md", "---\nextends: ../../shared/x.md\n---").commit();
    let combined = repo.hash("--start deep/er --profile spoken --tone calm");
    repo.replace("shared/x.md", "9", "8").commit().write("other", "").commit();
    let found = repo.json(&format!("which {}", combined.to_uppercase()));
    assert_eq!(
        found["matches"][0]["selector"],
        json!({"profile": "spoken", "audience": null, "surface": null, "tone": "calm"})
    );
    let span = &found["matches"][0]["commits"][0];
    assert_eq!([&span["first"], &span["last"]], [&repo.git_output("rev-parse HEAD~2"); 2]);
    assert_eq!(
        voicemd_core::Sha256::of(found["canonical_json"].as_str().unwrap()).to_string(),
        combined
    );

    assert_eq!(repo.voicemd(&format!("which {combined} --start a")).code, 1);
    assert_eq!(repo.voicemd("which xyz").code, 2);
    let shallow = repo.clone_with("--depth=1").json(&format!("which {combined}"));
    assert_eq!((&shallow["sha256"], &shallow["truncated"]), (&Value::Null, &json!(true)));
}

#[test]
fn a_prefix_that_starts_two_hashes_is_refused() {
    let repo = Sandbox::repository();
    (0..700)
        .for_each(|index| _ = repo.write(&format!("{index}/VOICE.md"), format!("Agent {index}.")));
    let index = repo.commit().done("bundle --out ../out").read("../out/index.json");
    let index: Value = serde_json::from_str(&index).unwrap();
    let mut seen = std::collections::HashSet::new();
    let prefixes =
        index["contexts"].as_array().unwrap().iter().map(|it| &it["sha256"].as_str().unwrap()[..4]);
    let run = repo
        .voicemd(&format!("which {}", prefixes.into_iter().find(|it| !seen.insert(*it)).unwrap()));
    assert!(run.code == 2 && run.stderr.contains("starts several hashes"), "{run}");
}

#[test]
fn an_edit_by_hand_is_in_the_trail_and_can_be_rolled_back() {
    let repo = Sandbox::repository().with_agents();
    let old = repo.done("promote prod --reason First").git_output("rev-parse HEAD");
    let new = repo.limit(80).git_output("rev-parse HEAD");
    let tree = repo.git("worktree add ../tree voicemd/channels").at("../tree");
    tree.replace("prod.json", &old, &new).commit().git("switch --detach");
    assert_eq!(
        (repo.limits(), &repo.json("channels")["trail"][0]["action"]),
        (".=80 a=50 b=50".into(), &json!("edit"))
    );
    assert_eq!(repo.done("rollback prod --reason Undo").limits(), ".=50 a=50 b=50");

    tree.git("switch voicemd/channels").replace("prod.json", ": 1,", ": 2,").commit();
    assert!(repo.refusal("@prod").contains("upgrade voicemd"));
    tree.git("switch --detach").git("branch --force voicemd/channels main");
    assert!(repo.refusal("@prod").contains("is not an entry of the channels branch"));
}

#[test]
fn it_works_with_sha256_ids() {
    let repo = Sandbox::new().git("init --object-format=sha256").with_agents();
    repo.done("promote prod --reason 1")
        .limit(60)
        .done("promote prod --start a --reason 2")
        .done("bundle @prod --out ../out");
    assert_eq!(repo.limits(), ".=50 a=60 b=50");
    assert_eq!(repo.run(env!("CARGO_BIN_EXE_verify-release"), "../out --source-root .").code, 0);
}
