//! `voicemd init`.

use std::io::Write;
use std::path::PathBuf;

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd init --mode full")]
pub(crate) struct Init {
    /// Which template
    #[arg(long, value_enum, default_value = "simple")]
    mode: Mode,

    /// The file to write, or a folder to write VOICE.md in
    #[arg(long, value_name = "PATH", default_value = "VOICE.md")]
    output: PathBuf,

    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    /// Plain Markdown
    Simple,
    /// Limits, profiles, rules and tests
    Full,
    /// The same, for an agent that speaks
    Spoken,
}

impl Init {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mut file = files::destination(&self.output)?;
        if file.is_dir() {
            file = files::destination(&file.join("VOICE.md"))?;
        }
        if file.exists() && !self.force {
            let cure = "add `--force` to replace it, or choose another file with `--output`";
            return Err(Failure::new(format!("{} exists already", file.display()), cure));
        }
        let template = match self.mode {
            Mode::Simple => include_str!("../../templates/simple.md"),
            Mode::Full => include_str!("../../templates/full.md"),
            Mode::Spoken => include_str!("../../templates/spoken.md"),
        };
        files::write(&file, template)?;
        writeln!(out, "{}", file.display())?;
        Ok(Verdict::Fine)
    }
}
