//! Finds the rule that a new statement is about. The prompt tells the model that later text wins, so new
//! text can undo a rule without touching it.

use foldhash::HashSet;
use smol_str::SmolStr;

use super::clauses::Force;
use super::text::{Said, Text};
use crate::language::Language;

/// A word leads to no more of a text's statements than this, which keeps the search linear. A later rule is
/// found by its rarer words.
const MOST_FOR_A_WORD: usize = 128;
/// A statement with no more subject words than this is short.
pub(super) const FEW_SUBJECTS: usize = 4;
/// A rule of fewer bytes may have only one subject word.
const SHORT_RULE: usize = 40;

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
    language: &Language,
    texts: impl Iterator<Item = &'a Text>,
    is_wanted: impl Fn(Force) -> bool,
) -> Vec<Kin<'a>> {
    let mut found = Vec::new();
    for rule in texts.flat_map(|text| candidates(stems, language, text)) {
        let sense = rule.sense();
        let shared = stems.iter().filter(|stem| sense.subjects().any(|own| own == **stem)).count();
        if shared > 0 && sense.has_force(&is_wanted) && !rule.is_dead() {
            let percent = 50 * shared / stems.len() + 50 * shared / sense.subjects().count();
            found.push(Kin { rule, shared, percent });
        }
    }
    found.sort_by_key(|kin| std::cmp::Reverse(kin.shared * kin.percent));
    found
}

/// The statements that may have two of the words, or one where that could be a whole subject.
fn candidates<'a>(stems: &HashSet<&SmolStr>, language: &Language, text: &'a Text) -> Vec<Said<'a>> {
    let mut hits = Vec::new();
    for (number, stem) in stems.iter().enumerate() {
        let with_it = language.forms(stem).flat_map(|form| text.index().with(form));
        hits.extend(with_it.take(MOST_FOR_A_WORD).map(|index| (index, number)));
    }
    hits.sort_unstable();
    hits.dedup();
    let candidate = |hits: &[(usize, usize)]| {
        let said = Said { text, index: hits[0].0 };
        let is_enough =
            hits.len() > 1 || stems.len() <= FEW_SUBJECTS || said.key.len() < SHORT_RULE;
        (is_enough && !said.is_name()).then_some(said)
    };
    hits.chunk_by(|a, b| a.0 == b.0).filter_map(candidate).collect()
}
