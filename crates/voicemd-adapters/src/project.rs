//! The project's files. No symbolic link in it is followed.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use voicemd_core::{Diagnostic, Sha256};
use voicemd_text::{NotUtf8, decode_keeping_mark, with_line_feeds};

use crate::artifacts::{Artifact, Kind};
use crate::block;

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
    pub(crate) fn open(root: &Path) -> Result<Self, Diagnostic> {
        let found = fs::canonicalize(root).ok().filter(|it| it.is_dir());
        let refuse = || {
            Diagnostic::error(
                format!("{} is not a folder", root.display()),
                "name the top of the project",
            )
            .with_code("no-such-project")
        };
        found.map(|root| Self { root }).ok_or_else(refuse)
    }

    pub(crate) fn read(&self, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let unreadable = |error| {
            Diagnostic::error(format!("cannot read {path}: {error}"), "check that you may read it")
                .with_code("unreadable-file")
        };
        let (whole, mut place) = (self.root.join(path), self.root.clone());
        for part in path.split('/') {
            place.push(part);
            let refuse = |what: &str| {
                let name = place.strip_prefix(&self.root).unwrap_or(&place).display();
                Err(Diagnostic::error(
                    format!("{name} is {what}"),
                    "replace it, or leave out the target that needs it",
                )
                .with_code("path-not-usable"))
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

    pub(crate) fn find(&self, artifact: &Artifact) -> Result<Found, Diagnostic> {
        let Some(file) = self.read(artifact.path)? else {
            return Ok(Found { file: None, part: None });
        };
        let at = match artifact.kind {
            Kind::Generated => Some(0..file.len()),
            Kind::ManagedBlock => find_block(artifact.path, &file)?,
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

fn find_block(path: &str, file: &[u8]) -> Result<Option<Range<usize>>, Diagnostic> {
    let refuse = |why: &str, cure| Diagnostic::error(format!("cannot edit {path}: {why}"), cure);
    let not_editable = |why| {
        refuse(why, "save it as UTF-8, with one pair of markers or none")
            .with_code("block-not-editable")
    };
    // Our block is ASCII, so it can go into any encoding that has no zero bytes.
    if file.contains(&0) {
        return Err(match decode_keeping_mark(file) {
            Err(fault) => refuse(&fault.message("it"), NotUtf8::CURE).with_code(NotUtf8::CODE),
            Ok(_) => not_editable("it has a zero byte, so it is not text"),
        });
    }
    block::find(file).map_err(not_editable)
}
