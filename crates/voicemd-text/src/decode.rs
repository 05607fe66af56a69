//! From bytes to text. UTF-8 is the only encoding that is read.

/// Why some bytes are not text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotUtf8<'a> {
    /// The text that comes before the fault, without a byte-order mark.
    pub before: &'a str,
}

impl NotUtf8<'_> {
    /// The code of its diagnostic.
    pub const CODE: &'static str = "not-utf8";
    /// What to do about it.
    pub const CURE: &'static str = "save it as UTF-8, or convert it with `iconv -f ENCODING -t UTF-8`; \
        the usual encodings are WINDOWS-1252, UTF-16 and UTF-16LE";

    /// The message, about the thing called `name`.
    pub fn message(&self, name: impl std::fmt::Display) -> String {
        format!("{name} is not UTF-8")
    }

    /// The line of the fault, from 1.
    pub fn line(&self) -> usize {
        1 + self.before.matches('\n').count()
    }
}

/// The text of `bytes`, without a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<&str, NotUtf8<'_>> {
    decode_keeping_mark(bytes).map(without_mark)
}

/// The text of `bytes` exactly as it is, which is how the specification has a reply checked.
pub fn decode_keeping_mark(bytes: &[u8]) -> Result<&str, NotUtf8<'_>> {
    // UTF-16 with no mark and no accent is valid UTF-8, and would be read as prose with no rules.
    if matches!(bytes, [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]) {
        return Err(NotUtf8 { before: "" });
    }
    str::from_utf8(bytes).map_err(|_| {
        let valid = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        NotUtf8 { before: without_mark(valid) }
    })
}

pub(crate) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Makes every line end LF.
pub fn with_line_feeds(text: &str) -> String {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// The offset of the first line of `text` that opens a merge conflict.
pub fn conflict_marker(text: &str) -> Option<usize> {
    let starts_line = |offset: &usize| *offset == 0 || text[..*offset].ends_with(['\n', '\r']);
    text.match_indices("<<<<<<< ").map(|(offset, _)| offset).find(starts_line)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_mark_is_dropped_unless_it_is_to_be_kept() {
        assert_eq!(decode("\u{feff}\u{feff}é".as_bytes()), Ok("\u{feff}é"));
        assert_eq!(decode_keeping_mark("\u{feff}é".as_bytes()), Ok("\u{feff}é"));
    }

    #[test]
    fn other_encodings_are_refused_but_a_zero_byte_is_not() {
        for bytes in [&b"\xff\xfeH\0"[..], b"\xfe\xff\0H", b"H\0i\0", b"\0H\0i"] {
            assert_eq!(decode(bytes), Err(NotUtf8 { before: "" }), "{bytes:?}");
        }
        assert_eq!(decode(b"\xef\xbb\xbfHi\ncaf\xe9"), Err(NotUtf8 { before: "Hi\ncaf" }));
        assert_eq!(decode(b"a\0bc"), Ok("a\0bc"));
    }

    #[test]
    fn a_conflict_marker_starts_a_line() {
        assert_eq!(conflict_marker("<<<<<<< HEAD"), Some(0));
        assert_eq!(conflict_marker("a <<<<<<< b\n<<<<<<< HEAD"), Some(12));
        assert_eq!(conflict_marker("a <<<<<<< b\n<<<<<<<<"), None);
    }
}
