//! Lines up the terms of two wordings, and finds the stretches that differ.

use std::ops::Range;

use foldhash::HashMap;

use super::clauses::Part;
use super::sense::{Sense, Term};
use crate::Both;
use crate::align::align;
use crate::language::Cues;

/// Cues of which any word is as good as another.
const CLASSES: Cues = Cues::of(&[
    Cues::BOUND,
    Cues::NEGATION,
    Cues::CONDITION,
    Cues::EXCEPTION,
    Cues::ONLY,
    Cues::REASON,
    Cues::EXAMPLE,
    Cues::INCLUDING,
    Cues::HEDGE,
    Cues::ALL,
    Cues::FORWARD,
]);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Stem(&'a str),
    Class(Cues),
    Number(u64),
}

fn key(term: &Term) -> Key<'_> {
    match term.word.cues.among(CLASSES) {
        _ if term.has(Cues::NUMBER) => Key::Number(term.word.value.to_bits()),
        class if class == Cues::default() => Key::Stem(&term.word.stem),
        class => Key::Class(class),
    }
}

/// Some neighbouring terms of a sentence. It may be empty.
#[derive(Clone)]
pub(super) struct Run<'a> {
    pub(super) sense: &'a Sense,
    pub(super) range: Range<usize>,
}

impl<'a> Run<'a> {
    pub(super) fn terms(&self) -> &'a [Term] {
        &self.sense.terms[self.range.clone()]
    }

    pub(super) fn before(&self) -> Option<&'a Term> {
        self.sense.terms.get(self.range.start.checked_sub(1)?)
    }

    pub(super) fn after(&self) -> Option<&'a Term> {
        self.sense.terms.get(self.range.end)
    }

    pub(super) fn cues(&self) -> Cues {
        self.terms().iter().map(|term| term.word.cues).collect()
    }

    pub(super) fn has_content(&self) -> bool {
        self.terms().iter().any(|term| term.is_content() && !term.has(Cues::LIGHT))
    }

    /// How many commas and conjunctions stand in it or beside it.
    pub(super) fn joints(&self) -> usize {
        self.terms().iter().chain(self.after()).filter(|term| term.joint.is_some()).count()
    }

    /// Its parts, cut wherever `belong_together` is false of two neighbours.
    pub(super) fn split(&self, belong_together: fn(&Term, &Term) -> bool) -> Vec<Self> {
        let mut start = self.range.start;
        let part = |terms: &[Term]| {
            start += terms.len();
            Self { sense: self.sense, range: start - terms.len()..start }
        };
        self.terms().chunk_by(belong_together).map(part).collect()
    }

    /// Whether it can stand elsewhere in its sentence and say the same: it is a whole item of a list,
    /// or a phrase that opens with its own cue.
    fn can_move(&self) -> bool {
        let [first, ..] = self.terms() else { return false };
        let is_apart = |term: &Term| term.joint.is_some() || term.place != first.place;
        first.part != Part::Main
            || first.has(Cues::PREPOSITION | Cues::OCCASION | Cues::ALL | Cues::HEDGE | Cues::BOUND)
            || (first.joint.is_some()
                || self.before().is_none_or(|before| before.place != first.place))
                && self.after().is_none_or(is_apart)
    }
}

pub(super) struct Alignment<'a> {
    /// The terms that both wordings have.
    pub(super) kept: Vec<Both<&'a Term>>,
    /// What one has in place of the other's.
    pub(super) hunks: Vec<Both<Run<'a>>>,
    /// Whether some terms have only changed places.
    pub(super) is_reordered: bool,
}

pub(super) fn between<'a>(senses: Both<&'a Sense>) -> Alignment<'a> {
    let Both { base, head } = senses.map(|sense| &sense.terms);
    let mut alignment = Alignment { kept: Vec::new(), hunks: Vec::new(), is_reordered: false };
    for run in align(base.iter().map(key), head.iter().map(key)) {
        if run.is_equal {
            let pairs = base[run.before].iter().zip(&head[run.after]);
            alignment.kept.extend(pairs.map(|(base, head)| Both { base, head }));
        } else {
            let ranges = Both { base: run.before, head: run.after };
            alignment.hunks.push(senses.zip(ranges).map(|(sense, range)| Run { sense, range }));
        }
    }
    let voices = senses.map(|sense| sense.cues.among(Cues::IS | Cues::AGENT | Cues::FORCE));
    alignment.cancel_moves(voices.base != voices.head);
    alignment
}

impl<'a> Alignment<'a> {
    /// Takes the runs that have only moved out of the hunks.
    fn cancel_moves(&mut self, has_other_voice: bool) {
        let content = |run: &Run<'a>| {
            let mut terms =
                Vec::from_iter(run.terms().iter().map(|term| (key(term), term.part, term.force)));
            // The items of one run may have changed places too.
            terms.sort_by_key(|(key, ..)| if let Key::Stem(stem) = key { *stem } else { "" });
            terms
        };
        let mut gone: HashMap<_, Vec<usize>> = HashMap::default();
        for (index, hunk) in self.hunks.iter().enumerate() {
            gone.entry(content(&hunk.base)).or_default().push(index);
        }
        for to in 0..self.hunks.len() {
            let come = self.hunks[to].head.clone();
            let Some(from) = gone.get_mut(&content(&come)).and_then(Vec::pop) else { continue };
            // One stretch that moves alone is a change of voice. Two that change places may turn a rule round.
            let is_alone = self.hunks.len() == 2
                && self.hunks[from].head.range.is_empty()
                && self.hunks[to].base.range.is_empty()
                && from != to;
            let is_in_a_list = come.joints() > 0 && self.hunks[from].base.joints() > 0;
            if is_alone && (has_other_voice || is_in_a_list)
                || come.can_move()
                || self.hunks[from].base.can_move()
            {
                self.hunks[to].head.range.end = come.range.start;
                self.hunks[from].base.range.end = self.hunks[from].base.range.start;
                self.is_reordered = true;
            }
        }
        self.hunks.retain(|hunk| hunk.as_ref().any(|run| !run.range.is_empty()));
    }
}
