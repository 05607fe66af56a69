//! Finds the clauses of a sentence, and the force of each.

use std::ops::Range;

use crate::language::{Cues, ForcePlace, Language, Word};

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
pub(super) const SCENE_WORDS: usize = 8;

/// The first of these words that is more than a pronoun or an article.
pub(super) fn next_telling(words: &[Word]) -> Cues {
    let is_slight = |word: &&Word| {
        word.cues.has(Cues::FILLER | Cues::AGENT | Cues::AND | Cues::IS)
            && !word.cues.has(Cues::FORCE)
    };
    words.iter().take(4).find(|word| !is_slight(word)).map_or_else(Cues::default, |word| word.cues)
}

/// Whether a comma or an "and" stands before a new force, a new subject or a new order.
pub(super) fn starts_a_clause(words: &[Word], index: usize, language: &Language) -> bool {
    let has = |index: usize, cues| words.get(index).is_some_and(|word| word.cues.has(cues));
    let is_marked = index > 0 && has(index - 1, Cues::COMMA) && has(index, Cues::AND);
    let is_new = has(index + 1, Cues::AGENT | Cues::CONDUCT | Cues::VERB)
        && language.force_place == ForcePlace::First;
    let is_list =
        || words[..index - 1].iter().rev().take(SCENE_WORDS).any(|word| word.cues.has(Cues::COMMA));
    has(index, Cues::AND | Cues::COMMA) && next_telling(&words[index + 1..]).has(Cues::FORCE)
        || is_marked && is_new && !is_list()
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
        let starts_a_force = match language.force_place {
            ForcePlace::Last => cues.has(Cues::COMMA) && clause.cues != Cues::default(),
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
            let is_reported = language.force_place == ForcePlace::First
                && is_under_way
                && (content > 1 || content > 0 && words[index - 1].cues.has(Cues::AGENT));
            positions[index].is_nested |= is_reported;
            // Where the verb comes last, "say that it is optional" ends in the force that counts.
            if language.force_place == ForcePlace::Last && *cues == Cues::DUTY {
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
