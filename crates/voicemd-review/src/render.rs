//! A report in each output format.

mod annotations;
mod json;
mod markdown;
mod phrase;
mod printable;
mod text;

pub use annotations::{github, sarif};
pub use json::{json, versioned};
pub use markdown::markdown;
#[doc(hidden)]
pub use phrase::{count, some};
pub use printable::printable;
pub use text::{TextOptions, blame_text, explanation_text, log_text, text};
