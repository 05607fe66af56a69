//! Finds what encloses text without being Markdown: tags, template conditions, roles, comments and
//! strike-throughs.

use std::ops::Range;

use super::Role;

/// A stretch of text between two marks.
#[derive(Debug)]
pub(super) struct Span {
    pub(super) role: Role,
    /// The opening mark, in full.
    pub(super) name: String,
    pub(super) opening: Range<usize>,
    /// Empty where the span just ends.
    pub(super) closing: Range<usize>,
}

impl Span {
    pub(super) fn marks(&self) -> impl Iterator<Item = Range<usize>> {
        let marks = [self.opening.clone(), self.closing.clone()];
        marks.into_iter().filter(|mark| !mark.is_empty())
    }
}

/// Pairs of marks that enclose text which is no longer in force.
const DEAD: [(&str, &str, Role); 7] = [
    ("<!--", "-->", Role::Comment),
    ("{{!--", "--}}", Role::Comment),
    ("{{!", "}}", Role::Comment),
    ("{# ", "#}", Role::Comment),
    ("~~", "~~", Role::Strike),
    ("<del>", "</del>", Role::Strike),
    ("<s>", "</s>", Role::Strike),
];
const SPEAKERS: [&str; 5] = ["system", "developer", "user", "assistant", "tool"];
/// A longer tag or directive is plain text.
const LONGEST_MARK: usize = 400;
/// How far back a closing mark looks for its opening.
const DEEPEST: usize = 64;

enum Mark<'a> {
    /// With the word by which its closing mark knows it.
    Opens(Role, &'a str),
    Closes(Role, &'a str),
    /// Closes one branch of a condition, and opens the next.
    Else,
    Speaker,
}

/// The spans of a text, by where they start.
pub(super) fn spans(text: &str) -> Vec<Span> {
    let mut scan = Scan { text, spans: Vec::new(), open: Vec::new(), speakers: Vec::new() };
    let mut done = 0;
    // Once a closing mark is missing it is not looked for again, which keeps the scan linear.
    let mut may_close = [true; DEAD.len()];
    for start in memchr::memchr3_iter(b'<', b'{', b'~', text.as_bytes()) {
        let rest = &text[start..];
        if start < done || text[..start].ends_with(['`', '~', '\\']) || rest.starts_with("~~~") {
            continue;
        }
        if let Some(kind) = DEAD.iter().position(|(opening, ..)| rest.starts_with(opening)) {
            let end = may_close[kind].then(|| scan.dead(start, DEAD[kind])).flatten();
            may_close[kind] = end.is_some();
            done = end.unwrap_or(done);
        } else if let Some((length, mark)) = mark(&rest[..rest.floor_char_boundary(LONGEST_MARK)]) {
            done = start + length;
            scan.take(start..done, mark);
        }
    }
    scan.finish()
}

struct Scan<'a> {
    text: &'a str,
    spans: Vec<Span>,
    /// Spans that wait for their closing mark, each with the word that it must have.
    open: Vec<(Span, &'a str)>,
    speakers: Vec<Range<usize>>,
}

impl<'a> Scan<'a> {
    /// Takes the comment or strike-through at `start`, and gives its end.
    fn dead(&mut self, start: usize, (open, close, role): (&str, &str, Role)) -> Option<usize> {
        let inside = start + open.len();
        let closing = match self.text[inside..].find(close) {
            Some(length) => inside + length..inside + length + close.len(),
            None if open == "<!--" => self.text.len()..self.text.len(),
            None => return None,
        };
        let end = closing.end;
        let name = open.to_owned();
        self.spans.push(Span { role, name, opening: start..inside, closing });
        Some(end)
    }

    fn take(&mut self, range: Range<usize>, mark: Mark<'a>) {
        let name = &self.text[range.clone()];
        match mark {
            Mark::Opens(role, word) => self.start(role, name.to_owned(), range, word),
            Mark::Closes(role, word) => _ = self.close(role, word, range),
            Mark::Else => {
                if let Some(before) = self.close(Role::Condition, "", range.start..range.start) {
                    let condition = voicemd_text::shorten(&self.spans[before].name, LONGEST_MARK);
                    self.start(Role::Condition, format!("{name} of {condition}"), range, "");
                }
            }
            Mark::Speaker => self.speakers.push(range),
        }
    }

    fn start(&mut self, role: Role, name: String, opening: Range<usize>, word: &'a str) {
        self.open.push((Span { role, name, opening, closing: 0..0 }, word));
    }

    /// Gives the index of the span that it has closed.
    fn close(&mut self, role: Role, word: &str, closing: Range<usize>) -> Option<usize> {
        let mut recent = self.open.iter().enumerate().rev().take(DEEPEST);
        let (index, _) = recent.find(|(_, (span, own))| span.role == role && *own == word)?;
        let (span, _) = self.open.remove(index);
        self.spans.push(Span { closing, ..span });
        Some(self.spans.len() - 1)
    }

    fn finish(mut self) -> Vec<Span> {
        let text = self.text;
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let name = line.trim().strip_suffix(':').unwrap_or_default();
            if SPEAKERS.iter().any(|speaker| speaker.eq_ignore_ascii_case(name)) {
                self.speakers.push(start..start + line.trim_end().len());
            }
            start += line.len();
        }
        // A tag alone on its line that is never closed starts a part, as a role does.
        let is_alone = |mark: &Range<usize>| {
            (mark.start == 0 || text[..mark.start].ends_with('\n'))
                && text[mark.end..].starts_with('\n')
        };
        let unclosed = self.open.into_iter().map(|(span, _)| (span.role, span.opening));
        let mut parts: Vec<_> = unclosed.filter(|(_, mark)| is_alone(mark)).collect();
        parts.extend(self.speakers.into_iter().map(|mark| (Role::Speaker, mark)));
        parts.sort_by_key(|(_, mark)| mark.start);
        for (index, (role, opening)) in parts.iter().cloned().enumerate() {
            let end = parts.get(index + 1).map_or(text.len(), |(_, next)| next.start);
            let name = text[opening.clone()].trim().to_owned();
            self.spans.push(Span { role, name, opening, closing: end..end });
        }
        self.spans.retain(|span| !is_inside_a_sentence(text, span));
        self.spans.sort_by_key(|span| span.opening.start);
        self.spans
    }
}

/// Whether a span, such as `<b>never</b>`, is within one sentence. Its marks are then words of that.
fn is_inside_a_sentence(text: &str, span: &Span) -> bool {
    let before = text[..span.opening.start].trim_end_matches([' ', '\t']);
    let inside = text.get(span.opening.end..span.closing.start).unwrap_or_default();
    !span.role.is_dead()
        && before.ends_with(|c: char| c.is_alphanumeric() || c == ',')
        && inside.len() < LONGEST_MARK
        && !inside.contains(['.', '。', '\n'])
}

/// The text with its marks hidden, byte for byte. Markdown would read all inside a tag as one block.
pub(super) fn hidden(text: &str, marks: &[Range<usize>]) -> String {
    const HIDDEN: u8 = 1;
    let mut bytes = text.as_bytes().to_vec();
    for mark in marks {
        bytes[mark.clone()]
            .iter_mut()
            .filter(|byte| **byte != b'\n')
            .for_each(|byte| *byte = HIDDEN);
    }
    let mut start = 0;
    for line in bytes.split_mut(|byte| *byte == b'\n').take_while(|_| !marks.is_empty()) {
        let is_all_marks = line.iter().all(|byte| *byte == HIDDEN || byte.is_ascii_whitespace());
        if is_all_marks && !text.as_bytes()[start..start + line.len()].contains(&HIDDEN) {
            line.fill(b' ');
        }
        start += line.len() + 1;
    }
    String::from_utf8(bytes).expect("whole characters were replaced")
}

/// The tag or template directive that `text` starts with, and its length.
fn mark(text: &str) -> Option<(usize, Mark<'_>)> {
    let inside = |open: &str, close: &str| {
        let (inside, _) = text.strip_prefix(open)?.split_once(close)?;
        Some((open.len() + inside.len() + close.len(), inside))
    };
    if let Some((length, directive)) = inside("{{", "}}").or_else(|| inside("{%", "%}")) {
        let directive = directive.trim_matches(['-', '~', ' ']);
        let mark = match directive.split(' ').next()? {
            "role" if directive != "role" => Mark::Speaker,
            "else" | "elif" | "elsif" | "^" => Mark::Else,
            "if" | "unless" | "for" | "range" | "with" => Mark::Opens(Role::Condition, ""),
            "end" | "endif" | "endunless" | "endfor" | "endwith" => {
                Mark::Closes(Role::Condition, "")
            }
            word if word.starts_with(['#', '^']) => Mark::Opens(Role::Condition, ""),
            word if word.starts_with('/') => Mark::Closes(Role::Condition, ""),
            _ => return None,
        };
        return Some((length, mark));
    }
    let (length, tag) = inside("<", ">")?;
    let word = tag.trim_start_matches('/').split_whitespace().next()?;
    let is_name = tag.starts_with(|c: char| c == '/' || c.is_alphabetic())
        && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    match tag.starts_with('/') {
        _ if !is_name || tag.ends_with('/') || tag.contains('<') => None,
        true => Some((length, Mark::Closes(Role::Tag, word))),
        false => Some((length, Mark::Opens(Role::Tag, word))),
    }
}
