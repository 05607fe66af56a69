//! Surveys both sides, and each submodule that differs between them.
//!
//! A submodule is a root, so the contracts in one that is at the same commit cannot have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use voicemd_core::{ContentId, Diagnostic, Passage, RepoPath, TreeError};

use super::survey::{MAX_CONTRACTS, MAX_PASSAGES, Survey, Surveyed};
use crate::{Both, Coverage, Error, Trees};

/// What the two sides have at and below a folder.
#[derive(Default)]
pub(super) struct Findings {
    /// The folders that may hold a contract.
    pub(super) folders: Both<Vec<PathBuf>>,
    /// The links of either side.
    pub(super) links: BTreeSet<PathBuf>,
    /// One for each submodule that differs, and could not be looked into. A gate must not pass these.
    pub(super) warnings: Vec<Diagnostic>,
    /// The submodules that are still to be looked at.
    pending: BTreeMap<PathBuf, Both<Recorded>>,
}

/// What one side has where either has a submodule.
#[derive(Clone, Copy, Default, PartialEq)]
enum Recorded {
    #[default]
    Nothing,
    /// Its commit, unless it is checked out and may have been edited.
    Submodule(Option<ContentId>),
}

pub(super) fn survey(
    trees: Trees<'_>,
    survey: &Survey,
    start: &Path,
    coverage: &Coverage,
) -> Result<Findings, Error> {
    let mut findings = Findings::default();
    findings.add(trees.try_map(|tree| survey.of(tree.tree(), start))?);
    let mut entered = 0;
    while let Some((path, recorded)) = findings.pending.pop_first() {
        let is_unchanged =
            recorded.base == recorded.head && recorded.base != Recorded::Submodule(None);
        if is_unchanged || coverage.ignores_all_in(&RepoPath::of(&path)) {
            continue;
        }
        findings.enter(trees, survey, &path, recorded.map(|it| it != Recorded::Nothing))?;
        entered += 1;
        if findings.folders.as_ref().any(|folders| folders.len() > MAX_CONTRACTS) {
            return Err(Error::TooLarge(format!("more than {MAX_CONTRACTS} contracts")));
        }
        if entered + findings.pending.len() + findings.links.len() > MAX_PASSAGES {
            return Err(Error::TooLarge(format!("more than {MAX_PASSAGES} links and submodules")));
        }
    }
    Ok(findings)
}

impl Findings {
    fn enter(
        &mut self,
        trees: Trees<'_>,
        survey: &Survey,
        path: &Path,
        is_submodule: Both<bool>,
    ) -> Result<(), Error> {
        let mut unfetched = None;
        let mut inside = trees.zip(is_submodule).try_map(|(tree, is_submodule)| {
            if !is_submodule {
                return Ok(Surveyed::default());
            }
            match survey.of(tree.tree(), path) {
                Err(Error::Tree(error)) if error.code == TreeError::SUBMODULE_NOT_FETCHED => {
                    unfetched = Some(error);
                    Ok(Surveyed::default())
                }
                surveyed => surveyed,
            }
        })?;
        // A folder that turns into a submodule stops inheriting, whatever is in it.
        let is_converted = is_submodule.base != is_submodule.head
            && trees.base.tree().is_folder(path)?
            && trees.head.tree().is_folder(path)?;
        let Some(mut error) = unfetched else {
            let side = if is_submodule.base { &mut inside.base } else { &mut inside.head };
            if is_converted && !side.folders.iter().any(|folder| folder == path) {
                side.folders.push(path.to_owned());
            }
            self.add(inside);
            return Ok(());
        };
        if !is_submodule.head {
            error.help += "; the head has no such submodule, so fetch it with the base checked out";
        }
        error.help += &format!(
            "; or, if it is vendored and holds no agent of yours, first merge a change that lists \
             `{}` under `ignore` in .voicemd/review.yaml",
            RepoPath::of(path)
        );
        let mut has_contracts = false;
        for (tree, surveyed) in trees.zip(inside.as_ref()).each() {
            for folder in &surveyed.folders {
                has_contracts |= tree.own_file(folder)?.is_some();
            }
        }
        if is_converted || has_contracts {
            return Err(error.into());
        }
        let cause = format!("{error}, so any contracts of its own were not compared");
        self.warnings.push(Diagnostic::warning(cause, error.help).with_code(error.code));
        Ok(())
    }

    fn add(&mut self, surveyed: Both<Surveyed>) {
        self.folders.base.extend(surveyed.base.folders);
        self.folders.head.extend(surveyed.head.folders);
        for (is_head, passages) in [(false, surveyed.base.passages), (true, surveyed.head.passages)]
        {
            for (path, passage, commit) in passages {
                if passage == Passage::Link {
                    self.links.insert(path);
                    continue;
                }
                let sides = self.pending.entry(path).or_default();
                let side = if is_head { &mut sides.head } else { &mut sides.base };
                *side = Recorded::Submodule(commit);
            }
        }
    }
}
