//! What each tool takes. A field's comment is its description in the tool's schema.

use schemars::JsonSchema;
use serde::Deserialize;
use voicemd_core::{Axis, Selector};

/// What every tool takes beside its own arguments.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct SelectorNames {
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
pub(crate) struct Compile {
    /// A shorter form.
    pub(crate) compact: bool,
    /// Transliterated to ASCII.
    pub(crate) ascii_only: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Lint {
    /// The draft.
    pub(crate) text: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Diff {
    /// A Git revision, a range or @CHANNEL. The default is HEAD.
    pub(crate) base: Option<String>,
    /// Another revision. The default is the work tree, with its uncommitted edits.
    pub(crate) head: Option<String>,
    /// A folder below the one where the server runs.
    pub(crate) folder: Option<String>,
    /// Give JSON instead of text.
    pub(crate) json: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Explain {
    #[schemars(description = "Such as response.max_words or rules[ID].severity.")]
    pub(crate) key: String,
    /// A folder below the one where the server runs.
    #[serde(default)]
    pub(crate) folder: Option<String>,
    /// Give JSON instead of text.
    #[serde(default)]
    pub(crate) json: bool,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Log {
    /// Where to start. The default is HEAD.
    pub(crate) rev: Option<String>,
    /// A folder below the one where the server runs.
    pub(crate) folder: Option<String>,
    /// Give JSON instead of text.
    pub(crate) json: bool,
}
