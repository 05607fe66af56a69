//! The changes of one comparison by contract, and those of each commit along a leg.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use voicemd_core::RepoPath;
use voicemd_diff::{Both, ContextDiff, Direction, Status};
use voicemd_git::{CommitId, Pins};
use voicemd_review::{Change, Comparison, Error};

use super::gates::Course;
use super::leg::Leg;

/// A change that is not cosmetic, and the contexts of one contract that it reaches.
#[derive(Clone)]
pub(super) struct Reach {
    pub(super) change: Arc<Change>,
    pub(super) contexts: Vec<Arc<ContextDiff>>,
}

/// A comparison, by contract.
#[derive(Default)]
pub(super) struct Differences {
    /// Each contract that differs in any way, under its name at the head.
    pub(super) by_contract: BTreeMap<Arc<str>, Vec<Reach>>,
    /// The changes that take something out of a gate's reach. They have no contexts.
    pub(super) escapes: Vec<Reach>,
    pub(super) renames: Vec<Both<Arc<str>>>,
}

impl From<Comparison> for Differences {
    fn from(Comparison { contexts, changes, renames }: Comparison) -> Self {
        let changes: Vec<_> = changes.into_iter().map(Arc::new).collect();
        let mut is_reached = vec![false; changes.len()];
        let mut reached = BTreeMap::<Arc<str>, BTreeMap<usize, Vec<_>>>::new();
        for context in contexts.into_iter().map(Arc::new) {
            let own = reached.entry(context.contract.clone()).or_default();
            for index in context.change_indices() {
                is_reached[index] = true;
                own.entry(index).or_default().push(context.clone());
            }
        }
        let reach = |(index, contexts): (usize, _)| {
            let change = changes[index].clone();
            (change.direction != Direction::Cosmetic).then_some(Reach { change, contexts })
        };
        let list =
            |(name, own): (_, BTreeMap<_, _>)| (name, own.into_iter().filter_map(reach).collect());
        let unreached = (0..changes.len()).filter(|index| !is_reached[*index]);
        Self {
            by_contract: reached.into_iter().map(list).collect(),
            escapes: unreached.filter_map(|index| reach((index, Vec::new()))).collect(),
            renames,
        }
    }
}

/// What one commit does to the contracts of a leg.
pub(super) struct Step {
    pub(super) hop: usize,
    pub(super) sides: Both<CommitId>,
    pub(super) differences: Differences,
    /// All its changes, for the approvals that cut them up differently.
    pub(super) changes: Vec<Change>,
    /// For a name that is no contract's yet, the contract that it inherits.
    holders: HashMap<String, RepoPath>,
    /// Who wrote each change, once that has been asked.
    authors: HashMap<voicemd_diff::ChangeId, OnceCell<Vec<String>>>,
}

impl Step {
    /// The steps that change any of `names`. `whole` is the comparison of the leg's ends, if that was of
    /// just these contracts.
    pub(super) fn all(
        leg: &Leg<'_>,
        course: &Course,
        names: &[&str],
        whole: Option<Comparison>,
    ) -> Result<Vec<Self>, Error> {
        let mut watched = leg.reader.watch_contracts(leg.ends.base, names)?;
        if let (Some(whole), Some(hop)) = (whole, leg.next_to_edit(0, &watched)) {
            let sides = leg.hop(hop).sides();
            let is_the_last = hop + 1 == leg.length
                || leg
                    .next_to_edit(hop + 1, &leg.reader.watch_contracts(sides.head, names)?)
                    .is_none();
            if is_the_last {
                return Ok(vec![Self::of(hop, sides, whole, HashMap::default())]);
            }
        }
        let mut steps = Vec::<Self>::new();
        let (mut next, mut broken_from) = (0, None);
        while let Some(hop) = leg.next_to_edit(next, &watched) {
            let mut sides = leg.hop(hop).sides();
            // A state that is invalid tells nothing, so its step is taken together with the next.
            if let Some(base) = broken_from.take() {
                steps.pop();
                sides.base = base;
            }
            let (step, is_broken) = Self::new(leg, course, hop, sides, names)?;
            broken_from = is_broken.then_some(sides.base);
            steps.push(step);
            next = hop + 1;
            if next < leg.length {
                watched = leg.reader.watch_contracts(sides.head, names)?;
            }
        }
        Ok(steps)
    }

    fn new(
        leg: &Leg<'_>,
        course: &Course,
        hop: usize,
        sides: Both<CommitId>,
        names: &[&str],
    ) -> Result<(Self, bool), Error> {
        let held = sides.try_map(|commit| leg.reader.holders(commit, names))?;
        let (mut pins, mut holders) = (Both::<Pins>::default(), HashMap::default());
        for (name, (base, head)) in names.iter().zip(held.base.into_iter().zip(held.head)) {
            // What a folder inherits is compared under its own name, if either side has that.
            let is_own = |holder: &Option<RepoPath>| holder.as_deref() == Some(*name);
            if !is_own(&base) && !is_own(&head) {
                holders
                    .extend(head.clone().or(base.clone()).map(|holder| (name.to_string(), holder)));
            }
            pins.base.extend(base.map(|holder| (holder, sides.base)));
            pins.head.extend(head.map(|holder| (holder, sides.head)));
        }
        let wanted: Vec<_> =
            holders.values().map(|holder| &**holder).chain(names.iter().copied()).collect();
        let comparison = leg.reader.compare(pins, wanted, &course.at(hop).list())?;
        let is_broken = comparison.contexts.iter().any(|context| context.status == Status::Invalid);
        Ok((Self::of(hop, sides, comparison, holders), is_broken))
    }

    fn of(
        hop: usize,
        sides: Both<CommitId>,
        comparison: Comparison,
        holders: HashMap<String, RepoPath>,
    ) -> Self {
        let changes = comparison.changes.clone();
        let authors = changes.iter().map(|change| (change.id, OnceCell::new())).collect();
        Self { hop, sides, changes, differences: comparison.into(), holders, authors }
    }

    /// What it does to the contract that has these names at the two ends of the leg.
    pub(super) fn reaching<'a>(
        &'a self,
        names: Both<&str>,
    ) -> impl Iterator<Item = &'a Reach> + use<'a> {
        let by_contract = &self.differences.by_contract;
        let own = names.each().into_iter().rev().find_map(|name| by_contract.get(name));
        let holders = names.try_map(|name| self.holders.get(name).ok_or(())).ok();
        let inherited = || by_contract.get(&**holders?.head);
        own.or_else(inherited).into_iter().flatten().chain(&self.differences.escapes)
    }

    pub(super) fn authors(&self, leg: &Leg<'_>, reach: &Reach) -> Result<&[String], Error> {
        let known = &self.authors[&reach.change.id];
        if let Some(authors) = known.get() {
            return Ok(authors);
        }
        let context = reach.contexts.first().map(|context| &**context);
        let authors = leg.authors(&reach.change, context, self.sides)?;
        Ok(known.get_or_init(|| authors))
    }
}
