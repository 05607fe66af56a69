//! Decides a clause's force, from its cues, its frames and its mood.

use std::ops::Range;

use super::clauses::{Clause, Force, Part, Position};
use super::mood::{self, Mood};
use crate::language::{Cues, Language, Word};

/// What a frame makes of the statements under it that have no force of their own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stance {
    pub(super) force: Force,
    /// `Condition` under "Escalate when:".
    pub(super) part: Part,
    /// Whether the frame may mean something else.
    pub(super) is_doubtful: bool,
    /// Whether the statement is a sentence of a paragraph under a heading, or a later sentence of an item.
    pub(super) is_far: bool,
}

/// Where a statement stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Surroundings {
    pub(super) stance: Option<Stance>,
    /// Whether it is in the introduction, or under a heading such as "About us".
    pub(super) expects_facts: bool,
}

/// What gives a clause its force.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Cue,
    Frame,
    Mood,
    /// Nothing does. In doubt it is a duty.
    Guess,
}

pub(super) struct Bearing {
    pub(super) force: Force,
    pub(super) basis: Basis,
    /// What its main words are to its frame: a condition under "Escalate when:".
    pub(super) part: Part,
    pub(super) is_order: bool,
    /// Whether its cue or its frame may mean something else.
    pub(super) is_doubtful: bool,
    /// Which of its words name the case that it is for.
    pub(super) cases: Range<usize>,
}

impl Bearing {
    pub(super) fn of(
        clause: &Clause,
        words: &[Word],
        positions: &[Position],
        language: &Language,
        around: Surroundings,
        follows_a_fact: bool,
    ) -> Self {
        let main = mood::words_in(words, positions, |part| part == Part::Main);
        let mut mood = mood::of(words, positions, language, around.expects_facts);
        // "Sellers are private people and can be slow" goes on describing.
        let goes_on = follows_a_fact
            && mood != Mood::Order
            && !clause.cues.without(Cues::MAY | Cues::NOT).has(Cues::FORCE)
            && (mood == Mood::Fact
                || !main.iter().any(|word| word.cues.has(Cues::CONDUCT | Cues::AGENT)));
        if goes_on {
            mood = Mood::Fact;
        }
        let own = clause.force().filter(|_| !goes_on && !mood::only_describes(clause, &main, mood));
        let inherited = around.stance.filter(|stance| own.is_none() && stance.reaches(mood));
        let (force, basis) = match (own, inherited, mood) {
            (Some(force), ..) => (force, Basis::Cue),
            (_, Some(stance), _) => (stance.force, Basis::Frame),
            (.., Mood::Fact) => (Force::Description, Basis::Mood),
            (.., Mood::Order) => (Force::Duty, Basis::Mood),
            (.., Mood::Unknown) => (Force::Duty, Basis::Guess),
        };
        // Under "Never say", "You can always withdraw" is what must not be said.
        let is_at_odds = around.stance.is_some_and(|stance| stance.force.forbids())
            && !force.forbids()
            && mood != Mood::Fact;
        let may_be_chance =
            own.is_some() && clause.cues == Cues::MAY && !mood::is_said_of_the_agent(&main);
        Self {
            force,
            basis,
            part: inherited.map_or(Part::Main, |stance| stance.part),
            is_order: mood == Mood::Order,
            is_doubtful: is_at_odds
                || may_be_chance
                || inherited.is_some_and(|stance| stance.is_doubtful),
            cases: if force.demands() { mood::cases(words, positions, language) } else { 0..0 },
        }
    }
}

impl Stance {
    /// A heading speaks for the lists under it, but a sentence there speaks for itself.
    fn reaches(&self, mood: Mood) -> bool {
        match mood {
            _ if !self.is_far => true,
            Mood::Unknown => true,
            Mood::Order => self.force != Force::Permission,
            Mood::Fact => false,
        }
    }
}
