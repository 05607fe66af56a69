//! Writes styled text within a width. All text passes through here, and is made printable.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::{Word, break_words};
use textwrap::wrap_algorithms::wrap_first_fit;
use unicode_width::UnicodeWidthStr;

use crate::{is_unspaced, printable};

/// No style.
pub const PLAIN: Style = Style::new();
/// For titles.
pub const BOLD: Style = Style::new().bold();
/// For labels and asides.
pub const DIM: Style = Style::new().dimmed();
/// For what is removed, or fails.
pub const RED: Style = AnsiColor::Red.on_default();
/// For what is added, or passes.
pub const GREEN: Style = AnsiColor::Green.on_default();
/// For what deserves a look.
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
/// For places and ids.
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// A stretch of text in one style.
pub type Span<'a> = (Style, &'a str);

/// Where styled text goes.
pub struct Page<'a> {
    out: &'a mut dyn Write,
    /// The columns to wrap at.
    pub width: usize,
    color: bool,
}

impl<'a> Page<'a> {
    /// A page that drops the styles unless it has `color`.
    pub fn new(out: &'a mut dyn Write, width: usize, color: bool) -> Self {
        Self { out, width, color }
    }

    /// Writes an empty line.
    pub fn blank(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// Writes a command on one line however long it is, so that it can be pasted.
    pub fn unbroken(&mut self, text: &str) -> io::Result<()> {
        self.line(&[(PLAIN, &printable(text))])
    }

    /// Writes `spans` after `lead`, and indents the lines that they spill onto as far.
    pub fn hang(&mut self, lead: Span<'_>, spans: &[Span<'_>]) -> io::Result<()> {
        self.wrap(lead, (PLAIN, &" ".repeat(lead.1.width())), spans)
    }

    /// Writes `spans` after `lead`, and starts each further line with `margin`.
    pub fn wrap(&mut self, lead: Span<'_>, margin: Span<'_>, spans: &[Span<'_>]) -> io::Result<()> {
        let texts: Vec<_> = spans.iter().map(|(style, text)| (*style, printable(text))).collect();
        let whole: String = texts.iter().map(|(_, text)| &**text).collect();
        let room = self.width.saturating_sub(lead.1.width().max(margin.1.width())).max(16);
        let words = break_words(words(&whole), room);

        // The lines were found in the plain text, and each now takes its bytes from the styled spans.
        let mut unwritten: Vec<Span<'_>> =
            texts.iter().rev().map(|(style, text)| (*style, &**text)).collect();
        for (index, words) in wrap_first_fit(&words, &[room as f64]).into_iter().enumerate() {
            let mut line = vec![if index == 0 { lead } else { margin }];
            let mut bytes: usize =
                words.iter().map(|word| word.len() + word.whitespace.len()).sum();
            while bytes > 0
                && let Some((style, text)) = unwritten.pop()
            {
                let (taken, rest) = text.split_at(bytes.min(text.len()));
                bytes -= taken.len();
                line.extend((!taken.is_empty()).then_some((style, taken)));
                unwritten.extend((!rest.is_empty()).then_some((style, rest)));
            }
            self.line(&line)?;
        }
        Ok(())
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

/// Cuts after spaces, and between ideographs but never before their punctuation.
fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let may_break = |(before, (offset, after)): (char, (usize, char))| {
        let is_ideographic = is_unspaced(before) && is_unspaced(after) && after.is_alphabetic();
        (before == ' ' && after != ' ' || is_ideographic).then_some(offset)
    };
    let ends = text.chars().zip(text.char_indices().skip(1)).filter_map(may_break);
    ends.chain([text.len()])
        .scan(0, |start, end| Some(Word::from(&text[std::mem::replace(start, end)..end])))
}
