//! Puts a release on disk, whole or not at all.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::Error;
use crate::evidence::Files;

/// Refuses an output folder that holds anything.
pub fn require_vacant(out: &Path) -> Result<(), Error> {
    match fs::read_dir(out).map(|mut entries| entries.next().is_none()) {
        Ok(true) => Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound && !out.is_symlink() => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Err(Error::Write(out.to_owned(), error))
        }
        _ => Err(Error::Occupied(out.to_owned())),
    }
}

/// Writes `files` into `out`, which must be absent or empty. They are first written to a hidden
/// folder, and `accept` may look at that.
pub fn publish<E: From<Error>>(
    files: &Files,
    out: &Path,
    accept: impl FnOnce(&Path) -> Result<(), E>,
) -> Result<(), E> {
    require_vacant(out)?;
    let failed = |error| Error::Write(out.to_owned(), error);
    let out = &std::path::absolute(out).map_err(failed)?;
    // A folder that is there already may be a mount point, which nothing can be renamed onto.
    let is_there = out.is_dir();
    let beside = if is_there { out } else { out.parent().unwrap_or(out) };
    fs::create_dir_all(beside).map_err(failed)?;
    let staging =
        tempfile::Builder::new().prefix(".unfinished-").tempdir_in(beside).map_err(failed)?;
    let staged = staging.path().join("files");
    write_all(files, &staged).map_err(failed)?;
    accept(&staged)?;
    Ok(if is_there { move_entries(&staged, out) } else { fs::rename(&staged, out) }
        .map_err(failed)?)
}

/// Without its checksums a folder is no release, so they come last.
fn is_last(name: &str) -> bool {
    name.ends_with("SHA256SUMS")
}

fn write_all(files: &Files, folder: &Path) -> io::Result<()> {
    let mut files: Vec<_> = files.iter().collect();
    files.sort_by_key(|(name, _)| is_last(name));
    let mut made = None;
    for (name, content) in files {
        let path = folder.join(name);
        let parent = path.parent().unwrap_or(folder).to_owned();
        if made.as_ref() != Some(&parent) {
            fs::create_dir_all(made.insert(parent))?;
        }
        fs::write(path, content)?;
    }
    Ok(())
}

fn move_entries(from: &Path, to: &Path) -> io::Result<()> {
    let mut names =
        fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort_by_key(|name| is_last(&name.to_string_lossy()));
    names.iter().try_for_each(|name| fs::rename(from.join(name), to.join(name)))
}
