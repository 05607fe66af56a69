//! Writes block YAML. It quotes whatever either YAML 1.1 or 1.2 might read as anything but text,
//! which a general emitter, made for one of them, does not promise.

use serde_json::Value;
use voicemd_text::{json_as_yaml, needs_yaml_escape};

/// A blank line sets each section apart.
pub(super) fn document(entries: &[(&String, &Value)]) -> String {
    let mut out = String::new();
    for (key, value) in entries {
        out.push_str(if has_lines(value) { "\n" } else { "" });
        entry(&mut out, key, value, 0);
    }
    out
}

/// A contract that holds an integer beyond 2^53 has no hash.
pub(super) fn quote_large_integers(value: &mut Value) {
    match value {
        Value::Number(it) if it.as_f64().is_some_and(|it| it.abs() >= 2f64.powi(53)) => {
            *value = it.to_string().into();
        }
        Value::Array(items) => items.iter_mut().for_each(quote_large_integers),
        Value::Object(fields) => fields.values_mut().for_each(quote_large_integers),
        _ => {}
    }
}

fn has_lines(value: &Value) -> bool {
    value.as_array().is_some_and(|it| !it.is_empty())
        || value.as_object().is_some_and(|it| !it.is_empty())
}

fn entry(out: &mut String, key: &str, value: &Value, indent: usize) {
    out.extend([&scalar(key), ":"]);
    if has_lines(value) {
        out.extend(["\n", &" ".repeat(indent + 2)]);
    } else {
        out.push(' ');
    }
    node(out, value, indent + 2);
}

/// The first line is indented already.
fn node(out: &mut String, value: &Value, indent: usize) {
    let margin = |index| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([&margin(index), "- "]);
                node(out, item, indent + 2);
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            for (index, (key, value)) in fields.iter().enumerate() {
                out.push_str(&margin(index));
                entry(out, key, value, indent);
            }
        }
        Value::String(text) => out.extend([&scalar(text), "\n"]),
        _ => out.extend([&value.to_string(), "\n"]),
    }
}

fn scalar(text: &str) -> String {
    const WORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
    if text.contains(needs_yaml_escape) {
        return json_as_yaml(&text.into());
    }
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with(char::is_whitespace)
        && !text.contains([':', '#'])
        && !WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_plain { text.into() } else { format!("'{}'", text.replace('\'', "''")) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::super::draft::Draft;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        /// `finish` fails unless the text reads back as the same data.
        #[test]
        fn any_value_reads_back(
            text in r#"(?s).{0,8}|[-a0 :#'"\\\n\t\r\x85\u{2028}\u{feff}\[{?|>*&!%@`,.]{0,8}|null|true|---|1e3"#,
            number in -1e15..1e15,
        ) {
            let mut draft = Draft::new("x-test");
            *draft.at(&["name"]) = json!("Test");
            draft.keep(&["it"], json!({&text: [[text, [], {}], {"a": number, "b": [null]}]}));
            prop_assert!(draft.finish("").is_ok());
        }
    }
}
