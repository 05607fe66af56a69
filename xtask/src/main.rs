//! Tasks for working on VoiceMD, run as `cargo xtask`. One module for each.

mod bench;
mod codegen;
mod interop;
mod judges;
mod packages;
mod reference;
mod release;
mod semver;
mod service;
mod venv;

use std::process::ExitCode;

use clap::Parser;
use xtask_base::{demo, report, repository, workspace};

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Tasks for working on VoiceMD")]
enum Task {
    /// Build a small monorepo in a temporary folder, and review its last commit
    Demo {
        /// Instead, give the sample two channels and serve it until Ctrl-C
        #[arg(long)]
        registry: bool,
    },
    /// Build HEAD twice, compare the builds byte for byte, and write them with their evidence
    Release(xtask_release::Options),
    /// Hold us to the Python reference and to outside validators, which this installs under target/
    Interop(interop::Options),
    /// Measure us beside Git and the reference, and check the ratios against their targets
    Bench(bench::Options),
    /// Write the generated files
    Codegen(codegen::Options),
    /// Hold the stable crates to their released interface, with cargo-semver-checks
    Semver,
}

fn main() -> ExitCode {
    let done = match Task::parse() {
        Task::Demo { registry: false } => demo::review(),
        Task::Demo { registry: true } => demo::serve(),
        Task::Release(options) => return xtask_release::run(&options, Some(release::PACKAGER)),
        Task::Interop(options) => interop::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Codegen(options) => codegen::run(&options),
        Task::Semver => semver::run(),
    };
    let Err(error) = done else { return ExitCode::SUCCESS };
    report(&error);
    ExitCode::from(2)
}
