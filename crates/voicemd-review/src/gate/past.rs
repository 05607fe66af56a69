//! What the gate makes of one context in a commit of the past.

use voicemd_core::RepoPath;
use voicemd_diff::Trees;
use voicemd_diff::follow::Difference;

use super::escapes::Escapes;
use super::hearing::{Commits, Hearing};
use super::policy::Policy;
use crate::report::reach;
use crate::{Change, Error, Request};

/// The changes to the context that `request` names, each with the standing that a review of `trees` gives it.
/// Those of `difference` keep their places, and any that take something out of the gate's reach follow.
pub fn gate_difference(
    difference: Difference,
    trees: Trees<'_>,
    commits: Option<&Commits>,
    request: &Request,
) -> Result<Vec<Change>, Error> {
    let Difference { mut changes, mut context, mut others, contracts } = difference;
    let ungated = |changes: Vec<_>| changes.into_iter().map(Change::from).collect();
    if request.ungated {
        return Ok(ungated(changes));
    }
    let policy = Policy::read_or_closed(trees.base)?;

    // A review, and so an approval, knows a folder that only inherits by the contract above it.
    if request.files.is_empty() {
        for folder in request.start.ancestors() {
            if trees.head.is_contract(folder)? {
                if folder != request.start {
                    for context in others.iter_mut().chain([&mut context]) {
                        (context.contract, context.renamed_from) =
                            ((*RepoPath::of(folder)).into(), None);
                    }
                }
                break;
            }
        }
    }
    let old_name = context.renamed_from.as_ref().unwrap_or(&context.contract);
    let is_ignored =
        policy.coverage.ignores(old_name) && policy.coverage.ignores(&context.contract);
    if is_ignored && request.files.is_empty() {
        return Ok(ungated(changes));
    }

    let mut escapes = Escapes::new(&policy);
    changes.extend(escapes.find_in(
        &changes,
        contracts.as_ref().map(Option::as_ref),
        &context.contract,
    ));
    others.insert(0, context);
    let mut changes: Vec<Change> = ungated(changes);
    escapes.add_former_paths(&mut changes);
    if request.fail_on.is_some() || policy.exists() {
        let reach = reach(&others, changes.len());
        let earlier = &[trees.base];
        Hearing { policy: &policy, flag: request.fail_on, trees, earlier, commits }
            .decide(&mut changes, &reach)?;
    }
    Ok(changes)
}
