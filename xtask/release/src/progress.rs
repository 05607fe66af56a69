//! Says what is going on, and stops when asked to.

use std::fmt::Display;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Turns Ctrl-C and SIGTERM into an error, on whose way up the builds' folders are deleted.
pub(crate) fn catch_interrupts() -> Result<()> {
    Ok(ctrlc::set_handler(|| IS_INTERRUPTED.store(true, Ordering::Relaxed))?)
}

pub(crate) fn unless_interrupted() -> Result<()> {
    ensure!(!IS_INTERRUPTED.load(Ordering::Relaxed), "interrupted; nothing was written");
    Ok(())
}

pub(crate) fn step(what: impl Display) -> Result<()> {
    unless_interrupted()?;
    eprintln!("{what}");
    Ok(())
}

pub(crate) fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// So that a clock in whole seconds differs between even the quickest builds.
pub(crate) fn await_next_second() {
    std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(now().subsec_nanos().into()));
}
