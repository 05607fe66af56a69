//! Histories and channels, for people.

mod channels;
mod context;
mod phrase;

pub use channels::{channel_text, trail_text, which_text};
pub use context::{blame_text, explanation_text, log_text};
pub use phrase::{entry, lag};
