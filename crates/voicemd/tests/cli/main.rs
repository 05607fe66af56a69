//! The real program, in real folders and Git repositories.
#![cfg(test)]

mod bundle;
mod commands;
mod diff;
mod discovery;
mod gate;
mod git;
mod history;
mod incomplete;
mod sandbox;
mod stored;
