//! Old names for what is now in `voicemd_text`, until their last callers have moved.

use std::path::Path;

pub use voicemd_text::json_line;

use crate::Diagnostic;

/// See [`voicemd_text::read_bytes`].
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>, Diagnostic> {
    Ok(voicemd_text::read_bytes(path, most)?)
}

/// See [`voicemd_text::read_text`].
pub fn read_text(path: &Path, most: u64) -> Result<String, Diagnostic> {
    Ok(voicemd_text::read_text(path, most)?)
}

/// The cure for a file that is not UTF-8.
pub fn convert(_encoding: &str) -> String {
    voicemd_text::NotUtf8::CURE.to_owned()
}

/// The name that `iconv` has for the encoding, if a text starts as UTF-16 does.
pub fn utf16(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some("UTF-16"),
        [1..=255, 0, 1..=255, 0, ..] => Some("UTF-16LE"),
        [0, 1..=255, 0, 1..=255, ..] => Some("UTF-16BE"),
        _ => None,
    }
}
