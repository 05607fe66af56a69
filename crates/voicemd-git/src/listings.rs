//! Reads trees from the packs as listings, and keeps a bounded number of them.

use std::cell::RefCell;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;
use gix::ObjectId;
use gix::odb::pack::Bundle;
use gix::odb::pack::data::entry::Header;
use thread_local::ThreadLocal;

use crate::listing::{Listing, MAX_DEPTH};

const MAX_BYTES_KEPT: usize = 128 << 20;

/// The listings of one repository.
#[derive(Default)]
pub(crate) struct Listings {
    packs: OnceLock<Vec<Bundle>>,
    kept: RwLock<Kept>,
    /// Each is large, and a new one for every tree would leave the heap full of holes.
    decoders: ThreadLocal<RefCell<gix::zlib::Inflate>>,
}

#[derive(Default)]
struct Kept {
    listings: HashMap<Key, Arc<Listing>>,
    bytes: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key {
    Id(ObjectId),
    /// A delta names its base by the place in the pack.
    Place {
        pack: usize,
        offset: u64,
    },
}

impl Listings {
    /// The tree `id`, from a pack of `store`, or else from what `read_whole` gives.
    pub(crate) fn get(
        &self,
        id: ObjectId,
        store: Option<&gix::odb::Store>,
        limit: usize,
        read_whole: impl FnOnce() -> Option<Vec<u8>>,
    ) -> Option<Arc<Listing>> {
        if let Some(known) = self.recall(Key::Id(id)) {
            return Some(known);
        }
        if let Some(packed) = store.and_then(|store| self.packed(id, store, limit)) {
            self.keep(Key::Id(id), &packed, 0);
            return Some(packed);
        }
        let listing = Arc::new(Listing::whole(read_whole()?, id.kind())?);
        self.keep(Key::Id(id), &listing, listing.weight());
        Some(listing)
    }

    fn packed(&self, id: ObjectId, store: &gix::odb::Store, limit: usize) -> Option<Arc<Listing>> {
        let offset_in = |bundle: &Bundle, id: ObjectId| {
            Some(bundle.index.pack_offset_at_index(bundle.index.lookup(id)?))
        };
        let mut packs = self.packs.get_or_init(|| open_packs(store, id.kind())).iter().enumerate();
        let (pack, bundle, mut offset) =
            packs.find_map(|(pack, bundle)| Some((pack, bundle, offset_in(bundle, id)?)))?;
        let mut decoder = self.decoders.get_or_default().borrow_mut();
        let mut inflate = |entry: &gix::odb::pack::data::Entry| {
            let size = usize::try_from(entry.decompressed_size).ok()?;
            if size > limit {
                return None;
            }
            let mut bytes = vec![0; size];
            decoder.reset();
            bundle.pack.decompress_entry(entry, &mut decoder, &mut bytes).ok()?;
            Some(bytes)
        };

        let mut deltas = Vec::new();
        let mut listing = loop {
            let key = Key::Place { pack, offset };
            if let Some(known) = self.recall(key) {
                break known;
            }
            let entry = bundle.pack.entry(offset).ok()?;
            offset = match entry.header {
                _ if deltas.len() > MAX_DEPTH => return None,
                Header::OfsDelta { base_distance } => {
                    entry.checked_base_pack_offset(base_distance)?
                }
                Header::RefDelta { base_id } => offset_in(bundle, base_id)?,
                Header::Tree => {
                    let whole = Arc::new(Listing::whole(inflate(&entry)?, id.kind())?);
                    self.keep(key, &whole, whole.weight());
                    break whole;
                }
                _ => return None,
            };
            deltas.push((key, entry));
        };
        let mut weight = 0;
        for (key, entry) in deltas.into_iter().rev() {
            listing = Arc::new(Listing::patched(&listing, &inflate(&entry)?, limit)?);
            // Each holds on to those under it, so a chain of large ones could outgrow the bound.
            weight += listing.weight();
            if weight > limit {
                return None;
            }
            self.keep(key, &listing, listing.weight());
        }
        Some(listing)
    }

    fn recall(&self, key: Key) -> Option<Arc<Listing>> {
        self.kept.read().unwrap_or_else(PoisonError::into_inner).listings.get(&key).cloned()
    }

    fn keep(&self, key: Key, listing: &Arc<Listing>, weight: usize) {
        let mut kept = self.kept.write().unwrap_or_else(PoisonError::into_inner);
        if kept.bytes > MAX_BYTES_KEPT {
            *kept = Kept::default();
        }
        kept.bytes += size_of::<Key>() + weight;
        kept.listings.insert(key, listing.clone());
    }
}

/// A pack that cannot be opened, or that comes later, is left to the reader of whole objects.
fn open_packs(store: &gix::odb::Store, hash: gix::hash::Kind) -> Vec<Bundle> {
    let borrowed = store.alternate_db_paths().unwrap_or_default();
    let folders = [store.path().to_owned()].into_iter().chain(borrowed);
    let files = folders.flat_map(|folder| std::fs::read_dir(folder.join("pack"))).flatten();
    let indices = files
        .flatten()
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "idx"));
    indices.filter_map(|index| Bundle::at(index, hash).ok()).collect()
}
