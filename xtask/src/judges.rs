//! Other people's validators, installed under target/.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{output, read, root, write};

pub(crate) struct Judges {
    home: PathBuf,
}

impl Judges {
    /// Installs what xtask/python/judges.txt lists, unless that has been done.
    pub(crate) fn install() -> Result<Self> {
        let judges = Self { home: root().join("target/judges") };
        let (wanted, done) =
            (root().join("xtask/python/judges.txt"), judges.home.join("installed"));
        if read(&done).ok() != Some(read(&wanted)?) {
            eprintln!("Installing the validators");
            output(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&judges.home))?;
            output(
                judges.command("pip").args(["install", "--quiet", "--requirement"]).arg(&wanted),
            )?;
            write(&done, read(&wanted)?)?;
        }
        Ok(judges)
    }

    /// One of the programs that came with them.
    pub(crate) fn command(&self, program: &str) -> Command {
        Command::new(self.home.join("bin").join(program))
    }

    /// Runs one of the scripts in xtask/python.
    pub(crate) fn script(&self, name: &str) -> Command {
        let mut command = self.command("python");
        command.arg(root().join("xtask/python").join(name));
        command
    }

    /// The one on PATH, or else conda-forge's.
    pub(crate) fn cosign(&self) -> Result<Command> {
        if output(Command::new("cosign").arg("version")).is_ok() {
            return Ok(Command::new("cosign"));
        }
        let prefix = self.home.join("cosign");
        if !prefix.join("bin/cosign").exists() {
            let mut create = Command::new("micromamba");
            create.args([
                "create",
                "--quiet",
                "--yes",
                "--channel",
                "conda-forge",
                "cosign",
                "--prefix",
            ]);
            output(create.arg(&prefix))
                .context("cannot install cosign; put it, or micromamba, on PATH")?;
        }
        Ok(Command::new(prefix.join("bin/cosign")))
    }
}
