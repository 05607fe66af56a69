//! Finds the rule that a new statement is about. The prompt tells the model that later text wins, so new
//! text can undo a rule without touching it.

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;

use super::clauses::Force;
use super::text::{Said, Text};

/// A word that more of a text's rules have is the subject of none of them.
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
        let mut shared: HashMap<usize, usize> = HashMap::default();
        let lists = stems.iter().map(|stem| text.rules_about(stem));
        for index in lists.flat_map(|rules| rules.iter().take(MOST_RULES_FOR_A_WORD)) {
            *shared.entry(*index).or_default() += 1;
        }
        let mut shared = Vec::from_iter(shared);
        shared.sort_unstable();
        for (index, shared) in shared {
            let rule = Said { text, index };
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
