//! Plans a rollback.

use std::collections::BTreeMap;
use std::path::Path;

use voicemd_core::RepoPath;
use voicemd_git::{Action, Amendment, Entry, Ledger};

use super::PlanError;

/// Counts, from the newest entry back, the changes to one thing that have been undone already.
#[derive(Default)]
struct Undone(usize);

impl Undone {
    /// Whether the next older change to it is one that no rollback has undone.
    fn still_stands(&mut self, action: Action) -> bool {
        match (action, self.0) {
            (Action::Rollback, _) => self.0 += 1,
            (_, 1..) => self.0 -= 1,
            (_, 0) => return true,
        }
        false
    }
}

/// The entry that undoes, at or below `start`, the newest promotion that is still in force there.
///
/// Each contract that it moved returns to its previous pin. The others stay: sending every one back
/// a step would undo unrelated promotions, and give a mixture that never ran together.
///
/// A tie that it replaced comes back once nothing else of it is left. A first tie stays, since no
/// rollback may open a channel to every branch.
pub fn plan_rollback(
    ledger: &Ledger,
    name: &str,
    start: &Path,
    reason: &str,
) -> Result<Amendment, PlanError> {
    let mut plan =
        Amendment::new(Action::Rollback, ledger.channel(name)?, RepoPath::of(start).into(), reason);
    let is_in_scope = |contract: &str| RepoPath::path_of(contract).starts_with(start);
    let (mut pins, mut tie) = (BTreeMap::<String, Undone>::new(), Some(Undone::default()));
    for entry in ledger.entries(Some(name))? {
        let Entry { action, start: folder, before, after, .. } = entry?;
        let moves: Vec<_> = before.moves(&after).collect();
        for &(contract, ..) in moves.iter().filter(|(contract, ..)| is_in_scope(contract)) {
            if pins.entry(contract.to_owned()).or_default().still_stands(action) {
                match before.pins.get_key_value(contract) {
                    Some((contract, old)) => plan.after.pins.insert(contract.clone(), *old),
                    None => plan.after.pins.remove(contract),
                };
            }
        }
        let is_the_one =
            if moves.is_empty() { is_in_scope(&folder) } else { plan.after != plan.before };
        // Only the newest tie that stands is in force.
        let made_the_tie = before.from != after.from
            && tie.take_if(|undone| undone.still_stands(action)).is_some();
        if is_the_one && made_the_tie && before.from.is_some() {
            let pin = |contract: &str| plan.after.pins.get(contract).copied();
            if moves.iter().all(|(contract, _, new)| pin(contract) != *new) {
                plan.after.from.clone_from(&before.from);
            }
        }
        if plan.after != plan.before {
            break;
        }
    }
    if plan.after == plan.before || !plan.after.pins.keys().any(|contract| is_in_scope(contract)) {
        return Err(PlanError::NothingToUndo { channel: name.to_owned(), start: plan.start });
    }
    Ok(plan)
}
