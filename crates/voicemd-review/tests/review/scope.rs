use crate::{Files, changes, contexts, review, review_with};

fn base() -> Files {
    Files::top("response: {max_words: 50}")
        .part(
            "apps/a/VOICE.md",
            "lexicon:\n  forbidden:\n  - we promise\n  - rest assured\n  - calm down",
        )
        .part("apps/b/VOICE.md", "speech: {ascii_only: true}")
        .with("apps/b/src/main.rs", "fn main() {}")
        .with("tools/run.sh", "")
}

#[test]
fn the_start_covers_what_is_below_it_or_else_what_it_inherits() {
    let head = base().edit("VOICE.md", "50", "60");
    let from = |start: &str| {
        review_with(&base(), &head, |it| it.start = start.into()).map(|it| contexts(&it))
    };
    assert_eq!(from("apps").unwrap(), ["changed .", "changed apps/a", "changed apps/b"]);
    assert_eq!(from("apps/b").unwrap(), ["changed apps/b"]);
    assert_eq!(from("apps/b/src").unwrap(), ["changed apps/b"]);
    assert_eq!(from("app").unwrap_err().to_string(), "`app` is on neither side");
}

#[test]
fn a_folder_that_gains_a_file_is_compared_with_what_it_inherited() {
    let limit = "response: {max_words: 90}";
    let (gained, new) = (
        review(&base(), &base().part("tools/VOICE.md", limit)),
        review(&base(), &base().part("new/VOICE.md", limit)),
    );
    assert_eq!([contexts(&gained), contexts(&new)], [["changed tools"], ["added new"]]);
    assert!(new.contexts[0].base_sha256.is_none());
    for report in [gained, new] {
        assert!(
            report.changes.len() == 1 && changes(&report).contains("response.max_words: 50 → 90")
        );
    }
}

#[test]
fn a_pure_move_is_no_context() {
    let report = review(&base(), &base().moved("apps/", "services/"));
    assert!(report.contexts.is_empty());
    let moves: Vec<_> = report.moves.iter().map(|it| (&*it.from, &*it.to)).collect();
    assert_eq!(moves, [("apps/a", "services/a"), ("apps/b", "services/b")]);
}

#[test]
fn an_edit_cannot_hide_in_a_move() {
    let edited = base().edit("apps/a/VOICE.md", "\n  - calm down", "").moved("apps/a", "moved");
    let rewritten = base().part("apps/b/VOICE.md", "name: Test").moved("apps/b", "moved");
    for (head, from, path) in
        [(edited, "apps/a", "lexicon.forbidden"), (rewritten, "apps/b", "speech.ascii_only")]
    {
        for start in ["", "moved"] {
            let report = review_with(&base(), &head, |it| it.start = start.into()).unwrap();
            assert_eq!(contexts(&report), ["changed moved"]);
            assert_eq!(report.changes[0].direction, voicemd_review::Direction::Loosened);
            assert!(crate::text(&report).contains(&format!("(was {from})")));
            assert_eq!(report.contexts[0].renamed_from.as_deref(), Some(from));
            assert_eq!(report.changes.iter().map(|it| &it.path).collect::<Vec<_>>(), [path]);
        }
    }
}

#[test]
fn a_move_out_of_a_parent_shows_what_is_no_longer_inherited() {
    let base = base().part("apps/VOICE.md", "formatting: {emoji: never}");
    let report = review(&base, &base.moved("apps/a", "a"));
    assert!(
        changes(&report).contains("apps/VOICE.md no longer applies here"),
        "{}",
        changes(&report)
    );
}

#[test]
fn a_named_file_is_followed_under_either_name() {
    let base =
        Files::default().with("docs/style.md", "Lead with the answer. Keep it short. Never guess.");
    let head =
        base.edit("docs/style.md", "Never", "Rarely").moved("docs/style.md", "brand/VOICE.txt");
    for name in ["docs/style.md", "brand/VOICE.txt"] {
        let report = review_with(&base, &head, |it| it.files = vec![name.into()]).unwrap();
        assert_eq!(contexts(&report), ["changed brand/VOICE.txt"]);
        assert_eq!(report.contexts[0].renamed_from.as_deref(), Some("docs/style.md"));
    }
}

#[test]
fn named_files_stack_and_inherit_nothing_else() {
    let base = base().part("extra.md", "response: {max_words: 10}");
    let head = base.edit("VOICE.md", "50", "60").edit("VOICE.md", "Test", "Other");
    let report =
        review_with(&base, &head, |it| it.files = vec!["VOICE.md".into(), "extra.md".into()])
            .unwrap();
    assert_eq!(contexts(&report), ["inert extra.md"]);
}

#[test]
fn no_contract_is_an_error_that_points_at_likely_files() {
    let files =
        Files::default().with("docs/VOICE.md", "Hi").with("voice.md", "Hi").with("src/lib.rs", "");
    let error = review_with(&files, &files, |it| it.start = "src".into()).unwrap_err();
    assert!(error.help().ends_with("there is voice.md, docs/VOICE.md"), "{}", error.help());
}

#[test]
fn a_secret_file_is_never_read() {
    let base = Files::top("").with(".env", "KEY=one");
    let head = Files::top("extends: .env").with(".env", "KEY=two");
    for files in [vec![], vec![".env".into()]] {
        let report = review_with(&base, &head, |it| it.files = files).unwrap();
        assert!(!format!("{report:?}").contains("KEY="));
        assert!(report.notices[0].diagnostic.message.contains("`.env` file"));
    }
}

#[test]
fn a_folder_for_a_file_or_a_file_for_a_folder_is_an_error() {
    let as_file = review_with(&base(), &base(), |it| it.files = vec!["apps/a".into()]);
    let as_folder = review_with(&base(), &base(), |it| it.start = "VOICE.md".into());
    assert_eq!(as_file.unwrap_err().help(), "start from it, as a folder");
    assert_eq!(as_folder.unwrap_err().help(), "name it as a file");
}
