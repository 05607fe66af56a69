//! One version of a folder, as Git packs it: the entries that it keeps from another, and its own.
//!
//! A folder of ten thousand agents has another version at each of their pins. To put each version
//! together would cost the square of their number, so a name is looked up through the deltas.
//!
//! What does not fit this form, damage included, gives `None`. The caller then reads the whole tree,
//! and that says what is wrong.

mod delta;

use std::ops::Range;
use std::sync::Arc;

use gix::objs::TreeRefIter;

use crate::folder::{Item, is_entry_name};
use delta::{Delta, Instruction};

/// Git makes chains of 50 deltas by default.
pub(crate) const MAX_DEPTH: usize = 256;

/// The entries of a tree object. An offset counts the bytes of that object.
pub(crate) struct Listing {
    hash: gix::hash::Kind,
    base: Option<Arc<Listing>>,
    /// How many listings lie under this one.
    depth: usize,
    size: usize,
    /// Runs of whole entries of the base, in the order that both trees have them in.
    kept: Vec<Run>,
    /// All the other entries, end to end.
    bytes: Vec<u8>,
    own: Vec<Own>,
    /// The indices of `own`, sorted by name.
    by_name: Vec<u32>,
}

struct Run {
    offset: usize,
    in_base: Range<usize>,
}

/// A tree is far smaller than 4 GiB, and there may be millions of these.
struct Own {
    offset: u32,
    /// Where it ends in `bytes`.
    end: u32,
}

/// The bytes of one entry, and where the tree has them.
struct Placed<'a> {
    offset: usize,
    bytes: &'a [u8],
}

impl Placed<'_> {
    fn end(&self) -> usize {
        self.offset + self.bytes.len()
    }
}

impl Listing {
    /// The tree object `bytes`.
    pub(crate) fn whole(bytes: Vec<u8>, hash: gix::hash::Kind) -> Option<Self> {
        Self { size: bytes.len(), bytes, ..Self::empty(hash) }.finish()
    }

    /// The tree of at most `limit` bytes that `delta` makes of `base`.
    pub(crate) fn patched(base: &Arc<Self>, delta: &[u8], limit: usize) -> Option<Self> {
        let delta = Delta::parse(delta)?;
        if delta.base_size != base.size || delta.size > limit || base.depth >= MAX_DEPTH {
            return None;
        }
        let mut listing =
            Self { base: Some(base.clone()), depth: base.depth + 1, ..Self::empty(base.hash) };
        for instruction in delta.instructions {
            match instruction {
                Instruction::Insert(bytes) => listing.write(bytes),
                Instruction::Copy(range) => listing.copy(base, range)?,
            }
        }
        listing.finish()
    }

    /// The entry called `name`.
    pub(crate) fn item(&self, name: &[u8]) -> Option<Item> {
        let entry = TreeRefIter::from_bytes(self.find(name)?.bytes, self.hash).next()?.ok()?;
        Some(Item::new(name, entry.mode.kind(), entry.oid.to_owned()))
    }

    /// About how many bytes it holds, apart from its base.
    pub(crate) fn weight(&self) -> usize {
        size_of::<Self>()
            + self.bytes.capacity()
            + size_of_val(&*self.kept)
            + size_of_val(&*self.own)
            + size_of_val(&*self.by_name)
    }

    fn empty(hash: gix::hash::Kind) -> Self {
        let (kept, bytes, own, by_name) = Default::default();
        Self { hash, base: None, depth: 0, size: 0, kept, bytes, own, by_name }
    }

    fn write(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.size += bytes.len();
    }

    /// A copy may start and end inside an entry. Those parts are written out, and the rest is kept.
    fn copy(&mut self, base: &Self, mut range: Range<usize>) -> Option<()> {
        let (first, last) = (base.entry_at(range.start)?, base.entry_at(range.end - 1)?);
        if first.offset < range.start {
            let end = range.end.min(first.end());
            self.write(&first.bytes[range.start - first.offset..end - first.offset]);
            range.start = end;
        }
        let mut tail: &[u8] = &[];
        if !range.is_empty() && range.end < last.end() {
            tail = &last.bytes[..range.end - last.offset];
            range.end = last.offset;
        }
        if !range.is_empty() {
            self.index_written()?;
            if self.kept.last().is_some_and(|run| run.in_base.end > range.start) {
                return None;
            }
            self.kept.push(Run { offset: self.size, in_base: range.clone() });
            self.size += range.len();
        }
        self.write(tail);
        Some(())
    }

    /// Adds what was written since the last run to `own`. It must be whole entries.
    fn index_written(&mut self) -> Option<()> {
        let start = self.own.last().map_or(0, |own| own.end as usize);
        let mut entries = TreeRefIter::from_bytes(&self.bytes[start..], self.hash);
        loop {
            let offset = u32::try_from(self.size - entries.remaining_bytes().len()).ok()?;
            let Some(entry) = entries.next() else { return Some(()) };
            if !is_entry_name(entry.ok()?.filename) {
                return None;
            }
            let end = u32::try_from(self.bytes.len() - entries.remaining_bytes().len()).ok()?;
            self.own.push(Own { offset, end });
        }
    }

    fn finish(mut self) -> Option<Self> {
        self.index_written()?;
        self.own.shrink_to_fit();
        let name = |index: u32| (self.name(index), index);
        let mut names: Vec<_> = (0..u32::try_from(self.own.len()).ok()?).map(name).collect();
        names.sort();
        let has_twins = names.windows(2).any(|pair| pair[0].0 == pair[1].0)
            || names.iter().any(|(name, _)| self.find_kept(name).is_some());
        let by_name = names.iter().map(|(_, index)| *index).collect();
        (!has_twins).then_some(Self { by_name, ..self })
    }

    fn own_entry(&self, index: usize) -> Placed<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.own[before].end);
        let Own { offset, end } = self.own[index];
        Placed { offset: offset as usize, bytes: &self.bytes[start as usize..end as usize] }
    }

    /// An entry is a mode, a space, the name, a zero and an id.
    fn name(&self, index: u32) -> &[u8] {
        let entry = self.own_entry(index as usize).bytes;
        let start = entry.iter().position(|byte| *byte == b' ').map_or(0, |space| space + 1);
        &entry[start..entry.len() - self.hash.len_in_bytes() - 1]
    }

    fn find(&self, name: &[u8]) -> Option<Placed<'_>> {
        match self.by_name.binary_search_by(|index| self.name(*index).cmp(name)) {
            Ok(rank) => Some(self.own_entry(self.by_name[rank] as usize)),
            Err(_) => self.find_kept(name),
        }
    }

    fn find_kept(&self, name: &[u8]) -> Option<Placed<'_>> {
        let entry = self.base.as_ref()?.find(name)?;
        let run =
            self.kept.get(self.kept.partition_point(|run| run.in_base.end <= entry.offset))?;
        Some(Placed { offset: run.offset + entry.offset.checked_sub(run.in_base.start)?, ..entry })
    }

    /// The entry that has the byte at `offset`.
    fn entry_at(&self, offset: usize) -> Option<Placed<'_>> {
        let runs = &self.kept[..self.kept.partition_point(|run| run.offset <= offset)];
        if let Some(run) = runs.last().filter(|run| offset < run.offset + run.in_base.len()) {
            let entry = self.base.as_ref()?.entry_at(run.in_base.start + offset - run.offset)?;
            return Some(Placed { offset: run.offset + entry.offset - run.in_base.start, ..entry });
        }
        let index = self.own.partition_point(|own| own.offset as usize <= offset).checked_sub(1)?;
        Some(self.own_entry(index)).filter(|entry| offset < entry.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HASH: gix::hash::Kind = gix::hash::Kind::Sha1;

    /// With a name of one letter, it has 28 bytes.
    fn entry(name: &str, id: u8) -> Vec<u8> {
        [format!("40000 {name}\0").as_bytes(), &[id; 20]].concat()
    }

    fn patch(size: u8, instructions: &[&[u8]]) -> Option<Listing> {
        let base = Listing::whole([entry("a", 1), entry("b", 2), entry("c", 3)].concat(), HASH)?;
        Listing::patched(&Arc::new(base), &[&[84, size], &*instructions.concat()].concat(), 120)
    }

    fn copy(offset: u8, size: u8) -> [u8; 3] {
        [0x91, offset, size]
    }

    #[test]
    fn a_name_is_found_through_a_delta_that_cuts_entries() {
        // `b` becomes `x`, with the same id, and `c` goes.
        let listing = patch(56, &[&copy(0, 34), &[1, b'x'], &copy(35, 21)]).expect("it is sound");
        let id = |name: &str| Some(listing.item(name.as_bytes())?.id.as_bytes()[0]);
        assert_eq!(["a", "b", "c", "x"].map(id), [Some(1), None, None, Some(2)]);
    }

    #[test]
    fn what_is_no_sound_tree_is_declined() {
        let insert = |name| [vec![27 + str::len(name) as u8], entry(name, 9)].concat();
        assert!(patch(112, &[&copy(0, 84), &insert("d")]).is_some());
        let declined = [
            patch(112, &[&copy(0, 84), &insert("b")]),
            patch(113, &[&copy(0, 84), &insert("..")]),
            patch(56, &[&copy(0, 28), &copy(0, 28)]),
            patch(58, &[&copy(0, 30), &copy(56, 28)]),
            patch(30, &[&copy(0, 30)]),
            patch(56, &[&copy(56, 56)]),
            patch(56, &[&copy(0, 28)]),
            patch(28, &[&[28, 0]]),
            patch(124, &[&copy(0, 84), &insert("a-longer-name")]),
        ];
        assert_eq!(declined.map(|listing| listing.is_some()), [false; 9]);
    }
}
