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
    insta::assert_snapshot!(faults.map(explain).join("\n"), @r#"
    VOICE.md:5:10: `version` must be some text, not the number 1.0
      put it in quotes
    VOICE.md:5:23: `response.max_words` must be a whole number from 0 to 9007199254740991, not "many"
      write plain digits, without quotes or a unit
    VOICE.md:5:20: `activation.mode` must be one of `contextual`, `always`, `explicit`, `off`, not "alway"
      did you mean `always`?
    VOICE.md:5:7: `speech` must be a mapping, not empty
      indent its content under it, or write `{}` for none
    VOICE.md:5:24: `identity.traits` lists "a" twice
      delete one of the two
    VOICE.md:5:26: the pattern of rule `r` uses repetition (`*`, `+`, `?` or braces), which portable-safe-v1 forbids
      write each position out; for the character itself, put a backslash before it
    VOICE.md:5:9: `rules[r]` has `pattern` without `assert`
      add `assert`, which is one of `must_match`, `must_not_match`
    VOICE.md:7:3: `rules` has the id `r` twice; it is also on line 6
      rename one, or join the two
    VOICE.md:5:44: `STRASSE` is in both `lexicon.preferred` and `lexicon.forbidden`
      take it out of one; the other list may be inherited
    VOICE.md:5:27: a contract may not control tools
      move it to `authority.must_not_control`
    VOICE.md:5:30: the surface `spoken` is not defined
      add this line to the frontmatter: `surfaces: {spoken: {}}`
    VOICE.md:5:21: the default language, `en`, is not in `language.allowed` (with tone t)
      add `en` to `language.allowed`, or choose a default from that list
    "#);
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
    insta::assert_snapshot!(list(true), @"
    Error VOICE.md:2:13: strict: `authority.must_not_control` does not name all that is out of bounds
    Error VOICE.md:2:13: strict: `authority.precedence` is missing
    Error VOICE.md:5:12: `response.max_word` is not a known field
    Error VOICE.md:1:1: strict: `activation.mode` is missing
    ");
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

#[test]
fn a_diagnostic_has_a_code_and_ends_where_its_subject_does() {
    for (yaml, code, extent) in [
        ("response: {max_words: many} # So.", "wrong-value", [5, 23, 5, 27]),
        ("response: {max_words: 'é, b'}", "wrong-value", [5, 23, 5, 29]),
        ("response:\n  max_words: [1,\n    2]", "wrong-value", [6, 14, 7, 7]),
        ("response: {max_wrds: 5}", "unknown-field", [5, 12, 5, 20]),
    ] {
        let diagnostic = contract(top(yaml)).validate(false).diagnostics.remove(0);
        let at = diagnostic.location.unwrap();
        assert_eq!(
            (diagnostic.code, [at.line, at.column, at.end_line, at.end_column]),
            (code, extent)
        );
    }
}
