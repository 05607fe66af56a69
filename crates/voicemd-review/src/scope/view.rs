//! One side of a comparison, whether it is one tree or a channel that reads each contract at its pin.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voicemd_core::{Contract, Hierarchy, TreeError};
use voicemd_git::{CommitId, Pinned};

use crate::Version;
use crate::report::{name_of, path_of};

pub(crate) struct View<'a> {
    /// For a channel, an empty tree.
    pub(crate) own: Hierarchy<'a>,
    pub(crate) pinned: Option<&'a Pinned>,
    at_pins: BTreeMap<CommitId, Hierarchy<'a>>,
}

impl<'a> View<'a> {
    /// Files that it shares with `other` are parsed once.
    pub(crate) fn new(version: &Version<'a>, other: Option<&View<'_>>) -> Self {
        let own =
            other.map_or_else(|| Hierarchy::new(version.tree), |it| it.own.beside(version.tree));
        let commits = version.pinned.into_iter().flat_map(|it| &it.commits);
        let at_pins = commits.map(|(id, commit)| (*id, own.beside(commit.tree()))).collect();
        Self { own, pinned: version.pinned, at_pins }
    }

    /// The pins at or below `start`.
    pub(crate) fn pins_below(&self, start: &Path) -> impl Iterator<Item = (PathBuf, CommitId)> {
        let pins = self.pinned.into_iter().flat_map(|it| &it.channel.pins);
        pins.map(|(name, id)| (path_of(name), *id)).filter(move |(path, _)| path.starts_with(start))
    }

    /// The commit whose tree answers for `path`: that of its own pin, or of the contract that it
    /// inherits. A contract that the channel does not hold never comes from a neighbour's commit.
    pub(crate) fn pin_for(&self, path: &Path) -> Result<Option<CommitId>, TreeError> {
        let Some(Pinned { channel, .. }) = self.pinned else { return Ok(None) };
        let pinned = |above| Some((above, *channel.pins.get(&name_of(above))?));
        let Some((above, id)) = path.ancestors().find_map(pinned) else { return Ok(None) };
        for between in path.ancestors().take_while(|it| *it != above) {
            if self.at_pins[&id].is_contract(between)? {
                return Ok(None);
            }
        }
        Ok(Some(id))
    }

    pub(crate) fn tree_at(&self, pin: Option<CommitId>) -> &Hierarchy<'a> {
        pin.map_or(&self.own, |id| &self.at_pins[&id])
    }

    pub(crate) fn tree_for(&self, path: &Path) -> Result<&Hierarchy<'a>, TreeError> {
        Ok(self.tree_at(self.pin_for(path)?))
    }

    /// The tree whose review.yaml and approvals stand for this side. For a channel it is the oldest
    /// pin in scope at the base, and the newest at the head, so that all approvals between count.
    pub(crate) fn gate_tree(
        &self,
        start: &Path,
        is_base: bool,
    ) -> Result<&Hierarchy<'a>, TreeError> {
        let pins = self.pins_below(start).map(|(_, id)| id).chain(self.pin_for(start)?);
        let age = |id: &CommitId| (self.pinned.map(|it| it.commits[id].time()), *id);
        Ok(self.tree_at(if is_base { pins.min_by_key(age) } else { pins.max_by_key(age) }))
    }
}

/// The contract that a pin or a listing calls `name`: a folder's, or one file's.
pub(crate) fn named(tree: &Hierarchy<'_>, name: &Path) -> Result<Option<Contract>, TreeError> {
    if tree.tree().is_folder(name)? {
        tree.contract(name)
    } else {
        tree.explicit(&[name.to_owned()])
    }
}
