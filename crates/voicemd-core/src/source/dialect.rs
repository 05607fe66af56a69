//! Where the reference's YAML 1.1 reader and our YAML 1.2 parser part ways, and what syntax errors
//! mean to an author.
//!
//! The aim is that no frontmatter is read two ways: the same value, or a refusal.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Options, ScalarStyle, ScanError};
use voicemd_text::conflict_marker;

use crate::limits::MAX_YAML_DEPTH;

/// Each repair parses the frontmatter again.
const MAX_REPAIRS: usize = 64;
const LINE_SEPARATORS: [char; 2] = ['\u{2028}', '\u{2029}'];

pub(super) fn options() -> Options {
    granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        bom_inside_document_as_content: true,
        emit_anchor_events: true,
        flow_nesting_limit: MAX_YAML_DEPTH + 1,
        block_nesting_limit: MAX_YAML_DEPTH + 1,
    }
}

/// The first character that may not stand in YAML unescaped: its offset, the cause and the cure.
pub(super) fn forbidden_character(yaml: &str) -> Option<(usize, String, String)> {
    let forbidden = |c: char| match c {
        '\t' | '\n' | '\u{85}' => false,
        '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    // The parser would skip a byte-order mark after blank lines, where the reference keeps it.
    let blank = yaml.len() - yaml.trim_start_matches(['\n', '\u{85}', ' ']).len();
    let is_late_mark = |offset, c| c == '\u{feff}' && offset == blank && offset > 0;
    let (offset, found) =
        yaml.char_indices().find(|(at, c)| forbidden(*c) || is_late_mark(*at, *c))?;
    let code = u32::from(found);
    Some((
        offset,
        format!("the character U+{code:04X} is not allowed here"),
        format!("delete it, or write `\\u{code:04X}` inside double quotes"),
    ))
}

/// YAML 1.1 reads U+0085 as a line end.
pub(super) fn prepare(yaml: &str) -> Cow<'_, str> {
    if yaml.contains('\u{85}') { yaml.replace('\u{85}', "\n").into() } else { yaml.into() }
}

/// Rewrites a slip that the reference forgives into the YAML 1.2 for the value that it reads there.
pub(super) fn repair(yaml: &str, error: &ScanError, repairs: &mut usize) -> Option<String> {
    *repairs += 1;
    let (before, rest) = yaml.split_at_checked(error.marker().byte_offset()?)?;
    let (insert, rest) = match error.kind() {
        _ if *repairs > MAX_REPAIRS => return None,
        // `"text"# comment`
        ErrorKind::CommentNotSeparated
            if before.ends_with(['"', '\'', ']', '}', '[', '{', ',']) =>
        {
            (" #", rest.strip_prefix('#')?)
        }
        // `{key:[item]}`
        ErrorKind::FlowMappingValueAdjacentCollection => (": ", rest.strip_prefix(':')?),
        // `[-, +]`
        ErrorKind::PlainScalarStartsWithDashFlowIndicator => ("'-'", rest.strip_prefix('-')?),
        _ => return None,
    };
    Some(format!("{before}{insert}{rest}"))
}

/// A scalar, as it stands in the text and as the parser read it.
pub(super) struct Scalar<'a> {
    pub(super) written: &'a str,
    pub(super) text: &'a str,
    pub(super) style: ScalarStyle,
    pub(super) is_key: bool,
    /// Inside `[ ]` or `{ }`.
    pub(super) is_in_flow: bool,
}

impl Scalar<'_> {
    /// If it must be refused although it parsed: the code, the cause and the cure.
    pub(super) fn fault(&self) -> Option<(&'static str, &'static str, &'static str)> {
        Some(match self.style {
            ScalarStyle::Plain { implicit: true, .. } if self.is_key => {
                ("missing-key", "this value has no key", "write one before the colon")
            }
            ScalarStyle::Plain { .. } if self.text == "<<" => (
                "merge-key",
                "YAML merge keys (`<<`) are not allowed",
                "write the keys out, or share them through `extends`",
            ),
            ScalarStyle::Plain { .. }
                if self.is_in_flow && (self.text.contains('?') || self.text.starts_with(':')) =>
            {
                (
                    "ambiguous-scalar",
                    "YAML readers disagree on a bare `?` or a leading `:` inside brackets or braces",
                    "put this text in quotes",
                )
            }
            ScalarStyle::DoubleQuoted { .. } if has_surrogate_escape(self.written) => (
                "surrogate-escape",
                "UTF-16 surrogate escapes are not allowed",
                "write the character itself, or use `\\U` with eight digits",
            ),
            _ => return None,
        })
    }

    pub(super) fn is_quoted(&self) -> bool {
        matches!(self.style, ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. })
    }
}

/// The offset of a line separator that would be read two ways, with the cause and the cure.
///
/// YAML 1.1 ends a line at one, even in a comment. Only between other text, inside one of the
/// `quoted` ranges, does that change nothing.
pub(super) fn stray_separator(
    yaml: &str,
    quoted: &[Range<usize>],
) -> Option<(usize, &'static str, &'static str)> {
    let is_harmless = |offset: usize, length: usize| {
        let range = quoted.get(quoted.partition_point(|range| range.end <= offset));
        range.is_some_and(|range| range.contains(&offset))
            && !yaml[..offset].ends_with([' ', '\t', '\n', '\\'])
            && !yaml[offset + length..].starts_with([' ', '\t', '\n'])
    };
    let (offset, _) =
        yaml.match_indices(LINE_SEPARATORS).find(|(at, it)| !is_harmless(*at, it.len()))?;
    Some((
        offset,
        "here is an invisible line separator, which YAML readers disagree on",
        "delete it, or write `\\u2028` inside double quotes",
    ))
}

fn has_surrogate_escape(written: &str) -> bool {
    let mut rest = written;
    while let Some((_, escape)) = rest.split_once('\\') {
        let code =
            escape.strip_prefix('u').and_then(|hex| u16::from_str_radix(hex.get(..4)?, 16).ok());
        if code.is_some_and(|code| (0xd800..0xe000).contains(&code)) {
            return true;
        }
        rest = escape.strip_prefix('\\').unwrap_or(escape);
    }
    false
}

/// The code, the cause and the cure of a syntax error.
pub(super) fn explain(yaml: &str, error: &ScanError) -> (&'static str, String, &'static str) {
    use ErrorKind::*;
    let line = yaml.split('\n').nth(error.marker().line().saturating_sub(1)).unwrap_or_default();
    let help = match error.kind() {
        _ if conflict_marker(yaml).is_some() => {
            "the file has a merge conflict: keep one side, and delete the markers"
        }
        _ if yaml.contains(LINE_SEPARATORS) => {
            "delete the invisible line separator (U+2028 or U+2029) in it"
        }
        RecursionLimitExceeded => {
            return (
                "nested-too-deep",
                format!("values are nested more than {MAX_YAML_DEPTH} deep"),
                "flatten them",
            );
        }
        _ if yaml.split('\n').any(|line| line != "---" && line.trim() == "---") => {
            "a `---` line has a space beside it, so it does not close the frontmatter"
        }
        _ if yaml.contains(":\u{a0}") || yaml.contains("\n\u{a0}") || yaml.contains("-\u{a0}") => {
            "a no-break space stands after a colon or a dash, or indents a line: type a plain one"
        }
        TabNotAllowed
        | TabInBlockIndentation
        | TabInIndentation
        | TabInPlainScalar
        | TabAtBlockScalarStart => "indent with spaces, not tabs",
        _ if line.contains(['“', '”', '‘', '’']) => {
            "curly quotes do not quote in YAML: use straight ones, \" or '"
        }
        UnknownQuotedScalarEscape | InvalidQuotedScalarHexEscape => {
            "inside double quotes, write a backslash as `\\\\`; or use single quotes"
        }
        InvalidLowSurrogateHexEscape
        | InvalidLowSurrogate
        | MissingLowSurrogate
        | UnpairedLowSurrogate
        | InvalidUnicodeEscape => "write the character itself",
        UnclosedQuotedScalar => "close the quote",
        InvalidTrailingSingleQuotedScalar | InvalidTrailingDoubleQuotedScalar => {
            "quote the whole value; inside single quotes, write an apostrophe twice"
        }
        UnclosedFlowCollection { .. }
        | MismatchedFlowCollectionEnd { .. }
        | UnexpectedEofFlowSequence
        | UnexpectedEofFlowMapping
        | ExpectedFlowSequenceSeparator
        | ExpectedFlowMappingSeparator => "close each `[` and `{`, and put a comma between items",
        MappingValueNotAllowed | InvalidColonPlacement => {
            "put a text that contains `: ` in quotes; if this is a key, line it up with its siblings"
        }
        UnknownAnchor | MissingAnchorOrAliasName | UnexpectedCharacter { .. } => {
            "put a text that starts with `*`, `&`, `@`, `%` or a backtick in quotes"
        }
        SimpleKeyExpected => "write it as `key: value`, with a space after the colon",
        _ => "line this up with its siblings, and put a text with punctuation in quotes",
    };
    ("yaml-syntax", format!("this is not valid YAML: {}", error.kind()), help)
}
