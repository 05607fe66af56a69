//! Warnings of the contracts in submodules, which a channel does not hold.

use std::collections::BTreeSet;
use std::path::Path;

use voicemd_core::{Diagnostic, Hierarchy, Passage, RepoPath, TreeError};

use super::holdings::Holdings;
use crate::scope::survey::Survey;
use crate::{Both, Coverage, Error, Views};

/// A warning for each submodule at or below `start` that is seen to have contracts of its own.
#[doc(hidden)]
pub fn submodules_left_out(
    tree: &Hierarchy<'_>,
    start: &Path,
    coverage: &Coverage,
) -> Result<Vec<Diagnostic>, Error> {
    let mut warnings = Vec::new();
    if !tree.exists(Path::new(".gitmodules"))? {
        return Ok(warnings);
    }
    let survey = Survey::with_passages();
    for (path, passage, _) in survey.of(tree.tree(), start)?.passages {
        let is_in_scope =
            passage == Passage::Submodule && !coverage.ignores_all_in(&RepoPath::of(&path));
        if is_in_scope && has_contracts(tree, &survey, &path)? == Some(true) {
            warnings.push(warning(&path, "the contracts"));
        }
    }
    Ok(warnings)
}

/// The same for a comparison. A submodule that cannot be looked into is named if it differs.
pub(super) fn warnings(
    views: Views<'_>,
    holdings: Both<&Holdings>,
    survey: &Survey,
    coverage: &Coverage,
) -> Result<Vec<Diagnostic>, Error> {
    let paths: BTreeSet<_> =
        holdings.base.submodules.keys().chain(holdings.head.submodules.keys()).collect();
    let mut warnings = Vec::new();
    for path in paths {
        let is_compared = holdings.any(|side| side.contracts.contains(path));
        if is_compared || coverage.ignores_all_in(&RepoPath::of(path)) {
            continue;
        }
        let commits = holdings.map(|side| side.submodules.get(path));
        let seen = views.zip(commits).try_map(|(view, commit)| match commit {
            // No pin answers for a submodule: it is recorded in the tree of the folder above it.
            Some(_) => has_contracts(view.tree_for(path.parent().unwrap_or(path))?, survey, path),
            None => Ok(Some(false)),
        })?;
        if seen.any(|has| has == Some(true)) {
            warnings.push(warning(path, "the contracts"));
        } else if seen.any(|has| has.is_none()) && commits.base != commits.head {
            warnings.push(warning(path, "any contracts"));
        }
    }
    Ok(warnings)
}

/// Whether the submodule has a contract of its own; unknown if it has not been fetched.
fn has_contracts(
    tree: &Hierarchy<'_>,
    survey: &Survey,
    submodule: &Path,
) -> Result<Option<bool>, Error> {
    let surveyed = match survey.of(tree.tree(), submodule) {
        Err(Error::Tree(error)) if error.code == TreeError::SUBMODULE_NOT_FETCHED => {
            return Ok(None);
        }
        surveyed => surveyed?,
    };
    for folder in &surveyed.folders {
        if tree.own_file(folder)?.is_some() {
            return Ok(Some(true));
        }
    }
    Ok(Some(false))
}

fn warning(submodule: &Path, contracts: &str) -> Diagnostic {
    let name = RepoPath::of(submodule);
    Diagnostic::warning(
        format!("{contracts} in the submodule `{name}` are left out: they are not promoted with this repository's"),
        "promote them in the submodule's own repository; a diff of two commits shows what changed in them",
    )
    .with_code("submodule-not-promoted")
}
