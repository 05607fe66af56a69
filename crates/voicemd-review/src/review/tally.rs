//! Gathers the outcomes of many contracts into one report, in which each cause stands once.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use voicemd_core::{Diagnostic, Selector};

use crate::compare::{EditKey, Outcome};
use crate::report::name_of;
use crate::scope::Both;
use crate::{
    BrokenTest, Change, ChangeId, ContextDiff, Mask, Move, Notice, Place, Report, Revision,
};

#[derive(Default)]
pub(super) struct Tally {
    contexts: Vec<ContextDiff>,
    changes: Vec<Arc<Change>>,
    positions: HashMap<ChangeId, u32>,
    masks: HashMap<Arc<EditKey>, BTreeMap<Place, Mask>>,
    moves: Vec<Move>,
    broken_tests: BTreeMap<(Place, Vec<String>, String), BrokenTest>,
    /// Each with its order of appearance.
    notices: HashMap<Diagnostic, (usize, Vec<Arc<str>>)>,
}

impl Tally {
    pub(super) fn add(&mut self, names: &Both<PathBuf>, outcome: Outcome) {
        let contract: Arc<str> = name_of(&names.head).into();
        let renamed_from: Option<Arc<str>> =
            (names.base != names.head).then(|| name_of(&names.base).into());
        if let Some(from) = renamed_from.clone().filter(|_| outcome.contexts.is_empty()) {
            self.moves.push(Move { from, to: contract.clone() });
        }
        for listed in outcome.contexts {
            let changes = listed.changes.into_iter().map(|change| self.position(change)).collect();
            self.contexts.push(ContextDiff {
                contract: contract.clone(),
                renamed_from: renamed_from.clone(),
                selector: listed.selector,
                status: listed.status,
                base_sha256: listed.hashes.base,
                head_sha256: listed.hashes.head,
                changes,
            });
        }
        for (edit, mask) in outcome.masks {
            let known =
                self.masks.entry(edit).or_default().entry(mask.source.clone()).or_insert(mask);
            known.contracts.push(contract.clone());
        }
        for test in outcome.broken_tests {
            let key = (test.source.clone(), test.failures.clone(), test.id.clone());
            self.broken_tests.entry(key).or_insert(test).contracts.push(contract.clone());
        }
        for diagnostic in outcome.diagnostics {
            let order = self.notices.len();
            let (_, contracts) = self.notices.entry(diagnostic).or_insert((order, Vec::new()));
            contracts.extend((contracts.last() != Some(&contract)).then(|| contract.clone()));
        }
    }

    /// Adds changes that are to no contract.
    pub(super) fn add_alone(&mut self, changes: impl IntoIterator<Item = Change>) {
        for change in changes {
            self.position(Arc::new(change));
        }
    }

    pub(super) fn finish(
        mut self,
        revisions: Both<Revision>,
        selector: Selector,
        contracts: usize,
        general: Vec<Diagnostic>,
    ) -> Report {
        let mut changes: Vec<Change> = self.changes.into_iter().map(Arc::unwrap_or_clone).collect();
        changes.sort_by(|a, b| reading_order(a).cmp(&reading_order(b)));
        let mut sorted = vec![0; changes.len()];
        for (index, change) in changes.iter_mut().enumerate() {
            sorted[self.positions[&change.id] as usize] = index as u32;
            if let Some(masks) = self.masks.get(&EditKey::of(change)) {
                change.masked_by = masks.values().cloned().collect();
            }
        }
        for context in &mut self.contexts {
            context.changes.iter_mut().for_each(|index| *index = sorted[*index as usize]);
            context.changes.sort_unstable();
            context.changes.dedup();
        }

        let mut notices: Vec<_> = self.notices.into_iter().collect();
        notices.sort_by_key(|(diagnostic, (order, _))| (!diagnostic.is_error(), *order));
        let notices = (notices
            .into_iter()
            .map(|(diagnostic, (_, contracts))| Notice { diagnostic, contracts }))
        .chain(general.into_iter().map(|diagnostic| Notice { diagnostic, contracts: Vec::new() }));
        Report {
            base: revisions.base,
            head: revisions.head,
            selector,
            contracts,
            contexts: self.contexts,
            changes,
            moves: self.moves,
            broken_tests: self.broken_tests.into_values().collect(),
            notices: notices.collect(),
            fail_on: None,
            replay: None,
            approve_flags: Vec::new(),
        }
    }

    fn position(&mut self, change: Arc<Change>) -> u32 {
        let position = *self.positions.entry(change.id).or_insert(self.changes.len() as u32);
        match self.changes.get_mut(position as usize) {
            None => self.changes.push(change),
            // An invalid context has no linter to prove a change with; a later one may.
            Some(known) if known.witness.is_none() && change.witness.is_some() => *known = change,
            Some(_) => {}
        }
        position
    }
}

/// The most important first; then broad files before specific ones, each from top to bottom.
fn reading_order(change: &Change) -> impl Ord {
    let Place { file, line } = &change.cause.place;
    (
        change.direction,
        change.hint.is_empty(),
        file.matches('/').count(),
        file,
        change.kind.is_prose(),
        *line,
        change.after.is_some(),
    )
}
