//! What the gate makes of one context in a commit of the past.

use voicemd_core::{RepoPath, TreeError};
use voicemd_diff::Trees;
use voicemd_diff::follow::Difference;

use super::escapes::Escapes;
use super::policy::Policy;
use crate::{Change, Report, Request, Revision};

/// The changes to the context that `request` names, each with the standing that a review of `trees` gives it.
pub fn gate_difference(
    difference: Difference,
    trees: Trees<'_>,
    request: &Request,
) -> Result<Vec<Change>, TreeError> {
    let Difference { mut changes, mut context, contracts, .. } = difference;
    let ungated = |changes: Vec<_>| changes.into_iter().map(Change::from).collect();
    if request.ungated {
        return Ok(ungated(changes));
    }
    // History cannot be mended, so a file that was invalid holds every change, and is no error.
    let policy = Policy::read(trees.base)?.unwrap_or_else(|_| Policy::closed());

    // A review, and so an approval, knows a folder that only inherits by the contract above it.
    if request.files.is_empty() {
        for folder in request.start.ancestors() {
            if trees.head.is_contract(folder)? {
                if folder != request.start {
                    (context.contract, context.renamed_from) =
                        ((*RepoPath::of(folder)).into(), None);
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
    let unnamed = Revision { rev: String::new(), commit: None };
    let mut report = Report {
        base: unnamed.clone(),
        head: unnamed,
        selector: request.selector.clone(),
        contracts: 1,
        contexts: vec![context],
        changes: ungated(changes),
        moves: Vec::new(),
        broken_tests: Vec::new(),
        notices: Vec::new(),
        fail_on: None,
        replay: None,
        approve_flags: Vec::new(),
    };
    escapes.add_former_paths(&mut report.changes);
    super::apply(&mut report, &policy, request.fail_on, trees, &[trees.base])?;
    Ok(report.changes)
}
