//! Our JSON Schema must be the published one, but for its annotations.

use anyhow::Result;
use serde_json::Value;

use super::Tally;
use crate::reference::Reference;
use crate::workspace::read;

pub(super) fn check(reference: &Reference) -> Result<Tally> {
    let published = read(&reference.source("schema/voice.schema.json"))?;
    let (mut ours, mut theirs) =
        (serde_json::from_str(&voicemd_core::json_schema())?, serde_json::from_str(&published)?);
    strip(&mut ours);
    strip(&mut theirs);
    Ok([if ours == theirs {
        Ok(())
    } else {
        Err(format!("ours:      {ours}\npublished: {theirs}"))
    }]
    .into_iter()
    .collect())
}

fn strip(schema: &mut Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(strip),
        Value::Object(members) => {
            // A field that is called `description` has a schema under it, not a string.
            members.retain(|key, value| {
                !(matches!(key.as_str(), "title" | "description") && value.is_string())
            });
            members.values_mut().for_each(strip);
        }
        _ => {}
    }
}
