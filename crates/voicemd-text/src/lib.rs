//! Text on its way into and out of the programs. Nothing here knows what a contract is.
//!
//! This crate serves the others of the workspace, and has no stable interface.

pub mod markdown;
pub mod page;
mod phrase;
mod printable;
mod quote;
mod script;
mod versioned;

pub use phrase::{closest, count, shorten, some};
pub use printable::printable;
pub use quote::{json_as_yaml, needs_yaml_escape, shell_word};
pub use script::is_unspaced;
pub use versioned::{Versioned, schema_version, write_versioned};
