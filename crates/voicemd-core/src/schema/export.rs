//! Writes the table out as a JSON Schema.

use serde_json::{Map, Value, json};

use super::table::NAME;
use super::{CONTRACT, Field, Record, Shape, is_overlay_field};
use crate::limits::{MAX_PATTERN_CHARS, MAX_SAFE_INTEGER};

/// The JSON Schema (draft 2020-12) of a resolved contract, for editors and other tools.
pub fn json_schema() -> String {
    let mut definitions = Map::new();
    let body = record(&CONTRACT, &mut definitions);
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": "urn:voicemd:schema:0.1",
        "title": "VOICE.md contract",
        "description": "The frontmatter of a contract once its sources are merged. One source may \
                        hold only a part of this, and may use null to delete what it inherits.",
    });
    for (key, value) in body.as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema["$defs"] = definitions.into();
    format!("{schema:#}\n")
}

fn shape(of: &Shape, definitions: &mut Map<String, Value>) -> Value {
    let mut inner = |of| shape(of, definitions);
    match of {
        Shape::Any => json!({}),
        Shape::Flag => json!({"type": "boolean"}),
        Shape::Text => json!({"type": "string"}),
        Shape::Filled(None) => json!({"type": "string", "minLength": 1}),
        Shape::Filled(Some(most)) => json!({"type": "string", "minLength": 1, "maxLength": most}),
        Shape::Count(least) => {
            json!({"type": "integer", "minimum": least, "maximum": MAX_SAFE_INTEGER})
        }
        Shape::Word([only]) => json!({"const": only}),
        Shape::Word(words) => json!({"enum": words}),
        Shape::SpecVersion => json!({"type": "string", "pattern": r"^0\.1(?:\.[0-9]+)?$"}),
        Shape::SelectorName => json!({
            "type": "string",
            "minLength": 1,
            "pattern": r"[^\u0009-\u000D\u0020\u0085\u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000]",
        }),
        Shape::Ascii => json!({
            "type": "string",
            "minLength": 1,
            "maxLength": MAX_PATTERN_CHARS,
            "pattern": r"^[\u0000-\u007F]+$",
        }),
        Shape::Policy => json!({"oneOf": [inner(&Shape::Text), inner(&Shape::Flag)]}),
        Shape::Paths => json!({"oneOf": [inner(&Shape::Text), inner(&Shape::Set(&Shape::Text))]}),
        Shape::List(item) => json!({"type": "array", "items": inner(item)}),
        Shape::Set(item) => json!({"type": "array", "items": inner(item), "uniqueItems": true}),
        Shape::Object => json!({"type": "object"}),
        Shape::Dictionary(value) => json!({"type": "object", "additionalProperties": inner(value)}),
        Shape::Members(member) => json!({
            "type": "object",
            "propertyNames": inner(&NAME),
            "additionalProperties": inner(member),
        }),
        Shape::Record(fields) => record(fields, definitions),
        Shape::Overlay => {
            let mut schema =
                record(&Record { lists_extensions: true, ..Record::OPEN }, definitions);
            for Field(name, of, _) in
                CONTRACT.fields.iter().filter(|field| is_overlay_field(field.0))
            {
                schema["properties"][name] = json!({"type": [of.json_type(), "null"]});
            }
            schema
        }
        Shape::Named(name, of) => {
            let definition = inner(of);
            definitions.insert((*name).to_owned(), definition);
            json!({"$ref": format!("#/$defs/{name}")})
        }
    }
}

fn record(of: &Record, definitions: &mut Map<String, Value>) -> Value {
    let mut schema = json!({"type": "object", "properties": {}, "additionalProperties": true});
    for Field(name, of, about) in of.fields {
        schema["properties"][name] = shape(of, definitions);
        schema["properties"][name]["description"] = json!(about);
    }
    if !of.required.is_empty() {
        schema["required"] = json!(of.required);
    }
    if !of.one_of.is_empty() {
        schema["anyOf"] = of.one_of.iter().map(|name| json!({"required": [name]})).collect();
    }
    if let Some([first, second]) = of.pair {
        schema["dependentRequired"] = json!({first: [second], second: [first]});
    }
    if of.non_empty {
        schema["minProperties"] = json!(1);
    }
    if of.lists_extensions {
        schema["patternProperties"] = json!({"^x-[A-Za-z0-9_.-]+$": {}});
    }
    schema
}
