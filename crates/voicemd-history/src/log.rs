//! The commits that changed one context.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use voicemd_core::{Contract, Hierarchy, RepoPath, Selector, Sha256, TreeError};
use voicemd_diff::follow::{Followed, follow, follow_widely, why_missing};
use voicemd_diff::{Both, ContextDiff, Direction, Request, Status, Trees};
use voicemd_git::{Commit, CommitId, History, Repository, Snapshot};
use voicemd_review::{Change, Commits, Error, gate_difference};

use crate::watcher::Watcher;
use crate::{Hindsight, Objections};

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
    /// If no selector was asked for, the changes that show only under one.
    pub other_changes: Vec<OtherChange>,
    /// What the contract was called then.
    pub contract: String,
    /// The commit that it is compared with.
    #[serde(skip)]
    pub parent: Option<CommitId>,
    /// For each of its changes and then each of the others, the contexts that it reaches.
    #[serde(skip)]
    reach: Vec<Vec<Arc<ContextDiff>>>,
}

/// A change that shows only under some selectors.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct OtherChange {
    /// The change.
    #[serde(flatten)]
    pub change: Change,
    /// The selectors.
    pub selectors: Vec<Selector>,
}

impl LogEntry {
    /// Its changes, then the others.
    pub fn all_changes(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(self.other_changes.iter().map(|other| &other.change))
    }

    /// Holds those of its changes that an audit objects to.
    pub fn hold_to(
        &mut self,
        repository: &Repository,
        objections: &Objections,
    ) -> Result<(), Error> {
        let Some(sides) = self.sides() else { return Ok(()) };
        let others = self.other_changes.iter_mut().map(|other| &mut other.change);
        objections.overrule(repository, sides, self.changes.iter_mut().chain(others))
    }

    fn sides(&self) -> Option<Both<CommitId>> {
        Some(Both { base: self.parent?, head: CommitId::parse(&self.commit)? })
    }

    /// Applies the approvals that came later, up to `tip`, and names the authors of what may loosen.
    fn look_back(&mut self, hindsight: &Hindsight, tip: CommitId) -> Result<(), Error> {
        let Some(sides) = self.sides() else { return Ok(()) };
        let others = self.other_changes.iter_mut().map(|other| &mut other.change);
        let reach = self.reach.iter().map(|all| Vec::from_iter(all.iter().map(Arc::as_ref)));
        let mut changes = Vec::from_iter(self.changes.iter_mut().chain(others).zip(reach));
        for (change, reach) in changes.iter_mut().filter(|(own, _)| own.label().may_loosen()) {
            hindsight.attribute(change, reach.first().copied(), sides)?;
        }
        hindsight.settle(sides, tip, changes)
    }
}

/// Every commit from `revision` back that changed the context of `request.start` or `request.files` under
/// `request.selector`, through inherited files and renames too. With no selector, what changed under any is listed.
///
/// Unless `request.ungated`, each change has the standing that the gate of its day gives it, by the approvals
/// up to `revision`.
pub fn log(
    repository: &Repository,
    revision: &str,
    all_parents: bool,
    request: &voicemd_review::Request,
) -> Result<Log, Error> {
    let history = repository.history(revision, all_parents)?;
    let tip = history.tip().commit_id();
    let mut log = walk(history, request, follow_widely)?;
    if let Some(tip) = tip.filter(|_| !request.ungated) {
        let hindsight = Hindsight::new(repository)?;
        log.commits.iter_mut().rev().try_for_each(|entry| entry.look_back(&hindsight, tip))?;
    }
    Ok(log)
}

/// How a commit is compared with its parent.
type Follow = fn(Trees<'_>, &Request) -> Result<Followed, voicemd_diff::Error>;

/// The commits of `history` in which `compare_by` finds a difference, each gated by itself.
pub(crate) fn walk(
    mut history: History,
    request: &voicemd_review::Request,
    compare_by: Follow,
) -> Result<Log, Error> {
    let (tip, asked) = (history.tip(), request);
    let (tree, request) = (Hierarchy::new(tip.tree()), &request.scope());
    if tree.folder(&request.start)?.is_none() {
        return Err(Error::NoSuchPath(request.start.clone()));
    }
    // A file that the tip lacks is an error, though it is none in an older commit.
    follow(Both { base: &tree, head: &tree }, request)?;
    let (contract, mut watched) = watch(&tip, request)?;
    // What the context is called, which a rename changes: on the way down, and on each branch.
    let mut target = request.clone();
    let mut targets = HashMap::default();
    let mut commits = Vec::new();
    while let Some(commit) = history.next(&watched)? {
        let own = targets.remove(&commit.snapshot.commit_id()).unwrap_or(target.clone());
        let mut entries = Vec::new();
        for parent in commit.parents.iter().rev() {
            let (entry, earlier) = compare(&commit, parent, &own, asked, compare_by)?;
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
        return Err(why_missing(&tree, request).into());
    }
    let contract = RepoPath::of(request.files.last().unwrap_or(&request.start)).into();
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
    asked: &voicemd_review::Request,
    compare_by: Follow,
) -> Result<(Option<LogEntry>, Option<Request>), Error> {
    let old = Hierarchy::new(parent.tree());
    let new = old.beside(commit.snapshot.tree());
    let trees = Both { base: &old, head: &new };
    let followed = match compare_by(trees, target) {
        Err(voicemd_diff::Error::NoSuchPath(_)) => return Ok((None, None)),
        followed => followed?,
    };
    let Some(difference) = followed.difference else { return Ok((None, Some(followed.at_base))) };
    let (status, sha256) = (difference.context.status, difference.context.head_sha256);
    let mut request = asked.clone();
    (request.start, request.files) = (target.start.clone(), target.files.clone());
    let ids = parent.commit_id().zip(commit.snapshot.commit_id());
    let commits = ids.map(|(base, head)| Commits::new(&commit.snapshot, Both { base, head }));
    let contract = difference.context.contract.to_string();
    let contexts = [&difference.context].into_iter().chain(&difference.others);
    let contexts = Vec::from_iter(contexts.cloned().map(Arc::new));
    let all = gate_difference(difference, trees, commits.as_ref(), &request)?;
    let mut reach = vec![Vec::new(); all.len()];
    for context in &contexts {
        context.change_indices().for_each(|index| reach[index].push(context.clone()));
    }
    let is_own = |(_, reach): &(Change, Vec<Arc<ContextDiff>>)| {
        reach.first().is_none_or(|first| first.selector == target.selector)
    };
    let (own, others): (Vec<_>, Vec<_>) = all.into_iter().zip(reach).partition(is_own);
    let reach = own.iter().chain(&others).map(|(_, reach)| reach.clone()).collect();
    let changes = Vec::from_iter(own.into_iter().map(|(change, _)| change));
    let other = |(change, reach): (_, Vec<Arc<ContextDiff>>)| OtherChange {
        change,
        selectors: reach.iter().map(|context| context.selector.clone()).collect(),
    };
    let entry = LogEntry {
        commit: commit.snapshot.name().to_owned(),
        author: commit.author.clone(),
        date: commit.date.clone(),
        subject: commit.subject.clone(),
        status,
        sha256,
        directions: changes.iter().map(|change| change.direction).collect(),
        changes,
        other_changes: others.into_iter().map(other).collect(),
        contract,
        parent: parent.commit_id(),
        reach,
    };
    Ok((Some(entry), Some(followed.at_base)))
}

/// The contract in a commit, and every path that was looked at to resolve it, present or not. A
/// commit that touches none of those cannot change it.
pub(crate) fn watch(
    snapshot: &Snapshot,
    target: &Request,
) -> Result<(Option<Contract>, Vec<PathBuf>), TreeError> {
    let watcher = Watcher::new(snapshot.tree());
    let hierarchy = Hierarchy::new(&watcher);
    let contract = if target.files.is_empty() {
        hierarchy.contract(&target.start)?
    } else {
        hierarchy.explicit_with_documents(&target.files)?
    };
    Ok((contract, watcher.into_paths().into_iter().collect()))
}
