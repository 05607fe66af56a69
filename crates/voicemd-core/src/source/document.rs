//! A file in another tool's format. All its text is its body; only a review looks further inside.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::frontmatter::{self, Parts};
use super::{Source, yaml};
use crate::Node;
use crate::diagnostic::Problem;

/// The keys that only a contract is likely to have at the top of its frontmatter.
const CONTRACT_KEYS: [&str; 15] = [
    "extends",
    "activation",
    "authority",
    "identity",
    "response",
    "lexicon",
    "epistemics",
    "interaction",
    "formatting",
    "speech",
    "audiences",
    "surfaces",
    "tones",
    "profiles",
    "rules",
];

/// A body that is not all Markdown, taken apart.
#[derive(Debug)]
pub struct Structure {
    /// The part that is data: the frontmatter with its `---` lines, or all of a YAML or JSON file.
    pub text: String,
    /// The line of the file on which that starts.
    pub line: u32,
    /// What it says, if it can be read without loss.
    pub tree: Option<ParsedData>,
    /// The same file, with only the Markdown as its body.
    pub markdown: Arc<Source>,
}

/// YAML or JSON that belongs to another tool.
#[derive(Debug)]
pub struct ParsedData {
    /// A mapping or a list.
    pub root: Node,
    /// The words that are in no key and no value, after their lines: comments, and the names of anchors.
    pub comments: Vec<(u32, String)>,
}

impl Source {
    /// Whether its frontmatter is part of its body, and gives no settings.
    #[doc(hidden)]
    pub fn is_document(&self) -> bool {
        self.foreign.is_some()
    }

    /// Whether it is a contract by its name, or by `voice_spec` or `kind: VoiceContract`.
    #[doc(hidden)]
    pub fn claims_to_be_a_contract(&self) -> bool {
        let has_mark = || match self.data() {
            Some(data) => {
                data.get("voice_spec").is_some() || data.text("kind") == Some("VoiceContract")
            }
            None => self.written_settings().any(|(key, value)| {
                key == "voice_spec" || key == "kind" && value.contains("VoiceContract")
            }),
        };
        crate::candidates::is_candidate(&self.path) || has_mark()
    }

    /// The data and the Markdown in its body; `None` if that is all Markdown.
    #[doc(hidden)]
    pub fn structure(&self) -> Option<&Structure> {
        self.structure.get_or_init(|| self.take_apart()).as_ref()
    }

    pub(crate) fn opens_frontmatter(&self) -> bool {
        self.text.starts_with(frontmatter::OPENING)
    }

    /// A key of its frontmatter that a contract would act on.
    pub(crate) fn contract_key(&self) -> Option<&str> {
        self.written_settings().map(|(key, _)| key).find(|key| CONTRACT_KEYS.contains(key))
    }

    /// The same file, read as a document.
    pub(crate) fn to_document(&self) -> Self {
        if !self.opens_frontmatter() || self.undecoded.is_some() {
            return self.with_parts(self.parts.clone(), self.faults.clone());
        }
        let mut faults = self.faults.clone();
        faults.retain(|fault| !fault.diagnostic.is_error());
        if let Some(key) = self.contract_key().filter(|_| !self.is_data_file()) {
            faults.push(Problem::warning(
                "read-as-document",
                self.start(),
                format!(
                    "this file is no valid contract, so it is a document: `{key}` is only text"
                ),
                "if it is meant as a contract, add `voice_spec`, `kind` and `name`",
            ));
        }
        let parts = Parts { yaml: 0..0, body: frontmatter::body(&self.text, 0) };
        Self { foreign: Some(self.parts.clone()), ..self.with_parts(parts, faults) }
    }

    /// The unindented `key: value` lines of the frontmatter, which broken YAML has too.
    fn written_settings(&self) -> impl Iterator<Item = (&str, &str)> {
        let settings = self.frontmatter().lines().filter_map(|line| line.split_once(':'));
        settings.map(|(key, value)| (key.trim_end().trim_matches(['"', '\'']), value))
    }

    fn has_extension(&self, wanted: &str) -> bool {
        self.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
    }

    fn is_data_file(&self) -> bool {
        ["yaml", "yml", "json"].into_iter().any(|extension| self.has_extension(extension))
    }

    fn take_apart(&self) -> Option<Structure> {
        // A contract's body is Markdown, whatever the file is called.
        let is_all_body = self.is_document() || !self.opens_frontmatter();
        if self.is_data_file() && is_all_body && !self.body().is_empty() {
            // The indentation of the first line belongs to the YAML.
            let start = self.text[..self.parts.body.start].rfind('\n').map_or(0, |end| end + 1);
            let (text, line) = (&self.text[start..], self.body_line());
            let is_sound = !self.has_extension("json")
                || serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
            let tree = is_sound.then(|| yaml::parse_foreign(text, self.id, line)).flatten();
            return Some(self.cut(start..self.text.len(), line, tree));
        }
        let Parts { yaml, body } = self.foreign.clone()?;
        if self.text[yaml.end..].lines().find(|line| !line.is_empty()) == Some("---") {
            let tree = yaml::parse_foreign(&self.text[yaml], self.id, 2);
            return Some(self.cut(0..body.start, 1, tree));
        }
        // Nothing says where unclosed frontmatter ends, so the first blank line is taken for that.
        let blank_line = self.text.find("\n\n").filter(|_| yaml.end == self.text.len());
        Some(self.cut(0..blank_line.unwrap_or(body.start), 1, None))
    }

    fn cut(&self, data: Range<usize>, line: u32, tree: Option<ParsedData>) -> Structure {
        let parts = Parts { yaml: 0..0, body: frontmatter::body(&self.text, data.end) };
        let markdown = Arc::new(self.with_parts(parts, Vec::new()));
        Structure { text: self.text[data].trim_end().to_owned(), line, tree, markdown }
    }

    fn with_parts(&self, parts: Parts, faults: Vec<Problem>) -> Self {
        Self {
            limits: self.limits,
            id: self.id,
            path: self.path.clone(),
            size: self.size,
            text: self.text.clone(),
            undecoded: self.undecoded,
            parts,
            foreign: None,
            faults,
            parsed: OnceLock::new(),
            structure: OnceLock::new(),
            extents: OnceLock::new(),
            repeated_ids: OnceLock::new(),
            digest: OnceLock::new(),
            body_as_json: OnceLock::new(),
        }
    }
}
