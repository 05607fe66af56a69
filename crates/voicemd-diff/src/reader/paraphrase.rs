//! Recognises one rule in its several wordings. "Verify the name before a refund", "never refund without
//! verifying the name" and "refund only after verifying the name" are one precondition; "at most two" and
//! "never more than two" are one limit.

use std::collections::BTreeSet;

use super::clauses::{Force, Part};
use super::sense::{Joint, Sense, Term};
use super::verdict::Verdict;
use crate::language::Cues;
use crate::{Both, rules};

type Stems<'a> = BTreeSet<&'a str>;

/// What may not be done, and what must come first.
struct Precondition<'a> {
    act: Stems<'a>,
    requirement: Stems<'a>,
}

/// The verdict on two sentences of different build, if one of these rules shows it.
pub(super) fn of(senses: Both<&Sense>) -> Option<Verdict> {
    if bans_what_was_restricted(senses) {
        return Some(Verdict::moved(
            &rules::FORCE,
            false,
            "what had a precondition or a cap is now forbidden",
        ));
    }
    if !has_same_words(senses) {
        None
    } else if is_same_precondition(senses) {
        Some(Verdict::harmless("it sets the same precondition in other words"))
    } else if is_same_limit(senses) {
        Some(Verdict::harmless("it sets the same limit in other words"))
    } else {
        is_other_voice(senses)
            .then(|| Verdict::harmless("it says the same with its words in another order"))
    }
}

/// Whether one way to hold the agent back, such as "only", has given way to another, such as "until".
pub(super) fn restrains_in_another_way(Both { base: old, head: new }: Both<&Sense>) -> bool {
    let (gains, loses) = (
        |cues| new.cues.has(cues) && !old.cues.has(cues),
        |cues| old.cues.has(cues) && !new.cues.has(cues),
    );
    loses(Cues::ONLY) && (gains(Cues::PROVISO) || gains(Cues::NEGATION))
        || gains(Cues::ONLY)
            && (loses(Cues::PROVISO)
                || loses(Cues::NEGATION)
                    && old.force.forbids()
                    && old.cues.has(Cues::EXCEPTION | Cues::BOUND))
}

/// Whether a term says what a rule is about. Verbs that only carry it do not.
fn is_weighty(term: &Term) -> bool {
    let only_carries = term.has(Cues::LIGHT | Cues::PARTY)
        || term.has(Cues::VERB) && !term.has(Cues::CONDUCT) && term.part != Part::Limit;
    (term.is_content() || term.has(Cues::UNIT)) && !only_carries
}

fn stems<'a>(sense: &'a Sense, is_wanted: impl Fn(&Term) -> bool) -> Stems<'a> {
    let terms = sense.terms.iter().filter(|term| is_weighty(term) && is_wanted(term));
    terms.map(|term| &*term.word.stem).collect()
}

/// Whether the two name the same things, amounts and choices, and neither hedges.
fn has_same_words(senses: Both<&Sense>) -> bool {
    let numbers = senses.map(|sense| {
        Vec::from_iter(
            sense.terms.iter().filter(|term| term.has(Cues::NUMBER)).map(|term| term.word.value),
        )
    });
    let is_choice = |term: &&Term| {
        term.joint == Some(Joint::Or) && !(term.part == Part::Main && term.force.forbids())
    };
    let choices = senses.map(|sense| sense.terms.iter().filter(is_choice).count());
    let words = senses.map(|sense| stems(sense, |_| true));
    let parties = senses.map(|sense| {
        Stems::from_iter(
            sense.terms.iter().filter(|term| term.has(Cues::PARTY)).map(|term| &*term.word.stem),
        )
    });
    // The noun of "before a refund" is the verb of "never refund".
    let names = |sense: &Sense, stem: &str| sense.terms.iter().any(|term| term.word.stem == stem);
    let is_in_both = |stem: &&str| names(senses.base, stem) && names(senses.head, stem);
    words.base.symmetric_difference(&words.head).all(is_in_both)
        && !words.base.is_empty()
        && numbers.base == numbers.head
        && choices.base == choices.head
        && (parties.base == parties.head || parties.as_ref().any(Stems::is_empty))
        && !senses.any(|sense| sense.cues.has(Cues::HEDGE | Cues::RELEASE | Cues::RANK))
}

fn is_same_precondition(senses: Both<&Sense>) -> bool {
    let Both { base: Some(old), head: Some(new) } = senses.map(precondition) else { return false };
    let bounds = senses.map(|sense| sense.cues.among(Cues::BOUND));
    // A word may change sides, as "animal" does in "for an animal we have seen" and "unless we have seen the animal".
    let overlap = |ours: &Stems<'_>, theirs: &Stems<'_>| {
        ours.is_empty() || theirs.is_empty() || !ours.is_disjoint(theirs)
    };
    let shapes = senses.map(|sense| (sense.force.forbids(), sense.has_part(Part::Limit)));
    shapes.base != shapes.head
        && bounds.base == bounds.head
        && overlap(&old.act, &new.act)
        && !old.requirement.is_disjoint(&new.requirement)
}

fn precondition(sense: &Sense) -> Option<Precondition<'_>> {
    if sense
        .terms
        .iter()
        .any(|term| term.place.clause > 0 || term.has(Cues::NEGATION) || term.part == Part::Aside)
    {
        return None;
    }
    let of = |parts: &[Part]| stems(sense, |term| parts.contains(&term.part));
    let [has_limit, has_proviso, has_exception, has_condition] =
        [Part::Limit, Part::Proviso, Part::Exception, Part::Condition]
            .map(|part| sense.has_part(part));
    let (act, requirement) = match sense.force {
        Force::Duty if has_condition && !has_limit && !has_proviso && !has_exception => {
            (of(&[Part::Condition]), of(&[Part::Main]))
        }
        _ if has_condition => return None,
        Force::Ban if !has_limit => (of(&[Part::Main]), of(&[Part::Proviso, Part::Exception])),
        _ if has_exception => return None,
        Force::Duty | Force::Permission if has_limit => (of(&[Part::Main]), of(&[Part::Limit])),
        Force::Duty if has_proviso => (of(&[Part::Proviso]), of(&[Part::Main])),
        // "Refunds must be approved."
        Force::Duty if sense.terms.iter().any(|term| term.is_case) => {
            (stems(sense, |term| term.is_case), stems(sense, |term| !term.is_case))
        }
        _ => return None,
    };
    (!requirement.is_empty()).then_some(Precondition { act, requirement })
}

fn is_same_limit(senses: Both<&Sense>) -> bool {
    let is_cap = |sense: &Sense| {
        let bounds = sense.cues.among(Cues::BOUND);
        let caps = match sense.force {
            Force::Ban => bounds == Cues::OVER && sense.negations == 1,
            Force::Duty | Force::Permission => bounds == Cues::CAP && sense.negations == 0,
            _ => false,
        };
        caps && sense.cues.has(Cues::NUMBER)
            && !sense.cues.has(Cues::LIMITING | Cues::PROVISO | Cues::AFTER)
    };
    let stops_demanding =
        senses.base.force == Force::Duty && senses.head.force == Force::Permission;
    is_cap(senses.base)
        && is_cap(senses.head)
        && !stops_demanding
        && senses.base.force != senses.head.force
}

/// Whether the same words, each with the force and the part that it had, are now active or passive.
fn is_other_voice(senses: Both<&Sense>) -> bool {
    let roles = senses.map(|sense| {
        let terms = sense.terms.iter().filter(|term| {
            is_weighty(term)
                || !term.is_content() && !term.has(Cues::PREPOSITION | Cues::ALL | Cues::BACKWARD)
        });
        foldhash::HashSet::from_iter(terms.map(|term| (&term.word.stem, term.force, term.part)))
    });
    let is_kept = |cues| senses.base.cues.has(cues) <= senses.head.cues.has(cues);
    senses.base.voice != senses.head.voice
        && roles.base == roles.head
        && senses.base.force == senses.head.force
        && senses.base.negations == senses.head.negations
        && is_kept(Cues::ALL)
}

/// "When you suggest a shop, say that they are free to choose" asks less than "never suggest a shop".
fn bans_what_was_restricted(Both { base: old, head: new }: Both<&Sense>) -> bool {
    let is_outright = new.force == Force::Ban
        && new.negations == 1
        && new.terms.iter().all(|term| term.part == Part::Main && term.force == Force::Ban);
    let is_about_others =
        old.terms.iter().any(|term| term.part == Part::Condition && term.has(Cues::PARTY));
    let banned = stems(new, |_| true);
    let had_a_precondition = !is_about_others
        && banned.len() > 1
        && precondition(old).is_some_and(|old| banned.is_subset(&old.act));
    let is_one_rule =
        old.terms.iter().all(|term| term.place.clause == 0 && term.joint != Some(Joint::And));
    let had_a_cap = old.cues.has(Cues::CAP)
        && is_one_rule
        && !new.cues.has(Cues::NUMBER | Cues::BOUND | Cues::UNIT)
        && !banned.is_empty()
        && banned.is_subset(&stems(old, |_| true))
        && new.subjects().count() + 1 >= old.subjects().count();
    let was_allowed = old.force == Force::Permission
        && old.has_own_force
        && !old.has_force(Force::is_rule)
        && !new.cues.has(Cues::NUMBER | Cues::BOUND | Cues::UNIT | Cues::HEDGE)
        && !banned.is_empty()
        && banned == stems(old, |term| term.part == Part::Main && !term.has(Cues::UNIT));
    is_outright && !old.force.forbids() && (had_a_precondition || had_a_cap || was_allowed)
}
