//! The contracts at and below a folder, with moved folders paired to their old selves.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;
use voicemd_core::{Diagnostic, Hierarchy, RepoPath, TreeError};

use super::files::content;
use super::links::Links;
use super::moves::pair_lone;
use super::search::{Search, files};
use super::survey::{PARALLEL_FROM, Survey};
use super::{Subject, submodules};
use crate::{Both, Coverage, Error, Trees, View, Views};

const MAX_PASSED_OVER: usize = 1_000;

pub(crate) fn subjects(
    trees: Trees<'_>,
    start: &Path,
    coverage: &Coverage,
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    let (asked, start) = (start, &start_folder(trees, start)?);
    let survey = Survey::with_passages();
    let mut findings = submodules::survey(trees, &survey, start, coverage)?;
    let Census { mut stayed, mut lone, without_contract } = census(trees, &findings.folders)?;
    if lone.as_ref().any(|folders| !folders.is_empty()) && start.parent().is_some() {
        // The other end of a move may lie anywhere.
        let everywhere = submodules::survey(trees, &survey, Path::new(""), coverage)?;
        lone = census(trees, &everywhere.folders)?.lone;
    }
    if trees.try_map(|tree| tree.folder(asked))?.any(|real| real.is_some_and(|it| it != asked)) {
        findings.links.insert(asked.to_owned());
    }
    let linked = Links { trees, survey: &survey, start, coverage }.differing(findings.links)?;
    for above in start.ancestors() {
        if trees.try_map(|tree| tree.is_contract(above))?.any(|is| is) {
            stayed.extend((above != start).then(|| above.to_owned()));
            break;
        }
    }

    let placed = trees
        .zip(lone.as_ref())
        .map(|(tree, folders)| Vec::from_iter(folders.iter().map(|it| (tree, it))));
    let (moved, mut warnings) = pair_lone(placed.as_ref().map(Vec::as_slice))?;
    warnings.append(&mut findings.warnings);
    for folder in without_contract.iter().take(MAX_PASSED_OVER) {
        warnings.extend(passed_over(trees, folder, coverage)?);
    }
    let in_scope = |names: &Both<Option<PathBuf>>| {
        names.as_ref().any(|name| name.as_ref().is_some_and(|name| name.starts_with(start)))
    };
    let stayed =
        stayed.into_iter().map(|folder| Both { base: Some(folder.clone()), head: Some(folder) });
    let mut folders = linked;
    for names in moved.into_iter().filter(in_scope) {
        folders.push(with_link(trees, names)?);
    }
    folders.extend(stayed);
    folders.sort_by(|a, b| {
        let by_name = a.head.as_ref().or(a.base.as_ref()).cmp(&b.head.as_ref().or(b.base.as_ref()));
        by_name.then_with(|| a.base.cmp(&b.base))
    });
    folders.dedup();

    Ok((folders.into_iter().map(Subject::Folder).collect(), warnings))
}

/// A folder that turned into a link to a folder, or was one, has neither gone nor come.
fn with_link(
    trees: Trees<'_>,
    names: Both<Option<PathBuf>>,
) -> Result<Both<Option<PathBuf>>, TreeError> {
    let (name, other) = match &names {
        Both { base: Some(name), head: None } => (name, trees.head),
        Both { base: None, head: Some(name) } => (name, trees.base),
        _ => return Ok(names),
    };
    if other.folder(name)?.is_some_and(|real| real != *name) {
        return Ok(Both { base: Some(name.clone()), head: Some(name.clone()) });
    }
    Ok(names)
}

/// A warning if the change touches a file that looks like the folder's contract, and is not reviewed.
fn passed_over(
    trees: Trees<'_>,
    folder: &Path,
    coverage: &Coverage,
) -> Result<Option<Diagnostic>, TreeError> {
    let Some((file, warning)) = trees.head.passed_over(folder)? else { return Ok(None) };
    let state = trees.try_map(|tree| {
        let is_there = tree.tree().is_folder(folder)? && tree.tree().entry(&file)?.is_some();
        Ok((is_there, content(tree, &file)?))
    })?;
    let is_known = coverage.lists(&RepoPath::of(&file)) || coverage.ignores(&RepoPath::of(&file));
    Ok((state.base != state.head && !is_known).then_some(warning))
}

/// The folder that `start` leads to, at the head if it is there.
fn start_folder(trees: Trees<'_>, start: &Path) -> Result<PathBuf, Error> {
    let folders = trees.try_map(|tree| tree.folder(start))?;
    match folders.head.or(folders.base) {
        Some(folder) if folder.ends_with(".voice") => {
            Ok(folder.parent().unwrap_or(&folder).to_owned())
        }
        Some(folder) => Ok(folder),
        None if trees.try_map(|tree| tree.exists(start))?.any(|exists| exists) => {
            Err(Error::NotAFolder(start.to_owned()))
        }
        None => Err(Error::NoSuchPath(start.to_owned())),
    }
}

/// The same where a side is a channel. A misspelled folder must not pass as one that inherits.
pub(super) fn start_of_channel(
    views: Views<'_>,
    start: &Path,
    coverage: &Coverage,
) -> Result<PathBuf, Error> {
    let holds_any = |view: &View<'_>| {
        view.pins.iter().flat_map(|pins| &pins.names).any(|name| name.starts_with(start))
    };
    if views.any(holds_any) {
        return Ok(start.to_owned());
    }
    match start_folder(views.try_map(|view| view.tree_for(start))?, start) {
        Err(Error::NotAFolder(file)) if coverage.lists(&RepoPath::of(&file)) => Ok(file),
        folder => folder,
    }
}

/// Contract folders, by whether both sides have the folder.
#[derive(Default)]
struct Census {
    stayed: Vec<PathBuf>,
    lone: Both<Vec<PathBuf>>,
    /// Folders of the head that look as if they had a contract, and have none on either side.
    without_contract: Vec<PathBuf>,
}

enum Presence {
    BothSides,
    OneSide,
    NoContract,
}

fn census(trees: Trees<'_>, found: &Both<Vec<PathBuf>>) -> Result<Census, Error> {
    let mut sides: HashMap<&OsStr, Both<bool>> = HashMap::default();
    found.base.iter().for_each(|it| sides.entry(it.as_os_str()).or_default().base = true);
    found.head.iter().for_each(|it| sides.entry(it.as_os_str()).or_default().head = true);
    let only_at_head = found.head.iter().filter(|it| !sides[it.as_os_str()].base);
    let folders: Vec<_> = found.base.iter().chain(only_at_head).collect();

    let place = |folder: &&PathBuf| {
        let is_found = sides[folder.as_os_str()];
        let (ours, other) =
            if is_found.head { (trees.head, trees.base) } else { (trees.base, trees.head) };
        Ok(match is_found {
            Both { base: true, head: true } if other.is_contract(folder)? => Presence::BothSides,
            _ if !ours.is_contract(folder)? => Presence::NoContract,
            Both { base: true, head: true } => Presence::BothSides,
            _ if folder.parent().is_none() || has_files(other, folder)? => Presence::BothSides,
            _ => Presence::OneSide,
        })
    };
    let presences: Vec<Result<_, TreeError>> = match folders.len() {
        ..PARALLEL_FROM => folders.iter().map(place).collect(),
        _ => folders.par_iter().map(place).collect(),
    };
    let mut census = Census::default();
    for (folder, presence) in folders.into_iter().zip(presences) {
        let is_at_head = sides[folder.as_os_str()].head;
        match presence? {
            Presence::BothSides => census.stayed.push(folder.clone()),
            Presence::OneSide if is_at_head => census.lone.head.push(folder.clone()),
            Presence::OneSide => census.lone.base.push(folder.clone()),
            Presence::NoContract => {
                census.without_contract.extend(is_at_head.then(|| folder.clone()))
            }
        }
    }
    // A folder on a disk is listed in no particular order.
    for folders in [&mut census.lone.base, &mut census.lone.head, &mut census.without_contract] {
        folders.sort();
    }
    Ok(census)
}

/// To Git, a folder exists only while it holds a file.
pub(super) fn has_files(tree: &Hierarchy<'_>, folder: &Path) -> Result<bool, TreeError> {
    Ok(!files(tree.tree(), folder, Search::any(1))?.is_empty())
}
