//! A folder for unfinished work, which a later run can clear away if this one is killed.
//!
//! Its owner holds the lock on a file in it. The system frees that lock however a process ends, so
//! a folder whose lock can be had is abandoned.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const LOCK: &str = "lock";
const RANDOM_LETTERS: usize = 6;
const MAX_ATTEMPTS: usize = 100;

/// A folder that is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    /// The prefix for one that stands beside what is being written.
    pub const UNFINISHED: &str = ".unfinished-";

    /// A new one in `parent`, once the abandoned ones there are gone.
    pub fn replacing(parent: &Path, prefix: &str) -> io::Result<Self> {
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
            // Until it is locked, another process may take it for abandoned.
            match lock(&path) {
                Ok(lock) if path.join(LOCK).exists() => return Ok(Self { path, lock: Some(lock) }),
                Ok(_) | Err(TryLockError::WouldBlock) => {}
                // Where nothing can be locked, nothing is cleared away either.
                Err(TryLockError::Error(_)) if path.exists() => {
                    return Ok(Self { path, lock: None });
                }
                Err(TryLockError::Error(_)) => {}
            }
        }
        Err(io::Error::other("other processes keep removing the folder for unfinished work"))
    }

    /// Takes over those in `parent` whose owner has ended.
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
            .filter_map(|entry| {
                let lock = lock(&entry.path()).ok()?;
                Some(Self { path: entry.path(), lock: Some(lock) })
            })
    }

    /// The folder. The name `lock` is taken in it.
    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // Over a network, a file that is open keeps its folder from being removed.
        if fs::remove_dir_all(&self.path).is_err() {
            drop(self.lock.take());
            _ = fs::remove_dir_all(&self.path);
        }
    }
}

fn lock(folder: &Path) -> Result<File, TryLockError> {
    let path = folder.join(LOCK);
    let opened = match File::create_new(&path) {
        Err(_) if path.symlink_metadata().is_ok_and(|found| found.is_file()) => {
            File::options().write(true).open(&path)
        }
        created => created,
    };
    let file = opened.map_err(TryLockError::Error)?;
    file.try_lock().map(|()| file)
}
