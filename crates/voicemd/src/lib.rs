//! The programs: each parses flags, calls a library, and prints.
//!
//! This is a library only so that they can share their code. It has no stable interface.

mod commands;
mod entry;
mod failure;
mod files;
mod options;
mod scope;
mod service;
mod terminal;
mod verify_release;

use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use commands::Verdict;
use failure::Failure;
use terminal::Output;
use verify_release::VerifyRelease;

/// Compile, lint and review VOICE.md contracts
#[derive(Parser)]
#[command(
    name = "voicemd",
    version,
    args_override_self = true,
    after_help = "Exit status: 0 fine, 1 a negative verdict, 2 could not do the job."
)]
struct Voicemd {
    #[command(subcommand)]
    command: commands::Command,
}

#[doc(hidden)]
pub fn voicemd() -> ExitCode {
    run(|out| Voicemd::parse().command.run(out))
}

#[doc(hidden)]
pub fn verify_release() -> ExitCode {
    run(|out| VerifyRelease::parse().run(out))
}

/// The flags of every program, for man pages and completions.
fn programs() -> [clap::Command; 2] {
    [Voicemd::command(), VerifyRelease::command()]
}

fn run(program: impl FnOnce(&mut Output) -> Result<Verdict, Failure>) -> ExitCode {
    let mut out = Output::new();
    match program(&mut out).and_then(|verdict| Ok(out.flush().map(|()| verdict)?)) {
        Ok(verdict) => ExitCode::from(verdict as u8),
        Err(failure) => {
            terminal::report(&failure.diagnostics);
            ExitCode::from(if failure.is_verdict { 1 } else { 2 })
        }
    }
}
