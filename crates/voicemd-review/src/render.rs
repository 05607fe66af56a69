//! A report in each output format.

mod annotations;
mod json;
mod markdown;
mod phrase;
mod text;

pub use annotations::{github, sarif};
pub use json::json;
pub use markdown::markdown;
pub use text::{TextOptions, text};

// For the programs, and no stable interface.
#[doc(hidden)]
pub use text::{blame_text, channel_text, explanation_text, log_text, trail_text, which_text};

/// The phrases of the text and Markdown forms, for the programs and the registry's pages. Not a
/// stable interface.
#[doc(hidden)]
pub mod wording {
    pub use super::phrase::{
        Stretch, broken_test, entry, facts, lag, note, root_named, side_by_side, summary, title,
        value, verb, verdict,
    };
}
