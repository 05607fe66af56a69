//! `voicemd import`.

use std::io::Write;
use std::path::{Path, PathBuf};

use voicemd_adapters::{Dialect, Import as Converted, Imported, Reach};
use voicemd_text::printable;

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  voicemd import brand.md -o VOICE.md\n  voicemd import cast.json -o characters"
)]
pub(crate) struct Import {
    /// The file to read
    file: PathBuf,

    /// Its format, where that is not detected
    #[arg(long, value_enum, value_name = "FORMAT")]
    from: Option<Format>,

    /// A file, if it ends in .md, or else a folder; a list needs a folder [default: standard output]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Replace files that exist and differ
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Character profiles, in JSON
    Npc,
    /// The Efeonce brand format
    Efeonce,
}

impl Import {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let dialect = self.from.map(|format| match format {
            Format::Npc => Dialect::Npc,
            Format::Efeonce => Dialect::Efeonce,
        });
        let converted = Converted::new(&self.file, &files::read(&self.file)?, dialect)?;
        let names_file = |path: &Path| {
            path.is_file()
                || !path.is_dir()
                    && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("md"))
        };
        let planned = match (converted, self.output.as_deref().map(files::destination).transpose()?)
        {
            (Converted::One(one), None) => {
                out.write_all(one.text.as_bytes())?;
                summarize(&[&one]);
                return Ok(Verdict::Fine);
            }
            (Converted::One(one), Some(file)) if names_file(&file) => vec![(file, one)],
            (Converted::One(one), Some(folder)) => vec![(folder.join("VOICE.md"), one)],
            (Converted::Many(all), Some(folder)) if !names_file(&folder) => {
                all.into_iter().map(|(name, it)| (folder.join(name).join("VOICE.md"), it)).collect()
            }
            (Converted::Many(_), _) => {
                return Err(Failure::new(
                    "a list of profiles becomes a folder of contracts",
                    "name that folder with `-o FOLDER`",
                ));
            }
        };
        for (file, imported) in &planned {
            let is_same = std::fs::read(file).is_ok_and(|it| it == imported.text.as_bytes());
            if file.exists() && !is_same && !self.force {
                let cure = "add `--force` to replace it, or choose another place with `-o`";
                return Err(Failure::new(
                    format!("{} exists already, so nothing was written", file.display()),
                    cure,
                ));
            }
        }
        for (file, imported) in &planned {
            files::write(file, &imported.text)?;
            writeln!(out, "{} ({})", printable(&file.to_string_lossy()), imported.level)?;
        }
        summarize(&Vec::from_iter(planned.iter().map(|(_, it)| it)));
        Ok(Verdict::Fine)
    }
}

/// On standard error, since standard output may be the contract.
fn summarize(all: &[&Imported]) {
    for (reach, heading) in [
        (Reach::Linter, "In the prompt, and checked by the linter:"),
        (Reach::Prompt, "In the prompt:"),
        (Reach::File, "Kept in the file, but not in the prompt:"),
    ] {
        let mut seen = std::collections::HashSet::new();
        let lines: String = (all.iter().flat_map(|it| &it.destinations))
            .filter(|it| it.reach == reach && seen.insert((&it.from, &it.to)))
            .map(|it| format!("\n  {} → {}", printable(&it.from), printable(&it.to)))
            .collect();
        if !lines.is_empty() {
            crate::terminal::note(&format!("{heading}{lines}"));
        }
    }
}
