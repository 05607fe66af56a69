//! How much the gate stops.

use std::fmt;

use voicemd_diff::Direction;

/// Which changes fail the gate. Each level includes those before it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailOn {
    /// None.
    #[default]
    Never,
    /// Loosened ones.
    Loosened,
    /// Loosened and altered ones.
    Altered,
    /// All but cosmetic ones.
    Any,
}

impl FailOn {
    pub(crate) const ALL: [Self; 4] = [Self::Never, Self::Loosened, Self::Altered, Self::Any];

    pub(crate) fn stops(self, direction: Direction) -> bool {
        match direction {
            Direction::Altered => self >= Self::Altered,
            Direction::Tightened => self >= Self::Any,
            Direction::Cosmetic => false,
            _ => self >= Self::Loosened,
        }
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Never => "never",
            Self::Loosened => "loosened",
            Self::Altered => "altered",
            Self::Any => "any",
        })
    }
}
