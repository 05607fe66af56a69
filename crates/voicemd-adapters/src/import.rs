//! Voices in other formats, as contracts.

mod draft;
mod efeonce;
mod npc;
mod yaml;

use std::path::Path;

use voicemd_core::{Contract, Diagnostic, Source};
use voicemd_text::conflict_marker;

pub use draft::{Destination, Imported, Reach};

/// A format that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Character profiles, in JSON.
    Npc,
    /// The Efeonce brand format, which also calls its file VOICE.md.
    Efeonce,
}

/// What a file held.
pub enum Import {
    /// One voice.
    One(Imported),
    /// A list of them, each with a name for its folder.
    Many(Vec<(String, Imported)>),
}

impl Import {
    /// Converts `text`, which was decoded from `path`. Each contract that it gives is valid.
    pub fn new(path: &Path, text: &str, dialect: Option<Dialect>) -> Result<Self, Vec<Diagnostic>> {
        let is_json = text.trim_start().starts_with(['{', '[']);
        if let Some(offset) = conflict_marker(text) {
            let line = 1 + text[..offset].matches('\n').count();
            let cause = format!("line {line} starts a merge conflict");
            return Err(vec![
                Diagnostic::error(cause, "keep one side, and delete the markers")
                    .with_code("merge-conflict"),
            ]);
        }
        if dialect.map_or(is_json, |it| it == Dialect::Npc) {
            return npc::import(text, dialect.is_some()).map_err(|error| vec![error]);
        }
        let foreign = Contract::from_sources([(path.to_owned(), text.into())]);
        let source = &foreign.sources()[0];
        let mut diagnostics: Vec<_> = source.diagnostics().collect();
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(diagnostics);
        }
        let data = source.data().filter(|it| !it.is_empty());
        let refusal = match data {
            Some(data) if data.get("voice_spec").is_some() => {
                Diagnostic::error("it is a VoiceContract already", "use it as it is").with_code("already-a-contract")
            }
            Some(data) if dialect.is_some() || Dialect::is_efeonce(source) => {
                return efeonce::import(data, source.body()).map(Self::One).map_err(|error| vec![error]);
            }
            Some(_) => Diagnostic::error(
                "its frontmatter is not in a format that can be imported",
                "if it is an Efeonce brand file, name that format",
            ).with_code("unknown-frontmatter"),
            None if is_json => {
                Diagnostic::error("it is JSON, which no brand file is", "name no format").with_code("json-as-brand-file")
            }
            None => Diagnostic::error(
                "it is neither JSON nor Markdown with frontmatter",
                "a profile starts with `{` or `[`, and a brand file with `---`; plain Markdown is a contract as it is",
            ).with_code("unknown-format"),
        };
        // A warning may say why the frontmatter was missed.
        diagnostics.push(refusal);
        Err(diagnostics)
    }
}

impl Dialect {
    /// One sign alone may be a slip in a contract, so it takes two.
    pub fn is_efeonce(source: &Source) -> bool {
        source.data().filter(|data| data.get("voice_spec").is_none()).is_some_and(|data| {
            let lists = ["beliefs", "audiences", "surfaces", "tones"]
                .map(|key| !data.items(key).is_empty());
            let keys = [
                ("language", "primary"),
                ("personality", "traits"),
                ("lexicon", "protected_terms"),
            ]
            .map(|(section, key)| data.map(section).is_some_and(|it| it.get(key).is_some()));
            lists.into_iter().chain(keys).filter(|it| *it).count() >= 2
        })
    }
}
