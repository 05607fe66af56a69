use insta::assert_snapshot;

use crate::{Files, changes, contexts, review, text};

#[test]
fn values_go_by_path_lists_by_item_and_rules_by_id() {
    let base = Files::top(
        "response: {max_words: 5}\nlexicon: {forbidden: [a, b]}\nrules:\n- {id: r, instruction: A}\n- {id: s, instruction: B}",
    );
    let head = Files::top(
        "response: {max_words: 6}\nlexicon: {forbidden: [b, c]}\nrules:\n- {id: s, instruction: B, severity: info}\nspeech: {ascii_only: true}",
    );
    assert_snapshot!(changes(&review(&base, &head)), @"");
}

#[test]
fn spelling_is_no_change() {
    let base = Files::top("response: {max_words: 5}\nlexicon: {forbidden: [a, b]}");
    let head = Files::top(
        "# why\nlexicon:\n  \"forbidden\":\n    - 'a'  # note\n    - b\nresponse:\n  max_words: 5.0",
    );
    let head =
        head.with("VOICE.md", &format!("\u{feff}{}", head.0["VOICE.md"].replace('\n', "\r\n")));
    let report = review(&base, &head);
    assert!(report.contexts.is_empty() && report.changes.is_empty());
}

#[test]
fn a_moved_or_split_file_is_no_change() {
    let base = Files::top("response: {max_words: 5}\nlexicon: {forbidden: [a, b]}");
    let split = Files::top("extends: x/words.md\nresponse: {max_words: 5}")
        .part("x/words.md", "lexicon: {forbidden: [a, b]}");
    for head in [split, base.moved("VOICE.md", ".voice/VOICE.md")] {
        assert!(review(&base, &head).contexts.is_empty());
    }
}

#[test]
fn the_status_looks_past_the_hash() {
    let base = Files::top(
        "version: '1'\nresponse: {opening: A, structure: B}\nrules: [{id: r, instruction: A, pattern: a, assert: must_match}]",
    );
    for (old, new, expected) in [
        ("'1'", "'2'", "inert ."),
        ("opening: A, structure: B", "structure: B, opening: A", "reordered ."),
        ("pattern: a", "pattern: b", "changed ."),
        ("opening: A", "opening: C", "changed ."),
        ("opening: A", "opening: 1", "invalid ."),
    ] {
        let report = review(&base, &base.edit("VOICE.md", old, new));
        assert_eq!(contexts(&report), [expected]);
        assert_eq!(report.changes.len(), 1, "{new}");
    }
    assert_eq!(
        contexts(&review(&base.edit("VOICE.md", "opening: A", "opening: 1"), &base)),
        ["repaired ."]
    );
}

#[test]
fn a_root_edit_that_breaks_a_child_is_reported_on_the_child() {
    let base =
        Files::top("lexicon: {forbidden: [a]}").part("app/VOICE.md", "lexicon: {preferred: [b]}");
    assert_snapshot!(text(&review(&base, &base.edit("VOICE.md", "[a]", "[a, b]"))), @"");
}

#[test]
fn an_untouched_invalid_contract_is_a_warning() {
    let base = Files::top("").part("old/VOICE.md", "response: 1").part("app/VOICE.md", "name: A");
    let report = review(&base, &base.edit("app/VOICE.md", "name: A", "response: {opening: Hi}"));
    assert_eq!(contexts(&report), ["changed app"]);
    let [notice] = &report.notices[..] else { panic!("{:?}", report.notices) };
    assert!(!notice.diagnostic.is_error() && &*notice.contracts[0] == "old");
}

#[test]
fn broken_yaml_is_compared_by_line_and_removes_nothing() {
    let base = Files::top("response: {max_words: 5}\nprofiles: {p: {}}").edit(
        "VOICE.md",
        "}\n---\n",
        "}\n---\nBe kind.",
    );
    let report =
        review(&base, &base.edit("VOICE.md", "5}", "6").edit("VOICE.md", "kind.", "curt."));
    assert_eq!(contexts(&report), ["invalid .", "invalid ., profile p"]);
    assert_snapshot!(changes(&report), @"");
}

#[test]
fn a_foreign_dialect_gets_its_errors_and_a_diff() {
    let base = Files::default().part("VOICE.md", "name: Brand\naudiences:\n- {id: buyer, words: [roi]}\nlexicon:\n  forbidden:\n  - {phrase: synergy}");
    let report =
        review(&base, &base.edit("VOICE.md", "roi", "cost").edit("VOICE.md", "synergy", "robust"));
    assert_eq!(contexts(&report), ["invalid ."]);
    assert!(
        report
            .notices
            .iter()
            .any(|it| it.diagnostic.message.contains("`audiences` must be a mapping"))
    );
    assert_snapshot!(changes(&report), @"");
}

#[test]
fn an_id_survives_a_shift_of_lines_but_not_another_value() {
    let id = |padding: &str, limit: &str| {
        let base = Files::top(&format!("{padding}response: {{max_words: 5}}"));
        review(&base, &base.edit("VOICE.md", "5", limit)).changes[0].id
    };
    assert_eq!(id("", "6"), id("# one\n# two\n", "6"));
    assert_ne!(id("", "6"), id("", "7"));
}
