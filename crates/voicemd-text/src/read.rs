//! Reads a whole file or stream, up to a limit.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::decode::{NotUtf8, decode, with_line_feeds};

/// Why a file could not be read. The core turns it into a diagnostic with `From`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    /// The code of its diagnostic.
    pub code: &'static str,
    /// The cause.
    pub message: String,
    /// The cure.
    pub help: &'static str,
}

impl ReadError {
    /// The thing called `name` is not UTF-8.
    pub fn not_utf8(name: impl fmt::Display, fault: NotUtf8<'_>) -> Self {
        let message = format!("{}, at line {}", fault.message(name), fault.line());
        Self { code: NotUtf8::CODE, message, help: NotUtf8::CURE }
    }

    fn failed(name: &str, error: &io::Error) -> Self {
        let message = format!("cannot read {name}: {error}");
        Self { code: "unreadable-file", message, help: "check the path" }
    }

    fn too_large(name: &str, most: u64) -> Self {
        let (size, unit) = if most < 1 << 20 { (most >> 10, "KiB") } else { (most >> 20, "MiB") };
        Self {
            code: "file-too-large",
            message: format!("{name} is over {size} {unit}"),
            help: "check that it is the right file, or split it",
        }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}

/// The bytes of a file that has at most `most` of them.
pub fn read_bytes(path: &Path, most: u64) -> Result<Vec<u8>, ReadError> {
    let name = path.to_string_lossy();
    if path.metadata().is_ok_and(|file| file.is_file() && file.len() > most) {
        return Err(ReadError::too_large(&name, most));
    }
    let file = File::open(path).map_err(|error| ReadError::failed(&name, &error))?;
    read_stream(file, &name, most)
}

/// The same from any reader, which messages call `name`.
pub fn read_stream(reader: impl Read, name: &str, most: u64) -> Result<Vec<u8>, ReadError> {
    let mut bytes = Vec::new();
    match reader.take(most.saturating_add(1)).read_to_end(&mut bytes) {
        Err(error) => Err(ReadError::failed(name, &error)),
        Ok(size) if size as u64 > most => Err(ReadError::too_large(name, most)),
        Ok(_) => Ok(bytes),
    }
}

/// The text of a file, without a byte-order mark and with LF line ends.
pub fn read_text(path: &Path, most: u64) -> Result<String, ReadError> {
    let bytes = read_bytes(path, most)?;
    decode(&bytes).map(with_line_feeds).map_err(|fault| ReadError::not_utf8(path.display(), fault))
}
