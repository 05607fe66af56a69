//! A long list is searched through an index, and must give what a short one does.

use voicemd_review::Report;

use crate::{Files, review};

/// Frontmatter in which `…` stands for further items, the form of those, and an edit.
const EDITS: &[(&str, &str, &str, &str)] = &[
    ("lexicon: {forbidden: [… great, Great deal, sure]}", "filler #", ", Great deal, sure", ""),
    (
        "authority: {must_not_control: [… Tone-of, tone_of, pace]}",
        "filler #",
        ", tone_of, pace",
        "",
    ),
    ("language: {allowed: [… en, de]}", "x-#", "en, de", "EN"),
    (
        "tests: [{id: t, prompt: P, assertions: {must_contain: [… a Big cat, big, dog]}}]",
        "filler #",
        ", big, dog",
        "",
    ),
    ("rules: [… {id: r, instruction: Never guess.}]", "{id: r#, instruction: Go}", "Never", "Do"),
    (
        "metadata: {seen: [… {a: 1, b: 2}, {a: 3}]}",
        "{c: #}",
        "{a: 1, b: 2}, {a: 3}",
        "{b: 2, a: 1}",
    ),
];

#[test]
fn further_items_change_no_verdict_and_no_cause() {
    let summary = |report: Report| {
        let changes = report.changes.iter();
        Vec::from_iter(changes.map(|change| {
            let cause = &change.cause;
            format!("{} {} {:?} {}", change.path, change.rule.id, cause.side, cause.place.line)
        }))
    };
    for (yaml, filler, old, new) in EDITS {
        let [short, long] = [1, 100].map(|count| {
            let items = (0..count).map(|index| filler.replace('#', &index.to_string()) + ",");
            let base = Files::top(&yaml.replace('…', &String::from_iter(items)));
            let head = base.edit("VOICE.md", old, new);
            [summary(review(&base, &head)), summary(review(&head, &base))]
        });
        assert!(short.iter().all(|changes| !changes.is_empty()), "{yaml}");
        assert_eq!(short, long, "{yaml}");
    }
}
