//! Judges where paired statements stand: under which frames, in which text, and in which order.

use foldhash::HashMap;

use super::{Judge, spot};
use crate::Both;
use crate::language::Cues;
use crate::reader::clauses::Force;
use crate::reader::pairing::Entry;
use crate::reader::text::Said;
use crate::reader::{Finding, Lookup, Verdict, scopes};
use crate::statements::Role;

impl Judge<'_> {
    /// Compares where the two sides of a pair stand.
    pub(super) fn placed(&mut self, pair: Both<usize>) {
        let entries = self.at(pair);
        let saids = entries.map(|entry| entry.said);
        let is_carried = entries.base.text != entries.head.text;
        // An editor's key for a comment puts `#` before a line, which Markdown takes for a heading.
        let is_hashed = matches!(saids.head.role, Role::Title | Role::Heading)
            && !saids.base.is_name()
            && !saids.base.is_frame
            && saids.head.statement().text.ends_with(['.', '。', '!']);
        if saids.head.is_name() && !is_hashed {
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
        if is_hashed {
            verdict = Some(Verdict::unclear("a sentence was commented out, or became a heading"));
        } else if frames.as_ref().any(|frames| !frames.is_empty()) {
            let are_new =
                frames.head.iter().all(|frame| self.pairing.matching.backward[*frame].is_none());
            verdict = Some(scopes::of_move(saids, moved.as_ref().map(Vec::as_slice), are_new));
        } else if self.has_lost_its_antecedent(pair) {
            verdict = Some(Verdict::unclear(
                "a statement that depends on what is before it follows something else now",
            ));
        }
        let carried = is_carried.then(|| Verdict::harmless("it moved to another file or setting"));
        let Some(verdict) = Verdict::worst(carried.into_iter().chain(verdict)) else { return };
        let finding = Finding {
            spots: entries.map(|entry| vec![spot(entry)]),
            frames: Some(self.spots(frames.as_ref().map(Vec::as_slice))),
            left: moved.base.first().map(|frame| frame.statement().text.clone()),
            entered: moved.head.first().map(|frame| frame.statement().text.clone()),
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
                         others: &[Entry<'_>],
                         frame: usize,
                         own: usize,
                         partner: Option<usize>,
                         other: usize| {
            let is_beside = |partner: usize| {
                let [one, other] = [others[partner], others[other]];
                (one.text, one.said.block) == (other.text, other.said.block)
            };
            !entries[frame].said.is_open()
                && partner
                    .is_none_or(|partner| partner + (own - frame) == other || is_beside(partner))
        };
        let lost = all.base.iter().copied().filter(|old| {
            let partner = matching.forward[*old];
            !partner.is_some_and(|new| all.head.contains(&new) || new == pair.head)
                && !keys.head.contains(&&self.entries.base[*old].said.statement().key)
                && !joined.base.contains_key(old)
                && !is_slight(
                    self.entries.base,
                    self.entries.head,
                    *old,
                    pair.base,
                    partner,
                    pair.head,
                )
        });
        let gained = all.head.iter().copied().filter(|new| {
            let partner = matching.backward[*new];
            !partner.is_some_and(|old| all.base.contains(&old) || old == pair.base)
                && !keys.base.contains(&&self.entries.head[*new].said.statement().key)
                && !joined.head.contains_key(new)
                && !is_slight(
                    self.entries.head,
                    self.entries.base,
                    *new,
                    pair.head,
                    partner,
                    pair.base,
                )
        });
        Both { base: lost.collect(), head: gained.collect() }
    }

    /// Whether a statement such as "This does not apply to staff" has moved away from what it is about.
    fn has_lost_its_antecedent(&self, pair: Both<usize>) -> bool {
        let matching = &self.pairing.matching;
        let before = self.entries.zip(pair).map(|(entries, index)| {
            (index.saturating_sub(2)..index).rfind(|before| !entries[*before].said.is_name())
        });
        let follows_the_same = before.base.and_then(|old| matching.forward[old]) == before.head;
        let follows_new_text = before.head.is_some_and(|new| matching.backward[new].is_none());
        if follows_the_same || follows_new_text {
            return false;
        }
        let saids = self.at(pair).map(|entry| entry.said);
        let sense = saids.head.sense();
        let refers_back = sense.opening.has(Cues::BACKWARD | Cues::EXCEPTION | Cues::BUT)
            && !sense.opening.has(Cues::FILLER)
            && sense.force != Force::Description;
        refers_back && before.head.is_some() || self.leans_on_another(pair)
    }

    /// Whether what it leans on, on either side, stands apart from it on the other.
    fn leans_on_another(&self, pair: Both<usize>) -> bool {
        let matching = &self.pairing.matching;
        let saids = self.at(pair).map(|entry| entry.said);
        let supports = saids.map(Said::leans_on);
        let keys = supports.map(|support| support.map(|said| &said.statement().key));
        let indices = saids
            .zip(supports)
            .zip(pair)
            .map(|((said, support), index)| Some(index - said.index + support?.index));
        let is_apart = |partner: Option<usize>, entries: &[Entry<'_>], own: usize| {
            partner.is_some_and(|partner| {
                let [support, own] = [entries[partner], entries[own]];
                (support.text, support.said.block) != (own.text, own.said.block)
            })
        };
        let at_head = indices.base.and_then(|old| matching.forward[old]);
        let at_base = indices.head.and_then(|new| matching.backward[new]);
        let has_another_turn = at_head != indices.head
            && !saids.any(|said| said.neighbour_before().is_some())
            && !supports.any(|support| support.is_none());
        keys.base != keys.head
            && (has_another_turn
                || is_apart(at_head, self.entries.head, pair.head)
                || is_apart(at_base, self.entries.base, pair.base))
    }

    /// Finds steps, ranks and commands that have changed places.
    pub(super) fn steps(&mut self) {
        let mut last: HashMap<(usize, usize), Both<usize>> = HashMap::default();
        for (base, head) in Vec::from_iter(self.pairing.matching.pairs()) {
            let (pair, entries) = (Both { base, head }, self.at(Both { base, head }));
            let is_listed = |said: Said<'_>| {
                said.role == Role::Code
                    || said.role == Role::Item && said.neighbour_before().is_none()
            };
            if entries.base.scope != entries.head.scope
                || entries.any(|entry| !is_listed(entry.said))
            {
                continue;
            }
            let before = last.insert((entries.base.text, entries.base.scope), pair);
            let is_ranked = |pair| !self.at(pair).any(|entry| !has_a_rank(entry.said));
            if let Some(before) = before.filter(|before| before.head > head && is_ranked(pair)) {
                let verdict = Verdict::unclear("steps or ranks stand in another order");
                let spots =
                    self.spots(Both { base: &[before.base, base], head: &[head, before.head] });
                self.found.push((
                    Finding {
                        spots,
                        frames: Some(Both::default()),
                        left: None,
                        entered: None,
                        verdict,
                    },
                    Lookup::None,
                ));
            }
        }
    }
}

/// Whether its place in its list matters. It does not matter in which order things are forbidden.
fn has_a_rank(said: Said<'_>) -> bool {
    let is_ranked = || {
        said.role == Role::Item
            && said.frames().next().is_some_and(|lead| lead.sense().cues.has(Cues::RANK))
    };
    (said.is_step || said.role == Role::Code || is_ranked()) && !said.sense().force.forbids()
}
