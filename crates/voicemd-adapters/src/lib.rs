//! The files that make coding agents use a VOICE.md, and importers of other formats. The files and
//! the install state are a stable interface; this crate exists only for the programs.

mod artifacts;
mod atomic;
mod block;
mod health;
mod import;
mod plan;
mod precedence;
mod project;
mod state;
mod target;
mod transaction;

#[doc(hidden)]
pub use {
    atomic::replace_file,
    health::{Condition, Health, Remark},
    import::{Destination, Dialect, Import, Imported, Reach},
    plan::{Outcome, Plan},
    target::{Mode, Target},
};
