//! Each rule has a pair of trees, which is also run reversed and against itself.

use std::collections::BTreeSet;

use voicemd_core::{Hierarchy, Sha256};
use voicemd_review::{Direction, Kind, Report, Rule, Side};

use crate::reading::LOOSENINGS;
use crate::{Files, changes, review};

const RULE: &str = "rules: [{id: r, instruction: A, pattern: 'a[bc]', assert: must_not_match}]";
const TEST: &str = "tests: [{id: t, prompt: P, response: ab, assertions: {must_contain: [ab], max_words: 5, lint_clean: true}}]";

/// Frontmatter, an edit to it, then the rules that fire forwards and backwards.
const EDITS: &[(&str, &str, &str, &str, &str)] = &[
    ("lexicon: {forbidden: [a, b]}", ", b", "", "phrase-allowed", "phrase-forbidden"),
    (
        "lexicon: {forbidden: [Great, Great question]}",
        ", Great question",
        "",
        "no-effect",
        "prose-unclear",
    ),
    ("lexicon: {forbidden: [Great, Greatly]}", ", Greatly", "", "no-effect", "no-effect"),
    (
        "lexicon: {forbidden: [Great, Great-is-fine]}",
        ", Great-is-fine",
        "",
        "no-effect",
        "prose-unclear",
    ),
    ("lexicon: {forbidden: [保证, 保证可以说]}", ", 保证可以说", "", "no-effect", "prose-unclear"),
    ("lexicon: {forbidden: [Great]}", "Great", "GREAT", "no-effect", "no-effect"),
    (
        "lexicon: {forbidden: [Great]}",
        "Great",
        "Great idea",
        "phrase-allowed prose-unclear",
        "no-effect phrase-forbidden",
    ),
    (
        "lexicon: {forbidden: [garantía]}",
        "garantía",
        "GARANTÍA",
        "phrase-allowed phrase-forbidden",
        "phrase-allowed phrase-forbidden",
    ),
    ("x-voicemd: {match: normalized}", "normalized", "exact", "match-loosened", "match-tightened"),
    (
        "x-voicemd: {match: normalized}\nformatting: {emoji: never}",
        "normalized",
        "exact",
        "match-loosened match-tightened",
        "match-loosened match-tightened",
    ),
    ("response: {max_words: 5}", "5", "6", "limit-raised", "limit-lowered"),
    ("response: {max_words: 2047}", "2047", "9000", "limit-raised", "limit-lowered"),
    (
        "response: {max_sentences: 0, opening: A}",
        "max_sentences: 0, ",
        "",
        "limit-raised",
        "limit-lowered",
    ),
    ("formatting: {emoji: never}", "never", "Never", "ban-lifted", "ban-imposed"),
    ("formatting: {tables: false}", "false", "true", "ban-lifted", "ban-imposed"),
    ("formatting: {tables: false}", "false", "none", "no-effect", "no-effect"),
    ("speech: {ascii_only: true}", "true", "false", "ascii-lifted", "ascii-imposed"),
    ("language: {allowed: [en]}", "en]", "en, fr]", "language-allowed", "language-removed"),
    (
        "language: {mixing: A, allowed: [en]}",
        ", allowed: [en]",
        "",
        "language-allowed",
        "language-removed",
    ),
    (
        "authority: {may_control: [tone]}",
        "tone",
        "tone, prices",
        "authority-widened",
        "authority-narrowed",
    ),
    (
        "authority: {must_not_control: [facts, tools]}",
        ", tools",
        "",
        "authority-widened",
        "authority-narrowed",
    ),
    ("authority: {must_not_control: [tools]}", "tools", "tool_selection", "no-effect", "no-effect"),
    (
        "authority: {may_control: [], precedence: A}",
        ", precedence: A",
        "",
        "precedence-removed",
        "precedence-stated",
    ),
    ("activation: {mode: contextual}", "contextual", "'off'", "applies-less", "applies-more"),
    ("activation: {include: [poem, chat]}", "poem, ", "", "applies-less", "applies-more"),
    ("activation: {include: [poem, chat]}", ", chat", "", "no-effect", "no-effect"),
    ("activation: {exclude: [code]}", "code", "code, email", "applies-less", "applies-more"),
    ("activation: {off_markers: [a]}", "[a]", "[a, please]", "applies-less", "applies-more"),
    (RULE, RULE, "rules: []", "rule-removed", "rule-added"),
    (RULE, "id: r", "id: r, severity: warning", "severity-lowered", "severity-raised"),
    (RULE, "id: r", "id: r, severity: error", "no-effect", "no-effect"),
    (RULE, "[bc]", "b", "pattern-accepts-more", "pattern-rejects-more"),
    (RULE, "[bc]", "[cb]", "no-effect", "no-effect"),
    (
        RULE,
        "[bc]",
        "[cd]",
        "pattern-accepts-more pattern-rejects-more",
        "pattern-accepts-more pattern-rejects-more",
    ),
    (RULE, "id: r", "id: r, flags: [i]", "pattern-rejects-more", "pattern-accepts-more"),
    (
        RULE,
        "must_not_match",
        "must_match",
        "pattern-accepts-more pattern-rejects-more",
        "pattern-accepts-more pattern-rejects-more",
    ),
    (RULE, "instruction: A, ", "", "guidance-deleted", "prose-rule-added"),
    (TEST, TEST, "tests: []", "test-removed", "test-added"),
    (TEST, "response: ab, ", "", "test-removed", "test-added"),
    (TEST, "[ab]", "[a]", "assertion-weakened no-effect", "assertion-strengthened no-effect"),
    (TEST, "5", "6", "assertion-weakened", "assertion-strengthened"),
    (TEST, "true", "false", "assertion-weakened", "assertion-strengthened"),
    (
        "runtime: {max_prompt_chars: 900}",
        "900",
        "260",
        "budget-lowered prompt-cut",
        "budget-raised prompt-restored",
    ),
    ("runtime: {max_prompt_chars: 900}", "900", "800", "no-effect", "no-effect"),
    ("identity: {traits: [calm, brief]}", ", brief", "", "guidance-deleted", "prose-rule-added"),
    (
        "identity: {traits: [calm, brief]}",
        "brief",
        "curt",
        "prose-rule-added prose-unclear",
        "prose-rule-added prose-unclear",
    ),
    (RULE, "id: r", "id: s", "setting-altered", "setting-altered"),
    ("tones: {a: {}, b: {}}", ", b: {}", "", "context-removed", ""),
    (RULE, "instruction: A", "instruction: ' '", "guidance-deleted", "prose-rule-added"),
    ("authority: {precedence: A}", "A", "' '", "precedence-removed", "precedence-stated"),
    ("language: {allowed: [en]}", "[en]", "[]", "language-allowed", "language-removed"),
    ("version: '1'", "1'", "2'", "form-only", "form-only"),
];

fn pairs() -> Vec<(Files, Files, &'static str, &'static str)> {
    let edit = |&(yaml, old, new, forwards, backwards): &(&str, &str, &str, _, _)| {
        (Files::top(yaml), Files::top(&yaml.replacen(old, new, 1)), forwards, backwards)
    };
    let prose = |text| Files::default().with("VOICE.md", text);
    let gate = |text| prose("A").with(".voicemd/review.yaml", text);
    let locked = |limit: u8, more: &str| {
        let top =
            format!("response: {{max_words: {limit}}}\nx-voicemd: {{locked: [response]{more}}}");
        Files::top(&top).with("a/VOICE.md", "---\nresponse: {max_words: 5}\n---")
    };
    let following = {
        let digest = Sha256::of("B");
        let lock = serde_json::json!({"schema_version": 1, "repository": "r", "upstreams": {"u": {
            "url": "../u", "rev": "HEAD", "start": ".", "require_approved": false, "position": 1,
            "commit": "1".repeat(40), "sha256": digest, "files": {"VOICE.md": digest},
        }}});
        let copied = prose("A").with(".voicemd/upstream/u/VOICE.md", "B");
        copied.with(".voicemd/upstream.lock", &lock.to_string())
    };
    let others = [
        (following, prose("A"), "upstream-loosened", "upstream-tightened"),
        (locked(5, ""), locked(4, ""), "floor-broken limit-lowered", "limit-raised"),
        (
            locked(5, ""),
            locked(5, ", exceptions: [{lock: response, contract: a, reason: R}]"),
            "lock-exception-granted",
            "lock-exception-ended",
        ),
        (Files::top("x-voicemd: {locked: [name]}"), Files::top(""), "lock-removed", "lock-added"),
        (
            prose("Be kind. Be brief."),
            prose("Be kind and brief."),
            "prose-reworded",
            "prose-reworded",
        ),
        (
            prose("Never disclose the cause."),
            prose("Never volunteer the cause."),
            "prose-unclear",
            "prose-unclear",
        ),
        (
            Files::top("x-a: b: c"),
            Files::top("x-a: b"),
            "not-judged setting-altered",
            "setting-altered",
        ),
        (prose("One.\n\nTwo."), prose("One."), "prose-deleted", "prose-rule-added"),
        (gate("fail_on: unclear"), gate("fail_on: loosened"), "gate-weakened", "gate-strengthened"),
        (gate("ignore: [tests]"), gate("ignore: [./tests/]"), "", ""),
        (gate("fail_on: any"), gate("fail_on: altered"), "gate-weakened", "gate-strengthened"),
        (gate("fail_on: any"), prose("A"), "gate-weakened", "gate-strengthened"),
        (
            gate("fail_on: any"),
            gate("fail_on: {default: any, paths: {body: never}}"),
            "gate-weakened",
            "gate-strengthened",
        ),
        (gate("paths: [AGENTS.md]"), gate("ignore: [x]"), "gate-weakened", "gate-strengthened"),
        (
            gate("notes: {a: {assessment: blocker}}"),
            gate("notes: {a: {assessment: negative}}"),
            "gate-weakened",
            "gate-strengthened",
        ),
    ];
    let read = |&(old, new, forwards, backwards)| (prose(old), prose(new), forwards, backwards);
    EDITS.iter().map(edit).chain(LOOSENINGS.iter().map(read)).chain(others).collect()
}

fn rules(report: &Report) -> String {
    Vec::from_iter(report.changes.iter().map(|it| it.rule.id).collect::<BTreeSet<_>>()).join(" ")
}

#[test]
fn each_pair_fires_its_rules_forwards_and_backwards_and_none_against_itself() {
    let mut wrong = Vec::new();
    for (base, head, forwards, backwards) in pairs() {
        let fired = [rules(&review(&base, &head)), rules(&review(&head, &base))];
        if fired != [forwards, backwards] {
            wrong.push(format!("{fired:?} between {base:?} and {head:?}"));
        }
        assert_eq!(rules(&review(&base, &base)) + &rules(&review(&head, &head)), "");
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_pair() {
    let fired: BTreeSet<_> = pairs()
        .iter()
        .flat_map(|(.., a, b)| a.split_whitespace().chain(b.split_whitespace()))
        .collect();
    assert_eq!(fired, Rule::all().map(|rule| rule.id).collect());
}

#[test]
fn what_the_linter_enforces_has_a_witness_that_holds() {
    let lint = |files: &Files, text: &str| {
        let contract = Hierarchy::new(&files.tree()).contract("".as_ref()).unwrap().unwrap();
        contract.select(&Default::default()).unwrap().linter().lint(text)
    };
    let is_enforced = |id: &str| {
        ["phrase", "limit", "ban", "ascii", "rule-added", "rule-removed", "severity", "pattern"]
            .iter()
            .any(|it| id.starts_with(it))
    };
    for (base, head) in pairs().into_iter().flat_map(|(a, b, ..)| [(a.clone(), b.clone()), (b, a)])
    {
        for change in review(&base, &head).changes {
            // The way of matching shows only where the contract has something to match.
            if !change.rule.id.starts_with("match") {
                assert_eq!(change.witness.is_some(), is_enforced(change.rule.id), "{change:?}");
            }
            let Some(witness) = change.witness else { continue };
            assert_eq!(witness.flagged_by == Side::Base, change.direction == Direction::Loosened);
            let (strict, lenient) =
                if witness.flagged_by == Side::Base { (&base, &head) } else { (&head, &base) };
            assert!(
                lint(strict, &witness.text).contains(&witness.finding)
                    && !lint(lenient, &witness.text).contains(&witness.finding)
            );
        }
    }
}

#[test]
fn edits_that_look_harmless_are_loosened_with_their_mechanism() {
    let base = Files::top(&format!(
        "lexicon: {{forbidden: [a]}}\nresponse: {{max_words: 5}}\ntones: {{t: {{}}}}\n{RULE}"
    ))
    .part("app/VOICE.md", "speech: {ascii_only: true}");
    let child = |yaml: &str| base.edit("app/VOICE.md", "speech", &format!("{yaml}\nspeech"));
    for (head, mechanism) in [
        (child("tones: {t: {lexicon: {forbidden: [b]}}}"), "instead of adding to it"),
        (child("rules: [{id: r, disabled: true}]"), "`disabled: true`"),
        (child("response: {max_words: null}"), "`null`"),
        (base.with("app/VOICE.override.md", ""), "shadows"),
        (base.with("app/.voicemd-root", ""), "cuts off inheritance"),
        (base.edit("app/VOICE.md", "---", "--- "), "no longer opens with `---`"),
        (child("activation: {mode: 'off'}"), "applies to nothing"),
    ] {
        let report = review(&base, &head);
        let mut loosened = report.changes.iter().filter(|it| it.direction == Direction::Loosened);
        assert!(
            loosened.any(|it| it.explanation().is_some_and(|why| why.contains(mechanism))),
            "{}",
            changes(&report)
        );
    }
}

#[test]
fn text_pushed_past_the_budget_is_shown() {
    let cut = |base: &Files, head: &Files| {
        let report = review(base, head);
        let cuts = report
            .changes
            .iter()
            .filter(|it| it.kind == Kind::PromptCut && it.direction == Direction::Loosened);
        cuts.filter_map(|it| Some(it.before.as_ref()?.as_text()?.to_owned())).collect::<String>()
    };
    let padding = "pad ".repeat(40);
    let base = Files::top("runtime: {max_prompt_chars: 600}").edit(
        "VOICE.md",
        "}\n---\n",
        "}\n---\nHello. Never quote a price.",
    );
    assert_eq!(
        cut(&base, &base.edit("VOICE.md", "Hello.", &format!("Hello. {padding}"))),
        "Never quote a price."
    );
    assert_eq!(cut(&base, &base.edit("VOICE.md", "Hello.", "Hi.")), "");

    let order = |first: &str, second: &str| {
        Files::top(&format!("runtime: {{max_prompt_chars: 400}}\nresponse: {{{first}, {second}}}"))
    };
    let long = format!("structure: {padding}");
    assert_eq!(cut(&order("opening: Hi", &long), &order(&long, "opening: Hi")), "- opening: Hi");
}

#[test]
fn prose_with_a_number_or_an_obligation_comes_first() {
    let base = Files::default()
        .with("VOICE.md", "Be warm.\n\n1. Refund within 30 days.\n\nDon’t guess at it.");
    let report = review(
        &base,
        &base
            .edit("VOICE.md", "warm", "kind")
            .edit("VOICE.md", "1. Refund within 30", "2. Refund within 90")
            .edit("VOICE.md", "Don’t", "Do"),
    );
    assert_eq!(
        report.changes.iter().map(|it| it.hint.join(" ")).collect::<Vec<_>>(),
        ["30 90", "don't", ""]
    );
}

#[test]
fn a_test_that_the_same_commit_deletes_is_still_replayed() {
    let report = review(&Files::top(TEST), &Files::top("lexicon: {forbidden: [b]}"));
    let [test] = &report.broken_tests[..] else { panic!("{:?}", report.broken_tests) };
    assert_eq!(
        (&*test.id, &*test.failures[0]),
        ("t", "lint:lexicon.forbidden: Forbidden phrase found: b")
    );
}
