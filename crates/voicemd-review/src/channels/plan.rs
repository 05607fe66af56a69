//! Plans a promotion or a rollback. Nothing is written here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use voicemd_git::{Action, Amendment, Channel, Ledger, Pins, Repository, Snapshot, shell_word};

use crate::report::{name_of, path_of};
use crate::{Error, Inventory, NamedContract};

const MAX_ERRORS_EACH: usize = 3;
const MAX_ERRORS: usize = 12;

/// The pins that a revision gives a folder, each of them valid.
pub struct Promotion {
    start: PathBuf,
    pins: Pins,
    /// Tie the channel to this branch.
    pub from: Option<String>,
    /// Whether that may replace a tie to another.
    pub retie: bool,
}

impl Promotion {
    /// The promotion of the contracts of `revision` at or below `start`.
    pub fn new(revision: &Snapshot, start: &Path) -> Result<Self, Error> {
        let contracts = Inventory::of(revision, start)?.contracts;
        NamedContract::require_valid(&contracts)?;
        let pins = contracts.into_iter().map(|it| (it.name, it.commit)).collect();
        Ok(Self { start: start.to_owned(), pins, from: None, retie: false })
    }

    /// The entry that it adds to `ledger`, for the channel `name`.
    pub fn plan(
        &self,
        repository: &Repository,
        ledger: &Ledger,
        name: &str,
        reason: &str,
    ) -> Result<Amendment, Error> {
        let channel = ledger.find(name)?.map_or_else(|| Channel::new(name), Ok)?;
        let mut plan = Amendment::new(Action::Promote, channel, name_of(&self.start), reason);
        plan.after.pins.retain(|name, _| !path_of(name).starts_with(&self.start));
        if self.pins.is_empty() && plan.after == plan.before {
            return Err(Error::refused(
                format!("there is no contract at or below `{}` to promote", plan.start),
                "a folder that only inherits has no pin of its own: commit a VOICE.md there, or promote the folder that has one",
            ));
        }
        plan.after.pins.extend(self.pins.clone());

        let asked = self.from.as_deref().map(|it| repository.branch_name(it));
        if let Some((tied, asked)) = plan.before.from.as_deref().zip(asked)
            && tied != asked
            && !self.retie
        {
            return Err(Error::refused(
                format!("{name} is tied to the branch {tied}, not to {asked}"),
                "leave out `--from`; if the branch has really been replaced, add `--retie`",
            ));
        }
        plan.after.from = asked.map(str::to_owned).or(plan.after.from);
        if let Some(branch) = &plan.after.from {
            self.require_on(repository, branch, name)?;
        }
        Ok(plan)
    }

    fn require_on(
        &self,
        repository: &Repository,
        branch: &str,
        channel: &str,
    ) -> Result<(), Error> {
        let fetch = repository.remote().map_or("create it".into(), |remote| {
            let refspec = shell_word(&format!("+{branch}:refs/remotes/{remote}/{branch}"));
            format!("run `git fetch {} {refspec}`", shell_word(remote))
        });
        let tip = repository.branch_tip(branch)?;
        let tip =
            tip.ok_or_else(|| Error::refused(format!("there is no branch {branch} here"), &fetch))?;
        for commit in self.pins.values().collect::<BTreeSet<_>>() {
            if !repository.is_on(*commit, tip)? {
                let (cause, cure) = (
                    format!("{commit:.12} is not on the branch {branch}"),
                    "merge it there through the gate",
                );
                return Err(Error::refused(
                    format!("{cause}, which {channel} is tied to"),
                    if repository.remote().is_some() {
                        format!("{cure}, then {fetch}")
                    } else {
                        cure.into()
                    },
                ));
            }
        }
        Ok(())
    }
}

impl NamedContract {
    /// Refuses the lot unless each is valid, and each context that it declares has a hash.
    pub fn require_valid(contracts: &[Self]) -> Result<(), Error> {
        let errors = |Self { contract, .. }: &Self| match contract.errors() {
            [] => {
                let hash = |selector| contract.select(selector)?.sha256().map(drop);
                let refused = contract.selectors().iter().try_for_each(hash).err();
                refused.map(voicemd_core::Error::into_diagnostics).unwrap_or_default()
            }
            errors => errors.to_vec(),
        };
        let errors: Vec<_> = contracts.par_iter().map(errors).collect();
        let invalid = || contracts.iter().zip(&errors).filter(|(_, errors)| !errors.is_empty());
        // A line of a sound parent can be wrong for one child, so each error names its contract.
        let mut seen = foldhash::HashSet::default();
        let each = invalid().flat_map(|(it, errors)| {
            errors.iter().take(MAX_ERRORS_EACH).map(move |error| (it, error))
        });
        let diagnostics =
            each.filter(|(_, error)| seen.insert(*error)).take(MAX_ERRORS).map(|(it, error)| {
                let mut error = error.clone();
                error.message = format!("in the contract `{}`, {}", it.name, error.message);
                error
            });
        let (diagnostics, contracts) =
            (diagnostics.collect(), Vec::from_iter(invalid().map(|(it, _)| it.name.clone())));
        if contracts.is_empty() { Ok(()) } else { Err(Error::Invalid { contracts, diagnostics }) }
    }
}

/// The entry that undoes, at or below `start`, the newest promotion that is still in force there.
///
/// Each contract that it moved returns to its previous pin. The others stay: sending every one back
/// a step would undo unrelated promotions, and give a mixture that never ran together.
pub fn plan_rollback(
    ledger: &Ledger,
    name: &str,
    start: &Path,
    reason: &str,
) -> Result<Amendment, Error> {
    let mut plan = Amendment::new(Action::Rollback, ledger.channel(name)?, name_of(start), reason);
    let is_in_scope = |contract: &str| path_of(contract).starts_with(start);
    // For each contract, how many of its promotions have been undone already.
    let mut undone = BTreeMap::<String, usize>::new();
    for entry in ledger.entries(Some(name))? {
        let entry = entry?;
        for (contract, before, _) in entry.before.moves(&entry.after).filter(|it| is_in_scope(it.0))
        {
            match (entry.action, undone.entry(contract.to_owned()).or_default()) {
                (Action::Rollback, count) => *count += 1,
                (_, count @ 1..) => *count -= 1,
                _ if let Some(before) = before => {
                    _ = plan.after.pins.insert(contract.to_owned(), before)
                }
                _ => _ = plan.after.pins.remove(contract),
            }
        }
        if plan.after != plan.before {
            break;
        }
    }
    if plan.after == plan.before || !plan.after.pins.keys().any(|contract| is_in_scope(contract)) {
        return Err(Error::refused(
            format!("at or below `{}`, {name} has no earlier pin to return to", plan.start),
            format!("see `voicemd channels {name}`; to pin an older commit, promote it"),
        ));
    }
    Ok(plan)
}
