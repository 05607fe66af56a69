//! Writes a file whole, or not at all.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Writes all of `content` to `path`, or leaves it as it was. It keeps its permissions.
pub fn replace_file(path: &Path, content: &[u8]) -> io::Result<()> {
    let mut builder = tempfile::Builder::new();
    let folder = path.parent().unwrap_or(path);
    let mut file = builder.prefix(".voicemd-").make_in(folder, |path| File::create_new(path))?;
    if let Ok(existing) = path.metadata() {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}
