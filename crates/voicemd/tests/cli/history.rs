//! `log`, `blame` and `explain`.

use insta::assert_snapshot;
use serde_json::Value;

use crate::sandbox::Sandbox;

fn commit(repo: &Sandbox, subject: &str) {
    repo.git("add --all").git(&format!("commit --message={subject}"));
}

fn story() -> Sandbox {
    let repo = Sandbox::repository().with_history();
    commit(repo.write("other/VOICE.md", "Elsewhere.").write("app/code.rs", ""), "Unrelated");
    commit(repo.replace("VOICE.md", "response:", "# why\nresponse:"), "Comment");
    commit(repo.git("mv app agent"), "Move");
    commit(
        repo.write("words.md", "---\nlexicon: {forbidden: [a]}\n---")
            .write("agent/VOICE.md", "---\nextends: ../words.md\n---\nBe kind."),
        "Extend",
    );
    commit(repo.git("switch --create topic").replace("words.md", "[a]", "[b]"), "Branch");
    repo.git("switch main").git("merge --no-ff --message=Merge topic").clone()
}

fn subjects(repo: &Sandbox, args: &str) -> Vec<String> {
    let log: Value =
        serde_json::from_str(&repo.voicemd(&format!("log --format json {args}")).stdout).unwrap();
    log["commits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["subject"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn log_has_only_the_commits_that_changed_the_context() {
    let repo = story();
    assert_snapshot!(repo.voicemd("log --start agent"), @r#"
    9548692253  2026-01-01  Test  Merge
      changed, sha256 04a76c068725
      loosened  lexicon.forbidden: removed "a" (words.md)
      tightened lexicon.forbidden: added "b" (words.md)

    8355a6eadf  2026-01-01  Test  Extend
      changed, sha256 bc35e3f58048
      tightened lexicon.forbidden: added "a" (words.md)

    f3f37bfae0  2026-01-01  Test  Edit
      changed, sha256 e3b242421bcc
      loosened  response.max_words: 50 → 80 (VOICE.md)

    56401329d3  2026-01-01  Test  Edit
      added, sha256 ad5ae9d6e576
      tightened response.max_words: added 50 (VOICE.md)
      tightened lexicon.forbidden: added "we guarantee" (VOICE.md)
      tightened body: added (VOICE.md)
                a duty was added
      tightened body: added (app/VOICE.md)
                a duty was added
      altered   kind: added "VoiceContract" (VOICE.md)
      cosmetic  voice_spec: added "0.1" (VOICE.md)
      cosmetic  name: added "Test" (VOICE.md)

    [exit 0]
    "#);
    assert_eq!(
        subjects(&repo, "--start agent --all-parents"),
        ["Branch", "Extend", "Edit", "Edit"]
    );
    assert_eq!(subjects(&repo, "--profile spoken"), ["Edit", "Edit"]);
    assert_eq!(subjects(&repo, "HEAD~2 --path agent/VOICE.md"), ["Edit"]);
    commit(repo.replace("VOICE.md", "name:", "name: ["), "Break");
    repo.git("revert --no-edit HEAD");
    for wrong in ["--profile none", "--start nowhere", "--path nothing.md"] {
        assert_eq!(repo.voicemd(&format!("log {wrong}")).code, 2, "{wrong}");
    }
}

#[test]
fn a_shallow_clone_says_that_history_is_cut_short() {
    let clone = story().clone_with("--depth=2").at("agent");
    assert_eq!(subjects(&clone, ""), ["Merge"]);
    assert!(
        ["log", "blame"]
            .iter()
            .all(|command| clone.voicemd(command).stdout.contains("History is cut short"))
    );
}

#[test]
fn blame_names_the_commit_that_changed_each_value() {
    let repo = story();
    let blame: Value = serde_json::from_str(
        &repo.voicemd("blame --start agent --profile spoken --format json").stdout,
    )
    .unwrap();
    let commit_of = |path: &str, value: Value| {
        blame["values"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["path"] == path && it["value"] == value)
            .unwrap()["commit"]
            .clone()
    };
    for (path, value, revision) in [
        ("lexicon.forbidden", "b".into(), "HEAD"),
        ("response.max_words", 80.into(), "HEAD~5"),
        ("lexicon.forbidden", "we guarantee".into(), "HEAD~6"),
        ("body", Value::Null, "HEAD~6"),
    ] {
        assert_eq!(
            commit_of(path, value),
            repo.git_output(&format!("rev-parse {revision}")),
            "{path}"
        );
    }
}

#[test]
fn explain_shows_each_layer() {
    let repo = Sandbox::repository().with_history();
    let yaml = "response: {max_words: 20}\nlexicon: {forbidden: [a]}\nprofiles:\n  spoken: {overrides: {response: {max_words: null}}}";
    let app = repo.write("app/VOICE.md", format!("---\n{yaml}\n---")).at("app");
    let runs = ["response.max_words --profile spoken", "lexicon.forbidden", "response.max_word"];
    assert_snapshot!(runs.map(|args| app.voicemd(&format!("explain {args}")).to_string()).concat(), @r#"
    response.max_words is not set  (profile spoken)
      VOICE.md:6 sets 80  (masked)
      app/VOICE.md:2 sets 20  (masked)
      app/VOICE.md:5 in profiles.spoken deletes it
    [exit 0]
    lexicon.forbidden = ["we guarantee", "a"]  (no selector)
      VOICE.md:8 sets ["we guarantee"]
      app/VOICE.md:3 adds ["a"]
    [exit 0]
    [stderr]
    error: no source sets `response.max_word` in this context
     |
     = help: it has its default, or is misspelled; a key looks like `response.max_words` or `rules[ID].severity`
    [exit 2]
    "#);
}
