//! JSON that says which version of its form it has.

use std::io::{self, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An answer, with the version of its form.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "{T}Answer")]
pub struct Versioned<T> {
    /// 1.
    pub schema_version: u32,
    #[serde(flatten)]
    #[expect(missing_docs, reason = "a comment here would become part of every schema")]
    pub content: T,
}

impl<T> Versioned<T> {
    /// `content` at version 1.
    pub fn first(content: T) -> Self {
        Self { schema_version: 1, content }
    }
}

/// The version of a JSON document, whatever else it holds. A reader asks this first, so that a file
/// from a newer program is reported as newer, and not as broken.
pub fn schema_version(json: &[u8]) -> serde_json::Result<u32> {
    serde_json::from_slice::<Versioned<()>>(json).map(|document| document.schema_version)
}

/// Writes `content` as indented JSON, at version 1.
pub fn write_versioned(content: &impl Serialize, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, &Versioned::first(content))?;
    writeln!(out)
}
