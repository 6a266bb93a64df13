//! The data of one database. Nothing here knows the time, or what it means for a key to be dead.

mod deadlines;
mod hash;
mod sorted_set;
mod stream;
mod value;

use std::hash::BuildHasher;
use std::ops::{Index, IndexMut};

pub(crate) use deadlines::Deadlines;
pub(crate) use hash::Naming;
pub use hash::{Field, Hash};
use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;
pub use sorted_set::SortedSet;
pub(crate) use stream::{Consumer, Group, Pending, Threshold};
pub use stream::{Stream, StreamId};
pub(crate) use value::ValueType;
pub use value::{List, Set, Value};

use crate::Bytes;
use crate::counters::AverageTtl;
use crate::idle::Accessed;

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
