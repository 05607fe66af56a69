//! Reads an edit to prose, and says whether it can be shown to loosen, to tighten or to be harmless.
//! What cannot be shown is unclear.
//!
//! It is deterministic, and knows a language only by its cue table.

// What a statement says.
mod bearing;
mod clauses;
mod frames;
mod index;
mod mood;
mod phrases;
mod prefixes;
mod sense;
mod text;
mod verdict;

// What a change to one says.
mod amounts;
mod forces;
mod hunks;
mod insertion;
mod paraphrase;
mod presence;
mod renaming;
mod replacement;
mod restraint;
mod rewording;
mod scopes;
mod spelling;
mod subjects;

// Which statements have changed.
mod judge;
mod pairing;

// What a statement does to a locked one.
mod objection;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use objection::{Objection, objections};
pub(crate) use text::Text;
pub(crate) use verdict::{Verdict, Way};

use crate::Both;
use text::Said;

/// Some lines of one of the texts that are compared, counted from 0.
#[derive(Clone, Debug)]
pub(crate) struct Spot {
    pub(crate) text: usize,
    pub(crate) lines: Range<u32>,
}

/// A statement that came, went, was reworded or has another scope.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// Where it stands on each side.
    pub(crate) spots: Both<Vec<Spot>>,
    /// For one that has only changed its scope: the frames that it has lost and gained.
    pub(crate) frames: Option<Both<Vec<Spot>>>,
    /// For the same: the innermost frame that it has lost.
    pub(crate) left: Option<String>,
    /// And the innermost that it has gained.
    pub(crate) entered: Option<String>,
    pub(crate) verdict: Verdict,
}

/// What a finding's verdict needs from the rest of the contract. A statement is named by its text's
/// number and its index there.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lookup {
    None,
    /// Whether the statement that went also stands elsewhere.
    Removed(usize, usize),
    /// The same for one whose words have turned up in new statements.
    Scattered(usize, usize),
    /// Whether the statement that came is on the subject of a rule.
    Added(usize, usize),
    /// The same for the new words of a description.
    Described(Both<(usize, usize)>),
    /// Whether it matters that the statement is in another text now.
    Carried(usize, usize),
}

/// The differences between the statements of some texts.
#[derive(Debug)]
pub(crate) struct Comparison {
    texts: Vec<Both<Arc<Text>>>,
    findings: Vec<(Finding, Lookup)>,
}

impl Comparison {
    /// Compares the two sides of each text, pairing statements across all of them. `is_edited` says
    /// which spots of each side a comparison of lines has found changed.
    pub(crate) fn new(
        texts: Vec<Both<Arc<Text>>>,
        is_edited: Both<&dyn Fn(&Spot) -> bool>,
    ) -> Self {
        Self { findings: judge::findings(&texts, is_edited), texts }
    }

    /// Whether any verdict depends on the rest of the contract.
    pub(crate) fn needs_the_rest(&self) -> bool {
        self.findings.iter().any(|(_, lookup)| *lookup != Lookup::None)
    }

    pub(crate) fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().map(|(finding, _)| finding)
    }

    /// The verdict on each finding, in a contract that is made of the texts in `told`.
    pub(crate) fn verdicts<'a>(
        &'a self,
        told: Both<&'a [Arc<Text>]>,
    ) -> impl Iterator<Item = Verdict> {
        let all = told.map(|texts| Vec::from_iter(texts.iter().map(Arc::as_ref)));
        self.findings.iter().map(move |(finding, lookup)| {
            let old = |text: usize, index| Said { text: &self.texts[text].base, index };
            let new = |text: usize, index| Said { text: &self.texts[text].head, index };
            let looked_up = match *lookup {
                Lookup::None => None,
                Lookup::Removed(text, index) => {
                    Some(presence::of_removed(old(text, index), &all.head))
                }
                Lookup::Scattered(text, index) => {
                    Some(presence::of_scattered(old(text, index), &all.head))
                }
                Lookup::Added(text, index) => Some(presence::of_added(new(text, index), &all.base)),
                Lookup::Described(Both { base, head }) => presence::of_new_words(
                    Both { base: old(base.0, base.1), head: new(head.0, head.1) },
                    &all.base,
                ),
                Lookup::Carried(text, index) => presence::of_carried(new(text, index), &all.head),
            };
            looked_up
                .filter(|verdict| verdict.way >= finding.verdict.way)
                .unwrap_or_else(|| finding.verdict.clone())
        })
    }
}
