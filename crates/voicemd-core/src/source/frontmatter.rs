//! Finds the frontmatter and the body in a source's text.

use std::ops::Range;

use super::{SourceId, origin_at};
use crate::diagnostic::Problem;
use crate::text::{is_body_space, trim_body};

pub(super) const OPENING: &str = "---\n";

/// Byte ranges in the text. Either may be empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Parts {
    pub(super) yaml: Range<usize>,
    pub(super) body: Range<usize>,
}

pub(super) fn split(text: &str, source: SourceId, problems: &mut Vec<Problem>) -> Parts {
    let at = |offset| origin_at(source, text, 1, offset);
    if let Some(offset) = whole_conflict(text) {
        problems.push(Problem::warning(
            "merge-conflict",
            at(offset),
            "this looks like a merge conflict, and would reach the model as it stands",
            "keep one side, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines",
        ));
    }
    if text.starts_with("version https://git-lfs.github.com/spec/") {
        let message = "this is a Git LFS pointer, not the file that it stands for";
        problems.push(Problem::warning(
            "lfs-pointer",
            at(0),
            message,
            "fetch the file from Git LFS",
        ));
    }
    let parts = |yaml, body_start| Parts { yaml, body: body(text, body_start) };

    if !text.starts_with(OPENING) {
        if let Some((offset, cure)) = failed_opening(text) {
            problems.push(Problem::warning(
                "frontmatter-not-opened",
                at(offset),
                "this does not open frontmatter, so the whole file is plain prose and none of its \
                 settings apply",
                cure,
            ));
        }
        return parts(0..0, 0);
    }

    // The search starts on the opening's own line end, which finds empty frontmatter too.
    let from = OPENING.len() - 1;
    let closing = (text[from..].find("\n---\n").map(|index| from + index))
        .or_else(|| text.strip_suffix("\n---").map(str::len));
    if let Some(end) = closing {
        return parts(OPENING.len().min(end)..end, text.len().min(end + "\n---\n".len()));
    }

    let near_miss = lines(text).skip(1).find(|(_, line)| is_dashes(line));
    problems.push(match near_miss {
        Some((offset, _)) => Problem::error(
            "frontmatter-not-closed",
            at(offset),
            "the frontmatter is never closed: this line is not exactly `---`",
            "make it three hyphens, with no space before or after",
        ),
        None => Problem::error(
            "frontmatter-not-closed",
            at(0),
            "the frontmatter that opens here is never closed",
            "add a line `---` after the last setting",
        ),
    });
    match near_miss {
        Some((offset, line)) => {
            parts(OPENING.len().min(offset - 1)..offset - 1, offset + line.len())
        }
        None => parts(OPENING.len()..text.len(), text.len()),
    }
}

/// All from `start` on, trimmed.
pub(super) fn body(text: &str, start: usize) -> Range<usize> {
    let rest = &text[start..];
    let start = text.len() - rest.trim_start_matches(is_body_space).len();
    start..start + trim_body(rest).len()
}

/// Where a file seems to try for frontmatter and miss, and what to do about it.
fn failed_opening(text: &str) -> Option<(usize, &'static str)> {
    let mut filled = lines(text).filter(|(_, line)| !line.trim().is_empty());
    let (offset, first) = filled.next()?;
    if first.starts_with("voice_spec:") {
        return Some((offset, "add a line `---` above it, as the first line of the file"));
    }
    let (_, next) = filled.find(|(_, line)| !line.trim_start().starts_with('#'))?;
    let is_key = |key: &str| key.chars().all(|c| c.is_alphanumeric() || "_-\"'".contains(c));
    let has_settings = next.split_once(':').is_some_and(|(key, _)| is_key(key.trim()));
    let cure = match offset {
        0 => "make the first line exactly `---`, with no space before or after",
        _ => "delete the blank lines above it: `---` must be the first line",
    };
    (is_dashes(first) && has_settings).then_some((offset, cure))
}

fn is_dashes(line: &str) -> bool {
    let line =
        line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}'));
    !matches!(line, "" | "-") && line.chars().all(|c| matches!(c, '-' | '–' | '—'))
}

/// Where a conflict starts, if it also ends: prose may well mention one marker.
fn whole_conflict(text: &str) -> Option<usize> {
    let end = memchr::memmem::find(text.as_bytes(), b"\n>>>>>>> ")?;
    voicemd_text::conflict_marker(&text[..end])
}

/// Each line with its byte offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split('\n').scan(0, |next, line| {
        let offset = std::mem::replace(next, *next + line.len() + 1);
        Some((offset, line))
    })
}
