//! Replies on disk, by the hash of their request.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::json;
use tempfile::NamedTempFile;
use voicemd_core::Sha256;
use voicemd_text::Scratch;

use super::reply::Reply;
use crate::error::{Error, Result};
use crate::{Mistake, json};

pub(super) struct Cache<'a>(pub(super) &'a Path);

impl Cache<'_> {
    /// A damaged entry counts as none. An older one may have reasoning in its response.
    pub(super) fn get(&self, request: Sha256) -> Option<Reply> {
        let bytes = fs::read(self.path(request)).ok()?;
        let (seal, reply): (Sha256, Reply) = serde_json::from_slice(&bytes).ok()?;
        (seal == json::sha256(&(request, &reply))).then(|| reply.with_reasoning_apart())
    }

    /// Fails now if a reply could not be kept, before one is paid for.
    pub(super) fn prepare(&self) -> Result<()> {
        let probe = fs::create_dir_all(self.0)
            .and_then(|()| Scratch::after_sweeping(self.0, Scratch::UNFINISHED));
        probe
            .map(drop)
            .map_err(|error| Mistake::NoCache { folder: self.0.to_owned(), error }.into())
    }

    pub(super) fn put(&self, request: Sha256, reply: &Reply) -> Result<()> {
        let entry = json!([json::sha256(&(request, reply)), reply]).to_string();
        let write = || {
            let scratch = Scratch::new(self.0, Scratch::UNFINISHED)?;
            let mut file = NamedTempFile::new_in(scratch.path())?;
            file.write_all(entry.as_bytes())?;
            file.persist(self.path(request)).map(drop).map_err(|failed| failed.error)
        };
        write().map_err(|error| Error::writing(self.0, error))
    }

    fn path(&self, request: Sha256) -> PathBuf {
        self.0.join(format!("{request}.json"))
    }
}
