//! Takes a snapshot of a commit, a folder or a source archive.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use voicemd_core::RepoPath;
use voicemd_git::{FileMode, StoredCommit};

use super::{Snapshot, is_in_snapshot};
use crate::{Error, digest};

/// A snapshot, or what stands in the way of one.
pub(crate) type Taken = Result<Snapshot, String>;

fn not_a_file(path: &[u8]) -> String {
    format!("{} is a link, a submodule or a device, not a file", String::from_utf8_lossy(path))
}

impl Snapshot {
    pub(crate) fn of_commit(commit: &StoredCommit) -> Result<Taken, Error> {
        let mut snapshot = Self::default();
        for file in commit.files()?.iter().filter(|file| is_in_snapshot(&file.path)) {
            if !matches!(file.mode, FileMode::Regular | FileMode::Executable) {
                return Ok(Err(not_a_file(&file.path)));
            }
            snapshot.add(&file.path, file.mode == FileMode::Executable, &commit.content(file)?);
        }
        Ok(Ok(snapshot))
    }

    pub(crate) fn of_folder(top: &Path) -> Result<Taken, Error> {
        let mut files: Vec<(Vec<u8>, PathBuf)> = Vec::new();
        let mut folders = vec![(Vec::new(), top.to_owned())];
        while let Some((prefix, folder)) = folders.pop() {
            for entry in fs::read_dir(&folder).map_err(Error::reading(&folder))? {
                let entry = entry.map_err(Error::reading(&folder))?;
                let mut path = [&prefix, entry.file_name().as_encoded_bytes()].concat();
                let kind = entry.file_type().map_err(Error::reading(&folder))?;
                if kind.is_dir() {
                    path.push(b'/');
                    folders.extend(is_in_snapshot(&path).then(|| (path, entry.path())));
                } else if kind.is_file() {
                    files.push((path, entry.path()));
                } else {
                    return Ok(Err(not_a_file(&path)));
                }
            }
        }
        files.sort_unstable();
        let mut snapshot = Self::default();
        for (path, place) in files {
            let mut add = || {
                let file = File::open(&place)?;
                let metadata = file.metadata()?;
                snapshot.stream(&path, is_executable(&metadata), metadata.len(), file)
            };
            add().map_err(Error::reading(&place))?;
        }
        Ok(Ok(snapshot))
    }

    /// The files below `top` in a gzipped tar, which should be about as large as `like`.
    pub(crate) fn of_archive(archive: File, top: &str, like: &Self) -> Taken {
        // However far the archive would inflate, reading stops here.
        let limit = 2 * (like.bytes + 2048 * like.len() as u64) + (16 << 20);
        let mut tar = tar::Archive::new(MultiGzDecoder::new(BufReader::new(archive)).take(limit));
        let taken = Self::of_entries(&mut tar, top);
        let mut rest = tar.into_inner();
        let mut is_padding = true;
        let end = digest::stream(&mut rest, |piece| is_padding &= piece.iter().all(|it| *it == 0));
        if rest.limit() == 0 {
            return Err("it inflates to far more than the source".into());
        }
        match end.and(taken).map_err(|error| format!("it is not a sound .tar.gz: {error}"))? {
            Ok(_) if !is_padding => Err("it has data after its last entry".into()),
            taken => taken,
        }
    }

    fn of_entries(tar: &mut tar::Archive<impl Read>, top: &str) -> io::Result<Taken> {
        let mut snapshot = Self::default();
        for entry in tar.entries()? {
            let mut entry = entry?;
            let whole = entry.path_bytes().into_owned();
            let refuse = |why: &str| Ok(Err(format!("{} {why}", String::from_utf8_lossy(&whole))));

            let path = whole.strip_prefix(format!("{top}/").as_bytes());
            let mode = entry.header().mode()?;
            if !entry.header().entry_type().is_file() || entry.pax_extensions()?.is_some() {
                return refuse("is not a plain file");
            }
            let Some(path) = path.filter(|path| RepoPath::is_below_top(path)) else {
                return refuse(&format!("is not a plain name inside {top}/"));
            };
            if snapshot.files.last_key_value().is_some_and(|(last, _)| **last >= *path) {
                return refuse("is there twice, or out of order");
            }
            if !matches!(mode, 0o644 | 0o755) {
                return refuse(&format!("has the mode {mode:o}"));
            }
            snapshot.stream(path, mode == 0o755, entry.size(), entry)?;
        }
        Ok(Ok(snapshot))
    }
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}
