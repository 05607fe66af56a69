//! The contracts at and below a folder, with moved folders paired to their old selves.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use voicemd_core::{Diagnostic, Hierarchy, Sha256, TreeError};

use super::files::{content, fingerprint};
use super::survey::{Search, Survey, files};
use super::{Both, Subject, Trees};
use crate::Error;
use crate::align::{Fingerprint, Matching};

/// How alike, in percent, two things must be to count as one that moved. It is Git's default.
pub(super) const RENAME_LIKENESS: usize = 50;

pub(crate) fn subjects(
    trees: Trees<'_>,
    start: &Path,
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    let start = &start_folder(trees, start)?;
    let survey = Survey::default();
    let Census { mut stayed, mut lone } = census(trees, &survey, start)?;
    if lone.as_ref().any(|folders| !folders.is_empty()) && start.parent().is_some() {
        // The other end of a move may lie anywhere.
        lone = census(trees, &survey, Path::new(""))?.lone;
    }
    for above in start.ancestors() {
        if trees.try_map(|tree| tree.is_contract(above))?.any(|is| is) {
            stayed.extend((above != start).then(|| above.to_owned()));
            break;
        }
    }

    let placed = trees
        .zip(lone.as_ref())
        .map(|(tree, folders)| Vec::from_iter(folders.iter().map(|it| (tree, it))));
    let (moved, warnings) = pair_lone(placed.as_ref().map(Vec::as_slice))?;
    let in_scope = |names: &Both<Option<PathBuf>>| {
        names.as_ref().any(|name| name.as_ref().is_some_and(|name| name.starts_with(start)))
    };
    let stayed =
        stayed.into_iter().map(|folder| Both { base: Some(folder.clone()), head: Some(folder) });
    let mut folders: Vec<_> = stayed.chain(moved.into_iter().filter(in_scope)).collect();
    folders.sort_by(|a, b| {
        a.head.as_ref().or(a.base.as_ref()).cmp(&b.head.as_ref().or(b.base.as_ref()))
    });

    Ok((folders.into_iter().map(Subject::Folder).collect(), warnings))
}

/// Folders that only one side has, each with the tree that has it.
type Lone<'a> = Both<&'a [(&'a Hierarchy<'a>, &'a PathBuf)]>;
type Names = Both<Option<PathBuf>>;

/// Each of them with its other self, if it has moved, or else alone.
pub(super) fn pair_lone(lone: Lone<'_>) -> Result<(Vec<Names>, Vec<Diagnostic>), TreeError> {
    let (matching, is_complete) = pair_moves(lone)?;
    let gone = (lone.base.iter().zip(&matching.forward)).map(|((_, old), new)| Both {
        base: Some(old.to_path_buf()),
        head: new.map(|new| lone.head[new].1.clone()),
    });
    let new = matching.lone_after().into_iter();
    let new = new.map(|new| Both { base: None, head: Some(lone.head[new].1.clone()) });
    let warning = (!is_complete).then(|| {
        Diagnostic::warning(
            "too many contracts came and went to tell which of them moved with edits",
            "they are listed as added and removed; move folders and edit them in separate commits",
        )
    });
    Ok((gone.chain(new).collect(), Vec::from_iter(warning)))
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

/// Contract folders, by whether both sides have the folder.
struct Census {
    stayed: Vec<PathBuf>,
    lone: Both<Vec<PathBuf>>,
}

fn census(trees: Trees<'_>, survey: &Survey, start: &Path) -> Result<Census, Error> {
    let found =
        trees.try_map(|tree| survey.folders(tree.tree(), start).map(BTreeSet::from_iter))?;
    let mut stayed = Vec::new();
    for folder in found.base.intersection(&found.head) {
        if trees.head.is_contract(folder)? || trees.base.is_contract(folder)? {
            stayed.push(folder.clone());
        }
    }
    let others = Both { base: (trees.head, &found.head), head: (trees.base, &found.base) };
    let lone =
        trees.zip(found.as_ref()).zip(others).try_map(|((tree, ours), (other, theirs))| {
            let mut lone = Vec::new();
            for folder in ours.difference(theirs) {
                if tree.is_contract(folder)? {
                    let is_on_both = folder.parent().is_none() || has_files(other, folder)?;
                    if is_on_both { &mut stayed } else { &mut lone }.push(folder.clone());
                }
            }
            Ok::<_, TreeError>(lone)
        })?;
    Ok(Census { stayed, lone })
}

/// To Git, a folder exists only while it holds a file.
pub(super) fn has_files(tree: &Hierarchy<'_>, folder: &Path) -> Result<bool, TreeError> {
    Ok(!files(tree.tree(), folder, Search::any(1))?.is_empty())
}

/// Pairs folders that vanished with folders that appeared, and says whether the search was complete.
fn pair_moves(lone: Lone<'_>) -> Result<(Matching, bool), TreeError> {
    let mut matching = Matching::new(lone.base.len(), lone.head.len());
    if lone.any(<[_]>::is_empty) {
        return Ok((matching, true));
    }
    let texts = lone.try_map(|folders| {
        let own_text = |(tree, folder): &(&Hierarchy<'_>, &PathBuf)| match tree.own_file(folder)? {
            Some(file) => content(tree, &file),
            None => Ok(None),
        };
        folders.iter().map(own_text).collect::<Result<Vec<_>, TreeError>>()
    })?;
    let digests = texts
        .as_ref()
        .map(|texts| texts.iter().map(|it| it.as_ref().map(Sha256::of)).collect::<Vec<_>>());

    // Many agents have the same file, so the longest shared end of the path decides among equals.
    let tail = |folder: &Path, parts: usize| {
        Vec::from_iter(folder.iter().rev().take(parts).map(ToOwned::to_owned))
    };
    for parts in [4, 3, 2, 1] {
        matching.by_key(
            |old| Some((digests.base[old], tail(lone.base[old].1, parts))),
            |new| Some((digests.head[new], tail(lone.head[new].1, parts))),
        );
    }
    matching.by_key(|old| digests.base[old], |new| digests.head[new]);

    let text_print =
        |text: &Option<String>| Ok(text.as_deref().map(fingerprint).unwrap_or_default());
    let by_text = matching.by_likeness::<TreeError>(
        RENAME_LIKENESS,
        |old| text_print(&texts.base[old]),
        |new| text_print(&texts.head[new]),
    )?;
    let by_company = matching.by_likeness(
        RENAME_LIKENESS,
        |old| other_files(lone.base[old].0, lone.base[old].1),
        |new| other_files(lone.head[new].0, lone.head[new].1),
    )?;
    Ok((matching, by_text && by_company))
}

/// What a folder holds beside its contract. It shows a move even when the contract was rewritten.
fn other_files(tree: &Hierarchy<'_>, folder: &Path) -> Result<Fingerprint, TreeError> {
    const SAMPLE: usize = 32;
    let own = tree.own_file(folder)?;
    let others = files(tree.tree(), folder, Search::any(SAMPLE))?;
    let others = others.iter().filter(|file| Some(*file) != own.as_ref());
    // These are not sources, so one that a partial clone lacks is only a clue less.
    Ok(Fingerprint::of(
        others.map(|file| (file.strip_prefix(folder).ok(), content(tree, file).ok().flatten())),
    ))
}
