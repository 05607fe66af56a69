//! The edit behind a change, and how it has its effect.

use voicemd_core::Axis;

use super::{Change, Place};
use crate::Side;

/// The edit behind a change.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cause {
    /// The line that came, went or changed.
    pub place: Place,
    /// The side that has that line.
    pub side: Side,
    /// The overlay that holds it, if any.
    pub overlay: Option<(Axis, String)>,
    /// How it has its effect.
    pub mechanism: Mechanism,
}

impl Cause {
    /// The overlay as a key path: `surfaces.spoken`.
    #[doc(hidden)]
    pub fn overlay_path(&self) -> Option<String> {
        self.overlay.as_ref().map(overlay_path)
    }

    /// The line itself came, went or changed.
    #[doc(hidden)]
    pub fn edit(place: Place, side: Side) -> Self {
        Self { place, side, overlay: None, mechanism: Mechanism::Edited }
    }
}

/// An overlay as a key path: `surfaces.spoken`.
pub fn overlay_path((axis, name): &(Axis, String)) -> String {
    format!("{}.{name}", axis.section())
}

/// How an edit has its effect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mechanism {
    /// The line itself came, went or changed.
    Edited,
    /// The line sets a value in place of one that is still set here.
    Overrides(Place),
    /// `null` deletes what is inherited.
    Nulled,
    /// `disabled: true` removes an inherited item.
    Disabled,
    /// A list replaces the inherited one.
    ListReplaced,
    /// The line is gone, so what it covered, here, applies again.
    Uncovered(Place),
    /// The file is not new, but this contract did not read it before.
    SourceJoined,
    /// The contract no longer reads the file.
    SourceLeft,
    /// Discovery now picks this file instead.
    Shadowed(String),
    /// This folder now has a root marker.
    RootMarker(String),
    /// The file's frontmatter is no longer recognised.
    FrontmatterLost,
    /// The selector now picks other overlays.
    Rebound,
    /// The prompt is cut at `runtime.max_prompt_chars`.
    Budget,
}

impl Mechanism {
    /// Its name in JSON.
    #[doc(hidden)]
    pub fn name(&self) -> &'static str {
        match self {
            Self::Edited => "edited",
            Self::Overrides(_) => "overrides",
            Self::Nulled => "nulled",
            Self::Disabled => "disabled",
            Self::ListReplaced => "list_replaced",
            Self::Uncovered(_) => "uncovered",
            Self::SourceJoined => "source_joined",
            Self::SourceLeft => "source_left",
            Self::Shadowed(_) => "shadowed",
            Self::RootMarker(_) => "root_marker",
            Self::FrontmatterLost => "frontmatter_lost",
            Self::Rebound => "rebound",
            Self::Budget => "budget",
        }
    }
}

impl Change {
    /// How the change comes about, in plain words; nothing if its line says it all.
    pub fn explanation(&self) -> Option<String> {
        let file = &self.cause.place.file;
        let holder = match &self.cause.overlay {
            Some((axis, name)) => format!("the {axis} {name}"),
            None => file.clone(),
        };
        Some(match &self.cause.mechanism {
            Mechanism::Edited | Mechanism::Overrides(_)
                if self.path == "activation.mode" && self.after == Some("off".into()) =>
            {
                "with this mode the contract applies to nothing, so no reply is held to it"
                    .to_owned()
            }
            Mechanism::Edited => return None,
            Mechanism::Overrides(below) => format!("{holder} now overrides the value from {below}"),
            Mechanism::Nulled => format!("`null` in {holder} deletes what {} sets", self.source),
            Mechanism::Disabled => {
                format!("`disabled: true` in {holder} removes the item from {}", self.source)
            }
            Mechanism::ListReplaced => {
                format!(
                    "the list in {holder} replaces the one at {} instead of adding to it",
                    self.source
                )
            }
            Mechanism::Uncovered(below) => {
                format!("{holder} no longer sets this, so {below} applies")
            }
            Mechanism::SourceJoined => format!("{file} now applies here"),
            Mechanism::SourceLeft => format!("{file} no longer applies here"),
            Mechanism::Shadowed(by) => format!("{by} shadows {file}, which is no longer read"),
            Mechanism::RootMarker(folder) => {
                format!("a root marker in {folder} cuts off inheritance from {file}")
            }
            Mechanism::FrontmatterLost => {
                format!("{file} no longer opens with `---`, so it has no settings and is all prose")
            }
            Mechanism::Budget if self.cause.side == Side::Head => {
                "the prompt is cut at its budget, so this text no longer reaches the model"
                    .to_owned()
            }
            Mechanism::Budget => "the prompt's budget used to cut this text off".to_owned(),
            Mechanism::Rebound if self.cause.side == Side::Head => {
                format!("{holder} is now selected")
            }
            Mechanism::Rebound => format!("{holder} is no longer selected"),
        })
    }
}
