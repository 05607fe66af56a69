//! The ways in which a policy could change and read as "no changes".

mod globs;
mod linked;
mod overrides;
mod property;
mod submodules;

use std::time::{Duration, SystemTime};

use crate::sandbox::{CONTRACT, Sandbox};

const LOST_BAN: &str = "phrase-allowed lexicon.forbidden";

fn without_ban() -> String {
    CONTRACT.replace("[we guarantee]", "[]")
}

impl Sandbox {
    /// Each loosened change as `rule path`, and the contracts that are listed.
    fn loosened(&self, args: &str) -> (Vec<String>, Vec<String>) {
        let report = self.report(args);
        let all = |key: &str| report[key].as_array().unwrap().iter();
        let changes = all("changes").filter(|it| it["direction"] == "loosened");
        let changes = changes.map(|it| format!("{} {}", it["rule"], it["path"]).replace('"', ""));
        let mut contracts: Vec<_> =
            all("contexts").map(|it| it["contract"].as_str().unwrap().to_owned()).collect();
        contracts.dedup();
        (changes.collect(), contracts)
    }

    #[track_caller]
    fn loses_the_ban(&self, args: &str, contracts: &[&str]) {
        let (changes, listed) = self.loosened(args);
        assert_eq!(changes, [LOST_BAN], "{args}");
        assert_eq!(listed, contracts, "{args}");
    }

    /// Adds the repository `../NAME`, which holds `file`, as the submodule `NAME`.
    fn with_submodule(&self, name: &str, file: &str) -> &Self {
        self.at(&format!("../{name}")).git("init").write(file, CONTRACT).commit();
        self.git(&format!("-c protocol.file.allow=always submodule add ../{name} {name}"))
    }

    fn relink(&self, path: &str, target: &str) -> &Self {
        self.run("rm", &format!("-rf {path}"));
        self.symlink(path, target)
    }
}

#[test]
fn a_source_in_a_submodule_is_read_at_its_recorded_commit() {
    let repo = Sandbox::repository();
    repo.with_submodule("brand", "rules.md")
        .write("extends/VOICE.md", "---\nextends: ../brand/rules.md\n---\n")
        .symlink("link/VOICE.md", "../brand/rules.md")
        .commit();
    let both = ["extends", "link"];
    let brand = repo.at("brand").write("rules.md", without_ban()).clone();
    repo.loses_the_ban("", &both);
    brand.commit();
    assert!(repo.listed("--staged").is_empty());
    repo.git("add brand").loses_the_ban("--staged", &both);
    repo.commit().loses_the_ban("HEAD~1 HEAD", &both);
    assert_eq!(repo.json("log --start link")["commits"].as_array().unwrap().len(), 2);
    assert_eq!(
        repo.voicemd("compile --rev HEAD --start extends").stdout,
        repo.voicemd("compile --start extends").stdout
    );
    repo.git("submodule deinit --force brand").loses_the_ban("HEAD~1", &both);
}

#[test]
fn a_submodule_that_is_not_at_hand_is_refused_with_a_command_that_works() {
    let repo = Sandbox::repository();
    repo.with_submodule("brand", "rules.md").symlink("VOICE.md", "brand/rules.md").commit();
    repo.at("../brand").write("rules.md", without_ban()).commit();
    repo.at("brand").git("pull");
    let clone = repo.commit().clone_with("");
    clone.at("../home").git("config --global protocol.file.allow always");
    assert!(clone.refusal("HEAD~1").contains("of the submodule brand"));
    let refusal = clone.refusal("HEAD~1 HEAD");
    let cure = refusal.split('`').find(|it| it.starts_with("git submodule")).unwrap();
    assert_eq!(clone.stdin(cure).run("sh", "").code, 0);
    clone.loses_the_ban("HEAD~1 HEAD", &["."]);
}

#[test]
fn the_contracts_of_a_submodule_are_compared_and_not_promoted() {
    let repo = Sandbox::repository().with_history();
    repo.with_submodule("library", "agent/VOICE.md").commit();
    repo.at("library").write("agent/VOICE.md", without_ban()).commit();
    repo.commit().loses_the_ban("HEAD~1 HEAD", &["library/agent"]);
    let held = repo.done("promote prod --reason First").json("channels").to_string();
    assert!(held.contains("app") && !held.contains("library"), "{held}");
}

#[test]
fn a_submodule_that_no_contract_reads_need_not_be_fetched() {
    let repo = Sandbox::repository().with_history();
    repo.with_submodule("vendor", "src/lib.c").commit();
    repo.at("vendor").commit();
    repo.commit().symlink("include", "vendor/src").commit().commit();
    let clone = repo.clone_with("");
    let bump = clone.voicemd("diff HEAD~3 HEAD~2");
    assert!(bump.code == 0 && bump.stdout.contains("were not compared"), "{bump}");
    for args in ["diff HEAD~1 HEAD --exit-code", "diff --exit-code"] {
        let run = clone.voicemd(args);
        assert!(run.code == 0 && !run.stdout.contains("submodule"), "{run}");
    }
}

#[test]
fn a_folder_that_turns_into_a_submodule_stops_inheriting() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT).write("agent/main.py", "").commit().git("rm -r agent");
    repo.with_submodule("agent", "main.py").commit();
    assert_eq!(repo.listed("HEAD~1 HEAD"), ["removed agent"]);
}

#[test]
fn a_link_to_a_folder_is_compared_under_its_own_name() {
    let repo = Sandbox::repository();
    for (name, text) in [("strict", CONTRACT.to_owned()), ("lax", without_ban())] {
        repo.write(&format!("{name}/VOICE.md"), &text)
            .write(&format!("{name}/night/VOICE.md"), "Be calm.")
            .symlink(&format!("{name}/self"), ".");
    }
    repo.symlink("apps/agent", "../strict").commit().relink("apps/agent", "../lax");
    let behind = ["apps/agent", "apps/agent/night", "apps/agent/self"];
    repo.loses_the_ban("", &behind);
    repo.commit().loses_the_ban("HEAD~1 HEAD", &behind);
    repo.loses_the_ban("HEAD~1 HEAD --start apps/agent", &behind);
    assert_eq!(repo.json("log --start apps/agent")["commits"][0]["directions"][0], "loosened");

    // An edit behind a link is listed once, unless the link is all that is in scope.
    repo.replace("lax/night/VOICE.md", "calm", "quiet");
    assert_eq!(repo.listed(""), ["changed lax/night"]);
    assert_eq!(repo.listed("--start apps")[0], "changed apps/agent/night");
    repo.commit().git("mv apps/agent apps/other");
    assert_eq!(repo.report("")["moves"][0]["to"], "apps/other");
    repo.commit().symlink("apps/new", "../lax").symlink("apps/plain", "..");
    assert_eq!(repo.listed(""), ["added apps/new"]);
}

#[test]
fn a_glob_reaches_through_a_link() {
    let repo = Sandbox::repository();
    repo.write(".voicemd/review.yaml", "paths: [prompts/*.md]")
        .write("VOICE.md", "Be kind.")
        .write("store/a.md", CONTRACT)
        .symlink("prompts", "store")
        .commit();
    repo.write("store/a.md", without_ban()).loses_the_ban("", &["prompts/a.md"]);
}

#[test]
fn a_base_that_cannot_be_read_is_held_until_that_very_mending_is_approved() {
    let conflict = format!("<<<<<<< ours\n{CONTRACT}=======\n{CONTRACT}>>>>>>> theirs\n");
    for broken in [
        CONTRACT.replace("name: Test", "name: Test: east").into_bytes(),
        CONTRACT.replace("name: Test", "<<<<<<< a\nname: A\n=======\nname: B\n>>>>>>> b").into(),
        CONTRACT.replace("name: Test", "name: Test\nextends: gone.md").into(),
        CONTRACT.replace("{}\n---", "{}").into(),
        conflict.into(),
        b"\0GITCRYPT\0\xff\xfe\x81".into(),
    ] {
        let repo = Sandbox::repository();
        repo.write(".voicemd/review.yaml", "fail_on: {default: never, paths: {lexicon: loosened}}")
            .write("VOICE.md", &broken)
            .write("app/VOICE.md", "Be kind.")
            .commit()
            .write("VOICE.md", CONTRACT);
        let held = repo.voicemd("diff");
        assert!(held.code == 1 && held.stdout.contains("the base cannot be read"), "{held}");
        assert_eq!(repo.voicemd("diff --fail-on loosened").code, 1);
        repo.done(&format!("approve {} --against HEAD --reason Mended", repo.change_ids("")))
            .done("diff");
        assert_eq!(repo.replace("VOICE.md", "50", "90").voicemd("diff").code, 1, "{held}");
    }
}

#[test]
fn a_value_that_was_invalid_gives_no_direction() {
    let repo = Sandbox::repository();
    repo.write("VOICE.md", CONTRACT.replace("50", "'40'")).commit().write("VOICE.md", CONTRACT);
    assert_eq!(repo.loosened("").0, ["not-judged response.max_words"]);
}

#[test]
fn a_misspelled_folder_on_a_channel_is_refused_everywhere() {
    let repo = Sandbox::repository().with_agents();
    repo.write("plain/notes.txt", "").commit().done("promote prod --reason First");
    repo.replace("VOICE.md", "50", "80").commit();
    for sides in ["@prod main", "main @prod", "@prod @prod", "@prod"] {
        assert!(repo.refusal(&format!("{sides} --start sales")).contains("on neither side"));
    }
    assert!(repo.refusal("@prod main --start plain/notes.txt").contains("not a folder"));
    assert_eq!(repo.listed("@prod main --start plain"), ["changed ."]);
    let server = repo.serve("registry");
    for route in ["/v1/repos/repo/diff", "/repos/repo/compare"] {
        let status = |folder| server.get(&format!("{route}?base=@prod&contract={folder}")).status;
        assert_eq!([status("sales"), status("a")], [404, 200], "{route}");
    }
}

fn with_budget(budget: usize, depth: usize) -> String {
    let overlays = format!(
        "audiences:\n  engineer:\n    interaction:\n      technical_depth: {}\n\
         surfaces:\n  phone:\n    runtime: {{max_prompt_chars: {budget}}}\nprofiles:",
        "Give exact names and versions. ".repeat(depth)
    );
    CONTRACT.replace("profiles:", &overlays)
}

#[test]
fn a_budget_that_cuts_only_in_a_combination_loosens() {
    let repo = Sandbox::repository();
    // Either the budget falls, or other text pushes the prose out.
    for [base, head] in [[(5000, 12), (800, 12)], [(1200, 12), (1200, 30)]] {
        repo.write("VOICE.md", with_budget(base.0, base.1)).commit();
        repo.write("VOICE.md", with_budget(head.0, head.1));
        let cut = "prompt-cut runtime.max_prompt_chars".to_owned();
        assert!(!repo.loosened("--surface phone").0.contains(&cut));
        assert!(repo.loosened("").0.contains(&cut));
    }
}

#[test]
fn budgets_in_too_many_combinations_are_held() {
    let members = |axis: &str| {
        let names: Vec<_> = (0..45).map(|n| format!("n{n}: {{}}")).collect();
        format!("{axis}: {{{}}}\n", names.join(", "))
    };
    let overlays = ["audiences", "surfaces", "tones"].map(members).concat();
    let contract = |budget| {
        CONTRACT.replace(
            "profiles:",
            &format!("{overlays}runtime: {{max_prompt_chars: {budget}}}\nprofiles:"),
        )
    };
    let repo = Sandbox::repository();
    repo.write("VOICE.md", contract(90_000)).commit().write("VOICE.md", contract(80_000));
    assert!(repo.loosened("").0.is_empty());
    assert_eq!(repo.write("VOICE.md", contract(800)).loosened("").0, ["not-judged contract"]);
}

#[test]
fn a_name_with_two_meanings_is_refused_everywhere() {
    let repo = Sandbox::repository().with_history();
    repo.git("branch stable HEAD~1").git("tag stable");
    repo.git("update-ref refs/remotes/origin/main HEAD~1").git("tag origin/main");
    let short_id = repo.git_output("rev-parse --short=8 HEAD~1");
    repo.git(&format!("branch {short_id}"));
    for args in ["stable", "stable~0..HEAD", "origin/main...HEAD", &short_id] {
        assert!(repo.refusal(args).contains("is ambiguous"), "{args}");
    }
    for args in ["promote prod stable --reason First", "log stable", "compile --rev stable"] {
        let run = repo.voicemd(args);
        assert!(run.code == 2 && run.stderr.contains("refs/heads/stable"), "{run}");
    }
    let server = repo.serve("registry");
    let status = |rev| server.get(&format!("/v1/repos/repo/prompt?rev={rev}")).status;
    assert_eq!([status("stable"), status("refs/heads/stable")], [409, 200]);
    assert_eq!(repo.listed("refs/heads/stable").len(), 2);
    assert_eq!(
        repo.git("tag --force --annotate stable --message=One HEAD~1").listed("stable").len(),
        2
    );
}

#[test]
fn a_file_that_git_converts_is_read_as_stored_until_it_is_edited() {
    for (attribute, word) in [
        ("filter=brand", "the filter `brand`"),
        ("working-tree-encoding=UTF-16LE", "working-tree-encoding=UTF-16LE"),
    ] {
        let repo = Sandbox::repository();
        let filter =
            "[filter \"brand\"]\nsmudge = sed s/guarantee/vow/\nclean = sed s/vow/guarantee/";
        repo.write(".git/config", repo.read(".git/config") + filter);
        repo.write("app/VOICE.md", CONTRACT).commit().run("rm", "app/VOICE.md");
        repo.write(".gitattributes", format!("*.md {attribute}")).git("checkout app/VOICE.md");
        // Git trusts the times of a file only if it is older than the index.
        let file = repo.path("app/VOICE.md");
        let earlier = SystemTime::now() - Duration::from_secs(60);
        std::fs::File::open(&file).unwrap().set_modified(earlier).unwrap();
        let clean = repo.git("update-index --refresh").voicemd("diff --exit-code");
        assert!(clean.code == 0 && !clean.stdout.contains("warning"), "{clean}");

        let mut bytes = std::fs::read(&file).unwrap();
        *bytes.iter_mut().find(|byte| **byte == b'5').unwrap() = b'9';
        let edited = repo.write("app/VOICE.md", bytes).report("").to_string();
        assert!(edited.contains(word), "{edited}");
        assert_eq!(repo.git("add app").loosened("--staged").0.len(), 1);
    }
}
