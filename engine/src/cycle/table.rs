//! A server's hash table of volatile keys, reduced to what affects the cycle's cursor.
//!
//! What the cycle reclaims depends on which keys share a bucket, on how many buckets there are and
//! on the order in which they are visited. That is all that this keeps. Buckets are stored many to a
//! page, with their deadlines, so that the cursor reads memory in order and touches no live key.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::shape::Shape;
use crate::UnixMs;

/// A page has about two to this power of keys when the table is full.
const PAGE_BITS: u32 = 5;

/// A volatile key. `Id` tells it from others with the same hash.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<Id> {
    pub hash: u32,
    pub id: Id,
    pub deadline: UnixMs,
}

#[derive(Clone, Debug)]
pub(super) struct Table<Id> {
    shape: Shape,
    /// There are two to this power of buckets.
    bits: u32,
    pages: Vec<Vec<Item<Id>>>,
    /// No page has more keys than this.
    fullest: usize,
    len: usize,
    /// The cursor is read like a hash, by [`Shape::bucket`], so it keeps a meaning across a resize.
    cursor: u32,
}

/// The counts from one sample.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sample {
    pub tested: usize,
    pub due: usize,
    /// Whether it ended early because the cursor came round to the first bucket.
    pub ended_lap: bool,
}

impl<Id: Copy + PartialEq> Table<Id> {
    pub fn new(shape: Shape) -> Self {
        let bits = shape.bits_for(0);
        Self { shape, bits, pages: vec![Vec::new()], fullest: 0, len: 0, cursor: 0 }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn insert(&mut self, item: Item<Id>) {
        if self.len >= self.shape.capacity(self.bits) {
            self.resize(self.shape.bits_for(self.len + 1));
        }
        self.place(item);
        self.len += 1;
    }

    /// Removes a key if it is there with a deadline no later than `latest`, and returns that.
    pub fn remove(&mut self, hash: u32, id: Id, latest: UnixMs) -> Option<UnixMs> {
        let page = self.page(hash);
        let is_it = |item: &Item<Id>| (item.hash, item.id) == (hash, id) && item.deadline <= latest;
        let item = page.swap_remove(page.iter().position(is_it)?);
        self.len -= 1;
        Some(item.deadline)
    }

    /// Whether there is nothing to find, or under one key to a hundred buckets. A server leaves such
    /// a table alone until it has been shrunk.
    pub fn is_sparse(&self) -> bool {
        self.len * 100 < 1 << self.bits
    }

    /// Moves the cursor over whole buckets until it has tested `wanted` keys, or has given up on
    /// finding so many. The keys that are due are moved to `due`.
    pub fn walk(&mut self, wanted: usize, last_due: UnixMs, due: &mut Vec<Item<Id>>) -> Sample {
        let (shape, bits, page_bits) = (self.shape, self.bits, self.page_bits());
        let wanted = wanted.min(self.len);
        let mut allowance = wanted * shape.buckets_per_key;
        let mut sample = Sample::default();
        while sample.tested < wanted && allowance > 0 && !sample.ended_lap {
            let first = shape.bucket(self.cursor, bits);
            let page = &mut self.pages[first >> page_bits];
            let place = |item: &Item<Id>| shape.bucket(item.hash, bits).wrapping_sub(first);

            // A page is in no order, so its buckets from the cursor on are measured first.
            let mut sizes = [0; 1 << PAGE_BITS];
            let reach = ((1 << page_bits) - first % (1 << page_bits)).min(allowance);
            page.iter().map(place).filter(|&place| place < reach).for_each(|at| sizes[at] += 1);
            let mut visited = 0;
            while visited < reach && sample.tested < wanted {
                sample.tested += sizes[visited];
                visited += 1;
            }
            let kept = page.len();
            due.extend(
                page.extract_if(.., |item| (place(item) < visited) & (item.deadline <= last_due)),
            );
            sample.due += kept - page.len();

            allowance -= visited;
            self.cursor = shape.advance(self.cursor, bits, visited);
            sample.ended_lap = shape.rests_after_lap && self.cursor == 0;
        }
        self.len -= sample.due;
        sample
    }

    /// Tests `wanted` keys, each picked at random from all. The keys that are due are moved to `due`.
    pub fn pick(
        &mut self,
        wanted: usize,
        last_due: UnixMs,
        due: &mut Vec<Item<Id>>,
        rng: &mut ChaCha8Rng,
    ) -> Sample {
        let (wanted, mut sample) = (wanted.min(self.len), Sample::default());
        while sample.tested < wanted {
            // Drawing again after a miss gives the keys of full and of empty pages the same chance.
            let at = rng.random_range(0..self.pages.len() * self.fullest);
            let (page, at) = (&mut self.pages[at / self.fullest], at % self.fullest);
            let Some(item) = page.get(at) else { continue };
            sample.tested += 1;
            if item.deadline <= last_due {
                due.push(page.swap_remove(at));
                sample.due += 1;
            }
        }
        self.len -= sample.due;
        sample
    }

    /// Shrinks the table if the release would.
    pub fn shrink(&mut self) {
        if self.shape.is_too_large(self.bits, self.len) {
            self.resize(self.shape.bits_for(self.len));
        }
    }

    /// A server moves its keys a few at a time. On a held clock it is done within a tick or two.
    fn resize(&mut self, bits: u32) {
        if bits != self.bits {
            (self.bits, self.fullest) = (bits, 0);
            let pages = vec![Vec::new(); 1 << (bits - self.page_bits())];
            for item in std::mem::replace(&mut self.pages, pages).into_iter().flatten() {
                self.place(item);
            }
        }
    }

    fn place(&mut self, item: Item<Id>) {
        let page = self.page(item.hash);
        page.push(item);
        self.fullest = page.len().max(self.fullest);
    }

    /// A page has two to this power of buckets.
    fn page_bits(&self) -> u32 {
        (PAGE_BITS - self.shape.capacity(0).ilog2()).min(self.bits)
    }

    fn page(&mut self, hash: u32) -> &mut Vec<Item<Id>> {
        let index = self.shape.bucket(hash, self.bits) >> self.page_bits();
        &mut self.pages[index]
    }
}
