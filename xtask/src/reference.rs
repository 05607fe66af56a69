//! The Python reference implementation, installed under target/.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::workspace::{output, root, write};

const VERSION: &str = "0.1.0a3";

pub(crate) struct Reference {
    home: PathBuf,
}

impl Reference {
    /// Installs the package and unpacks its source distribution, unless that has been done.
    pub(crate) fn install() -> Result<Self> {
        let reference = Self { home: root().join("target").join(format!("reference-{VERSION}")) };
        let done = reference.home.join("installed");
        let works =
            || output(Command::new(reference.python()).args(["-c", "import voicemd, websockets"]));
        if !done.exists() || works().is_err() {
            eprintln!("Installing voicemd {VERSION} for Python");
            reference.download().context(
                "cannot install the reference; it needs Python 3.10 or later, with venv",
            )?;
            write(&done, "")?;
        }
        Ok(reference)
    }

    fn download(&self) -> Result<()> {
        output(
            Command::new("python3").args(["-m", "venv", "--clear"]).arg(self.home.join("venv")),
        )?;
        let package = format!("voicemd[azure-voice]=={VERSION}");
        let pip = |args: &[&str]| {
            output(
                Command::new(self.python())
                    .current_dir(&self.home)
                    .args(["-m", "pip"])
                    .args(args)
                    .arg(&package),
            )
        };
        pip(&["install", "--quiet"])?;
        pip(&["download", "--quiet", "--no-deps", "--no-binary", "voicemd"])?;
        let archive = format!("voicemd-{VERSION}.tar.gz");
        output(Command::new("tar").current_dir(&self.home).args(["-xzf", &archive])).map(drop)
    }

    pub(crate) fn program(&self) -> PathBuf {
        self.home.join("venv/bin/voicemd")
    }

    /// A file or folder of the source distribution.
    pub(crate) fn source(&self, path: &str) -> PathBuf {
        self.home.join(format!("voicemd-{VERSION}")).join(path)
    }

    /// Runs one of the scripts in xtask/python.
    pub(crate) fn script(&self, name: &str) -> Command {
        let mut command = Command::new(self.python());
        command.env_clear().env("PYTHONUTF8", "1").arg(root().join("xtask/python").join(name));
        command
    }

    fn python(&self) -> PathBuf {
        self.home.join("venv/bin/python")
    }
}
