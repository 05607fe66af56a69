//! Collects statements, and keeps track of the frames that are open.

use std::ops::Range;

use super::marks::Span;
use super::{Link, Role, Statement, Statements, sentences};

const DEEPEST: usize = 64;

/// What ends a frame.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Until {
    /// This offset in the text.
    Offset(usize),
    /// A heading at this level or above.
    Heading(usize),
    /// A block that is indented no further than this.
    Outdent(usize),
    /// A paragraph at this indentation or less: the end of the list that it introduces.
    Paragraph(usize),
    /// The next lead-in, or a line across the page.
    LeadIn,
    /// The end of a table's row.
    Row,
    /// The end of a table's cell.
    Cell,
    /// The end of a list whose bullets Markdown does not know.
    TypedList,
    /// The end of a fence.
    Fence,
    /// The next label, or the end of the block.
    Label,
}

pub(super) struct Builder<'a> {
    text: &'a str,
    pub(super) statements: Statements,
    /// The lines that statements are being read from.
    pub(super) lines: Range<u32>,
    /// The number of the paragraph, item or row that they are in.
    pub(super) block: usize,
    /// Each open frame's link, the outermost first.
    open: Vec<(usize, Until)>,
    /// Those that have not started yet, the next one last.
    waiting: Vec<Span>,
    /// An offset in the text, and its line.
    counted: (usize, u32),
}

impl<'a> Builder<'a> {
    pub(super) fn new(text: &'a str, mut spans: Vec<Span>) -> Self {
        spans.reverse();
        let (statements, lines, open, counted) = Default::default();
        Self { text, statements, lines, block: 0, open, waiting: spans, counted }
    }

    /// Adds a statement in the current scope and gives its index, unless it is empty.
    pub(super) fn add(&mut self, text: &str, role: Role) -> Option<usize> {
        let key = sentences::key(text);
        if key.is_empty() {
            return None;
        }
        self.statements.all.push(Statement {
            text: text.to_owned(),
            key,
            role,
            lines: self.lines.clone(),
            block: self.block,
            scope: self.open.last().map(|(link, _)| *link),
            is_step: false,
            is_frame: false,
        });
        Some(self.statements.all.len() - 1)
    }

    /// Adds a statement that frames those after it.
    pub(super) fn add_frame(&mut self, text: &str, role: Role, until: Until) {
        let frame = self.add(text, role);
        self.enter(frame, until);
    }

    /// Puts what follows in the scope of these statements.
    pub(super) fn enter(&mut self, frames: impl IntoIterator<Item = usize>, until: Until) {
        for frame in frames {
            if self.open.len() == DEEPEST {
                self.statements.is_too_deep = true;
                return;
            }
            self.statements.all[frame].is_frame = true;
            self.statements
                .links
                .push(Link { frame, outer: self.open.last().map(|(link, _)| *link) });
            self.open.push((self.statements.links.len() - 1, until));
        }
    }

    /// Closes each frame that `has_ended`.
    pub(super) fn leave(&mut self, has_ended: impl Fn(Until) -> bool) {
        if let Some(first) = self.open.iter().position(|(_, until)| has_ended(*until)) {
            self.leave_from(first, |until| !has_ended(until));
        }
    }

    /// Closes the frames from this depth inwards, but for those that are `kept`.
    fn leave_from(&mut self, depth: usize, is_kept: impl Fn(Until) -> bool) {
        for (link, until) in self.open.split_off(depth) {
            if is_kept(until) {
                self.enter([self.statements.links[link].frame], until);
            }
        }
    }

    /// Closes what a heading ends. Inside a tag or a comment, that is nothing around the tag.
    pub(super) fn leave_section(&mut self, level: usize) {
        let has_ended = |(_, until): &mut (usize, Until)| match *until {
            Until::Heading(own) => own >= level,
            Until::Offset(_) => false,
            _ => true,
        };
        while self.open.pop_if(has_ended).is_some() {}
    }

    /// Opens and closes the spans up to this offset.
    pub(super) fn advance(&mut self, offset: usize) {
        while let Some(span) = self.waiting.pop_if(|span| span.opening.start <= offset) {
            self.leave_spans(span.opening.start);
            let (from, line) = self.counted;
            let passed = self.text[from..span.opening.start].matches('\n').count();
            self.counted = (span.opening.start, line + passed as u32);
            let block = std::mem::replace(&mut self.lines, self.counted.1..self.counted.1 + 1);
            self.add_frame(&span.name, span.role, Until::Offset(span.closing.start));
            self.lines = block;
        }
        self.leave_spans(offset);
    }

    /// A span takes along what was opened inside it.
    fn leave_spans(&mut self, offset: usize) {
        let has_ended = |until: Until| matches!(until, Until::Offset(end) if end <= offset);
        if let Some(first) = self.open.iter().position(|(_, until)| has_ended(*until)) {
            self.leave_from(first, |until| matches!(until, Until::Offset(end) if end > offset));
        }
    }

    /// The span that starts next.
    pub(super) fn next_span(&self) -> Option<&Span> {
        self.waiting.last()
    }

    /// Whether this is inside a comment or a strike-through.
    pub(super) fn is_dead(&self) -> bool {
        let Statements { all, links, .. } = &self.statements;
        self.open.iter().any(|(link, _)| all[links[*link].frame].role.is_dead())
    }
}
