//! Runs a review: finds the contracts, compares those whose sources differ, and gathers the report.

mod tally;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use rayon::prelude::*;
use voicemd_core::{Axis, Diagnostic, Hierarchy, Selector, SourceTree, TreeError};
use voicemd_git::{Pinned, Snapshot};

use crate::compare::{Comparer, Outcome, may_define};
use crate::gate::{self, Policies, weakening};
use crate::scope::view::View;
use crate::scope::{self, Both, Subject, Trees};
use crate::{Error, FailOn, Report, Revision};
use tally::Tally;

/// Contracts are compared this many at a time, which bounds the memory that their outcomes take.
const BATCH: usize = 512;
/// Below this many contracts, starting threads costs more than they save.
const PARALLEL_FROM: usize = 8;
/// Up to this many contracts, the unchanged ones are validated too, for the sake of a warning.
const CHECK_UNCHANGED_UP_TO: usize = 1_000;
/// Changes times the contexts that they reach.
const MAX_REACH: usize = 5_000_000;

/// What to compare. The default is every context in the tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Only the contracts at or below this folder, and the one that it inherits.
    pub start: PathBuf,
    /// Instead of those, the one contract that these files make, stacked broad to specific.
    pub files: Vec<PathBuf>,
    /// Only this selector, unless it is empty.
    pub selector: Selector,
    /// What the gate fails on, in place of what review.yaml says.
    pub fail_on: Option<FailOn>,
    /// Whether to leave the gate out, as for changes that have passed it already.
    pub ungated: bool,
}

/// One side of a comparison: a confined tree or a channel, and its name.
#[derive(Clone)]
pub struct Version<'a> {
    pub(crate) revision: Revision,
    pub(crate) tree: &'a dyn SourceTree,
    /// For a channel, its pins.
    pub(crate) pinned: Option<&'a Pinned>,
    /// Where this is a merge base, the tip that the head would be merged into.
    target: Option<&'a dyn SourceTree>,
}

impl<'a> Version<'a> {
    /// A tree that is not a commit.
    pub fn new(name: &str, tree: &'a dyn SourceTree) -> Self {
        Self {
            revision: Revision { rev: name.to_owned(), commit: None },
            tree,
            pinned: None,
            target: None,
        }
    }

    /// This merge base, with the tip that the head would be merged into. The gate is then that of
    /// the tip, so that a branch older than the gate is gated too.
    #[must_use]
    pub fn with_target(self, target: Option<&'a dyn SourceTree>) -> Self {
        Self { target, ..self }
    }
}

impl<'a> From<&'a Snapshot> for Version<'a> {
    fn from(snapshot: &'a Snapshot) -> Self {
        let commit = snapshot.commit_id().map(|id| id.to_string());
        Self {
            revision: Revision { rev: snapshot.name().to_owned(), commit },
            tree: snapshot.tree(),
            pinned: snapshot.pinned(),
            target: None,
        }
    }
}

/// What differs from `base` to `head`.
pub fn diff(base: Version<'_>, head: Version<'_>, request: &Request) -> Result<Report, Error> {
    let old = View::new(&base, None);
    let new = View::new(&head, Some(&old));
    let views = Both { base: &old, head: &new };
    let gates = Both {
        base: old.gate_tree(&request.start, true)?,
        head: new.gate_tree(&request.start, false)?,
    };
    let target = base.target.map(Hierarchy::new);
    let earlier: Vec<_> = target.iter().chain([gates.base]).collect();
    let Policies { in_force: policy, mut changes, mut notices } =
        Policies::read(gates, earlier[0])?;
    // A channel holds contracts, and not the gate.
    changes.retain(|_| !views.any(|view| view.pinned.is_some()));
    let (subjects, doubts) = scope::subjects(views, request, &policy)?;
    notices.extend(doubts);
    require_selector(|subject| subject.trees(views), &subjects, &request.selector)?;

    let checks_unchanged = subjects.len() <= CHECK_UNCHANGED_UP_TO;
    let asked = Some(&request.selector).filter(|it| !it.is_empty());
    let mut comparers = HashMap::default();
    for subject in &subjects {
        let trees = subject.trees(views)?;
        comparers
            .entry(subject.pins(views)?)
            .or_insert_with(|| (trees, Comparer::new(trees, asked)));
    }
    let reach = AtomicUsize::new(0);
    let within_reach = |more| match reach.fetch_add(more, Relaxed) + more {
        ..=MAX_REACH => Ok(()),
        _ => Err(Error::too_far_reaching(MAX_REACH, "all")),
    };
    let compare = |subject: &Subject| {
        within_reach(0)?;
        let (trees, comparer) = &comparers[&subject.pins(views)?];
        let pair = subject.resolve(*trees)?;
        let (outcome, is_unchanged) = match pair.contracts.as_ref() {
            Both { base: Some(old), head: Some(new) } if old.has_same_sources(new) => {
                let warning = checks_unchanged.then(|| comparer.check_unchanged(new)).flatten();
                (Outcome { diagnostics: Vec::from_iter(warning), ..Outcome::default() }, true)
            }
            _ => (comparer.compare(&pair)?, false),
        };
        within_reach(outcome.contexts.iter().map(|it| it.changes.len()).sum())?;
        Ok::<_, Error>((pair.names, outcome, is_unchanged))
    };

    let mut tally = Tally::default();
    tally.add_alone(changes);
    let mut unchanged = 0;
    for batch in subjects.chunks(BATCH) {
        let outcomes: Vec<_> = match subjects.len() {
            ..PARALLEL_FROM => batch.iter().map(compare).collect(),
            _ => batch.par_iter().map(compare).collect(),
        };
        for outcome in outcomes {
            let (names, outcome, is_unchanged) = outcome?;
            unchanged += usize::from(is_unchanged);
            tally.add_alone(
                weakening::of_move(&policy, &names).into_iter().filter(|_| !request.ungated),
            );
            tally.add(&names, outcome);
        }
    }
    if !checks_unchanged && unchanged > 0 {
        notices.push(Diagnostic::warning(
            format!("{unchanged} contracts whose sources have not changed were not validated"),
            format!("they are validated when there are at most {CHECK_UNCHANGED_UP_TO} in scope; narrow it with `--start DIR`"),
        ));
    }
    let revisions = Both { base: base.revision, head: head.revision };
    let mut report = tally.finish(revisions, request.selector.clone(), subjects.len(), notices);
    if !request.ungated {
        gate::apply(&mut report, &policy, request.fail_on, gates.head, &earlier)?;
    }
    Ok(report)
}

/// A selector that nothing defines is a typing error, and must not read as "no changes".
pub(crate) fn require_selector<'a>(
    trees: impl Fn(&Subject) -> Result<Trees<'a>, TreeError>,
    subjects: &[Subject],
    selector: &Selector,
) -> Result<(), Error> {
    if selector.is_empty() {
        return Ok(());
    }
    let mut known = BTreeSet::new();
    for subject in subjects {
        let Both { base, head } = subject.resolve(trees(subject)?)?.contracts;
        let is_unchanged =
            base.as_ref().zip(head.as_ref()).is_some_and(|(old, new)| old.has_same_sources(new));
        for contract in [head, base].into_iter().flatten() {
            if contract.defines(selector) || !is_unchanged && may_define(&contract, selector) {
                return Ok(());
            }
            let names =
                |axis: Axis| axis.names(contract.data()).map(move |name| (axis, name.to_owned()));
            known.extend(Axis::ALL.into_iter().flat_map(names));
        }
    }
    Err(Error::UnknownSelector { selector: Box::new(selector.clone()), known })
}
