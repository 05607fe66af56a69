//! From a file's bytes to its text.

use super::{SourceId, origin_at};
use crate::diagnostic::Problem;
use crate::saved::{self, normalize};

/// Decodes UTF-8, drops one byte-order mark and makes every line end LF.
///
/// Any other encoding is a fault, and is decoded as well as can be so that it can still be shown.
pub(super) fn decode(bytes: Vec<u8>, source: SourceId, faults: &mut Vec<Problem>) -> String {
    let seeming = saved::utf16(&bytes);
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if seeming.is_none() => return normalize(text),
        // Without a mark or an accent, UTF-16 is valid UTF-8.
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = rest.as_chunks().0.iter().copied().map(unit).collect();
        (
            normalize(String::from_utf16_lossy(&units)),
            "this file is UTF-16, not UTF-8",
            seeming.unwrap_or("UTF-16"),
        )
    };
    let (text, message, encoding) = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        all if seeming == Some("UTF-16LE") => utf16(all, u16::from_le_bytes),
        all if seeming == Some("UTF-16BE") => utf16(all, u16::from_be_bytes),
        _ => (
            normalize(String::from_utf8_lossy(&bytes).into_owned()),
            "this file is not UTF-8; it may be Windows-1252",
            "WINDOWS-1252",
        ),
    };
    let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    faults.push(Problem::error(
        origin_at(source, &text, 1, offset),
        message,
        saved::convert(encoding),
    ));
    text
}
