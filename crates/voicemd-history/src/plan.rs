//! Plans a promotion or a rollback. Nothing is written here.

mod error;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use voicemd_core::RepoPath;
use voicemd_git::{Action, Amendment, Channel, CommitId, Ledger, Pins, Repository, Snapshot};

pub use error::PlanError;

use crate::{Inventory, NamedContract};

/// The pins that a revision gives a folder, each of them valid.
pub struct Promotion {
    start: PathBuf,
    pins: Pins,
    /// The commit, unless it is a channel's pins that are promoted.
    commit: Option<CommitId>,
    /// Tie the channel to this branch.
    pub from: Option<String>,
    /// Whether that may replace a tie to another.
    pub retie: bool,
    /// Whether a pin may move to an ancestor of its commit.
    pub may_go_back: bool,
}

impl Promotion {
    /// The promotion of the contracts of `revision` at or below `start`.
    pub fn new(revision: &Snapshot, start: &Path) -> Result<Self, PlanError> {
        let contracts = Inventory::of(revision, start)?.contracts;
        NamedContract::require_valid(&contracts)?;
        if contracts.is_empty() && Inventory::of(revision, Path::new(""))?.contracts.is_empty() {
            return Err(PlanError::NoContracts { revision: revision.name().to_owned() });
        }
        let commit = revision.commit_id().filter(|_| revision.pinned().is_none());
        let pins = contracts.into_iter().map(|named| (named.name, named.commit)).collect();
        Ok(Self {
            start: start.to_owned(),
            pins,
            commit,
            from: None,
            retie: false,
            may_go_back: false,
        })
    }

    /// The entry that it adds to `ledger`, for the channel `name`.
    pub fn plan(
        &self,
        repository: &Repository,
        ledger: &Ledger,
        name: &str,
        reason: &str,
    ) -> Result<Amendment, PlanError> {
        let channel = ledger.find(name)?.map_or_else(|| Channel::new(name), Ok)?;
        let mut plan =
            Amendment::new(Action::Promote, channel, RepoPath::of(&self.start).into(), reason);
        plan.after.pins.retain(|name, _| !name.as_path().starts_with(&self.start));
        if self.pins.is_empty() && plan.after == plan.before {
            return Err(PlanError::NothingToPromote { start: plan.start });
        }
        plan.after.pins.extend(self.pins.clone());

        let asked = self.from.as_deref().map(|it| repository.branch_name(it));
        if let Some((tied, asked)) = plan.before.from.as_deref().zip(asked)
            && tied != asked
            && !self.retie
        {
            let [channel, tied, asked] = [name, tied, asked].map(str::to_owned);
            return Err(PlanError::TiedElsewhere { channel, tied, asked });
        }
        plan.after.from = asked.map(str::to_owned).or(plan.after.from);
        if let Some(branch) = &plan.after.from {
            self.require_on(repository, branch, &plan)?;
        }
        // A clone that has not pulled would otherwise undo a colleague's promotion.
        let steps: BTreeSet<_> =
            plan.before.moves(&plan.after).filter_map(|(_, old, new)| old.zip(new)).collect();
        let is_back =
            |(old, new): &(CommitId, CommitId)| repository.is_on(*new, *old).unwrap_or(false);
        if !self.may_go_back
            && let Some((pinned, asked)) = steps.into_iter().find(is_back)
        {
            return Err(PlanError::WouldGoBack { channel: name.to_owned(), pinned, asked });
        }
        Ok(plan)
    }

    fn require_on(
        &self,
        repository: &Repository,
        branch: &str,
        plan: &Amendment,
    ) -> Result<(), PlanError> {
        let remote = repository.remote().map(str::to_owned);
        let (branch, channel) = (branch.to_owned(), plan.after.name.clone());
        let Some(tip) = repository.branch_tip(&branch)? else {
            return Err(PlanError::NoBranch { branch, remote });
        };
        // Another channel's lack of a contract has no commit to check, so the branch must lack it too.
        for (contract, ..) in
            plan.before.moves(&plan.after).filter(|(.., new)| new.or(self.commit).is_none())
        {
            if NamedContract::find(&repository.stored(tip)?, contract)?.is_some() {
                return Err(PlanError::WouldDrop {
                    contract: contract.to_owned(),
                    channel,
                    branch,
                });
            }
        }
        for commit in self.pins.values().chain(&self.commit).collect::<BTreeSet<_>>() {
            if !repository.is_on(*commit, tip)? {
                return Err(PlanError::NotOnBranch { commit: *commit, channel, branch, remote });
            }
        }
        Ok(())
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
) -> Result<Amendment, PlanError> {
    let mut plan =
        Amendment::new(Action::Rollback, ledger.channel(name)?, RepoPath::of(start).into(), reason);
    let is_in_scope = |contract: &str| RepoPath::path_of(contract).starts_with(start);
    // For each contract, how many of its promotions have been undone already.
    let mut undone = BTreeMap::<String, usize>::new();
    for entry in ledger.entries(Some(name))? {
        let entry = entry?;
        for (contract, ..) in entry.before.moves(&entry.after).filter(|it| is_in_scope(it.0)) {
            match (entry.action, undone.entry(contract.to_owned()).or_default()) {
                (Action::Rollback, count) => *count += 1,
                (_, count @ 1..) => *count -= 1,
                _ if let Some((contract, before)) = entry.before.pins.get_key_value(contract) => {
                    _ = plan.after.pins.insert(contract.clone(), *before)
                }
                _ => _ = plan.after.pins.remove(contract),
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
