//! Copies into one crate's rustdoc JSON the items that it exports again from another.
//!
//! Rustdoc gives only the name of such an item, so cargo-semver-checks would take it to be gone.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Rustdoc's JSON for one crate, whose own items have the `crate_id` 0.
#[derive(Deserialize, Serialize)]
pub(super) struct Docs {
    /// The items that the crate defines, by id.
    index: HashMap<u64, Value>,
    /// The path and the kind of each item that it defines or mentions, by id.
    paths: HashMap<u64, Value>,
    external_crates: HashMap<u64, Value>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Docs {
    /// Points each `pub use` of an item of the crate `name` at a copy of that item from `other`.
    pub(super) fn inline(&mut self, name: &str, other: &Self) -> Result<()> {
        let ids = self.index.keys().chain(self.paths.keys()).chain(self.external_crates.keys());
        let offset = ids.max().map_or(0, |last| last + 1);
        let mut is_needed = false;
        for item in self.index.values_mut().filter(|item| item["visibility"] == "public") {
            let Some(target) = item.pointer_mut("/inner/use/id") else { continue };
            let Some(wanted) = target.as_u64().and_then(|id| self.paths.get(&id)) else { continue };
            if wanted["path"][0] == name {
                let id = other.find(wanted).with_context(|| format!("{name} lacks {wanted}"))?;
                *target = (id + offset).into();
                is_needed = true;
            }
        }
        if is_needed {
            // Only what a `pub use` leads to counts as exported, so the rest does no harm.
            self.index.extend(renumbered(&other.index, offset));
            self.paths.extend(renumbered(&other.paths, offset));
            self.external_crates.extend(renumbered(&other.external_crates, offset));
        }
        Ok(())
    }

    fn find(&self, wanted: &Value) -> Option<u64> {
        let is_same = |found: &Value| ["path", "kind"].iter().all(|key| found[key] == wanted[key]);
        self.paths.iter().find(|(_, found)| is_same(found)).map(|(id, _)| *id)
    }
}

fn renumbered(table: &HashMap<u64, Value>, offset: u64) -> impl Iterator<Item = (u64, Value)> {
    table.iter().map(move |(id, entry)| {
        let mut entry = entry.clone();
        add_to_ids(&mut entry, offset);
        (id + offset, entry)
    })
}

/// Every number is the id of an item or of a crate, but for those in spans and attributes.
fn add_to_ids(value: &mut Value, offset: u64) {
    match value {
        Value::Array(values) => values.iter_mut().for_each(|value| add_to_ids(value, offset)),
        Value::Object(fields) => {
            for (key, value) in fields {
                match key.as_str() {
                    "span" | "attrs" => {}
                    "crate_id" if *value == 0 => {}
                    _ => add_to_ids(value, offset),
                }
            }
        }
        _ => {
            if let Some(id) = value.as_u64() {
                *value = (id + offset).into();
            }
        }
    }
}
