//! A tree object, parsed so that a name is quick to find.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use foldhash::fast::FixedState;
use gix::ObjectId;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;
use voicemd_core::RepoPath;

/// A parsed tree object, sorted by name.
pub(crate) struct Folder(pub(crate) Vec<Item>);

/// One entry of a tree or of the index.
pub(crate) struct Item {
    pub(crate) name: Box<[u8]>,
    /// The first bytes of the name, which settle most comparisons in one step.
    start: u128,
    pub(crate) kind: EntryKind,
    pub(crate) id: ObjectId,
    /// Saves a trip to the shared cache on every step of every path.
    pub(crate) folder: OnceLock<Arc<Folder>>,
    /// Until the whole folder is read, those of its entries that were asked for by name.
    seen: OnceLock<Box<Seen>>,
}

/// A search tree that only grows, so that an item can be lent out while others are added.
struct Seen {
    item: Item,
    next: [OnceLock<Box<Seen>>; 2],
}

impl Folder {
    pub(crate) fn parse(bytes: &[u8], hash: gix::hash::Kind) -> Result<Self, String> {
        let mut items = Vec::new();
        for entry in TreeRefIter::from_bytes(bytes, hash) {
            let entry = entry.map_err(|error| error.to_string())?;
            let name: &[u8] = entry.filename;
            if !is_entry_name(name) {
                return Err(format!("it has an entry named {:?}", entry.filename));
            }
            items.push(Item::new(name, entry.mode.kind(), entry.oid.to_owned()));
        }
        items.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        if items.windows(2).any(|pair| pair[0].name == pair[1].name) {
            return Err("it has two entries of one name".into());
        }
        Ok(Self(items))
    }
}

/// Whether a sound tree may have an entry of this name.
pub(crate) fn is_entry_name(name: &[u8]) -> bool {
    RepoPath::is_below_top(name) && !name.contains(&b'/')
}

pub(crate) fn find<'a>(items: &'a [Item], name: &[u8]) -> Option<&'a Item> {
    let start = start_of(name);
    let from = items
        .partition_point(|item| item.start < start || item.start == start && *item.name < *name);
    items.get(from).filter(|item| item.start == start && *item.name == *name)
}

/// The first bytes of `name`, padded with zeros. No name in Git has a zero byte, so these numbers
/// sort in the same order as the names.
fn start_of(name: &[u8]) -> u128 {
    let mut bytes = [0; size_of::<u128>()];
    bytes.iter_mut().zip(name).for_each(|(slot, byte)| *slot = *byte);
    u128::from_be_bytes(bytes)
}

impl Item {
    pub(crate) fn new(name: &[u8], kind: EntryKind, id: ObjectId) -> Self {
        let (folder, seen) = Default::default();
        Self { name: name.into(), start: start_of(name), kind, id, folder, seen }
    }

    /// The entry `name` of this folder. `look_up` is asked for it until it has been found once.
    pub(crate) fn recall<E>(
        &self,
        name: &[u8],
        look_up: impl Fn() -> Result<Option<Self>, E>,
    ) -> Result<Option<&Self>, E> {
        // Names are asked for in order, so the way goes by their hashes.
        let mut way = FixedState::default().hash_one(name);
        let mut slot = &self.seen;
        loop {
            // Another thread may fill the slot first, with this name or another.
            let seen = match slot.get() {
                Some(seen) => seen,
                None => {
                    let Some(item) = look_up()? else { return Ok(None) };
                    slot.get_or_init(|| Box::new(Seen { item, next: Default::default() }))
                }
            };
            if *seen.item.name == *name {
                return Ok(Some(&seen.item));
            }
            slot = &seen.next[usize::from(way % 2 == 1)];
            way = way.rotate_right(1);
        }
    }
}
