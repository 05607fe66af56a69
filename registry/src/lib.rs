//! The services: the registry, the sidecar and the MCP server. Their routes and tools are a stable
//! interface; this crate exists only for the programs.

mod error;
mod hints;
mod http;
mod mcp;
mod origin;
mod registry;
mod sidecar;

#[doc(hidden)]
pub use {
    error::Error,
    mcp::run_mcp,
    origin::Origin,
    registry::{RegistryOptions, RepoSpec, registry_openapi, run_registry},
    sidecar::{SidecarOptions, run_sidecar, sidecar_openapi},
};
