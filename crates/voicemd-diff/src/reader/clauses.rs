//! Finds the clauses of a sentence, the force of each, and the part that each word plays in its clause.

use std::ops::Range;

use crate::language::{Cues, Language, Order, Word};

/// What a statement does to what the agent may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Force {
    Ban,
    /// A soft ban.
    Discouragement,
    Duty,
    /// A soft duty.
    Advice,
    Permission,
    Description,
}

impl Force {
    pub(super) fn forbids(self) -> bool {
        matches!(self, Self::Ban | Self::Discouragement)
    }

    pub(super) fn demands(self) -> bool {
        matches!(self, Self::Duty | Self::Advice)
    }

    /// Whether it binds the agent.
    pub(super) fn is_rule(self) -> bool {
        self.forbids() || self.demands()
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Ban | Self::Discouragement => "a ban",
            Self::Duty => "a duty",
            Self::Advice => "a piece of advice",
            Self::Permission => "a permission",
            Self::Description => "a description",
        }
    }
}

/// What a word does in its clause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Part {
    #[default]
    Main,
    /// When the clause holds: "if they ask".
    Condition,
    /// When it does not: "unless they insist".
    Exception,
    /// What must be there first: "without approval".
    Proviso,
    /// All that is allowed: "only in English".
    Limit,
    /// What it covers beyond doubt: "even if they ask".
    Inclusion,
    Example,
    Reason,
    /// In brackets, and none of the above.
    Aside,
}

/// Where a word stands.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Position {
    pub(super) part: Part,
    /// The index of the word that makes it that part. Words with the same one are one phrase.
    pub(super) cue: Option<usize>,
    /// Whether it is in a clause of its own, such as "that you cannot help", or a phrase in a phrase.
    pub(super) is_nested: bool,
}

pub(super) struct Clause {
    pub(super) words: Range<usize>,
    /// Its words that give it force.
    pub(super) cues: Cues,
}

/// The most words that a phrase such as "On the phone," has.
const SCENE_WORDS: usize = 8;

const LONGEST_ASIDE: usize = 40;

fn part_opened_by(cues: Cues) -> Option<Part> {
    let parts = [
        (Cues::EXCEPTION, Part::Exception),
        (Cues::ONLY, Part::Limit),
        (Cues::PROVISO, Part::Proviso),
        (Cues::CONDITION | Cues::AFTER, Part::Condition),
        (Cues::INCLUDING, Part::Inclusion),
        (Cues::EXAMPLE, Part::Example),
        (Cues::REASON, Part::Reason),
    ];
    parts.into_iter().find(|(own, _)| cues.has(*own)).map(|(_, part)| part)
}

/// The first of these words that is more than a pronoun or an article.
fn next_telling(words: &[Word]) -> Cues {
    let is_slight = |word: &&Word| {
        word.cues.has(Cues::FILLER | Cues::AGENT | Cues::AND | Cues::IS)
            && !word.cues.has(Cues::FORCE)
    };
    words.iter().take(4).find(|word| !is_slight(word)).map_or_else(Cues::default, |word| word.cues)
}

/// Whether a comma or an "and" stands before a new force, a new subject or a new order.
fn starts_a_clause(words: &[Word], index: usize, language: &Language) -> bool {
    let has = |index: usize, cues| words.get(index).is_some_and(|word| word.cues.has(cues));
    let is_marked = index > 0 && has(index - 1, Cues::COMMA) && has(index, Cues::AND);
    let is_new = has(index + 1, Cues::AGENT | Cues::CONDUCT | Cues::VERB)
        && language.order == Order::ForceFirst;
    let is_list =
        || words[..index - 1].iter().rev().take(SCENE_WORDS).any(|word| word.cues.has(Cues::COMMA));
    has(index, Cues::AND | Cues::COMMA) && next_telling(&words[index + 1..]).has(Cues::FORCE)
        || is_marked && is_new && !is_list()
}

/// Where the phrase starts that a word at `index` limits from behind, as in "for check-ups only".
fn limited_from(words: &[Word], index: usize) -> Option<usize> {
    let is_last = words.get(index + 1).is_none_or(|next| next.cues.has(Cues::PUNCTUATION));
    let cues = words[index].cues;
    if !cues.has(Cues::ONLY) || cues.has(Cues::FINAL) || !is_last {
        return None;
    }
    let opens = |word: &Word| word.cues.has(Cues::PREPOSITION | Cues::OCCASION | Cues::TOWARDS);
    let is_same_clause = |word: &&Word| !word.cues.has(Cues::STOP | Cues::FORCE);
    let mut before = words[..index].iter().rev().take(LONGEST_ASIDE).take_while(is_same_clause);
    before.position(opens).map(|steps| index - 1 - steps)
}

/// The position of each word.
pub(super) fn positions(words: &[Word], language: &Language) -> Vec<Position> {
    let mut positions: Vec<Position> = Vec::with_capacity(words.len());
    let (mut here, mut outside_brackets) = (Position::default(), None);
    let (mut chunk_start, mut has_main) = (0, false);
    let last_comma = words.iter().rposition(|word| word.cues.has(Cues::COMMA));
    for (index, Word { cues, .. }) in words.iter().enumerate() {
        let next = next_telling(&words[index + 1..]);
        // "On the phone, never…" opens with a condition, though not with a word for one.
        let sets_the_scene = !has_main
            && here.part == Part::Main
            && index == chunk_start
            && cues.has(Cues::PREPOSITION | Cues::OCCASION)
            && last_comma.is_some_and(|comma| comma > index)
            && words[index..]
                .iter()
                .take(SCENE_WORDS)
                .take_while(|word| !word.cues.has(Cues::FORCE | Cues::AGENT))
                .any(|word| word.cues.has(Cues::COMMA));
        let part = part_opened_by(*cues).or(sets_the_scene.then_some(Part::Condition));
        let opened = part.map(|part| Position { part, cue: Some(index), is_nested: false });
        if cues.has(Cues::OPEN) && outside_brackets.is_none() {
            outside_brackets = Some(here);
            // "(it upsets people)" is a sentence of its own, and gives a reason.
            let inside = words[index + 1..].iter().take_while(|word| !word.cues.has(Cues::CLOSE));
            let inside: Cues = inside.take(LONGEST_ASIDE).map(|word| word.cues).collect();
            let is_sentence = words
                .get(index + 1)
                .is_some_and(|first| first.cues.has(Cues::BACKWARD | Cues::OPENER));
            let is_reason = is_sentence
                && !inside
                    .has(Cues::LIMITING | Cues::OCCASION | Cues::META | Cues::MAY | Cues::RELEASE);
            here = Position {
                part: if is_reason { Part::Reason } else { Part::Aside },
                cue: Some(index),
                is_nested: false,
            };
        } else if cues.has(Cues::CLOSE) {
            here = outside_brackets.take().unwrap_or(here);
        } else if let Some((opened, start)) = opened.zip(limited_from(words, index)) {
            positions[start..].fill(opened);
            here = opened;
        } else if let Some(opened) = opened.filter(|_| cues.has(Cues::FINAL)) {
            // A reason that ends the sentence is all of it.
            if opened.part == Part::Reason
                && !words[index + 1..].iter().take(LONGEST_ASIDE).any(|word| word.cues.is_content())
            {
                chunk_start = words[..index]
                    .iter()
                    .rposition(|word| word.cues.has(Cues::STOP))
                    .map_or(0, |stop| stop + 1);
            }
            let is_seen = positions[chunk_start..].iter().all(|before| before.part != Part::Main);
            if !is_seen || opened.part != Part::Condition {
                positions[chunk_start..].fill(opened);
            }
            positions.push(if is_seen && index > chunk_start {
                positions[index - 1]
            } else {
                opened
            });
            here = Position { part: Part::Main, ..Position::default() };
            continue;
        } else if let Some(opened) = opened {
            let is_one_phrase =
                here.cue.is_some_and(|cue| cue + 1 == index) && here.part != Part::Aside;
            here = match (here.part, opened.part) {
                _ if is_one_phrase => here,
                (Part::Main | Part::Aside, _) => opened,
                (_, Part::Exception | Part::Reason | Part::Example) => opened,
                _ if index == chunk_start => opened,
                (around, Part::Limit) if around != Part::Reason => opened,
                _ => Position { is_nested: true, ..here },
            };
        } else if outside_brackets.is_none() {
            let starts_the_main_clause = next.has(Cues::FORCE | Cues::CONDUCT | Cues::VERB)
                || words.get(index + 1).is_some_and(|next| next.cues.has(Cues::AGENT))
                || last_comma == Some(index)
                || language.order == Order::ForceLast;
            let ends_the_phrase = cues.has(Cues::STOP | Cues::BUT | Cues::THUS)
                || has_main
                    && starts_a_clause(words, index, language)
                    && (here.part == Part::Main || next != Cues::NOT)
                || cues.has(Cues::COMMA) && !has_main && starts_the_main_clause;
            if ends_the_phrase {
                here = Position::default();
            } else if cues.has(Cues::EMBEDS) && has_main {
                here.is_nested = true;
            }
        }
        if cues.has(Cues::PUNCTUATION) {
            chunk_start = index + 1;
        }
        has_main =
            !cues.has(Cues::STOP) && (has_main || here.part == Part::Main && cues.is_content());
        positions.push(here);
    }
    if language.order == Order::Free {
        free_stranded_force(words, &mut positions);
    }
    positions
}

/// Ends a condition that has swallowed the sentence's force: "Bei Verspätung kann er…".
fn free_stranded_force(words: &[Word], positions: &mut [Position]) {
    let find = |part, cues| {
        let mut placed = words.iter().zip(&*positions);
        placed.position(|(word, at)| at.part == part && word.cues.has(cues))
    };
    let has_comma = words.iter().any(|word| word.cues.has(Cues::COMMA));
    let firm = Cues::BAN | Cues::DUTY | Cues::PERMIT;
    let stranded = find(Part::Condition, if has_comma { firm } else { firm | Cues::MAY });
    if let (None, Some(start)) = (find(Part::Main, Cues::FORCE), stranded) {
        let cue = positions[start].cue;
        let phrase = positions[start..].iter_mut().take_while(|at| at.cue == cue);
        phrase
            .take(if has_comma { 1 } else { words.len() })
            .for_each(|at| *at = Position::default());
    }
}

/// Cuts a sentence where a new force starts. A cue that only reports a force, as in "tell them you
/// cannot help", is marked as nested.
pub(super) fn clauses(
    words: &[Word],
    positions: &mut [Position],
    language: &Language,
) -> Vec<Clause> {
    let mut clauses = Vec::new();
    let mut clause = Clause { words: 0..0, cues: Cues::default() };
    // The content words of the main part so far, and whether a force or an order came before them.
    let (mut content, mut is_under_way) = (0, false);
    for (index, Word { cues, .. }) in words.iter().enumerate() {
        let is_main = positions[index].part == Part::Main;
        let starts_a_force = match language.order {
            Order::ForceLast => cues.has(Cues::COMMA) && clause.cues != Cues::default(),
            _ => starts_a_clause(words, index, language),
        };
        if is_main
            && content > 0
            && (starts_a_force || cues.has(Cues::STOP | Cues::BUT | Cues::THUS | Cues::INSTEAD))
        {
            let next = Clause { words: index..index, cues: Cues::default() };
            clauses.push(std::mem::replace(&mut clause, next));
            (content, is_under_way) = (0, false);
        }
        clause.words.end = index + 1;
        if !is_main {
            continue;
        }
        if index == 0 && cues.has(Cues::YES) {
            clause.cues = Cues::YES;
        } else if cues.has(Cues::FORCE) {
            let is_reported = language.order == Order::ForceFirst
                && is_under_way
                && (content > 1 || content > 0 && words[index - 1].cues.has(Cues::AGENT));
            positions[index].is_nested |= is_reported;
            // Where the verb comes last, "say that it is optional" ends in the force that counts.
            if language.order == Order::ForceLast && *cues == Cues::DUTY {
                clause.cues = clause.cues.without(Cues::PERMIT | Cues::MAY | Cues::WAIVE);
            }
            if !positions[index].is_nested {
                clause.cues = clause.cues | cues.among(Cues::FORCE);
                is_under_way |= content == 0;
            }
        } else if cues.is_content() {
            let is_order = cues.has(Cues::CONDUCT | Cues::VERB)
                && !words[index].text.ends_with(['s', 'g'])
                && !words[index].text.ends_with("ed");
            is_under_way |= content == 0 && is_order;
            content += 1;
        }
    }
    clauses.push(clause);
    clauses
}

impl Clause {
    /// The force that its cues give it, if they give one.
    pub(super) fn force(&self) -> Option<Force> {
        let has = |cues| self.cues.has(cues);
        Some(match has(Cues::NEGATION | Cues::INSTEAD) {
            _ if has(Cues::WAIVE) && !has(Cues::BAN | Cues::DISCOURAGE) => Force::Permission,
            true if has(Cues::NEED) && !has(Cues::BAN) => Force::Permission,
            true if has(Cues::ADVICE) || has(Cues::DISCOURAGE) && !has(Cues::BAN) => {
                Force::Discouragement
            }
            true => Force::Ban,
            false if has(Cues::PERMIT | Cues::YES) => Force::Permission,
            false if has(Cues::ADVICE) => Force::Advice,
            false if has(Cues::MAY) => Force::Permission,
            false if has(Cues::DUTY | Cues::NEED) => Force::Duty,
            false => return None,
        })
    }
}
