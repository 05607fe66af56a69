//! Decides which contracts to compare, and which goes with which.

mod extras;
pub(crate) mod files;
pub(crate) mod folders;
mod moves;
mod pinned;
mod search;
mod survey;
pub(crate) mod view;

use std::path::{Path, PathBuf};

use voicemd_core::{Contract, Diagnostic, Hierarchy, TreeError};
use voicemd_git::CommitId;

pub use search::{look_alikes, stray_files};
pub(crate) use survey::is_landmark;

use crate::gate::Policy;
use crate::report::name_of;
use crate::{Error, Request};

/// The same thing on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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
pub(crate) type Views<'a> = Both<&'a view::View<'a>>;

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
    views: Views<'_>,
    request: &Request,
    policy: &Policy,
) -> Result<(Vec<Subject>, Vec<Diagnostic>), Error> {
    if views.any(|view| view.pinned.is_some()) {
        return pinned::subjects(views, request);
    }
    let trees = views.map(|view| &view.own);
    if !request.files.is_empty() {
        return Ok((vec![files::subject(trees, &request.files)?], Vec::new()));
    }
    let (mut subjects, warnings) = folders::subjects(trees, &request.start, policy)?;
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

/// The names of the contracts of one tree at or below `start`, ignored or not, sorted.
pub(crate) fn below(
    tree: &Hierarchy<'_>,
    start: &Path,
    policy: &Policy,
) -> Result<Vec<PathBuf>, Error> {
    let mut names = Vec::new();
    for folder in survey::Survey::default().folders(tree.tree(), start)? {
        names.extend(tree.is_contract(&folder)?.then_some(folder));
    }
    let extras = extras::subjects(Both { base: tree, head: tree }, &policy.paths, start)?;
    names.extend(extras.iter().filter_map(|it| it.names().head.cloned()));
    names.sort();
    Ok(names)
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

    /// Its name on each side. Where it is absent, the other side's.
    pub(crate) fn either_name(&self) -> Both<&Path> {
        match self {
            Self::Folder(folders) => {
                let either = folders.head.as_deref().or(folders.base.as_deref());
                folders.as_ref().map(|own| own.as_deref().or(either).unwrap_or(Path::new("")))
            }
            Self::Files(stacks) => stacks
                .as_ref()
                .map(|(files, _)| files.last().map_or(Path::new(""), PathBuf::as_path)),
        }
    }

    /// The pin at which each side reads it; none for a side that is not a channel.
    pub(crate) fn pins(&self, views: Views<'_>) -> Result<Both<Option<CommitId>>, TreeError> {
        views.zip(self.either_name()).try_map(|(view, name)| view.pin_for(name))
    }

    pub(crate) fn trees<'a>(&self, views: Views<'a>) -> Result<Trees<'a>, TreeError> {
        Ok(views.zip(self.pins(views)?).map(|(view, pin)| view.tree_at(pin)))
    }

    pub(crate) fn resolve(&self, trees: Trees<'_>) -> Result<Pair, TreeError> {
        let names = self.either_name().map(Path::to_owned);
        let resolved = match self {
            Self::Folder(_) => {
                trees.zip(names.as_ref()).try_map(|(tree, name)| tree.contract(name))?
            }
            Self::Files(stacks) => {
                trees.zip(stacks.as_ref()).try_map(|(tree, (files, has_last))| {
                    tree.explicit(&files[..files.len() - usize::from(!has_last)])
                })?
            }
        };
        let present = self.names().map(|name| name.is_some());
        Ok(Pair {
            names,
            would_inherit: resolved.base.clone().filter(|_| !present.base),
            contracts: resolved
                .zip(present)
                .map(|(contract, is_present)| contract.filter(|_| is_present)),
        })
    }
}
