//! Follows the gate along a leg.
//!
//! A stricter gate counts from the commit after it. So does a laxer one that was approved. One that
//! was not does not replace the gate before it: both stand, and a change must pass both. Otherwise
//! whoever can merge could switch the gate off, loosen a rule, and switch it on again.

use std::ops::Range;
use std::sync::Arc;

use voicemd_review::{Change, Consent, ContextDiff, Error, Gate, Offer, Question};

use super::claim::{Claim, Subject};
use super::leg::Leg;
use super::newest::NewestGate;
use super::reader::GateOfTheDay;

/// The gates that stand at one commit.
pub(super) struct Gates {
    /// The commit's own comes last.
    all: Vec<Arc<GateOfTheDay>>,
    /// What the last does to the others. Some of it is unapproved.
    pending: Vec<Claim>,
}

/// The gates of one leg.
pub(super) struct Course {
    /// Each, with the first hop that it judges.
    eras: Vec<(usize, Arc<Gates>)>,
    /// The hops that the channel's newest gate binds too, and the eras with that gate among them.
    bound: (Range<usize>, Vec<Arc<Gates>>),
    /// The weakenings along it that last to its end, and those from before that are still pending.
    pub(super) weakenings: Vec<Claim>,
}

impl Gates {
    pub(super) fn trusting(gate: Arc<GateOfTheDay>) -> Arc<Self> {
        Arc::new(Self { all: vec![gate], pending: Vec::new() })
    }

    fn own(&self) -> &Arc<GateOfTheDay> {
        &self.all[self.all.len() - 1]
    }

    pub(super) fn newest(&self) -> &Gate {
        &self.own().gate
    }

    pub(super) fn each(&self) -> impl Iterator<Item = &Arc<Gate>> {
        self.all.iter().map(|day| &day.gate)
    }

    pub(super) fn list(&self) -> Vec<Arc<Gate>> {
        self.each().cloned().collect()
    }

    /// Those of the contexts in which one of them stops `change`; `None` if none does.
    pub(super) fn stop(
        &self,
        change: &Change,
        contexts: &[Arc<ContextDiff>],
    ) -> Option<Vec<Arc<ContextDiff>>> {
        let stops = |context| self.each().any(|gate| gate.stops(change, context));
        let stopped = Vec::from_iter(contexts.iter().filter(|it| stops(Some(it))).cloned());
        (!stopped.is_empty() || contexts.is_empty() && stops(None)).then_some(stopped)
    }

    /// Whether they are the same gates, with the same weakenings pending.
    pub(super) fn are_like(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || self.all.len() == 1
                && other.all.len() == 1
                && self.own().commit == other.own().commit
    }

    pub(super) fn consent(&self, question: Question<'_>, offers: &[&Offer]) -> Consent {
        self.each()
            .map(|gate| gate.consent(question, offers))
            .reduce(Consent::and)
            .unwrap_or_default()
    }
}

impl Course {
    /// It also brings `newest` up to date.
    pub(super) fn follow(
        leg: &Leg<'_>,
        start: Arc<Gates>,
        newest: &mut NewestGate,
    ) -> Result<Self, Error> {
        let mut walk = Walk { leg, since: vec![0; start.all.len()], agreed: Vec::new() };
        let mut gates = start.clone();
        if start.all.len() > 1 {
            gates = walk.settle(start.all.clone(), &start.pending, None)?;
        }
        let mut eras = vec![(0, gates.clone())];
        let (mut read, mut next) = (start.own().clone(), 0);
        while let Some(hop) = leg.next_to_edit(next, &read.watched) {
            (read, next) = (leg.reader.gate(leg.hop(hop).head.id)?, hop + 1);
            // Where the file is invalid, the last sound one stands.
            if read.gate.is_sound() {
                walk.since.push(next);
                let all = gates.all.iter().chain([&read]).cloned().collect();
                gates = walk.settle(all, &gates.pending, Some(hop))?;
                eras.push((next, gates.clone()));
            }
        }
        let mut weakenings = walk.agreed;
        weakenings.retain(|claim| is_in_force(claim, gates.newest()));
        weakenings.extend(gates.pending.iter().cloned());

        let meets = |gates: &Gates| gates.all.iter().any(|own| newest.is_met_by(own));
        let mut met = Vec::from_iter(eras.iter().map(|(first, gates)| (*first, meets(gates))));
        // A pending weakening may be approved before the first hop.
        met[0].1 |= meets(&start);
        let hops = newest.bound_hops(leg, &met)?;
        let with_newest = |(_, gates): &(usize, Arc<Gates>)| {
            let all = [&newest.0].into_iter().chain(&gates.all).cloned().collect();
            Arc::new(Gates { all, pending: Vec::new() })
        };
        let bound_eras = eras.iter().map(with_newest).collect();
        let agreed = eras.iter().rev().find(|(_, gates)| gates.all.len() == 1);
        if let Some((first, gates)) = agreed
            && hops.end <= leg.length
            && (*first >= hops.end || meets(gates))
        {
            newest.advance(leg.reader, gates.own())?;
        }
        Ok(Self { eras, bound: (hops, bound_eras), weakenings })
    }

    /// The gates that judge a hop.
    pub(super) fn at(&self, hop: usize) -> &Arc<Gates> {
        let era = self.eras.partition_point(|(first, _)| *first <= hop) - 1;
        let (hops, bound_eras) = &self.bound;
        if hops.contains(&hop) { &bound_eras[era] } else { &self.eras[era].1 }
    }

    /// The gates that the new pin has.
    pub(super) fn at_the_end(&self) -> &Arc<Gates> {
        &self.eras[self.eras.len() - 1].1
    }

    /// Whether the channel's newest gate judges any hop beside the leg's own.
    pub(super) fn is_bound(&self) -> bool {
        !self.bound.0.is_empty()
    }

    pub(super) fn has_changed(&self) -> bool {
        self.eras.len() > 1
    }
}

/// Whether `newest` still has a weakening that was agreed to, or has gone further.
pub(super) fn is_in_force(claim: &Claim, newest: &Gate) -> bool {
    let Subject::Gate(weakened) = &claim.subject else { return false };
    let own = &claim.change;
    weakened.weakenings(newest).iter().any(|change| {
        change.id == own.id
            || change.path == own.path && own.before.is_some() && change.before == own.before
    })
}

struct Walk<'a> {
    leg: &'a Leg<'a>,
    /// For each gate that stands, the first hop that it judged. No earlier approval can weaken it.
    since: Vec<usize>,
    agreed: Vec<Claim>,
}

impl Walk<'_> {
    /// Lets go of each gate that the last of `all`, which came with `hop`, may replace.
    fn settle(
        &mut self,
        all: Vec<Arc<GateOfTheDay>>,
        earlier: &[Claim],
        hop: Option<usize>,
    ) -> Result<Arc<Gates>, Error> {
        let newest = all[all.len() - 1].clone();
        let mut gates = Gates { all: Vec::new(), pending: Vec::new() };
        for (old, since) in all.into_iter().zip(std::mem::take(&mut self.since)) {
            let is_newest = Arc::ptr_eq(&old, &newest);
            let weakenings = if is_newest { Vec::new() } else { old.gate.weakenings(&newest.gate) };
            let claim = |change| self.claim(&old, since, change, earlier, hop);
            let claims = weakenings.into_iter().map(claim).collect::<Result<Vec<_>, _>>()?;
            if is_newest || claims.iter().any(|claim| !claim.consent.is_given) {
                gates.all.push(old);
                gates.pending.extend(claims);
                self.since.push(since);
            } else {
                self.agreed.extend(claims);
            }
        }
        Ok(Arc::new(gates))
    }

    fn claim(
        &self,
        old: &GateOfTheDay,
        since: usize,
        change: Change,
        earlier: &[Claim],
        hop: Option<usize>,
    ) -> Result<Claim, Error> {
        let known = earlier.iter().find(|claim| claim.change.id == change.id);
        let sides = hop.map(|hop| self.leg.hop(hop).sides());
        let authors = match (known, sides) {
            (Some(known), _) => known.consent.authors.iter().cloned().collect(),
            (None, Some(sides)) => self.leg.authors(&change, None, sides)?,
            (None, None) => Vec::new(),
        };
        let added = self.leg.offers(&change, None, old.commit)?;
        let added = added.iter().filter(|(hop, _)| *hop >= since).map(|(_, offer)| offer);
        let mut offers: Vec<_> = known.into_iter().flat_map(|claim| &claim.offers).collect();
        for offer in added {
            if !offers.iter().any(|own| Arc::ptr_eq(&own.file, &offer.file)) {
                offers.push(offer);
            }
        }
        let question =
            Question { change: &change, contexts: &[None], authors: &authors, comparison: None };
        let consent = old.gate.consent(question, &offers);
        Ok(Claim {
            change: Arc::new(change),
            contexts: Vec::new(),
            consent,
            offers: offers.into_iter().cloned().collect(),
            base: old.commit,
            subject: Subject::Gate(old.gate.clone()),
        })
    }
}
