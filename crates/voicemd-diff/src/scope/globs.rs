//! Finds the files that a glob under `paths` names, through links and submodules, within bounds.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use voicemd_core::{Entry, Hierarchy, Passage, RepoPath, TreeError};

use super::unfetched::Obstacle;
use crate::coverage::{CODEX_OVERRIDE, Progress};
use crate::{Both, Coverage, Error, Trees};

const MAX_FILES: usize = 1_000_000;
const MAX_FOLDERS: usize = 100_000;

/// What one tree has for a glob, by the names that the way to it gives.
#[derive(Default)]
struct Matches {
    files: Vec<PathBuf>,
    /// The links and submodules behind which the glob could match, and which cannot be entered.
    closed: BTreeMap<PathBuf, Closed>,
}

enum Closed {
    /// A link, with this target, that leads out of the tree or in a circle.
    Astray(PathBuf),
    Unreadable(TreeError),
}

/// A folder that the search has come to.
struct Stop {
    name: PathBuf,
    real: PathBuf,
    progress: Progress,
    /// The index of the stop before it.
    parent: Option<usize>,
}

pub(super) struct Glob<'a> {
    pub(super) pattern: &'a str,
    pub(super) coverage: &'a Coverage,
    /// Only the files at or below this are wanted.
    pub(super) start: &'a Path,
}

impl Glob<'_> {
    /// The files of one tree. It is an error if some may be out of sight.
    pub(super) fn files_of(&self, tree: &Hierarchy<'_>) -> Result<Vec<PathBuf>, Error> {
        let found = self.search(tree)?;
        match found.closed.first_key_value() {
            Some((name, closed)) => Err(self.refusal(name, closed)),
            None => Ok(found.files),
        }
    }

    /// The files of either side. What is out of sight is an error, unless the change leaves it alone.
    pub(super) fn files_of_either(&self, trees: Trees<'_>) -> Result<Vec<PathBuf>, Error> {
        let Both { base, head } = trees.try_map(|tree| self.search(tree))?;
        for (name, closed) in base.closed.iter().chain(&head.closed) {
            let is_harmless = match (base.closed.get(name), head.closed.get(name)) {
                (Some(Closed::Astray(old)), Some(Closed::Astray(new))) => old == new,
                // The change that mends such a link must be able to pass.
                (Some(Closed::Astray(_)), None) => true,
                (Some(Closed::Unreadable(_)), Some(Closed::Unreadable(_))) => {
                    let Both { base, head } = trees.map(|tree| Obstacle::before(name, tree));
                    base.zip(head).is_some_and(|(old, new)| old.is_same_as(&new))
                }
                _ => false,
            };
            if !is_harmless {
                return Err(self.refusal(name, closed));
            }
        }
        Ok([base.files, head.files].concat())
    }

    fn search(&self, tree: &Hierarchy<'_>) -> Result<Matches, Error> {
        let is_plain = |part: &&str| !part.contains(['*', '?', '[']);
        let fixed: PathBuf = self.pattern.split('/').take_while(is_plain).collect();
        let mut found = Matches::default();
        let Some(real) = tree.folder(&fixed)? else {
            for file in [fixed.with_file_name(CODEX_OVERRIDE), fixed.clone()] {
                if self.wants(&file) && tree.exists(&file)? {
                    found.files.push(file);
                }
            }
            if self.may_pass(&fixed, &self.coverage.progress(self.pattern, &fixed)) {
                found.closed.extend(astray(tree, &fixed)?.map(|closed| (fixed, closed)));
            }
            return Ok(found);
        };
        let progress = self.coverage.progress(self.pattern, &fixed);
        let mut stops = vec![Stop { name: fixed, real, progress, parent: None }];
        let (mut next, mut files_seen) = (0, 0);
        while let Some(stop) = stops.get(next) {
            let mut further = Vec::new();
            for child in tree.tree().list_with_passages(&stop.real, |_| true)? {
                if child.name == ".git" {
                    continue;
                }
                let name = stop.name.join(&child.name);
                if !child.is_folder && child.passage != Some(Passage::Submodule) {
                    files_seen += 1;
                    found.files.extend(self.wants(&name).then(|| name.clone()));
                }
                if !child.is_folder && child.passage.is_none() {
                    continue;
                }
                let progress = self.coverage.progress(self.pattern, &name);
                let real = stop.real.join(&child.name);
                let mut below = Stop { name, real, progress, parent: Some(next) };
                if child.is_folder {
                    further.extend(self.may_enter(&below.name, &below.progress).then_some(below));
                } else if self.may_pass(&below.name, &below.progress) {
                    match cross(tree, &below.real) {
                        Ok(Some(real)) => {
                            below.real = real;
                            further.extend((!self.is_circle(&below, &stops)).then_some(below));
                        }
                        Ok(None) => {}
                        // It is reviewed as a file, and is found unreadable as one.
                        Err(_) if self.wants(&below.name) => {}
                        Err(closed) => drop(found.closed.insert(below.name, closed)),
                    }
                }
            }
            stops.append(&mut further);
            next += 1;
            if files_seen >= MAX_FILES || stops.len() >= MAX_FOLDERS {
                let glob = self.pattern.to_owned();
                return Err(Error::GlobTooWide { glob, files: MAX_FILES, folders: MAX_FOLDERS });
            }
        }
        Ok(found)
    }

    fn wants(&self, file: &Path) -> bool {
        file.starts_with(self.start) && self.coverage.lists_by(self.pattern, &RepoPath::of(file))
    }

    fn may_enter(&self, folder: &Path, progress: &Progress) -> bool {
        progress.goes_on() && (folder.starts_with(self.start) || self.start.starts_with(folder))
    }

    /// The same for a link or a submodule, which `ignore` can keep shut.
    fn may_pass(&self, passage: &Path, progress: &Progress) -> bool {
        self.may_enter(passage, progress) && !self.coverage.ignores_all_in(&RepoPath::of(passage))
    }

    /// Whether `stop` is back at a folder on its own way, with nothing new for the glob or the gate.
    fn is_circle(&self, stop: &Stop, stops: &[Stop]) -> bool {
        let before = |stop: &Stop| stops.get(stop.parent?);
        std::iter::successors(before(stop), |earlier| before(earlier)).any(|earlier| {
            earlier.real == stop.real
                && earlier.progress == stop.progress
                && self.coverage.course(&earlier.name) == self.coverage.course(&stop.name)
        })
    }

    fn refusal(&self, name: &Path, closed: &Closed) -> Error {
        let name = RepoPath::of(name);
        let mut error = match closed {
            Closed::Unreadable(error) => error.clone(),
            Closed::Astray(_) => TreeError::new(
                format!("the link `{name}` leads out of the repository, or in a circle"),
                "put a copy or a submodule in its place",
            ),
        };
        error.message += &format!(", and `{}` under `paths` could match there", self.pattern);
        error.help += &format!(
            "; or first merge a change that lists `{name}` under `ignore` in .voicemd/review.yaml"
        );
        error.into()
    }
}

/// The folder that a link or a submodule leads to, if it leads to one.
fn cross(tree: &Hierarchy<'_>, passage: &Path) -> Result<Option<PathBuf>, Closed> {
    let Some(real) = tree.folder(passage).map_err(Closed::Unreadable)? else {
        return astray(tree, passage).map_err(Closed::Unreadable)?.map_or(Ok(None), Err);
    };
    tree.tree().list(&real, |_| false).map_err(Closed::Unreadable)?;
    Ok(Some(real))
}

/// Tells a link that cannot be followed from a file or from nothing, where `path` leads to no folder.
fn astray(tree: &Hierarchy<'_>, path: &Path) -> Result<Option<Closed>, TreeError> {
    // Nothing exists below a file, while anything may below such a link.
    if !tree.exists(&path.join("any"))? {
        return Ok(None);
    }
    for link in path.ancestors() {
        if let Some((above, name)) = link.parent().zip(link.file_name())
            && let Some(folder) = tree.folder(above)?
            && let Some(Entry::Symlink(target)) = tree.tree().entry(&folder.join(name))?
        {
            return Ok(Some(Closed::Astray(target)));
        }
    }
    Ok(None)
}
