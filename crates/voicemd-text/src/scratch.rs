//! A folder for unfinished work, which a later run can clear away if this one is killed.
//!
//! Its owner holds the lock on a file in it, and writes a marker there. The system frees that lock
//! however a process ends, so a folder with the marker, whose lock can be had, is abandoned. A name
//! alone proves nothing: a user's folder may have the same.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

const LOCK: &str = "lock";
const MARKER: &str = "voicemd removes this folder once no process holds this lock.\n";
const RANDOM_LETTERS: usize = 6;
const MAX_ATTEMPTS: usize = 100;

/// A folder that is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    /// The prefix for one that stands beside what is being written.
    pub const UNFINISHED: &str = ".voicemd-unfinished-";

    /// A new one in `parent`, once the abandoned ones there are gone.
    pub fn after_sweeping(parent: &Path, prefix: &str) -> io::Result<Self> {
        Self::abandoned(parent, prefix).for_each(drop);
        Self::new(parent, prefix)
    }

    /// A new one in `parent`, named `prefix` and some random letters.
    pub fn new(parent: &Path, prefix: &str) -> io::Result<Self> {
        for _ in 0..MAX_ATTEMPTS {
            let letters = std::iter::repeat_with(fastrand::alphanumeric).take(RANDOM_LETTERS);
            let path = parent.join(prefix.chars().chain(letters).collect::<String>());
            match fs::create_dir(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => continue,
                made => made?,
            }
            let mut scratch = Self { path, lock: None };
            let file = match File::create_new(scratch.path.join(LOCK)) {
                // While it was empty, another process swept it away.
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                created => scratch.lock.insert(created?),
            };
            // Where nothing can be locked, it gets no marker, and so is never taken for abandoned.
            if file.try_lock().is_ok() {
                file.write_all(MARKER.as_bytes())?;
            }
            return Ok(scratch);
        }
        Err(io::Error::other("other processes keep removing the folder for unfinished work"))
    }

    /// Takes over those in `parent` whose owner has ended, and removes those that are empty.
    pub fn abandoned(parent: &Path, prefix: &str) -> impl Iterator<Item = Self> {
        let is_named_so = move |name: &OsStr| {
            name.to_str().and_then(|name| name.strip_prefix(prefix)).is_some_and(|rest| {
                rest.len() == RANDOM_LETTERS
                    && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
            })
        };
        let entries = fs::read_dir(parent).into_iter().flatten().flatten();
        entries
            .filter(move |entry| is_named_so(&entry.file_name()))
            .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
            .filter_map(|entry| Self::take_over(entry.path()))
    }

    fn take_over(path: PathBuf) -> Option<Self> {
        let lock = path.join(LOCK);
        if !lock.symlink_metadata().is_ok_and(|found| found.is_file()) {
            // A kill just before the lock was made leaves an empty folder. This fails on any other.
            _ = fs::remove_dir(&path);
            return None;
        }
        let file = File::options().read(true).write(true).open(lock).ok()?;
        let mut content = String::new();
        (&file).take(MARKER.len() as u64 + 1).read_to_string(&mut content).ok()?;
        let is_abandoned = content == MARKER && file.try_lock().is_ok();
        is_abandoned.then(|| Self { path, lock: Some(file) })
    }

    /// The lock goes last, so that what a kill leaves of the folder is still known to be ours.
    fn remove(&mut self) -> io::Result<()> {
        for entry in fs::read_dir(&self.path)? {
            let entry = entry?;
            if entry.file_type()?.is_dir() {
                fs::remove_dir_all(entry.path())?;
            } else if entry.file_name() != LOCK {
                fs::remove_file(entry.path())?;
            }
        }
        // Over a network, a file that is open keeps its folder from being removed.
        if let Some(lock) = self.lock.take() {
            drop(lock);
            fs::remove_file(self.path.join(LOCK))?;
        }
        fs::remove_dir(&self.path)
    }

    /// The folder. The name `lock` is taken in it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        _ = self.remove();
    }
}
