//! The data of a contract: JSON values that keep their key order and remember who set them.
//!
//! Collections are shared, not copied, so a child contract costs only what it changes, and two
//! contracts can tell by a pointer that they inherited the same section.

mod item_index;

use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use smol_str::SmolStr;

use crate::Sha256;
use crate::limits::MAX_SAFE_INTEGER;
use item_index::ItemIndex;

/// An immutable string that is cheap to clone.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Text(SmolStr);

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self(SmolStr::new(text))
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The place in a source that set a value. [`Contract::source_of`](crate::Contract::source_of)
/// names the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    pub(crate) source: SourceId,
    /// The line in the file, from 1.
    pub line: u32,
    /// The character in that line, from 1.
    pub column: u32,
}

/// Stands for a source's path inside an [`Origin`], which must stay small and `Copy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceId([u8; 8]);

impl SourceId {
    pub(crate) fn of(path: &Path) -> Self {
        let digest = Sha256::of(path.as_os_str().as_encoded_bytes());
        Self(std::array::from_fn(|index| digest.0[index]))
    }
}

/// A value and its origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The value.
    pub value: Value,
    /// Where it was set. For a merged collection, the most specific source that had a part in it.
    pub origin: Origin,
}

impl Node {
    /// A value that a program has made, and no source has set.
    #[doc(hidden)]
    pub fn made(value: Value) -> Self {
        Self { value, origin: Origin { source: SourceId([0; 8]), line: 1, column: 1 } }
    }

    /// The `id` of an item of `rules`, `tests` or `examples`.
    pub fn id(&self) -> Option<&str> {
        self.as_map()?.text("id")
    }

    /// Whether this item says `disabled: true`.
    pub fn is_disabled(&self) -> bool {
        self.as_map().is_some_and(|item| item.is_true("disabled"))
    }
}

impl Deref for Node {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.value
    }
}

/// A JSON value. Equality ignores origins and key order, and tells `1` from `1.0`, as prompts do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// The digits of an integer beyond 64 bits. It can appear in a prompt, but not in a hash.
    BigInt(Text),
    /// A finite number written with a fraction or an exponent.
    Float(f64),
    /// A string.
    Text(Text),
    /// An array.
    List(Arc<[Node]>),
    /// An object.
    Map(Map),
}

impl Value {
    /// The string, if this is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Node]> {
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The mapping, if this is one.
    pub fn as_map(&self) -> Option<&Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }

    /// The number, if this is a whole one from zero to the largest safe integer.
    pub fn as_count(&self) -> Option<u64> {
        let whole = match *self {
            Self::Int(number) => number,
            Self::Float(number) if number.fract() == 0.0 => number as i64,
            _ => return None,
        };
        (0..=MAX_SAFE_INTEGER).contains(&whole).then_some(whole as u64)
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether the two are equal scalars or the very same collection. It never looks inside one.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b)) => Arc::ptr_eq(a, b),
            (Self::Map(a), Self::Map(b)) => a.is_shared_with(b),
            _ => self == other,
        }
    }

    pub(crate) fn is_blank(&self) -> bool {
        match self {
            Self::Null => true,
            Self::Text(text) => text.is_empty(),
            Self::List(items) => items.is_empty(),
            Self::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    pub(crate) fn as_map_mut(&mut self) -> Option<&mut Map> {
        if let Self::Map(map) = self { Some(map) } else { None }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::BigInt(a), Self::BigInt(b)) | (Self::Text(a), Self::Text(b)) => a == b,
            (Self::List(a), Self::List(b)) => {
                Arc::ptr_eq(a, b) || a.iter().map(|n| &n.value).eq(b.iter().map(|n| &n.value))
            }
            (Self::Map(a), Self::Map(b)) => a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Int(number) => serializer.serialize_i64(*number),
            Self::Float(number) => serializer.serialize_f64(*number),
            // Most JSON readers would round a number this long.
            Self::BigInt(text) | Self::Text(text) => serializer.serialize_str(text),
            Self::List(items) => serializer.collect_seq(items.iter().map(|item| &item.value)),
            Self::Map(map) => serializer.collect_map(map.iter().map(|(k, node)| (k, &node.value))),
        }
    }
}

/// A mapping in the order of its source.
#[derive(Clone, Default)]
pub struct Map(Arc<Entries>);

#[derive(Clone, Default)]
struct Entries {
    ordered: Vec<(Text, Node)>,
    /// Built on first use, and only where a scan would be slower.
    index: OnceLock<HashMap<Text, usize>>,
    /// The same, for the items of its lists.
    items: OnceLock<Box<ItemIndex>>,
}

impl Map {
    const SCAN_UP_TO: usize = 32;

    /// The keys must be distinct.
    #[doc(hidden)]
    pub fn from_entries(ordered: Vec<(Text, Node)>) -> Self {
        Self(Arc::new(Entries { ordered, ..Entries::default() }))
    }

    /// The value under `key`.
    pub fn get(&self, key: &str) -> Option<&Node> {
        self.position(key).map(|index| &self.0.ordered[index].1)
    }

    /// The mapping under `key`, if that is one.
    pub fn map(&self, key: &str) -> Option<&Map> {
        self.get(key)?.as_map()
    }

    /// The string under `key`, if that is one.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_text()
    }

    /// The items under `key`; none if that is not a list.
    pub fn items(&self, key: &str) -> &[Node] {
        self.get(key).and_then(|node| node.as_list()).unwrap_or_default()
    }

    /// The entries, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &Node)> + Clone {
        self.0.ordered.iter().map(|(key, node)| (&**key, node))
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.0.ordered.len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.0.ordered.is_empty()
    }

    pub(crate) fn entries(&self) -> &[(Text, Node)] {
        &self.0.ordered
    }

    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether `key` is `true`.
    pub fn is_true(&self, key: &str) -> bool {
        self.get(key).is_some_and(|node| node.value == Value::Bool(true))
    }

    /// The strings in the list under `key`.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.items(key).iter().filter_map(|item| item.as_text())
    }

    /// The mappings in the list under `key` that are not switched off.
    pub fn enabled(&self, key: &str) -> impl Iterator<Item = &Map> + use<'_> {
        self.items(key).iter().filter(|item| !item.is_disabled()).filter_map(|item| item.as_map())
    }

    pub(crate) fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let index = self.position(key)?;
        Some(&mut self.edit().ordered[index].1)
    }

    pub(crate) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.edit().ordered.iter_mut().map(|(_, node)| node)
    }

    /// Replaces in place, or appends.
    pub(crate) fn insert(&mut self, key: &str, node: Node) {
        match self.get_mut(key) {
            Some(slot) => *slot = node,
            None => self.reshape().push((key.into(), node)),
        }
    }

    pub(crate) fn remove(&mut self, key: &str) {
        if let Some(index) = self.position(key) {
            self.reshape().remove(index);
        }
    }

    fn edit(&mut self) -> &mut Entries {
        let entries = Arc::make_mut(&mut self.0);
        entries.items.take();
        entries
    }

    fn reshape(&mut self) -> &mut Vec<(Text, Node)> {
        let entries = self.edit();
        entries.index.take();
        &mut entries.ordered
    }

    fn position(&self, key: &str) -> Option<usize> {
        let Entries { ordered, index, .. } = &*self.0;
        if ordered.len() <= Self::SCAN_UP_TO {
            // Many keys have the same length. Their first bytes tell most apart, with no `memcmp`.
            let first = |text: &str| text.bytes().next();
            return ordered.iter().position(|(name, _)| {
                name.len() == key.len() && first(name) == first(key) && **name == *key
            });
        }
        let build = || ordered.iter().enumerate().map(|(i, (name, _))| (name.clone(), i)).collect();
        index.get_or_init(build).get(key).copied()
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.is_shared_with(other)
            || self.len() == other.len()
                && self.iter().all(|(k, node)| other.get(k).is_some_and(|n| n.value == node.value))
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter().map(|(key, node)| (key, &node.value))).finish()
    }
}
