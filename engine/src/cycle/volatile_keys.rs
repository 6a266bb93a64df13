//! The cycle without the rest of a node.

use super::Cycle;
use super::shape::Shape;
use super::table::{Item, Table};
use crate::{Profile, Span, UnixMs};

const RUN: usize = 1024;

/// A database of volatile keys of which only hashes and deadlines are kept.
///
/// With the same seed, its ticks reclaim what a [`Node`](crate::Node)'s would, for a fraction of the
/// time and memory.
#[derive(Clone, Debug)]
pub struct VolatileKeys {
    profile: Profile,
    effort: usize,
    cycle: Cycle,
    table: Table<u32>,
    /// New keys go into the table in runs, so that the processor can overlap their cache misses.
    arrivals: Vec<Item<u32>>,
}

impl VolatileKeys {
    /// `effort` is `active-expire-effort`, and is brought within its range of 1 to 10.
    pub fn new(profile: Profile, effort: u8, seed: u64) -> Self {
        let (effort, table) = (effort.clamp(1, 10).into(), Table::new(Shape::of(profile)));
        Self { profile, effort, cycle: Cycle::new(seed), table, arrivals: Vec::new() }
    }

    /// How many keys there are, dead ones included.
    pub fn stored(&self) -> usize {
        self.table.len() + self.arrivals.len()
    }

    /// Adds a key that is not there.
    pub fn insert(&mut self, key: &[u8], deadline: UnixMs) {
        let (hash, id) = self.cycle.hash(key);
        self.arrivals.push(Item { hash, id, deadline });
        if self.arrivals.len() == RUN {
            self.admit();
        }
    }

    /// Looks a key up. If it is dead, reclaims it and returns its deadline.
    pub fn access(&mut self, now: UnixMs, key: &[u8]) -> Option<UnixMs> {
        let (hash, id) = self.cycle.hash(key);
        self.admit();
        self.table.remove(hash, id, now - Span::millis(1))
    }

    /// Removes a key whatever its deadline. Returns whether it was there.
    pub fn remove(&mut self, key: &[u8]) -> bool {
        self.access(UnixMs(i64::MAX), key).is_some()
    }

    /// Runs the background cycle once, and returns the deadlines of the keys that it reclaimed.
    pub fn tick(&mut self, now: UnixMs) -> impl Iterator<Item = UnixMs> + use<> {
        self.admit();
        let due = self.cycle.run(&mut self.table, self.profile, self.effort, now);
        due.into_iter().map(|item| item.deadline)
    }

    fn admit(&mut self) {
        self.arrivals.drain(..).for_each(|item| self.table.insert(item));
    }
}
