//! The commits that changed one context.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;
use voicemd_core::{Contract, Hierarchy, Selector, Sha256, TreeError};
use voicemd_git::{Commit, History, Snapshot};

use super::Watcher;
use crate::compare::Comparer;
use crate::gate::Policy;
use crate::report::name_of;
use crate::review::require_selector;
use crate::scope::{self, Both, Subject, Trees};
use crate::{Change, Direction, Error, Request, Status};

/// The history of one context.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Log {
    /// The folder or file that was asked for.
    pub contract: String,
    /// The selector.
    pub selector: Selector,
    /// The commits, the newest first.
    pub commits: Vec<LogEntry>,
    /// Whether a shallow clone hides older ones.
    pub truncated: bool,
}

/// A commit that changed a context.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct LogEntry {
    /// Its id.
    pub commit: String,
    /// Who wrote it.
    pub author: String,
    /// When, in ISO 8601.
    pub date: String,
    /// The first line of its message.
    pub subject: String,
    /// How the context differs from that in its first parent.
    pub status: Status,
    /// The context's hash after it.
    pub sha256: Option<Sha256>,
    /// The directions of its changes, each once.
    pub directions: BTreeSet<Direction>,
    /// Its changes.
    pub changes: Vec<Change>,
}

/// Every commit of `history` that changed the context of `request.start` or `request.files` under
/// `request.selector`, through inherited files and renames too.
pub fn log(mut history: History, request: &Request) -> Result<Log, Error> {
    let tip = history.tip();
    let tree = Hierarchy::new(tip.tree());
    let trees = Both { base: &tree, head: &tree };
    if tree.folder(&request.start)?.is_none() {
        return Err(Error::NoSuchPath(request.start.clone()));
    }
    let now = subject(trees, request)?;
    let (contract, mut watched) = watch(&tip, request)?;
    // What the context is called, which a rename changes: on the way down, and on each branch.
    let mut target = request.clone();
    let mut targets = HashMap::default();
    let mut commits = Vec::new();
    while let Some(commit) = history.next(&watched)? {
        let own = targets.remove(&commit.snapshot.commit_id()).unwrap_or(target.clone());
        let mut entries = Vec::new();
        for parent in commit.parents.iter().rev() {
            let (entry, earlier) = compare(&commit, parent, &own)?;
            entries.push(entry);
            target = earlier.unwrap_or(own.clone());
            targets.insert(parent.commit_id(), target.clone());
        }
        // A merge is news only if it differs from every side that it joins.
        commits
            .extend(entries.into_iter().collect::<Option<Vec<_>>>().and_then(|mut all| all.pop()));
        watched = watch(&commit.parents[0], &target)?.1;
    }

    let never_existed = commits.iter().all(|it| it.sha256.is_none())
        && (commits.is_empty() || !request.selector.is_empty());
    if never_existed && !contract.is_some_and(|it| it.defines(&request.selector)) {
        require_selector(|_| Ok(trees), &[now], &request.selector)?;
        return Err(Error::NoContract {
            start: request.start.clone(),
            strays: scope::stray_files(tip.tree(), Path::new("")),
        });
    }
    let contract = name_of(request.files.last().unwrap_or(&request.start));
    Ok(Log {
        contract,
        selector: request.selector.clone(),
        commits,
        truncated: history.is_cut_short(),
    })
}

/// The entry for `commit` if the context differs in `parent`, and the request that names it there.
fn compare(
    commit: &Commit,
    parent: &Snapshot,
    target: &Request,
) -> Result<(Option<LogEntry>, Option<Request>), Error> {
    let old = Hierarchy::new(parent.tree());
    let new = old.beside(commit.snapshot.tree());
    let trees = Both { base: &old, head: &new };
    let subject = match subject(trees, target) {
        Err(Error::NoSuchPath(_)) => return Ok((None, None)),
        subject => subject?,
    };
    let pair = subject.resolve(trees)?;
    let earlier = match &subject {
        Subject::Files(stacks) => Request { files: stacks.base.0.clone(), ..target.clone() },
        Subject::Folder(_) => Request { start: pair.names.base.clone(), ..target.clone() },
    };
    if let Both { base: Some(old), head: Some(new) } = &pair.contracts
        && old.has_same_sources(new)
    {
        return Ok((None, Some(earlier)));
    }
    let listed = Comparer::new(trees, Some(&target.selector)).compare(&pair)?.contexts.pop();
    let entry = listed.map(|listed| {
        let mut changes: Vec<Change> =
            listed.changes.iter().map(|change| (**change).clone()).collect();
        changes.sort_by_key(|change| change.direction);
        LogEntry {
            commit: commit.snapshot.name().to_owned(),
            author: commit.author.clone(),
            date: commit.date.clone(),
            subject: commit.subject.clone(),
            status: listed.status,
            sha256: listed.hashes.head,
            directions: changes.iter().map(|change| change.direction).collect(),
            changes,
        }
    });
    Ok((entry, Some(earlier)))
}

/// The folder is followed to its old name if it has moved. Before it existed, it is what it inherits.
fn subject(trees: Trees<'_>, target: &Request) -> Result<Subject, Error> {
    if !target.files.is_empty() {
        return scope::files::subject(trees, &target.files);
    }
    let start = &target.start;
    let mut old = start.clone();
    if trees.base.folder(start)?.is_none() && trees.head.folder(start)?.is_some() {
        let (subjects, _) = scope::folders::subjects(trees, start, &Policy::default())?;
        let moved = subjects.iter().map(Subject::names).find(|names| names.head == Some(start));
        old = moved.and_then(|names| names.base).cloned().unwrap_or(old);
    }
    Ok(Subject::Folder(Both { base: Some(old), head: Some(start.clone()) }))
}

/// The contract in a commit, and every path that was looked at to resolve it, present or not. A
/// commit that touches none of those cannot change it.
pub(super) fn watch(
    snapshot: &Snapshot,
    target: &Request,
) -> Result<(Option<Contract>, Vec<PathBuf>), TreeError> {
    let watcher = Watcher::new(snapshot.tree());
    let hierarchy = Hierarchy::new(&watcher);
    let contract = if target.files.is_empty() {
        hierarchy.contract(&target.start)?
    } else {
        hierarchy.explicit(&target.files)?
    };
    Ok((contract, watcher.into_paths().into_iter().collect()))
}
