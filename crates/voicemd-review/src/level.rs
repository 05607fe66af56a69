//! How much the gate stops.

use std::cmp::Ordering;
use std::fmt;

use crate::{Change, Direction};

/// Which changes fail the gate. From the laxest, the order is `Never`, `Loosened`, `Unclear`, `Altered`,
/// `Any`, and each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum FailOn {
    /// None.
    #[default]
    Never,
    /// Loosened ones.
    Loosened,
    /// Loosened and altered ones, and every edit to free text that is not cosmetic.
    Altered,
    /// All but cosmetic ones.
    Any,
    /// Loosened and unclear ones.
    // It stands last so that the other levels keep their released discriminants.
    Unclear,
}

impl FailOn {
    /// From the laxest.
    pub(crate) const ALL: [Self; 5] =
        [Self::Never, Self::Loosened, Self::Unclear, Self::Altered, Self::Any];

    pub(crate) fn stops(self, change: &Change) -> bool {
        match change.direction {
            Direction::Cosmetic => false,
            _ if change.unclear => self >= Self::Unclear,
            Direction::Altered => self >= Self::Altered,
            // A reading is no proof.
            Direction::Tightened if change.reading.is_some() => self >= Self::Altered,
            Direction::Tightened => self >= Self::Any,
            _ => self >= Self::Loosened,
        }
    }
}

impl Ord for FailOn {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |level: &Self| Self::ALL.iter().position(|known| known == level);
        rank(self).cmp(&rank(other))
    }
}

impl PartialOrd for FailOn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for FailOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Never => "never",
            Self::Loosened => "loosened",
            Self::Unclear => "unclear",
            Self::Altered => "altered",
            Self::Any => "any",
        })
    }
}
