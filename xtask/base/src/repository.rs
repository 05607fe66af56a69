//! Scratch Git repositories whose commits are the same on every machine.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace::{output, read, write};

pub struct Repository {
    pub top: PathBuf,
}

impl Repository {
    pub fn init(top: &Path) -> Result<Self> {
        std::fs::create_dir_all(top)?;
        let repository = Self { top: top.to_owned() };
        repository.git(&["init", "--quiet", "--initial-branch=main"])?;
        Ok(repository)
    }

    /// A command that runs here, untouched by the user's Git and VOICE.md settings.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        let is_setting = |name: &OsStr| {
            ["GIT_", "VOICE_MD"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix))
        };
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_setting(name)) {
            command.env_remove(name);
        }
        let nowhere = self.top.join(".git/nothing");
        command.current_dir(&self.top).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", &nowhere).env("VOICE_MD_HOME", &nowhere);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Sample")
                .env(format!("GIT_{role}_EMAIL"), "sample@example.com");
            command.env(format!("GIT_{role}_DATE"), "2026-01-01T12:00:00Z");
        }
        command
    }

    pub fn git(&self, args: &[&str]) -> Result<String> {
        output(self.command("git").args(["-c", "gc.auto=0"]).args(args))
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        write(&self.top.join(path), text)
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) -> Result<()> {
        let text = read(&self.top.join(path))?;
        ensure!(text.contains(old), "{path} does not contain {old:?}");
        self.write(path, &text.replacen(old, new, 1))
    }

    pub fn commit(&self, message: &str) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--message", message]).map(drop)
    }
}
