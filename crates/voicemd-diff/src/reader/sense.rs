//! What one statement says: its force, and its terms with the part that each plays.

use smol_str::SmolStr;

use super::clauses::{self, Clause, Force, Part};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Joint {
    Comma,
    And,
    Or,
}

/// A word that says something. Articles, punctuation and the cues of force are not terms: they show
/// in the other fields.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub(super) word: Word,
    /// That of its clause.
    pub(super) force: Force,
    pub(super) part: Part,
    /// Which clause it is in, and which phrase of that.
    pub(super) place: (usize, Option<usize>),
    /// Whether it is the cue that makes its phrase that part.
    pub(super) is_cue: bool,
    /// What joins it to the term before it.
    pub(super) joint: Option<Joint>,
    /// The next "and" or "or" of its phrase, which says what a comma before it means.
    pub(super) list: Joint,
    /// Whether its clause starts with "but".
    pub(super) is_contrary: bool,
    /// Whether it names the case that a duty is for, and not what the duty asks: the "threats" of
    /// "escalate threats" and of "threats must be logged".
    pub(super) is_case: bool,
    /// Whether its force or its part could be other than it seems.
    pub(super) is_doubtful: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Sense {
    pub(super) terms: Vec<Term>,
    /// That of its first clause.
    pub(super) force: Force,
    /// Whether a cue or a frame gives that force. If not, it is a guess.
    pub(super) is_stated: bool,
    /// Whether it has a cue of force itself.
    pub(super) has_own_force: bool,
    /// Whether it is worded as an order, or says what the agent does.
    pub(super) is_order: bool,

    pub(super) is_doubtful: bool,
    /// Those of all its words.
    pub(super) cues: Cues,
    /// Those of its first word.
    pub(super) opening: Cues,
    pub(super) negations: usize,
    /// Its words in order, without case or punctuation.
    pub(super) wording: String,
    /// Whether there is a table for its language.
    pub(super) is_understood: bool,
}

impl Sense {
    pub(super) fn of(text: &str, language: &Language, frame: Option<Stance>) -> Self {
        let words = language.words(text);
        let mut positions = clauses::positions(&words, language);
        let clauses = clauses::clauses(&words, &mut positions, language);
        let in_main = |clause: &Clause| {
            let main = clause.words.clone().filter(|index| positions[*index].part == Part::Main);
            main.map(|index| &words[index]).collect::<Vec<_>>()
        };
        let mood_of = |clause: &Clause| {
            let own = clause.words.clone();
            mood::of(&words[own.clone()], &positions[own], language)
        };
        let mut sense = Self {
            terms: Vec::with_capacity(words.len()),
            force: Force::Description,
            is_stated: false,
            has_own_force: false,
            is_order: mood_of(&clauses[0]) == Mood::Order,
            is_doubtful: false,
            cues: words.iter().map(|word| word.cues).collect(),
            opening: words.first().map(|word| word.cues).unwrap_or_default(),
            negations: words.iter().filter(|word| word.cues.has(Cues::NEGATION)).count(),
            wording: wording(&words),
            is_understood: language.is_known(),
        };
        for (number, clause) in clauses.iter().enumerate() {
            let main = in_main(clause);
            let mood = mood_of(clause);
            // "Sellers are private people and can be slow" goes on describing.
            let goes_on = number > 0
                && sense.force == Force::Description
                && mood != Mood::Order
                && !clause.cues.without(Cues::MAY | Cues::NOT).has(Cues::FORCE)
                && !sense.cues.has(Cues::META);
            let mood =
                if goes_on && !main.iter().any(|word| word.cues.has(Cues::CONDUCT | Cues::AGENT)) {
                    Mood::Fact
                } else {
                    mood
                };
            let own = clause.force().filter(|_| {
                !(goes_on && mood == Mood::Fact || mood::only_describes(clause, &main, mood))
            });
            // A heading speaks for the lists under it, but a sentence there speaks for itself.
            let is_heard = |frame: &Stance| {
                !frame.is_far
                    || mood == Mood::Unknown
                    || mood == Mood::Order && frame.force != Force::Permission
            };
            let inherited = frame.filter(|frame| own.is_none() && number == 0 && is_heard(frame));
            let guess = if mood == Mood::Fact { Force::Description } else { Force::Duty };
            let force = own.or(inherited.map(|frame| frame.force)).unwrap_or(guess);
            // Under "Never say", "You can always withdraw" is what must not be said.
            let is_at_odds = frame.is_some_and(|frame| frame.force.forbids())
                && !force.forbids()
                && mood != Mood::Fact;
            let may_be_chance = clause.cues == Cues::MAY && !mood::is_said_of_the_agent(&main);
            let mut is_doubtful = number == 0 && is_at_odds
                || may_be_chance && own.is_some()
                || inherited.is_some_and(|frame| frame.is_doubtful);
            let is_guess = own.is_none() && inherited.is_none() && mood == Mood::Unknown;
            let cases = if force.demands() {
                mood::cases(
                    &words[clause.words.clone()],
                    &positions[clause.words.clone()],
                    language,
                )
            } else {
                0..0
            };
            if number == 0 || sense.force == Force::Description {
                (sense.force, sense.is_doubtful) = (force, is_doubtful || is_guess);
                (sense.has_own_force, sense.is_stated) =
                    (own.is_some(), own.is_some() || inherited.is_some());
            }

            let is_contrary =
                words.get(clause.words.start).is_some_and(|first| first.cues.has(Cues::BUT));
            let mut joint = None;
            for index in clause.words.clone() {
                let (word, position) = (&words[index], positions[index]);
                let gives_force = word.cues.has(Cues::FORCE)
                    && position.part == Part::Main
                    && !position.is_nested;
                is_doubtful |=
                    word.cues.has(Cues::NEGATION) && !gives_force && position.part == Part::Main;
                if word.cues.has(Cues::JOINT) {
                    joint = Some(joint_of(word.cues))
                        .filter(|new| *new != Joint::Comma)
                        .or(joint)
                        .or(Some(Joint::Comma));
                } else if gives_force && !word.cues.has(Cues::ALL)
                    || word.cues.has(SILENT) && !word.cues.has(Cues::FORCE)
                {
                    continue;
                } else {
                    let part = match (position.part, inherited) {
                        (Part::Main, Some(frame)) => frame.part,
                        (part, _) => part,
                    };
                    sense.terms.push(Term {
                        word: word.clone(),
                        force,
                        part,
                        place: (number, position.cue),
                        is_cue: position.cue == Some(index),
                        joint: joint.take(),
                        list: Joint::Comma,
                        is_contrary,
                        is_case: part == Part::Main
                            && cases.contains(&(index - clause.words.start)),
                        // What "only" and "at most" do is the same in a duty and in a permission.
                        is_doubtful: is_doubtful
                            || is_guess
                                && part != Part::Limit
                                && !word.cues.has(Cues::NUMBER | Cues::UNIT | Cues::HEDGE),
                    });
                }
            }
        }
        sense.resolve_commas();
        sense
    }

    /// Whether it could be a mere fact, where one is to be expected.
    pub(super) fn may_introduce(&self) -> bool {
        let binds = Cues::CONDUCT
            | Cues::REFERS
            | Cues::META
            | Cues::TIPS
            | Cues::TOPIC
            | Cues::CAP
            | Cues::FLOOR
            | Cues::CONDITION;
        !self.is_stated && !self.cues.has(binds) && !self.opening.has(Cues::VERB)
    }

    /// Gives it a force that its words do not show.
    pub(super) fn make(&mut self, force: Force) {
        self.force = force;
        self.terms.iter_mut().for_each(|term| term.force = force);
    }

    /// Gives each term the conjunction of the list that it is in.
    fn resolve_commas(&mut self) {
        for phrase in self.terms.chunk_by_mut(|a, b| a.place == b.place) {
            let mut list = Joint::Comma;
            for term in phrase.iter_mut().rev() {
                list = term.joint.filter(|joint| *joint != Joint::Comma).unwrap_or(list);
                term.list = list;
            }
        }
    }

    /// The stems that say what it is about.
    pub(super) fn subjects(&self) -> impl Iterator<Item = &SmolStr> {
        self.terms.iter().filter(|term| term.is_subject()).map(|term| &term.word.stem)
    }

    /// Whether it is nothing but a quotation.
    pub(super) fn is_quotation(&self) -> bool {
        !self.terms.is_empty() && self.terms.iter().all(|term| term.word.is_quoted)
    }

    pub(super) fn has_part(&self, part: Part) -> bool {
        self.terms.iter().any(|term| term.part == part)
    }

    /// Whether any of its clauses has a force of this kind.
    pub(super) fn has_force(&self, wanted: impl Fn(Force) -> bool) -> bool {
        wanted(self.force) || self.terms.iter().any(|term| wanted(term.force))
    }
}

impl Term {
    pub(super) fn has(&self, cues: Cues) -> bool {
        self.word.cues.has(cues)
    }

    pub(super) fn is_content(&self) -> bool {
        self.word.cues.is_content()
    }

    pub(super) fn is_subject(&self) -> bool {
        let is_length = self.has(Cues::UNIT) && self.word.value == 0.0 && self.word.text.len() > 3;
        self.is_content() && !self.has(Cues::PARTY | Cues::VERB | Cues::LIGHT) || is_length
    }
}

/// Words that are no terms.
const SILENT: Cues = Cues::of(&[
    Cues::FILLER,
    Cues::AGENT,
    Cues::IS,
    Cues::OPENER,
    Cues::EMBEDS,
    Cues::BUT,
    Cues::THUS,
    Cues::TOWARDS,
    Cues::PUNCTUATION,
]);

fn wording(words: &[Word]) -> String {
    let spoken = words.iter().filter(|word| !word.cues.has(Cues::PUNCTUATION));
    spoken.flat_map(|word| [&*word.text, if word.is_quoted { "\" " } else { " " }]).collect()
}

fn joint_of(cues: Cues) -> Joint {
    match (cues.has(Cues::OR), cues.has(Cues::AND)) {
        (true, _) => Joint::Or,
        (_, true) => Joint::And,
        _ => Joint::Comma,
    }
}
