//! The one word that people see on a change.

use std::fmt;

use crate::{Change, Direction, Rule};

/// A change's direction, or else that it is unclear. The order is that of concern, the most first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    /// It allows more.
    Loosened,
    /// It may allow more.
    Unclear,
    /// It only allows less.
    Tightened,
    /// It matters, but has no order.
    Altered,
    /// It has no effect on meaning.
    Cosmetic,
}

impl Label {
    /// The label of a change that has these two fields.
    pub fn new(direction: Direction, unclear: bool) -> Self {
        match direction {
            Direction::Loosened => Self::Loosened,
            _ if unclear => Self::Unclear,
            Direction::Tightened => Self::Tightened,
            Direction::Altered => Self::Altered,
            Direction::Cosmetic => Self::Cosmetic,
        }
    }

    /// Whether such a change allows more, or cannot be shown not to.
    pub fn may_loosen(self) -> bool {
        matches!(self, Self::Loosened | Self::Unclear)
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Loosened => "loosened",
            Self::Unclear => "unclear",
            Self::Tightened => "tightened",
            Self::Altered => "altered",
            Self::Cosmetic => "cosmetic",
        })
    }
}

/// The rules of a change that a model has raised. No comparison gives them by itself.
pub static MODEL_RULES: [Rule; 2] = [
    Rule {
        id: "model-loosened",
        direction: Direction::Loosened,
        about: "A model that was asked for a second opinion holds that the edit allows more.",
    },
    Rule {
        id: "model-unclear",
        direction: Direction::Altered,
        about: "A model that was asked for a second opinion does not hold the edit to be harmless or tighter.",
    },
];

impl Change {
    /// The word that people see on it.
    pub fn label(&self) -> Label {
        Label::new(self.direction, self.unclear)
    }

    /// Takes a model's verdict if that is loosened or unclear, and of more concern than its own. The id
    /// stays, so that an approval means the same change with a model and without one.
    pub fn raise_to(&mut self, verdict: Label) {
        let [loosened, unclear] = &MODEL_RULES;
        if verdict.may_loosen() && verdict < self.label() {
            self.unclear = verdict == Label::Unclear;
            self.rule = if self.unclear { unclear } else { loosened };
            self.direction = self.rule.direction;
        }
    }
}
