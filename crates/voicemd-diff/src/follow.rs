//! Follows one contract from the head back to the base, through a move.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use voicemd_core::{Contract, Hierarchy, RepoPath, Selector};

use crate::compare::{Comparer, Listed};
use crate::listing::reading_order;
use crate::scope::{self, Subject, require_selector};
use crate::{Both, Change, ContextDiff, Coverage, Error, Request, Status, Trees, Views};

/// One context, followed from the head to the base.
pub struct Followed {
    /// The request that names it at the base.
    pub at_base: Request,
    /// How it differs, if it does.
    pub difference: Option<Difference>,
}

/// How one context differs.
pub struct Difference {
    /// In what way.
    pub context: ContextDiff,
    /// Its contract's other contexts that differ, if they were asked for.
    pub others: Vec<ContextDiff>,
    /// Its contract on each side.
    pub contracts: Both<Option<Contract>>,
    /// The changes to all of those, the most important first.
    pub changes: Vec<Change>,
}

/// Compares just the context that `request` names at the head.
pub fn follow(trees: Trees<'_>, request: &Request) -> Result<Followed, Error> {
    compare(trees, request, Some(&request.selector))
}

/// The same; but if `request` has no selector, the contract's other contexts are compared too.
pub fn follow_widely(trees: Trees<'_>, request: &Request) -> Result<Followed, Error> {
    compare(trees, request, Some(&request.selector).filter(|selector| !selector.is_empty()))
}

fn compare(
    trees: Trees<'_>,
    request: &Request,
    only: Option<&Selector>,
) -> Result<Followed, Error> {
    let subject = subject(trees, request)?;
    let pair = subject.resolve(trees)?;
    let at_base = match &subject {
        Subject::Files(stacks) => Request { files: stacks.base.0.clone(), ..request.clone() },
        Subject::Folder(_) => Request { start: pair.names.base.clone(), ..request.clone() },
    };
    if let Both { base: Some(old), head: Some(new) } = &pair.contracts
        && old.has_same_sources(new)
    {
        return Ok(Followed { at_base, difference: None });
    }
    let listed = Comparer::new(only).compare(&pair, trees)?.contexts;
    let mut seen = HashSet::default();
    let all = listed.iter().flat_map(|context| &context.changes);
    let mut changes: Vec<_> =
        all.filter(|change| seen.insert(change.id)).map(|change| Change::clone(change)).collect();
    changes.sort_by(|a, b| reading_order(a).cmp(&reading_order(b)));
    let indices: HashMap<_, _> = changes.iter().map(|change| change.id).zip(0..).collect();
    let names = pair.names.as_ref().map(|name| Arc::<str>::from(&*RepoPath::of(name)));
    let context = |listed: Listed| ContextDiff {
        renamed_from: (names.base != names.head).then(|| names.base.clone()),
        contract: names.head.clone(),
        selector: listed.selector,
        status: listed.status,
        base_sha256: listed.hashes.base,
        head_sha256: listed.hashes.head,
        changes: Vec::from_iter(BTreeSet::from_iter(
            listed.changes.iter().map(|change| indices[&change.id]),
        )),
    };
    let (mut own, others): (Vec<_>, Vec<_>) =
        listed.into_iter().partition(|listed| listed.selector == request.selector);
    if own.is_empty() && !others.is_empty() {
        let hash = |contract: &Option<Contract>| {
            contract.as_ref()?.select(&request.selector).ok()?.sha256().ok()
        };
        let (selector, hashes) = (request.selector.clone(), pair.contracts.as_ref().map(hash));
        own.push(Listed { selector, status: Status::Inert, hashes, changes: Vec::new() });
    }
    let others = others.into_iter().map(context).collect();
    let contracts = pair.contracts;
    let difference =
        own.pop().map(context).map(|context| Difference { context, others, contracts, changes });
    Ok(Followed { at_base, difference })
}

/// Why `tree` does not have the context that `request` names.
pub fn why_missing(tree: &Hierarchy<'_>, request: &Request) -> Error {
    let trees = Both { base: tree, head: tree };
    let checked = subject(trees, request)
        .and_then(|subject| require_selector(|_| Ok(trees), &[subject], &request.selector));
    checked.err().unwrap_or_else(|| Error::NoContract {
        start: request.start.clone(),
        strays: scope::stray_files(tree.tree(), Path::new("")),
    })
}

/// Both sides of the contract that the head calls `name`, and the base `old_name` if it has moved.
pub fn contracts(
    views: Views<'_>,
    request: &Request,
    name: &Path,
    old_name: Option<&Path>,
) -> Result<Both<Option<Contract>>, Error> {
    let names = Both { base: old_name.unwrap_or(name), head: name };
    let trees = views.zip(names).try_map(|(view, name)| view.tree_for(name))?;
    let subject = match trees.head.folder(name)?.or(trees.base.folder(name)?) {
        _ if request.files.last().map(PathBuf::as_path) == Some(name) => {
            scope::files::subject(trees, &request.files)?
        }
        Some(_) => Subject::Folder(names.map(|name| Some(name.to_owned()))),
        None => scope::files::subject(trees, &[name.to_owned()])?,
    };
    Ok(subject.resolve(trees)?.contracts)
}

/// The folder is followed to its old name if it has moved. Before it existed, it is what it inherits.
fn subject(trees: Trees<'_>, request: &Request) -> Result<Subject, Error> {
    if !request.files.is_empty() {
        return scope::files::subject(trees, &request.files);
    }
    let start = &request.start;
    let mut old = start.clone();
    if trees.base.folder(start)?.is_none() && trees.head.folder(start)?.is_some() {
        let (subjects, _) = scope::folders::subjects(trees, start, &Coverage::default())?;
        let moved = subjects.iter().map(Subject::names).find(|names| names.head == Some(start));
        old = moved.and_then(|names| names.base).cloned().unwrap_or(old);
    }
    Ok(Subject::Folder(Both { base: Some(old), head: Some(start.clone()) }))
}
