//! Looks back on a change from a later commit. Its approval may have come after it, as the audit allows.

use std::sync::Arc;

use voicemd_diff::{Both, ContextDiff, Direction};
use voicemd_git::{CommitId, Repository};
use voicemd_review::{Change, Consent, Error, Question, Standing};

use super::causes::Plea;
use super::claim::{is_to_the_same, places, reverses};
use super::gates::{Course, Gates};
use super::leg::Leg;
use super::newest::NewestGate;
use super::reader::Reader;

/// One repository's history, for questions about changes that have been made.
pub struct Hindsight(Reader);

impl Hindsight {
    /// That of `repository`.
    pub fn new(repository: &Repository) -> Result<Self, Error> {
        Reader::new(repository).map(Self)
    }

    /// Names the authors of a change between two commits, if the gate had no need to.
    pub fn attribute(
        &self,
        change: &mut Change,
        context: Option<&ContextDiff>,
        sides: Both<CommitId>,
    ) -> Result<(), Error> {
        if change.authors.is_empty() {
            match self.0.provenance.authors(change, context, sides, true) {
                Err(Error::Git(voicemd_git::Error::Shallow { .. })) => {}
                authors => change.authors = authors?,
            }
        }
        Ok(())
    }

    /// Puts each of the `changes` between `sides` that lacked approval to the approvals that came later, up
    /// to `tip`. Each has the contexts that it reaches. It is quickest if the oldest are asked about first.
    pub fn settle<'a>(
        &self,
        sides: Both<CommitId>,
        tip: CommitId,
        changes: impl IntoIterator<Item = (&'a mut Change, Vec<&'a ContextDiff>)>,
    ) -> Result<(), Error> {
        let lineage = self.0.lineage();
        let waits = |(change, _): &(&mut Change, _)| change.standing == Standing::NeedsApproval;
        let waiting = Vec::from_iter(changes.into_iter().filter(waits));
        if waiting.is_empty()
            || tip == sides.head
            || !lineage.contains(tip, sides.head)?
            || !lineage.contains(sides.head, sides.base)?
        {
            return Ok(());
        }
        let mut leg = Leg::new(&self.0, Both { base: sides.base, head: tip })?;
        let start = self.0.gate(sides.base)?;
        let course = Course::follow(&leg, Gates::trusting(start.clone()), &mut NewestGate(start))?;
        let mut made_in = 0;
        while !lineage.contains(leg.hop(made_in).head.id, sides.head)? {
            made_in += 1;
        }
        for (change, reach) in waiting {
            let reach = Vec::from_iter(reach.into_iter().cloned().map(Arc::new));
            let contexts = course.at(0).stop(change, &reach).unwrap_or(reach);
            let consent = self.hear(change, &contexts, sides.base, made_in, &mut leg, &course)?;
            if let Some(consent) = consent {
                change.standing = consent.standing();
                consent.record(change);
            }
        }
        Ok(())
    }

    /// What the approvals amount to, if any came after the hop `made_in` and before the change was undone.
    fn hear(
        &self,
        change: &Change,
        contexts: &[Arc<ContextDiff>],
        base: CommitId,
        made_in: usize,
        leg: &mut Leg<'_>,
        course: &Course,
    ) -> Result<Option<Consent>, Error> {
        let contexts = places(contexts);
        let offered = leg.offers(change, contexts[0], base)?;
        let Some(last) = offered.last().map(|(hop, _)| *hop).filter(|hop| *hop >= made_in) else {
            return Ok(None);
        };
        // An approval from then on is for the change being made anew.
        let mut end = made_in + 1;
        while end <= last && !self.undoes_or_repeats(leg, end, change, contexts[0])? {
            end += 1;
        }
        let whole_length = std::mem::replace(&mut leg.length, end);
        let authors = &change.authors;
        let question = Question { change, contexts: &contexts, authors, comparison: None };
        let plea = Plea { question, base, hop: Some(0), first_hop: 0, earlier: &[] };
        let heard = plea.hear(leg, course);
        leg.length = whole_length;
        Ok(Some(heard?.0))
    }

    fn undoes_or_repeats(
        &self,
        leg: &Leg<'_>,
        hop: usize,
        change: &Change,
        context: Option<&ContextDiff>,
    ) -> Result<bool, Error> {
        let (hop, lineage) = (leg.hop(hop), self.0.lineage());
        let edits = lineage.edits(&hop.head)?;
        if !edits.iter().any(|edit| edit.path == std::path::Path::new(&change.cause.place.file)) {
            return Ok(false);
        }
        let later = self.0.provenance.compare(hop.sides(), context)?;
        let mut later = later.iter().cloned().map(Change::from);
        let takes_back = |later: &Change| {
            reverses(later, change)
                || is_to_the_same(later, change) && later.direction == Direction::Tightened
        };
        Ok(later.any(|later| later.id == change.id || takes_back(&later)))
    }
}
