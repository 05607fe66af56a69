//! The services. Their routes are a stable interface; this crate exists only for the programs.

mod error;
mod http;
mod registry;

#[doc(hidden)]
pub use {
    error::Error,
    registry::{RegistryOptions, RepoSpec, registry_openapi, run_registry},
};
