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
    assert_snapshot!(changes(&review(&base, &head)), @r#"
    loosened ValueChanged response.max_words: 5 → 6 at VOICE.md:5
    loosened ItemRemoved lexicon.forbidden: "a" → null at VOICE.md:6
    loosened ItemRemoved rules[r]: {"id":"r","instruction":"A"} → null at VOICE.md:8
    loosened ValueAdded rules[s].severity: null → "info" at VOICE.md:8
    tightened ItemAdded lexicon.forbidden: null → "c" at VOICE.md:6
    tightened ValueAdded speech.ascii_only: null → true at VOICE.md:9
    "#);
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
        ("pattern: a", "pattern: ab", "changed ."),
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
    assert_snapshot!(text(&review(&base, &base.edit("VOICE.md", "[a]", "[a, b]"))), @r#"
    1 change (1 tightened) in 2 contracts; contexts: 1 invalid, 1 changed
    old → new

    error  `b` is in both `lexicon.preferred` and `lexicon.forbidden`
      at VOICE.md:5:26
      | lexicon: {forbidden: [a, b]}
      in app
      help: take it out of one; the other list may be inherited

    tightened  lexicon.forbidden
      added at VOICE.md:5  d74a510f
      + "b"
      witness: "Well, b." passed and is now rejected (error: Forbidden phrase
        found: b)
      reaches 2 contracts: (root), app

    invalid   app     69f41f1d1e39 → none
    changed   (root)  beaa3a84632c → 87990bede3e5
    "#);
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
        review(&base, &base.edit("VOICE.md", "5}", "6").edit("VOICE.md", "kind.", "knid."));
    assert_eq!(contexts(&report), ["invalid .", "invalid ., profile p"]);
    assert_snapshot!(changes(&report), @r#"
    altered TextChanged frontmatter: "response: {max_words: 5}" → "response: {max_words: 6" at VOICE.md:5
    altered ProseChanged body: "Be kind." → "Be knid." at VOICE.md:8
    "#);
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
    assert_snapshot!(changes(&report), @r#"
    loosened ItemRemoved lexicon.forbidden: {"phrase":"synergy"} → null at VOICE.md:7
    tightened ItemAdded lexicon.forbidden: null → {"phrase":"robust"} at VOICE.md:7
    altered ItemRemoved audiences[buyer].words: "roi" → null at VOICE.md:4
    altered ItemAdded audiences[buyer].words: null → "cost" at VOICE.md:4
    "#);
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

#[test]
fn a_new_key_that_is_unknown_gets_a_warning() {
    let base = Files::top("response: {max_words: 5}\nspeech: {old_typo: 1}");
    let report = review(&base, &base.edit("VOICE.md", "max_words", "max_word"));
    let [notice] = &report.notices[..] else { panic!("{:?}", report.notices) };
    assert!(notice.diagnostic.help.starts_with("did you mean `max_words`?"));
    let report =
        review(&base, &base.edit("VOICE.md", "speech:", "lexicon:\n  forbiden:\n  - a\nspeech:"));
    assert!(report.notices[0].diagnostic.help.starts_with("did you mean `forbidden`?"));
}

#[test]
fn an_unclosed_bracket_is_named() {
    let base = Files::top("response:\n  max_words: 5\nlexicon:\n  forbidden: [a]");
    let report = review(&base, &base.edit("VOICE.md", "5", "[5"));
    assert!(
        report.notices[0].diagnostic.help.contains("the bracket on line 6"),
        "{:?}",
        report.notices
    );
}
