//! Says which way a change moves the policy, by its effect and not by its line.

mod case;
mod effects;
pub(crate) mod rules;
mod witness;

use std::fmt;

pub(crate) use case::{Case, Contrasts};
pub use witness::Witness;
pub(crate) use witness::witness;

/// Which way a change moves the policy. The order is that of importance.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// The head allows what the base stopped, checks less, applies in fewer places, or tells the
    /// model less.
    Loosened,
    /// The head stops what the base allowed, checks more, or applies in more places.
    Tightened,
    /// It matters, but has no order.
    Altered,
    /// It has no effect on meaning.
    Cosmetic,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Loosened => "loosened",
            Self::Tightened => "tightened",
            Self::Altered => "altered",
            Self::Cosmetic => "cosmetic",
        })
    }
}

/// One reason for a direction.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in reports.
    pub id: &'static str,
    /// The direction that it gives.
    pub direction: Direction,
    /// When it applies, as Markdown.
    pub about: &'static str,
}

impl Rule {
    /// Every rule. Each that loosens and has an opposite is followed by it.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        rules::ORDERS.iter().flat_map(|order| [&order.looser, &order.tighter]).chain(rules::OTHERS)
    }
}

/// The rules that a difference falls under: two, if it both loosens and tightens.
pub(crate) fn judge(case: &Case<'_>) -> Vec<&'static Rule> {
    if case.is_only_form() {
        return vec![&rules::LAYOUT];
    }
    let effect = rules::ORDERS.iter().find_map(|order| Some((order, (order.effect)(case)?)));
    match effect {
        Some((order, effect)) => {
            let moved = [(effect.looser, &order.looser), (effect.tighter, &order.tighter)];
            let moved: Vec<_> =
                moved.into_iter().filter_map(|(is, rule)| is.then_some(rule)).collect();
            if moved.is_empty() { vec![&rules::NO_EFFECT] } else { moved }
        }
        None if case.deletes_guidance() => vec![&rules::GUIDANCE_DELETED],
        None => vec![&rules::OTHER],
    }
}
