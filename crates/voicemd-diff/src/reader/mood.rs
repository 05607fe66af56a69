//! Tells an order from a statement of fact, where no word such as "must" does.

use std::ops::Range;

use super::clauses::{Clause, Part, Position};
use crate::language::{Cues, ForcePlace, Language, Word};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mood {
    /// "Keep it short", "The assistant confirms the name", "Refunds are escalated".
    Order,
    /// "The shop opens at nine."
    Fact,
    /// It is read as a rule, and nothing about it is sure.
    Unknown,
}

const ACTS: Cues = Cues::of(&[Cues::CONDUCT, Cues::VERB]);
/// What a fact does not have.
const BINDS: Cues = Cues::of(&[Cues::CAP, Cues::FLOOR, Cues::META, Cues::TIPS]);
/// What a fact seldom has, unless some other word shows that it is one.
const MAY_BIND: Cues = Cues::of(&[
    Cues::CONDUCT,
    Cues::REFERS,
    Cues::SKIPS,
    Cues::ALL,
    Cues::ONLY,
    Cues::EXCEPTION,
    Cues::PROVISO,
]);
/// How many words from its start, or its end where the verb comes last, a clause has its subject and verb.
const HEAD_WORDS: usize = 3;

fn cues_of(words: &[&Word]) -> Cues {
    words.iter().map(|word| word.cues).collect()
}

pub(super) fn words_in<'a>(
    words: &'a [Word],
    positions: &[Position],
    is_wanted: fn(Part) -> bool,
) -> Vec<&'a Word> {
    words.iter().zip(positions).filter(|(_, at)| is_wanted(at.part)).map(|(word, _)| word).collect()
}

/// The mood of a clause.
pub(super) fn of(
    words: &[Word],
    positions: &[Position],
    language: &Language,
    expects_facts: bool,
) -> Mood {
    let telling = words_in(words, positions, |part| part != Part::Reason);
    let mut main = words_in(words, positions, |part| part == Part::Main);
    main.retain(|word| !word.cues.has(Cues::STOP));
    let is_lead = |word: &&&Word| {
        word.cues.has(Cues::PUNCTUATION | Cues::BUT | Cues::THUS | Cues::AND | Cues::HEDGE)
            && main.len() > 2
    };
    let main = &main[main.iter().take_while(is_lead).count()..];
    if main.iter().all(|word| word.cues.has(Cues::IS | Cues::FILLER)) {
        let is_in_brackets = words.first().is_some_and(|first| first.cues.has(Cues::OPEN));
        let is_reason =
            telling.len() < words.len() && !telling.iter().any(|word| word.cues.is_content());
        let is_fact = is_reason || is_in_brackets && positions[0].part == Part::Reason;
        return if is_fact { Mood::Fact } else { Mood::Unknown };
    }
    let by_shape = match language.force_place {
        ForcePlace::First => of_subject_and_verb(main[0], main),
        order => of_words(main, order),
    };

    let told = cues_of(&telling);
    let is_conditional = positions[0].part == Part::Condition && words[0].cues.has(Cues::CONDITION);
    let limits_a_rule = told.has(Cues::ONLY | Cues::EXCEPTION)
        && told.has(Cues::CONDUCT | Cues::PARTY | Cues::BACKWARD);
    let is_about_rules = is_conditional || limits_a_rule || told.has(Cues::META | Cues::TIPS);
    match by_shape {
        Mood::Order
            if !expects_facts
                || is_about_rules
                || has_verb_of_conduct(main, language.force_place) =>
        {
            Mood::Order
        }
        _ if is_about_rules => Mood::Unknown,
        _ if expects_facts => Mood::Fact,
        _ if told.has(BINDS) || is_general(main) => Mood::Unknown,
        _ => {
            let may_bind = told.has(MAY_BIND)
                || telling.iter().any(|word| word.is_quoted || word.text == "you");
            let is_about_others = cues_of(&main[..main.len().min(HEAD_WORDS)]).has(Cues::PARTY);
            let is_fact = match by_shape {
                Mood::Fact => !may_bind || told.has(Cues::STATE) || is_about_others,
                _ => {
                    !may_bind && cues_of(&main[1..]).has(Cues::STATE)
                        || main.iter().all(|word| word.cues.has(Cues::NAME))
                }
            };
            if is_fact { Mood::Fact } else { Mood::Unknown }
        }
    }
}

/// "A large refund is…" defines a word of the rules, and "everyone in arrears…" starts one.
fn is_general(main: &[&Word]) -> bool {
    let defines =
        matches!(&*main[0].text, "a" | "an") && main.iter().take(5).any(|word| word.text == "is");
    defines || main[0].cues.has(Cues::ALL)
}

fn has_verb_of_conduct(main: &[&Word], order: ForcePlace) -> bool {
    let head = match order {
        ForcePlace::Last => &main[main.len().saturating_sub(2 * HEAD_WORDS)..],
        _ => &main[..main.len().min(HEAD_WORDS + 1)],
    };
    let is_imperative = order != ForcePlace::Last
        && !main[0].cues.has(Cues::AGENT | Cues::OPENER | Cues::PREPOSITION);
    is_imperative || cues_of(head).has(Cues::CONDUCT | Cues::REFERS)
}

/// The mood that the words of a clause suggest, in whatever order they come.
fn of_words(main: &[&Word], order: ForcePlace) -> Mood {
    let (first, cues) = (main[0].cues, cues_of(main));
    let names_conduct = cues.has(Cues::CONDUCT);
    if first.has(ACTS) {
        Mood::Order
    } else if names_conduct && first.has(Cues::OPENER) && !cues.has(Cues::AGENT) {
        Mood::Unknown
    } else if names_conduct && (!first.has(Cues::PARTY) || order == ForcePlace::Last)
        || cues.has(Cues::AGENT) && !cues.has(Cues::IS | Cues::STATE)
    {
        Mood::Order
    } else if cues.has(Cues::STATE)
        || first.has(Cues::OPENER | Cues::NAME | Cues::NUMBER)
        || cues.has(Cues::IS) && !first.has(Cues::IS)
    {
        Mood::Fact
    } else {
        Mood::Unknown
    }
}

/// The same for English, whose order of words shows who does what.
fn of_subject_and_verb(first: &Word, main: &[&Word]) -> Mood {
    let is_inflected = |word: &Word| word.text.ends_with("ed") || word.has_added_s();
    let is_slight = |word: &&&Word| {
        word.cues.has(Cues::FILLER | Cues::FORCE | Cues::HEDGE | Cues::ALL)
            && !word.cues.has(Cues::IS)
    };
    let second =
        main[1..].iter().find(|word| !is_slight(word)).map(|word| word.cues).unwrap_or_default();
    let cues = cues_of(main);

    if first.cues.has(Cues::AGENT) || first.text == "it" {
        // "Our" and "your" start a subject of their own.
        let states =
            second.has(Cues::STATE | Cues::IS) || first.text == "your" && !second.has(ACTS);
        let says_how = if second.has(Cues::IS) {
            cues.has(Cues::CONDUCT)
        } else {
            cues.has(Cues::CONDUCT) && !second.has(Cues::STATE)
        };
        return if states && !says_how { Mood::Fact } else { Mood::Order };
    }
    let is_passive_later = main.windows(2).any(|pair| {
        pair[0].cues.has(Cues::IS)
            && pair[1].cues.has(Cues::CONDUCT | Cues::REFERS)
            && pair[1].text.ends_with("ed")
    });
    let takes_an_object = main.get(1).is_some_and(|next| {
        next.cues.has(Cues::OPENER | Cues::AGENT | Cues::ALL) && !next.cues.has(Cues::IS)
    });
    let is_stating =
        main.get(1).is_some_and(|next| next.cues.has(Cues::STATE) && is_inflected(next));
    let may_be_verb = first.cues.is_content()
        && !is_stating
        && !is_inflected(first)
        && !first.cues.has(Cues::PARTY | Cues::NAME);
    if first.text.ends_with("ing") && first.cues.has(ACTS) {
        return Mood::Unknown;
    }
    if first.text == "be"
        || first.text == "please"
        || may_be_verb && !second.has(Cues::IS) && (first.cues.has(ACTS) || takes_an_object)
    {
        return Mood::Order;
    }
    let is_verb = |pair: &[&Word]| {
        let (before, word) = (pair[0], pair[1]);
        word.cues.has(Cues::IS | Cues::MAY | Cues::STATE)
            || word.text == "would"
            || word.cues.is_content()
                && (before.cues.is_content() || before.cues.has(Cues::HEDGE | Cues::BACKWARD))
                && (is_inflected(before) || is_inflected(word) || before.text == "people")
    };
    let Some(verb) = main.windows(2).position(is_verb).map(|index| index + 1) else {
        return if first.cues.has(Cues::OPENER) && !cues.has(Cues::CONDUCT) {
            Mood::Fact
        } else {
            Mood::Unknown
        };
    };
    let (subject, predicate) = main.split_at(verb);
    // What customers do is a fact, and what is done with them, or with a reply, is a rule.
    let is_passive = predicate[0].cues.has(Cues::IS)
        && predicate
            .iter()
            .take(3)
            .any(|word| word.cues.has(Cues::CONDUCT | Cues::REFERS) && !word.text.ends_with("ing"));
    let is_past = matches!(&*predicate[0].text, "was" | "were" | "had");
    let is_about_others = cues_of(subject).has(Cues::PARTY) || predicate[0].cues.has(Cues::STATE);
    let names_conduct = cues_of(subject).has(Cues::CONDUCT)
        || cues_of(&predicate[..predicate.len().min(2)]).has(Cues::CONDUCT);
    let is_routed =
        predicate.iter().any(|word| word.cues.has(Cues::REFERS) && word.text.contains(' '));
    if is_passive || is_passive_later || is_routed {
        Mood::Order
    } else if names_conduct && !is_about_others && !is_past
        || may_be_verb && !predicate[0].cues.has(Cues::IS | Cues::STATE) && verb == 1
    {
        Mood::Unknown
    } else {
        Mood::Fact
    }
}

/// Where in a duty the case stands that it is for: as its subject, or as the object of a verb such as
/// "escalate".
pub(super) fn cases(words: &[Word], positions: &[Position], language: &Language) -> Range<usize> {
    let main = || (0..words.len()).filter(|index| positions[*index].part == Part::Main);
    let find = |cues| main().find(|index| words[*index].cues.has(cues));
    let Some(first) = main().find(|index| !words[*index].cues.has(Cues::PUNCTUATION | Cues::AND))
    else {
        return 0..0;
    };
    let opens_with_subject = language.force_place == ForcePlace::First
        && !words[first].cues.has(ACTS | Cues::AGENT | Cues::FORCE)
        && words[first].text != "it";
    match (find(Cues::DUTY | Cues::NEED | Cues::ADVICE | Cues::REFERS), find(Cues::REFERS)) {
        (Some(verb), _)
            if opens_with_subject && find(Cues::AGENT).is_none_or(|agent| agent > verb) =>
        {
            first..verb
        }
        (_, Some(verb)) if language.force_place != ForcePlace::Last => {
            let ends = |index: &usize| {
                words[*index].cues.has(Cues::TOWARDS | Cues::MEANS | Cues::CAP | Cues::UNIT)
            };
            verb + 1..(verb + 1..words.len()).find(ends).unwrap_or(words.len())
        }
        _ => 0..0,
    }
}

/// "Delivery may take a week" and "The shop is not open on Sundays" have cues, and bind no one.
pub(super) fn only_describes(clause: &Clause, main: &[&Word], mood: Mood) -> bool {
    // "Has never been" tells of the past.
    let is_past = main.iter().any(|word| word.text == "been");
    let is_about_others =
        main.iter().take(2).any(|word| word.cues.has(Cues::PARTY) || word.text == "they")
            && !cues_of(main).has(ACTS);
    let is_weak = clause.cues.without(Cues::MAY | Cues::NOT) == Cues::default()
        || clause.cues == Cues::BAN && (is_past || is_about_others);
    let starts_with_cue = main.first().is_some_and(|first| first.cues.has(Cues::FORCE));
    let cues = cues_of(main);
    is_weak
        && mood == Mood::Fact
        && !starts_with_cue
        && !cues.has(Cues::AGENT | Cues::CONDUCT)
        && !(cues.has(Cues::MAY) && is_said_of_the_agent(main))
}

/// Whether a "may" follows the agent, or has no subject, or leads to a passive.
pub(super) fn is_said_of_the_agent(main: &[&Word]) -> bool {
    let Some(may) = main.iter().position(|word| word.cues.has(Cues::MAY)) else { return false };
    let (before, after) = (&main[..may], &main[may + 1..]);
    let is_passive = matches!(after, [be, verb, ..] if be.cues.has(Cues::IS) && (verb.cues.has(ACTS) || verb.text.ends_with("ed")));
    cues_of(before).has(Cues::AGENT)
        || !before.iter().any(|word| {
            word.cues.is_content() || word.cues.has(Cues::BACKWARD) && word.text != "it"
        })
        || is_passive
        || after.is_empty()
}
