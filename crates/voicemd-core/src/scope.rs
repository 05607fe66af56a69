//! Which sections of some data still have to be checked.

use crate::{Map, Node};

/// Data to check, and how it differs from earlier data whose problems are already known.
///
/// A context shares most sections with its contract, and a contract with its parent. Each check
/// names the sections that it reads, and is skipped when all of them are shared.
pub(crate) struct Scope<'a> {
    pub(crate) data: &'a Map,
    /// The sections that are not shared with the earlier data.
    fresh: Vec<(&'a str, &'a Node)>,
    /// The keys that only the earlier data has; `None` if there is no earlier data.
    removed: Option<Vec<&'a str>>,
}

impl<'a> Scope<'a> {
    pub(crate) fn new(data: &'a Map, checked: Option<&'a Map>) -> Self {
        // Empty data passes as plain Markdown, which says nothing about its sections.
        let Some(checked) = checked.filter(|checked| !checked.is_empty()) else {
            return Self { data, fresh: data.iter().collect(), removed: None };
        };
        let (mut fresh, mut in_both) = (Vec::new(), 0);
        for (position, (key, new)) in data.entries().iter().enumerate() {
            // A merge keeps the order of keys, so most stand where they stood.
            let old = match checked.entries().get(position) {
                Some((old_key, old)) if old_key == key => Some(old),
                _ => checked.get(key),
            };
            in_both += usize::from(old.is_some());
            if old.is_none_or(|old| !new.is_shared_with(old)) {
                fresh.push((&**key, new));
            }
        }
        let mut removed = Vec::new();
        if in_both < checked.len() {
            removed
                .extend(checked.iter().map(|(key, _)| key).filter(|key| data.get(key).is_none()));
        }
        Self { data, fresh, removed: Some(removed) }
    }

    /// Whether all of the data has been checked already.
    pub(crate) fn is_checked(&self) -> bool {
        self.fresh.is_empty() && self.removed.as_ref().is_some_and(Vec::is_empty)
    }

    /// Whether the section `key`, or its absence, has yet to be checked.
    pub(crate) fn is_fresh(&self, key: &str) -> bool {
        self.fresh_section(key).is_some()
            || self.removed.as_ref().is_none_or(|removed| removed.contains(&key))
    }

    pub(crate) fn fresh_sections(&self) -> impl Iterator<Item = (&'a str, &'a Node)> {
        self.fresh.iter().copied()
    }

    pub(crate) fn fresh_map(&self, key: &str) -> Option<&'a Map> {
        self.fresh_section(key)?.as_map()
    }

    fn fresh_section(&self, key: &str) -> Option<&'a Node> {
        self.fresh_sections().find(|(name, _)| *name == key).map(|(_, node)| node)
    }
}
