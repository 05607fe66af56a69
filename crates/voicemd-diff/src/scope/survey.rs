//! Walks a tree for the folders that may hold a contract, within bounds.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;
use rayon::prelude::*;
use voicemd_core::{CANDIDATES, Child, ContentId, ROOT_MARKERS, SourceTree, resembles_source};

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

/// Whether an entry of this name can make its folder a contract.
pub fn is_landmark(name: &OsStr) -> bool {
    let first_part = |candidate: &&'static str| candidate.split('/').next();
    CANDIDATES.iter().filter_map(first_part).chain(ROOT_MARKERS).any(|landmark| name == landmark)
}
