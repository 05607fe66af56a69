//! Finds the part that each word plays in its clause: a condition, an exception, a reason.

use super::clauses::{Part, Position, SCENE_WORDS, next_telling, starts_a_clause};
use crate::language::{Cues, ForcePlace, Language, Word};

/// In words.
const LONGEST_ASIDE: usize = 40;

/// The position of each word.
pub(super) fn positions(words: &[Word], language: &Language) -> Vec<Position> {
    let mut walk = Walk {
        words,
        language,
        last_comma: words.iter().rposition(|word| word.cues.has(Cues::COMMA)),
        positions: Vec::with_capacity(words.len()),
        here: Position::default(),
        outside_brackets: None,
        chunk_start: 0,
        has_main: false,
    };
    (0..words.len()).for_each(|index| walk.step(index));
    if language.force_place == ForcePlace::Free {
        free_stranded_force(words, &mut walk.positions);
    }
    walk.positions
}

struct Walk<'a> {
    words: &'a [Word],
    language: &'a Language,
    last_comma: Option<usize>,
    /// Those of the words so far.
    positions: Vec<Position>,
    here: Position,
    /// Inside brackets: what holds again after them.
    outside_brackets: Option<Position>,
    /// The index of the first word after the last punctuation mark.
    chunk_start: usize,
    /// Whether the main part of the sentence has begun.
    has_main: bool,
}

impl Walk<'_> {
    fn step(&mut self, index: usize) {
        let cues = self.words[index].cues;
        let part =
            part_opened_by(cues).or_else(|| self.sets_the_scene(index).then_some(Part::Condition));
        let opened = part.map(|part| Position { part, cue: Some(index), is_nested: false });
        if cues.has(Cues::OPEN) && self.outside_brackets.is_none() {
            self.open_brackets(index);
        } else if cues.has(Cues::CLOSE) {
            self.here = self.outside_brackets.take().unwrap_or(self.here);
        } else if let Some((opened, start)) = opened.zip(limited_from(self.words, index)) {
            self.positions[start..].fill(opened);
            self.here = opened;
        } else if let Some(opened) = opened.filter(|_| cues.has(Cues::FINAL)) {
            return self.close_phrase(index, opened);
        } else if let Some(opened) = opened {
            self.open_phrase(index, opened);
        } else if self.outside_brackets.is_none() {
            self.go_on(index);
        }
        if cues.has(Cues::PUNCTUATION) {
            self.chunk_start = index + 1;
        }
        let is_main = self.here.part == Part::Main && cues.is_content();
        self.has_main = !cues.has(Cues::STOP) && (self.has_main || is_main);
        self.positions.push(self.here);
    }

    /// "On the phone, never…" opens with a condition, though not with a word for one.
    fn sets_the_scene(&self, index: usize) -> bool {
        let is_first = !self.has_main && self.here.part == Part::Main && index == self.chunk_start;
        let mut scene = self.words[index..]
            .iter()
            .take(SCENE_WORDS)
            .take_while(|word| !word.cues.has(Cues::FORCE | Cues::AGENT));
        is_first
            && self.words[index].cues.has(Cues::PREPOSITION | Cues::OCCASION)
            && self.last_comma.is_some_and(|comma| comma > index)
            && scene.any(|word| word.cues.has(Cues::COMMA))
    }

    /// "(it upsets people)" is a sentence of its own, and gives a reason. Anything else is an aside.
    fn open_brackets(&mut self, index: usize) {
        let rest = &self.words[index + 1..];
        let inside = rest.iter().take_while(|word| !word.cues.has(Cues::CLOSE));
        let inside: Cues = inside.take(LONGEST_ASIDE).map(|word| word.cues).collect();
        let is_sentence =
            rest.first().is_some_and(|first| first.cues.has(Cues::BACKWARD | Cues::OPENER));
        let may_limit =
            inside.has(Cues::LIMITING | Cues::OCCASION | Cues::META | Cues::MAY | Cues::RELEASE);
        let part = if is_sentence && !may_limit { Part::Reason } else { Part::Aside };
        self.outside_brackets = Some(self.here);
        self.here = Position { part, cue: Some(index), is_nested: false };
    }

    /// A cue that stands first in its phrase, as "unless" does.
    fn open_phrase(&mut self, index: usize, opened: Position) {
        let here = self.here;
        let is_one_phrase =
            here.cue.is_some_and(|cue| cue + 1 == index) && here.part != Part::Aside;
        self.here = match (here.part, opened.part) {
            _ if is_one_phrase => here,
            (Part::Main | Part::Aside, _) => opened,
            (_, Part::Exception | Part::Reason | Part::Example) => opened,
            _ if index == self.chunk_start => opened,
            (around, Part::Limit) if around != Part::Reason => opened,
            _ => Position { is_nested: true, ..here },
        };
    }

    /// A cue that stands last in its phrase, as 場合 does.
    fn close_phrase(&mut self, index: usize, opened: Position) {
        let mut rest = self.words[index + 1..].iter().take(LONGEST_ASIDE);
        // A reason that ends the sentence is all of it.
        if opened.part == Part::Reason && !rest.any(|word| word.cues.is_content()) {
            let stop = self.words[..index].iter().rposition(|word| word.cues.has(Cues::STOP));
            self.chunk_start = stop.map_or(0, |stop| stop + 1);
        }
        let chunk = &mut self.positions[self.chunk_start..];
        let is_seen = chunk.iter().all(|before| before.part != Part::Main);
        if !is_seen || opened.part != Part::Condition {
            chunk.fill(opened);
        }
        let own = chunk.last().copied().filter(|_| is_seen).unwrap_or(opened);
        self.positions.push(own);
        self.here = Position::default();
    }

    /// A word that opens nothing, and may end the phrase.
    fn go_on(&mut self, index: usize) {
        let Self { words, language, has_main, .. } = *self;
        let (cues, next) = (words[index].cues, next_telling(&words[index + 1..]));
        // In "For pain, signs of a stroke or bleeding, call…", "signs" goes on with the list.
        let is_a_noun = language.force_place == ForcePlace::First
            && words
                .get(index + 1)
                .is_some_and(|next| next.text.ends_with("ing") || next.has_added_s());
        let is_before_the_main_clause = next.has(Cues::FORCE)
            || next.has(Cues::CONDUCT | Cues::VERB) && !is_a_noun
            || words.get(index + 1).is_some_and(|next| next.cues.has(Cues::AGENT))
            || self.last_comma == Some(index)
            || language.force_place == ForcePlace::Last;
        let ends_the_phrase = if has_main {
            starts_a_clause(words, index, language)
                && (self.here.part == Part::Main || next != Cues::NOT)
        } else {
            cues.has(Cues::COMMA) && is_before_the_main_clause
        };
        if ends_the_phrase || cues.has(Cues::STOP | Cues::BUT | Cues::THUS) {
            self.here = Position::default();
        } else if cues.has(Cues::EMBEDS) && has_main {
            self.here.is_nested = true;
        }
    }
}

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
