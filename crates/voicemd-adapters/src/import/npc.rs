//! Character profiles. Each field becomes one rule, so that a diff names the field that changed.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use voicemd_core::Diagnostic;

use super::draft::{Draft, Fields, Reach, mapping, slug, take, text, texts};
use super::{Import, Imported};

/// Each field of a profile, and the words that bring it to the model.
const GUIDANCE: [(&str, &str); 8] = [
    ("personality_vector", "Show each trait as strongly as its number says"),
    ("speech_patterns", "Speak in this manner"),
    ("topic_weights", "The higher a topic's number, the more readily you talk of it"),
    (
        "intent_templates",
        "Build your lines on these moves, fill in what is in braces, and never say the notation itself",
    ),
    ("catchphrases", "Now and then, where one fits, use a catchphrase"),
    (
        "forbidden_topics",
        "Do not discuss these topics, and stay in character as you turn the talk elsewhere",
    ),
    ("emotional_triggers", "Let your feelings show when one of these comes up"),
    ("relationship_posture", "Your posture towards the listener"),
];

const MAX_OUTPUT_BYTES: usize = 64 << 20;
const SHAPE: &str = "a profile is an object with a `name` or an `id`, and a field such as `archetype` or `catchphrases`";

/// With `is_sure`, a name alone makes a profile.
pub(super) fn import(json: &str, is_sure: bool) -> Result<Import, Diagnostic> {
    let top: Value = voicemd_text::parse_json(json.as_bytes()).map_err(|error| {
        Diagnostic::error(
            format!("its JSON cannot be read: {error}"),
            "mend that; JSON has no comments or trailing commas, and a key stands once",
        )
        .with_code("bad-json")
    })?;
    let mut search = Search { is_sure, ..Search::default() };
    search.visit(&top, "", None)?;
    let Search { profiles, remarks, is_list, .. } = search;
    let mut places = BTreeMap::new();
    let (mut all, mut bytes) = (Vec::new(), 0);
    for (place, key, fields) in profiles {
        let label = |key| fields.get(key).filter(|it| it.is_string() || it.is_number()).map(phrase);
        let folder = [label("id"), label("name"), key.clone()]
            .into_iter()
            .flatten()
            .map(|it| slug(&it))
            .find(|it| !it.is_empty());
        let folder = folder.ok_or_else(|| {
            Diagnostic::error(format!("{} has no name", shown(&place)), SHAPE)
                .with_code("not-a-profile")
        })?;
        if let Some(first) = places.insert(folder.clone(), place.clone()) {
            let cause = format!("{first} and {place} would both go in the folder `{folder}`");
            return Err(
                Diagnostic::error(cause, "give each an `id` of its own").with_code("duplicate-id")
            );
        }
        let imported = contract(fields, &place, &folder, &remarks).map_err(|mut error| {
            error.message = format!("{}: {}", shown(&place), error.message);
            error
        })?;
        bytes += imported.text.len();
        if bytes > MAX_OUTPUT_BYTES {
            let cause = format!("its contracts would have over {} MiB", MAX_OUTPUT_BYTES >> 20);
            return Err(Diagnostic::error(
                cause,
                "split it; what stands beside the list goes into each",
            )
            .with_code("import-too-large"));
        }
        all.push((folder, imported));
    }
    match all.len() {
        0 => {
            Err(Diagnostic::error("it holds no character profile", SHAPE)
                .with_code("not-a-profile"))
        }
        1 if !is_list => Ok(Import::One(all.remove(0).1)),
        _ => Ok(Import::Many(all)),
    }
}

fn shown(place: &str) -> &str {
    if place.is_empty() { "the profile" } else { place }
}

#[derive(Default)]
struct Search {
    is_sure: bool,
    /// Each with its place, and the key that wraps it.
    profiles: Vec<(String, Option<String>, Fields)>,
    /// What stands beside the profiles, by its place.
    remarks: Fields,
    is_list: bool,
}

fn is_profile(fields: &Fields) -> bool {
    fields.contains_key("archetype") || GUIDANCE.iter().any(|(key, _)| fields.contains_key(*key))
}

fn is_named_profile(value: &Value) -> bool {
    value.get("name").is_some() && value.as_object().is_some_and(is_profile)
}

impl Search {
    fn holds_profile(&self, value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(|it| self.holds_profile(it)),
            Value::Object(fields) => {
                is_profile(fields)
                    || self.is_sure && fields.contains_key("name")
                    || fields.values().any(|it| self.holds_profile(it))
            }
            _ => false,
        }
    }

    fn visit(&mut self, value: &Value, place: &str, key: Option<&str>) -> Result<(), Diagnostic> {
        match value {
            Value::Object(fields)
                if !is_profile(fields) && fields.values().any(|it| self.holds_profile(it)) =>
            {
                for (key, value) in fields {
                    let place = format!("{place}{}{key}", if place.is_empty() { "" } else { "." });
                    self.visit(value, &place, Some(key))?;
                }
            }
            Value::Object(fields) if self.holds_profile(value) => {
                let is_cast = |it: &Value| match it {
                    Value::Array(items) => items.iter().any(is_named_profile),
                    Value::Object(members) => members.values().any(is_named_profile),
                    _ => false,
                };
                if let Some((inner, _)) = fields.iter().find(|(_, it)| is_cast(it)) {
                    return Err(Diagnostic::error(
                        format!(
                            "{} has a profile's fields, and also holds profiles in `{inner}`",
                            shown(place)
                        ),
                        "move the shared fields into each character, or into a VOICE.md above their folders",
                    ).with_code("profiles-in-profile"));
                }
                self.profiles.push((place.into(), key.map(str::to_owned), fields.clone()));
            }
            Value::Array(items) if self.holds_profile(value) => {
                self.is_list = true;
                for (index, item) in items.iter().enumerate() {
                    let place = format!("{place}[{index}]");
                    if !self.holds_profile(item) {
                        return Err(Diagnostic::error(
                            format!("{place} is not a character profile"),
                            SHAPE,
                        )
                        .with_code("not-a-profile"));
                    }
                    self.visit(item, &place, None)?;
                }
            }
            _ => drop(self.remarks.insert(place.into(), value.clone())),
        }
        Ok(())
    }
}

fn contract(
    mut fields: Fields,
    place: &str,
    folder: &str,
    remarks: &Fields,
) -> Result<Imported, Diagnostic> {
    let mut draft = Draft::new("x-npc");
    let name = take(&mut fields, "name", text);
    *draft.at(&["name"]) = json!(name.as_deref().unwrap_or(folder));
    if let Some(name) = name {
        let id = draft.rule("character", format!("Speak as the character {name}."), Fields::new());
        draft.note("name", &format!("name, rules[{id}]"), Reach::Prompt);
    }
    if let Some(archetype) = take(&mut fields, "archetype", text) {
        draft.tell("archetype", &["identity", "sounds_like"], json!([words(&archetype)]));
    }
    for (key, lead) in GUIDANCE {
        if key == "relationship_posture"
            && let Some(postures) = take(&mut fields, key, mapping)
        {
            for (audience, posture) in postures {
                if phrase(&posture).is_empty() {
                    draft.keep(&[key, &audience], posture);
                    continue;
                }
                let rule = json!({"id": "posture", "instruction": format!("{lead}: {}.", phrase(&posture))});
                draft.push(&["audiences", &audience, "rules"], rule);
                draft.note(
                    &format!("{key}.{audience}"),
                    &format!("audiences.{audience}"),
                    Reach::Prompt,
                );
            }
        } else if let Some(value) =
            take(&mut fields, key, |it| Some(it.clone()).filter(|it| !phrase(it).is_empty()))
        {
            // These two are exact text, and may hold the separator.
            let said = match texts(&value)
                .filter(|_| matches!(key, "catchphrases" | "intent_templates"))
            {
                Some(lines) => {
                    lines.iter().map(|it| format!("\"{it}\"")).collect::<Vec<_>>().join("; ")
                }
                None => phrase(&value) + ".",
            };
            let id = draft.rule(key, format!("{lead}: {said}"), Fields::new());
            draft.note(key, &format!("rules[{id}]"), Reach::Prompt);
        }
    }
    fields.into_iter().for_each(|(key, value)| draft.keep(&[&key], value));
    // Without its index, so that a new character does not change the others.
    let wrapper: String =
        place.split('[').map(|it| it.split_once(']').map_or(it, |it| it.1)).collect();
    if !wrapper.is_empty() {
        draft.keep(&["(wrapper)"], json!(wrapper));
    }
    remarks.iter().for_each(|(place, value)| draft.keep(&["(beside)", place], value.clone()));
    draft.finish("")
}

/// A tag such as `personal_past` as words. Any other text stays as it is.
fn words(tag: &str) -> String {
    let is_tag = tag.chars().all(|c| c == '_' || c.is_alphanumeric() && !c.is_uppercase());
    if is_tag { tag.replace('_', " ") } else { tag.into() }
}

/// Any value, on one line.
fn phrase(value: &Value) -> String {
    let enclose = |it: &Value, said: String| match it {
        Value::Array(_) | Value::Object(_) => format!("({said})"),
        Value::Null => "unspecified".into(),
        _ => said,
    };
    let parts: Vec<_> = match value {
        Value::Null => Vec::new(),
        Value::Bool(flag) => vec![if *flag { "yes" } else { "no" }.into()],
        Value::Number(number) => vec![number.to_string()],
        Value::String(tag) => vec![words(tag)],
        Value::Array(items) => {
            let said = items.iter().map(|it| (it, phrase(it))).filter(|(_, said)| !said.is_empty());
            said.map(|(it, said)| enclose(it, said)).collect()
        }
        Value::Object(fields) => fields
            .iter()
            .map(|(key, it)| format!("{} = {}", words(key), enclose(it, phrase(it))))
            .collect(),
    };
    parts.join("; ")
}
