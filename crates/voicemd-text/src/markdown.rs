//! Puts a user's text into Markdown so that none of it is markup.

use crate::{printable, shorten};

const MAX_SPAN_CHARS: usize = 300;

/// More backticks than the text has in a row.
fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// `text` as code on one line, in which nothing is markup.
pub fn span(text: &str) -> String {
    let text = shorten(&printable(text), MAX_SPAN_CHARS);
    let pad =
        if text.is_empty() || text.starts_with('`') || text.ends_with('`') { " " } else { "" };
    format!("{0}{pad}{text}{pad}{0}", ticks(&text, 1))
}

/// `lines` as a block of code that they cannot close.
pub fn fence(language: &str, lines: &[String]) -> String {
    let text: String = lines.iter().map(|line| format!("{}\n", printable(line))).collect();
    if text.is_empty() { text } else { format!("{0}{language}\n{text}{0}\n\n", ticks(&text, 3)) }
}
