//! Measures whole processes, from start to exit.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use crate::workspace::output;

/// The median time of each command, when they are run [in turns](in_turns).
pub(super) fn medians<const N: usize>(
    mut commands: [&mut Command; N],
    runs: usize,
) -> Result<[Duration; N]> {
    const WARM_UP: usize = 2;
    // Cargo sets this for the task, and it would lengthen every search for a shared library.
    commands.iter_mut().for_each(|it| _ = it.env_remove("LD_LIBRARY_PATH"));
    let mut time = |index: usize| {
        let (command, start) = (&mut commands[index], Instant::now());
        let status = command.stdout(Stdio::null()).status()?;
        let took = start.elapsed();
        ensure!(status.success(), "{command:?} failed");
        Ok(took)
    };
    in_turns::<N>(WARM_UP, &mut time)?;
    in_turns(runs, time)
}

/// The median of what `time` gives for each index below `N`. The indices take turns, so that a busy
/// moment slows them alike.
pub(super) fn in_turns<const N: usize>(
    turns: usize,
    mut time: impl FnMut(usize) -> Result<Duration>,
) -> Result<[Duration; N]> {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..turns {
        for (index, times) in times.iter_mut().enumerate() {
            times.push(time(index)?);
        }
    }
    Ok(times.map(|mut times| median(&mut times)))
}

pub(super) fn median(times: &mut [Duration]) -> Duration {
    *times.select_nth_unstable(times.len() / 2).1
}

/// The time and the output of one run, for a command too slow to repeat.
pub(super) fn once(command: &mut Command) -> Result<(Duration, String)> {
    let start = Instant::now();
    let text = output(command)?;
    Ok((start.elapsed(), text))
}

/// The most memory that `command` holds. GNU time starts it, since a child of this process would be
/// charged with what this one holds.
pub(super) fn peak_megabytes(command: &Command) -> Result<u64> {
    let mut time = Command::new("time");
    time.args(["--format", "%M"]).arg(command.get_program()).args(command.get_args());
    time.current_dir(command.get_current_dir().context("no folder")?);
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => time.env(name, value),
            None => time.env_remove(name),
        };
    }
    let done = time.stdout(Stdio::null()).output().context("cannot run GNU time; install it")?;
    ensure!(done.status.success(), "{time:?} failed");
    let said = String::from_utf8(done.stderr)?;
    let kibibytes: u64 = said.lines().last().unwrap_or_default().parse()?;
    Ok((kibibytes * 1024).div_ceil(1_000_000))
}
