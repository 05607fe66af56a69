//! The contracts of one revision: all of them, one by name, or the one that applies to a folder.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use voicemd_core::{Contract, Hierarchy, TreeError};
use voicemd_git::{CommitId, Snapshot, StoredCommit};

use crate::gate::Policy;
use crate::report::{name_of, path_of};
use crate::scope::view::{View, named};
use crate::{Error, scope};

const MAX_ERRORS_EACH: usize = 3;
const MAX_ERRORS: usize = 12;

/// A contract, and what it is called.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedContract {
    /// Its folder, `.` at the top; or its file, if review.yaml lists that under `paths`.
    pub name: String,
    /// The commit that it was read from.
    pub commit: CommitId,
    /// The contract, valid or not.
    pub contract: Contract,
}

/// Every contract at or below a folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Inventory {
    /// Sorted by path.
    pub contracts: Vec<NamedContract>,
    /// The names of those that the commit's review.yaml ignores, which are not among them.
    pub ignored: Vec<String>,
}

impl Inventory {
    /// The contracts of a commit or a channel at or below `start`. There may be none.
    pub fn of(snapshot: &Snapshot, start: &Path) -> Result<Self, Error> {
        let view = View::new(&snapshot.into(), None);
        let mut ignored = Vec::new();
        let mut names: Vec<_> =
            view.pins_below(start).map(|(name, id)| (name, id, Some(id))).collect();
        if view.pinned.is_none() {
            let (commit, policy) = (require_commit(snapshot)?, Policy::require(&view.own)?);
            for name in scope::below(&view.own, start, &policy)? {
                match policy.ignores(&name_of(&name)) {
                    true => ignored.push(name_of(&name)),
                    false => names.push((name, commit, None)),
                }
            }
        }
        names.sort();
        let resolve = |(name, commit, pin): (PathBuf, _, _)| {
            let contract = named(view.tree_at(pin), &name)?;
            Ok(contract.map(|contract| NamedContract { name: name_of(&name), commit, contract }))
        };
        let resolved: Result<Vec<_>, TreeError> = names.into_par_iter().map(resolve).collect();
        Ok(Self { contracts: resolved?.into_iter().flatten().collect(), ignored })
    }

    /// The one called `name`.
    pub fn get(&self, name: &str) -> Option<&NamedContract> {
        let path = path_of(name);
        let index = self.contracts.binary_search_by(|it| path_of(&it.name).cmp(&path)).ok()?;
        Some(&self.contracts[index])
    }
}

impl NamedContract {
    /// The contract that an inventory of `commit` would call `name`. No other file is read as one.
    pub fn find(commit: &StoredCommit, name: &str) -> Result<Option<Self>, Error> {
        let (tree, path) = (Hierarchy::new(commit.tree()), path_of(name));
        let is_plain = name == "." || name.split('/').all(|part| !matches!(part, "" | "." | ".."));
        let is_listed = || {
            let policy = Policy::require(&tree)?;
            Ok::<_, Error>(
                match tree.tree().is_folder(&path)? {
                    true => tree.is_contract(&path)? && !path.ends_with(".voice"),
                    false => policy.lists(name) && tree.exists(&path)?,
                } && !policy.ignores(name),
            )
        };
        let contract = if is_plain && is_listed()? { named(&tree, &path)? } else { None };
        Ok(contract.map(|contract| Self { name: name.to_owned(), commit: commit.id(), contract }))
    }
}

/// The contract that applies to the folder `start` in `snapshot`, or the one that `files` make.
pub fn contract_at(
    snapshot: &Snapshot,
    start: &Path,
    files: &[PathBuf],
) -> Result<Contract, Error> {
    let view = View::new(&snapshot.into(), None);
    let subject = files.last().map_or(start, PathBuf::as_path);
    let tree = view.tree_for(subject)?;
    let absent = |path: &Path| Error::NotInRevision {
        path: name_of(path),
        revision: snapshot.name().to_owned(),
        is_channel: view.pinned.is_some(),
    };
    for file in files {
        tree.exists(file)?.then_some(()).ok_or_else(|| absent(file))?;
    }
    let contract = match tree.folder(start)? {
        _ if !files.is_empty() => tree.explicit(files)?,
        Some(folder) => tree.contract(&folder)?,
        None => None,
    };
    contract.ok_or_else(|| absent(subject))
}

/// The commit that holds the history of `path` in `snapshot`: itself, or for a channel its pin.
pub fn commit_for(snapshot: &Snapshot, path: &Path) -> Result<CommitId, Error> {
    let view = View::new(&snapshot.into(), None);
    match view.pin_for(path)? {
        Some(pin) => Ok(pin),
        None if view.pinned.is_none() => require_commit(snapshot),
        None => Err(Error::NotInRevision {
            path: name_of(path),
            revision: snapshot.name().to_owned(),
            is_channel: true,
        }),
    }
}

fn require_commit(snapshot: &Snapshot) -> Result<CommitId, Error> {
    snapshot.commit_id().ok_or_else(|| {
        Error::refused(format!("`{}` is not a commit", snapshot.name()), "name a commit")
    })
}

impl NamedContract {
    /// Refuses the lot unless each is valid, and each context that it declares has a hash.
    pub fn require_valid(contracts: &[Self]) -> Result<(), Error> {
        let errors = |Self { contract, .. }: &Self| match contract.errors() {
            [] => {
                let hash = |selector| contract.select(selector)?.sha256().map(drop);
                let refused = contract.selectors().iter().try_for_each(hash).err();
                refused.map(voicemd_core::Error::into_diagnostics).unwrap_or_default()
            }
            errors => errors.to_vec(),
        };
        let errors: Vec<_> = contracts.par_iter().map(errors).collect();
        let invalid = || contracts.iter().zip(&errors).filter(|(_, errors)| !errors.is_empty());
        // A line of a sound parent can be wrong for one child, so each error names its contract.
        let mut seen = foldhash::HashSet::default();
        let each = invalid().flat_map(|(it, errors)| {
            errors.iter().take(MAX_ERRORS_EACH).map(move |error| (it, error))
        });
        let diagnostics =
            each.filter(|(_, error)| seen.insert(*error)).take(MAX_ERRORS).map(|(it, error)| {
                let mut error = error.clone();
                error.message = format!("in the contract `{}`, {}", it.name, error.message);
                error
            });
        let (diagnostics, contracts) =
            (diagnostics.collect(), Vec::from_iter(invalid().map(|(it, _)| it.name.clone())));
        if contracts.is_empty() { Ok(()) } else { Err(Error::Invalid { contracts, diagnostics }) }
    }
}
