//! What one side has at and below a folder, where a side is a channel.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use voicemd_core::{ContentId, Passage, ROOT_MARKERS, RepoPath};

use crate::scope::contracts_among;
use crate::scope::survey::Survey;
use crate::{Coverage, Error, View};

#[derive(Default)]
pub(super) struct Holdings {
    /// The pins, or what a promotion of that tree would pin.
    pub(super) contracts: BTreeSet<PathBuf>,
    pub(super) links: BTreeSet<PathBuf>,
    /// Each with its commit, if the tree knows it.
    pub(super) submodules: BTreeMap<PathBuf, Option<ContentId>>,
}

impl Holdings {
    pub(super) fn of(
        view: &View<'_>,
        survey: &Survey,
        start: &Path,
        coverage: &Coverage,
    ) -> Result<Self, Error> {
        let mut holdings = Self::default();
        let Some(pins) = &view.pins else {
            let surveyed = survey.of(view.own.tree(), start)?;
            let names = contracts_among(&view.own, surveyed.folders, start, coverage)?.into_iter();
            holdings.contracts.extend(names.filter(|name| !coverage.ignores(&RepoPath::of(name))));
            holdings.add(surveyed.passages);
            return Ok(holdings);
        };
        let names: BTreeSet<_> =
            pins.names.iter().filter(|name| name.starts_with(start)).cloned().collect();
        let unpinned_start = (!names.contains(start)).then_some(start);
        for top in names.iter().map(PathBuf::as_path).chain(unpinned_start) {
            holdings.add_what_is_read_at(view, survey, top, &names)?;
        }
        Ok(Self { contracts: names, ..holdings })
    }

    /// Walks from `top` at its pin. It stops at each of the other `pins`, so that no folder is
    /// walked for two of them.
    fn add_what_is_read_at(
        &mut self,
        view: &View<'_>,
        survey: &Survey,
        top: &Path,
        pins: &BTreeSet<PathBuf>,
    ) -> Result<(), Error> {
        let tree = view.tree_for(top)?.tree();
        let mut folders = Vec::from_iter(tree.is_folder(top)?.then(|| top.to_owned()));
        while let Some(folder) = folders.pop() {
            let mut after = pins.range::<Path, _>((Bound::Excluded(&*folder), Bound::Unbounded));
            if !after.next().is_some_and(|pin| pin.starts_with(&folder)) {
                self.add(survey.of(tree, &folder)?.passages);
                continue;
            }
            for child in tree.list_with_passages(&folder, |_| false)? {
                let path = folder.join(&child.name);
                let is_marker = ROOT_MARKERS.iter().any(|name| child.name == *name);
                match child.passage {
                    _ if pins.contains(&path) => {}
                    Some(passage) => self.add([(path, passage, child.content)]),
                    None if child.is_folder && !is_marker => folders.push(path),
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, passages: impl IntoIterator<Item = (PathBuf, Passage, Option<ContentId>)>) {
        for (path, passage, commit) in passages {
            if passage == Passage::Link {
                self.links.insert(path);
            } else {
                self.submodules.insert(path, commit);
            }
        }
    }
}
