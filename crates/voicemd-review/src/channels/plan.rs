//! Plans a promotion or a rollback. Nothing is written here.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use voicemd_git::{Action, Amendment, Channel, CommitId, Ledger, Pins, Repository, Snapshot};
use voicemd_text::shell_word;

use crate::report::{name_of, path_of};
use crate::{Error, Inventory, NamedContract};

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
    pub fn new(revision: &Snapshot, start: &Path) -> Result<Self, Error> {
        let contracts = Inventory::of(revision, start)?.contracts;
        NamedContract::require_valid(&contracts)?;
        if contracts.is_empty() && Inventory::of(revision, Path::new(""))?.contracts.is_empty() {
            let cure = "name a commit that has a VOICE.md; for the pins after an entry, write `@CHANNEL@{ENTRY}`";
            return Err(Error::refused(
                format!("`{}` has no contract at all", revision.name()),
                cure,
            ));
        }
        let commit = revision.commit_id().filter(|_| revision.pinned().is_none());
        let pins = contracts.into_iter().map(|it| (it.name, it.commit)).collect();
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
    ) -> Result<Amendment, Error> {
        let channel = ledger.find(name)?.map_or_else(|| Channel::new(name), Ok)?;
        let mut plan = Amendment::new(Action::Promote, channel, name_of(&self.start), reason);
        plan.after.pins.retain(|name, _| !path_of(name).starts_with(&self.start));
        if self.pins.is_empty() && plan.after == plan.before {
            return Err(Error::refused(
                format!("there is no contract at or below `{}` to promote", plan.start),
                "check the path; a folder that only inherits has no pin of its own, so promote the one that has the VOICE.md",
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
            self.require_on(repository, branch, &plan)?;
        }
        // A clone that has not pulled would otherwise undo a colleague's promotion.
        let steps: BTreeSet<_> =
            plan.before.moves(&plan.after).filter_map(|(_, old, new)| old.zip(new)).collect();
        let is_back =
            |(old, new): &(CommitId, CommitId)| repository.is_on(*new, *old).unwrap_or(false);
        if let Some((old, new)) = steps.into_iter().filter(|_| !self.may_go_back).find(is_back) {
            let cure = format!(
                "run `git pull`; if you do mean to go back, name it: `voicemd promote {name} {new:.12}`"
            );
            return Err(Error::refused(
                format!("{name} has {old:.12}, which is newer than HEAD"),
                cure,
            ));
        }
        Ok(plan)
    }

    fn require_on(
        &self,
        repository: &Repository,
        branch: &str,
        plan: &Amendment,
    ) -> Result<(), Error> {
        let fetch = repository.remote().map_or("create it".into(), |remote| {
            let refspec = shell_word(&format!("+{branch}:refs/remotes/{remote}/{branch}"));
            format!("run `git fetch {} {refspec}`", shell_word(remote))
        });
        let tip = repository.branch_tip(branch)?;
        let tip =
            tip.ok_or_else(|| Error::refused(format!("there is no branch {branch} here"), &fetch))?;
        let channel = &plan.after.name;
        // Another channel's lack of a contract has no commit to check, so the branch must lack it too.
        for (contract, ..) in
            plan.before.moves(&plan.after).filter(|(.., new)| new.or(self.commit).is_none())
        {
            if NamedContract::find(&repository.stored(tip)?, contract)?.is_some() {
                let cause = format!(
                    "this would drop `{contract}` from {channel}, and the branch {branch} still has it"
                );
                return Err(Error::refused(
                    cause,
                    "promote just the folders that you mean, with `--start DIR`",
                ));
            }
        }
        for commit in self.pins.values().chain(&self.commit).collect::<BTreeSet<_>>() {
            if !repository.is_on(*commit, tip)? {
                let (cause, cure) = (
                    format!("{commit:.12} is not on the branch {branch}"),
                    "merge it there through the gate",
                );
                return Err(Error::refused(
                    format!("{cause}, which {channel} is tied to"),
                    if repository.remote().is_some() {
                        format!("{cure}; it counts once the remote has it, so push it, or {fetch}")
                    } else {
                        cure.into()
                    },
                ));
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
