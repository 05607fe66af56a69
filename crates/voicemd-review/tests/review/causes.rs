use insta::assert_snapshot;

use crate::{Files, changes, contexts, review, text};

fn organisation() -> Files {
    Files::top(
        "response: {max_words: 50}\nlexicon: {forbidden: [a]}\nrules: [{id: r, instruction: A}]",
    )
    .part("app/VOICE.md", "name: Test")
}

fn child_says(yaml: &str) -> String {
    changes(&review(&organisation(), &organisation().part("app/VOICE.md", yaml)))
}

#[test]
fn one_root_edit_is_one_entry_that_names_its_masks() {
    let agent = |files: Files, n| {
        files.part(
            &format!("agents/{n:02}/VOICE.md"),
            if n == 7 { "response: {max_words: 20}" } else { "" },
        )
    };
    let base = (0..40).fold(Files::top("response: {max_words: 50}"), agent);
    let report = review(&base, &base.edit("VOICE.md", "50", "80"));
    assert_eq!((report.changes.len(), report.contexts.len()), (1, 40));
    assert_snapshot!(text(&report).lines().take(11).collect::<Vec<_>>().join("\n"), @r"
    1 change (1 loosened) in 40 of 41 contracts; contexts: 40 changed
    old → new

    loosened  response.max_words
      changed at VOICE.md:5  5152055d
      ~ 50 → 80
      witness: a reply of 51 words was rejected and now passes
      reaches 40 contracts: (root), agents/00, agents/01, agents/02, agents/03 and
        35 more
      masked in agents/07 by 20 at agents/07/VOICE.md:2
    ");
}

#[test]
fn a_child_that_lists_the_phrase_too_masks_its_removal() {
    let base = organisation().part("app/VOICE.md", "lexicon: {forbidden: [a]}");
    let report = review(&base, &base.edit("VOICE.md", "[a]", "[]"));
    assert_eq!(contexts(&report), ["changed ."]);
    assert_eq!(report.changes[0].masked_by[0].source.to_string(), "app/VOICE.md:2");
}

#[test]
fn tombstones_and_overrides_are_the_cause_of_what_they_remove() {
    let yamls = [
        "response: {max_words: null}",
        "rules: [{id: r, disabled: true}]",
        "response: {max_words: 90}",
        "tones: {t: {lexicon: {forbidden: []}}}",
    ];
    assert_snapshot!(yamls.map(child_says).concat(), @r#"
    loosened ValueRemoved response.max_words: 50 → null at VOICE.md:5
      app/VOICE.md:2: `null` in app/VOICE.md deletes what VOICE.md:5 sets
    loosened ItemRemoved rules[r]: {"id":"r","instruction":"A"} → null at VOICE.md:7
      app/VOICE.md:2: `disabled: true` in app/VOICE.md removes the item from VOICE.md:7
    loosened ValueChanged response.max_words: 50 → 90 at app/VOICE.md:2
      app/VOICE.md:2: app/VOICE.md now overrides the value from VOICE.md:5
    loosened ItemRemoved lexicon.forbidden: "a" → null at VOICE.md:6
      app/VOICE.md:2: the list in the tone t replaces the one at VOICE.md:6 instead of adding to it
    "#);
}

#[test]
fn a_deleted_override_is_the_cause_of_what_it_uncovers() {
    let base = organisation().part("app/VOICE.md", "response: {max_words: 20}");
    assert_snapshot!(changes(&review(&base, &organisation())), @"
    loosened ValueChanged response.max_words: 20 → 50 at VOICE.md:5
      app/VOICE.md:2: app/VOICE.md no longer sets this, so VOICE.md:5 applies
    ");
}

#[test]
fn a_file_that_stops_applying_says_why() {
    let base =
        organisation().with("app/VOICE.md", "---\nspeech: {ascii_only: true}\n---\nBe kind.");
    let shadowed = review(&base, &base.with("app/VOICE.override.md", ""));
    let base = organisation().with("app/code.rs", "").moved("app/VOICE.md", "app/notes.md");
    let cut = review(&base, &base.with("app/.voicemd-root", ""));
    assert_eq!(contexts(&cut), ["removed app"]);
    assert_snapshot!(changes(&shadowed) + &changes(&cut), @r#"
    loosened ValueRemoved speech.ascii_only: true → null at app/VOICE.md:2
      app/VOICE.md:2: app/VOICE.override.md shadows app/VOICE.md, which is no longer read
    loosened ProseRemoved body: "Be kind." → null at app/VOICE.md:4
      app/VOICE.md:4: app/VOICE.override.md shadows app/VOICE.md, which is no longer read
    loosened ContractRemoved contract: "VOICE.md" → null at VOICE.md:1
      VOICE.md:1: a root marker in app cuts off inheritance from VOICE.md
    "#);
}

#[test]
fn a_broken_opening_is_named_as_the_cause() {
    let base = organisation().part("app/VOICE.md", "speech: {ascii_only: true}");
    let report = review(&base, &base.edit("app/VOICE.md", "---", "--- "));
    assert!(
        changes(&report).contains("app/VOICE.md no longer opens with `---`"),
        "{}",
        changes(&report)
    );
    assert!(report.notices[0].diagnostic.message.contains("does not open frontmatter"));
}

#[test]
fn an_extended_file_reaches_across_folders() {
    let base = organisation()
        .part("app/VOICE.md", "extends: ../brand/words.md")
        .part("brand/words.md", "lexicon: {forbidden: [b]}");
    let report = review(&base, &base.edit("brand/words.md", "[b]", "[]"));
    assert_eq!(contexts(&report), ["changed app"]);
    assert_eq!(report.changes[0].source.to_string(), "brand/words.md:2");
}
