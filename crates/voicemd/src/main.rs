//! The `voicemd` program: parses flags, calls a library, prints.

mod commands;
mod failure;
mod files;
mod options;
mod scope;
mod terminal;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

use terminal::Output;

/// Compile, lint and review VOICE.md contracts
#[derive(Parser)]
#[command(
    name = "voicemd",
    version,
    args_override_self = true,
    after_help = "Exit status: 0 fine, 1 a negative verdict, 2 could not do the job."
)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = Output::new();
    match command.run(&mut out).and_then(|verdict| Ok(out.flush().map(|()| verdict)?)) {
        Ok(verdict) => ExitCode::from(verdict as u8),
        Err(failure) => {
            terminal::report(&failure.diagnostics);
            ExitCode::from(2)
        }
    }
}
