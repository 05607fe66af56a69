//! The programs: each parses flags, calls a library, and prints.
//!
//! This is a library only so that they can share their code. It has no stable interface.
#![cfg_attr(
    not(all(feature = "lab", feature = "services")),
    allow(dead_code, reason = "some shared code serves only the commands that are left out")
)]

#[cfg(feature = "lab")]
mod azure;
mod commands;
mod failure;
mod files;
mod flags;
mod hints;
mod host;
mod interrupt;
mod options;
#[cfg(feature = "releases")]
mod requirements;
mod scope;
#[cfg(feature = "lab")]
mod secrets;
mod selector;
#[cfg(feature = "services")]
mod service;
mod terminal;
mod verdict;
#[cfg(feature = "releases")]
mod verify_release;

use std::io::Write;
use std::process::ExitCode;

use failure::Failure;
use terminal::Output;

#[doc(hidden)]
pub fn voicemd() -> ExitCode {
    run(2, |out| Ok(flags::parse::<commands::Voicemd>().command.run(out)? as u8))
}

#[cfg(feature = "releases")]
#[doc(hidden)]
pub fn verify_release() -> ExitCode {
    flags::parse::<VerifyRelease>().finish()
}

#[cfg(feature = "releases")]
#[doc(hidden)]
pub use verify_release::VerifyRelease;

#[cfg(feature = "lab")]
#[doc(hidden)]
pub fn voicemd_azure() -> ExitCode {
    let program = flags::parse::<azure::VoicemdAzure>();
    match program.secrets.refuse_key_flag() {
        Err(failure) => run(2, |_| Err(failure)),
        Ok(()) => run(1, |out| program.run(out)),
    }
}

/// `failed` is the status for a job that could not be done.
fn run(failed: u8, program: impl FnOnce(&mut Output) -> Result<u8, Failure>) -> ExitCode {
    let mut out = Output::new();
    match program(&mut out).and_then(|status| Ok(out.flush().map(|()| status)?)) {
        Ok(status) => ExitCode::from(status),
        Err(failure) => {
            terminal::report(&failure.diagnostics);
            ExitCode::from(if failure.is_verdict { 1 } else { failed })
        }
    }
}
