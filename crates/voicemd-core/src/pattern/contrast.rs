//! Searches for a text that one rule rejects and another accepts.
//!
//! Both patterns run as automata over the same text, one character at a time, and the search visits
//! each pair of states once. It is exact: if it ends without a text, there is none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::{Pattern, Step};
use crate::limits::{MAX_CONTRAST_STATES, MAX_CONTRAST_STEPS};

/// Whether some text tells two rules apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Contrast {
    /// This one does.
    Found(String),
    /// None does.
    Impossible,
    /// The search hit its bound.
    Unknown,
}

/// A pattern, and whether a text must match it to be accepted.
pub(crate) type Check<'a> = (&'a Pattern, bool);

/// What a `$` that has been passed asks of the rest of the text.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Debt {
    None,
    LineEnd,
    FinalLineEnd,
    Nothing,
}

/// The partial matches that are alive, each at a step; or that the pattern has matched.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Threads {
    alive: Vec<(usize, Debt)>,
    has_matched: bool,
}

impl Threads {
    /// The state after `c`, or at the start of the text.
    fn after(&self, pattern: &Pattern, c: Option<char>) -> Self {
        let consume = |&(at, debt): &(usize, Debt)| {
            let debt = match (debt, c?) {
                (Debt::None, _) | (Debt::LineEnd, '\n') => Debt::None,
                (Debt::FinalLineEnd, '\n') => Debt::Nothing,
                _ => return None,
            };
            match pattern.steps.get(at) {
                Some(Step::One(set)) => set.contains(c?).then_some((at + 1, debt)),
                _ => Some((at, debt)),
            }
        };
        let pass_anchors = |(mut at, mut debt): (usize, Debt)| loop {
            match pattern.steps.get(at) {
                Some(Step::Start) if c.is_none() || pattern.multiline && c == Some('\n') => {}
                Some(Step::Start) => return None,
                Some(Step::End) => {
                    debt =
                        debt.max(if pattern.multiline { Debt::LineEnd } else { Debt::FinalLineEnd })
                }
                _ => return Some((at, debt)),
            }
            at += 1;
        };
        let started = self.alive.iter().filter_map(consume).chain([(0, Debt::None)]);
        let mut alive: Vec<_> = started.filter_map(pass_anchors).collect();
        if self.has_matched || alive.contains(&(pattern.steps.len(), Debt::None)) {
            return Self { alive: Vec::new(), has_matched: true };
        }
        alive.sort_unstable();
        alive.dedup();
        Self { alive, has_matched: false }
    }

    /// How many steps the best partial match still needs, were the text to end here.
    fn distance(&self, pattern: &Pattern) -> usize {
        let best = self.alive.last().map_or(0, |(at, _)| *at);
        if self.has_matched { 0 } else { pattern.steps.len() - best }
    }
}

/// A text that `strict` rejects and `lenient`, if there is such a rule, accepts.
pub(crate) fn search(strict: Check<'_>, lenient: Option<Check<'_>>) -> Contrast {
    // Each pattern, with whether the text that we want matches it.
    let goals: Vec<Check<'_>> = [(strict.0, !strict.1)].into_iter().chain(lenient).collect();
    let alphabet = alphabet(&goals);
    let advance = |state: &[Threads], c| -> Vec<Threads> {
        goals.iter().zip(state).map(|((pattern, _), threads)| threads.after(pattern, c)).collect()
    };

    // The empty text makes a poor example, so it is the answer only if there is no other.
    let start = advance(&vec![Threads::default(); goals.len()], None);
    let is_goal = |state: &[Threads]| {
        goals.iter().zip(state).all(|((it, wanted), at)| (at.distance(it) == 0) == *wanted)
    };
    let otherwise = is_goal(&start).then(|| Contrast::Found(String::new()));
    let mut states = vec![(start, String::new())];
    let (mut seen, mut steps) = (HashSet::default(), 0);
    let mut queue = BinaryHeap::from([Reverse((0, 0))]);
    while let Some(Reverse((_, index))) = queue.pop() {
        for &c in &alphabet {
            let state = advance(&states[index].0, Some(c));
            steps += state.iter().map(|it| it.alive.len()).sum::<usize>();
            if states.len() > MAX_CONTRAST_STATES || steps > MAX_CONTRAST_STEPS {
                return otherwise.unwrap_or(Contrast::Unknown);
            }
            let is_lost =
                goals.iter().zip(&state).any(|((_, wanted), at)| at.has_matched && !wanted);
            if is_lost || !seen.insert(state.clone()) {
                continue;
            }
            let text = format!("{}{c}", states[index].1);
            if is_goal(&state) {
                return Contrast::Found(text);
            }
            let wanted = goals.iter().zip(&state).filter(|((_, wanted), _)| *wanted);
            queue.push(Reverse((
                wanted.map(|((it, _), at)| at.distance(it)).sum::<usize>(),
                states.len(),
            )));
            states.push((state, text));
        }
    }
    otherwise.unwrap_or(Contrast::Impossible)
}

/// One character, as readable as can be, for each way in which the patterns treat characters.
fn alphabet(goals: &[Check<'_>]) -> Vec<char> {
    let readable = ('a'..='z').chain('0'..='9').chain(' '..='~').chain(['\n', 'ā']);
    // The linter turns a carriage return into a line feed before it matches.
    let all = readable.chain(('\0'..='\u{ff}').rev()).filter(|c| *c != '\r');
    let steps = || goals.iter().flat_map(|(pattern, _)| &pattern.steps);
    let treatment = |c: char| {
        (
            c == '\n',
            Vec::from_iter(steps().map(|it| matches!(it, Step::One(set) if set.contains(c)))),
        )
    };
    let mut seen = HashSet::default();
    all.filter(|c| seen.insert(treatment(*c))).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rule() -> impl Strategy<Value = (Pattern, bool)> {
        (
            r"(a|B|\.|\^|\$|\\n|\[\^a\]){1,3}",
            prop::sample::subsequence(vec!["i", "m", "s"], 0..=3),
            any::<bool>(),
        )
            .prop_map(|(text, flags, must_match)| {
                (Pattern::parse(&text, flags).unwrap(), must_match)
            })
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 500,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_search_agrees_with_trying_every_short_text(strict in rule(), lenient in rule()) {
            let rejects = |(pattern, must_match): &(Pattern, bool), text: &str| pattern.find(text).is_some() != *must_match;
            let tells = |text: &str| rejects(&strict, text) && !rejects(&lenient, text);
            match search((&strict.0, strict.1), Some((&lenient.0, lenient.1))) {
                Contrast::Found(text) => prop_assert!(tells(&text), "{text:?}"),
                verdict => {
                    prop_assert_eq!(verdict, Contrast::Impossible);
                    let mut texts = vec![String::new()];
                    for _ in 0..5 {
                        prop_assert!(!texts.iter().any(|text| tells(text)));
                        texts = texts.iter().flat_map(|text| "aAbB\n".chars().map(move |c| format!("{text}{c}"))).collect();
                    }
                }
            }
        }
    }
}
