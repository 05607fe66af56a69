//! Puts a release on disk, whole or not at all.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use voicemd_text::Scratch;

use crate::Error;
use crate::evidence::Files;

/// In the hidden folder: the files, and once they start to leave it one by one, their names.
const STAGED: &str = "files";
const MOVING: &str = "moving";

/// Refuses an output folder that holds anything but what a killed run left, which it clears away.
pub fn require_vacant(out: &Path) -> Result<(), Error> {
    Scratch::abandoned(out, Scratch::UNFINISHED).for_each(|left| take_back(&left, out));
    clear_unmarked(out);
    match fs::read_dir(out).map(|mut entries| entries.next().is_none()) {
        Ok(true) => Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound && !out.is_symlink() => Ok(()),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            Err(Error::Write(out.to_owned(), error))
        }
        _ => Err(Error::Occupied(out.to_owned())),
    }
}

/// Removes what a killed run of an older program left. That has no marker, so it is known by its name, and by
/// holding nothing but the folder of staged files.
fn clear_unmarked(out: &Path) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let is_folder = |entry: &fs::DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    for entry in entries(out).filter(is_folder) {
        let name = entry.file_name();
        let letters = name.to_str().and_then(|name| name.strip_prefix(".unfinished-"));
        let is_staged = |inside: fs::DirEntry| inside.file_name() == STAGED && is_folder(&inside);
        if letters.is_some_and(|letters| letters.len() == 6)
            && entries(&entry.path()).all(is_staged)
        {
            _ = fs::remove_dir_all(entry.path());
        }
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
    let staging = Scratch::after_sweeping(beside, Scratch::UNFINISHED).map_err(failed)?;
    let staged = staging.path().join(STAGED);
    write_all(files, &staged).map_err(failed)?;
    accept(&staged)?;
    let moved = if is_there {
        move_entries(&staging, out).inspect_err(|_| take_back(&staging, out))
    } else {
        fs::rename(&staged, out)
    };
    Ok(moved.map_err(failed)?)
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

fn move_entries(staging: &Scratch, out: &Path) -> io::Result<()> {
    let staged = staging.path().join(STAGED);
    let name = |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into());
    let mut names = fs::read_dir(&staged)?.map(name).collect::<io::Result<Vec<String>>>()?;
    names.sort_by_key(|name| is_last(name));
    fs::write(staging.path().join(MOVING), names.join("\n"))?;
    names.iter().try_for_each(|name| fs::rename(staged.join(name), out.join(name)))
}

/// If only some of the entries have been moved to `out`, moves those back.
fn take_back(staging: &Scratch, out: &Path) {
    let staged = staging.path().join(STAGED);
    let names = fs::read_to_string(staging.path().join(MOVING)).unwrap_or_default();
    let (waiting, moved): (Vec<_>, Vec<_>) =
        names.lines().partition(|name| staged.join(name).exists());
    if waiting.is_empty() {
        return;
    }
    for entry in fs::read_dir(out).into_iter().flatten().flatten() {
        if moved.iter().any(|name| entry.file_name() == *name) {
            _ = fs::rename(entry.path(), staged.join(entry.file_name()));
        }
    }
}
