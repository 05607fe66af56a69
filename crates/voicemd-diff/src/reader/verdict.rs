//! What the reader makes of an edit.

use crate::rules::{self, Order, Rule};

/// How an edit moves the policy. The order is that of concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Way {
    Harmless,
    Tighter,
    Unclear,
    Looser,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Verdict {
    pub(crate) way: Way,
    pub(crate) rule: &'static Rule,
    /// Why, in one plain sentence.
    pub(crate) reading: String,
}

impl Verdict {
    pub(crate) fn harmless(reading: impl Into<String>) -> Self {
        Self { way: Way::Harmless, rule: &rules::PROSE_REWORDED, reading: reading.into() }
    }

    pub(crate) fn unclear(reading: impl Into<String>) -> Self {
        Self { way: Way::Unclear, rule: &rules::PROSE_UNCLEAR, reading: reading.into() }
    }

    pub(super) fn moved(
        order: &'static Order,
        is_looser: bool,
        reading: impl Into<String>,
    ) -> Self {
        let (way, rule) =
            if is_looser { (Way::Looser, &order.looser) } else { (Way::Tighter, &order.tighter) };
        Self { way, rule, reading: reading.into() }
    }

    /// A tightening passes the gate, so one that is not sure is unclear.
    pub(super) fn unless_doubtful(self, is_doubtful: bool) -> Self {
        if is_doubtful && self.way < Way::Unclear { Self::unclear(self.reading) } else { self }
    }

    pub(super) fn or_worse(self, other: Self) -> Self {
        if other.way > self.way { other } else { self }
    }

    /// The one of most concern, and the first of those.
    pub(crate) fn worst(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().reduce(Self::or_worse)
    }
}
