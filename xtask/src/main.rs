//! Tasks for working on VoiceMD, run as `cargo xtask`. One module for each.

mod bench;
mod codegen;
mod demo;
mod interop;
mod reference;
mod repository;
mod workspace;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask", about = "Tasks for working on VoiceMD")]
enum Task {
    /// Build a small monorepo in a temporary folder, and review its last commit
    Demo,
    /// Compare us with the Python reference, which this installs under target/
    Interop(interop::Options),
    /// Measure us beside Git and the reference, and check the ratios against their targets
    Bench(bench::Options),
    /// Write the generated files
    Codegen(codegen::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Demo => demo::run(),
        Task::Interop(options) => interop::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::Codegen(options) => codegen::run(&options),
    }
}
