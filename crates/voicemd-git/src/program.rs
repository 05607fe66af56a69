//! Runs the `git` program, so that the user's identity, credentials and hooks apply to what we write.

mod stop;

use std::io::{Read, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use voicemd_text::{count, shell_word};

use self::stop::stop;
use crate::path::real;
use crate::{ChannelMistake, Error, Patience, Repository, without_credentials};

/// A wait of this length is worth a word.
const NOTICEABLE: Duration = Duration::from_secs(5);
const TICK: Duration = Duration::from_millis(200);
const STDOUT: usize = 0;
const STDERR: usize = 1;

/// In a hook, these name the repository that the hook runs for.
const ABOUT_A_REPOSITORY: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// What Git printed, or else what it complained of.
pub(crate) type Outcome = Result<String, String>;

pub(crate) struct Git(Command);

impl Git {
    /// Git trusts a repository that is named to it, so [`Repository::require_trusted`] comes first.
    pub(crate) fn new(repository: &Repository, args: &[&str]) -> Self {
        let git_dir = real(repository.gix.git_dir());
        let mut command = Command::new("git");
        // A remote's relative path starts there.
        command.current_dir(repository.top().unwrap_or(&git_dir));
        command.arg("--git-dir").arg(&git_dir).args(args);
        Self(command)
    }

    /// For a command that works on no repository of ours.
    pub(crate) fn outside(folder: &Path, args: &[&str]) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).args(args);
        ABOUT_A_REPOSITORY.iter().for_each(|name| _ = command.env_remove(name));
        Self(command)
    }

    pub(crate) fn env(mut self, name: &str, value: &str) -> Self {
        self.0.env(name, value);
        self
    }

    pub(crate) fn attempt(self, input: &str) -> Result<Outcome, Error> {
        let done = self.start(input)?.wait_with_output().map_err(cannot_run)?;
        Ok(outcome(done.status.success(), &done.stdout, &done.stderr))
    }

    pub(crate) fn run(self, input: &str, cure: &str) -> Result<String, Error> {
        let verb = self.0.get_args().nth(2).unwrap_or_default().display().to_string();
        self.attempt(input)?
            .map_err(|cause| Error::channel(format!("`git {verb}` failed: {cause}"), cure))
    }

    /// Runs a command that waits for `remote`, and stops it if it is silent for too long.
    pub(crate) fn talk_to(self, remote: &str, patience: Patience) -> Result<Outcome, Error> {
        // Git's helper for HTTP outlives it, and must then give up by itself.
        let later = patience.limit.as_secs().saturating_add(5).min(i32::MAX as u64).to_string();
        let git = self.env("GIT_HTTP_LOW_SPEED_LIMIT", "1").env("GIT_HTTP_LOW_SPEED_TIME", &later);
        let mut child = git.start("")?;
        let (sender, chunks) = mpsc::channel();
        forward(child.stdout.take(), STDOUT, sender.clone());
        forward(child.stderr.take(), STDERR, sender);

        let name = without_credentials(remote);
        let (started, mut last_heard) = (Instant::now(), Instant::now());
        let (mut printed, mut on_delay) = ([Vec::new(), Vec::new()], Some(patience.on_delay));
        let (mut has_ended, mut has_all_output) = (false, false);
        loop {
            match chunks.recv_timeout(TICK) {
                Ok((stream, chunk)) => {
                    has_all_output |= stream == STDOUT && chunk.is_empty();
                    printed[stream].extend(chunk);
                    last_heard = Instant::now();
                }
                Err(RecvTimeoutError::Disconnected) => break,
                // A shared SSH connection can keep the other pipe open after Git has ended.
                Err(RecvTimeoutError::Timeout) if has_ended && has_all_output => break,
                Err(RecvTimeoutError::Timeout) => {
                    has_ended = child.try_wait().map_err(cannot_run)?.is_some();
                }
            }
            if started.elapsed() >= NOTICEABLE.min(patience.limit / 2)
                && let Some(tell) = on_delay.take()
            {
                tell(&name, patience.limit);
            }
            if last_heard.elapsed() >= patience.limit {
                // The id of a process that has ended may be another's by now.
                if !has_ended {
                    stop(child);
                }
                return Err(no_answer(&name, patience.limit));
            }
        }
        let status = child.wait().map_err(cannot_run)?;
        Ok(outcome(status.success(), &printed[STDOUT], &printed[STDERR]))
    }

    fn start(mut self, input: &str) -> Result<Child, Error> {
        let pipes = self.0.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pipes.spawn().map_err(cannot_run)?;
        // If it does not take its input it has failed, and says why.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        Ok(child)
    }
}

impl Repository {
    /// Lets Git find this repository by itself, since only then does it apply `safe.directory`.
    /// The hooks and settings of someone else's repository could run any program.
    pub(crate) fn require_trusted(&self) -> Result<(), Error> {
        // Whoever names a repository vouches for it, to Git too.
        if std::env::var_os("GIT_DIR").is_some() {
            return Ok(());
        }
        let (place, git_dir) = (self.place(), real(self.gix.git_dir()));
        let found_from = |folder: &Path| {
            let mut command = Command::new("git");
            command.current_dir(folder).args(["rev-parse", "--absolute-git-dir"]);
            Git(command).attempt("")?.map_err(|cause| untrusted(folder, &cause))
        };
        // The settings of one repository can name another as its work tree.
        if real(Path::new(&found_from(&place)?)) != git_dir {
            found_from(&git_dir)?;
        }
        Ok(())
    }
}

/// Waits a random while, longer each time, so that rivals fall out of step. Returns the next attempt.
pub(crate) fn pause(attempt: u32) -> u32 {
    std::thread::sleep(Duration::from_millis(fastrand::u64(5..=20 << attempt.min(4))));
    attempt + 1
}

/// Sends each chunk that is read from `pipe`, with the number of its stream. An empty chunk says
/// that the pipe has closed.
fn forward(pipe: Option<impl Read + Send + 'static>, stream: usize, to: Sender<(usize, Vec<u8>)>) {
    let Some(mut pipe) = pipe else { return };
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(size @ 1..) = pipe.read(&mut buffer) {
            _ = to.send((stream, buffer[..size].to_vec()));
        }
        _ = to.send((stream, Vec::new()));
    });
}

fn outcome(has_succeeded: bool, stdout: &[u8], stderr: &[u8]) -> Outcome {
    if has_succeeded {
        return Ok(String::from_utf8_lossy(stdout).trim_end().to_owned());
    }
    let complaint = String::from_utf8_lossy(stderr);
    // A report of progress rewrites its line.
    let lines = complaint.lines().filter_map(|line| line.trim().rsplit('\r').next());
    let lines = lines.filter(|line| !is_chatter(line));
    Err(without_credentials(&lines.collect::<Vec<_>>().join("; ")))
}

/// Whether a line from Git is advice or a report of progress, and so no cause of a failure.
fn is_chatter(line: &str) -> bool {
    let starts = ["hint:", "Delta compression using ", "Total "];
    let is_count = line.ends_with(", done.") || line.contains("Resolving deltas: ");
    line.is_empty() || is_count || starts.iter().any(|start| line.starts_with(start))
}

fn cannot_run(error: std::io::Error) -> Error {
    Error::channel(format!("cannot run git: {error}"), "install Git, and put it on PATH")
}

fn no_answer(remote: &str, limit: Duration) -> Error {
    let seconds = count(usize::try_from(limit.as_secs()).unwrap_or(usize::MAX), "second");
    Error::mistake(ChannelMistake::SilentRemote, format!("{remote} gave no answer for {seconds}"))
}

fn untrusted(folder: &Path, complaint: &str) -> Error {
    let folder = shell_word(&folder.to_string_lossy());
    Error::channel(
        format!("Git refuses to work here: {}", complaint.split("; ").next().unwrap_or(complaint)),
        format!(
            "nothing was changed; if it is someone else's, and you trust its hooks and settings, \
             run `git config --global --add safe.directory {folder}`"
        ),
    )
}
