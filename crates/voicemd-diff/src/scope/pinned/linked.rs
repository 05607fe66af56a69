//! The linked folders whose contract differs, where a side is a channel.
//!
//! A link has no pin. It is read, with all that lies behind it, at the pin of the contract above it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::path::{Path, PathBuf};

use voicemd_core::{RepoPath, TreeError};

use crate::scope::links::Links;
use crate::scope::survey::{MAX_CONTRACTS, Survey};
use crate::{Both, Coverage, Error, View, Views};

/// The pin at which each side reads something.
type PinPair = [Option<usize>; 2];

/// Whether a channel serves `link`, or would once this side were promoted.
pub(super) fn is_served(
    view: &View<'_>,
    link: &Path,
    coverage: &Coverage,
) -> Result<bool, TreeError> {
    if view.pins.is_some() {
        return Ok(view.pin_for(link)?.is_some());
    }
    for above in link.ancestors().skip(1) {
        if view.own.is_contract(above)? {
            return Ok(!coverage.ignores(&RepoPath::of(above)));
        }
    }
    Ok(false)
}

pub(super) struct Linked<'a> {
    pub(super) views: Views<'a>,
    /// The contracts that each side has at or below `start`.
    pub(super) held: Both<&'a BTreeSet<PathBuf>>,
    pub(super) survey: &'a Survey,
    pub(super) start: &'a Path,
    pub(super) coverage: &'a Coverage,
}

impl Linked<'_> {
    /// The folders at and behind `links` whose sources differ, by the names that the links give them.
    pub(super) fn differing(
        &self,
        links: &BTreeSet<PathBuf>,
    ) -> Result<Vec<Both<Option<PathBuf>>>, Error> {
        let mut groups = BTreeMap::<(PinPair, bool), BTreeSet<PathBuf>>::new();
        let (mut read_alike, mut behind) = (BTreeMap::new(), 0);
        for link in links.iter().filter(|link| !self.coverage.ignores_all_in(&RepoPath::of(link))) {
            let pins = self.views.try_map(|view| view.pin_for(link))?;
            let trees = self.views.zip(pins).map(|(view, pin)| view.tree_at(pin));
            // What cannot be read is for `Links` to judge.
            let reals = trees.map(|tree| tree.folder(link).ok().flatten());
            let mirrors_its_target = match &reals.base {
                Some(real) if reals.head == reals.base => *read_alike
                    .entry((real.clone(), pins.each()))
                    .or_insert_with(|| self.is_all_read_at(real, pins)),
                _ => false,
            };
            if !mirrors_its_target {
                let sizes = trees.zip(reals).map(|(tree, real)| {
                    let surveyed = real.and_then(|real| self.survey.of(tree.tree(), &real).ok());
                    surveyed.map_or(0, |found| found.folders.len() + found.passages.len())
                });
                behind += sizes.base.max(sizes.head);
            }
            if behind > MAX_CONTRACTS {
                let what = format!("more than {MAX_CONTRACTS} folders behind links");
                return Err(Error::TooLarge(what));
            }
            groups.entry((pins.each(), mirrors_its_target)).or_default().insert(link.clone());
        }

        let mut found = Vec::new();
        for (([base, head], mirrors_its_target), links) in groups {
            let trees = self.views.zip(Both { base, head }).map(|(view, pin)| view.tree_at(pin));
            // A target that is read at other pins says nothing of its link. No real folder lies
            // below a link, so with one as the start, no target counts as compared already.
            let start = match links.first() {
                Some(link) if !mirrors_its_target => link.clone(),
                _ => self.start.to_owned(),
            };
            let (survey, coverage) = (self.survey, self.coverage);
            found.extend(Links { trees, survey, start: &start, coverage }.differing(links)?);
        }
        Ok(found)
    }

    /// Whether each side reads the folder `real`, and every contract below it, at its one of `pins`.
    fn is_all_read_at(&self, real: &Path, pins: Both<Option<usize>>) -> bool {
        self.views.zip(self.held).zip(pins).each().into_iter().all(|((view, held), pin)| {
            let after = held.range::<Path, _>((Bound::Excluded(real), Bound::Unbounded));
            let below = after.map(PathBuf::as_path).take_while(|name| name.starts_with(real));
            below.chain([real]).all(|name| view.pin_for(name).is_ok_and(|own| own == pin))
        })
    }
}
