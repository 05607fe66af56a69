//! Finds one contract in a commit, or on a channel.

use std::path::{Path, PathBuf};

use voicemd_core::{Contract, Hierarchy, RepoPath, TreeError};

use crate::{CommitId, Error, Pinned, Snapshot};

impl Pinned {
    /// The commit whose tree answers for `path`: that of its own pin, or of the contract that it
    /// inherits. A contract that the channel does not hold never comes from a neighbour's commit.
    pub fn pin_for(&self, path: &Path) -> Result<Option<CommitId>, TreeError> {
        let pinned = |above| Some((above, *self.channel.pins.get(&RepoPath::of(above))?));
        let Some((above, id)) = path.ancestors().find_map(pinned) else { return Ok(None) };
        for between in path.ancestors().take_while(|folder| *folder != above) {
            if Hierarchy::new(self.commits[&id].tree()).is_contract(between)? {
                return Ok(None);
            }
        }
        Ok(Some(id))
    }
}

impl Snapshot {
    /// The contract that applies to the folder `start`, or the one that `files` make.
    #[doc(hidden)]
    pub fn contract(&self, start: &Path, files: &[PathBuf]) -> Result<Contract, Error> {
        let subject = files.last().map_or(start, PathBuf::as_path);
        let tree = Hierarchy::new(match self.pinned() {
            Some(pinned) if let Some(pin) = pinned.pin_for(subject)? => pinned.commits[&pin].tree(),
            _ => self.tree(),
        });
        for file in files {
            if !tree.exists(file)? {
                return Err(self.lacks(file));
            }
        }
        let contract = match tree.folder(start)? {
            _ if !files.is_empty() => tree.explicit_with_documents(files)?,
            Some(_) => tree.contract(start)?,
            None => None,
        };
        contract.ok_or_else(|| self.lacks(subject))
    }

    /// The commit that holds the history of `path`: this one, or for a channel its pin.
    #[doc(hidden)]
    pub fn commit_for(&self, path: &Path) -> Result<CommitId, Error> {
        match self.pinned() {
            Some(pinned) => pinned.pin_for(path)?.ok_or_else(|| self.lacks(path)),
            None => self.commit_id().ok_or_else(|| Error::UnknownRevision {
                revision: self.name().to_owned(),
                cause: "it is not a commit".into(),
            }),
        }
    }

    fn lacks(&self, path: &Path) -> Error {
        Error::NotInRevision {
            path: RepoPath::of(path).into(),
            revision: self.name().to_owned(),
            is_channel: self.pinned().is_some(),
        }
    }
}
