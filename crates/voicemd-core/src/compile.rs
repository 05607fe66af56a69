//! Renders a context for a model or a program (specification, section 12).
//!
//! Every byte of these outputs is wire format: users cache and compare them.

mod ascii;
mod canonical;
mod payload;
mod prompt;

pub use prompt::Prompt;

use crate::limits::MIN_PROMPT_CHARS;
use crate::{Context, Diagnostic, Error, Sha256};

/// What [`Context::compile`] produces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Instructions for a model.
    #[default]
    Prompt,
    /// The prompt, transliterated to ASCII.
    Ascii,
    /// The selected data and the bodies, indented.
    Json,
    /// The same as RFC 8785 canonical JSON.
    CanonicalJson,
    /// The SHA-256 of the canonical JSON.
    Sha256,
}

impl Format {
    /// The names that the reference has for the formats.
    pub const NAMES: [&str; 7] =
        ["prompt", "json", "canonical-json", "sha256", "ascii", "nemotron", "nemotron-ascii"];

    /// The format with one of those names.
    pub fn named(name: &str) -> Option<Self> {
        let index = Self::NAMES.iter().position(|it| *it == name)?;
        Some(
            *[Self::Prompt, Self::Json, Self::CanonicalJson, Self::Sha256]
                .get(index)
                .unwrap_or(&Self::Ascii),
        )
    }
}

/// How to compile.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// The kind of output.
    pub format: Format,
    /// A shorter prompt of `key=value` lines.
    pub compact: bool,
    /// Cut the prompt at this many characters, instead of at `runtime.max_prompt_chars`.
    pub max_chars: Option<usize>,
    /// Name the source files in the prompt or the JSON.
    pub provenance: bool,
}

impl Context {
    /// The default prompt, within the contract's own budget.
    pub fn prompt(&self) -> String {
        self.budgeted_prompt().into_sent()
    }

    /// The default prompt, both whole and as the contract's own budget leaves it.
    #[doc(hidden)]
    pub fn budgeted_prompt(&self) -> Prompt {
        prompt::render(self, &CompileOptions::default())
    }

    /// The SHA-256 of the canonical JSON. It fails on an integer that JSON readers would round.
    pub fn sha256(&self) -> Result<Sha256, Error> {
        Ok(Sha256::of(canonical::render(self)?))
    }

    /// The context in the given form, without a final line end.
    pub fn compile(&self, options: &CompileOptions) -> Result<String, Error> {
        if options.max_chars.is_some_and(|most| most < MIN_PROMPT_CHARS) {
            return Err(Error::from(
                Diagnostic::error(
                    format!("a prompt budget must be at least {MIN_PROMPT_CHARS} characters"),
                    "raise the budget",
                )
                .with_code("budget-too-small"),
            ));
        }
        Ok(match options.format {
            Format::Prompt | Format::Ascii => prompt::render(self, options).into_sent(),
            Format::Json => payload::render(self, options.provenance),
            Format::CanonicalJson => canonical::render(self)?,
            Format::Sha256 => self.sha256()?.to_string(),
        })
    }
}
