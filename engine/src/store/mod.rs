//! The data of one database. Nothing here knows the time, or what it means for a key to be dead.

mod deadlines;
mod hash;
mod sorted_set;
mod stream;
mod value;

use std::hash::BuildHasher;
use std::hint::black_box;
use std::ops::{Index, IndexMut};

pub(crate) use deadlines::Deadlines;
pub(crate) use hash::Naming;
pub use hash::{Field, Hash};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
pub use sorted_set::SortedSet;
pub(crate) use stream::{Consumer, Group, Pending, Threshold};
pub use stream::{Stream, StreamId};
pub(crate) use value::ValueType;
pub use value::{List, Set, Value};

use crate::Bytes;
use crate::counters::AverageTtl;
use crate::idle::Accessed;

/// How many commands are worth [prefetching](crate::Node::prefetch) for at once.
pub const PREFETCHED: usize = 32;

/// Where a key is in its [`Keyspace`]. It stays there until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: Bytes,
    pub value: Value,
    pub accessed: Accessed,
}

/// Entries sit in a slab, and the index and the heaps hold only slots, so a key is stored once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Keyspace {
    slab: Vec<Option<Entry>>,
    vacant: Vec<Slot>,
    index: HashTable<Slot>,
    pub deadlines: Deadlines,
    /// For each hash with volatile fields, when the background cycle will next look at it.
    pub field_visits: Deadlines,
    pub average_ttl: AverageTtl,
}

#[inline]
fn hash_of(key: &[u8]) -> u64 {
    FxBuildHasher.hash_one(key)
}

#[inline]
fn occupant(slab: &[Option<Entry>], slot: Slot) -> &Entry {
    slab[slot.index()].as_ref().expect("a slot is not used after its key is removed")
}

impl Keyspace {
    /// How many keys there are, dead ones included.
    pub fn len(&self) -> usize {
        self.index.len()
    }

    /// The most keys that there have been at once.
    pub fn peak(&self) -> usize {
        self.slab.len()
    }

    #[inline]
    pub fn find(&self, key: &[u8]) -> Option<Slot> {
        self.index.find(hash_of(key), |&slot| *self[slot].key == *key).copied()
    }

    /// Reads the memory that commands on these keys will need. One lookup is a chain of cache misses,
    /// each waiting for the last. Taken link by link for many keys, the misses overlap.
    pub fn prefetch<'k>(&self, keys: impl Iterator<Item = &'k Bytes>) {
        let hashes = SmallVec::<[_; PREFETCHED]>::from_iter(keys.map(|key| hash_of(key)));
        // The first slot with a like hash is nearly always the key's.
        let found = hashes.iter().filter_map(|&hash| self.index.find(hash, |_| true).copied());
        let slots = SmallVec::<[_; PREFETCHED]>::from_iter(found);
        for &slot in &slots {
            black_box((
                self[slot].key.last().copied(),
                self[slot].accessed,
                self.deadlines.place(slot),
            ));
        }
        slots.iter().for_each(|&slot| self.deadlines.prefetch(slot));
    }

    /// Adds a key that is not there.
    pub fn insert(&mut self, key: &Bytes, value: Value) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slab.push(None);
            Slot(u32::try_from(self.slab.len() - 1).expect("a database has under 2^32 keys"))
        });
        self.slab[slot.index()] =
            Some(Entry { key: key.clone(), value, accessed: Accessed::default() });
        self.index.insert_unique(hash_of(key), slot, |&s| hash_of(&occupant(&self.slab, s).key));
        slot
    }

    pub fn remove(&mut self, slot: Slot) -> Entry {
        let entry = self.slab[slot.index()].take().expect("a key is removed once");
        if let Ok(found) = self.index.find_entry(hash_of(&entry.key), |&other| other == slot) {
            found.remove();
        }
        self.deadlines.remove(slot);
        self.field_visits.remove(slot);
        self.vacant.push(slot);
        entry
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.slots_from(0)
    }

    /// The slots in use whose index is at least `first`, in order.
    pub fn slots_from(&self, first: usize) -> impl Iterator<Item = Slot> {
        (first..self.slab.len()).filter(|&i| self.slab[i].is_some()).map(|i| Slot(i as u32))
    }
}

impl Index<Slot> for Keyspace {
    type Output = Entry;

    #[inline]
    fn index(&self, slot: Slot) -> &Entry {
        occupant(&self.slab, slot)
    }
}

impl IndexMut<Slot> for Keyspace {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Entry {
        self.slab[slot.index()].as_mut().expect("a slot is not used after its key is removed")
    }
}
