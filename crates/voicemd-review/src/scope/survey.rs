//! Walks a tree for folders and files of interest, within bounds.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use rayon::prelude::*;
use voicemd_core::{
    CANDIDATES, Child, ContentId, ROOT_MARKERS, SourceTree, TreeError, resembles_source,
};

use crate::Error;

const MAX_CONTRACTS: usize = 100_000;
const MAX_DEPTH: usize = 256;
/// Below this many subfolders, starting threads costs more than they save.
pub(super) const PARALLEL_FROM: usize = 8;

/// Finds the folders that may hold a contract. A subtree that it has seen before, on either side or
/// under another name, is not read again.
#[derive(Default)]
pub(super) struct Survey(RwLock<HashMap<ContentId, Arc<Found>>>);

/// A subtree, cut down to the branches that lead to a contract.
#[derive(Default)]
struct Found {
    is_here: bool,
    count: usize,
    below: Vec<(OsString, Arc<Found>)>,
}

impl Survey {
    /// The folders at or below `start` with an entry whose name could make them a contract, or nearly.
    pub(super) fn folders(
        &self,
        tree: &dyn SourceTree,
        start: &Path,
    ) -> Result<Vec<PathBuf>, Error> {
        let mut folders = Vec::new();
        if tree.is_folder(start)? {
            self.visit(tree, start, None, 0)?.collect(start, &mut folders);
        }
        Ok(folders)
    }

    fn visit(
        &self,
        tree: &dyn SourceTree,
        folder: &Path,
        content: Option<ContentId>,
        depth: usize,
    ) -> Result<Arc<Found>, Error> {
        let recall = |id| self.0.read().unwrap_or_else(PoisonError::into_inner).get(&id).cloned();
        if let Some(known) = content.and_then(recall) {
            return Ok(known);
        }
        if depth > MAX_DEPTH {
            return Err(Error::TooLarge(format!("folders nested more than {MAX_DEPTH} deep")));
        }
        let is_notable = |name: &OsStr| is_landmark(name) || resembles_source(name);
        let mut children = tree.list(folder, is_notable)?;
        let is_here = children.iter().any(|child| is_notable(&child.name));
        children.retain(|child| {
            child.is_folder && !ROOT_MARKERS.iter().any(|name| child.name == *name)
        });

        let enter = |child: Child| {
            Ok((self.visit(tree, &folder.join(&child.name), child.content, depth + 1)?, child.name))
        };
        let visited: Result<Vec<_>, Error> = match children.len() {
            ..PARALLEL_FROM => children.into_iter().map(enter).collect(),
            _ => children.into_par_iter().map(enter).collect(),
        };
        let below: Vec<_> = visited?
            .into_iter()
            .filter(|(found, _)| found.count > 0)
            .map(|(found, name)| (name, found))
            .collect();
        let count =
            usize::from(is_here) + below.iter().map(|(_, found)| found.count).sum::<usize>();
        if count > MAX_CONTRACTS {
            return Err(Error::TooLarge(format!("more than {MAX_CONTRACTS} contracts")));
        }
        let found = Arc::new(Found { is_here, count, below });
        if let Some(id) = content {
            self.0.write().unwrap_or_else(PoisonError::into_inner).insert(id, found.clone());
        }
        Ok(found)
    }
}

impl Found {
    fn collect(&self, folder: &Path, out: &mut Vec<PathBuf>) {
        // What `.voice` holds is the contract of the folder above it.
        if self.is_here && !folder.ends_with(".voice") {
            out.push(folder.to_owned());
        }
        self.below.iter().for_each(|(name, found)| found.collect(&folder.join(name), out));
    }
}

pub(crate) fn is_landmark(name: &OsStr) -> bool {
    let first_part = |candidate: &&'static str| candidate.split('/').next();
    CANDIDATES.iter().filter_map(first_part).chain(ROOT_MARKERS).any(|landmark| name == landmark)
}

/// What to look for with [`files`].
#[derive(Clone, Copy)]
pub(super) struct Search {
    pub(super) wanted: fn(&OsStr) -> bool,
    pub(super) enters: fn(&OsStr) -> bool,
    pub(super) max_files: usize,
    pub(super) max_folders: usize,
}

impl Search {
    pub(super) const fn any(max_files: usize) -> Self {
        Self { wanted: |_| true, enters: |_| true, max_files, max_folders: 100_000 }
    }
}

/// Files below `folder`, the shallowest first.
pub(super) fn files(
    tree: &dyn SourceTree,
    folder: &Path,
    search: Search,
) -> Result<Vec<PathBuf>, TreeError> {
    Ok(search_files(tree, folder, search)?.0)
}

/// The same, and whether the search stayed within its bounds.
pub(super) fn search_files(
    tree: &dyn SourceTree,
    folder: &Path,
    search: Search,
) -> Result<(Vec<PathBuf>, bool), TreeError> {
    let mut files = Vec::new();
    let mut folders = Vec::from_iter(tree.is_folder(folder)?.then(|| folder.to_owned()));
    let mut next = 0;
    while let Some(folder) = folders.get(next).filter(|_| files.len() < search.max_files).cloned() {
        next += 1;
        let mut children = tree.list(&folder, search.wanted)?;
        children.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for child in children {
            if !child.is_folder {
                files.push(folder.join(child.name));
            } else if folders.len() < search.max_folders && (search.enters)(&child.name) {
                folders.push(folder.join(child.name));
            }
        }
    }
    let is_whole = files.len() < search.max_files && folders.len() < search.max_folders;
    files.truncate(search.max_files);
    Ok((files, is_whole))
}

/// A few files below `folder` that are named like a contract, for the message when discovery finds
/// none. It is a quick look, and gives up on folders that it cannot read.
pub fn stray_files(tree: &dyn SourceTree, folder: &Path) -> Vec<PathBuf> {
    look_alikes(tree, folder, 5)
}

/// The same, but up to `most` of them.
pub fn look_alikes(tree: &dyn SourceTree, folder: &Path, most: usize) -> Vec<PathBuf> {
    let search = Search {
        wanted: |name| {
            resembles_source(name) || name.to_string_lossy().to_lowercase().ends_with(".voice.md")
        },
        enters: |name| {
            ![".git", ".venv", "node_modules", "target"].iter().any(|skipped| name == *skipped)
        },
        max_files: most,
        max_folders: most.max(2_000),
    };
    files(tree, folder, search).unwrap_or_default()
}
