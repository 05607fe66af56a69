//! Pairs the items of two lists by what is in them, since few have an id.

use std::convert::Infallible;

use foldhash::HashMap;
use voicemd_core::{Node, Value};
use voicemd_text::shorten;

use super::sentences::prose;
use crate::align::{Fingerprint, Matching};
use crate::{Both, words};

/// How alike, in percent, two items must be to count as one that was edited.
const LIKENESS: usize = 50;

/// The surest signs come first, and each sees only what the earlier ones left.
pub(super) fn pair(lists: Both<&[Node]>) -> Matching {
    let Both { base, head } = lists;
    let mut matching = Matching::new(base.len(), head.len());
    let content = |item: &Node| {
        let mut json = serde_json::json!(item.value);
        json.sort_all_objects();
        Some(json.to_string())
    };
    matching.by_key(|old| content(&base[old]), |new| content(&head[new]));
    matching.by_key(|old| name(&base[old]), |new| name(&head[new]));
    let print = |item: &Node| Ok::<_, Infallible>(fingerprint(item));
    let Ok(_) = matching.by_likeness(LIKENESS, |old| print(&base[old]), |new| print(&head[new]));
    matching.by_key(|old| role(&base[old]), |new| role(&head[new]));
    let place = |list: &[Node], index: usize| list[index].as_map().map(|_| index);
    matching.by_key(|old| place(base, old), |new| place(head, new));
    matching
}

/// What to call each item in a key path: its id, its name or its role if no other has that, or else
/// its position.
pub(super) fn steps(list: &[Node]) -> Vec<String> {
    let mut counts: HashMap<&str, usize> = HashMap::default();
    list.iter().filter_map(label).for_each(|label| *counts.entry(label).or_default() += 1);
    let step = |(index, item): (usize, &Node)| match label(item) {
        Some(label) if counts[label] == 1 => label.to_owned(),
        _ => index.to_string(),
    };
    list.iter().enumerate().map(step).collect()
}

/// The items in their order, one short line each.
pub(super) fn outline(list: &[Node]) -> String {
    let line = |item: &Node| shorten(&serde_json::json!(item.value).to_string(), 70).to_string();
    Vec::from_iter(list.iter().map(line)).join("\n")
}

/// What the statements in an item stand under.
pub(super) fn label(item: &Node) -> Option<&str> {
    name(item).or_else(|| role(item))
}

fn name(item: &Node) -> Option<&str> {
    item.id().or_else(|| item.as_map()?.text("name"))
}

fn role(item: &Node) -> Option<&str> {
    item.as_map()?.text("role")
}

/// The words of an item. A short value has none, for it is either the same or another.
fn fingerprint(item: &Node) -> Fingerprint {
    let mut texts = Vec::from_iter(prose(item));
    if matches!(item.value, Value::Map(_) | Value::List(_)) {
        strings(item, &mut texts);
    }
    Fingerprint::of(texts.into_iter().flat_map(words::content_words))
}

fn strings<'a>(node: &'a Node, out: &mut Vec<&'a str>) {
    match &node.value {
        Value::Map(map) => map.iter().for_each(|(_, child)| strings(child, out)),
        Value::List(items) => items.iter().for_each(|item| strings(item, out)),
        value => out.extend(value.as_text()),
    }
}
