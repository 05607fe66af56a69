//! What a case asks of a reply.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use voicemd_core::{count_words, fold};
use voicemd_text::parse_json;

use crate::json::{self, Count};

pub(super) const NAMES: [&str; 8] = [
    "must_contain",
    "must_contain_any",
    "must_not_contain",
    "exact_text",
    "json_equals",
    "max_words",
    "ascii_only",
    "lint_clean",
];

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Assertions {
    must_contain: Vec<String>,
    must_contain_any: Vec<Vec<String>>,
    must_not_contain: Vec<String>,
    exact_text: Option<String>,
    #[serde(deserialize_with = "present")]
    json_equals: Option<Value>,
    max_words: Option<Count>,
    ascii_only: bool,
    /// Whether even a warning of the linter fails the reply.
    pub(super) lint_clean: bool,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// `null` is a value to compare with.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Assertions {
    /// Why these would not check what their author meant.
    pub(super) fn fault(&self) -> Option<String> {
        if let Some(name) = self.others.keys().find(|name| !name.starts_with("x-")) {
            return Some(format!("`{name}` is not an assertion; they are {}", NAMES.join(", ")));
        }
        let mut phrases = (self.must_contain.iter())
            .chain(&self.must_not_contain)
            .chain(self.must_contain_any.iter().flatten());
        (phrases.any(String::is_empty) || self.must_contain_any.iter().any(Vec::is_empty))
            .then(|| "an assertion has an empty phrase, or an empty group".to_owned())
    }

    /// Whether any reply could fail them, the linter aside.
    pub(super) fn can_fail(&self) -> bool {
        !(self.must_contain.is_empty()
            && self.must_contain_any.is_empty()
            && self.must_not_contain.is_empty())
            || self.exact_text.is_some()
            || self.json_equals.is_some()
            || self.max_words.is_some()
            || self.ascii_only
    }

    pub(super) fn failures(&self, reply: &str) -> Vec<String> {
        let folded = fold(reply);
        let has = |phrase: &String| folded.contains(&fold(phrase));
        let mut failures = Vec::new();
        let missing = self.must_contain.iter().filter(|it| !has(it));
        failures.extend(missing.map(|it| format!("missing required phrase: {it}")));
        let unmet = self.must_contain_any.iter().filter(|group| !group.iter().any(has));
        failures.extend(unmet.map(|group| format!("has none of: {}", group.join(" | "))));
        let present = self.must_not_contain.iter().filter(|it| has(it));
        failures.extend(present.map(|it| format!("contains forbidden phrase: {it}")));
        if self.exact_text.as_ref().is_some_and(|text| text != reply) {
            failures.push("is not the exact text".to_owned());
        }
        if let Some(expected) = &self.json_equals {
            match parse_json::<Value>(reply.as_bytes()) {
                Ok(value) if is_same(&value, expected) => {}
                Ok(_) => failures.push("is not the expected JSON".to_owned()),
                Err(_) => failures.push("is not one JSON value".to_owned()),
            }
        }
        let words = count_words(reply);
        if let Some(Count(most)) = self.max_words
            && words as u64 > most
        {
            failures.push(format!("{words} words exceeds {most}"));
        }
        if self.ascii_only && !reply.is_ascii() {
            failures.push("response is not ASCII-only".to_owned());
        }
        failures
    }
}

/// Equality in which `1` is `1.0`, and large integers keep their digits.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ if a.is_f64() || b.is_f64() => json::canonical(a) == json::canonical(b),
        _ => a == b,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_assertion_passes_one_reply_and_fails_another() {
        for (assertions, good, bad) in [
            (json!({"must_contain": ["STRASSE"]}), "Straße", "road"),
            (json!({"must_contain_any": [["a", "b"], ["c"]]}), "bc", "ab"),
            (json!({"must_not_contain": ["да"]}), "нет", "ДА"),
            (json!({"exact_text": "ok"}), "ok", "ok\n"),
            (json!({"json_equals": {"a": [1], "b": 2}}), r#"{"b":2,"a":[1.0]}"#, r#"{"a":[1]}"#),
            (json!({"json_equals": null}), "null", "```null```"),
            (json!({"json_equals": 9007199254740993_u64}), "9007199254740993", "9007199254740992"),
            (json!({"max_words": 2}), "one two", "one two three"),
            (json!({"max_words": 2.0}), "one two", "one two three"),
            (json!({"ascii_only": true}), "cafe", "café"),
        ] {
            let assertions: Assertions = serde_json::from_value(assertions).unwrap();
            assert!(assertions.can_fail() && assertions.fault().is_none());
            assert_eq!([good, bad].map(|it| assertions.failures(it).len()), [0, 1], "{good}");
        }
    }
}
