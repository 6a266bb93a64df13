//! A server's hash table of volatile keys, as far as its cursor can tell.
//!
//! What the cycle reclaims depends on which keys share a bucket, on how many buckets there are and
//! on the order in which they are visited. That is all that this keeps. Buckets are stored many to a
//! page, with their deadlines, so that the cursor reads memory in order and touches no live key.

use std::num::NonZeroU32;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::shape::Shape;
use crate::UnixMs;
use crate::store::{Keyspace, Slot};

/// A page has room for at most two to this power of keys when the table is full.
const PAGE_BITS: u32 = 5;

/// A database's [`Table`]. There is none until the cycle first runs there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Mirror(Option<Box<Table>>);

impl Mirror {
    /// Notes that a slot's deadline is being set or removed.
    #[inline]
    pub fn note(&mut self, slot: Slot) {
        if let Some(table) = &mut self.0 {
            table.note(slot);
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Item {
    hash: u32,
    slot: Slot,
    deadline: UnixMs,
}

#[derive(Clone, Copy, Debug, Default)]
struct Listing {
    /// Where the slot's item is, if it has one.
    hash: Option<NonZeroU32>,
    noted: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    shape: Shape,
    /// There are two to this power of buckets.
    bits: u32,
    pages: Vec<Vec<Item>>,
    len: usize,
    /// See [`Shape::bucket`]: it is read like a hash, so it keeps a meaning when the table is resized.
    cursor: u32,
    /// By slot.
    listings: Vec<Listing>,
    /// The slots whose items are out of date, each once.
    noted: Vec<Slot>,
}

/// What one sample met.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub tested: usize,
    pub due: usize,
    /// Whether it ended early because the cursor came round to the first bucket.
    pub ended_lap: bool,
}

impl Table {
    /// Takes the database's table out of it, brought up to date. Until it is
    /// [put back](Self::put_back), it is not told of changes.
    pub fn take(keys: &mut Keyspace, shape: Shape, seed: u64) -> Box<Self> {
        let mut table = keys.deadlines.mirror.0.take().unwrap_or_else(|| {
            let mut table = Box::new(Self::new(shape));
            (0..keys.deadlines.len()).for_each(|index| table.note(keys.deadlines.nth(index).1));
            table
        });
        let mut noted = std::mem::take(&mut table.noted);
        for slot in noted.drain(..) {
            table.unlist(slot);
            if let Some(deadline) = keys.deadlines.get(slot) {
                let hash = (xxh3_64_with_seed(&keys[slot].key, seed) as u32).max(1);
                table.list(Item { hash, slot, deadline });
            }
        }
        table.noted = noted;
        table.shrink();
        table
    }

    pub fn put_back(mut self: Box<Self>, keys: &mut Keyspace) {
        self.shrink();
        keys.deadlines.mirror.0 = Some(self);
    }

    fn new(shape: Shape) -> Self {
        let (listings, noted) = Default::default();
        let bits = shape.bits_for(0);
        Self { shape, bits, pages: vec![Vec::new()], len: 0, cursor: 0, listings, noted }
    }

    /// Whether there is nothing to find, or under one key to a hundred buckets. A server leaves such
    /// a table alone until it has been shrunk.
    pub fn is_sparse(&self) -> bool {
        self.len * 100 < 1 << self.bits
    }

    /// Moves the cursor over whole buckets until it has tested `wanted` keys, or has given up on
    /// finding so many. The keys that are due leave the table, and their slots are added to `due`.
    pub fn sample(&mut self, wanted: usize, last_due: UnixMs, due: &mut Vec<Slot>) -> Sample {
        let (shape, bits, page_bits) = (self.shape, self.bits, self.page_bits());
        let wanted = wanted.min(self.len);
        let mut allowance = wanted * shape.buckets_per_key;
        let mut sample = Sample::default();
        while sample.tested < wanted && allowance > 0 && !sample.ended_lap {
            let first = shape.bucket(self.cursor, bits);
            let page = &mut self.pages[first >> page_bits];
            let place = |item: &Item| shape.bucket(item.hash, bits).wrapping_sub(first);

            let mut sizes = [0; 1 << PAGE_BITS];
            let reach = ((1 << page_bits) - first % (1 << page_bits)).min(allowance);
            page.iter().map(place).filter(|&place| place < reach).for_each(|at| sizes[at] += 1);
            let mut visited = 0;
            while visited < reach && sample.tested < wanted {
                sample.tested += sizes[visited];
                visited += 1;
            }
            page.retain(|item| {
                let goes = place(item) < visited && item.deadline <= last_due;
                if goes {
                    self.listings[item.slot.index()].hash = None;
                    due.push(item.slot);
                    sample.due += 1;
                }
                !goes
            });

            allowance -= visited;
            self.cursor = shape.advance(self.cursor, bits, visited);
            sample.ended_lap = shape.rests_after_lap && self.cursor == 0;
        }
        self.len -= sample.due;
        sample
    }

    fn note(&mut self, slot: Slot) {
        if self.listings.len() <= slot.index() {
            self.listings.resize(slot.index() + 1, Listing::default());
        }
        if !std::mem::replace(&mut self.listings[slot.index()].noted, true) {
            self.noted.push(slot);
        }
    }

    fn list(&mut self, item: Item) {
        if self.len >= self.shape.capacity(self.bits) {
            self.resize(self.shape.bits_for(self.len + 1));
        }
        self.listings[item.slot.index()].hash = NonZeroU32::new(item.hash);
        self.page(item.hash).push(item);
        self.len += 1;
    }

    fn unlist(&mut self, slot: Slot) {
        if let Some(hash) = std::mem::take(&mut self.listings[slot.index()]).hash {
            self.page(hash.get()).retain(|item| item.slot != slot);
            self.len -= 1;
        }
    }

    fn shrink(&mut self) {
        if self.shape.is_too_large(self.bits, self.len) {
            self.resize(self.shape.bits_for(self.len));
        }
    }

    /// A server moves its keys a few at a time. On a held clock it is done within a tick or two.
    fn resize(&mut self, bits: u32) {
        if bits != self.bits {
            self.bits = bits;
            let pages = vec![Vec::new(); 1 << (bits - self.page_bits())];
            for item in std::mem::replace(&mut self.pages, pages).into_iter().flatten() {
                self.page(item.hash).push(item);
            }
        }
    }

    /// A page has two to this power of buckets.
    fn page_bits(&self) -> u32 {
        (PAGE_BITS - self.shape.capacity(0).ilog2()).min(self.bits)
    }

    fn page(&mut self, hash: u32) -> &mut Vec<Item> {
        let index = self.shape.bucket(hash, self.bits) >> self.page_bits();
        &mut self.pages[index]
    }
}
