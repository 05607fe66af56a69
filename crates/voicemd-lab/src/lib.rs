//! Everything that calls a model: `eval` for text, and `azure` for speech.
//!
//! This crate serves the programs, and has no stable interface. The files that it writes do.

#[doc(hidden)]
pub mod azure;
mod environment;
mod error;
#[doc(hidden)]
pub mod eval;
mod json;
mod mistake;
mod net;

#[doc(hidden)]
pub use {
    environment::{EnvFile, Environment},
    error::Error,
    mistake::{Mistake, Setting},
};
