//! Finds the rule that a new statement is about. The prompt tells the model that later text wins, so new
//! text can undo a rule without touching it.

use std::collections::BTreeSet;

use foldhash::HashSet;
use smol_str::SmolStr;

use super::clauses::Force;
use super::text::{Said, Text};

/// A word leads to no more of a text's rules than this, which keeps the search linear. A later rule is
/// found by its rarer words.
const MOST_RULES_FOR_A_WORD: usize = 64;

/// A rule, and how much a statement has in common with it.
#[derive(Clone, Copy)]
pub(super) struct Kin<'a> {
    pub(super) rule: Said<'a>,
    /// How many subject words the two share.
    pub(super) shared: usize,
    /// That number in percent of each one's subject words, on average.
    pub(super) percent: usize,
}

/// The rules in `texts` that share words with `stems` and have a `wanted` force, the closest first.
pub(super) fn kin<'a>(
    stems: &HashSet<&SmolStr>,
    texts: impl Iterator<Item = &'a Text>,
    is_wanted: impl Fn(Force) -> bool,
) -> Vec<Kin<'a>> {
    let mut found = Vec::new();
    for text in texts {
        let lists = stems.iter().map(|stem| text.rules_about(stem));
        let candidates: BTreeSet<_> =
            lists.clone().flat_map(|rules| rules.iter().take(MOST_RULES_FOR_A_WORD)).collect();
        for index in candidates {
            let rule = Said { text, index: *index };
            let shared = lists.clone().filter(|rules| rules.binary_search(index).is_ok()).count();
            if rule.sense().has_force(&is_wanted) {
                let percent =
                    50 * shared / stems.len() + 50 * shared / rule.sense().subjects().count();
                found.push(Kin { rule, shared, percent });
            }
        }
    }
    found.sort_by_key(|kin| std::cmp::Reverse(kin.shared * kin.percent));
    found
}
