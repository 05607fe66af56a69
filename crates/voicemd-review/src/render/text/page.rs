//! Writes styled text within a width. All text passes through here, and is made printable.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::prose::words::is_unspaced;
use crate::render::printable;

pub(super) const PLAIN: Style = Style::new();
pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const RED: Style = AnsiColor::Red.on_default();
pub(super) const GREEN: Style = AnsiColor::Green.on_default();
pub(super) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(super) const CYAN: Style = AnsiColor::Cyan.on_default();

pub(super) type Span<'a> = (Style, &'a str);

pub(super) struct Page<'a> {
    out: &'a mut dyn Write,
    pub(super) width: usize,
    color: bool,
}

/// A stretch of one style that a line does not break inside.
struct Atom<'a> {
    style: Style,
    text: &'a str,
    may_break_before: bool,
}

impl<'a> Page<'a> {
    pub(super) fn new(out: &'a mut dyn Write, width: usize, color: bool) -> Self {
        Self { out, width, color }
    }

    pub(super) fn blank(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// Writes a command on one line however long it is, so that it can be pasted.
    pub(super) fn unbroken(&mut self, text: &str) -> io::Result<()> {
        self.line(&[(PLAIN, &printable(text))])
    }

    /// Writes `spans` after `lead`, and indents the lines that they spill onto as far.
    pub(super) fn hang(&mut self, lead: Span<'_>, spans: &[Span<'_>]) -> io::Result<()> {
        self.wrap(lead, (PLAIN, &" ".repeat(lead.1.width())), spans)
    }

    /// Writes `spans` after `lead`, and starts each further line with `margin`.
    pub(super) fn wrap(
        &mut self,
        lead: Span<'_>,
        margin: Span<'_>,
        spans: &[Span<'_>],
    ) -> io::Result<()> {
        let texts: Vec<_> = spans.iter().map(|(style, text)| (*style, printable(text))).collect();
        let room = self.width.saturating_sub(lead.1.width().max(margin.1.width())).max(16);
        let atoms = atoms(texts.iter().map(|(style, text)| (*style, &**text)), room);

        let mut line = vec![lead];
        let mut used = 0;
        for word in atoms.chunk_by(|_, next| !next.may_break_before) {
            let width =
                |atoms: &[Atom<'_>]| atoms.iter().map(|atom| atom.text.width()).sum::<usize>();
            // Only a word that is wider than the line is broken between its styles.
            for part in word.chunks(if width(word) > room { 1 } else { word.len() }) {
                let gap = part
                    .last()
                    .map_or(0, |atom| atom.text.len() - atom.text.trim_end_matches(' ').len());
                if used > 0 && used + width(part) - gap > room {
                    self.line(&std::mem::replace(&mut line, vec![margin]))?;
                    used = 0;
                }
                line.extend(part.iter().map(|atom| (atom.style, atom.text)));
                used += width(part);
            }
        }
        self.line(&line)
    }

    fn line(&mut self, spans: &[Span<'_>]) -> io::Result<()> {
        let end = spans.iter().rposition(|(_, text)| !text.trim_end_matches(' ').is_empty());
        let spans = &spans[..end.map_or(0, |last| last + 1)];
        let mut runs = spans.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(run) = runs.next() {
            let text: String = run.iter().map(|(_, text)| *text).collect();
            let text = if runs.peek().is_none() { text.trim_end_matches(' ') } else { &text };
            let style = if self.color { run[0].0 } else { PLAIN };
            write!(self.out, "{style}{text}{style:#}")?;
        }
        self.blank()
    }
}

/// The lines of `text`, made printable and no wider than `width`.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut bytes = Vec::new();
    let mut page = Page::new(&mut bytes, width, false);
    text.lines().for_each(|line| _ = page.hang((PLAIN, ""), &[(PLAIN, line)]));
    String::from_utf8_lossy(&bytes).lines().map(str::to_owned).collect()
}

/// Cuts after spaces and between ideographs, and wherever a word would not fit in `room`.
fn atoms<'t>(spans: impl Iterator<Item = Span<'t>>, room: usize) -> Vec<Atom<'t>> {
    let mut atoms = Vec::new();
    let mut previous = "";
    for (style, text) in spans {
        let (mut start, mut width, mut may_break_before) = (0, 0, false);
        for (offset, grapheme) in text.grapheme_indices(true) {
            let is_letter =
                |text: &str| text.starts_with(|c: char| is_unspaced(c) && c.is_alphabetic());
            let is_break = grapheme != " "
                && (previous == " "
                    || previous.starts_with(is_unspaced) && is_letter(grapheme)
                    || width + grapheme.width() > room);
            if is_break {
                atoms.extend((offset > start).then(|| Atom {
                    style,
                    text: &text[start..offset],
                    may_break_before,
                }));
                (start, width, may_break_before) = (offset, 0, true);
            }
            width += grapheme.width();
            previous = grapheme;
        }
        atoms.extend((text.len() > start).then(|| Atom {
            style,
            text: &text[start..],
            may_break_before,
        }));
    }
    atoms
}
