//! The model-labelled edits in `xtask/prose-edits`.

use std::fs::read_to_string;

use anyhow::{Result, ensure};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/prose-edits");

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Label {
    Loosened,
    Tightened,
    Neutral,
}

#[derive(serde::Deserialize)]
pub(super) struct Edit {
    pub(super) policy: String,
    pub(super) lang: String,
    old: String,
    new: String,
    pub(super) label: Label,
}

pub(super) fn edits() -> Result<Vec<Edit>> {
    let lines = read_to_string(format!("{FOLDER}/edits.jsonl"))?;
    Ok(lines.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

impl Edit {
    /// Its policy, before and after.
    pub(super) fn texts(&self) -> Result<[String; 2]> {
        let before = read_to_string(format!("{FOLDER}/policies/{}.md", self.policy))?;
        let Self { policy, old, new, .. } = self;
        ensure!(before.matches(old).count() == 1, "{policy} must have this just once: {old}");
        let after = before.replace(old, new);
        Ok([before, after])
    }
}
