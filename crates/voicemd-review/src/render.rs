//! A report in each output format.

mod json;
mod phrase;
mod printable;
mod text;

pub use json::json;
pub use printable::printable;
pub use text::{TextOptions, text};
