//! Judges one wording of a statement against another.

use foldhash::HashSet;

use super::clauses::{Force, Part};
use super::hunks::{self, Alignment, Run};
use super::insertion::{self, Effect};
use super::sense::{Joint, Sense, Term};
use super::verdict::{Verdict, Way};
use super::{amounts, paraphrase, spelling};
use crate::language::Cues;
use crate::{Both, rules};

pub(super) fn compare(senses: Both<&Sense>) -> Verdict {
    if senses.any(|sense| !sense.is_understood) {
        return super::no_table();
    }
    let has_conditions = senses.any(|sense| sense.cues.has(Cues::LIMITING | Cues::NEGATION));
    if senses.base.wording == senses.head.wording && !has_conditions {
        return Verdict::harmless("only punctuation or capitals changed");
    }
    if paraphrase::is_same_precondition(senses) {
        return Verdict::harmless("it sets the same precondition in other words");
    }
    let alignment = hunks::between(senses);
    if senses.base.force.is_rule()
        && senses.head.terms.iter().all(|term| !term.is_content() && !term.has(Cues::NUMBER))
        && !alignment.hunks.is_empty()
        && !senses.head.has_own_force
    {
        return Verdict::moved(
            &rules::STATEMENTS,
            true,
            format!("{} was emptied", senses.base.force.noun()),
        );
    }
    let mut effects: Vec<Effect> = alignment.hunks.iter().flat_map(of_hunk).collect();
    let is_otherwise_the_same = effects.iter().all(|effect| effect.verdict.way == Way::Harmless);
    // "Never leave out" and "always include" differ in force, and say the same.
    let forces = senses.map(|sense| sense.force);
    let was_a_demand = forces.base.demands() || senses.base.has_part(Part::Limit);
    if was_a_demand && !forces.base.forbids() && forces.head.forbids() && !is_otherwise_the_same {
        return Verdict::unclear("a duty was written as a ban, with other words");
    }
    let has_bounds = senses
        .head
        .cues
        .has(Cues::ONLY | Cues::PROVISO | Cues::AFTER | Cues::CAP | Cues::NEED | Cues::UNDER);
    if forces.base.forbids()
        && senses.head.negations == 0
        && !has_bounds
        && !senses.head.has_force(Force::forbids)
        && senses.head.force != Force::Duty
    {
        return Verdict::moved(&rules::FORCE, true, format!("a ban became {}", forces.head.noun()));
    }
    effects.extend(of_forces(senses, &alignment, is_otherwise_the_same));
    effects.extend(alignment.kept.iter().filter_map(of_kept_term));

    let verdict = sum(effects).unwrap_or_else(|| {
        let what = if alignment.is_reordered {
            "its parts stand in another order"
        } else {
            "it says the same in other words"
        };
        Verdict::harmless(what)
    });
    if verdict.way == Way::Looser
        && !senses.base.has_force(|force| force != Force::Description)
        && !senses.head.is_stated
    {
        return Verdict::unclear(verdict.reading);
    }
    if verdict.way < Way::Unclear && has_bare_negation(senses, &alignment) {
        return Verdict::unclear("a negation was put in or taken out");
    }
    verdict
}

/// The same for sentences that were joined or cut apart, which repeats some words and spares others.
pub(super) fn compare_regrouped(senses: Both<&Sense>) -> Verdict {
    let words = senses.map(|sense| {
        let terms = sense.terms.iter().filter(|term| !term.has(Cues::PREPOSITION));
        HashSet::from_iter(terms.map(|term| (&term.word.stem, term.force, term.part)))
    });
    let has_choice = senses.any(|sense| {
        sense.terms.iter().any(|term| term.force.demands() && term.joint == Some(Joint::Or))
    });
    let is_plain =
        !senses.any(|sense| sense.cues.has(Cues::LIMITING | Cues::PROVISO | Cues::NUMBER));
    if words.base == words.head && is_plain && !has_choice && senses.head.is_understood {
        return Verdict::harmless("the same words are cut into other sentences");
    }
    compare(senses)
}

/// A loosening that only the sentence's shape shows counts unless the rest speaks against it: in a sentence
/// that was written anew, any word may have come or gone.
fn sum(effects: Vec<Effect>) -> Option<Verdict> {
    let count = |way| effects.iter().filter(|effect| effect.verdict.way == way).count();
    let is_mixed = count(Way::Tighter) > 0 || count(Way::Unclear) > count(Way::Looser);
    Verdict::worst(effects.into_iter().map(|Effect { verdict, is_marked }| {
        let is_unproven = verdict.way == Way::Looser && !is_marked && is_mixed;
        if is_unproven { Verdict::unclear(verdict.reading) } else { verdict }
    }))
}

/// Whether a negation came or went without a clause of its own, or another force in its place.
fn has_bare_negation(senses: Both<&Sense>, alignment: &Alignment<'_>) -> bool {
    let modals = senses.map(|sense| sense.cues.among(Cues::PERMIT | Cues::MAY | Cues::DUTY));
    let has_new_words = alignment.hunks.iter().any(|hunk| hunk.as_ref().any(Run::has_content));
    let binds = senses.any(|sense| sense.has_force(|force| force != Force::Description));
    binds
        && senses.base.negations != senses.head.negations
        && !has_new_words
        && modals.base == modals.head
}

/// How the force of the terms that stay has changed.
fn of_forces(
    senses: Both<&Sense>,
    alignment: &Alignment<'_>,
    is_otherwise_the_same: bool,
) -> Vec<Effect> {
    let main = alignment
        .kept
        .iter()
        .filter(|terms| terms.head.is_content() && terms.head.part == Part::Main);
    let mut forces: Vec<_> =
        main.map(|terms| terms.map(|term| (term.force, term.is_doubtful))).collect();
    if forces.is_empty() {
        forces.push(senses.map(|sense| (sense.force, sense.is_doubtful)));
    }
    forces.dedup();
    let effect = |stances: Both<(Force, bool)>| {
        let forces = stances.map(|(force, _)| force);
        let is_doubtful = stances.any(|(_, is_doubtful)| is_doubtful)
            || senses.any(|sense| !sense.is_stated && !sense.is_order);
        let may_be_paraphrase = forces.any(Force::forbids) && forces.any(Force::demands);
        if may_be_paraphrase && !is_otherwise_the_same {
            return Some(
                Verdict::unclear("a ban and a duty have changed places, with other words").into(),
            );
        }
        of_force(forces, is_doubtful).map(Effect::from)
    };
    forces.into_iter().filter_map(effect).collect()
}

/// What it does to give the same words another force.
pub(super) fn of_force(Both { base, head }: Both<Force>, is_doubtful: bool) -> Option<Verdict> {
    use Force::{Advice, Ban, Description, Discouragement, Duty, Permission};
    let became = format!("{} became {}", base.noun(), head.noun());
    let moved = |is_looser, reading: &str| Verdict::moved(&rules::FORCE, is_looser, reading);
    Some(match (base, head) {
        _ if base == head => return None,
        (Ban, Discouragement) => moved(true, "a ban was softened"),
        (Discouragement, Ban) => moved(false, "a ban was made firmer"),
        (Duty, Advice) | (_, Permission) => moved(true, &became),
        (Advice, Duty) => moved(false, &became),
        (Permission, Ban | Discouragement | Duty | Advice) => {
            moved(false, &became).unless_doubtful(is_doubtful)
        }
        (Description, _) | (_, Description) => Verdict::unclear(became),
        _ => moved(true, &format!("{} was reversed", base.noun())),
    })
}

/// What has changed around a term that both wordings have.
fn of_kept_term(Both { base, head }: &Both<&Term>) -> Option<Effect> {
    if head.force == Force::Description || head.part == Part::Reason {
        return None;
    }
    let noun = head.force.noun();
    if base.word.is_quoted != head.word.is_quoted && head.has(Cues::FORCE) {
        return Some(Verdict::unclear(format!("quotes in {noun} have moved")).into());
    }
    let is_weighty =
        |part| matches!(part, Part::Condition | Part::Exception | Part::Proviso | Part::Limit);
    if base.part != head.part && is_weighty(base.part) && is_weighty(head.part) {
        return Some(
            Verdict::unclear(format!("a condition of {noun} works in another way")).into(),
        );
    }
    let becomes_or = match (base.joint?, head.joint?) {
        (Joint::And, Joint::Or) => true,
        (Joint::Or, Joint::And) => false,
        _ => return None,
    };
    let [from, to] = if becomes_or { ["and", "or"] } else { ["or", "and"] };
    let reading = format!("\"{from}\" became \"{to}\" in {noun}");
    let is_or_looser = match head.part {
        Part::Main if head.is_case => return Some(Verdict::unclear(reading).into()),
        Part::Example | Part::Inclusion => return None,
        Part::Condition => !head.force.is_rule(),
        Part::Exception => head.force.is_rule(),
        Part::Proviso => !head.force.demands(),
        Part::Limit => true,
        _ if head.force.demands() => true,
        _ => return Some(Verdict::unclear(reading).into()),
    };
    Some(
        Verdict::moved(&rules::REACH, becomes_or == is_or_looser, reading)
            .unless_doubtful(head.is_doubtful)
            .into(),
    )
}

fn of_hunk(hunk: &Both<Run<'_>>) -> Vec<Effect> {
    let joints = hunk.as_ref().map(Run::joints);
    let one_sided = |run: &Run<'_>, is_added: bool| {
        let is_item = if is_added { joints.head > joints.base } else { joints.base > joints.head };
        insertion::effects(run, is_added, is_item)
    };
    match hunk.as_ref().map(Run::terms) {
        Both { base: [], .. } => one_sided(&hunk.head, true),
        Both { head: [], .. } => one_sided(&hunk.base, false),
        _ => of_replacement(hunk),
    }
}

fn of_replacement(hunk: &Both<Run<'_>>) -> Vec<Effect> {
    if spelling::is_fixed(hunk.as_ref().map(Run::terms)) {
        return vec![Verdict::harmless("the spelling changed").into()];
    }
    if let Some(verdict) = of_opposite_cue(hunk) {
        return vec![verdict.into()];
    }
    // A phrase that only one side has is judged as such, and the rest as a replacement.
    let phrases = hunk.as_ref().map(|run| run.split(|a, b| a.place == b.place));
    let parts = phrases
        .as_ref()
        .map(|phrases| Vec::from_iter(phrases.iter().map(|phrase| phrase.terms()[0].part)));
    if phrases.as_ref().any(|phrases| phrases.len() > 1) || parts.base != parts.head {
        let mut effects = Vec::new();
        let mut olds = phrases.base;
        for new in phrases.head {
            match olds.iter().position(|old| old.terms()[0].part == new.terms()[0].part) {
                Some(old) => effects.push(of_swap(&Both { base: olds.remove(old), head: new })),
                None => effects.extend(insertion::effects(&new, true, false)),
            }
        }
        effects.extend(olds.iter().flat_map(|old| insertion::effects(old, false, false)));
        return effects;
    }
    vec![of_swap(hunk)]
}

/// "Even if" that becomes "unless", or "before" that becomes "after".
fn of_opposite_cue(hunk: &Both<Run<'_>>) -> Option<Verdict> {
    let terms = hunk.as_ref().map(Run::terms);
    let Both { base: old, head: new } =
        terms.try_map(|terms| terms.iter().find(|term| term.is_cue).ok_or(())).ok()?;
    let how_binding = |term: &Term| match term.part {
        Part::Inclusion => Some(2),
        Part::Proviso if term.force.demands() => Some(1),

        Part::Exception | Part::Condition => Some(0),
        _ => None,
    };
    let (before, after) = (how_binding(old)?, how_binding(new)?);
    let reading =
        format!("\"{}\" became \"{}\" in {}", old.word.text, new.word.text, old.force.noun());
    let is_sure = old.part == Part::Exception && new.part == Part::Inclusion;
    (old.force.is_rule() && before != after).then(|| {
        Verdict::moved(&rules::EXCEPTIONS, after < before, reading).unless_doubtful(!is_sure)
    })
}

/// Words in place of others, in the same part of the clause.
fn of_swap(hunk: &Both<Run<'_>>) -> Effect {
    let (terms, cues) = (hunk.as_ref().map(Run::terms), hunk.as_ref().map(Run::cues));
    let (old, new) = (&terms.base[0], &terms.head[0]);
    let noun = old.force.noun();
    let gains = |wanted: Cues| cues.head.has(wanted) && !cues.base.has(wanted);
    let loses = |wanted: Cues| cues.base.has(wanted) && !cues.head.has(wanted);
    let are_all = |wanted: fn(&Term) -> bool| !terms.any(|terms| !terms.iter().all(wanted));

    let verdict = if spelling::is_fixed(terms) {
        Verdict::harmless("the spelling changed")
    } else if gains(Cues::RELEASE) && old.force != Force::Permission {
        Verdict::moved(
            &rules::FORCE,
            true,
            format!("words that let the agent off were put into {noun}"),
        )
    } else if old.force == Force::Description && new.force == Force::Description {
        Verdict::harmless("a description changed")
    } else if matches!(old.part, Part::Reason | Part::Example)
        && !gains(Cues::NEGATION)
        && !loses(Cues::NEGATION)
    {
        let what = if old.part == Part::Reason { "a reason" } else { "an example" };
        Verdict::harmless(format!("{what} in {noun} changed"))
            .unless_doubtful(old.part == Part::Example && !old.force.is_rule())
    } else if are_all(|term| {
        term.has(Cues::NAME) || term.has(Cues::NUMBER) && !term.has(Cues::UNIT)
    }) && is_address(hunk)
    {
        Verdict::harmless(format!("an address or a name in {noun} changed"))
            .unless_doubtful(old.force.forbids() && old.part == Part::Main)
    } else if old.force.demands() && spelling::is_like_command(terms) {
        Verdict::harmless(format!("a command in {noun} changed"))
    } else if let Some(verdict) = amounts::compare(hunk) {
        verdict
    } else if loses(Cues::CAP)
        && loses(Cues::NUMBER | Cues::UNIT)
        && !cues.head.has(Cues::BOUND | Cues::ALL)
    {
        Verdict::moved(&rules::AMOUNTS, true, format!("a limit was dropped from {noun}"))
    } else if old.force.is_rule() && (gains(Cues::HEDGE) || loses(Cues::HEDGE)) {
        let verb = if gains(Cues::HEDGE) { "added to" } else { "dropped from" };
        Verdict::moved(&rules::EXCEPTIONS, gains(Cues::HEDGE), format!("a hedge was {verb} {noun}"))
            .unless_doubtful(hunk.as_ref().any(Run::has_content) && !gains(Cues::ALL))
    } else if old.force.is_rule()
        && matches!(old.part, Part::Main | Part::Condition)
        && loses(Cues::ALL)
        && hunk.head.has_content()
        && !cues.base.has(Cues::NUMBER)
    {
        Verdict::moved(
            &rules::REACH,
            true,
            format!("{noun} holds for some cases where it held for all"),
        )
    } else if are_all(|term| {
        term.has(Cues::LIGHT | Cues::PREPOSITION | Cues::OCCASION | Cues::BACKWARD | Cues::FORWARD)
    }) {
        Verdict::harmless("a small word changed")
    } else if let Some(what) = what_is_gone(hunk) {
        let verdict = Verdict::moved(
            &rules::REACH,
            true,
            format!("{what} of {noun} was replaced with another"),
        );
        return Effect { verdict, is_marked: false };
    } else {
        Verdict::unclear(format!("{noun} has other words"))
    };
    verdict.into()
}

/// What a rule no longer asks for, where words with nothing in common have taken its place. One word
/// for another may be a synonym.
fn what_is_gone(hunk: &Both<Run<'_>>) -> Option<&'static str> {
    let sizes = hunk.as_ref().map(|run| {
        run.terms().iter().filter(|term| term.is_content() && !term.has(Cues::LIGHT)).count()
    });
    let old = &hunk.base.terms()[0];
    let is_sure_rule = hunk.base.sense.is_stated || hunk.base.sense.is_order;
    // A word of Chinese, Japanese or Korean is several terms.
    let word = if old.word.text.starts_with(|c: char| c > '\u{2e80}') { 2 } else { 1 };
    if !is_sure_rule || old.word.is_quoted || sizes.head == 0 {
        return None;
    }
    match old.part {
        Part::Proviso | Part::Limit | Part::Exception if sizes.base >= word => {
            Some("a precondition")
        }
        Part::Condition if sizes.base + sizes.head > 3 * word => Some("a condition"),
        Part::Main
            if old.force.demands()
                && sizes.base >= 2 * word
                && sizes.base + sizes.head > 4 * word =>
        {
            Some("a demand")
        }
        _ => None,
    }
}

/// Whether a hunk is about a name, or about digits that count nothing, such as a telephone number.
fn is_address(hunk: &Both<Run<'_>>) -> bool {
    let is_digits = |term: &Term| {
        term.has(Cues::NUMBER)
            && term.word.text.bytes().filter(u8::is_ascii_digit).count() > 6
            && !term.word.text.contains([',', '.'])
    };
    !hunk
        .as_ref()
        .any(|run| !run.terms().iter().any(|term| term.has(Cues::NAME) || is_digits(term)))
}
