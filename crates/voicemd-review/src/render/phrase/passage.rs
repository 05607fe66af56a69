//! The text of a change, made ready to be read.

use voicemd_core::Value;
use voicemd_diff::markdown::unwrapped;
use voicemd_diff::words::{self, Piece};
use voicemd_text::shorten;

use super::value;
use crate::{Change, Kind};

/// How many characters of unchanged text stay in view on each side of an edit.
const CONTEXT: usize = 60;
/// A rewording that keeps less than this, in percent, reads better as two texts.
const KEPT_AT_LEAST: usize = 35;

/// Markdown with each block on one line, and with bullets that cannot be taken for signs.
pub(crate) fn readable(markdown: &str) -> String {
    with_bullets(&unwrapped(markdown))
}

/// `text` with `•` for the mark of each list item. Code stays as it is.
pub(crate) fn with_bullets(text: &str) -> String {
    let mut is_code = false;
    let with_bullet = |line: &str| {
        let content = line.trim_start();
        is_code ^= content.starts_with("```") || content.starts_with("~~~");
        match content.strip_prefix(['-', '*', '+']) {
            Some(item) if item.starts_with(' ') && !is_code => {
                format!("{}•{item}", &line[..line.len() - content.len()])
            }
            _ => line.to_owned(),
        }
    };
    text.split('\n').map(with_bullet).collect::<Vec<_>>().join("\n")
}

/// For prose that has moved: its text, and where it stood and where it stands.
pub fn movement(change: &Change) -> Option<(String, [String; 2])> {
    if change.kind != Kind::ProseMoved {
        return None;
    }
    let (from, text) = (change.before.as_ref()?.as_text()?, change.after.as_ref()?.as_text()?);
    let place = |path: &str| {
        let mut frames = Vec::from_iter(path.split(" > ").skip_while(|frame| *frame == "body"));
        frames.dedup();
        if frames.is_empty() {
            "under no heading".to_owned()
        } else {
            format!("under “{}”", frames.join(" > "))
        }
    };
    let entered = change.entered.iter().map(|frame| format!(" > {}", shorten(frame, 60)));
    let to = format!("{}{}", change.path, String::from_iter(entered));
    Some((readable(text), [place(from), place(&to)]))
}

/// The old and the new as text.
pub fn before_and_after(change: &Change) -> [Option<String>; 2] {
    if let Some((text, places)) = movement(change) {
        return places.map(|place| Some(format!("{text} ({place})")));
    }
    let show = |side: &Value| match (change.kind, side.as_text()) {
        (Kind::TextChanged, Some(text)) => text.to_owned(),
        (Kind::PromptCut | Kind::PromptRestored, Some(text)) => with_bullets(text),
        (kind, Some(text)) if kind.is_prose() => readable(text),
        (_, Some(text)) if change.reading.is_some() => with_bullets(text),
        _ => value(side),
    };
    [&change.before, &change.after].map(|side| side.as_ref().map(show))
}

/// A stretch of text, and whether it is what differs.
pub type Stretch = (bool, String);

/// The old and the new, to be set side by side.
pub fn side_by_side(change: &Change) -> [Option<Vec<Stretch>>; 2] {
    let texts = before_and_after(change);
    let [Some(old), Some(new)] = &texts else {
        return texts.map(|side| side.map(|text| vec![(true, text)]));
    };
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for piece in words::compare(old, new) {
        let (differs, old, new) = match piece {
            Piece::Kept(text) => (false, text, text),
            Piece::Swapped { old, new } => (true, old, new),
        };
        left.push((differs, old.to_owned()));
        right.push((differs, new.to_owned()));
    }
    [Some(left), Some(right)]
}

/// What has become of some words.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Kept,
    Removed,
    Added,
    /// An ellipsis, in place of kept words that are far from any edit.
    Gap,
}

/// A rewording as one text with its edits marked; nothing if the two have little in common.
pub(crate) fn redline<'a>(old: &'a str, new: &'a str) -> Option<Vec<(Mark, &'a str)>> {
    let pieces = words::compare(old, new);
    let kept: usize =
        pieces.iter().map(|piece| if let Piece::Kept(text) = piece { text.len() } else { 0 }).sum();
    if pieces.len() < 2 || kept * 100 < KEPT_AT_LEAST * old.len().min(new.len()) {
        return None;
    }

    let mut marked = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        match *piece {
            Piece::Kept(text) => {
                let after_edit = if index == 0 { 0 } else { word_boundary(text, CONTEXT) };
                let rest = text.chars().count().saturating_sub(CONTEXT);
                let before_edit =
                    if index + 1 == pieces.len() { text.len() } else { word_boundary(text, rest) };
                if before_edit > after_edit + CONTEXT / 2 {
                    marked.extend([
                        (Mark::Kept, &text[..after_edit]),
                        (Mark::Gap, "… "),
                        (Mark::Kept, &text[before_edit..]),
                    ]);
                } else {
                    marked.push((Mark::Kept, text));
                }
            }
            Piece::Swapped { old, new } => {
                // A space that both sides have belongs to neither.
                let is_spaced =
                    [old, new].iter().all(|text| text.is_empty() || text.starts_with(' '));
                let space = usize::from(is_spaced);
                marked.push((Mark::Kept, &" "[..space]));
                marked.push((Mark::Removed, old.get(space..).unwrap_or_default()));
                marked.push((Mark::Added, new.get(space..).unwrap_or_default()));
            }
        }
    }
    marked.retain(|(_, text)| !text.is_empty());
    Some(marked)
}

/// The offset of the first word that starts at or after so many characters.
fn word_boundary(text: &str, characters: usize) -> usize {
    let mut rest = text.char_indices().skip(characters.saturating_sub(1));
    let found = rest.find(|(_, c)| c.is_whitespace() || voicemd_text::is_unspaced(*c));
    if characters == 0 { 0 } else { found.map_or(text.len(), |(offset, c)| offset + c.len_utf8()) }
}

/// Marked text, cut into its lines.
pub(crate) fn lines<'a, T: Copy>(marked: &[(T, &'a str)]) -> Vec<Vec<(T, &'a str)>> {
    let (mut lines, mut line) = (Vec::new(), Vec::new());
    for (mark, text) in marked {
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                lines.push(std::mem::take(&mut line));
            }
            line.push((*mark, part));
        }
    }
    lines.push(line);
    lines
}
