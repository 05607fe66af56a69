//! The way from one pin to the next: its commits, and the approvals that they add.

use std::path::Path;
use std::rc::Rc;

use voicemd_diff::{Both, ContextDiff};
use voicemd_git::{Ancestor, CommitId};
use voicemd_review::{Change, Error, Offer};

use super::line::Line;
use super::reader::{Reader, Watched};

pub(super) struct Leg<'a> {
    pub(super) reader: &'a Reader,
    pub(super) ends: Both<CommitId>,
    /// How many hops it has.
    pub(super) length: usize,
    /// Thousands of legs may lie along one line, so they share it, and copy nothing from it.
    line: Rc<Line>,
    /// The position of the first hop on the line.
    offset: usize,
}

/// One commit along first parents, which is what one review saw.
pub(super) struct Hop {
    pub(super) base: CommitId,
    pub(super) head: Rc<Ancestor>,
}

impl Hop {
    /// Whether it leaves the old pin for another line of history, or goes back. No review saw that.
    fn is_jump(&self) -> bool {
        self.head.parents.first() != Some(&self.base)
    }

    pub(super) fn sides(&self) -> Both<CommitId> {
        Both { base: self.base, head: self.head.id }
    }
}

impl<'a> Leg<'a> {
    pub(super) fn new(reader: &'a Reader, ends: Both<CommitId>) -> Result<Self, Error> {
        let (line, positions) = reader.line(ends)?;
        let length = positions.head - positions.base;
        Ok(Self { reader, ends, length, line, offset: positions.base + 1 })
    }

    /// The hop at `index`, which must be less than the length.
    pub(super) fn hop(&self, index: usize) -> Hop {
        let commits = &self.line.commits[self.offset - 1..self.offset + self.length];
        Hop { base: commits[index].id, head: commits[index + 1].clone() }
    }

    /// The first hop from `start` on that may change what is `watched`.
    pub(super) fn next_to_edit(&self, start: usize, watched: &Watched) -> Option<usize> {
        if start >= self.length {
            return None;
        }
        // Only the first hop can be a jump.
        if self.hop(start).is_jump() {
            return Some(start);
        }
        let edits =
            watched.iter().filter_map(|path| self.line.next_to_edit(self.offset + start, path));
        edits.min().and_then(|position| self.hop_at(position))
    }

    fn hop_at(&self, position: usize) -> Option<usize> {
        position.checked_sub(self.offset).filter(|hop| *hop < self.length)
    }

    /// The authors of a change between these commits. There are none if the pin only moved back in history.
    pub(super) fn authors(
        &self,
        change: &Change,
        context: Option<&ContextDiff>,
        sides: Both<CommitId>,
    ) -> Result<Vec<String>, Error> {
        self.reader.provenance.authors(change, context, sides, true)
    }

    /// The new approvals that may cover `change` to `base`, each with its hop.
    pub(super) fn offers(
        &self,
        change: &Change,
        context: Option<&ContextDiff>,
        base: CommitId,
    ) -> Result<Vec<(usize, Offer)>, Error> {
        let provenance = &self.reader.provenance;
        let mut offers = Vec::new();
        for (position, file) in self.line.approvals_of(&change.cause.place.file) {
            let Some(hop) = self.hop_at(*position).filter(|_| file.mentions(change)) else {
                continue;
            };
            // After a jump, the old pin has a history of its own.
            let earlier = [self.hop(hop).base, self.ends.base];
            let earlier = if self.hop(0).is_jump() { &earlier[..] } else { &earlier[..1] };
            if let Some(offer) = self.reader.offer(file, self.hop(hop).head.id, earlier)?
                && !self.is_revoked_by_a_merge(hop, &offer)?
                && !provenance.is_overtaken(&offer, change, context, base)?
            {
                offers.push((hop, offer));
            }
        }
        Ok(offers)
    }

    /// Whether a later merge brings in a line that lacks the approval of `hop`, and has revoked its key.
    /// Git does not say which of the two lines was the main one, so the approval may be the newer.
    fn is_revoked_by_a_merge(&self, hop: usize, offer: &Offer) -> Result<bool, Error> {
        let (lineage, own) = (self.reader.lineage(), self.hop(hop).head.id);
        let later_hops = (hop + 1..self.length).map(|later| self.hop(later));
        for merge in later_hops.filter(|later| later.head.parents.len() > 1) {
            let edits = lineage.edits(&merge.head)?;
            if !edits.iter().any(|edit| edit.path.parent() == Some(Path::new(".voicemd"))) {
                continue;
            }
            let gates = merge.sides().try_map(|commit| self.reader.gate(commit))?;
            let refuses = gates.as_ref().map(|day| day.gate.refusal(offer, &[]).is_some());
            if gates.base.gate.has_approvers()
                && refuses == (Both { base: false, head: true })
                && !lineage.contains(merge.head.parents[1], own)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
