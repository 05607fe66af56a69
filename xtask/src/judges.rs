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

    /// `name` from PATH; or else from conda-forge's `package`, which has it in `folder`.
    pub(crate) fn program(&self, name: &str, package: &str, folder: &str) -> Result<Command> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        if std::env::split_paths(&path).any(|it| it.join(name).is_file()) {
            return Ok(Command::new(name));
        }
        let prefix = root().join("target/conda").join(package);
        let program = prefix.join(folder).join(name);
        if !program.exists() {
            let mut create = Command::new("micromamba");
            create.args([
                "create",
                "--quiet",
                "--yes",
                "--channel",
                "conda-forge",
                package,
                "--prefix",
            ]);
            output(create.arg(&prefix)).with_context(|| {
                format!("cannot install {name}; put it, or micromamba, on PATH")
            })?;
        }
        Ok(Command::new(program))
    }
}
