//! `voicemd compile`.

use std::io::Write;
use std::path::PathBuf;

use voicemd_core::{CompileOptions, Format};

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::options::SourceOptions;
use crate::selector::SelectorOptions;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd compile --profile spoken --format sha256")]
pub(crate) struct Compile {
    /// What to produce
    #[arg(long, value_enum, default_value = "prompt")]
    format: FormatName,

    /// Make a shorter prompt, of key=value lines
    #[arg(long)]
    compact: bool,

    /// Cut the prompt at N characters, 256 or more, instead of at runtime.max_prompt_chars
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,

    /// Name the source files in the prompt or the JSON
    #[arg(long)]
    provenance: bool,

    /// Write to this file, and print its path
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    selector: SelectorOptions,

    #[command(flatten)]
    sources: SourceOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum FormatName {
    /// Instructions for a model
    Prompt,
    /// The selected contract, indented
    Json,
    /// The same as RFC 8785 canonical JSON
    CanonicalJson,
    /// The SHA-256 of the canonical JSON
    Sha256,
    /// The prompt, transliterated to ASCII
    Ascii,
    /// The same as ascii
    Nemotron,
    /// The same as ascii
    NemotronAscii,
}

impl Compile {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mut options = CompileOptions::default();
        options.format = match self.format {
            FormatName::Prompt => Format::Prompt,
            FormatName::Json => Format::Json,
            FormatName::CanonicalJson => Format::CanonicalJson,
            FormatName::Sha256 => Format::Sha256,
            FormatName::Ascii | FormatName::Nemotron | FormatName::NemotronAscii => Format::Ascii,
        };
        options.compact = self.compact;
        options.max_chars = self.max_chars;
        options.provenance = self.provenance;
        let text = self.sources.context(&self.selector)?.compile(&options)? + "\n";
        match self.output {
            Some(path) => {
                let file = files::destination(&path)?;
                files::write(&file, &text)?;
                writeln!(out, "{}", file.display())?;
            }
            None => out.write_all(text.as_bytes())?,
        }
        Ok(Verdict::Fine)
    }
}
