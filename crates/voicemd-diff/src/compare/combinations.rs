//! Finds combinations of selectors that may show what no single one does.
//!
//! A value is decided by the last overlay that mentions it. So for each value that an edit touches,
//! it is enough to try one overlay of each kind that mentions it differently, and to keep the
//! combinations whose last words, on the two sides, make a pair not seen before.

use voicemd_core::{Axis, Contract, Map, Selector};

use crate::delta::Delta;
use crate::mention::{Mention, in_map};
use crate::{Both, Kind, delta};

/// The most combinations weighed for one value.
const MAX_WEIGHED: usize = 4_096;
/// The most combinations compared in full for one contract.
const MAX_COMPARED: usize = 256;

#[derive(Default)]
pub(super) struct Combinations {
    /// The simplest first.
    pub(super) selectors: Vec<Selector>,
    pub(super) hit_bound: bool,
}

type Words<'a> = [Option<Mention<'a>>; 2];

/// `known` are the selectors that are compared in any case.
pub(super) fn search(contracts: Both<&Contract>, known: &[Selector]) -> Combinations {
    let has_default =
        contracts.any(|it| it.active(&Selector::default()).get(Axis::Profile).is_some());
    let mut found = Combinations::default();
    for delta in contested(contracts, has_default) {
        let last_words =
            |selector: &Selector| contracts.each().map(|it| last_word(it, selector, &delta));
        let mut seen: Vec<Words<'_>> = known.iter().map(last_words).collect();

        let mut candidates = vec![Selector::default()];
        for axis in Axis::ALL {
            let names = distinct_members(contracts, axis, &delta, has_default);
            let wider = names
                .iter()
                .flat_map(|name| candidates.iter().map(|it| it.clone().with(axis, *name)));
            let wider: Vec<_> = wider.take(MAX_WEIGHED).collect();
            candidates.extend(wider);
            found.hit_bound |= candidates.len() > MAX_WEIGHED;
            candidates.truncate(MAX_WEIGHED);
        }
        candidates.sort_by_key(|selector| {
            (selector.names().count(), selector.get(Axis::Profile).is_some())
        });
        for selector in candidates {
            let words = last_words(&selector);
            if words[0] != words[1] && !seen.contains(&words) {
                seen.push(words);
                found.selectors.extend((!found.selectors.contains(&selector)).then_some(selector));
            }
            if found.selectors.len() >= MAX_COMPARED {
                found.hit_bound = true;
                return found;
            }
        }
    }
    found
}

/// The values that an edit could change under some combination and not under the parts of it.
fn contested(contracts: Both<&Contract>, has_default: bool) -> Vec<Delta> {
    let data = contracts.map(Contract::data);
    let mut contested = Vec::new();
    for delta in
        delta::between(data.base, data.head).into_iter().filter(|it| it.kind != Kind::Reordered)
    {
        let binding = Axis::VARIANTS.into_iter().find(|axis| axis.key() == delta.path.name(2));
        if let Some((_, inner)) = delta.within_overlay() {
            // An overlay that has a value on both sides shows it when it is selected alone, unless
            // the default profile is laid over it.
            contested.extend((has_default || inner.kind != Kind::ValueChanged).then_some(inner));
        } else if let Some(axis) = binding.filter(|_| delta.path.name(0) == "profiles") {
            let names = Both { base: &delta.before, head: &delta.after };
            let bound = data.zip(names).map(|(data, name)| {
                name.as_ref()
                    .and_then(|name| axis.overlay(data, name.as_text()?))
                    .cloned()
                    .unwrap_or_default()
            });
            contested.extend(delta::between(&bound.base, &bound.head));
        } else if has_default {
            contested.push(delta);
        }
    }
    contested
}

fn last_word<'a>(
    contract: &'a Contract,
    selector: &Selector,
    delta: &Delta,
) -> Option<Mention<'a>> {
    let data = contract.data();
    let active = contract.active(selector);
    let overlays = active.overlays().filter_map(|(axis, name)| axis.overlay(data, name));
    std::iter::once(data).chain(overlays).filter_map(|layer| in_map(layer, delta, false)).last()
}

/// One member of the axis for each way of treating the value, of those that both sides define.
fn distinct_members<'a>(
    contracts: Both<&'a Contract>,
    axis: Axis,
    delta: &Delta,
    has_default: bool,
) -> Vec<&'a str> {
    let says = |data: &'a Map, axis: Axis, name: Option<&str>| {
        in_map(axis.overlay(data, name?)?, delta, false)
    };
    let mut kinds: Vec<Vec<Words<'a>>> = Vec::new();
    let mut names = Vec::new();
    for name in axis.names(contracts.head.data()) {
        let alone = Selector::default().with(axis, name);
        let axes = if axis == Axis::Profile { &Axis::ALL[..] } else { std::slice::from_ref(&axis) };
        let words = |axis: &Axis| {
            contracts.each().map(|it| says(it.data(), *axis, it.active(&alone).get(*axis)))
        };
        let kind: Vec<_> = axes.iter().map(words).collect();
        // A member that says nothing matters only by displacing what the default profile selects.
        let matters = has_default || kind.iter().flatten().any(Option::is_some);
        if matters && contracts.base.defines(&alone) && !kinds.contains(&kind) {
            kinds.push(kind);
            names.push(name);
        }
    }
    names
}
