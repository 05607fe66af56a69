//! The harnesses, and when each applies the contract.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A coding agent's harness. They are in the order of their names, as the install state lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs)]
pub enum Target {
    Aider,
    Claude,
    Cline,
    Codex,
    Copilot,
    Cursor,
    Gemini,
    Opencode,
    Universal,
    Windsurf,
}

impl Target {
    /// Every one.
    pub const ALL: [Self; 10] = {
        use Target::*;
        [Aider, Claude, Cline, Codex, Copilot, Cursor, Gemini, Opencode, Universal, Windsurf]
    };
}

/// When the contract applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    /// When the agent judges that it writes for people.
    Auto,
    /// Before all that it writes for people.
    Always,
    /// Only when the user calls the skill.
    Explicit,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}
