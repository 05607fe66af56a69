//! The subjects of a comparison in which either side is a channel. They are paired by name.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voicemd_core::{Diagnostic, RepoPath, TreeError};

use super::folders::{has_files, start_of_channel};
use super::{Subject, moves};
use crate::{Both, Coverage, Error, Request, View, Views};

pub(super) fn subjects(
    views: Views<'_>,
    request: &Request,
    coverage: &Coverage,
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    if let Some(last) = request.files.last() {
        let trees = views.try_map(|view| view.tree_for(last))?;
        return Ok((vec![super::files::subject(trees, &request.files)?], Vec::new()));
    }
    let start = &start_of_channel(views, &request.start, coverage)?;
    let held = views.try_map(|view| names(view, start, coverage))?;
    let (mut subjects, mut lone) = (Vec::new(), Both::<Vec<PathBuf>>::default());
    let mut all: BTreeSet<_> = held.base.union(&held.head).map(PathBuf::as_path).collect();
    all.extend(inherited(views, start)?);
    for name in all {
        let trees = views.try_map(|view| view.tree_for(name))?;
        let is_held = held.as_ref().map(|names| names.contains(name));
        let is_folder = trees.try_map(|tree| tree.tree().is_folder(name))?;
        if is_held.zip(is_folder).any(|(is_held, is_folder)| is_held && !is_folder) {
            subjects.push(Subject::Files(is_held.map(|has| (vec![name.to_owned()], has))));
            continue;
        }
        // A folder with no contract of its own is there all the same, with what it inherits.
        match trees
            .zip(is_held)
            .try_map(|(tree, is_held)| Ok::<_, TreeError>(is_held || has_files(tree, name)?))?
        {
            Both { base: true, head: true } => {
                subjects.push(Subject::Folder(Both {
                    base: Some(name.into()),
                    head: Some(name.into()),
                }));
            }
            Both { base: true, head: false } => lone.base.push(name.into()),
            Both { base: false, head: true } => lone.head.push(name.into()),
            Both { base: false, head: false } => {}
        }
    }
    let placed = views.zip(lone.as_ref()).try_map(|(view, names)| {
        names
            .iter()
            .map(|name| Ok((view.tree_for(name)?, name)))
            .collect::<Result<Vec<_>, TreeError>>()
    })?;
    let (moved, warnings) = moves::pair_lone(placed.as_ref().map(Vec::as_slice))?;
    subjects.extend(moved.into_iter().map(Subject::Folder));
    subjects.sort_by_cached_key(|it| it.either_name().map(|name| name.to_owned()).head);
    if subjects.is_empty() {
        return Err(Error::NoContract { start: start.clone(), strays: Vec::new() });
    }
    Ok((subjects, warnings))
}

/// The pins at or below `start`, or what a promotion of that tree would pin.
fn names(view: &View<'_>, start: &Path, coverage: &Coverage) -> Result<BTreeSet<PathBuf>, Error> {
    if let Some(pins) = &view.pins {
        return Ok(pins.names.iter().filter(|name| name.starts_with(start)).cloned().collect());
    }
    let names = super::contracts_below(&view.own, start, coverage)?.into_iter();
    Ok(names.filter(|name| !coverage.ignores(&RepoPath::of(name))).collect())
}

/// The nearest contract at or above `start`, on either side.
fn inherited<'a>(views: Views<'_>, start: &'a Path) -> Result<Option<&'a Path>, TreeError> {
    for above in start.ancestors() {
        if views.try_map(|view| view.tree_for(above)?.is_contract(above))?.any(|is| is) {
            return Ok(Some(above));
        }
    }
    Ok(None)
}
