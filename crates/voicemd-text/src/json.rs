//! Reads JSON only if every reader would read it alike.

use std::borrow::Cow;
use std::fmt;

use serde::de::{DeserializeOwned, Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::decode::{conflict_marker, without_mark};

/// Parses `bytes`, and refuses a key that an object has twice: readers differ on which one counts.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_slice::<UniqueKeys>(bytes)
        .and_then(|_| serde_json::from_slice(bytes))
        .map_err(|error| error.to_string())
}

/// One line of a JSONL file, or what is wrong with it.
pub fn json_line<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    // Files that were joined with `cat` have a mark at each seam.
    let line = without_mark(line);
    parse_json(line.as_bytes()).map_err(|fault| match line.trim_start().strip_prefix('{') {
        _ if conflict_marker(line).is_some() => "this is the marker of a merge conflict".to_owned(),
        Some(rest) if rest.trim_start().starts_with(['“', '”']) => {
            "JSON takes plain quotes, not curly ones".to_owned()
        }
        _ => fault.replace(" at line 1 ", " at "),
    })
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
