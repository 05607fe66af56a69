//! Compares one contract with its other self, context by context.

mod broken_tests;
mod budget;
mod cause;
mod combinations;
pub(crate) mod delta;
mod lineage;
mod masks;
pub(crate) mod mention;
mod settings;
mod state;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;
use voicemd_core::{Context, Contract, Diagnostic, Map, Selector, Sha256, TreeError};

pub(crate) use masks::EditKey;

use crate::direction::{self, Case, Contrasts};
use crate::prose::ProseDiffer;
use crate::scope::{Both, Pair, Trees};
use crate::{BrokenTest, Change, ChangeId, Kind, Mask, Side, Status};
use lineage::Lineage;
use masks::FileEdits;
use state::State;

/// What the comparisons of one review share. It may be used from several threads.
pub(crate) struct Comparer<'a> {
    trees: Trees<'a>,
    /// `None` to compare every selector.
    asked: Option<&'a Selector>,
    prose: ProseDiffer,
    file_edits: FileEdits,
    contrasts: Contrasts,
}

/// All that one contract adds to the report.
#[derive(Default)]
pub(crate) struct Outcome {
    pub(crate) contexts: Vec<Listed>,
    pub(crate) masks: Vec<(Arc<EditKey>, Mask)>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) broken_tests: Vec<BrokenTest>,
}

/// A context that differs.
pub(crate) struct Listed {
    pub(crate) selector: Selector,
    pub(crate) status: Status,
    pub(crate) hashes: Both<Option<Sha256>>,
    pub(crate) changes: Vec<Arc<Change>>,
}

impl<'a> Comparer<'a> {
    pub(crate) fn new(trees: Trees<'a>, asked: Option<&'a Selector>) -> Self {
        Self {
            trees,
            asked,
            prose: ProseDiffer::default(),
            file_edits: FileEdits::default(),
            contrasts: Contrasts::default(),
        }
    }

    /// Compares a contract whose sources differ.
    pub(crate) fn compare(&self, pair: &Pair) -> Result<Outcome, TreeError> {
        let contracts = pair.contracts.as_ref().map(Option::as_ref);
        let mut outcome = Outcome::default();
        let warnings = contracts.head.into_iter().flat_map(Contract::read_diagnostics);
        outcome.diagnostics.extend(warnings.filter(|it| !it.is_error()).cloned());

        let selectors = self.selectors(contracts);
        if let Some(asked) = self.asked.filter(|_| selectors.is_empty()) {
            outcome.diagnostics.extend(contracts.head.and_then(|head| {
                invalid_elsewhere(
                    head.errors(),
                    &format!("is invalid, but not listed: it has no {asked}"),
                )
            }));
            return Ok(outcome);
        }

        let baseline =
            Both { base: contracts.base.or(pair.would_inherit.as_ref()), head: contracts.head };
        let lineage = Lineage::new(self.trees, pair, baseline)?;
        if lineage.has_losses() {
            outcome.diagnostics.extend(lineage::broken_links(self.trees, &pair.names.head)?);
        }
        let mut everywhere = match baseline.head {
            Some(_) => self.prose.changes(baseline, &|source| lineage.absence(source)),
            None => Vec::new(),
        };
        everywhere.extend(settings::unreadable(&lineage).into_iter().map(Arc::new));
        let comparison = Comparison {
            file_edits: &self.file_edits,
            contrasts: &self.contrasts,
            contracts,
            baseline,
            lineage,
            everywhere,
        };

        for selector in &selectors {
            let listed = comparison.context(selector, &mut outcome);
            outcome.contexts.extend(listed);
        }
        if let (true, Some(base), Some(head)) = (self.asked.is_none(), baseline.base, baseline.head)
            && head.errors().is_empty()
            && base.errors().is_empty()
        {
            comparison.combinations(Both { base, head }, &selectors, &mut outcome);
        }
        outcome.broken_tests = broken_tests::find(contracts, self.asked);
        let warnings = contracts.head.map(|head| new_warnings(head, &outcome.contexts));
        outcome.diagnostics.extend(warnings.into_iter().flatten());
        Ok(outcome)
    }

    /// A warning if a contract that has not changed is invalid.
    pub(crate) fn check_unchanged(&self, contract: &Contract) -> Option<Diagnostic> {
        let selector = self.asked.filter(|it| contract.defines(it)).cloned().unwrap_or_default();
        let State::Invalid(.., errors) = State::of(Some(contract), &selector) else { return None };
        invalid_elsewhere(&errors, "was invalid before, and has not changed")
    }

    fn selectors(&self, contracts: Both<Option<&Contract>>) -> Vec<Selector> {
        let mut present = [contracts.head, contracts.base].into_iter().flatten();
        let mut seen = HashSet::default();
        match self.asked {
            Some(asked) => {
                Vec::from_iter(present.any(|it| may_define(it, asked)).then(|| asked.clone()))
            }
            None => {
                present.flat_map(Contract::selectors).filter(|it| seen.insert(it.clone())).collect()
            }
        }
    }
}

/// Whether the contract has the selector, or cannot be read well enough to say that it has not.
pub(crate) fn may_define(contract: &Contract, selector: &Selector) -> bool {
    selector.is_empty()
        || contract.defines(selector)
        || contract.read_diagnostics().iter().any(Diagnostic::is_error)
}

/// What `validate` says about the lines that this change adds to a contract's own file: a key with
/// a typing error in it would otherwise look like any other new value.
fn new_warnings(head: &Contract, contexts: &[Listed]) -> Vec<Diagnostic> {
    let Some(own) = head.sources().last() else { return Vec::new() };
    let added = contexts.iter().flat_map(|it| &it.changes).filter(|it| it.kind == Kind::ValueAdded);
    let lines: HashSet<u32> =
        added.filter(|it| *own.path() == *it.source.file).map(|it| it.source.line).collect();
    if lines.is_empty() || !head.errors().is_empty() {
        return Vec::new();
    }
    let is_new = |it: &Diagnostic| {
        it.location.as_ref().is_some_and(|at| at.path == own.path() && lines.contains(&at.line))
    };
    head.validate(false).diagnostics.into_iter().filter(is_new).collect()
}

fn invalid_elsewhere(errors: &[Diagnostic], why_unlisted: &str) -> Option<Diagnostic> {
    let first = errors.first()?;
    let mut warning =
        Diagnostic::warning(format!("the contract {why_unlisted}; {}", first.message), &first.help);
    warning.location = first.location.clone();
    Some(warning)
}

struct Comparison<'a> {
    file_edits: &'a FileEdits,
    contrasts: &'a Contrasts,
    contracts: Both<Option<&'a Contract>>,
    /// The same, but with what a new contract would have inherited in place of its absent base.
    baseline: Both<Option<&'a Contract>>,
    lineage: Lineage<'a>,
    /// The changes that reach every context, whatever its selector.
    everywhere: Vec<Arc<Change>>,
}

impl Comparison<'_> {
    fn context(&self, selector: &Selector, outcome: &mut Outcome) -> Option<Listed> {
        let states = self.contracts.map(|contract| State::of(contract, selector));
        let status = state::status(states.as_ref());
        if let State::Invalid(.., errors) = &states.head {
            let fresh: Vec<_> =
                errors.iter().filter(|it| !outcome.diagnostics.contains(it)).cloned().collect();
            outcome.diagnostics.extend(fresh);
        }
        let changes = match self.contracts {
            Both { base: Some(base), head }
                if head.is_none_or(|head| !may_define(head, selector)) =>
            {
                Vec::from_iter(settings::removal(base, head, selector, &self.lineage).map(Arc::new))
            }
            _ => self.changes(selector, &states, outcome),
        };
        Some(Listed {
            selector: selector.clone(),
            status: status?,
            hashes: states.as_ref().map(State::hash),
            changes,
        })
    }

    fn changes(
        &self,
        selector: &Selector,
        states: &Both<State>,
        outcome: &mut Outcome,
    ) -> Vec<Arc<Change>> {
        // A context that is new is held against what it would have had.
        let is_defined = self.baseline.base.is_some_and(|base| may_define(base, selector));
        let stand_in =
            self.baseline.base.filter(|_| !is_defined || states.base.selection().is_none());
        let baseline_selector = if is_defined { selector.clone() } else { Selector::default() };
        let stand_in = stand_in.map(|base| base.preview(&baseline_selector));
        let selections = Both {
            base: stand_in.as_ref().or(states.base.selection()),
            head: states.head.selection(),
        };
        let views = self
            .baseline
            .zip(selections)
            .map(|(contract, selection)| Some((contract?, &selection?.active)));

        let nothing = Map::default();
        let data =
            selections.map(|selection| selection.map_or(&nothing, |selection| &selection.data));
        let mut deltas = delta::between_selected(data.base, data.head);
        if is_defined {
            deltas.extend(settings::bindings(views));
        }
        self.note_masks(views.head, &deltas, outcome);
        // A new context has no prompt at the base, so it is held against the one that it would have had.
        let would_be = self
            .baseline
            .base
            .filter(|_| stand_in.is_some())
            .and_then(|base| base.select(&baseline_selector).ok());
        let contexts =
            Both { base: would_be.as_ref().or(states.base.context()), head: states.head.context() };
        let contexts = contexts.base.zip(contexts.head).map(|(base, head)| Both { base, head });
        let cut = contexts.map(budget::cut).unwrap_or_default();
        let linters = OnceCell::new();
        let mut changes = Vec::new();
        for delta in &deltas {
            let case = Case { delta, all: &deltas, data, cut: &cut, contrasts: self.contrasts };
            for rule in direction::judge(&case) {
                let linters = || {
                    contexts.map(|both| linters.get_or_init(|| both.map(Context::linter)).as_ref())
                };
                let witness = direction::witness(&case, rule, linters);
                changes.extend(
                    settings::change(delta, rule, views, &self.lineage)
                        .map(|it| Change { witness, ..it }),
                );
            }
        }
        let sides = Both { base: Side::Base, head: Side::Head }
            .zip(cut.as_ref())
            .zip(self.baseline.zip(data));
        for ((side, text), (contract, data)) in sides.each() {
            changes.extend(
                text.as_ref()
                    .zip(contract)
                    .and_then(|(text, it)| settings::budget(text, side, it, data)),
            );
        }
        changes.into_iter().map(Arc::new).chain(self.everywhere.iter().cloned()).collect()
    }

    fn note_masks(&self, head: cause::View<'_>, felt: &[delta::Delta], outcome: &mut Outcome) {
        let Some(head) = head else { return };
        for sources in self.lineage.kept.iter().filter(|it| !it.base.has_same_text(it.head)) {
            for (edit, mask) in masks::find(&self.file_edits.of(*sources), sources.head, head, felt)
            {
                if !outcome
                    .masks
                    .iter()
                    .any(|(known, by)| *known == edit && by.source == mask.source)
                {
                    outcome.masks.push((edit, mask));
                }
            }
        }
    }

    /// Lists each further combination that shows a change which no listed context has.
    fn combinations(
        &self,
        contracts: Both<&Contract>,
        compared: &[Selector],
        outcome: &mut Outcome,
    ) {
        let found = combinations::search(contracts, compared);
        let ids =
            |listed: &Listed| listed.changes.iter().map(|change| change.id).collect::<Vec<_>>();
        let mut shown: HashSet<ChangeId> = match found.selectors.is_empty() {
            true => HashSet::default(),
            false => outcome.contexts.iter().flat_map(ids).collect(),
        };
        for selector in &found.selectors {
            let mut aside = Outcome::default();
            let Some(listed) = self.context(selector, &mut aside) else { continue };
            // A combination that never worked is no one's context.
            let known = shown.len();
            if listed.hashes.any(|hash| hash.is_some()) {
                shown.extend(ids(&listed));
            }
            if shown.len() > known {
                outcome.contexts.push(listed);
                outcome.diagnostics.append(&mut aside.diagnostics);
            }
        }
        if found.hit_bound {
            outcome.diagnostics.push(Diagnostic::warning(
                "there are too many combinations of selectors to try them all",
                "name those that you use, with `--audience`, `--surface` and `--tone`, or give them a profile",
            ));
        }
    }
}
