//! Turns differences in the frontmatter into changes.

use voicemd_core::{Axis, Contract, Map, Node, Selector, Source};

use super::cause::{self, View};
use super::lineage::Lineage;
use crate::align::align;
use crate::delta::{Delta, order};
use crate::{Both, Cause, Change, Draft, KeyPath, Kind, Mechanism, Place, Rule, Side, rules};

/// The change for a difference in the selected data, under one rule that it falls under.
pub(super) fn change(
    delta: &Delta,
    rule: &'static Rule,
    views: Both<View<'_>>,
    lineage: &Lineage<'_>,
) -> Option<Change> {
    let nodes = Both { base: delta.before.as_ref(), head: delta.after.as_ref() };
    let setters = views.zip(nodes).map(|(view, node)| setter(view?.0, node?));
    // What a file with broken YAML sets is unknown, not removed.
    let is_unreadable =
        |other: Option<&Source>| other.is_some_and(|source| source.data().is_none());
    if setters.base.is_some_and(|(source, _)| is_unreadable(lineage.at_head(source)))
        || setters.head.is_some_and(|(source, _)| is_unreadable(lineage.at_base(source)))
    {
        return None;
    }
    let (side, (source, line)) =
        setters.head.map(|it| (Side::Head, it)).or(setters.base.map(|it| (Side::Base, it)))?;
    let source = Place::new(source, line);
    let cause = match delta.kind {
        Kind::Reordered => cause::of_order(delta, views, lineage),
        _ => cause::find(delta, views, lineage),
    };
    let value =
        |node: &Node| if delta.kind == Kind::Reordered { order(node) } else { node.value.clone() };
    let change = Change::from(Draft {
        kind: delta.kind,
        rule,
        path: delta.path.to_string(),
        before: nodes.base.map(value),
        after: nodes.head.map(value),
        cause: cause.unwrap_or_else(|| Cause::edit(source.clone(), side)),
        source,
    });
    Some(Change { steps: delta.path.clone(), ..change })
}

/// The change for text that the prompt budget newly cuts (at the head) or cut before (at the base).
pub(super) fn budget(text: &str, side: Side, contract: &Contract, data: &Map) -> Option<Change> {
    let (source, line) = setter(contract, data.map("runtime")?.get("max_prompt_chars")?)?;
    let (place, steps) = (Place::new(source, line), KeyPath::of(&["runtime", "max_prompt_chars"]));
    let is_cut = side == Side::Head;
    let change = Change::from(Draft {
        kind: if is_cut { Kind::PromptCut } else { Kind::PromptRestored },
        rule: if is_cut { &rules::PROMPT_CUT } else { &rules::PROMPT_RESTORED },
        path: steps.to_string(),
        before: is_cut.then(|| text.into()),
        after: (!is_cut).then(|| text.into()),
        cause: Cause { mechanism: Mechanism::Budget, ..Cause::edit(place.clone(), side) },
        source: place,
    });
    Some(Change { steps, ..change })
}

fn setter<'a>(contract: &'a Contract, node: &Node) -> Option<(&'a Source, u32)> {
    Some((contract.source_of(node.origin)?, node.origin.line))
}

/// Differences in the names in force, which the prompt spells out: a profile that binds another
/// surface, or a `default` profile that came or went.
pub(super) fn bindings(views: Both<View<'_>>) -> Vec<Delta> {
    let (Some(base), Some(head)) = (views.base, views.head) else { return Vec::new() };
    let views = Both { base, head };
    let profiles = views
        .map(|(contract, active)| contract.data().map("profiles")?.get(active.get(Axis::Profile)?));
    let name = views
        .each()
        .into_iter()
        .find_map(|(_, active)| active.get(Axis::Profile))
        .unwrap_or_default();
    let delta = |keys: &[&str], nodes: Both<Option<&Node>>| Delta {
        kind: match (nodes.base, nodes.head) {
            (None, _) => Kind::ValueAdded,
            (_, None) => Kind::ValueRemoved,
            _ => Kind::ValueChanged,
        },
        path: KeyPath::of(keys),
        before: nodes.base.cloned(),
        after: nodes.head.cloned(),
    };
    if profiles.base.is_some() != profiles.head.is_some() {
        return vec![delta(&["profiles", name], profiles)];
    }
    let rebound = Axis::VARIANTS.into_iter().filter(|axis| base.1.get(*axis) != head.1.get(*axis));
    let binding = |axis: Axis| profiles.map(|profile| profile?.as_map()?.get(axis.key()));
    rebound.map(|axis| delta(&["profiles", name, axis.key()], binding(axis))).collect()
}

/// Why a context that the base has is gone.
pub(super) fn removal(
    base: &Contract,
    head: Option<&Contract>,
    selector: &Selector,
    lineage: &Lineage<'_>,
) -> Option<Change> {
    let (kind, path, before, source, cause) = match head {
        None => {
            let last = base.sources().last()?;
            let place = Place::new(last, 1);
            let cause = Cause {
                mechanism: lineage.absence(last),
                ..Cause::edit(place.clone(), Side::Base)
            };
            (
                Kind::ContractRemoved,
                "contract".to_owned(),
                place.file.as_str().into(),
                place,
                Some(cause),
            )
        }
        Some(head) => {
            let (axis, name) = selector
                .names()
                .find(|(axis, name)| axis.names(head.data()).all(|it| it != *name))?;
            let node = base.data().map(axis.section())?.get(name)?;
            let path = KeyPath::of(&[axis.section(), name]);
            let delta =
                Delta { kind: Kind::ValueRemoved, path, before: Some(node.clone()), after: None };
            let none = Selector::default();
            let cause =
                cause::find(&delta, Both { base, head }.map(|it| Some((it, &none))), lineage);
            let (source, line) = setter(base, node)?;
            (
                Kind::SelectorRemoved,
                delta.path.to_string(),
                name.into(),
                Place::new(source, line),
                cause,
            )
        }
    };
    Some(Change::from(Draft {
        kind,
        rule: &rules::CONTEXT_REMOVED,
        path,
        before: Some(before),
        after: None,
        cause: cause.unwrap_or_else(|| Cause::edit(source.clone(), Side::Base)),
        source,
    }))
}

/// The lines that differ in each frontmatter that one side cannot read.
pub(super) fn unreadable(lineage: &Lineage<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    // A document's frontmatter is compared with the rest of its text.
    let is_unreadable = |pair: &&Both<&Source>| {
        pair.any(|source| source.data().is_none()) && !pair.head.is_document()
    };
    for sources in lineage.kept.iter().filter(is_unreadable) {
        let lines = sources.map(|source| source.frontmatter().lines().collect::<Vec<_>>());
        for run in align(&lines.base, &lines.head).into_iter().filter(|run| !run.is_equal) {
            let text =
                |lines: &[&str]| (!lines.is_empty()).then(|| lines.join("\n").as_str().into());
            let (side, source, line) = match run.after.is_empty() {
                true => (Side::Base, sources.base, run.before.start),
                false => (Side::Head, sources.head, run.after.start),
            };
            let place = Place::new(source, line as u32 + 2);
            changes.push(Change::from(Draft {
                kind: Kind::TextChanged,
                rule: &rules::OTHER,
                path: "frontmatter".to_owned(),
                before: text(&lines.base[run.before]),
                after: text(&lines.head[run.after]),
                cause: Cause::edit(place.clone(), side),
                source: place,
            }));
        }
    }
    changes
}
