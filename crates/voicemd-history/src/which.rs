//! From a context's hash back to the context, its commits, and its time on the channels.

mod relevance;
mod search;

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;
use voicemd_core::{Hierarchy, RepoPath, Selector, Sha256};
use voicemd_diff::{Coverage, contract_named, contracts_below};
use voicemd_git::{CommitId, Ledger, Repository, StoredCommit, Time};
use voicemd_review::{Error, coverage};

use crate::watcher::Watcher;
use search::Search;

/// What to look for, and where.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WhichRequest {
    /// The hash, or its first four or more digits.
    pub digits: String,
    /// Search the first parents of this commit, as well as the channels.
    pub tip: Option<CommitId>,
    /// Only the contracts at or below this folder.
    pub start: PathBuf,
    /// Give up after hashing about this many contexts.
    pub budget: Option<usize>,
}

/// Where a hash comes from.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Which {
    /// The whole hash, if any context has had it.
    pub sha256: Option<Sha256>,
    /// The text that it is the SHA-256 of.
    pub canonical_json: Option<String>,
    /// Each context that has had it.
    pub matches: Vec<Match>,
    /// Whether the search stopped before the first commit.
    pub truncated: bool,
}

/// A context that has had the hash.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Match {
    /// Its contract.
    pub contract: String,
    /// Its selector.
    pub selector: Selector,
    /// The runs of commits that give it, the oldest first.
    pub commits: Vec<Span>,
    /// When channels held it, the oldest first.
    pub periods: Vec<Period>,
}

/// An unbroken run of first parents.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Span {
    /// The oldest.
    pub first: CommitId,
    /// When that was committed.
    pub time: Time,
    /// Who wrote it.
    pub author: String,
    /// The first line of its message.
    pub subject: String,
    /// The newest.
    pub last: CommitId,
}

/// An unbroken time on one channel.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Period {
    /// The channel.
    pub channel: String,
    /// When it began.
    pub from: Time,
    /// When it ended; none while it lasts.
    pub until: Option<Time>,
    /// The entry that began it.
    pub entry: CommitId,
    /// The commits that were pinned in it, in order.
    pub commits: Vec<CommitId>,
}

type Matches = BTreeMap<(String, Selector), (Vec<Span>, Vec<Period>)>;

/// Searches every pin that `ledger` has ever had, and the history of `request.tip`.
pub fn which(
    repository: &Repository,
    ledger: &Ledger,
    request: &WhichRequest,
) -> Result<Which, Error> {
    let mut search = Search::new(request)?;
    let mut matches = Matches::new();
    let mut run = |search: &mut Search| {
        on_channels(repository, ledger, request, search, &mut matches)?;
        in_history(repository, request, search, &mut matches)
    };
    let mut truncated = run(&mut search)?;
    if search.try_combinations() {
        truncated = run(&mut search)?;
    }
    let (sha256, canonical_json) = search.unique()?.unzip();
    let finish = |((contract, selector), (mut commits, mut periods)): (_, (Vec<_>, Vec<_>))| {
        commits.reverse();
        periods.reverse();
        Match { contract, selector, commits, periods }
    };
    Ok(Which {
        sha256,
        canonical_json,
        matches: matches.into_iter().map(finish).collect(),
        truncated,
    })
}

fn on_channels(
    repository: &Repository,
    ledger: &Ledger,
    request: &WhichRequest,
    search: &mut Search,
    matches: &mut Matches,
) -> Result<(), Error> {
    // For each channel and contract, the entry that replaced the pin at hand.
    let mut replaced = BTreeMap::<(String, String), (Time, CommitId)>::new();
    for entry in ledger.entries(None)? {
        let entry = entry?;
        let channel = &entry.after.name;
        let mut by_commit = BTreeMap::<_, Vec<_>>::new();
        for (contract, _, pin) in entry.before.moves(&entry.after) {
            let next =
                replaced.insert((channel.clone(), contract.to_owned()), (entry.time, entry.id));
            if let Some(pin) =
                pin.filter(|_| RepoPath::path_of(contract).starts_with(&request.start))
            {
                by_commit.entry(pin).or_default().push((contract, next));
            }
        }
        for (pin, pinned) in by_commit {
            let commit = repository.stored(pin)?;
            let tree = search.hierarchy(commit.tree());
            let contracts =
                pinned.iter().map(|(name, _)| contract_named(&tree, RepoPath::path_of(name)));
            let hits = search.hits(contracts.collect::<Result<_, _>>()?);
            for ((contract, next), selectors) in pinned.into_iter().zip(hits) {
                for selector in selectors {
                    let (_, periods) = matches.entry((contract.to_owned(), selector)).or_default();
                    let continued = periods.iter().position(|it| {
                        it.channel == *channel && Some(it.entry) == next.map(|it| it.1)
                    });
                    let (until, later) = match continued.map(|index| periods.remove(index)) {
                        Some(later) => (later.until, later.commits),
                        None => (next.map(|it| it.0), Vec::new()),
                    };
                    let commits = [vec![pin], later].concat();
                    periods.push(Period {
                        channel: channel.clone(),
                        from: entry.time,
                        until,
                        entry: entry.id,
                        commits,
                    });
                }
            }
        }
    }
    Ok(())
}

/// Says whether it stopped short.
fn in_history(
    repository: &Repository,
    request: &WhichRequest,
    search: &mut Search,
    matches: &mut Matches,
) -> Result<bool, Error> {
    let mut next = request.tip.map(|id| repository.stored(id)).transpose()?;
    let mut newer: Option<CommitId> = None;
    while let Some(last) = next.take() {
        if search.is_spent() {
            return Ok(true);
        }
        let watcher = Watcher::new(last.tree());
        let (found, coverage) = hits_in(&search.hierarchy(&watcher), request, search)?;
        let watched = watcher.into_paths();

        // Back to the oldest commit that has the same contracts.
        let (newest, mut first) = (last.id(), last);
        while let Some(parent) = first.parent_in_reach()? {
            if first.differs(&parent, |it| relevance::matters(it, &watched, &coverage))? {
                next = Some(parent);
                break;
            }
            first = parent;
        }
        for key in found {
            let (spans, _) = matches.entry(key).or_default();
            let later = spans.pop_if(|it| Some(it.first) == newer);
            spans.push(span(&first, later.map_or(newest, |it| it.last)));
        }
        newer = Some(first.id());
        if next.is_none() {
            return Ok(first.first_parent().is_some() || search.is_spent());
        }
    }
    Ok(search.is_spent())
}

/// An old review.yaml that cannot be read is no reason to stop.
fn hits_in(
    tree: &Hierarchy<'_>,
    request: &WhichRequest,
    search: &mut Search,
) -> Result<(Vec<(String, Selector)>, Coverage), Error> {
    let coverage = match coverage(tree) {
        Err(Error::BadPolicy(_)) => Coverage::default(),
        read => read?,
    };
    let names = contracts_below(tree, &request.start, &coverage)?;
    let hits =
        search.hits(names.iter().map(|name| contract_named(tree, name)).collect::<Result<_, _>>()?);
    let each = |(name, selectors): (&PathBuf, Vec<_>)| {
        Vec::from_iter(selectors.into_iter().map(|it| (RepoPath::of(name).into(), it)))
    };
    Ok((names.iter().zip(hits).flat_map(each).collect(), coverage))
}

fn span(first: &StoredCommit, last: CommitId) -> Span {
    let (author, subject) = (first.author().to_owned(), first.subject().to_owned());
    Span { first: first.id(), time: first.time(), author, subject, last }
}
