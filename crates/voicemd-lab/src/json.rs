//! JSON as evidence holds it.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use voicemd_core::Sha256;

/// RFC 8785, so that a hash outlives any version of a library.
pub(crate) fn canonical(value: &impl Serialize) -> Vec<u8> {
    serde_json_canonicalizer::to_vec(value).expect("our values have string keys and finite numbers")
}

/// A whole number that is not negative. As in a contract and in JSON Schema, `60.0` is one.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Count(pub(crate) u64);

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let whole = value.as_f64().filter(|number| number.fract() == 0.0 && *number >= 0.0);
        whole.map(|number| Self(number as u64)).ok_or_else(|| {
            D::Error::custom(format!("{:.40} is not a whole number, 0 or more", value.to_string()))
        })
    }
}

pub(crate) fn sha256(value: &impl Serialize) -> Sha256 {
    Sha256::of(canonical(value))
}

/// One value a line.
pub(crate) fn lines(values: impl IntoIterator<Item = Value>) -> String {
    values.into_iter().map(|value| format!("{value}\n")).collect()
}

/// Adds `fields` to `target`, object by object.
pub(crate) fn merge(target: &mut Value, fields: Value) {
    match (target, fields) {
        (Value::Object(target), Value::Object(fields)) => {
            for (key, value) in fields {
                merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, value) => *target = value,
    }
}

/// Just the numbers of a provider's `usage`, which might hold any text.
pub(crate) fn counters(usage: &Value) -> Value {
    match usage {
        Value::Array(items) => items.iter().map(counters).filter(|it| !it.is_null()).collect(),
        Value::Object(entries) => (entries.iter())
            .map(|(key, value)| (key.clone(), counters(value)))
            .filter(|(key, value)| !value.is_null() && key.len() <= 128 && !is_secret_name(key))
            .collect(),
        Value::String(_) => Value::Null,
        _ => usage.clone(),
    }
}

/// The names that no field of a manifest may have.
pub(crate) fn is_secret_name(name: &str) -> bool {
    const NAMES: [&str; 10] = [
        "api_key",
        "authorization",
        "bearer_token",
        "client_secret",
        "endpoint",
        "endpoint_url",
        "headers",
        "secret",
        "token",
        "url",
    ];
    NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// The first such name anywhere in `value`.
pub(crate) fn secret_name(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(secret_name),
        Value::Object(entries) => entries.iter().find_map(|(key, value)| {
            is_secret_name(key).then_some(key.as_str()).or_else(|| secret_name(value))
        }),
        _ => None,
    }
}
