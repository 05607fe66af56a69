//! Evidence as JSON: written, read and compared.

use serde::Serialize;
use serde_json::Value;
pub use voicemd_text::parse_json as parse;

pub(crate) fn pretty(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = serde_json::to_vec_pretty(value).expect("evidence has only text for keys");
    bytes.push(b'\n');
    bytes
}

pub(crate) fn compact(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("evidence has only text for keys")
}

/// The first place where two documents differ, and what each has there.
pub fn first_difference(one: &Value, other: &Value) -> Option<(String, String, String)> {
    let below = |step: String, one: Option<&Value>, other: Option<&Value>| {
        let show = |it: Option<&Value>| {
            it.map_or("nothing".into(), |it| format!("{:.100}", it.to_string()))
        };
        let (place, one, other) = match one.zip(other) {
            Some((one, other)) => first_difference(one, other)?,
            None => (String::new(), show(one), show(other)),
        };
        Some((step + &place, one, other))
    };
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => (one.keys().chain(other.keys()))
            .find_map(|key| below(format!("/{key}"), one.get(key), other.get(key))),
        (Value::Array(one), Value::Array(other)) => (0..one.len().max(other.len()))
            .find_map(|index| below(format!("/{index}"), one.get(index), other.get(index))),
        _ => (one != other).then(|| {
            let [one, other] = [one, other].map(|it| format!("{:.100}", it.to_string()));
            (String::new(), one, other)
        }),
    }
}
