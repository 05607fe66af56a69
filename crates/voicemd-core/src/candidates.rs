//! The names under which a contract is found.

use std::path::Path;

/// The files that give a folder a contract. Only the first one present counts.
pub const CANDIDATES: [&str; 4] =
    ["VOICE.override.md", "VOICE.md", ".voice/VOICE.override.md", ".voice/VOICE.md"];

/// Whether discovery would find `file` by its name.
pub(crate) fn is_candidate(file: &Path) -> bool {
    CANDIDATES.iter().any(|name| file.ends_with(name))
}
