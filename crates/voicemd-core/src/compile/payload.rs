//! The selected data and the bodies of a context, as indented JSON.

use crate::{Axis, Context, Map, Node, Source, Value, json};

pub(super) fn render(context: &Context, provenance: bool) -> String {
    let contract = context.contract();
    let Some(origin) = contract.sources().first().map(|source| source.start()) else {
        return String::new();
    };
    let node = |value| Node { value, origin };
    let list = |items: Vec<Value>| Value::List(items.into_iter().map(node).collect());
    let map = |entries: Vec<(&str, Value)>| {
        Value::Map(Map::from_entries(
            entries.into_iter().map(|(k, v)| (k.into(), node(v))).collect(),
        ))
    };
    let path = |source: &Source| Value::from(&*source.path().to_string_lossy());

    let selection = context.selection();
    let name = |axis| selection.active.get(axis).map_or(Value::Null, Value::from);
    let mut payload = vec![
        ("active", map(Axis::ALL.map(|axis| (axis.key(), name(axis))).into())),
        ("contract", Value::Map(selection.data.clone())),
        ("markdown_bodies", list(contract.bodies().map(|source| source.body().into()).collect())),
    ];
    if provenance {
        let bodies = contract
            .bodies()
            .map(|source| map(vec![("source", path(source)), ("content", source.body().into())]));
        let sources = contract.sources().iter().map(|source| path(source));
        let entries =
            vec![("markdown_bodies", list(bodies.collect())), ("sources", list(sources.collect()))];
        payload.push(("provenance", map(entries)));
    }
    json::indented(&map(payload))
}
