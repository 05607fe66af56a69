//! What must hold between any two trees.

use std::collections::BTreeSet;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use unicode_width::UnicodeWidthStr;
use voicemd_core::Hierarchy;
use voicemd_review::{Direction, Report, Status};

use crate::{Files, review, text};

const PATHS: [&str; 8] = [
    "VOICE.md",
    "a/VOICE.md",
    "a/VOICE.override.md",
    "a/b/VOICE.md",
    "a/b/.voicemd-root",
    "c/.voice/VOICE.md",
    "d/VOICE.md",
    "shared.md",
];
const HEADER: &str = "voice_spec: '0.1'\nkind: VoiceContract\nname: N\n";
/// A source takes at most one spelling of each key.
const SETTINGS: [&[&str]; 9] = [
    &["version: '1'", "version: '2'"],
    &[
        "response: {max_words: 5, opening: Hi}",
        "response: {opening: Hi, max_words: 5}",
        "response: {max_words: null}",
        "response: {max_words: 9}",
    ],
    &[
        "lexicon: {forbidden: [a, b]}",
        "lexicon: {forbidden: [b, a, c]}",
        "lexicon: {forbidden: []}",
        "lexicon: {preferred: [c]}",
    ],
    &[
        "rules: [{id: r, pattern: a, assert: must_match}]",
        "rules: [{id: r, disabled: true}]",
        "rules: [{id: r, instruction: A}]",
    ],
    &[
        "audiences: {x: {response: {max_words: 7}}}",
        "audiences: {x: {}}",
        "audiences: {x: {lexicon: {forbidden: [z]}}}",
    ],
    &[
        "tones: {t: {response: {max_words: 5}}}",
        "tones: {t: {}, u: {rules: [{id: r, disabled: true}]}}",
        "tones: {t: {response: null}}",
    ],
    &[
        "profiles: {p: {}}",
        "profiles: {default: {overrides: {response: {max_words: 3}}}}",
        "profiles: {p: {tone: t}}",
    ],
    &["runtime: {max_prompt_chars: 400}", "x-n: 1", "x-n: 1.0"],
    &[
        "# note",
        "# other",
        "#",
        "##",
        "###",
        "extends: ../shared.md",
        "extends: ../shared.md",
        "broken: [",
    ],
];
const LINES: [&str; 18] = [
    "# A",
    "# B",
    "## A",
    "## C",
    "",
    "",
    "Be kind.",
    "Be kind. Always.",
    "Never guess.",
    "- one",
    "  - two",
    "1. one",
    "> quoted",
    "```",
    "| a | b |",
    "| - | - |",
    "===",
    "请保持简洁",
];

fn prose() -> impl Strategy<Value = String> {
    prop::collection::vec(select(&LINES[..]), 0..12).prop_map(|lines| lines.join("\n"))
}

fn source() -> impl Strategy<Value = String> {
    let settings = SETTINGS.map(|spellings| prop::option::weighted(0.4, select(spellings)));
    (settings, prose()).prop_map(|(settings, body)| {
        format!(
            "---\n{HEADER}{}---\n{body}",
            settings.iter().flatten().map(|it| format!("{it}\n")).collect::<String>()
        )
    })
}

fn files(most: usize) -> impl Strategy<Value = Files> {
    let texts = prop::collection::vec(source(), most);
    (subsequence(&PATHS[..], 1..=most), texts)
        .prop_map(|(paths, texts)| Files(paths.into_iter().map(str::to_owned).zip(texts).collect()))
}

/// A tree, and the same with a few files rewritten, dropped or moved.
fn history() -> impl Strategy<Value = (Files, Files)> {
    let renames = select(
        &[("?", "?"), ("?", "?"), ("a/", "e/"), ("d/", "a/d/"), ("a/b/VOICE.md", "a/b/old.txt")][..],
    );
    (source(), files(6), files(2), renames).prop_map(|(top, base, edits, (from, to))| {
        let base = base.with("VOICE.md", &top);
        let mut head = base.clone();
        head.0.extend(edits.0);
        (base, head.moved(from, to))
    })
}

/// One line for each setting that the linter enforces; any may be empty.
fn checks() -> impl Strategy<Value = Vec<String>> {
    [
        r"(lexicon: \{forbidden: \[([aAbéÉ]{1,2}, )?(a b|b\.)?\]\})?",
        r"(response: \{(max_words: [0-3], )?(max_sentences: [0-2])?\})?",
        r"(formatting: \{emoji: (never|Never|false), tables: (none|true)\})?",
        r"(speech: \{ascii_only: (true|false)\})?",
        r"(rules: \[\{id: r, pattern: '\^?(a|A|\.|\[ab\]|\\n){1,2}\$?', flags: \[(i|m|s)?\], assert: must(_not)?_match\}\])?",
    ]
    .to_vec()
}

/// Each context by its two names and its selector, with its two hashes.
fn rows(report: &Report, swap: bool) -> BTreeSet<String> {
    let row = |it: &voicemd_review::ContextDiff| {
        let mut sides = [
            (it.renamed_from.as_ref().unwrap_or(&it.contract), it.base_sha256),
            (&it.contract, it.head_sha256),
        ];
        sides.rotate_left(usize::from(swap));
        format!("{} {sides:?}", it.selector)
    };
    report.contexts.iter().map(row).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_tree_does_not_differ_from_itself((_, files) in history()) {
        let report = review(&files, &files);
        prop_assert!(report.contexts.is_empty() && report.changes.is_empty() && report.moves.is_empty());

        // Equal bytes never reach the comparer. A comment in each source that parses makes it look.
        let mut commented = files.clone();
        for text in commented.0.values_mut().filter(|text| !text.contains("broken: [")) {
            *text = text.replacen("---\n", "---\n# A comment.\n", 1);
        }
        let report = review(&files, &commented);
        prop_assert!(report.moves.is_empty());
        // An invalid context is listed whenever its sources are touched.
        for context in &report.contexts {
            prop_assert_eq!((context.status, context.base_sha256), (Status::Invalid, context.head_sha256));
        }
        prop_assert!(report.changes.is_empty(), "{}", text(&report));
    }

    #[test]
    fn the_reverse_lists_the_same_contexts_with_the_hashes_swapped((base, head) in history()) {
        prop_assert_eq!(rows(&review(&base, &head), false), rows(&review(&head, &base), true));
    }

    #[test]
    fn a_prompt_that_differs_is_listed_with_a_change((base, head) in history()) {
        let report = review(&base, &head);
        for context in report.contexts.iter().filter(|it| matches!(it.status, Status::Changed | Status::Reordered)) {
            prop_assert!(report.changes_of(context).next().is_some(), "{context:?}");
        }
        let (old, new) = (base.tree(), head.tree());
        let [old, new] = [&old, &new].map(|tree| Hierarchy::new(tree).contract(Path::new("")).unwrap().unwrap());
        for selector in old.selectors() {
            let [old, new] = [&old, &new].map(|it| it.select(&selector).ok().map(|it| it.prompt()));
            let is_listed = report.contexts.iter().any(|it| &*it.contract == "." && it.selector == selector && it.status != Status::Inert);
            prop_assert!(old == new || is_listed, "{selector}");
        }
    }

    #[test]
    fn a_finding_that_is_lost_is_a_loosening(old in checks(), new in checks(), texts in prop::collection::vec("[aAbé .!\\n|🙂]{0,8}", 60)) {
        // Only one setting differs, so no other can supply the loosening.
        for index in 0..old.len() {
            let mut edited = old.clone();
            edited[index] = new[index].clone();
            let [base, head] = [&old, &edited].map(|lines| Files::top(&lines.join("\n")));
            let linters = [&base, &head].map(|files| {
                let contract = Hierarchy::new(&files.tree()).contract(Path::new("")).unwrap().unwrap();
                contract.select(&Default::default()).unwrap().linter()
            });
            let is_lost = |text: &&String| linters[0].lint(text).iter().any(|old| linters[1].lint(text).iter().all(|new| new.rule_id != old.rule_id));
            let report = review(&base, &head);
            let is_proved = report.changes.iter().any(|it| it.direction == Direction::Loosened && it.witness.is_some());
            prop_assert!(is_proved || !texts.iter().any(|text| is_lost(&text)), "{} to {}", old[index], new[index]);
        }
    }

    #[test]
    fn a_word_that_came_or_went_is_never_cosmetic(old in prose(), new in prose()) {
        let [base, head] = [&old, &new].map(|text| Files::default().with("VOICE.md", &format!("Intro.\n\n{text}")));
        let report = review(&base, &head);
        for word in ["kind", "Always", "Never", "one", "two", "quoted", "简洁"] {
            if old.matches(word).count() != new.matches(word).count() {
                let mut matters = report.changes.iter().filter(|it| it.direction != Direction::Cosmetic);
                prop_assert!(matters.any(|it| format!("{:?}{:?}", it.before, it.after).contains(word)), "{word}");
            }
        }
        prop_assert!(text(&report).lines().all(|line| line.width() <= 80));
    }
}
