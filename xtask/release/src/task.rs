//! A whole xtask, for a workspace that has no other tasks.

use std::process::ExitCode;

use clap::Parser;

use crate::Options;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build HEAD twice, compare the builds byte for byte, and write them with their evidence
    Release(Options),
    VerifyRelease(voicemd::VerifyRelease),
}

/// Reads the command line, and runs `release` or `verify-release`.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     xtask_release::main()
/// }
/// ```
pub fn main() -> ExitCode {
    match Task::parse() {
        Task::Release(options) => crate::run(&options, None),
        Task::VerifyRelease(request) => request.finish(),
    }
}
