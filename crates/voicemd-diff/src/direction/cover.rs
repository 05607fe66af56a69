//! Finds the items of one list that another list makes needless.

use std::cell::RefCell;

use aho_corasick::AhoCorasick;
use foldhash::{HashMap, HashSet};
use voicemd_core::{Linter, Map, Node, capability};

use crate::locks::is_normalized;

/// A list this short is searched for each item.
const SCAN_UP_TO: usize = 32;

/// When one text stands in for another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cover {
    /// It is a part of it, as a forbidden phrase is of a longer one.
    Part,
    /// It has all of it, as a required phrase has a shorter one.
    Whole,
    /// They differ only in case.
    SameWord,
    /// They name one capability.
    SameCapability,
}

/// Two lists, by their addresses, and how they are compared.
type Question = ([*const Node; 2], Cover);

/// For each pair of long lists in one context, what is covered; found in one pass over both.
#[derive(Default)]
pub(crate) struct Covers {
    lists: RefCell<HashMap<Question, HashSet<String>>>,
    /// By the address of each side's data.
    linters: RefCell<HashMap<*const Map, Linter>>,
}

impl Covers {
    /// Whether `data` matches as a person reads, and then finds one of its phrases in `phrase`.
    pub(super) fn forbids_as_read(&self, data: &Map, phrase: &str) -> bool {
        is_normalized(data)
            && self
                .linters
                .borrow_mut()
                .entry(data)
                .or_insert_with(|| Linter::new(data))
                .forbids(phrase)
    }

    /// Whether any text of `other` covers `item`, which is one of `own`.
    pub(super) fn has(&self, item: &str, own: &[Node], other: &[Node], cover: Cover) -> bool {
        let scan = |item: &str| texts(other).any(|text| cover.holds(text, item));
        if other.len() <= SCAN_UP_TO {
            return scan(item);
        }
        let all = || {
            let items: Vec<_> = texts(own).collect();
            let covered = cover.among(&items, other);
            let covered = covered.unwrap_or_else(|| items.iter().copied().map(scan).collect());
            let covered = items.iter().zip(covered).filter(|(_, is_covered)| *is_covered);
            covered.map(|(item, _)| (*item).to_owned()).collect()
        };
        let question = ([own.as_ptr(), other.as_ptr()], cover);
        self.lists.borrow_mut().entry(question).or_insert_with(all).contains(item)
    }
}

impl Cover {
    fn holds(self, text: &str, item: &str) -> bool {
        match self {
            Self::Part => is_part_of(text, item),
            Self::Whole => is_part_of(item, text),
            Self::SameWord | Self::SameCapability => self.name(text) == self.name(item),
        }
    }

    /// For each of `items`, whether `other` covers it; unless they are too long for an automaton.
    fn among(self, items: &[&str], other: &[Node]) -> Option<Vec<bool>> {
        let mut builder = AhoCorasick::builder();
        builder.ascii_case_insensitive(true);
        Some(match self {
            Self::Part => {
                let parts = builder.build(texts(other)).ok()?;
                items.iter().map(|item| parts.is_match(item)).collect()
            }
            Self::Whole => {
                let (parts, mut covered) = (builder.build(items).ok()?, vec![false; items.len()]);
                for found in texts(other).flat_map(|text| parts.find_overlapping_iter(text)) {
                    covered[found.pattern().as_usize()] = true;
                }
                covered
            }
            Self::SameWord | Self::SameCapability => {
                let names: HashSet<_> = texts(other).map(|text| self.name(text)).collect();
                items.iter().map(|item| names.contains(&self.name(item))).collect()
            }
        })
    }

    /// What texts that are the same have in common.
    fn name(self, text: &str) -> String {
        match self {
            Self::SameCapability if text.is_ascii() => capability(text),
            // A capability's name keeps only ASCII, so in another script all would be the same one.
            Self::SameCapability => text.to_owned(),
            _ => text.to_ascii_lowercase(),
        }
    }
}

fn texts(items: &[Node]) -> impl Iterator<Item = &str> {
    items.iter().filter_map(|item| item.as_text())
}

fn is_part_of(part: &str, whole: &str) -> bool {
    /// Beyond this, lowering both costs less than trying each offset.
    const SHORT: usize = 256;
    if whole.len() > SHORT {
        return whole.to_ascii_lowercase().contains(&part.to_ascii_lowercase());
    }
    let mut windows = whole.as_bytes().windows(part.len().max(1));
    part.is_empty() || windows.any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}
