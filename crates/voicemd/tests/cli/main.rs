//! The real program, in real folders and Git repositories.
#![cfg(test)]

mod adapters;
mod azure;
mod bundle;
mod channels;
mod commands;
mod diff;
mod discovery;
mod durability;
mod eval;
mod gate;
mod git;
mod history;
mod import;
mod incomplete;
mod providers;
mod registry;
mod sandbox;
mod server;
mod sidecar;
mod stored;
