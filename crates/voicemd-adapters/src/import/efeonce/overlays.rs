//! Audiences, surfaces and tones: lists there, and named overlays here.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use voicemd_core::Diagnostic;

use super::keyed;
use crate::import::draft::{Draft, Fields, Reach, take, texts};

pub(super) fn import(draft: &mut Draft, top: &mut Fields) -> Result<(), Diagnostic> {
    for (list, section, key) in [
        ("audiences", "interaction", "x-audience"),
        ("surfaces", "response", "x-surface"),
        ("tones", "response", "x-tone"),
    ] {
        let mut seen = BTreeSet::new();
        for (id, mut fields) in keyed(top, list, "id")? {
            if !seen.insert(id.clone()) {
                return Err(Diagnostic::error(
                    format!("`{list}` has the id `{id}` twice"),
                    "rename or delete one",
                )
                .with_code("duplicate-id"));
            }
            *draft.at(&[list, &id]) = json!({});
            match list {
                "audiences" => audience(draft, &id, &mut fields)?,
                "surfaces" => surface(draft, &id, &mut fields),
                // `density_sentences` is not the length of a reply: it may be 0 to 0.
                _ => {}
            }
            if !fields.is_empty() {
                *draft.at(&[list, &id, section, key]) = fields.into();
                draft.note(
                    &format!("{list}[].*"),
                    &format!("{list}.*.{section}.{key}"),
                    Reach::Prompt,
                );
            }
        }
    }
    Ok(())
}

fn is_true(value: &Value) -> Option<()> {
    (*value == true).then_some(())
}

fn audience(draft: &mut Draft, id: &str, fields: &mut Fields) -> Result<(), Diagnostic> {
    for word in take(fields, "vocabulary", texts).unwrap_or_default() {
        draft.push(&["audiences", id, "lexicon", "preferred"], json!(word));
        draft.note("audiences[].vocabulary", "audiences.*.lexicon.preferred", Reach::Prompt);
    }
    if take(fields, "is_default", is_true).is_some() {
        let first = std::mem::replace(draft.at(&["profiles", "default", "audience"]), json!(id));
        if let Some(first) = first.as_str() {
            let cause = format!("both `{first}` and `{id}` are the default audience");
            return Err(Diagnostic::error(cause, "keep `is_default: true` on one")
                .with_code("two-default-audiences"));
        }
        draft.note("audiences[].is_default", "profiles.default", Reach::Prompt);
    }
    Ok(())
}

/// The linter counts words and sentences. A limit in characters or lines stays guidance.
fn surface(draft: &mut Draft, id: &str, fields: &mut Fields) {
    if let Some(unit @ ("words" | "sentences")) =
        fields.get("unit").cloned().as_ref().and_then(Value::as_str)
        && let Some(most) =
            take(fields, "max_length", |it| it.as_u64().or_else(|| it.as_str()?.parse().ok()))
    {
        *draft.at(&["surfaces", id, "response", &format!("max_{unit}")]) = json!(most);
        let from = format!("surfaces[].max_length, in {unit}");
        draft.note(&from, &format!("surfaces.*.response.max_{unit}"), Reach::Linter);
    }
    if take(fields, "forbid_emoji", is_true).is_some() {
        *draft.at(&["surfaces", id, "formatting", "emoji"]) = json!("never");
        draft.note("surfaces[].forbid_emoji", "surfaces.*.formatting.emoji", Reach::Linter);
    }
}
