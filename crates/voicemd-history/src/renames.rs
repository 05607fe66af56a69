//! The other names that a contract has had.

use std::path::PathBuf;

use voicemd_core::RepoPath;
use voicemd_diff::{Both, Request};
use voicemd_git::{CommitId, Repository};
use voicemd_review::{Error, diff};

use crate::NamedContract;
use crate::log::watch;

/// A contract that moves back and forth is followed no further than this.
const MAX_NAMES: usize = 32;

/// The names of the contract that is or was called `name` in the first parents of `tip`: the newest first,
/// and `name` among them.
pub fn names_of(repository: &Repository, tip: CommitId, name: &str) -> Result<Vec<String>, Error> {
    let mut names = vec![name.to_owned()];
    while names.len() < MAX_NAMES
        && !has(repository, tip, &names[0])?
        && let Some((_, Both { head: newer, .. })) = last_move(repository, tip, &names[0])?
        && !names.contains(&newer)
    {
        names.insert(0, newer);
    }
    names.truncate(1);
    let mut at = tip;
    while names.len() < MAX_NAMES
        && has(repository, at, &names[names.len() - 1])?
        && let Some((before, moved)) = last_move(repository, at, &names[names.len() - 1])?
    {
        at = before;
        names.push(moved.base);
    }
    if !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
    Ok(names)
}

fn has(repository: &Repository, commit: CommitId, name: &str) -> Result<bool, Error> {
    match NamedContract::find(&repository.stored(commit)?, name) {
        Err(Error::BadPolicy(_)) => Ok(false),
        found => Ok(found?.is_some()),
    }
}

/// If the last commit in which `name` came or went renamed it: that commit's parent, and the two names.
fn last_move(
    repository: &Repository,
    tip: CommitId,
    name: &str,
) -> Result<Option<(CommitId, Both<String>)>, Error> {
    let Some(path) = RepoPath::parse(name).map(|name| name.as_path().to_owned()) else {
        return Ok(None);
    };
    let mut history = repository.history(&tip.to_string(), false)?;
    let is_there = has(repository, tip, name)?;
    let mut watched: Vec<PathBuf> = match history.tip().tree().is_folder(&path)? {
        true => watch(&history.tip(), &Request { start: path, ..Request::default() })?.1,
        false => vec![path],
    };
    watched.sort();
    while let Some(commit) = history.next(&watched)? {
        let Some(parent) = commit.parents[0].commit_id() else { break };
        if has(repository, parent, name)? == is_there {
            continue;
        }
        let mut request = voicemd_review::Request::default();
        request.ungated = true;
        let report = diff((&commit.parents[0]).into(), (&commit.snapshot).into(), &request)?;
        let changed = report.contexts.iter();
        let changed = changed.filter_map(|own| Some((own.renamed_from.as_ref()?, &own.contract)));
        let mut moves = report.moves.iter().map(|moved| (&moved.from, &moved.to)).chain(changed);
        let own = moves.find(|(from, to)| &***(if is_there { to } else { from }) == name);
        return Ok(
            own.map(|(from, to)| (parent, Both { base: from, head: to }.map(ToString::to_string)))
        );
    }
    Ok(None)
}
