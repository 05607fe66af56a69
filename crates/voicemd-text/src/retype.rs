//! Undoes what a word processor or a web page leaves in a text.

use unicode_normalization::UnicodeNormalization;

/// `text` as it is usually typed, with no invisible marks, composed accents and plain spaces, if
/// it is not so already.
pub fn retyped(text: &str) -> Option<String> {
    let plain = |c| if matches!(c, '\u{a0}' | '\u{202f}') { ' ' } else { c };
    let retype = || {
        text.nfc()
            .filter(|c| {
                !matches!(
                    c,
                    '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}'
                )
            })
            .map(plain)
            .collect()
    };
    (!text.is_ascii()).then(retype).filter(|typed: &String| typed != text)
}
