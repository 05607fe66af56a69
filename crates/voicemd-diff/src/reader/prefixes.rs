//! What stands before a statement's words: its number, a box to tick, or the sign of a comment.

use super::verdict::Verdict;
use crate::language::{Cues, Language};
use crate::{Both, rules};

/// Each with whether it is ticked.
const BOXES: [(&str, bool); 6] =
    [("[ ]", false), ("[x]", true), ("[X]", true), ("☐", false), ("☑", true), ("☒", true)];
const COMMENT_SIGNS: [&str; 4] = ["//", "/*", "-- ", "#"];

/// The verdict on two wordings whose boxes or comment signs differ.
pub(super) fn compare(texts: Both<&str>) -> Option<Verdict> {
    let is_ticked =
        texts.map(|text| BOXES.iter().find(|(sign, _)| text.starts_with(sign)).map(|(_, it)| *it));
    let is_comment = texts.map(|text| COMMENT_SIGNS.iter().any(|sign| text.starts_with(sign)));
    match (is_ticked.base, is_ticked.head) {
        _ if is_comment.head && !is_comment.base => {
            Some(Verdict::moved(&rules::STANDING, true, "a statement was commented out"))
        }
        _ if is_comment.base && !is_comment.head => {
            Some(Verdict::unclear("a statement is no longer commented out"))
        }
        (Some(false), Some(true)) => Some(Verdict::unclear("a box was ticked")),
        (Some(true), Some(false)) => Some(Verdict::unclear("a box is no longer ticked")),
        _ => None,
    }
}

pub(super) fn without_box(text: &str) -> &str {
    BOXES.iter().find_map(|(sign, _)| text.strip_prefix(sign)).map_or(text, str::trim_start)
}

/// A clause without the number that it is cited by, such as `3.1` or `(b)`. An amount, as in `10.50 EUR`, stays.
pub(super) fn without_number<'a>(text: &'a str, language: &Language) -> &'a str {
    let in_brackets = || {
        let (number, rest) = text.strip_prefix(['(', '（'])?.split_once([')', '）'])?;
        (number.chars().count() <= 2).then_some(rest.trim_start())
    };
    let dotted = || {
        let (number, rest) = text.split_once(' ')?;
        let is_count =
            |part: &str| part.parse::<u8>().is_ok() && (part == "0" || !part.starts_with('0'));
        let is_number = number.contains('.') && number.split_terminator('.').all(is_count);
        (is_number && !rest.starts_with(char::is_lowercase)).then_some(rest.trim_start())
    };
    let is_measured = |rest: &str| {
        let first = rest.split([' ', '.', ',']).next().unwrap_or_default();
        let is_a_code =
            (2..=3).contains(&first.len()) && first.chars().all(|c| c.is_ascii_uppercase());
        let is_a_sign = !first.starts_with(|c: char| c.is_alphabetic() || "\"'“„«「[`".contains(c));
        is_a_code
            || is_a_sign
            || language.words(first).first().is_some_and(|word| word.cues.has(Cues::UNIT))
    };
    in_brackets().or_else(dotted).filter(|rest| !is_measured(rest)).unwrap_or(text)
}
