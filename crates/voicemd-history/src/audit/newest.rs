//! The newest gate that a channel has had, which binds every commit that it did not already have.
//!
//! A pin that lags, or that was rolled back, has an older gate. A branch from that pin could otherwise be
//! approved by a key that has since been revoked.

use std::ops::Range;
use std::sync::Arc;

use voicemd_review::Error;

use super::leg::Leg;
use super::reader::{GateOfTheDay, Reader};

#[derive(Clone)]
pub(super) struct NewestGate(pub(super) Arc<GateOfTheDay>);

impl NewestGate {
    pub(super) fn is_met_by(&self, other: &GateOfTheDay) -> bool {
        self.0.commit == other.commit || self.0.gate.weakenings(&other.gate).is_empty()
    }

    /// The hops that it binds: from the first that it does not have, until the leg's own gate is as strict.
    /// The end is `usize::MAX` if that never happens. Each of the `eras` has its first hop, and whether
    /// it is as strict.
    pub(super) fn bound_hops(
        &self,
        leg: &Leg<'_>,
        eras: &[(usize, bool)],
    ) -> Result<Range<usize>, Error> {
        if eras.iter().all(|(_, is_met)| *is_met) {
            return Ok(0..0);
        }
        let mut first = leg.length;
        while first > 0
            && !leg.reader.lineage().contains(self.0.commit, leg.hop(first - 1).head.id)?
        {
            first -= 1;
        }
        let current = eras.partition_point(|(start, _)| *start <= first) - 1;
        let met = eras[current..].iter().find(|(_, is_met)| *is_met);
        Ok(first..met.map_or(usize::MAX, |(start, _)| first.max(*start)))
    }

    /// `next` is an agreed gate, on a leg that has met this one.
    pub(super) fn advance(
        &mut self,
        reader: &Reader,
        next: &Arc<GateOfTheDay>,
    ) -> Result<(), Error> {
        let (own, lineage) = (&self.0, reader.lineage());
        if own.commit == next.commit {
            return Ok(());
        }
        // A stricter gate on an older branch may lack members who have joined since.
        let succeeds = match self.is_met_by(next) {
            true => {
                !next.gate.weakenings(&own.gate).is_empty()
                    && lineage.contains(next.commit, own.commit)?
            }
            false => !lineage.contains(own.commit, next.commit)?,
        };
        if succeeds {
            self.0 = next.clone();
        }
        Ok(())
    }
}
