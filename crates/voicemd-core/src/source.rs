//! One file: its text, its frontmatter and its Markdown body.

mod dialect;
mod document;
mod extent;
mod frontmatter;
mod ids;
mod scalar;
mod typography;
mod yaml;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use voicemd_text::{NotUtf8, decode, with_line_feeds};

use crate::diagnostic::Problem;
use crate::limits::{LoadLimits, MAX_QUOTED_BYTES};
use crate::value::SourceId;
use crate::{Content, Diagnostic, Location, Map, Node, Origin, Sha256, json};
pub use document::{ParsedData, Structure};
use frontmatter::Parts;

/// A VOICE.md, an override, or a file that one of them `extends`.
///
/// A broken file is still a source: it holds what could be read, and the reasons to refuse it.
#[derive(Debug)]
pub struct Source {
    pub(crate) id: SourceId,
    path: PathBuf,
    /// The size of the file as stored, which is what the limits count.
    pub(crate) size: usize,
    /// Without a byte-order mark, and with LF line ends. If the file is not UTF-8, this is what
    /// comes before the fault, and serves only to show its place.
    text: String,
    /// The hash of a file that is not UTF-8, which tells two such files apart.
    undecoded: Option<Sha256>,
    parts: Parts,
    /// For a document, the parts that it would have as a contract.
    foreign: Option<Parts>,
    /// What is wrong before the YAML is looked at.
    faults: Vec<Problem>,
    limits: LoadLimits,
    parsed: OnceLock<yaml::Parsed>,
    structure: OnceLock<Option<Structure>>,
    extents: OnceLock<extent::Extents>,
    repeated_ids: OnceLock<Vec<Problem>>,
    digest: OnceLock<Sha256>,
    body_as_json: OnceLock<String>,
}

impl Source {
    pub(crate) fn new(path: PathBuf, content: Content) -> Self {
        Self::within(path, content, LoadLimits::default())
    }

    pub(crate) fn within(path: PathBuf, content: Content, limits: LoadLimits) -> Self {
        Self::read(path, content, limits, frontmatter::split)
    }

    /// A text that is all Markdown, even if it starts like frontmatter.
    pub(crate) fn from_body(path: PathBuf, body: String) -> Self {
        Self::read(path, Content::Bytes(body.into()), LoadLimits::default(), |text, _, _| Parts {
            yaml: 0..0,
            body: frontmatter::body(text, 0),
        })
    }

    /// A file that is all YAML, under the rules and limits of frontmatter.
    pub fn from_yaml(path: PathBuf, content: Content) -> Self {
        Self::read(path, content, LoadLimits::default(), |text, _, _| Parts {
            yaml: 0..text.len(),
            body: 0..0,
        })
    }

    fn read(
        path: PathBuf,
        content: Content,
        limits: LoadLimits,
        split: fn(&str, SourceId, &mut Vec<Problem>) -> Parts,
    ) -> Self {
        let id = SourceId::of(&path);
        let mut faults = Vec::new();
        let mut undecoded = None;
        let (size, text) = match content {
            Content::Bytes(bytes) => match decode(&bytes) {
                Ok(text) => (bytes.len(), with_line_feeds(text)),
                Err(fault) => {
                    let before = with_line_feeds(fault.before);
                    let origin = origin_at(id, &before, 1, before.len());
                    faults.push(Problem::error(
                        NotUtf8::CODE,
                        origin,
                        fault.message("this file"),
                        NotUtf8::CURE,
                    ));
                    undecoded = Some(Sha256::of(&bytes));
                    (bytes.len(), before)
                }
            },
            Content::TooLarge(size) => {
                faults.push(Problem::error(
                    "source-too-large",
                    None,
                    format!(
                        "{} has {size} bytes; the limit is {}",
                        path.display(),
                        limits.source_bytes
                    ),
                    "shorten it, or split it and join the parts with `extends`",
                ));
                (0, String::new())
            }
        };
        let parts =
            if faults.is_empty() { split(&text, id, &mut faults) } else { Parts::default() };
        faults.extend(typography::decomposed(&text[parts.body.clone()]).map(|offset| {
            let (code, cause, cure) = typography::DECOMPOSED_IN_PROSE;
            Problem::warning(code, origin_at(id, &text, 1, parts.body.start + offset), cause, cure)
        }));
        Self {
            id,
            path,
            size,
            text,
            undecoded,
            parts,
            foreign: None,
            faults,
            limits,
            parsed: OnceLock::new(),
            structure: OnceLock::new(),
            extents: OnceLock::new(),
            repeated_ids: OnceLock::new(),
            digest: OnceLock::new(),
            body_as_json: OnceLock::new(),
        }
    }

    /// The file's path in its tree, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The Markdown after the frontmatter, trimmed. It may be empty. For a document, it is all the text.
    pub fn body(&self) -> &str {
        &self.text[self.parts.body.clone()]
    }

    /// The body as a JSON string. Every context that inherits it needs this for its hash.
    pub(crate) fn body_as_json(&self) -> &str {
        self.body_as_json.get_or_init(|| {
            let mut quoted = String::with_capacity(self.body().len() * 9 / 8 + 2);
            json::write_string(&mut quoted, self.body());
            quoted
        })
    }

    /// The line of the file on which the body starts.
    pub fn body_line(&self) -> u32 {
        let before = &self.text.as_bytes()[..self.parts.body.start];
        1 + memchr::memchr_iter(b'\n', before).count() as u32
    }

    /// The text between the two `---` lines, which starts on line 2.
    pub fn frontmatter(&self) -> &str {
        &self.text[self.parts.yaml.clone()]
    }

    /// The frontmatter's data, or `None` if its YAML is too broken to read.
    pub fn data(&self) -> Option<&Map> {
        self.parsed().data.as_ref()
    }

    /// Whether the two say the same, whatever their paths, line ends and byte-order marks.
    pub fn has_same_text(&self, other: &Self) -> bool {
        let same_fault = |(a, b): (&Problem, &Problem)| a.diagnostic == b.diagnostic;
        std::ptr::eq(self, other)
            || self.text == other.text
                && self.undecoded == other.undecoded
                && self.parts == other.parts
                && self.faults.len() == other.faults.len()
                && self.faults.iter().zip(&other.faults).all(same_fault)
    }

    /// Names this version of this file, as a key for what is worked out from it.
    #[doc(hidden)]
    pub fn digest(&self) -> Sha256 {
        let Self { path, text, faults, undecoded, parts, .. } = self;
        let all = || format!("{path:?} {} {undecoded:?} {parts:?} {text}", faults.len());
        *self.digest.get_or_init(|| Sha256::of(all()))
    }

    /// The `extends` value. Most sources have none, and are not parsed to find that out.
    pub(crate) fn extends(&self) -> Option<&Node> {
        // A backslash could spell the key with an escape.
        let yaml = self.frontmatter();
        if !yaml.contains("extends") && !yaml.contains('\\') {
            return None;
        }
        self.data()?.get("extends").filter(|node| !node.is_null())
    }

    /// Errors and warnings from reading this file alone.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.faults.iter().chain(&self.parsed().problems).map(|problem| self.place(problem.clone()))
    }

    /// An error at one of this file's values.
    pub fn error_at(
        &self,
        origin: Origin,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::error(message, help).at(self.locate(origin))
    }

    pub(crate) fn repeated_ids(&self) -> &[Problem] {
        self.repeated_ids.get_or_init(|| self.data().map(ids::repeated).unwrap_or_default())
    }

    pub(crate) fn start(&self) -> Origin {
        Origin { source: self.id, line: 1, column: 1 }
    }

    pub(crate) fn place(&self, problem: Problem) -> Diagnostic {
        let mut location = problem.origin.map(|origin| self.locate(origin));
        if let (Some(at), Some(key)) = (&mut location, &problem.key) {
            let end = at.text.char_indices().nth(at.column as usize - 1);
            let (before, rest) = at.text.split_at(end.map_or(at.text.len(), |(index, _)| index));
            if let Some(start) = before.rfind(&**key).filter(|_| !rest.starts_with(&**key)) {
                at.column = before[..start].chars().count() as u32 + 1;
                (at.end_line, at.end_column) = (at.line, at.column + key.chars().count() as u32);
            }
        }
        problem.diagnostic.at(location)
    }

    pub(crate) fn locate(&self, Origin { line, column, .. }: Origin) -> Location {
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
        let start = std::iter::once(0).chain(ends.map(|end| end + 1)).nth(line as usize - 1);
        let text = start.and_then(|start| self.text[start..].split('\n').next());
        let text = text.unwrap_or_default();
        let extents = self.extents.get_or_init(|| extent::of(self.frontmatter(), self.yaml_line()));
        // Where no key or value starts, the subject is a whole line, or one character within it.
        let otherwise = || match column {
            1 => (line, text.trim_end().chars().count() as u32 + 1),
            _ => (line, column + 1),
        };
        let (end_line, end_column) =
            extents.get(&(line, column)).copied().unwrap_or_else(otherwise);
        let text = if text.len() <= MAX_QUOTED_BYTES { text.to_owned() } else { String::new() };
        Location { path: self.path.clone(), line, column, end_line, end_column, text }
    }

    /// The line of the file on which the YAML starts.
    fn yaml_line(&self) -> u32 {
        if self.parts.yaml.start == 0 { 1 } else { 2 }
    }

    fn parsed(&self) -> &yaml::Parsed {
        self.parsed
            .get_or_init(|| yaml::parse(self.frontmatter(), self.id, self.yaml_line(), self.limits))
    }
}

/// The origin of the byte at `offset` in a text that starts on `first_line`.
fn origin_at(source: SourceId, text: &str, first_line: u32, offset: usize) -> Origin {
    let before = &text[..offset];
    let line_start = before.rfind('\n').map_or(0, |index| index + 1);
    Origin {
        source,
        line: first_line + before.matches('\n').count() as u32,
        column: before[line_start..].chars().count() as u32 + 1,
    }
}
