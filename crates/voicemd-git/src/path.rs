//! Between Git's paths, which are bytes with `/`, and the platform's.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use gix::bstr::{BStr, ByteSlice};
use voicemd_core::{Content, TreeError};

use crate::error::damaged;

pub(crate) const MAX_LINK_BYTES: usize = 4096;

pub(crate) fn to_git(path: &Path) -> Cow<'_, BStr> {
    gix::path::to_unix_separators_on_windows(path.as_os_str().as_encoded_bytes().as_bstr())
}

pub(crate) fn from_git(name: &[u8]) -> Cow<'_, OsStr> {
    name.to_os_str_lossy()
}

pub(crate) fn real(path: &Path) -> PathBuf {
    gix::path::realpath(path).unwrap_or_else(|_| path.to_owned())
}

/// The target of a link that is stored as a file's content.
pub(crate) fn link_target(content: Content, path: &Path) -> Result<PathBuf, TreeError> {
    match content {
        Content::Bytes(bytes) => Ok(from_git(&bytes).into_owned().into()),
        _ => Err(damaged(path.display(), "the link's target is too long")),
    }
}

/// Whether `path` matches `glob` as Git matches: `*` stops at a slash, and `**` does not.
pub fn matches_glob(glob: &str, path: &str) -> bool {
    gix::glob::wildmatch(
        glob.into(),
        path.into(),
        gix::glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
    )
}
