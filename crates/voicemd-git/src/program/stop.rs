//! Stops Git, and the programs that it has started.

use std::process::Child;
use std::time::{Duration, Instant};

/// How long Git has to remove its lock files.
const GRACE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_millis(20);

/// Asks `git` and its descendants to end, and kills it if it does not.
pub(super) fn stop(mut git: Child) {
    if ask_to_end(&git) {
        let asked = Instant::now();
        while matches!(git.try_wait(), Ok(None)) && asked.elapsed() < GRACE {
            std::thread::sleep(TICK);
        }
    }
    _ = git.kill();
    _ = git.wait();
}

/// Git passes no signal on to ssh or to a hook, so each gets its own. A process group would reach
/// them all, but would cut them off from the terminal's prompts and from Ctrl-C.
#[cfg(unix)]
fn ask_to_end(git: &Child) -> bool {
    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    let mut is_asked = false;
    for process in with_descendants(git.id().cast_signed()) {
        is_asked |= kill(Pid::from_raw(process), Signal::SIGTERM).is_ok();
    }
    is_asked
}

#[cfg(not(unix))]
fn ask_to_end(_git: &Child) -> bool {
    false
}

/// The ids of `root` and of all below it, parents first. Without `ps`, there is only `root`.
#[cfg(unix)]
fn with_descendants(root: i32) -> Vec<i32> {
    let table = std::process::Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let table = table.map(|done| done.stdout).unwrap_or_default();
    let row = |line: &str| {
        let mut ids = line.split_whitespace().map(str::parse::<i32>);
        Some((ids.next()?.ok()?, ids.next()?.ok()?))
    };
    let mut others: Vec<_> = String::from_utf8_lossy(&table).lines().filter_map(row).collect();
    let mut family = vec![root];
    let mut next = 0;
    while let Some(&member) = family.get(next) {
        let children = others.extract_if(.., |(_, parent)| *parent == member);
        family.extend(children.map(|(child, _)| child));
        next += 1;
    }
    family
}
