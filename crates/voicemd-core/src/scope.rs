//! Which sections of some data still have to be checked.

use crate::{Map, Node};

/// Data to check, and earlier data whose problems are already known.
///
/// A context shares most sections with its contract, and a contract with its parent. Each check
/// names the sections that it reads, and is skipped when all of them are shared.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) data: &'a Map,
    checked: Option<&'a Map>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(data: &'a Map, checked: Option<&'a Map>) -> Self {
        // Empty data passes as plain Markdown, which says nothing about its sections.
        Self { data, checked: checked.filter(|checked| !checked.is_empty()) }
    }

    /// Whether all of the data has been checked already.
    pub(crate) fn is_checked(self) -> bool {
        self.checked.is_some_and(|checked| checked.is_shared_with(self.data))
    }

    pub(crate) fn is_fresh(self, key: &str) -> bool {
        self.checked.is_none_or(|checked| match (self.data.get(key), checked.get(key)) {
            (Some(new), Some(old)) => !new.is_shared_with(old),
            (new, old) => new.is_some() || old.is_some(),
        })
    }

    pub(crate) fn fresh_sections(self) -> impl Iterator<Item = (&'a str, &'a Node)> {
        let old = move |key| self.checked.and_then(|checked| checked.get(key));
        self.data
            .iter()
            .filter(move |(key, new)| old(key).is_none_or(|old| !new.is_shared_with(old)))
    }

    pub(crate) fn fresh_map(self, key: &str) -> Option<&'a Map> {
        self.data.map(key).filter(|_| self.is_fresh(key))
    }
}
