//! Words, in scripts that put spaces between them and in those that do not.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use voicemd_text::is_unspaced;

use crate::align::align;

/// A wrapped block on one line, with single spaces and with the quote marks of later lines dropped.
pub fn unwrap(text: &str) -> String {
    let trimmed = text.trim_ascii();
    // With no early way out, this is compiled to look at many bytes at once.
    let pairs = trimmed.bytes().zip(trimmed.as_bytes().get(1..).unwrap_or_default());
    if !pairs.fold(false, |is_uneven, (a, b)| is_uneven | (a < b' ') | ((a == b' ') & (*b == b' ')))
    {
        return trimmed.to_owned();
    }
    let is_quote = text.starts_with('>');
    let mut out = String::with_capacity(text.len());
    for (index, line) in text.lines().enumerate() {
        let line =
            if is_quote && index > 0 { line.trim_start_matches(['>', ' ', '\t']) } else { line };
        for (position, word) in line.split_ascii_whitespace().enumerate() {
            let is_seamless =
                position == 0 && out.ends_with(is_unspaced) && word.starts_with(is_unspaced);
            out.extend([if out.is_empty() || is_seamless { "" } else { " " }, word]);
        }
    }
    out
}

/// Drops the spaces beside Chinese and Japanese characters, which a line break may or may not stand for.
pub(crate) fn drop_optional_spaces(text: String) -> String {
    if text.is_ascii() {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    for word in text.split(' ') {
        let is_optional =
            out.is_empty() || out.ends_with(is_unspaced) || word.starts_with(is_unspaced);
        out.extend([if is_optional { "" } else { " " }, word]);
    }
    out
}

/// The words that say what a text is about: no punctuation, and each ideograph alone.
pub(crate) fn content_words(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation());
    pieces.flat_map(|piece| piece.split_inclusive(is_unspaced))
}

/// A stretch of a reworded text, with the spaces before it.
#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    /// Both have it.
    Kept(&'a str),
    /// Either may be empty.
    Swapped {
        /// What it was.
        old: &'a str,
        /// What it is.
        new: &'a str,
    },
}

/// The difference word by word. An emoji or an ideograph is a word. The pieces add up to each text exactly.
pub fn compare<'a>(old: &'a str, new: &'a str) -> Vec<Piece<'a>> {
    let (old_tokens, new_tokens) = (tokens(old), tokens(new));
    let runs = align(
        old_tokens.iter().map(|at| &old[at.clone()]),
        new_tokens.iter().map(|at| &new[at.clone()]),
    );
    let slice = |text: &'a str, tokens: &[Range<usize>], range: &Range<usize>| {
        let offset = |index: usize| index.checked_sub(1).map_or(0, |last| tokens[last].end);
        &text[offset(range.start)..offset(range.end)]
    };

    let mut merged: Vec<crate::align::Run> = Vec::new();
    for run in runs {
        // A stray "the" or comma that both sides happen to have only breaks up a rewritten phrase.
        if let [.., earlier, between] = &mut merged[..]
            && !run.is_equal
        {
            let kept = slice(new, &new_tokens, &between.after);
            let size = |run: &crate::align::Run| {
                slice(old, &old_tokens, &run.before)
                    .len()
                    .max(slice(new, &new_tokens, &run.after).len())
            };
            let is_stray = content_words(kept).count() <= 2
                && kept.trim().len() * 3 <= size(earlier) + size(&run);
            if is_stray && !kept.contains('\n') {
                (earlier.before.end, earlier.after.end) = (run.before.end, run.after.end);
                merged.pop();
                continue;
            }
        }
        merged.push(run);
    }
    let mut pieces = Pieces { old, new, ends: Vec::new() };
    let end = |tokens: &[Range<usize>], run: &Range<usize>| {
        run.end.checked_sub(1).map_or(0, |last| tokens[last].end)
    };
    for run in merged {
        if !run.is_equal {
            pieces.up_to(end(&old_tokens, &run.before), end(&new_tokens, &run.after));
            continue;
        }
        // The same words may have other spaces before them, as when a quote comes between.
        for (before, after) in old_tokens[run.before].iter().zip(&new_tokens[run.after]) {
            pieces.up_to(before.start, after.start);
            pieces.up_to(before.end, after.end);
        }
    }
    pieces.up_to(old.len(), new.len());
    pieces.finish()
}

/// Two texts, as they are cut up from their start.
struct Pieces<'a> {
    old: &'a str,
    new: &'a str,
    /// For each piece so far, whether it is kept, and where it ends in each text.
    ends: Vec<(bool, usize, usize)>,
}

impl<'a> Pieces<'a> {
    fn up_to(&mut self, old_end: usize, new_end: usize) {
        let (_, old_start, new_start) = self.ends.last().copied().unwrap_or_default();
        if (old_start, new_start) != (old_end, new_end) {
            let is_kept = self.old[old_start..old_end] == self.new[new_start..new_end];
            self.ends.pop_if(|(was_kept, ..)| *was_kept == is_kept);
            self.ends.push((is_kept, old_end, new_end));
        }
    }

    fn finish(self) -> Vec<Piece<'a>> {
        let mut starts = (0, 0);
        let piece = |(is_kept, old_end, new_end)| {
            let (old_start, new_start) = std::mem::replace(&mut starts, (old_end, new_end));
            let (old, new) = (&self.old[old_start..old_end], &self.new[new_start..new_end]);
            if is_kept { Piece::Kept(new) } else { Piece::Swapped { old, new } }
        };
        self.ends.iter().copied().map(piece).collect()
    }
}

/// Everything but spaces, which would match anywhere. Code spans and hyphenated words stay whole.
fn tokens(text: &str) -> Vec<Range<usize>> {
    let is_glue = |c: char| matches!(c, '`' | '-' | '/' | '*' | '_');
    let is_word = |c: char| c.is_alphanumeric() && !is_unspaced(c) || is_glue(c);
    let mut tokens: Vec<Range<usize>> = Vec::new();
    for (start, token) in
        text.split_word_bound_indices().filter(|(_, it)| !it.trim_matches(' ').is_empty())
    {
        match tokens.last_mut().filter(|last| last.end == start) {
            Some(last) if text[..start].ends_with(is_word) && token.starts_with(is_word) => {
                last.end += token.len()
            }
            _ => tokens.push(start..start + token.len()),
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::Piece::{Kept, Swapped};
    use super::*;

    #[test]
    fn chinese_is_compared_by_character_and_korean_by_word() {
        assert_eq!(
            compare("请保持简洁。", "请保持礼貌。"),
            [Kept("请保持"), Swapped { old: "简洁", new: "礼貌" }, Kept("。")]
        );
        assert_eq!(
            compare("항상 존댓말을 쓴다", "가끔 존댓말을 쓴다"),
            [Swapped { old: "항상", new: "가끔" }, Kept(" 존댓말을 쓴다")]
        );
    }

    #[test]
    fn the_pieces_add_up_to_each_text() {
        let texts = [
            "This is legal advice.",
            "This is \"legal advice\".",
            "This is (legal advice) .",
            "legal  advice, this is ",
            "请 保持简洁。",
            "",
        ];
        for (old, new) in texts.iter().flat_map(|old| texts.map(|new| (*old, new))) {
            let sides = |piece| match piece {
                Kept(text) => (text, text),
                Swapped { old, new } => (old, new),
            };
            let whole: (String, String) = compare(old, new).into_iter().map(sides).unzip();
            assert_eq!(whole, (old.to_owned(), new.to_owned()));
        }
    }

    #[test]
    fn an_emoji_sequence_is_never_split() {
        assert_eq!(compare("Use 👩‍💻", "Use 👩‍🚀"), [Kept("Use"), Swapped { old: " 👩‍💻", new: " 👩‍🚀" }]);
    }

    #[test]
    fn a_line_break_is_a_space_only_where_the_script_has_spaces() {
        assert_eq!(unwrap("请保持\n简洁 and\n  brief"), "请保持简洁 and brief");
        assert_eq!(unwrap("> 존댓말을\n> 쓴다"), "> 존댓말을 쓴다");
    }
}
