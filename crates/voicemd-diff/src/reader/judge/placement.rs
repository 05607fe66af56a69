//! Judges where paired statements stand: under which frames, in which text, and in which order.

use foldhash::HashMap;

use super::{Judge, spot};
use crate::Both;
use crate::language::Cues;
use crate::reader::clauses::Force;
use crate::reader::pairing::Entry;
use crate::reader::{Finding, Lookup, Verdict, scopes};

impl Judge<'_> {
    /// Compares where the two sides of a pair stand.
    pub(super) fn placed(&mut self, pair: Both<usize>) {
        let entries = self.at(pair);
        let saids = entries.map(|entry| entry.said);
        let is_carried = entries.base.text != entries.head.text;
        if saids.head.is_name() {
            return;
        }
        let frames = if entries.base.scope == entries.head.scope {
            Both::default()
        } else {
            self.other_frames(pair)
        };
        let moved = frames.as_ref().zip(self.entries).map(|(frames, entries)| {
            Vec::from_iter(frames.iter().map(|index| entries[*index].said))
        });
        let mut verdict = None;
        if frames.as_ref().any(|frames| !frames.is_empty()) {
            let are_new =
                frames.head.iter().all(|frame| self.pairing.matching.backward[*frame].is_none());
            verdict = Some(scopes::of_move(saids, moved.as_ref().map(Vec::as_slice), are_new));
        } else if self.has_lost_its_antecedent(pair) {
            verdict = Some(Verdict::unclear("a sentence that refers back follows another one now"));
        }
        let carried = is_carried.then(|| Verdict::harmless("it moved to another file or setting"));
        let Some(verdict) = Verdict::worst(carried.into_iter().chain(verdict)) else { return };
        let finding = Finding {
            spots: entries.map(|entry| vec![spot(entry)]),
            frames: Some(self.spots(frames.as_ref().map(Vec::as_slice))),
            left: moved.base.first().map(|frame| frame.statement().text.clone()),
            verdict,
        };
        let lookup = if is_carried {
            Lookup::Carried(entries.head.text, saids.head.index)
        } else {
            Lookup::None
        };
        self.found.push((finding, lookup));
    }

    /// The frames that only one side of a pair has. A frame that was reworded is still the same frame.
    fn other_frames(&self, pair: Both<usize>) -> Both<Vec<usize>> {
        let all = self.at(pair).zip(pair).map(|(entry, index)| {
            Vec::from_iter(entry.said.frames().map(|frame| index - entry.said.index + frame.index))
        });
        let (matching, joined) = (&self.pairing.matching, &self.pairing.joined);
        let keys = all.as_ref().zip(self.entries).map(|(frames, entries)| {
            Vec::from_iter(frames.iter().map(|index| &entries[*index].said.statement().key))
        });
        // A whole sentence before a list introduces it only loosely. It counts if the statement has
        // come away from it, and not if the sentence was added or the list merely got its bullets.
        let is_slight = |entries: &[Entry<'_>],
                         frame: usize,
                         own: usize,
                         partner: Option<usize>,
                         other: usize| {
            !entries[frame].said.is_open()
                && partner.is_none_or(|partner| partner + (own - frame) == other)
        };
        let lost = all.base.iter().copied().filter(|old| {
            let partner = matching.forward[*old];
            !partner.is_some_and(|new| all.head.contains(&new) || new == pair.head)
                && !keys.head.contains(&&self.entries.base[*old].said.statement().key)
                && !joined.base.contains_key(old)
                && !is_slight(self.entries.base, *old, pair.base, partner, pair.head)
        });
        let gained = all.head.iter().copied().filter(|new| {
            let partner = matching.backward[*new];
            !partner.is_some_and(|old| all.base.contains(&old) || old == pair.base)
                && !keys.base.contains(&&self.entries.head[*new].said.statement().key)
                && !joined.head.contains_key(new)
                && !is_slight(self.entries.head, *new, pair.head, partner, pair.base)
        });
        Both { base: lost.collect(), head: gained.collect() }
    }

    /// Whether a statement such as "This does not apply to staff" has moved away from what it is about.
    fn has_lost_its_antecedent(&self, pair: Both<usize>) -> bool {
        let before = pair.map(|index| index.checked_sub(1));
        let follows_the_same =
            before.base.and_then(|old| self.pairing.matching.forward[old]) == before.head;
        let has_a_new_neighbour =
            before.head.is_some_and(|new| self.pairing.matching.backward[new].is_some());
        !follows_the_same && has_a_new_neighbour && {
            let sense = self.at(pair).head.said.sense();
            sense.opening.has(Cues::BACKWARD | Cues::EXCEPTION | Cues::BUT)
                && !sense.opening.has(Cues::FILLER)
                && sense.force != Force::Description
        }
    }

    /// Finds numbered steps that have changed places.
    pub(super) fn steps(&mut self) {
        let mut last: HashMap<(usize, usize), Both<usize>> = HashMap::default();
        for (base, head) in Vec::from_iter(self.pairing.matching.pairs()) {
            let (pair, entries) = (Both { base, head }, self.at(Both { base, head }));
            // It does not matter in which order things are forbidden.
            let is_step =
                |entry: &Entry<'_>| entry.said.is_step && !entry.said.sense().force.forbids();
            if entries.any(|entry| !is_step(entry)) || entries.base.scope != entries.head.scope {
                continue;
            }
            let before = last.insert((entries.base.text, entries.base.scope), pair);
            if let Some(before) = before.filter(|before| before.head > head) {
                let verdict = Verdict::unclear("numbered steps stand in another order");
                let spots =
                    self.spots(Both { base: &[before.base, base], head: &[head, before.head] });
                self.found.push((
                    Finding { spots, frames: Some(Both::default()), left: None, verdict },
                    Lookup::None,
                ));
            }
        }
    }
}
