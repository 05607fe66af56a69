//! Lays a more specific value over a broader one (specification, section 9).

use foldhash::{HashMap, HashSet};

use crate::{Map, Node, Value};

/// Lays one source over those before it. Additive lists grow, and overlays keep their tombstones.
pub(crate) fn merge_source(base: &Map, source: &Map) -> Map {
    merge_maps(base, source, Place::Top)
}

/// Applies a selected overlay. Lists are replaced, and every tombstone takes effect.
pub(crate) fn apply_overlay(base: &Map, overlay: &Map) -> Map {
    merge_maps(base, overlay, Place::Plain)
}

pub(crate) fn is_additive(section: &str, key: &str) -> bool {
    Place::Top.child(section).child(key) == Place::Additive
}

/// What the path to a value means for the way it merges.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    /// A section, with the keys of its additive lists.
    Section(&'static [&'static str]),
    Additive,
    Variants,
    Profiles,
    Profile,
    /// Inside an overlay that has not been selected.
    Dormant,
    Plain,
}

impl Place {
    fn child(self, key: &str) -> Self {
        match (self, key) {
            (Self::Top, "activation") => Self::Section(&["include", "exclude"]),
            (Self::Top, "authority") => Self::Section(&["may_control", "must_not_control"]),
            (Self::Top, "language") => Self::Section(&["allowed"]),
            (Self::Top, "lexicon") => Self::Section(&["preferred", "forbidden"]),
            (Self::Top, "formatting" | "speech") => Self::Section(&["avoid"]),
            (Self::Top, "audiences" | "surfaces" | "tones") => Self::Variants,
            (Self::Top, "profiles") => Self::Profiles,
            (Self::Section(additive), _) if additive.contains(&key) => Self::Additive,
            (Self::Profiles, _) => Self::Profile,
            (Self::Variants | Self::Dormant, _) | (Self::Profile, "overrides") => Self::Dormant,
            _ => Self::Plain,
        }
    }

    fn item(self) -> Self {
        self.child("")
    }
}

/// These lists merge by `id` wherever they stand, even under `metadata`.
fn merges_by_id(key: &str) -> bool {
    matches!(key, "rules" | "tests" | "examples")
}

fn merge_maps(base: &Map, over: &Map, place: Place) -> Map {
    if over.is_empty() {
        return base.clone();
    }
    let tombstone = |node: &Node| (place == Place::Dormant).then(|| node.clone());
    let mut entries = Vec::with_capacity(base.len() + over.len());
    for (key, old) in base.entries() {
        let merged = match over.get(key) {
            None => Some(old.clone()),
            Some(new) if new.is_null() => tombstone(new),
            Some(new) => Some(merge_values(old, new, key, place.child(key))),
        };
        entries.extend(merged.map(|node| (key.clone(), node)));
    }
    for (key, new) in over.entries().iter().filter(|(key, _)| base.get(key).is_none()) {
        let added = match &new.value {
            Value::Null => tombstone(new),
            Value::List(items) if merges_by_id(key) => {
                Some(list(merge_by_id(&[], items, place.child(key)), new))
            }
            _ => Some(adopt(new, place.child(key))),
        };
        entries.extend(added.map(|node| (key.clone(), node)));
    }
    Map::from_entries(entries)
}

fn merge_values(old: &Node, new: &Node, key: &str, place: Place) -> Node {
    match (&old.value, &new.value) {
        (Value::Null, _) => adopt(new, place),
        (Value::Map(base), Value::Map(over)) => map(merge_maps(base, over, place), new),
        (Value::List(base), Value::List(over)) if merges_by_id(key) => {
            list(merge_by_id(base, over, place), new)
        }
        (Value::List(base), Value::List(over)) if place == Place::Additive => {
            list(append_unique(base, over), new)
        }
        _ => new.clone(),
    }
}

/// A value that has nothing under it: its tombstones have nothing to delete, and go.
fn adopt(node: &Node, place: Place) -> Node {
    match &node.value {
        _ if !has_operators(node) => node.clone(),
        Value::Map(entries) => map(merge_maps(&Map::default(), entries, place), node),
        Value::List(items) => {
            list(items.iter().map(|item| adopt(item, place.item())).collect(), node)
        }
        _ => node.clone(),
    }
}

fn has_operators(value: &Value) -> bool {
    match value {
        Value::List(items) => items.iter().any(|item| has_operators(item)),
        Value::Map(entries) => entries.iter().any(|(key, node)| {
            node.is_null() || merges_by_id(key) && node.as_list().is_some() || has_operators(node)
        }),
        _ => false,
    }
}

fn append_unique(base: &[Node], over: &[Node]) -> Vec<Node> {
    let mut seen: HashSet<&str> = base.iter().filter_map(|item| item.as_text()).collect();
    // Anything but a string fails validation, however often it stands there.
    let fresh = over.iter().filter(|item| item.as_text().is_none_or(|text| seen.insert(text)));
    base.iter().chain(fresh).cloned().collect()
}

fn merge_by_id(base: &[Node], over: &[Node], place: Place) -> Vec<Node> {
    let dormant = place == Place::Dormant;
    let mut slots: Vec<Option<Node>> = base.iter().cloned().map(Some).collect();
    let mut positions: HashMap<&str, usize> =
        base.iter().enumerate().filter_map(|(index, item)| Some((item.id()?, index))).collect();
    for item in over {
        let Some(id) = item.id() else {
            slots.push(Some(item.clone()));
            continue;
        };
        if item.is_disabled() && !dormant {
            if let Some(index) = positions.remove(id) {
                slots[index] = None;
            }
            continue;
        }
        let index = *positions.entry(id).or_insert_with(|| {
            slots.push(None);
            slots.len() - 1
        });
        slots[index] = Some(match &slots[index] {
            _ if item.is_disabled() => item.clone(),
            Some(old) if !(dormant && old.is_disabled()) => {
                merge_values(old, item, "", place.item())
            }
            _ => adopt(item, place.item()),
        });
    }
    slots.into_iter().flatten().collect()
}

fn map(entries: Map, from: &Node) -> Node {
    Node { value: Value::Map(entries), origin: from.origin }
}

fn list(items: Vec<Node>, from: &Node) -> Node {
    Node { value: Value::List(items.into()), origin: from.origin }
}
