//! The Efeonce brand format. What has no field of ours goes under an `x-` key inside the nearest
//! section, where it still reaches the prompt.

mod lexicon;
mod overlays;

use serde_json::{Value, json};
use voicemd_core::Diagnostic;

use super::Imported;
use super::draft::{Draft, Fields, Reach, mapping, take, text, texts};

pub(super) fn import(data: &voicemd_core::Map, body: &str) -> Result<Imported, Diagnostic> {
    let mut top = mapping(&json!(voicemd_core::Value::Map(data.clone()))).unwrap_or_default();
    let mut draft = Draft::new("x-efeonce");
    let name = take(&mut top, "name", text).ok_or_else(|| {
        Diagnostic::error("it has no `name`", "add one to its frontmatter")
            .with_code("missing-field")
    })?;
    *draft.at(&["name"]) = json!(name);
    draft.note("name", "name", Reach::File);
    if let Some(description) = take(&mut top, "description", text) {
        draft.tell("description", &["identity", "sounds_like"], json!([description]));
    }

    let mut section = |key| take(&mut top, key, mapping).unwrap_or_default();
    let [mut personality, mut language, mut register, formatting, lexicon, mut ux_writing] =
        ["personality", "language", "register", "formatting", "lexicon", "ux_writing"]
            .map(&mut section);
    if let Some(traits) = take(&mut personality, "traits", texts) {
        traits.into_iter().for_each(|it| draft.push(&["identity", "traits"], json!(it)));
        draft.note("personality.traits", "identity.traits", Reach::Prompt);
    }
    extend(&mut draft, "personality", "identity", personality);
    if let Some(primary) = take(&mut language, "primary", text) {
        draft.tell("language.primary", &["language", "default"], json!(primary));
    }
    extend(&mut draft, "language", "language", language);
    match take(&mut register, "emoji_policy", text).as_deref() {
        Some("institutional-zero") => {
            *draft.at(&["formatting", "emoji"]) = json!("never");
            draft.note("register.emoji_policy", "formatting.emoji", Reach::Linter);
        }
        Some(policy) => {
            draft.tell("register.emoji_policy", &["formatting", "emoji"], json!(policy))
        }
        None => {}
    }
    if !register.is_empty() {
        draft.tell("register", &["response", "x-register"], register.into());
    }
    extend(&mut draft, "formatting", "formatting", formatting);

    statements(&mut draft, &mut top, "", "beliefs", "belief")?;
    statements(&mut draft, &mut ux_writing, "ux_writing.", "principles", "principle")?;
    lexicon::import(&mut draft, lexicon)?;
    overlays::import(&mut draft, &mut top)?;
    for (key, section) in [("units", "identity"), ("components", "response")] {
        if let Some(value) = top.shift_remove(key) {
            draft.tell(key, &[section, &format!("x-{key}")], value);
        }
    }

    // These are lists and regular expressions for that format's own linter.
    ux_writing.into_iter().for_each(|(key, value)| draft.keep(&["ux_writing", &key], value));
    top.into_iter().for_each(|(key, value)| draft.keep(&[&key], value));
    if !body.is_empty() {
        draft.note("the Markdown", "the Markdown", Reach::Prompt);
    }
    draft.finish(body)
}

fn extend(draft: &mut Draft, from: &str, section: &str, fields: Fields) {
    for (key, value) in fields {
        draft.tell(&format!("{from}.{key}"), &[section, &format!("x-{key}")], value);
    }
}

/// Takes out a list whose items each have a text under `key`, or are that text alone.
fn keyed(fields: &mut Fields, list: &str, key: &str) -> Result<Vec<(String, Fields)>, Diagnostic> {
    let items = match fields.shift_remove(list) {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items,
        Some(_) => {
            return Err(Diagnostic::error(
                format!("`{list}` is not a list"),
                "start each item with `- `",
            )
            .with_code("wrong-value"));
        }
    };
    let item = |(index, it): (usize, &Value)| {
        let mut fields = mapping(it).unwrap_or_default();
        let name = text(it).or_else(|| take(&mut fields, key, text)).ok_or_else(|| {
            Diagnostic::error(
                format!("item {} of `{list}` has no `{key}`", index + 1),
                "give it one, as text",
            )
            .with_code("missing-field")
        })?;
        Ok((name, fields))
    };
    items.iter().enumerate().map(item).collect()
}

fn statements(
    draft: &mut Draft,
    fields: &mut Fields,
    parent: &str,
    list: &str,
    prefix: &str,
) -> Result<(), Diagnostic> {
    for (statement, mut rest) in keyed(fields, list, "statement")? {
        let id = take(&mut rest, "id", text).unwrap_or_default();
        let more = rest.into_iter().map(|(key, value)| (format!("x-{key}"), value));
        draft.rule(&format!("{prefix} {id}"), statement, more.collect());
        draft.note(&format!("{parent}{list}"), &format!("rules[{prefix}-*]"), Reach::Prompt);
    }
    Ok(())
}
