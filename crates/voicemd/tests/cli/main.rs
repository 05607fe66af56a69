//! The real program, in real folders and Git repositories.
#![cfg(test)]

mod commands;
mod diff;
mod discovery;
mod git;
mod incomplete;
mod sandbox;
