//! What each tool takes. A field's comment is its description in the tool's schema.

use schemars::JsonSchema;
use serde::Deserialize;
use voicemd_core::{Axis, Selector};

/// What every tool takes beside its own arguments.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct SelectorNames {
    /// A name that the contract defines.
    profile: Option<String>,
    /// A name that the contract defines.
    audience: Option<String>,
    /// A name that the contract defines.
    surface: Option<String>,
    /// A name that the contract defines.
    tone: Option<String>,
}

impl From<SelectorNames> for Selector {
    fn from(names: SelectorNames) -> Self {
        Self::default()
            .with(Axis::Profile, names.profile.as_deref())
            .with(Axis::Audience, names.audience.as_deref())
            .with(Axis::Surface, names.surface.as_deref())
            .with(Axis::Tone, names.tone.as_deref())
    }
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Compile {
    /// A shorter form.
    pub(super) compact: bool,
    /// Transliterated to ASCII.
    pub(super) ascii_only: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Lint {
    /// The draft.
    pub(super) text: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Diff {
    /// A Git revision, a range or @CHANNEL. The default is HEAD.
    pub(super) base: Option<String>,
    /// Another revision. The default is the work tree, with its uncommitted edits.
    pub(super) head: Option<String>,
    /// A folder below the one where the server runs.
    pub(super) folder: Option<String>,
    /// Give JSON instead of text.
    pub(super) json: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Explain {
    #[schemars(description = "Such as response.max_words or rules[ID].severity.")]
    pub(super) key: String,
    /// A folder below the one where the server runs.
    #[serde(default)]
    pub(super) folder: Option<String>,
    /// Give JSON instead of text.
    #[serde(default)]
    pub(super) json: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(super) struct Log {
    /// Where to start. The default is HEAD.
    pub(super) rev: Option<String>,
    /// A folder below the one where the server runs.
    pub(super) folder: Option<String>,
    /// Give JSON instead of text.
    pub(super) json: bool,
}
