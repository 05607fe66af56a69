//! Finds the differences between two trees by key path, and the prose in each.

use voicemd_core::{Node, Value};

use super::items;
use super::sentences::{has_sentence, prose};
use crate::reader::Text;
use crate::{Both, KeyPath, Kind, Step};

/// Stands over a phrase that is no sentence: it is some key's value, and does not merely describe.
const IS_A_RULE: &str = "must";

const OTHER_VALUE: &str = "a value that another tool reads has changed";

/// Where a document numbers itself. Any other `version` may be a model's.
const VERSIONS: [&[&str]; 2] = [&["version"], &["metadata", "version"]];

/// One difference.
pub(super) struct Edit<'a> {
    pub(super) kind: Kind,
    pub(super) path: KeyPath,
    pub(super) nodes: Both<Option<&'a Node>>,
    /// The strings of prose in it.
    pub(super) passages: Vec<Both<Passage<'a>>>,
    /// Why it is unclear, whatever its prose says.
    pub(super) doubt: Option<&'static str>,
}

/// A string of prose, which is empty on a side that lacks it.
pub(super) struct Passage<'a> {
    pub(super) text: &'a str,
    /// What it stands under: its keys, and the names or roles of its items.
    pub(super) labels: Vec<String>,
}

pub(super) fn edits(roots: Both<Option<&Node>>) -> Vec<Edit<'_>> {
    let mut walk = Walk::default();
    walk.compare(roots, false);
    walk.edits
}

/// All the prose under `root`.
pub(super) fn passages(root: &Node) -> Vec<Passage<'_>> {
    let mut passages = Vec::new();
    collect(root, false, &mut Vec::new(), &mut passages);
    passages
}

#[derive(Default)]
struct Walk<'a> {
    path: KeyPath,
    /// They differ between the sides where an item has another name or role.
    labels: Both<Vec<String>>,
    edits: Vec<Edit<'a>>,
}

impl<'a> Walk<'a> {
    fn compare(&mut self, nodes: Both<Option<&'a Node>>, is_item: bool) {
        let is_root = self.path.0.is_empty() && !is_item;
        match nodes.map(|node| node.map(|node| &node.value)) {
            Both { base, head } if base == head => {}
            Both { base: Some(Value::Map(_)), head: Some(Value::Map(_)) } => self.entries(nodes),
            Both { base: Some(Value::List(_)), head: Some(Value::List(_)) } => self.items(nodes),
            Both { base: Some(_), head: Some(_) } => self.changed(nodes, is_item),
            // The keys of a new file are told one by one.
            Both { base, head } if is_root && base.or(head).and_then(Value::as_map).is_some() => {
                self.entries(nodes);
            }
            _ if is_root => self.items(nodes),
            _ => self.came_or_went(nodes, is_item),
        }
    }

    fn entries(&mut self, nodes: Both<Option<&'a Node>>) {
        let maps = nodes.map(|node| node?.as_map());
        let keys = maps.map(|map| map.into_iter().flat_map(|map| map.iter()).map(|(key, _)| key));
        let gone = keys.base.filter(|key| maps.head.is_none_or(|map| map.get(key).is_none()));
        for key in keys.head.chain(gone) {
            let labels = maps.map(|_| spelled(key));
            self.enter(Step::Key(key.into()), labels, maps.map(|map| map?.get(key)));
        }
    }

    fn items(&mut self, nodes: Both<Option<&'a Node>>) {
        let lists = nodes.map(|node| node.and_then(|node| node.as_list()).unwrap_or_default());
        let (matching, steps) = (items::pair(lists), lists.map(items::steps));
        let kept = (0..lists.head.len()).map(|new| (matching.backward[new], Some(new)));
        let gone = matching.lone_before().into_iter().map(|old| (Some(old), None));
        for (old, new) in kept.chain(gone) {
            let indices = Both { base: old, head: new };
            let pair = lists.zip(indices).map(|(list, index)| list.get(index?));
            if !pair.any(|item| item.is_some_and(is_collection)) {
                self.compare(pair, true);
                continue;
            }
            let step = steps.as_ref().zip(indices).map(|(steps, index)| steps.get(index?));
            let Some(step) = step.head.or(step.base) else { continue };
            let labels = pair.map(|item| {
                let label = item.or(pair.head).or(pair.base).and_then(items::label);
                label.map_or_else(|| format!("item {step}"), spelled)
            });
            self.enter(Step::Id(step.as_str().into()), labels, pair);
        }
        if !matching.pairs().map(|(_, new)| new).is_sorted() {
            self.push(Kind::Reordered, nodes, Vec::new(), Some("the items stand in another order"));
        }
    }

    fn enter(&mut self, step: Step, labels: Both<String>, nodes: Both<Option<&'a Node>>) {
        let is_item = matches!(step, Step::Id(_));
        self.path.0.push(step);
        self.labels.base.push(labels.base);
        self.labels.head.push(labels.head);
        self.compare(nodes, is_item);
        self.path.0.pop();
        self.labels.base.pop();
        self.labels.head.pop();
    }

    fn changed(&mut self, nodes: Both<Option<&'a Node>>, is_item: bool) {
        let is_prose = nodes.map(|node| node.and_then(prose).is_some());
        let texts = nodes.try_map(|node| node.and_then(|node| node.as_text()).ok_or(()));
        let texts = match texts {
            Ok(texts) if is_prose.base || is_prose.head => texts,
            _ => {
                let passages = self.lone_passages(nodes, is_item);
                let doubt = if self.is_new_version(nodes) { None } else { Some(OTHER_VALUE) };
                return self.push(Kind::ValueChanged, nodes, passages, doubt);
            }
        };
        let is_phrase = texts.any(|text| !has_sentence(text));
        let mut labels = self.labels.clone();
        if is_phrase && self.path.0.last() != Some(&Step::Key("description".into())) {
            labels = labels.map(|labels| [vec![IS_A_RULE.to_owned()], labels].concat());
        }
        let passages = texts.zip(labels).map(|(text, labels)| Passage { text, labels });
        let doubt = if is_item && is_phrase {
            // Whether a longer list allows more or less depends on a key that means nothing here.
            Some("an item that another tool reads has changed")
        } else {
            (is_prose.base != is_prose.head).then_some(OTHER_VALUE)
        };
        self.push(Kind::ValueChanged, nodes, vec![passages], doubt);
    }

    /// Whether one number has taken the place of another as the document's own version.
    fn is_new_version(&self, nodes: Both<Option<&Node>>) -> bool {
        let is_number = |node: &Node| match &node.value {
            Value::Int(_) | Value::Float(_) => true,
            value => value.as_text().is_some_and(|text| {
                text.trim_start_matches('v').chars().all(|c| c.is_ascii_digit() || c == '.')
            }),
        };
        VERSIONS.iter().any(|keys| self.path == KeyPath::of(keys))
            && nodes.each().into_iter().all(|node| node.is_some_and(is_number))
    }

    fn came_or_went(&mut self, nodes: Both<Option<&'a Node>>, is_item: bool) {
        let is_sentence =
            nodes.any(|node| node.and_then(|node| node.as_text()).is_some_and(has_sentence));
        let (kind, doubt) = match (is_item, nodes.head.is_some()) {
            (true, true) => (Kind::ItemAdded, "an item that another tool reads was added"),
            (true, false) => (Kind::ItemRemoved, "an item that another tool reads was deleted"),
            (false, true) => (Kind::ValueAdded, "a key that another tool reads was added"),
            (false, false) => (Kind::ValueRemoved, "a key that another tool reads was deleted"),
        };
        let doubt = if is_item && is_sentence { None } else { Some(doubt) };
        self.push(kind, nodes, self.lone_passages(nodes, is_item), doubt);
    }

    /// The prose of each side, with nothing on the other.
    fn lone_passages(
        &self,
        nodes: Both<Option<&'a Node>>,
        is_item: bool,
    ) -> Vec<Both<Passage<'a>>> {
        let found = nodes.zip(self.labels.clone()).map(|(node, mut labels)| {
            let mut passages = Vec::new();
            if let Some(node) = node {
                let is_listed_rule = is_item && bans_or_permits(&labels);
                collect(node, is_listed_rule, &mut labels, &mut passages);
            }
            passages.into_iter()
        });
        let nothing = |other: &Passage<'_>| Passage { text: "", labels: other.labels.clone() };
        let gone = found.base.map(|base| Both { head: nothing(&base), base });
        gone.chain(found.head.map(|head| Both { base: nothing(&head), head })).collect()
    }

    fn push(
        &mut self,
        kind: Kind,
        nodes: Both<Option<&'a Node>>,
        passages: Vec<Both<Passage<'a>>>,
        doubt: Option<&'static str>,
    ) {
        self.edits.push(Edit { kind, path: self.path.clone(), nodes, passages, doubt });
    }
}

/// Gathers the prose under `node`. An item of a list that bans or permits is prose, however short.
fn collect<'a>(
    node: &'a Node,
    is_listed_rule: bool,
    labels: &mut Vec<String>,
    out: &mut Vec<Passage<'a>>,
) {
    let lists_rules = node.as_list().is_some() && bans_or_permits(labels);
    let mut enter = |label: Option<String>, child: &'a Node| {
        let depth = labels.len();
        labels.extend(label);
        collect(child, lists_rules, labels, out);
        labels.truncate(depth);
    };
    match &node.value {
        Value::Map(map) => map.iter().for_each(|(key, child)| enter(Some(spelled(key)), child)),
        Value::List(list) => {
            for (index, item) in list.iter().enumerate() {
                let unnamed = || is_collection(item).then(|| format!("item {index}"));
                enter(items::label(item).map(spelled).or_else(unnamed), item);
            }
        }
        _ => {
            let text = if is_listed_rule { node.as_text() } else { prose(node) };
            out.extend(text.map(|text| Passage { text, labels: labels.clone() }));
        }
    }
}

/// Whether a list's key says what its items are, as `never` and `allowed-tools` do.
fn bans_or_permits(labels: &[String]) -> bool {
    labels.last().is_some_and(|key| {
        Text::new("item", std::slice::from_ref(key)).ends_in_a_ban()
            || Text::new(key, &[]).has_release()
    })
}

fn is_collection(node: &Node) -> bool {
    matches!(node.value, Value::Map(_) | Value::List(_))
}

/// A key as words.
fn spelled(key: &str) -> String {
    key.replace(['_', '-', '\n'], " ")
}
