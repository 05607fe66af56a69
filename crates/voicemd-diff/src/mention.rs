//! What one layer has to say about one value. Causes, masks and combinations all start here.

use voicemd_core::{Contract, Layer, Map, Node, Selector, Value};

use crate::Step;
use crate::delta::Delta;

/// What a layer says about a value.
#[derive(Clone, Copy, Debug)]
pub struct Mention<'a> {
    /// What it does to it.
    pub verb: Verb,
    /// The value, or what stands in its way.
    pub node: &'a Node,
}

/// What a layer does to a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verb {
    /// It gives the value, or lists the item.
    Sets,
    /// `null`, at the value or above it.
    Nulls,
    /// `disabled: true`, on the item that holds the value.
    Disables,
    /// It puts something without the value in place of what holds it.
    Replaces,
}

impl PartialEq for Mention<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.verb == other.verb && (self.verb != Verb::Sets || self.node.value == other.node.value)
    }
}

/// What `data` says about the value that `delta` is about. `appends` is whether its list adds to the
/// inherited one.
pub fn in_map<'a>(data: &'a Map, delta: &Delta, appends: bool) -> Option<Mention<'a>> {
    let mention = |verb, node| Some(Mention { verb, node });
    // The last key on the way, and the mapping that has it.
    let (mut holder, mut last_key) = (data, delta.path.name(0));
    let mut node = holder.get(last_key)?;
    for step in &delta.path.0[1..] {
        node = match (step, &node.value) {
            (_, Value::Null) => break,
            (Step::Key(key), Value::Map(map)) => {
                (holder, last_key) = (map, key);
                map.get(key)?
            }
            (Step::Id(id), Value::List(_)) => {
                let item = holder.item_with_id(last_key, id)?;
                if item.is_disabled() {
                    return mention(Verb::Disables, item);
                }
                item
            }
            _ => return mention(Verb::Replaces, node),
        };
    }
    match delta.item() {
        _ if node.is_null() => mention(Verb::Nulls, node),
        None => mention(Verb::Sets, node),
        Some(wanted) => match holder.item_equal_to(last_key, wanted) {
            Some(item) => mention(Verb::Sets, item),
            None if appends => None,
            None => mention(Verb::Replaces, node),
        },
    }
}

pub(crate) fn in_layer<'a>(layer: &Layer<'a>, delta: &Delta) -> Option<Mention<'a>> {
    let appends =
        delta.path.0.len() == 2 && layer.appends_to(delta.path.name(0), delta.path.name(1));
    in_map(layer.data, delta, appends)
}

/// The layers of a context that say anything about the value, in the order in which they apply.
pub fn all<'a>(
    contract: &'a Contract,
    active: &'a Selector,
    delta: &Delta,
) -> Vec<(Layer<'a>, Mention<'a>)> {
    contract.layers(active).filter_map(|layer| Some((layer, in_layer(&layer, delta)?))).collect()
}
