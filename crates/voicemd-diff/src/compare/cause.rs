//! Finds the edit behind a difference in the selected data.

use voicemd_core::{Axis, Contract, Layer, Selector, Source};

use super::lineage::Lineage;
use crate::delta::{Delta, order};
use crate::mention::{Mention, Verb};
use crate::{Both, Cause, Mechanism, Place, Side, mention};

/// One side of a context: its contract, and the names in force.
pub(super) type View<'a> = Option<(&'a Contract, &'a Selector)>;

/// The last word on a value decides it. So the cause is the head's last word if that is new, and
/// otherwise the loss of the base's.
pub(super) fn find(delta: &Delta, views: Both<View<'_>>, lineage: &Lineage<'_>) -> Option<Cause> {
    let said = views
        .map(|view| view.map(|(it, active)| mention::all(it, active, delta)).unwrap_or_default());
    let new_word = said.head.last().filter(|(layer, word)| {
        let earlier = lineage
            .at_base(layer.source)
            .and_then(|source| word_of(&said.base, source, layer.overlay));
        // An item that left a list is told where it stood.
        let left_its_list = earlier.is_some() && word.verb == Verb::Replaces;
        earlier != Some(*word) && !left_its_list
    });

    if let Some((layer, word)) = new_word {
        let below = said.head.iter().rev().nth(1).filter(|(_, below)| below.verb == Verb::Sets);
        let was_set_here = lineage
            .at_base(layer.source)
            .is_some_and(|it| word_of(&said.base, it, layer.overlay).is_some());
        let mechanism = match (word.verb, below) {
            _ if lineage.has_joined(layer.source) => Mechanism::SourceJoined,
            _ if is_rebound(layer, views.base) => Mechanism::Rebound,
            (Verb::Nulls, Some(_)) => Mechanism::Nulled,
            (Verb::Disables, Some(_)) => Mechanism::Disabled,
            (Verb::Replaces, Some(_)) if delta.item().is_some() => Mechanism::ListReplaced,
            (Verb::Sets, Some(below)) if !was_set_here && delta.before.is_some() => {
                Mechanism::Overrides(place(below))
            }
            _ => Mechanism::Edited,
        };
        return Some(cause(&(*layer, *word), Side::Head, mechanism));
    }

    let lost = said.base.last()?;
    let (layer, _) = lost;
    let mechanism = match (lineage.at_head(layer.source), said.head.last()) {
        (None, _) if lineage.absence(layer.source) != Mechanism::Edited => {
            lineage.absence(layer.source)
        }
        (Some(now), _) if has_lost_frontmatter(now) => Mechanism::FrontmatterLost,
        _ if is_rebound(layer, views.head) => Mechanism::Rebound,
        (_, Some(below)) if delta.after.is_some() => Mechanism::Uncovered(place(below)),
        _ => Mechanism::Edited,
    };
    Some(cause(lost, Side::Base, mechanism))
}

type Said<'a> = (Layer<'a>, Mention<'a>);

fn word_of<'a>(
    said: &[Said<'a>],
    source: &Source,
    overlay: Option<(Axis, &str)>,
) -> Option<Mention<'a>> {
    let is_it =
        |(layer, _): &&Said<'a>| std::ptr::eq(layer.source, source) && layer.overlay == overlay;
    said.iter().find(is_it).map(|(_, word)| *word)
}

/// Whether the overlay exists on the other side too, but is not selected there.
fn is_rebound(layer: &Layer<'_>, other: View<'_>) -> bool {
    layer.overlay.zip(other).is_some_and(|((axis, name), (contract, active))| {
        active.get(axis) != Some(name) && axis.overlay(contract.data(), name).is_some()
    })
}

/// Whether a source is all prose, yet still has the line that closed its frontmatter.
pub(super) fn has_lost_frontmatter(source: &Source) -> bool {
    !source.is_document()
        && source.frontmatter().is_empty()
        && source.body().lines().any(|line| line.trim() == "---")
}

fn place((layer, word): &Said<'_>) -> Place {
    Place::new(layer.source, word.node.origin.line)
}

fn cause(said: &Said<'_>, side: Side, mechanism: Mechanism) -> Cause {
    let overlay = said.0.overlay.map(|(axis, name)| (axis, name.to_owned()));
    Cause { place: place(said), side, overlay, mechanism }
}

/// The first layer that has the collection in another order than it had.
pub(super) fn of_order(
    delta: &Delta,
    views: Both<View<'_>>,
    lineage: &Lineage<'_>,
) -> Option<Cause> {
    let said = views
        .map(|view| view.map(|(it, active)| mention::all(it, active, delta)).unwrap_or_default());
    let is_reordered = |(layer, word): &&Said<'_>| {
        let earlier = lineage
            .at_base(layer.source)
            .and_then(|source| word_of(&said.base, source, layer.overlay));
        earlier.is_none_or(|earlier| order(earlier.node) != order(word.node))
    };
    said.head.iter().find(is_reordered).map(|said| cause(said, Side::Head, Mechanism::Edited))
}
