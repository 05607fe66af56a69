//! JSON that every reader reads alike.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// Parses `bytes`, and refuses a key that an object has twice: readers differ on which one counts.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice::<UniqueKeys>(bytes)
        .and_then(|_| serde_json::from_slice(bytes))
        .map_err(|error| error.to_string())
}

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

/// Any value in which no object repeats a key.
struct UniqueKeys;

#[derive(Deserialize, PartialEq, Eq, Hash)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<Self, E> { Ok(self) })*
    };
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut seen = foldhash::HashSet::default();
        while let Some((key, Self)) = entries.next_entry::<Key<'de>, Self>()? {
            if let Some(Key(key)) = seen.replace(key) {
                return Err(A::Error::custom(format_args!("duplicate key `{key}`")));
            }
        }
        Ok(self)
    }
}
