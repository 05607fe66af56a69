use std::collections::BTreeMap;

use voicemd_core::{Activation, Outcome, Output};

use crate::{context, contract, top};

fn findings(yaml: &str, text: &str) -> Vec<String> {
    let show = |it: voicemd_core::Finding| {
        format!("{} {} {}", it.severity, it.rule_id, it.evidence.unwrap_or(it.message))
    };
    context(yaml).linter().lint(text).into_iter().map(show).collect()
}

#[test]
fn each_check_fires_in_the_order_of_the_reference() {
    let yaml = "lexicon: {forbidden: [sure, garantía]}\nformatting: {emoji: false, tables: none}\n\
        response: {max_words: 5, max_sentences: 1}\nspeech: {ascii_only: true}\n\
        rules: [{id: r, pattern: '[0-9]!', assert: must_not_match, severity: info}]";
    assert_eq!(
        findings(yaml, "SURE, GARANTÍA 🙂. It's 3.14!\n | a |"),
        [
            "error lexicon.forbidden SURE",
            "error formatting.emoji 🙂",
            "warning formatting.tables Markdown tables are disabled",
            "error response.max_words Response has 8 words; maximum is 5",
            "error response.max_sentences Response has 3 sentences; maximum is 1",
            "error speech.ascii_only Í",
            "info r 4!",
        ]
    );
    assert!(findings(yaml, "Five plain words are fine.").is_empty());
}

#[test]
fn a_long_reply_gives_the_findings_of_a_short_one() {
    let yaml = "lexicon: {forbidden: [great question, Great, eat q, absent]}";
    let short = findings(yaml, "A GREAT Question, a great one");
    assert_eq!(short.len(), 3);
    assert_eq!(
        findings(yaml, &format!("{}A GREAT Question, a great one", " ".repeat(300_000))),
        short
    );
}

#[test]
fn a_reply_too_long_for_patterns_is_an_error_not_a_pass() {
    let rule =
        |pattern: &str| format!("rules: [{{id: r, pattern: {pattern}, assert: must_not_match}}]");
    assert!(findings(&rule("b"), &"a".repeat(65_536)).is_empty());
    assert!(
        findings(&rule("b"), &"a".repeat(65_537))[0].starts_with("error runtime.regex_input_limit")
    );
    assert!(
        findings(&rule(&"b".repeat(257)), &"a".repeat(65_536))[0]
            .starts_with("error runtime.regex_work_limit")
    );
}

#[test]
fn contract_tests_pass_fail_and_skip() {
    let contract = contract(top("tones: {t: {response: {max_words: 1}}}\ntests:\n\
        - {id: passes, response: Hello, assertions: {must_contain: [HELLO]}}\n\
        - {id: replaced, response: Hi, tone: t, assertions: {lint_clean: true}}\n\
        - {id: vacuous, response: Hi, assertions: {ascii_only: false}}\n\
        - {id: unanswered, prompt: Hi, assertions: {max_words: 1}}"));
    let results =
        contract.run_tests(&BTreeMap::from([("replaced".into(), "Two words".into())])).unwrap();
    let failed = |text: &str| Outcome::Failed(vec![text.to_owned()]);
    assert_eq!(
        results.into_iter().map(|it| it.outcome).collect::<Vec<_>>(),
        [
            Outcome::Passed,
            failed("lint:response.max_words: Response has 2 words; maximum is 1"),
            failed("no supported effective assertion"),
            Outcome::Skipped,
        ]
    );
}

#[test]
fn activation_leaves_machine_output_alone() {
    for (mode, category, request, expected) in [
        ("always", "code", "@voice", Activation::Excluded),
        ("always", "riddle", "", Activation::Always),
        ("off", "chat", "@voice", Activation::Off),
        ("explicit", "chat", "@voicemail", Activation::NotSelected),
        ("explicit", "chat", "Use @Voice.", Activation::Selected),
        ("contextual", "chat", "@voice @no-voice", Activation::OffMarker),
        ("contextual", "Chat", "", Activation::Included),
        ("contextual", "riddle", "", Activation::NotIncluded),
    ] {
        let mut output = Output::new(category);
        output.request = request;
        assert_eq!(
            output.activation(&context(&format!("activation: {{mode: {mode}}}")).selection().data),
            expected
        );
    }
}
