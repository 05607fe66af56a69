//! Finds text that both sides have, and that only one side's prompt budget lets through.

use std::ops::Range;

use foldhash::HashMap;
use voicemd_text::is_unspaced;

use super::state::Compiled;
use crate::Both;
use crate::align::align;

/// Fewer shared words in a row than this are chance, not the same text.
const SAME_TEXT_FROM: usize = 3;

/// A prompt without its budget, and how many bytes of that the model gets.
struct Prompt<'a> {
    whole: &'a str,
    seen: usize,
}

/// For each side, the text that it cuts and the other does not.
pub(super) fn cut(sides: Both<&Compiled>) -> Both<Option<String>> {
    let has_budget = |side: &Compiled| {
        let runtime = side.context.selection().data.map("runtime");
        runtime.is_some_and(|runtime| runtime.get("max_prompt_chars").is_some())
    };
    if !sides.any(has_budget) {
        return Both::default();
    }
    let Both { base, head } = sides.map(|side| {
        let (whole, sent) = (&side.prompt().whole, side.prompt().sent());
        let shared = whole.bytes().zip(sent.bytes()).take_while(|(a, b)| a == b).count();
        Prompt { seen: whole.floor_char_boundary(shared), whole }
    });
    Both { base: lost(&head, &base), head: lost(&base, &head) }
}

/// The stretch of `now` that is cut, from the first to the last text that `then` let through.
fn lost(then: &Prompt<'_>, now: &Prompt<'_>) -> Option<String> {
    if now.seen == now.whole.len() {
        return None;
    }
    // Each stretch of `now`, with the offset at which `then` has the same text.
    let mut shared: Vec<(Range<usize>, usize)> = Vec::new();
    let is_break = |c: char| c.is_whitespace() || is_unspaced(c);
    let [old_words, new_words] = [then, now].map(|prompt| pieces(prompt.whole, is_break));
    for run in align(old_words.iter().map(|it| it.1), new_words.iter().map(|it| it.1)) {
        let is_tail = run.after.end == new_words.len();
        if run.is_equal && (is_tail || run.after.len() >= SAME_TEXT_FROM) {
            let pairs = new_words[run.after].iter().zip(&old_words[run.before]);
            shared
                .extend(pairs.map(|((start, word), (old, _))| (*start..start + word.len(), *old)));
        }
    }
    // Reordered keys move whole lines, which an alignment cannot follow.
    let old_lines: HashMap<_, _> =
        pieces(then.whole, |c| c == '\n').into_iter().map(|(at, line)| (line, at)).collect();
    for (start, line) in pieces(now.whole, |c| c == '\n') {
        shared.extend(old_lines.get(line).map(|old| (start..start + line.len(), *old)));
    }

    let seen_then = shared.into_iter().map(|(range, old)| {
        range.start.max(now.seen)..range.end.min(range.start + then.seen.saturating_sub(old))
    });
    let span = seen_then
        .filter(|range| !range.is_empty())
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))?;
    Some(now.whole.get(span)?.trim().to_owned()).filter(|text| !text.is_empty())
}

/// The pieces that end at a break, trimmed, each with its offset.
fn pieces(text: &str, is_break: fn(char) -> bool) -> Vec<(usize, &str)> {
    let placed = text.split_inclusive(is_break).scan(0, |next, piece| {
        Some((std::mem::replace(next, *next + piece.len()), piece.trim_end()))
    });
    placed.filter(|(_, piece)| !piece.is_empty()).collect()
}
