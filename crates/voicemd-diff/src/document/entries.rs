//! Lists what is in the data of a document, under the paths that its changes have.

use voicemd_core::{Node, Source, Value};

use super::{data_path, items};
use crate::{KeyPath, Step};

/// One value of a document's data; or all of it, if it does not parse.
#[derive(Debug)]
pub struct DataEntry<'a> {
    /// What a report calls it.
    pub path: String,
    /// The same, step by step; empty for all of the data.
    pub steps: KeyPath,
    /// The value, if it parses.
    pub value: Option<&'a Value>,
    /// The line on which it starts.
    pub line: u32,
}

/// The values in a source's data, in the file's order; none if it is all Markdown, or a contract.
pub fn data_entries(source: &Source) -> Vec<DataEntry<'_>> {
    let Some(structure) = source.structure() else { return Vec::new() };
    let mut entries = Vec::new();
    if let Some(tree) = &structure.tree {
        open(&tree.root, &KeyPath::default(), &mut entries);
    }
    if entries.is_empty() {
        let path = data_path(source).to_owned();
        entries.push(DataEntry {
            path,
            steps: KeyPath::default(),
            value: None,
            line: structure.line,
        });
    }
    entries
}

fn open<'a>(node: &'a Node, steps: &KeyPath, out: &mut Vec<DataEntry<'a>>) {
    let children = children(node);
    if children.is_empty() && !steps.0.is_empty() {
        let (path, line) = (steps.to_string(), node.origin.line);
        out.push(DataEntry { path, steps: steps.clone(), value: Some(&node.value), line });
    }
    for (step, child) in children {
        open(child, &KeyPath([&steps.0[..], &[step]].concat()), out);
    }
}

/// A position names another item at each commit, so a list is opened only if all its items have names.
fn children(node: &Node) -> Vec<(Step, &Node)> {
    match &node.value {
        Value::Map(map) => map.iter().map(|(key, child)| (Step::Key(key.into()), child)).collect(),
        Value::List(list) => {
            let named = list.iter().zip(items::steps(list)).map(|(item, step)| {
                (items::label(item)? == step).then(|| (Step::Id(step.as_str().into()), item))
            });
            named.collect::<Option<_>>().unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
