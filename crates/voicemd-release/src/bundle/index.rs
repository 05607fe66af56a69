//! A bundle's `index.json`.

use serde::{Deserialize, Serialize};
use voicemd_core::{Selector, Sha256};

pub(crate) const INDEX: &str = "index.json";

#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub(crate) schema_version: u32,
    pub(crate) contexts: Vec<Entry>,
    pub(crate) contracts: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Listed {
    pub(crate) contract: String,
    /// Broad to specific.
    pub(crate) sources: Vec<ListedSource>,
    /// Whether its one source has another tool's frontmatter, which is text like the rest.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) document: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ListedSource {
    /// Where the repository has it.
    pub(crate) path: String,
    /// Where the bundle has it.
    pub(crate) file: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) contract: String,
    pub(crate) commit: String,
    pub(crate) selector: Selector,
    /// The context's hash, which is also that of the file `json`.
    pub(crate) sha256: Sha256,
    pub(crate) prompt_sha256: Sha256,
    pub(crate) json: String,
    pub(crate) prompt: String,
}
