//! Writes a file whole, or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use voicemd_text::Scratch;

/// Writes all of `content` to `path`, or leaves it as it was. It keeps its permissions.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let scratch = Scratch::after_sweeping(path.parent().unwrap_or(path), Scratch::UNFINISHED)?;
    let draft = scratch.path().join("draft");
    let mut file = File::create_new(&draft)?;
    if let Ok(existing) = path.metadata() {
        file.set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    file.sync_all()?;
    fs::rename(draft, path)
}
