//! Checks a promotion before it is recorded, by replaying the trail and then the planned entry.

use std::collections::BTreeSet;
use std::path::Path;

use voicemd_core::RepoPath;
use voicemd_git::{Action, Amendment, Ledger, Repository, Snapshot, Time};
use voicemd_review::Error;

use super::claim::Subject;
use super::event::Event;
use super::gather::gather;
use super::reader::Reader;
use super::record::{Occasion, Span};
use super::{Audit, Finding};
use crate::Inventory;

/// What the gate makes of a promotion that has been planned.
#[derive(Debug, Default)]
pub struct PromotionCheck {
    /// Whether the channel takes nothing that is unapproved.
    pub is_required: bool,
    /// What would reach an agent unapproved.
    pub held: Vec<Finding>,
    /// Each approval of those that does not count: its file, and why not.
    pub refused: BTreeSet<(String, String)>,
    /// The contracts that it moves, and that keep an unapproved change from before.
    pub still_unapproved: BTreeSet<String>,
    /// Why that could not be worked out, if it could not.
    pub failure: Option<Error>,
}

impl PromotionCheck {
    /// That of `plan`, as the next entry of `ledger`. A first entry is a baseline, and always clear.
    pub fn of(repository: &Repository, ledger: &Ledger, plan: &Amendment) -> Self {
        // Where the history cannot be read, the channel's own note is all that there is to go by.
        let mut check = Self { is_required: plan.before.requires_approval, ..Self::default() };
        check.failure = check.work_out(repository, ledger, plan).err();
        check
    }

    /// That of promoting `head` at and below `start` to `channel`, even if something else would refuse that.
    pub fn foreseen(
        repository: &Repository,
        ledger: &Ledger,
        channel: &str,
        head: &Snapshot,
        start: &Path,
    ) -> Self {
        let plan = || {
            let mut plan = Amendment::new(
                Action::Promote,
                ledger.channel(channel)?,
                RepoPath::of(start).into(),
                "",
            );
            plan.after.pins.retain(|name, _| !name.as_path().starts_with(start));
            let contracts = Inventory::of(head, start)?.contracts;
            plan.after.pins.extend(contracts.into_iter().map(|named| (named.name, named.commit)));
            plan.dropped_by = head.commit_id().filter(|_| head.pinned().is_none());
            Ok::<_, Error>(plan)
        };
        match plan() {
            Ok(plan) => Self::of(repository, ledger, &plan),
            Err(error) => Self { failure: Some(error), ..Self::default() },
        }
    }

    fn work_out(
        &mut self,
        repository: &Repository,
        ledger: &Ledger,
        plan: &Amendment,
    ) -> Result<(), Error> {
        let (name, reader) = (&plan.after.name, Reader::new(repository)?);
        let pins = plan.before.pins.values().chain(plan.after.pins.values());
        let commits: BTreeSet<_> = pins.copied().chain(plan.dropped_by).collect();
        let (mut is_gated, mut is_required) = (self.is_required, false);
        for commit in commits.into_iter().filter(|commit| reader.lineage().has(*commit)) {
            let day = reader.gate(commit)?;
            is_gated |= day.gate.exists();
            is_required |= day.gate.requires_approval(name);
            self.is_required |= is_required;
        }
        let Some(tip) = ledger.tip().filter(|_| plan.before.pins != plan.after.pins) else {
            return Ok(());
        };
        // A repository that has never promoted a gate is spared the replay.
        if !is_gated && (repository.is_shallow() || !has_promoted_a_gate(&reader, ledger)?) {
            return Ok(());
        }
        let mut audit = Audit::unread(name, tip)?;
        repository.require_whole_history()?;
        audit.replay(&reader, ledger, &ledger.commits()?)?;
        let Some(record) = &mut audit.record else { return Ok(()) };
        is_required |= record.requires_approval(name);
        self.is_required |= is_required;

        let known = record.spans().len();
        let (author, reason) = (String::new(), plan.reason.clone());
        let occasion =
            Occasion { entry: tip, time: Time::now(), author, reason, break_glass: false };
        let event = Event { occasion, action: plan.action, dropped_by: plan.dropped_by };
        event.apply(&reader, record, plan.after.pins.clone())?;
        self.is_required = is_required;

        let is_held =
            |span: &&Span| span.status.fails() && span.closed.is_none() && !span.is_carried_over;
        let held = record.spans()[known..].iter().filter(is_held);
        self.refused = held.clone().flat_map(refusals).collect();
        self.held = gather(held);
        for (contract, ..) in plan.before.moves(&plan.after) {
            if record
                .open_spans(contract)
                .any(|(number, span)| number < known && span.status.fails())
            {
                self.still_unapproved.insert(contract.to_owned());
            }
        }
        Ok(())
    }
}

fn refusals(Span { claim, .. }: &Span) -> Vec<(String, String)> {
    let gates = match &claim.subject {
        Subject::Contract { gates, .. } => &gates[..],
        Subject::Gate(gate) => std::slice::from_ref(gate),
    };
    let authors = Vec::from_iter(claim.consent.authors.iter().cloned());
    let offers = claim.offers.iter().filter(|offer| offer.file.lists(&claim.change));
    let refused = offers.filter_map(|offer| {
        let cause = gates.iter().find_map(|gate| gate.refusal(offer, &authors))?;
        Some((offer.file.path().to_owned(), cause))
    });
    refused.collect()
}

/// A gate that was taken away unapproved still stands, though no pin has it any more.
fn has_promoted_a_gate(reader: &Reader, ledger: &Ledger) -> Result<bool, Error> {
    for (entry, _) in ledger.commits()? {
        for &promoted in reader.lineage().ancestor(entry)?.parents.iter().skip(1) {
            if reader.gate(promoted)?.gate.exists() {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
