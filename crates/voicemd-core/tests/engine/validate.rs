use voicemd_core::{Axis, Level};

use crate::{contract, contract_at, error, on, part, top};

#[test]
fn the_level_follows_the_content() {
    for (text, level) in [
        (String::new(), Level::Nonconforming),
        ("Be brief.".to_owned(), Level::Plain),
        (top(""), Level::Core),
        (top("tones: {calm: {}}"), Level::Contextual),
        (top("tests: [{id: t, prompt: Hi, assertions: {max_words: 1}}]"), Level::Core),
        (top("tests: [{id: t, response: Hi, assertions: {max_words: 1}}]"), Level::Testable),
        (top("rules: [{id: r, pattern: a, assert: must_match}]"), Level::Testable),
    ] {
        assert_eq!(contract(&*text).validate(false).level, level, "{text}");
    }
}

#[test]
fn each_fault_has_a_place_and_a_cure() {
    let faults = [
        "version: 1.0",
        "response: {max_words: many}",
        "activation: {mode: alway}",
        "speech:",
        "identity: {traits: [a, a]}",
        "rules: [{id: r, pattern: 'a+', assert: must_match}]",
        "rules: [{id: r, pattern: a}]",
        "rules:\n- {id: r, instruction: A}\n- {id: r, instruction: B}",
        "lexicon: {preferred: [Straße], forbidden: [STRASSE]}",
        "authority: {may_control: [Tool Selection]}",
        "profiles: {spoken: {surface: spoken}}",
        "language: {default: en}\ntones: {t: {language: {allowed: [fr]}}}",
    ];
    let explain = |yaml| {
        let contract = contract(top(yaml));
        let [error] = contract.errors() else { panic!("{yaml}: {:?}", contract.errors()) };
        format!("{error}\n  {}", error.help)
    };
    insta::assert_snapshot!(faults.map(explain).join("\n"), @"");
}

#[test]
fn strict_refuses_what_is_otherwise_a_warning() {
    let contract = contract(top("response: {max_word: 5}\nx-own: {anything: 1}"));
    let list = |strict| {
        contract
            .validate(strict)
            .diagnostics
            .iter()
            .map(|it| format!("{:?} {it}\n", it.severity))
            .collect::<String>()
    };
    assert_eq!(list(false), "Warning VOICE.md:5:12: `response.max_word` is not a known field\n");
    insta::assert_snapshot!(list(true), @"");
}

#[test]
fn a_child_is_not_excused_by_what_its_parent_passed() {
    let parent = top("language: {default: en}\ntones: {t: {}}\nprofiles: {p: {tone: t}}");
    for (child, message) in
        [("tones: null", "the tone `t` is not defined"), ("name: null", "lacks `name`")]
    {
        let contract =
            contract_at("a", [("VOICE.md", parent.clone()), ("a/VOICE.md", part(child))]);
        assert!(error(&contract).contains(message), "{}", error(&contract));
    }
    let under_prose =
        contract_at("a", [("VOICE.md", "Prose.".into()), ("a/VOICE.md", part("name: A"))]);
    assert!(error(&under_prose).contains("lacks `voice_spec`, `kind`"));
}

#[test]
fn a_combination_is_checked_when_it_is_selected() {
    let contract = contract(top(
        "audiences: {a: {language: {default: fr}}}\ntones: {t: {language: {allowed: [en]}}}",
    ));
    assert_eq!(error(&contract), "valid");
    let refusal = contract.select(&on(Axis::Audience, "a").with(Axis::Tone, "t")).unwrap_err();
    assert!(refusal.to_string().contains("`fr`, is not in `language.allowed`"));
}
