//! Decides which contracts to compare, and which goes with which.

mod files;
mod folders;
mod survey;

use std::path::PathBuf;

use voicemd_core::{Contract, Diagnostic, Hierarchy, TreeError};

pub use survey::stray_files;

use crate::{Error, Request};

/// The same thing on each side.
#[derive(Clone, Copy, Debug, Default)]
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
#[derive(Debug)]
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
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    if request.files.is_empty() {
        folders::subjects(trees, &request.start)
    } else {
        Ok((vec![files::subject(trees, &request.files)?], Vec::new()))
    }
}

impl Subject {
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
