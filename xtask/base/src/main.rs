//! Where `cargo xtask` starts. It runs the demo itself and hands any other task to the package
//! `xtask`, so that the demo does not wait for libgit2, TLS and a server to compile.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, Result};
use xtask_base::{demo, report, workspace};

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    let done = if args == ["demo"] {
        demo::review().map(|()| ExitCode::SUCCESS)
    } else if args == ["demo", "--registry"] {
        demo::serve().map(|()| ExitCode::SUCCESS)
    } else {
        hand_over(&args)
    };
    done.unwrap_or_else(|error| {
        report(&error);
        ExitCode::from(2)
    })
}

fn hand_over(args: &[OsString]) -> Result<ExitCode> {
    let mut cargo = workspace::cargo();
    cargo.args(["run", "--quiet", "--package=xtask", "--"]).args(args);
    cfg_select! {
        // The task takes this process's place, so that signals reach it.
        unix => { Err(std::os::unix::process::CommandExt::exec(&mut cargo)).context("cannot run cargo") }
        _ => {
            let code = cargo.status().context("cannot run cargo")?.code();
            Ok(ExitCode::from(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(2)))
        }
    }
}
