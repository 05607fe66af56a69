//! The contracts of one tree: those that a review of it would cover.

use std::path::Path;

use rayon::prelude::*;
use voicemd_core::{Contract, Hierarchy, SourceTree, TreeError};

use crate::Error;
use crate::gate::Policy;
use crate::report::name_of;
use crate::scope::{self, Subject};

/// A contract, and what it is called.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NamedContract {
    /// Its folder, `.` at the top; or its file, if review.yaml lists that under `paths`.
    pub name: String,
    /// The contract, valid or not.
    pub contract: Contract,
}

/// Every contract at or below a folder.
#[derive(Debug)]
#[non_exhaustive]
pub struct Inventory {
    /// Sorted by name.
    pub contracts: Vec<NamedContract>,
    /// The names of those that the tree's review.yaml ignores, which are not among them.
    pub ignored: Vec<String>,
}

impl Inventory {
    /// The contracts of `tree` at or below `start`. There may be none.
    pub fn of(tree: &dyn SourceTree, start: &Path) -> Result<Self, Error> {
        let hierarchy = Hierarchy::new(tree);
        let policy =
            Policy::read(&hierarchy)?.map_err(|error| Error::BadPolicy(Box::new(error)))?;
        let subjects = scope::below(&hierarchy, start, &policy)?;
        let name = |subject: &Subject| subject.names().head.map_or(String::new(), |it| name_of(it));
        let (ignored, kept): (Vec<_>, Vec<_>) =
            subjects.iter().partition(|subject| policy.ignores(&name(subject)));
        let resolve = |subject: &Subject| {
            let contract = subject.resolve_head(&hierarchy)?;
            Ok(contract.map(|contract| NamedContract { name: name(subject), contract }))
        };
        let resolved: Result<Vec<_>, TreeError> = kept.into_par_iter().map(resolve).collect();
        let mut contracts: Vec<_> = resolved?.into_iter().flatten().collect();
        contracts.sort_by(|a, b| a.name.cmp(&b.name));
        let mut ignored: Vec<_> = ignored.into_iter().map(name).collect();
        ignored.sort();
        Ok(Self { contracts, ignored })
    }
}
