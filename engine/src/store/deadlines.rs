//! The deadlines of a database's volatile keys: a heap that also knows where each key is in it.
//!
//! The earliest deadline, a key's deadline and the n-th volatile key are each one array read. Four
//! children a node keep the heap shallow, and siblings within one cache line.

use super::Slot;
use crate::UnixMs;

const CHILDREN: usize = 4;
const ABSENT: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(crate) struct Deadlines {
    heap: Vec<(UnixMs, Slot)>,
    /// For each slot, its place in the heap.
    places: Vec<u32>,
    /// The sampled cycle's copy of these deadlines, if it has ever run.
    pub mirror: crate::cycle::Mirror,
}

impl Deadlines {
    pub fn len(&self) -> usize {
        self.heap.len()
    }

    /// One of the [`len`](Self::len) keys, in no useful order. Any change may renumber them.
    pub fn nth(&self, index: usize) -> (UnixMs, Slot) {
        self.heap[index]
    }

    pub fn earliest(&self) -> Option<(UnixMs, Slot)> {
        self.heap.first().copied()
    }

    #[inline]
    pub fn get(&self, slot: Slot) -> Option<UnixMs> {
        self.place(slot).map(|place| self.heap[place].0)
    }

    /// Whether the key's deadline is before `now`. A negative one, which only a replica can hold,
    /// reads as none.
    #[inline]
    pub fn has_passed(&self, slot: Slot, now: UnixMs) -> bool {
        // The top of the heap is in the cache, and the key's own place seldom is.
        self.earliest().is_some_and(|(earliest, _)| earliest < now)
            && self.get(slot).is_some_and(|deadline| (UnixMs(0)..now).contains(&deadline))
    }

    pub fn set(&mut self, slot: Slot, deadline: UnixMs) {
        self.mirror.note(slot);
        let place = self.place(slot).unwrap_or_else(|| {
            if self.places.len() <= slot.index() {
                self.places.resize(slot.index() + 1, ABSENT);
            }
            self.heap.push((deadline, slot));
            self.heap.len() - 1
        });
        self.settle(place, (deadline, slot));
    }

    pub fn assign(&mut self, slot: Slot, deadline: Option<UnixMs>) {
        match deadline {
            Some(deadline) => self.set(slot, deadline),
            None => _ = self.remove(slot),
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: Slot) -> Option<UnixMs> {
        let place = self.place(slot)?;
        self.mirror.note(slot);
        self.places[slot.index()] = ABSENT;
        let (deadline, _) = self.heap.swap_remove(place);
        if let Some(&moved) = self.heap.get(place) {
            self.settle(place, moved);
        }
        Some(deadline)
    }

    /// Reads the key's place in the heap, and those that a new deadline is first compared with.
    #[inline]
    pub(super) fn prefetch(&self, slot: Slot) {
        if let Some(place) = self.place(slot) {
            let around = [place.saturating_sub(1) / CHILDREN, place, place * CHILDREN + 1];
            std::hint::black_box(around.map(|place| self.heap[place.min(self.len() - 1)].0));
        }
    }

    #[inline]
    pub(super) fn place(&self, slot: Slot) -> Option<usize> {
        self.places.get(slot.index()).filter(|&&place| place != ABSENT).map(|&p| p as usize)
    }

    /// Moves the hole at `place` up or down to where `item` belongs, and fills it.
    fn settle(&mut self, mut place: usize, item: (UnixMs, Slot)) {
        while place > 0 && self.heap[(place - 1) / CHILDREN].0 > item.0 {
            let parent = (place - 1) / CHILDREN;
            self.put(place, self.heap[parent]);
            place = parent;
        }
        loop {
            let first = place * CHILDREN + 1;
            let children = first..self.heap.len().min(first + CHILDREN);
            match children.min_by_key(|&child| self.heap[child].0) {
                Some(child) if self.heap[child].0 < item.0 => {
                    self.put(place, self.heap[child]);
                    place = child;
                }
                _ => return self.put(place, item),
            }
        }
    }

    fn put(&mut self, place: usize, item: (UnixMs, Slot)) {
        self.heap[place] = item;
        self.places[item.1.index()] = place as u32;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_heap_agrees_with_a_map() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut heap, mut map) = (Deadlines::default(), BTreeMap::new());
        for _ in 0..5000 {
            let (slot, deadline) =
                (Slot(rng.random_range(0..200)), UnixMs(rng.random_range(0..999)));
            match rng.random_range(0..4) {
                0 => assert_eq!(heap.remove(slot), map.remove(&slot)),
                1 if let Some((earliest, slot)) = heap.earliest() => {
                    assert_eq!(
                        (heap.remove(slot), map.remove(&slot)),
                        (Some(earliest), Some(earliest))
                    );
                }
                _ => {
                    heap.set(slot, deadline);
                    map.insert(slot, deadline);
                }
            }
            assert_eq!(heap.earliest().map(|(deadline, _)| deadline), map.values().min().copied());
            assert_eq!((heap.len(), heap.get(slot)), (map.len(), map.get(&slot).copied()));
        }
    }
}
