//! One module for each command.

mod activation;
mod approve;
mod blame;
mod bundle;
mod channels;
mod compile;
mod diff;
mod discover;
mod doctor;
mod eval;
mod explain;
mod import;
mod init;
mod install;
mod lint;
mod log;
mod manual;
mod mcp;
mod promote;
mod registry;
mod rollback;
mod serve;
mod test;
mod validate;
mod which;

use crate::failure::Failure;
use crate::terminal::Output;

// The commands that the reference has also take its abbreviated flags, such as `--prof`.
#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Diff(diff::Diff),
    Approve(approve::Approve),
    Log(log::Log),
    Blame(blame::Blame),
    Explain(explain::Explain),
    Eval(Box<eval::Eval>),
    Promote(promote::Promote),
    Rollback(rollback::Rollback),
    Channels(channels::Channels),
    Which(which::Which),
    Registry(registry::Registry),
    Bundle(bundle::Bundle),
    #[command(infer_long_args = true)]
    Init(init::Init),
    #[command(infer_long_args = true)]
    Discover(discover::Discover),
    #[command(infer_long_args = true)]
    Validate(validate::Validate),
    #[command(infer_long_args = true)]
    Compile(compile::Compile),
    #[command(infer_long_args = true)]
    Lint(lint::Lint),
    #[command(infer_long_args = true)]
    Test(test::Test),
    Import(import::Import),
    Activation(activation::Activation),
    #[command(infer_long_args = true)]
    Serve(serve::Serve),
    #[command(infer_long_args = true)]
    Install(install::Install),
    #[command(infer_long_args = true)]
    Uninstall(install::Uninstall),
    #[command(infer_long_args = true)]
    Doctor(doctor::Doctor),
    Mcp(mcp::Mcp),
    Manual(manual::Manual),
}

/// What a command concluded, as an exit status.
pub(crate) enum Verdict {
    Fine = 0,
    Negative = 1,
}

impl Verdict {
    pub(crate) fn negative_if(is_negative: bool) -> Self {
        if is_negative { Self::Negative } else { Self::Fine }
    }
}

impl Command {
    pub(crate) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        match self {
            Self::Diff(command) => command.run(out),
            Self::Approve(command) => command.run(out),
            Self::Log(command) => command.run(out),
            Self::Blame(command) => command.run(out),
            Self::Explain(command) => command.run(out),
            Self::Eval(command) => command.run(out),
            Self::Promote(command) => command.run(out),
            Self::Rollback(command) => command.run(out),
            Self::Channels(command) => command.run(out),
            Self::Which(command) => command.run(out),
            Self::Registry(command) => command.run(out),
            Self::Bundle(command) => command.run(out),
            Self::Activation(command) => command.run(out),
            Self::Install(command) => command.run(out),
            Self::Uninstall(command) => command.run(out),
            Self::Doctor(command) => command.run(out),
            Self::Serve(command) => command.run(),
            Self::Mcp(command) => command.run(),
            Self::Manual(command) => command.run(out),
            Self::Import(command) => command.run(out),
            Self::Init(command) => command.run(out),
            Self::Discover(command) => command.run(out),
            Self::Validate(command) => command.run(out),
            Self::Compile(command) => command.run(out),
            Self::Lint(command) => command.run(out),
            Self::Test(command) => command.run(out),
        }
    }
}
