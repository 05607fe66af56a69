//! `voicemd discover`.

use std::io::Write;

use voicemd_core::{Diagnostic, DiskTree};

use super::Verdict;
use crate::failure::Failure;
use crate::options::{SourceOptions, stray_help};
use crate::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd discover --start apps/support")]
pub(crate) struct Discover {
    /// Print a JSON array
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Discover {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let discovery = self.sources.discovery()?;
        let files = match self.sources.committed()? {
            Some(contract) => contract.sources().iter().map(|it| it.path().to_owned()).collect(),
            None => discovery.files(&DiskTree)?,
        };
        let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        if self.json {
            writeln!(out, "{}", escape_non_ascii(&format!("{:#}", serde_json::json!(names))))?;
        } else if names.is_empty() {
            writeln!(out, "No VOICE.md found.")?;
        } else {
            names
                .iter()
                .enumerate()
                .try_for_each(|(index, name)| writeln!(out, "{index:02} {name}"))?;
        }
        if names.is_empty()
            && let Some(help) = stray_help(&discovery)
        {
            terminal::report(&[Diagnostic::warning(
                "there are files that discovery does not reach",
                help,
            )]);
        }
        Ok(Verdict::negative_if(names.is_empty()))
    }
}

/// This one output of the reference is pure ASCII.
fn escape_non_ascii(json: &str) -> String {
    let spell = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    json.encode_utf16().map(spell).collect()
}
