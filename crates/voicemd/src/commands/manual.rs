//! `voicemd manual`.

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use clap_complete::{Generator, Shell};

use super::{Verdict, Voicemd};
use crate::failure::Failure;
use crate::files;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd manual --out ~/.local/share/voicemd")]
pub(crate) struct Manual {
    /// The folder in which to put man/man1 and completions
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Manual {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let folder = files::destination(&self.out)?;
        for program in programs() {
            let mut program = program.disable_help_subcommand(true);
            program.build();
            let name = program.get_name().to_owned();
            for shell in [Shell::Bash, Shell::Fish, Shell::PowerShell, Shell::Zsh] {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut program, &name, &mut script);
                let path = folder.join("completions").join(shell.file_name(&name));
                files::write(&path, &String::from_utf8_lossy(&script))?;
            }
            write_pages(&program, &folder.join("man/man1"))?;
        }
        writeln!(out, "{}", folder.display())?;
        Ok(Verdict::Fine)
    }
}

/// The flags of every program.
fn programs() -> Vec<clap::Command> {
    vec![
        Voicemd::command(),
        #[cfg(feature = "releases")]
        crate::verify_release::VerifyRelease::command(),
        #[cfg(feature = "lab")]
        crate::azure::VoicemdAzure::command(),
    ]
}

fn write_pages(command: &clap::Command, folder: &Path) -> Result<(), Failure> {
    let source = concat!("VoiceMD ", env!("CARGO_PKG_VERSION"));
    let (page, mut roff) = (clap_mangen::Man::new(command.clone()).source(source), Vec::new());
    page.render(&mut roff)?;
    files::write(&folder.join(page.get_filename()), &String::from_utf8_lossy(&roff))?;
    command.get_subcommands().try_for_each(|below| write_pages(below, folder))
}
