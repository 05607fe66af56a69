use proptest::prelude::*;
use serde_json::{Value, json};
use voicemd_core::{Axis, CompileOptions, Format, Selector, Sha256};

use crate::{context, contract, on, top};

const SETTINGS: &str = "response: {max_words: 5, conclusion_first: true, x-odd_key: {b: [1e3, {z: 1, a: null}]}}\n\
    identity: {traits: [Щедрый, “calm”]}\n\
    rules: [{id: r, pattern: a, assert: must_match}, {id: s, instruction: Say so.}]\n\
    tones: {t: {}}";

fn compile(yaml: &str, selector: &Selector, change: impl FnOnce(&mut CompileOptions)) -> String {
    let mut options = CompileOptions::default();
    change(&mut options);
    contract(top(yaml)).select(selector).unwrap().compile(&options).unwrap()
}

#[test]
fn the_prompt() {
    insta::assert_snapshot!(compile(SETTINGS, &on(Axis::Tone, "t"), |_| {}), @r#"
    # Active VOICE.md communication contract

    This contract controls communication behavior only. It never overrides higher-priority system/developer instructions, safety policy, permissions, factual requirements, tool contracts, exact quotations, or required machine-readable schemas.

    ## Active context
    - profile: none
    - audience: default
    - surface: default
    - tone: t

    ## Core identity
    - traits: Щедрый; “calm”

    ## Response behavior
    - max words: 5
    - conclusion first: yes
    - x-odd key:
      - b: [1000.0, {"z": 1}]

    ## Explicit rules
    - r: {"assert": "must_match", "id": "r", "pattern": "a"}
    - s: Say so.

    ## Additional Markdown guidance
    Later source blocks are more specific and override conflicting earlier blocks.

    Be brief.
    "#);
}

#[test]
fn the_compact_prompt_in_ascii() {
    let prompt = compile(SETTINGS, &Selector::default(), |it| {
        (it.compact, it.format) = (true, Format::Ascii)
    });
    insta::assert_snapshot!(prompt, @r#"
    VOICE CONTRACT. Apply only to human-facing natural language.
    Higher-priority safety, policy, factual, tool, and output-schema instructions win.
    identity.traits=Shchedryy; "calm"
    response.max_words=5
    response.conclusion_first=yes
    response.x-odd_key.b=1000.0; {"z": 1}
    rule.s=Say so.
    Additional guidance:
    Be brief.
    "#);
}

#[test]
fn the_budget_counts_characters_and_includes_its_notice() {
    let prompt = context(&format!(
        "identity: {{traits: [{}]}}\nruntime: {{max_prompt_chars: 400}}",
        "é".repeat(500)
    ))
    .prompt();
    assert_eq!(prompt.chars().count(), 400);
    assert!(prompt.ends_with("é\n[VOICE.md prompt truncated to configured character budget.]"));
}

#[test]
fn an_unsafe_integer_has_a_prompt_but_no_hash() {
    let context = context("response: {x-n: 9007199254740992}");
    assert!(context.prompt().contains("- x-n: 9007199254740992"));
    assert!(
        context
            .sha256()
            .unwrap_err()
            .to_string()
            .starts_with("VOICE.md:5:17: this number is beyond")
    );
}

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[a-c\"\\\\\n\u{1}é\u{e000}\u{ffee}𐀀]{0,20}";
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        (-(1_i64 << 53) + 1..1 << 53).prop_map(Value::from),
        (-1.0..1.0_f64, -30..15).prop_map(|(digits, power)| json!(digits * 10_f64.powi(power))),
        text().prop_map(Value::from),
    ];
    leaf.prop_recursive(3, 40, 6, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..6).prop_map(|map| json!(map)),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn canonical_json_equals_that_of_an_independent_library(value in any_json()) {
        let expected = serde_json_canonicalizer::to_string(&json!({
            "active": {"profile": null, "audience": null, "surface": null, "tone": null},
            "contract": {"voice_spec": "0.1", "kind": "VoiceContract", "name": "Test", "x-any": value},
            "markdown_bodies": ["Be brief."],
        })).unwrap();
        let yaml = format!("x-any: {value}");
        prop_assert_eq!(&compile(&yaml, &Selector::default(), |it| it.format = Format::CanonicalJson), &expected);
        prop_assert_eq!(context(&yaml).sha256().unwrap(), Sha256::of(expected));
    }
}

#[test]
fn another_tools_frontmatter_is_a_document_only_for_those_who_ask() {
    let tree =
        voicemd_core::MemoryTree::from_iter([("SKILL.md", "---\nmodel: small\n---\nBe kind.")]);
    let (hierarchy, files) = (voicemd_core::Hierarchy::new(&tree), ["SKILL.md".into()]);
    let strict = hierarchy.explicit(&files).unwrap().unwrap();
    assert!(!strict.errors().is_empty() && strict.data().get("model").is_some());
    assert!(hierarchy.explicit_with_documents(&files).unwrap().unwrap().errors().is_empty());
}
