//! The folders that are reached through a link, and whose contract differs for that reason.
//!
//! An agent that starts in such a folder gets another contract when the link is pointed elsewhere,
//! though no source has changed. And the gate goes by names, so an edit behind a link is also listed
//! under the link's name where the gate tells that from the target's.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use voicemd_core::{Contract, Hierarchy, ROOT_MARKERS, RepoPath, TreeError};

use super::survey::{MAX_CONTRACTS, Survey};
use super::unfetched::Obstacle;
use crate::align::Matching;
use crate::{Both, Coverage, Error, Trees};

type Names = Both<Option<PathBuf>>;

/// How a path came to be looked at.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// It is a link in scope.
    Link,
    /// It is a link or a submodule behind one. Links can run in circles, so each pair of folders is
    /// entered in this way only once for all the names that the gate treats alike.
    Passage,
    /// It is a contract behind one.
    Contract,
}

pub(super) struct Links<'a> {
    pub(super) trees: Trees<'a>,
    pub(super) survey: &'a Survey,
    /// The contracts at and below this are compared in any case.
    pub(super) start: &'a Path,
    pub(super) coverage: &'a Coverage,
}

impl Links<'_> {
    /// The folders at and behind `links` whose sources differ, by the names that the links give them.
    pub(super) fn differing(&self, links: BTreeSet<PathBuf>) -> Result<Vec<Names>, Error> {
        let mut queue: VecDeque<_> = links.into_iter().map(|it| (it, Origin::Link)).collect();
        let (mut named, mut entered) = (BTreeSet::new(), BTreeSet::new());
        let (mut found, mut lone) = (Vec::new(), Both::<Vec<_>>::default());
        while let Some((name, origin)) = queue.pop_front() {
            let Some(reals) = self.targets(&name)? else { continue };
            let contracts = self.trees.map(|tree| tree.contract(&name));
            let Some(contracts) = self.unless_unchanged(&name, contracts)? else { continue };
            let course = self.coverage.course(&name);
            if let Both { base: Some(old), head: Some(new) } = &reals {
                if differ(&contracts.base, &contracts.head)
                    && (old != new || self.needs_own_name(old, &name))
                {
                    found.push(Both { base: Some(name.clone()), head: Some(name.clone()) });
                }
            } else {
                let (side, tree, contract) = match reals.base {
                    Some(_) => (&mut lone.base, self.trees.base, contracts.base),
                    None => (&mut lone.head, self.trees.head, contracts.head),
                };
                // Like any folder, one that comes or goes is news only if it does not just inherit.
                let inherited = tree.contract(name.parent().unwrap_or(&name))?;
                side.extend(differ(&inherited, &contract).then(|| (name.clone(), contract)));
                // What is behind it is news only if the gate knows that by another name.
                let mut targets = reals.base.iter().chain(&reals.head);
                if targets.all(|real| self.coverage.course(real) == course) {
                    continue;
                }
            }
            let is_first_visit =
                origin != Origin::Contract && entered.insert((reals.clone().each(), course));
            if is_first_visit || origin == Origin::Link {
                let behind = self.behind(&name, &reals)?;
                queue.extend(behind.into_iter().filter(|(name, _)| named.insert(name.clone())));
            }
            if named.len() > MAX_CONTRACTS {
                return Err(Error::TooLarge(format!(
                    "more than {MAX_CONTRACTS} folders behind links"
                )));
            }
        }
        found.extend(pair_moves(&lone));
        Ok(found)
    }

    /// The folder that `name` leads to on each side, unless there is nothing to compare by this name.
    fn targets(&self, name: &Path) -> Result<Option<Names>, Error> {
        // What `.voice` holds is a source of the folder above it.
        if name.ends_with(".voice") || self.coverage.ignores_all_in(&RepoPath::of(name)) {
            return Ok(None);
        }
        let reals = self.trees.map(|tree| tree.folder(name));
        Ok(self.unless_unchanged(name, reals)?.filter(|reals| match (&reals.base, &reals.head) {
            (None, None) => false,
            (Some(old), Some(new)) => {
                old != new
                    || self.needs_own_name(old, name)
                    || self.coverage.course(old) != self.coverage.course(name)
            }
            _ => true,
        }))
    }

    /// Both results; or none if `name` leads on both sides into the same object that has not been
    /// fetched, and no change to what it inherits from outside would go unlisted.
    fn unless_unchanged<T>(
        &self,
        name: &Path,
        results: Both<Result<T, TreeError>>,
    ) -> Result<Option<Both<T>>, TreeError> {
        if let Both { base: Err(old), head: Err(new) } = &results
            && old.lacks_the_same_as(new)
            && let Both { base: Some(base), head: Some(head) } =
                self.trees.map(|tree| Obstacle::before(name, tree))
            && base.is_same_as(&head)
            && base.error.lacks_the_same_as(old)
        {
            if !self.needs_own_name(&base.above, name) {
                return Ok(None);
            }
            let inherited = self.trees.try_map(|tree| tree.contract(&base.above))?;
            if !differ(&inherited.base, &inherited.head) {
                return Ok(None);
            }
        }
        results.try_map(|result| result).map(Some)
    }

    /// Whether an edit to what `link` gets from `real` must be listed under the link's name too.
    fn needs_own_name(&self, real: &Path, link: &Path) -> bool {
        let has_entries = !self.coverage.levelled.is_empty() || !self.coverage.ignore.is_empty();
        !self.stands_for(real, link)
            || has_entries
                && self.trees.any(|tree| self.is_gated_apart(tree, real, link).unwrap_or(true))
    }

    /// Whether the gate tells `link` from the contract that `real` has, or inherits.
    fn is_gated_apart(
        &self,
        tree: &Hierarchy<'_>,
        real: &Path,
        link: &Path,
    ) -> Result<bool, TreeError> {
        for owner in real.ancestors() {
            if !tree.is_contract(owner)? {
                continue;
            }
            if !self.coverage.tells_apart(&RepoPath::of(owner), &RepoPath::of(link)) {
                return Ok(false);
            }
            // A link that gets only what a plain folder would inherit in its place is no contract.
            let in_its_place = tree.contract(link.parent().unwrap_or(link))?;
            return Ok(owner == real || differ(&in_its_place, &tree.contract(link)?));
        }
        Ok(false)
    }

    /// Whether `real` is compared under its own name, and has there just what `link` gets from it.
    fn stands_for(&self, real: &Path, link: &Path) -> bool {
        let is_surveyed = real.starts_with(self.start)
            && !real.iter().any(|part| ROOT_MARKERS.iter().any(|marker| part == *marker));
        // A root marker counts for one of the two names, and not for the other.
        let mut above = real.ancestors().chain(link.ancestors()).filter(|it| it.parent().is_some());
        let may_be_root = |folder| self.trees.any(|tree| tree.is_root(folder).unwrap_or(true));
        is_surveyed && !self.coverage.ignores(&RepoPath::of(real)) && !above.any(may_be_root)
    }

    /// What either of the folders `reals` has below it, named from `name`.
    fn behind(&self, name: &Path, reals: &Names) -> Result<Vec<(PathBuf, Origin)>, Error> {
        let mut behind = Vec::new();
        for (tree, real) in self.trees.zip(reals.as_ref()).each() {
            let Some(real) = real else { continue };
            let surveyed = self.survey.of(tree.tree(), real)?;
            let passages = surveyed.passages.into_iter().map(|(path, ..)| (path, Origin::Passage));
            let contracts = surveyed.folders.into_iter().map(|path| (path, Origin::Contract));
            for (path, origin) in passages.chain(contracts).filter(|(path, _)| path != real) {
                behind.push((name.join(path.strip_prefix(real).unwrap_or(&path)), origin));
            }
        }
        // Where one side has a contract and the other a link, the link must be entered.
        behind.sort_by_key(|(_, origin)| *origin == Origin::Contract);
        Ok(behind)
    }
}

fn differ(one: &Option<Contract>, other: &Option<Contract>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => !one.has_same_sources(other),
        _ => one.is_some() || other.is_some(),
    }
}

/// Pairs each link that is gone with a new one that leads to the same text.
fn pair_moves(lone: &Both<Vec<(PathBuf, Option<Contract>)>>) -> Vec<Names> {
    fn own_text((_, contract): &(PathBuf, Option<Contract>)) -> Option<(&str, &str)> {
        contract.as_ref()?.sources().last().map(|own| (own.frontmatter(), own.body()))
    }
    let mut matching = Matching::new(lone.base.len(), lone.head.len());
    matching.by_key(|old| own_text(&lone.base[old]), |new| own_text(&lone.head[new]));
    let at_head = |new: usize| lone.head[new].0.clone();
    let gone = lone.base.iter().zip(&matching.forward);
    let gone = gone.map(|((old, _), new)| Both { base: Some(old.clone()), head: new.map(at_head) });
    let new = matching.lone_after().into_iter();
    gone.chain(new.map(|new| Both { base: None, head: Some(at_head(new)) })).collect()
}
