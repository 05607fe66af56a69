//! A contract as it is being written, with an account of where each field went.

use std::collections::HashMap;

use serde_json::{Map, Value, json};
use voicemd_core::{Contract, Diagnostic, Level, MAX_YAML_NODES};

use super::yaml;

pub(super) type Fields = Map<String, Value>;

/// One contract.
pub struct Imported {
    /// The whole VOICE.md.
    pub text: String,
    /// What `validate` makes of it.
    pub level: Level,
    /// Where each field of the input went.
    pub destinations: Vec<Destination>,
}

/// Where one field went.
#[derive(PartialEq)]
pub struct Destination {
    /// Its key in the input.
    pub from: String,
    /// Its key in the contract.
    pub to: String,
    /// What it does there.
    pub reach: Reach,
}

/// What an imported field does.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// The model is told, and the linter checks it.
    Linter,
    /// The model is told.
    Prompt,
    /// It is kept, and no more.
    File,
}

/// The order of a contract's keys, which is that of the templates.
const ORDER: [&str; 14] = [
    "voice_spec",
    "kind",
    "name",
    "identity",
    "response",
    "language",
    "lexicon",
    "interaction",
    "formatting",
    "rules",
    "profiles",
    "audiences",
    "surfaces",
    "tones",
];

pub(super) struct Draft {
    /// Each id that a rule has, with the last number that was tried after it.
    last_numbers: HashMap<String, usize>,
    data: Value,
    /// The key that holds what has no effect.
    extension: &'static str,
    destinations: Vec<Destination>,
}

impl Draft {
    pub(super) fn new(extension: &'static str) -> Self {
        let data = json!({"voice_spec": "0.1", "kind": "VoiceContract"});
        Self { last_numbers: HashMap::new(), data, extension, destinations: Vec::new() }
    }

    pub(super) fn note(&mut self, from: &str, to: &str, reach: Reach) {
        let destination = Destination { from: from.into(), to: to.into(), reach };
        if !self.destinations.contains(&destination) {
            self.destinations.push(destination);
        }
    }

    /// The place of a value. The mappings above it come into being.
    pub(super) fn at(&mut self, path: &[&str]) -> &mut Value {
        path.iter().fold(&mut self.data, |value, key| &mut value[*key])
    }

    /// Sets a value that the model is told.
    pub(super) fn tell(&mut self, from: &str, path: &[&str], value: Value) {
        *self.at(path) = value;
        self.note(from, &path.join("."), Reach::Prompt);
    }

    pub(super) fn keep(&mut self, path: &[&str], value: Value) {
        let place = [&[self.extension], path].concat();
        *self.at(&place) = value;
        self.note(&path.join("."), &place.join("."), Reach::File);
    }

    /// Adds to a list, which holds nothing twice.
    pub(super) fn push(&mut self, path: &[&str], item: Value) {
        match self.at(path) {
            // An id is unique already, and a longer list will be refused when it is read back.
            Value::Array(items)
                if item.get("id").is_none()
                    && items.len() <= MAX_YAML_NODES
                    && items.contains(&item) => {}
            Value::Array(items) => items.push(item),
            absent => *absent = json!([item]),
        }
    }

    /// Adds a rule whose id is made of `name`, with a number if that is taken.
    pub(super) fn rule(&mut self, name: &str, instruction: String, more: Fields) -> String {
        let stem = slug(name);
        let mut id = stem.clone();
        while self.last_numbers.contains_key(&id) {
            let number =
                self.last_numbers.entry(stem.clone()).and_modify(|it| *it += 1).or_default();
            id = format!("{stem}-{number}");
        }
        self.last_numbers.insert(id.clone(), 1);
        let own = [("id".into(), json!(id)), ("instruction".into(), json!(instruction))];
        self.push(&["rules"], own.into_iter().chain(more).collect::<Fields>().into());
        id
    }

    pub(super) fn rules(&self) -> impl Iterator<Item = &Value> {
        self.data["rules"].as_array().into_iter().flatten()
    }

    /// Writes it out, and refuses unless that reads back as the same, valid contract.
    pub(super) fn finish(mut self, body: &str) -> Result<Imported, Diagnostic> {
        yaml::quote_large_integers(&mut self.data);
        let mut entries = Vec::from_iter(self.data.as_object().into_iter().flatten());
        entries
            .sort_by_key(|(key, _)| ORDER.iter().position(|it| it == key).unwrap_or(ORDER.len()));
        let body = if body.is_empty() { String::new() } else { format!("\n{body}\n") };
        let text = format!("---\n{}---\n{body}", yaml::document(&entries));

        let contract = Contract::from_sources([("VOICE.md".into(), text.clone().into())]);
        let validation = contract.validate(false);
        let fault = match validation.diagnostics.iter().find(|it| it.is_error()) {
            Some(error) => error.message.clone(),
            None if contract.sources()[0]
                .data()
                .map(|it| json!(voicemd_core::Value::Map(it.clone())))
                != Some(self.data) =>
            {
                "a value would not read back as it was".into()
            }
            None => {
                let (level, destinations) = (validation.level, self.destinations);
                return Ok(Imported { text, level, destinations });
            }
        };
        Err(Diagnostic::error(
            format!("it does not make a valid contract: {fault}"),
            "change the field that this comes from, and import it again",
        )
        .with_code("import-not-valid"))
    }
}

/// Takes a field out if `read` can use it, so that one of another shape stays with the rest.
pub(super) fn take<T>(fields: &mut Fields, key: &str, read: fn(&Value) -> Option<T>) -> Option<T> {
    let value = read(fields.get(key)?)?;
    fields.shift_remove(key);
    Some(value)
}

pub(super) fn text(value: &Value) -> Option<String> {
    value.as_str().filter(|it| !it.trim().is_empty()).map(str::to_owned)
}

/// One text counts as a list of one.
pub(super) fn texts(value: &Value) -> Option<Vec<String>> {
    match value.as_array().filter(|it| !it.is_empty()) {
        Some(items) => items.iter().map(text).collect(),
        None => Some(vec![text(value)?]),
    }
}

pub(super) fn mapping(value: &Value) -> Option<Fields> {
    value.as_object().cloned()
}

/// Lower-case letters and digits, with hyphens between the words.
pub(super) fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect::<Vec<_>>().join("-")
}
