//! Shows a piece of text that came, went or was reworded.

use std::io;

use anstyle::Style;
use voicemd_diff::markdown::unwrapped;
use voicemd_diff::words::{self, Piece};
use voicemd_text::page::{DIM, GREEN, PLAIN, Page, RED};

/// How many characters of unchanged text stay in view on each side of an edit.
const CONTEXT: usize = 60;
/// A rewording that keeps less than this, in percent, reads better as two texts.
const KEPT_AT_LEAST: usize = 35;

#[derive(Clone, Copy)]
pub(super) enum Sign {
    Removed,
    Added,
    Unchanged,
}

impl Sign {
    fn margin(self) -> (Style, &'static str) {
        match self {
            Self::Removed => (RED, "  - "),
            Self::Added => (GREEN, "  + "),
            Self::Unchanged => (PLAIN, "    "),
        }
    }
}

/// Each line of `text`, as it is.
pub(super) fn lines(page: &mut Page<'_>, sign: Sign, text: &str) -> io::Result<()> {
    let margin = sign.margin();
    text.split('\n').try_for_each(|line| page.hang(margin, &[(margin.0, line)]))
}

/// Markdown, wrapped afresh to the page.
pub(super) fn markdown(page: &mut Page<'_>, sign: Sign, text: &str) -> io::Result<()> {
    lines(page, sign, &unwrapped(text))
}

/// One text with `[-old-]` and `{+new+}` marked, or the two apart if they have little in common.
pub(super) fn reworded(page: &mut Page<'_>, old: &str, new: &str) -> io::Result<()> {
    let pieces = words::compare(old, new);
    let kept: usize =
        pieces.iter().map(|piece| if let Piece::Kept(text) = piece { text.len() } else { 0 }).sum();
    if pieces.len() < 2 || kept * 100 < KEPT_AT_LEAST * old.len().min(new.len()) {
        lines(page, Sign::Removed, old)?;
        return lines(page, Sign::Added, new);
    }

    let mut spans: Vec<(Style, &str)> = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match *piece {
            Piece::Kept(text) => {
                let after_edit = if index == 0 { 0 } else { word_boundary(text, CONTEXT) };
                let rest = text.chars().count().saturating_sub(CONTEXT);
                let before_edit =
                    if index + 1 == pieces.len() { text.len() } else { word_boundary(text, rest) };
                if before_edit > after_edit + CONTEXT / 2 {
                    spans.extend([
                        (PLAIN, &text[..after_edit]),
                        (DIM, "… "),
                        (PLAIN, &text[before_edit..]),
                    ]);
                } else {
                    spans.push((PLAIN, text));
                }
            }
            Piece::Swapped { old, new } => {
                // A space that both sides have belongs to neither.
                let is_spaced = [old, new].iter().all(|it| it.is_empty() || it.starts_with(' '));
                spans.push((PLAIN, if is_spaced { " " } else { "" }));
                for (style, open, text, close) in [(RED, "[-", old, "-]"), (GREEN, "{+", new, "+}")]
                {
                    if !text.is_empty() {
                        spans.extend(
                            [open, &text[usize::from(is_spaced)..], close].map(|it| (style, it)),
                        );
                    }
                }
            }
        }
    }

    let mut line = Vec::new();
    let margin = (DIM, "  ~ ");
    for (style, text) in spans {
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                page.hang(margin, &std::mem::take(&mut line))?;
            }
            line.push((style, part));
        }
    }
    page.hang(margin, &line)
}

/// The offset of the first word that starts at or after so many characters.
fn word_boundary(text: &str, characters: usize) -> usize {
    let mut rest = text.char_indices().skip(characters.saturating_sub(1));
    let found = rest.find(|(_, c)| c.is_whitespace() || voicemd_text::is_unspaced(*c));
    if characters == 0 { 0 } else { found.map_or(text.len(), |(offset, c)| offset + c.len_utf8()) }
}
