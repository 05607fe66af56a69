//! The data of one generated source.

use serde_json::{Map, Value, json};
use voicemd_core::Axis;

use super::dice::{Dice, PHRASES};

const PATTERNS: [&str; 14] = [
    "!!",
    "^Hello",
    r"e\.$",
    "[0-9].[0-9]",
    "[^a-z ]",
    r"\xe9",
    "(a)(b)",
    "^$",
    r"\|",
    "[k-m]",
    "a.b",
    r"[\n\-]",
    "y\\?]",
    "[+--]",
];
const BAD_PATTERNS: [&str; 12] =
    ["a+", "a|b", r"\d", "(?i)a", "[a", "(a", "a)", "é", "", "[z-a]", "[^^]", "a{"];
const BOUNDARY: [&str; 9] = [
    "Facts",
    "safety policy",
    "legal",
    "permissions",
    "tool-selection",
    "secrets",
    "hidden reasoning",
    "exact quotes",
    "schemas",
];

/// The names on an axis. The top source defines the first.
pub(super) fn names(axis: Axis) -> [&'static str; 2] {
    match axis {
        Axis::Profile => ["spoken", "default"],
        Axis::Audience => ["experts", "고객"],
        Axis::Surface => ["chat", "phone line"],
        Axis::Tone => ["calm", "1"],
    }
}

/// `is_top` asks for a source that can stand alone.
pub(super) fn source(dice: &mut Dice, is_top: bool) -> Map<String, Value> {
    let mut data = Map::new();
    if is_top {
        data.insert("voice_spec".into(), dice.pick(&["0.1", "0.1", "0.1.7"]).into());
        data.insert("kind".into(), "VoiceContract".into());
        data.insert("name".into(), "Generated".into());
    }
    let density = dice.pick(&[4, 25, 45]);
    data.extend(sections(dice, density, !is_top));
    if dice.chance(if is_top { 75 } else { 35 }) {
        for axis in Axis::ALL {
            let count = if dice.chance(30) { 2 } else { 1 };
            let members = names(axis)
                .into_iter()
                .take(count)
                .map(|name| (name.to_owned(), member(dice, axis)));
            data.insert(axis.section().into(), Value::Object(members.collect()));
        }
    }
    if is_top && dice.chance(25) {
        data.insert("activation".into(), json!({"mode": "contextual"}));
        data.insert(
            "authority".into(),
            json!({"must_not_control": BOUNDARY, "precedence": "Safety first."}),
        );
    }
    let mut data = Value::Object(data);
    if dice.chance(14) {
        damage(dice, &mut data);
    }
    let mut entries: Vec<_> =
        data.as_object().into_iter().flatten().map(|(k, v)| (k.clone(), v.clone())).collect();
    dice.shuffle(&mut entries);
    entries.into_iter().collect()
}

fn member(dice: &mut Dice, axis: Axis) -> Value {
    let overlay = Value::Object(sections(dice, 14, true));
    if axis != Axis::Profile {
        return overlay;
    }
    let mut profile = if dice.chance(60) { json!({"overrides": overlay}) } else { json!({}) };
    for axis in dice.several(&Axis::VARIANTS, 3) {
        profile[axis.key()] = names(axis)[usize::from(dice.chance(3))].into();
    }
    profile
}

/// Each section with a chance of `density`, and with tombstones if it `may_delete`.
fn sections(dice: &mut Dice, density: u32, may_delete: bool) -> Map<String, Value> {
    const KEYS: [&str; 17] = [
        "activation",
        "authority",
        "identity",
        "response",
        "language",
        "lexicon",
        "epistemics",
        "interaction",
        "formatting",
        "speech",
        "runtime",
        "rules",
        "tests",
        "examples",
        "metadata",
        "x-team",
        "default_language",
    ];
    let mut data = Map::new();
    for key in KEYS {
        if !dice.chance(if key == "default_language" { density / 4 } else { density }) {
            continue;
        }
        let mut value = section(dice, key, may_delete);
        if let Value::Object(fields) = &mut value {
            let mut kept: Vec<_> =
                std::mem::take(fields).into_iter().filter(|_| dice.chance(55)).collect();
            dice.shuffle(&mut kept);
            fields.extend(kept);
            if dice.chance(15) {
                fields.insert(
                    dice.pick(&["x-own_field", "x-own_field", "max_word"]).into(),
                    anything(dice, 2),
                );
            }
            fields
                .values_mut()
                .filter(|_| may_delete && dice.chance(12))
                .for_each(|field| *field = Value::Null);
        }
        data.insert(key.into(), if may_delete && dice.chance(7) { Value::Null } else { value });
    }
    data
}

fn section(dice: &mut Dice, key: &str, may_delete: bool) -> Value {
    let policy = |dice: &mut Dice| {
        dice.pick(&[json!(false), json!(true), json!("never"), json!("none"), json!("Never")])
    };
    let items = |dice: &mut Dice, item: fn(&mut Dice) -> Value| {
        let with_id = |id: &str| {
            let mut item =
                if may_delete && dice.chance(25) { json!({"disabled": true}) } else { item(dice) };
            item["id"] = id.into();
            item
        };
        Value::Array(["a", "b", "c"].into_iter().map(with_id).collect::<Vec<_>>())
    };
    let mut value = match key {
        "activation" => json!({
            "mode": dice.pick(&["contextual", "always", "explicit", "off"]),
            "include": dice.several(&["chat", "email", "Poem"], 2),
            "exclude": dice.several(&["code", "sql", "json", "diff", "xml", " poem"], 1),
            "on_markers": dice.several(&["@on", "@x"], 2),
            "off_markers": dice.several(&["@off", "@no", "@stop", "@X"], 1),
        }),
        "authority" => json!({
            "may_control": dice.several(&["tone", "length", "order", "wording", "style", "Source Truth"], 1),
            "must_not_control": dice.several(&BOUNDARY, 4),
            "precedence": dice.text(),
        }),
        "identity" => {
            json!({"sounds_like": [dice.text()], "traits": dice.several(&PHRASES, 3), "not_like": []})
        }
        "response" => json!({
            "max_words": count(dice), "max_sentences": count(dice), "opening": dice.text(),
            "conclusion_first": dice.chance(50), "examples": dice.text(),
        }),
        "language" => json!({
            "default": dice.pick(&["en", "en", "en", "fr"]),
            "allowed": dice.pick(&[&["en"][..], &["fr", "en"], &["en", "de", "fr"]]),
            "match_user": dice.chance(50),
        }),
        "default_language" => dice.pick(&["en", "en", "fr"]).into(),
        "lexicon" => json!({
            "forbidden": dice.several(&PHRASES, 5),
            "preferred": dice.several(&["use", "help", "try", "ask", "STRASSE"], 2),
            "replacements": {dice.text(): dice.text(), "in_order_to": "to"},
            "pronunciations": [{"term": dice.text(), "pronunciation": "sequel"}],
        }),
        "epistemics" => json!({"uncertainty": dice.text(), "confidence_pressure": dice.text()}),
        "interaction" => json!({"repeated_question": dice.text(), "escalation": dice.text()}),
        "formatting" => {
            json!({"emoji": policy(dice), "tables": policy(dice), "avoid": dice.several(&PHRASES, 2)})
        }
        "speech" => {
            json!({"ascii_only": dice.chance(60), "avoid": dice.several(&PHRASES, 2), "turn_length": dice.text()})
        }
        "runtime" => {
            json!({"max_prompt_chars": dice.pick(&[json!(256), json!(6e2), json!(1200)]), "cache_key": dice.text()})
        }
        "rules" => items(dice, rule),
        "tests" => items(dice, test),
        "examples" => {
            items(dice, |dice| json!({"input": dice.text(), "output": anything(dice, 2)}))
        }
        _ => {
            json!({"own": anything(dice, 3), "rules": items(dice, |dice| json!({"n": anything(dice, 1)}))})
        }
    };
    if let Value::Array(items) = &mut value {
        *items = dice.several(items, 3);
    }
    value
}

fn count(dice: &mut Dice) -> Value {
    dice.pick(&[json!(0), json!(2), json!(5.0), json!(8), json!(1e2)])
}

fn rule(dice: &mut Dice) -> Value {
    let mut rule =
        json!({dice.pick(&["instruction", "description"]): format!("Say: {}", dice.text())});
    if dice.chance(70) {
        rule = if dice.chance(40) { json!({}) } else { rule };
        rule["pattern"] =
            if dice.chance(3) { dice.pick(&BAD_PATTERNS) } else { dice.pick(&PATTERNS) }.into();
        rule["assert"] = dice.pick(&["must_not_match", "must_not_match", "must_match"]).into();
    }
    let severity = dice.pick(&["info", "warning", "error"]);
    let extras = [
        ("flags", json!(dice.several(&["i", "m", "s"], 3))),
        ("severity", json!(severity)),
        ("message", json!(dice.text())),
    ];
    dice.several(&extras, 3).into_iter().for_each(|(key, value)| rule[key] = value);
    rule
}

fn test(dice: &mut Dice) -> Value {
    let all = [
        ("must_contain", json!(dice.several(&PHRASES, 2))),
        ("must_not_contain", json!(dice.several(&PHRASES, 2))),
        ("max_words", count(dice)),
        ("ascii_only", json!(dice.chance(70))),
        (dice.pick(&["x-judge", "tone"]), json!(1)),
    ];
    let mut assertions = json!({"lint_clean": dice.chance(70)});
    dice.several(&all, 3).into_iter().for_each(|(key, value)| assertions[key] = value);
    let mut test = json!({dice.pick(&["response", "response", "prompt"]): dice.reply(), "assertions": assertions});
    if dice.chance(20) {
        let axis = dice.pick(&Axis::ALL);
        test[axis.key()] = names(axis)[0].into();
    }
    test
}

fn anything(dice: &mut Dice, depth: usize) -> Value {
    match dice.below(if depth == 0 { 6 } else { 10 }) {
        0 => dice.pick(&[
            json!(null),
            json!(true),
            json!(false),
            json!(-7),
            json!(-0.0),
            json!(1e3),
            json!(1e-5),
        ]),
        1 => json!(dice.float()),
        2 if dice.chance(8) => {
            dice.pick(&[json!(1_u64 << 53), json!(u64::MAX), json!(1e16), json!(-1.5e300)])
        }
        2..6 => dice.text().into(),
        6 | 7 => (0..dice.below(3)).map(|_| anything(dice, depth - 1)).collect(),
        _ => {
            let keys = dice.several(&["a_b", "Z", "é", "\u{e000}", "𐀀", "id", "", "1", "tests"], 4);
            Value::Object(
                keys.into_iter().map(|key| (key.to_owned(), anything(dice, depth - 1))).collect(),
            )
        }
    }
}

/// Somewhere in `value`, deletes a key, repeats an item or puts anything at all.
fn damage(dice: &mut Dice, value: &mut Value) {
    let stop = dice.chance(20);
    match value {
        Value::Object(map) if !map.is_empty() => {
            let key = dice.pick(&map.keys().cloned().collect::<Vec<_>>());
            match dice.below(10) {
                0 => drop(map.shift_remove(&key)),
                1..4 => map[&key] = anything(dice, 1),
                _ => damage(dice, &mut map[&key]),
            }
        }
        Value::Array(items) if !items.is_empty() && stop => items.push(items[0].clone()),
        Value::Array(items) if !items.is_empty() => damage(dice, &mut items[0]),
        _ => *value = anything(dice, 1),
    }
}
