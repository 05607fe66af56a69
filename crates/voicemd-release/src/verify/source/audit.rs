//! Holds a bundle's statement of standing to the channel's trail, by auditing that again.

use std::collections::BTreeMap;

use serde_json::json;
use voicemd_git::Repository;
use voicemd_history::Audit;

use crate::bundle::standings::Standings;
use crate::evidence::build_info::{BuildInfo, digests};
use crate::evidence::json::first_difference;
use crate::evidence::standing::{Predicate, STANDING};
use crate::verify::report::Outcome;
use crate::{Bundle, Error};

/// What a bundle says of its contracts' standing.
#[derive(Clone, Copy)]
pub(in crate::verify) struct Stated<'a> {
    pub(in crate::verify) predicate: &'a Predicate,
    /// Whether the verdict rests on it. If not, a source root that cannot be audited is no fault.
    pub(in crate::verify) is_required: bool,
}

/// `ours` is what the entry that `info` names compiles to.
pub(super) fn check(
    repository: &Repository,
    ours: &Bundle,
    info: &BuildInfo,
    stated: Stated<'_>,
) -> Result<Outcome, Error> {
    let (standings, is_on_trail) = match audit(repository, ours) {
        Ok(Some(audited)) => audited,
        Ok(None) => return Ok(Outcome::failed("it is no bundle of a channel")),
        Err(error) if stated.is_required => return Err(error),
        Err(error) => return Ok(Outcome::skipped(format!("the trail cannot be read: {error}"))),
    };
    let mut problems = differences(stated.predicate, &standings.predicate);
    let altered = digests(&standings.files)
        .into_iter()
        .filter(|(name, digest)| info.artifacts.get(name).is_some_and(|carried| carried != digest));
    problems.extend(altered.map(|(name, _)| format!("{name} is not the approval that Git has")));
    if !problems.is_empty() && ours.info.toolchain != info.toolchain {
        problems.push("another version of voicemd made it; verify it with that version".into());
    }
    if !is_on_trail {
        let doubt = format!(
            "the entry {:.12} is not on the channels branch of the source root; fetch that \
             branch, if it should be there",
            info.source_revision
        );
        if problems.is_empty() && !stated.is_required {
            return Ok(Outcome::skipped(doubt));
        }
        problems.push(doubt);
    }
    Ok(Outcome::of(problems, "the channel's trail gives the same standings and approvals"))
}

/// Also tells whether the bundle's entry is on the repository's own trail. Anyone can start another,
/// whose first entry would be a baseline.
fn audit(repository: &Repository, ours: &Bundle) -> Result<Option<(Standings, bool)>, Error> {
    let Some((channel, entry)) = ours.entry() else { return Ok(None) };
    let standings = Standings::of(&Audit::of(repository, channel, entry)?, &ours.contracts);
    let is_on_trail = repository.ledger_at(repository.newest_entry()?)?.has(entry)?;
    Ok(Some((standings, is_on_trail)))
}

fn differences(said: &Predicate, due: &Predicate) -> Vec<String> {
    let claimed: BTreeMap<_, _> =
        said.contracts.iter().map(|claim| (&claim.contract, claim.standing)).collect();
    let untrue = (due.contracts.iter())
        .filter(|claim| claimed.get(&claim.contract) != Some(&claim.standing))
        .map(|claim| {
            let (name, standing) = (&claim.contract, claim.standing);
            format!("by Git's objects the contract `{name}` {standing}; {STANDING} says otherwise")
        });
    let unsaid = due.dropped.iter().filter(|dropped| !said.dropped.contains(dropped)).map(|dropped| {
        format!(
            "by Git's objects the contract `{}` was dropped without approval; {STANDING} says otherwise",
            dropped.contract
        )
    });
    let untrue: Vec<_> = untrue.chain(unsaid).collect();
    if !untrue.is_empty() {
        return untrue;
    }
    let other = first_difference(&json!(said), &json!(due))
        .map(|(at, said, due)| format!("{STANDING} has {said} at {at}; Git's objects give {due}"));
    other.into_iter().collect()
}
