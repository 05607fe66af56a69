//! The project's files. No symbolic link in it is followed.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use voicemd_core::Sha256;
use voicemd_text::{decode_keeping_mark, with_line_feeds};

use crate::artifacts::{Artifact, Kind};
use crate::{Error, block};

const MAX_FILE_BYTES: u64 = 16 << 20;

pub(crate) struct Project {
    pub(crate) root: PathBuf,
}

/// An artifact as it is on disk.
pub(crate) struct Found {
    pub(crate) file: Option<Vec<u8>>,
    /// The part that may be ours, and its digest.
    pub(crate) part: Option<(Range<usize>, Sha256)>,
}

impl Project {
    pub(crate) fn open(root: &Path) -> Result<Self, Error> {
        let found = fs::canonicalize(root).ok().filter(|it| it.is_dir());
        let refuse = || {
            Error::new(
                format!("{} is not a folder", root.display()),
                "name the top of the project with `--root DIR`",
            )
        };
        found.map(|root| Self { root }).ok_or_else(refuse)
    }

    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Error> {
        let unreadable = |error| {
            Error::new(format!("cannot read {path}: {error}"), "check that you may read it")
        };
        let (whole, mut place) = (self.root.join(path), self.root.clone());
        for part in path.split('/') {
            place.push(part);
            let refuse = |what: &str| {
                let name = place.strip_prefix(&self.root).unwrap_or(&place).display();
                Err(Error::new(
                    format!("{name} is {what}"),
                    "replace it, or leave out the target that needs it, with `--target`",
                ))
            };
            match fs::symlink_metadata(&place) {
                Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
                Err(error) => return Err(unreadable(error)),
                Ok(it) if it.is_symlink() => {
                    return refuse("a symbolic link, which is never followed");
                }
                Ok(it) if place != whole && !it.is_dir() => return refuse("not a folder"),
                Ok(it) if place == whole && (!it.is_file() || it.len() > MAX_FILE_BYTES) => {
                    return refuse("not a regular file of at most 16 MiB");
                }
                Ok(_) => {}
            }
        }
        fs::read(whole).map(Some).map_err(unreadable)
    }

    pub(crate) fn find(&self, artifact: &Artifact) -> Result<Found, Error> {
        let Some(file) = self.read(artifact.path)? else {
            return Ok(Found { file: None, part: None });
        };
        let at = match artifact.kind {
            Kind::Generated => Some(0..file.len()),
            Kind::ManagedBlock => block::find(&file).map_err(|why| {
                Error::new(
                    format!("cannot edit {}: {why}", artifact.path),
                    "save it as UTF-8, with one pair of markers or none",
                )
            })?,
        };
        // Git may convert the line ends of a checkout, and that is no edit.
        let digest = |at: &Range<usize>| {
            let part = &file[at.clone()];
            // What is not UTF-8 is not what we wrote, so its digest only has to differ.
            decode_keeping_mark(part)
                .map_or_else(|_| Sha256::of(part), |text| Sha256::of(with_line_feeds(text)))
        };
        let part = at.map(|at| (at.clone(), digest(&at)));
        Ok(Found { file: Some(file), part })
    }
}
