//! Reads the files other than contracts that people save by hand, as their editors save them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::de::DeserializeOwned;
use unicode_normalization::UnicodeNormalization;

use crate::{Diagnostic, parse_json};

/// The bytes of a file of at most `most` of them.
pub fn read(path: &Path, most: u64) -> Result<Vec<u8>, Diagnostic> {
    let name = path.to_string_lossy();
    if path.metadata().is_ok_and(|it| it.is_file() && it.len() > most) {
        return Err(too_large(&name, most));
    }
    read_from(File::open(path), &name, most)
}

/// The same from any reader, which messages call `name`.
pub fn read_from(
    reader: io::Result<impl Read>,
    name: &str,
    most: u64,
) -> Result<Vec<u8>, Diagnostic> {
    let mut bytes = Vec::new();
    match reader.and_then(|it| it.take(most.saturating_add(1)).read_to_end(&mut bytes)) {
        Err(error) => {
            Err(Diagnostic::error(format!("cannot read {name}: {error}"), "check the path"))
        }
        Ok(size) if size as u64 > most => Err(too_large(name, most)),
        Ok(_) => Ok(bytes),
    }
}

fn too_large(name: &str, most: u64) -> Diagnostic {
    let (size, unit) = if most < 1 << 20 { (most >> 10, "KiB") } else { (most >> 20, "MiB") };
    Diagnostic::error(
        format!("{name} is over {size} {unit}"),
        "check that it is the right file, or split it",
    )
}

/// Its text, without a byte-order mark and with LF line ends.
pub fn read_text(path: &Path, most: u64) -> Result<String, Diagnostic> {
    Ok(normalize(decode(read(path, most)?, &path.to_string_lossy())?))
}

/// UTF-8, exactly as it is.
pub fn decode(bytes: Vec<u8>, name: &str) -> Result<String, Diagnostic> {
    let refuse =
        |fault: String, encoding| Diagnostic::error(format!("{name} {fault}"), convert(encoding));
    if let Some(encoding) = utf16(&bytes) {
        return Err(refuse("is UTF-16, not UTF-8".into(), encoding));
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = 1 + valid.iter().filter(|byte| **byte == b'\n').count();
        refuse(format!("is not UTF-8, at line {line}"), "WINDOWS-1252")
    })
}

/// The cure for a file in `encoding`.
pub fn convert(encoding: &str) -> String {
    format!("save it as UTF-8, or convert it with `iconv -f {encoding} -t UTF-8`")
}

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
    (!text.is_ascii()).then(retype).filter(|it: &String| it != text)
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

/// Drops one byte-order mark, and makes every line end LF.
pub(crate) fn normalize(mut text: String) -> String {
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    with_line_feeds(text)
}

/// Makes every line end LF.
pub fn with_line_feeds(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// One line of a JSONL file, or what is wrong with it.
pub fn json_line<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    // Files that were joined with `cat` have a mark at each seam.
    let line = line.trim_start_matches('\u{feff}');
    parse_json(line.as_bytes()).map_err(|fault| match line.trim_start().strip_prefix('{') {
        _ if line.starts_with("<<<<<<<") => "this is the marker of a merge conflict".to_owned(),
        Some(rest) if rest.trim_start().starts_with(['“', '”']) => {
            "JSON takes plain quotes, not curly ones".to_owned()
        }
        _ => fault.replace(" at line 1 ", " at "),
    })
}
