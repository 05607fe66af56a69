//! Runs the `git` program, so that the user's identity, credentials and hooks apply to what we write.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::{Error, Repository, without_credentials};

pub(super) struct Git(Command);

impl Git {
    pub(super) fn new(repository: &Repository, args: &[&str]) -> Self {
        let git_dir = crate::path::real(repository.gix.git_dir());
        let mut command = Command::new("git");
        // A remote's relative path starts there.
        command.current_dir(repository.top().unwrap_or(&git_dir));
        command.arg("--git-dir").arg(&git_dir).args(args);
        Self(command)
    }

    pub(super) fn env(mut self, name: &str, value: &str) -> Self {
        self.0.env(name, value);
        self
    }

    /// What it prints, given `input`; or else what it complains of.
    pub(super) fn attempt(mut self, input: &str) -> Result<Result<String, String>, Error> {
        let missing = |error| {
            Error::channel(format!("cannot run git: {error}"), "install Git, and put it on PATH")
        };
        let pipes = self.0.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = pipes.spawn().map_err(missing)?;
        // If it does not take its input it has failed, and says why below.
        _ = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        let done = child.wait_with_output().map_err(missing)?;
        if done.status.success() {
            return Ok(Ok(String::from_utf8_lossy(&done.stdout).trim_end().to_owned()));
        }
        let complaint = String::from_utf8_lossy(&done.stderr);
        let lines = complaint
            .lines()
            .map(str::trim)
            .filter(|it| !it.is_empty() && !it.starts_with("hint:"));
        Ok(Err(without_credentials(&lines.collect::<Vec<_>>().join("; "))))
    }

    pub(super) fn run(self, input: &str, cure: &str) -> Result<String, Error> {
        let verb = self.0.get_args().nth(2).unwrap_or_default().display().to_string();
        self.attempt(input)?
            .map_err(|cause| Error::channel(format!("`git {verb}` failed: {cause}"), cure))
    }
}
