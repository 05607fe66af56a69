use serde_json::json;
use voicemd_core::{Axis, Contract, Selector};

use crate::{contract, contract_at, json, on, part, top};

fn family(parent: &str, child: &str) -> Contract {
    contract_at("a", [("VOICE.md", top(parent)), ("a/VOICE.md", part(child))])
}

#[test]
fn a_file_adds_to_a_list_and_an_overlay_replaces_it() {
    let contract = family(
        "lexicon: {forbidden: [a, b]}\nidentity: {traits: [x]}\ntones: {t: {lexicon: {forbidden: [z]}}}",
        "lexicon: {forbidden: [b, c]}\nidentity: {traits: [y]}",
    );
    assert_eq!(json(contract.data())["lexicon"]["forbidden"], json!(["a", "b", "c"]));
    assert_eq!(json(contract.data())["identity"]["traits"], json!(["y"]));
    let selected = contract.select(&on(Axis::Tone, "t")).unwrap();
    assert_eq!(json(&selected.selection().data)["lexicon"]["forbidden"], json!(["z"]));
}

#[test]
fn tombstones_in_an_overlay_wait_until_it_is_selected() {
    let contract = family(
        "response: {max_words: 9, opening: Hi}\nrules: [{id: r, instruction: A}, {id: s, instruction: B}]",
        "response: {opening: null}\nrules: [{id: s, severity: info}]\n\
         tones: {t: {response: {max_words: null}, rules: [{id: r, disabled: true}]}}",
    );
    let kept = json!({"id": "s", "instruction": "B", "severity": "info"});
    assert_eq!(json(contract.data())["response"], json!({"max_words": 9}));
    assert_eq!(json(contract.data())["rules"], json!([{"id": "r", "instruction": "A"}, kept]));
    let selected = json(&contract.select(&on(Axis::Tone, "t")).unwrap().selection().data);
    assert_eq!((&selected["response"], &selected["rules"]), (&json!({}), &json!([kept])));
}

#[test]
fn overlays_apply_in_order_under_the_default_profile() {
    let contract = contract(top(
        "audiences: {a: {response: {opening: a, structure: a, verbosity: a, softening: a}}}\n\
         surfaces: {s: {response: {structure: s, verbosity: s, softening: s}}, other: {}}\n\
         tones: {t: {response: {verbosity: t, softening: t}}}\n\
         profiles: {default: {audience: a, surface: s, tone: t, overrides: {response: {softening: p}}}}",
    ));
    let response =
        |selector| json(&contract.select(&selector).unwrap().selection().data)["response"].clone();
    assert_eq!(
        response(Selector::default()),
        json!({"opening": "a", "structure": "s", "verbosity": "t", "softening": "p"})
    );
    assert_eq!(response(on(Axis::Surface, "other"))["structure"], "a");
}

#[test]
fn old_spellings_are_normalized() {
    let data = json(family("default_language: en", "response: {max_words: 8e1}").data());
    assert_eq!(
        (&data["language"], &data["response"]),
        (&json!({"default": "en"}), &json!({"max_words": 80}))
    );
    assert!(data.get("default_language").is_none());
}

#[test]
fn each_value_remembers_its_file_and_line() {
    let contract = family("lexicon:\n  forbidden:\n    - a", "lexicon:\n  forbidden: [b]");
    let items = contract.data().map("lexicon").unwrap().items("forbidden").iter();
    let places = items.map(|it| {
        (contract.source_of(it.origin).unwrap().path().to_str().unwrap(), it.origin.line)
    });
    assert_eq!(places.collect::<Vec<_>>(), [("VOICE.md", 7), ("a/VOICE.md", 3)]);
}
