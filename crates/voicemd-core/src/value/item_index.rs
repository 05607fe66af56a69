//! Finds an item of a long list without a scan.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;

use super::{Map, Node, Value};

/// The items of all the lists in one mapping.
#[derive(Clone)]
pub(super) struct ItemIndex {
    hasher: RandomState,
    /// The hash of each item with its list's key, and its place in that list; sorted.
    places: Vec<(u64, usize)>,
}

/// What an item is looked up by.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Id(&'a str),
    Equal(&'a Value),
}

impl Map {
    /// The first item with this `id` in the list under `key`.
    #[doc(hidden)]
    pub fn item_with_id(&self, key: &str, id: &str) -> Option<&Node> {
        self.find_item(key, Wanted::Id(id))
    }

    /// The first item that equals `value` in the list under `key`.
    #[doc(hidden)]
    pub fn item_equal_to(&self, key: &str, value: &Value) -> Option<&Node> {
        self.find_item(key, Wanted::Equal(value))
    }

    fn find_item(&self, key: &str, wanted: Wanted<'_>) -> Option<&Node> {
        let items = self.items(key);
        let is_wanted = |item: &&Node| match wanted {
            Wanted::Id(id) => item.id() == Some(id),
            Wanted::Equal(value) => item.value == *value,
        };
        if items.len() <= Self::SCAN_UP_TO {
            return items.iter().find(is_wanted);
        }
        let index = self.0.items.get_or_init(|| Box::new(ItemIndex::new(self)));
        let hash = index.hash(key, wanted);
        let from = index.places.partition_point(|(other, _)| *other < hash);
        let alike = index.places[from..].iter().take_while(|(other, _)| *other == hash);
        alike.filter_map(|(_, place)| items.get(*place)).find(is_wanted)
    }
}

impl ItemIndex {
    fn new(map: &Map) -> Self {
        let mut index = Self { hasher: RandomState::default(), places: Vec::new() };
        for (key, node) in map.iter() {
            for (place, item) in node.as_list().unwrap_or_default().iter().enumerate() {
                index.places.push((index.hash(key, Wanted::Equal(item)), place));
            }
        }
        index.places.sort_unstable();
        index
    }

    /// An item with an id has the hash of that id, so that it is found either way.
    fn hash(&self, key: &str, wanted: Wanted<'_>) -> u64 {
        match wanted {
            Wanted::Id(id) => self.hasher.hash_one((key, id)),
            Wanted::Equal(value) => match value.as_map().and_then(|item| item.text("id")) {
                Some(id) => self.hash(key, Wanted::Id(id)),
                None => self.hasher.hash_one((key, self.of_value(value))),
            },
        }
    }

    /// The same for values that are equal, whatever the order of their keys.
    fn of_value(&self, value: &Value) -> u64 {
        match value {
            Value::Null => 0,
            Value::Bool(flag) => self.hasher.hash_one(flag),
            Value::Int(number) => self.hasher.hash_one(number),
            Value::Float(number) => self.hasher.hash_one(number.to_bits()),
            Value::BigInt(text) | Value::Text(text) => self.hasher.hash_one(text),
            Value::List(items) => {
                items.iter().fold(0, |hash, item| self.hasher.hash_one((hash, self.of_value(item))))
            }
            Value::Map(map) => {
                let entries = map.iter().map(|(key, node)| (key, self.of_value(node)));
                entries.map(|entry| self.hasher.hash_one(entry)).fold(0, u64::wrapping_add)
            }
        }
    }
}
