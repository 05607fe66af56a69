//! The services: the registry and the sidecar. Their routes are a stable interface;
//! this crate exists only for the programs.

mod error;
mod hints;
mod http;
mod lock;
mod origin;
mod registry;
mod sidecar;

#[doc(hidden)]
pub use {
    error::Error,
    http::server::block_on,
    origin::{Origin, Overview, Reading},
    registry::{RegistryOptions, RepoSpec, registry_openapi, run_registry},
    sidecar::{SidecarOptions, run_sidecar, sidecar_openapi},
};
