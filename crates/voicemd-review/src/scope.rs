//! Decides which contracts to compare, and which goes with which.

mod extras;
pub(crate) mod files;
pub(crate) mod folders;
mod survey;

use std::path::{Path, PathBuf};

use voicemd_core::{Contract, Diagnostic, Hierarchy, TreeError};

pub use survey::stray_files;

use crate::gate::Policy;
use crate::report::name_of;
use crate::{Error, Request};

/// The same thing on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Both<T> {
    pub(crate) base: T,
    pub(crate) head: T,
}

impl<T> Both<T> {
    pub(crate) fn as_ref(&self) -> Both<&T> {
        Both { base: &self.base, head: &self.head }
    }

    pub(crate) fn map<U>(self, mut each: impl FnMut(T) -> U) -> Both<U> {
        Both { base: each(self.base), head: each(self.head) }
    }

    pub(crate) fn try_map<U, E>(
        self,
        mut each: impl FnMut(T) -> Result<U, E>,
    ) -> Result<Both<U>, E> {
        Ok(Both { base: each(self.base)?, head: each(self.head)? })
    }

    pub(crate) fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { base: (self.base, other.base), head: (self.head, other.head) }
    }

    pub(crate) fn any(self, mut holds: impl FnMut(T) -> bool) -> bool {
        holds(self.base) || holds(self.head)
    }

    pub(crate) fn each(self) -> [T; 2] {
        [self.base, self.head]
    }
}

pub(crate) type Trees<'a> = Both<&'a Hierarchy<'a>>;

/// One contract to compare, as each side names it. A side has no name where it is absent.
#[derive(Debug, PartialEq)]
pub(crate) enum Subject {
    Folder(Both<Option<PathBuf>>),
    /// Files to stack, and whether that side has the last of them.
    Files(Both<(Vec<PathBuf>, bool)>),
}

/// A subject, resolved.
pub(crate) struct Pair {
    /// The path that names it on each side. Where it is absent, the other side's.
    pub(crate) names: Both<PathBuf>,
    pub(crate) contracts: Both<Option<Contract>>,
    /// What it would have had at the base, if it is absent there.
    pub(crate) would_inherit: Option<Contract>,
}

/// The subjects of a request, sorted by name, and warnings about the search for them.
pub(crate) fn subjects(
    trees: Trees<'_>,
    request: &Request,
    policy: &Policy,
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    if !request.files.is_empty() {
        return Ok((vec![files::subject(trees, &request.files)?], Vec::new()));
    }
    let (mut subjects, warnings) = folders::subjects(trees, &request.start)?;
    subjects.extend(extras::subjects(trees, &policy.paths, &request.start)?);
    if subjects.is_empty() {
        let strays = stray_files(trees.head.tree(), Path::new(""));
        return Err(Error::NoContract { start: request.start.clone(), strays });
    }
    subjects.retain(|subject| {
        subject.names().any(|name| name.is_some_and(|name| !policy.ignores(&name_of(name))))
    });
    subjects.iter_mut().for_each(|subject| subject.end_unless(|name| !policy.ignores(name)));
    Ok((subjects, warnings))
}

/// The contracts of one tree at or below `start`, ignored or not.
pub(crate) fn below(
    tree: &Hierarchy<'_>,
    start: &Path,
    policy: &Policy,
) -> Result<Vec<Subject>, Error> {
    let mut subjects = Vec::new();
    for folder in survey::Survey::default().folders(tree.tree(), start)? {
        if tree.is_contract(&folder)? {
            subjects.push(Subject::Folder(Both { base: None, head: Some(folder) }));
        }
    }
    subjects.extend(extras::subjects(Both { base: tree, head: tree }, &policy.paths, start)?);
    Ok(subjects)
}

impl Subject {
    /// Its name on each side that has it.
    pub(crate) fn names(&self) -> Both<Option<&PathBuf>> {
        match self {
            Self::Folder(folders) => folders.as_ref().map(Option::as_ref),
            Self::Files(stacks) => {
                stacks.as_ref().map(|(files, has_last)| files.last().filter(|_| *has_last))
            }
        }
    }

    /// Makes a move to a name that will not be reviewed a removal: it must not pass as no change.
    fn end_unless(&mut self, is_reviewed: impl Fn(&str) -> bool) {
        if self.names().head.is_none_or(|name| is_reviewed(&name_of(name))) {
            return;
        }
        match self {
            Self::Folder(folders) => folders.head = None,
            Self::Files(stacks) => stacks.head = (stacks.base.0.clone(), false),
        }
    }

    /// Its contract at the head, if it has one there.
    pub(crate) fn resolve_head(&self, tree: &Hierarchy<'_>) -> Result<Option<Contract>, TreeError> {
        match self {
            Self::Folder(Both { head: Some(folder), .. }) => tree.contract(folder),
            Self::Files(Both { head: (files, true), .. }) => tree.explicit(files),
            _ => Ok(None),
        }
    }

    pub(crate) fn resolve(&self, trees: Trees<'_>) -> Result<Pair, TreeError> {
        let (names, present, resolved) = match self {
            Self::Folder(folders) => {
                let either = folders.head.as_ref().or(folders.base.as_ref());
                let names = folders
                    .as_ref()
                    .map(|own| own.as_ref().or(either).cloned().unwrap_or_default());
                let resolved =
                    trees.zip(names.as_ref()).try_map(|(tree, name)| tree.contract(name))?;
                (names, folders.as_ref().map(Option::is_some), resolved)
            }
            Self::Files(stacks) => {
                let names =
                    stacks.as_ref().map(|(files, _)| files.last().cloned().unwrap_or_default());
                let resolved =
                    trees.zip(stacks.as_ref()).try_map(|(tree, (files, has_last))| {
                        tree.explicit(&files[..files.len() - usize::from(!has_last)])
                    })?;
                (names, stacks.as_ref().map(|(_, has_last)| *has_last), resolved)
            }
        };
        Ok(Pair {
            names,
            would_inherit: resolved.base.clone().filter(|_| !present.base),
            contracts: resolved
                .zip(present)
                .map(|(contract, is_present)| contract.filter(|_| is_present)),
        })
    }
}
