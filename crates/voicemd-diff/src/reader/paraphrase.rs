//! Recognises one precondition in its several wordings. "Verify the name before a refund", "never refund
//! without verifying the name" and "refund only after verifying the name" are one rule.

use std::collections::BTreeSet;

use super::clauses::{Force, Part};
use super::sense::{Joint, Sense, Term};
use crate::Both;
use crate::language::Cues;

/// What may not be done, and what must come first.

struct Precondition<'a> {
    act: BTreeSet<&'a str>,
    requirement: BTreeSet<&'a str>,
}

pub(super) fn is_same_precondition(senses: Both<&Sense>) -> bool {
    let forms = senses.map(precondition);
    let Both { base: Some(old), head: Some(new) } = forms else { return false };
    // A word may change sides, as "animal" does in "for an animal we have seen" and "unless we have seen the animal".
    senses.base.negations != senses.head.negations
        && old.act.union(&old.requirement).eq(new.act.union(&new.requirement))
        && !old.act.is_disjoint(&new.act)
        && !old.requirement.is_disjoint(&new.requirement)
}

fn precondition(sense: &Sense) -> Option<Precondition<'_>> {
    let is_plain = |term: &Term| {
        term.place.0 == 0
            && !term.has(Cues::NEGATION | Cues::HEDGE | Cues::BOUND)
            && !matches!(term.part, Part::Condition | Part::Aside)
            && (term.joint != Some(Joint::Or) || term.part == Part::Main && term.force.forbids())
    };
    if !sense.terms.iter().all(is_plain) {
        return None;
    }
    let stems = |is_wanted: &dyn Fn(&Term) -> bool| {
        let terms = sense.terms.iter().filter(|term| {
            (term.is_content() || term.has(Cues::NUMBER | Cues::UNIT))
                && !term.has(Cues::LIGHT | Cues::PARTY)
                && !(term.has(Cues::VERB) && !term.has(Cues::CONDUCT))
        });
        BTreeSet::from_iter(terms.filter(|term| is_wanted(term)).map(|term| &*term.word.stem))
    };
    let of = |parts: &[Part]| stems(&|term| parts.contains(&term.part));
    let (act, requirement) = match sense.force {
        Force::Ban if !sense.has_part(Part::Limit) => {
            (of(&[Part::Main]), of(&[Part::Proviso, Part::Exception]))
        }
        Force::Duty | Force::Permission if sense.has_part(Part::Limit) => {
            (of(&[Part::Main]), of(&[Part::Limit]))
        }
        Force::Duty if sense.has_part(Part::Proviso) => (of(&[Part::Proviso]), of(&[Part::Main])),
        // "Refunds must be approved."
        Force::Duty if !sense.has_part(Part::Exception) => {
            (stems(&|term| term.is_case), stems(&|term| !term.is_case))
        }
        _ => return None,
    };
    (!act.is_empty() && !requirement.is_empty()).then_some(Precondition { act, requirement })
}
