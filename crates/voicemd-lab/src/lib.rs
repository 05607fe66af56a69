//! Everything that calls a model: [`eval`] for text, and [`azure`] for speech.
//!
//! This crate serves the programs, and has no stable interface. The files that it writes do.

pub mod azure;
mod environment;
mod error;
pub mod eval;
mod json;
mod net;

pub use environment::{EnvFile, Environment};
pub use error::Error;
