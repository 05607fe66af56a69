//! Checks values against the table.

use foldhash::HashSet;
use voicemd_text::closest;

use super::{CONTRACT, Field, Record, Shape, Trail, is_overlay_field};
use crate::diagnostic::Problem;
use crate::limits::{MAX_PATTERN_CHARS, MAX_SAFE_INTEGER};
use crate::scope::Scope;
use crate::selector::is_blank_name;
use crate::text::quoted_list;
use crate::{Map, Node, Origin, Value, json};

pub(crate) fn check(scope: &Scope<'_>, out: &mut Vec<Problem>) {
    let missing: Vec<_> = (CONTRACT.required.iter())
        .filter(|key| scope.is_fresh(key) && scope.data.get(key).is_none())
        .collect();
    if !missing.is_empty() {
        let lines = missing.iter().map(|key| match **key {
            "voice_spec" => "voice_spec: \"0.1\"",
            "kind" => "kind: VoiceContract",
            _ => "name: NAME",
        });
        let first = scope.data.iter().next().map(|(_, node)| Origin { column: 1, ..node.origin });
        out.push(Problem::error(
            "missing-field",
            first,
            format!("the contract lacks {}", quoted_list(&missing)),
            format!("add {} here, or to a file that this inherits", quoted_list(lines)),
        ));
    }
    for (key, node) in scope.fresh_sections() {
        if let Some(Field(_, shape, _)) = CONTRACT.field(key) {
            value(node, shape, &Trail::Key(&Trail::Top, key), out);
        }
    }
}

fn value(node: &Node, shape: &Shape, trail: &Trail<'_>, out: &mut Vec<Problem>) {
    let shape = shape.unnamed();
    if !fits(node, shape) {
        let message = format!("`{trail}` must be {}, not {}", expectation(shape), describe(node));
        out.push(Problem::error("wrong-value", node.origin, message, cure(node, shape)));
        return;
    }
    match (shape, &node.value) {
        (Shape::List(of) | Shape::Set(of), Value::List(items)) => {
            for (index, item) in items.iter().enumerate() {
                value(item, of, &Trail::Item(trail, index, item), out);
            }
            if let Shape::Set(_) = shape {
                repeats(items, trail, out);
            }
        }
        (Shape::Paths, Value::List(_)) => value(node, &Shape::Set(&Shape::Text), trail, out),
        (Shape::Dictionary(of) | Shape::Members(of), Value::Map(map)) => {
            for (key, member) in map.iter() {
                if matches!(shape, Shape::Members(_)) && is_blank_name(key) {
                    let message = format!("a name under `{trail}` is blank");
                    out.push(Problem::error(
                        "blank-name",
                        member.origin,
                        message,
                        "give it a name",
                    ));
                }
                value(member, of, &Trail::Key(trail, key), out);
            }
        }
        (Shape::Record(record), Value::Map(map)) => fields(map, node.origin, record, trail, out),
        (Shape::Overlay, Value::Map(map)) => {
            for (key, section) in
                map.iter().filter(|(key, node)| !node.is_null() && is_overlay_field(key))
            {
                let outline = CONTRACT.field(key).map(|field| match field.1.json_type() {
                    "string" => &Shape::Text,
                    "array" => &Shape::List(&Shape::Any),
                    _ => &Shape::Object,
                });
                value(section, outline.unwrap_or(&Shape::Any), &Trail::Key(trail, key), out);
            }
        }
        _ => {}
    }
}

fn fields(map: &Map, origin: Origin, record: &Record, trail: &Trail<'_>, out: &mut Vec<Problem>) {
    let has = |key: &&str| map.get(key).is_some();
    let mut refuse = |code, what: String, help: String| {
        out.push(Problem::error(code, origin, format!("`{trail}` {what}"), help));
    };
    for key in record.required.iter().filter(|key| !has(key)) {
        refuse("missing-field", format!("lacks `{key}`"), format!("add `{key}` to it"));
    }
    if !record.one_of.is_empty() && !record.one_of.iter().any(has) {
        let help = "add one; to change an inherited item, check that the id is spelled the same";
        refuse(
            "missing-one-of",
            format!("has none of {}", quoted_list(record.one_of)),
            help.to_owned(),
        );
    }
    if let Some(mut pair) = record.pair.filter(|[first, second]| has(first) != has(second)) {
        pair.sort_by_key(has);
        let [absent, present] = pair;
        let example = match record.field(absent).map(|field| field.1) {
            Some(Shape::Word(words)) => format!(", which is one of {}", quoted_list(*words)),
            _ => String::new(),
        };
        refuse(
            "unpaired-field",
            format!("has `{present}` without `{absent}`"),
            format!("add `{absent}`{example}"),
        );
    }
    if record.non_empty && map.is_empty() {
        let known = quoted_list(record.fields.iter().map(|field| field.0));
        refuse("empty-mapping", "is empty".to_owned(), format!("add one of {known}"));
    }
    for (key, node) in map.iter() {
        if let Some(Field(_, shape, _)) = record.field(key) {
            value(node, shape, &Trail::Key(trail, key), out);
        }
    }
}

fn repeats(items: &[Node], trail: &Trail<'_>, out: &mut Vec<Problem>) {
    const SCAN_UP_TO: usize = 16;
    let mut seen = HashSet::default();
    for (index, item) in items.iter().enumerate() {
        let Some(text) = item.as_text() else { continue };
        let is_repeat = match items.len() {
            ..=SCAN_UP_TO => items[..index].iter().any(|earlier| earlier.as_text() == Some(text)),
            _ => !seen.insert(text),
        };
        if is_repeat {
            let message = format!("`{trail}` lists {} twice", describe(item));
            out.push(Problem::error(
                "duplicate-item",
                item.origin,
                message,
                "delete one of the two",
            ));
        }
    }
}

/// Whether the value itself is right, leaving aside what it contains.
fn fits(value: &Value, shape: &Shape) -> bool {
    use Shape::*;
    match (shape, value) {
        (Any, _) | (Flag | Policy, Value::Bool(_)) | (Text | Policy | Paths, Value::Text(_)) => {
            true
        }
        (List(_) | Set(_) | Paths, Value::List(_)) => true,
        (Object | Dictionary(_) | Members(_) | Record(_) | Overlay, Value::Map(_)) => true,
        (Count(least), _) => value.as_count().is_some_and(|count| count >= *least),
        (Filled(most), Value::Text(text)) => {
            !text.is_empty() && most.is_none_or(|most| text.chars().count() <= most)
        }
        (Word(words), Value::Text(text)) => words.contains(&&**text),
        (SelectorName, Value::Text(text)) => !is_blank_name(text),
        (Ascii, Value::Text(text)) => {
            text.is_ascii() && (1..=MAX_PATTERN_CHARS).contains(&text.len())
        }
        // To the reference, the schema's `$` also matches before a final line end.
        (SpecVersion, Value::Text(text)) => {
            is_spec_version(text.strip_suffix('\n').unwrap_or(text))
        }
        _ => false,
    }
}

fn is_spec_version(text: &str) -> bool {
    let is_number = |patch: &str| !patch.is_empty() && patch.bytes().all(|b| b.is_ascii_digit());
    text == "0.1" || text.strip_prefix("0.1.").is_some_and(is_number)
}

fn expectation(shape: &Shape) -> String {
    match shape {
        Shape::Flag => "true or false".into(),
        Shape::Text => "text".into(),
        Shape::Filled(None) => "some text".into(),
        Shape::Filled(Some(most)) => format!("text of 1 to {most} characters"),
        Shape::Count(least) => format!("a whole number from {least} to {MAX_SAFE_INTEGER}"),
        Shape::Word([only]) => format!("`{only}`"),
        Shape::Word(words) => format!("one of {}", quoted_list(*words)),
        Shape::SpecVersion => "the text \"0.1\"".into(),
        Shape::SelectorName => "a name".into(),
        Shape::Ascii => format!("1 to {MAX_PATTERN_CHARS} ASCII characters"),
        Shape::Policy => "text, true or false".into(),
        Shape::Paths => "a path or a list of paths".into(),
        Shape::List(_) | Shape::Set(_) => "a list".into(),
        _ => "a mapping".into(),
    }
}

fn describe(value: &Value) -> String {
    match value {
        Value::Text(text) if text.is_empty() => "empty".into(),
        Value::Text(text) if text.chars().count() > 60 => {
            format!("a text of {} characters", text.chars().count())
        }
        Value::List(_) => "a list".into(),
        Value::Map(_) => "a mapping".into(),
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => {
            format!("the number {}", json::inline(value))
        }
        _ => json::inline(value),
    }
}

fn cure(value: &Value, shape: &Shape) -> String {
    use Shape::*;
    let wants_text = matches!(shape, Text | Filled(_) | SelectorName | Ascii | Policy);
    match (shape, value) {
        (SpecVersion, _) => "write `voice_spec: \"0.1\"`, with the quotes".into(),
        (_, Value::Text(text)) if text.is_empty() => {
            let empty = match shape {
                List(_) | Set(_) => "`[]`",
                Object | Dictionary(_) | Members(_) | Record(_) | Overlay => "`{}`",
                _ => return "give it a value, or write `null` to delete it".into(),
            };
            format!("indent its content under it, or write {empty} for none")
        }
        (Word(words), _) => {
            match value.as_text().and_then(|text| closest(text, words.iter().copied())) {
                Some(word) => format!("did you mean `{word}`?"),
                None => format!("write it exactly so, such as `{}`", words[0]),
            }
        }
        (Flag, _) => "write `true` or `false`, in lower case and without quotes".into(),
        (Count(_), _) => "write plain digits, without quotes or a unit".into(),
        (Ascii, Value::Text(_)) => {
            "keep it short; for other scripts, use `lexicon.forbidden`".into()
        }
        (Filled(_), Value::Text(_)) => "shorten it".into(),
        (_, Value::Text(_)) if wants_text => "write a name that is not just white space".into(),
        (_, Value::Map(_)) if wants_text => {
            "write one plain text; if it contains `: `, put it in quotes".into()
        }
        (_, Value::List(_)) if wants_text => "join the items into one text".into(),
        _ if wants_text => "put it in quotes".into(),
        (List(_) | Set(_) | Paths, _) => "write it as `[a, b]`, or one `- item` a line".into(),
        _ => "write `key: value` lines, indented under it".into(),
    }
}
