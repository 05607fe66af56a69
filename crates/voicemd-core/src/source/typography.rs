//! What a word processor or a web page leaves in a text: it looks the same, and hashes and lints differently.

use unicode_normalization::char::compose;

/// The code, the cause and the cure.
pub(super) type Slip = (&'static str, &'static str, &'static str);

pub(super) const DECOMPOSED_IN_PROSE: Slip = (
    "decomposed-accent-in-prose",
    "this accent is decomposed, so the hash is not that of the same text as it is usually typed",
    "save the file in Unicode's NFC form",
);

/// The offset of the first letter that could be one character with the mark after it.
pub(super) fn decomposed(text: &str) -> Option<usize> {
    // A mark is never ASCII, so only the bytes that start a longer character are looked at.
    let starts = text.bytes().enumerate().filter(|(_, byte)| *byte >= 0xC0);
    starts.map(|(offset, _)| text.split_at(offset)).find_map(|(before, rest)| {
        let (offset, letter) = before.char_indices().next_back()?;
        compose(letter, rest.chars().next()?).map(|_| offset)
    })
}

/// What is probably not meant in a YAML scalar, as it is written.
pub(super) fn in_scalar(written: &str, is_plain: bool, is_in_flow: bool) -> Option<Slip> {
    if written.is_ascii() {
        None
    } else if is_plain
        && written.starts_with(['“', '‘', '„'])
        && (is_in_flow || written.ends_with(['”', '’', '“']))
    {
        Some((
            "curly-quotes",
            "curly quotes do not quote in YAML, so these are part of the text",
            "use straight quotes instead; or, to keep these, around them",
        ))
    } else if has_false_space(written) {
        Some((
            "unusual-space",
            "this has an invisible or no-break space, which no plain space matches",
            "type it again; if it is meant, write it inside double quotes as an escape, such as `\\u00A0`",
        ))
    } else {
        decomposed(written).map(|_| {
            (
                "decomposed-accent",
                "this has a decomposed accent, which the same text as it is usually typed does not match",
                "save the file in Unicode's NFC form; if it is meant, write it inside double quotes as an escape, such as `\\u0301`",
            )
        })
    }
}

/// Beside punctuation, as French sets it, a no-break space is meant.
fn has_false_space(text: &str) -> bool {
    let is_punctuation = |c: char| ".:;!?%«»€".contains(c);
    text.match_indices(['\u{a0}', '\u{202f}', '\u{200b}', '\u{feff}']).any(|(at, space)| {
        !text[..at].ends_with(is_punctuation)
            && !text[at + space.len()..].starts_with(is_punctuation)
    })
}
