//! How releases size their table of volatile keys, and in what order they walk it.

use crate::{Behaviour, Profile};

/// The keys that fit in one of Valkey's buckets, which is a cache line.
const WIDE_BUCKET: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    wide: bool,
    in_order: bool,
    shrinks_sooner: bool,
    pub rests_after_lap: bool,
    /// How many buckets a sample may visit for each key that it wants.
    pub buckets_per_key: usize,
}

impl Shape {
    pub fn of(profile: Profile) -> Self {
        let wide = profile.has(Behaviour::WideBuckets);
        Self {
            wide,
            in_order: profile.has(Behaviour::CycleWalksInOrder),
            shrinks_sooner: profile.has(Behaviour::TableShrinksSooner),
            rests_after_lap: profile.has(Behaviour::CycleRestsAfterLap),
            buckets_per_key: if wide { 10 } else { 20 },
        }
    }

    /// How many keys a table of two to the power `bits` buckets takes before it grows.
    pub fn capacity(self, bits: u32) -> usize {
        (if self.wide { WIDE_BUCKET } else { 1 }) << bits
    }

    /// The size that a table is given when it is resized for this many keys.
    pub fn bits_for(self, keys: usize) -> u32 {
        // Valkey aims at 6.4 keys a bucket or fewer.
        let buckets = if self.wide { (keys * 5).div_ceil(32) } else { keys.max(4) };
        buckets.next_power_of_two().ilog2()
    }

    pub fn is_too_large(self, bits: u32, keys: usize) -> bool {
        let capacity = self.capacity(bits);
        match (self.wide, self.shrinks_sooner) {
            (true, _) => keys * 100 <= capacity * 13,
            (false, true) => keys * 8 <= capacity,
            (false, false) => keys * 10 < capacity,
        }
    }

    /// The bucket of a hash, numbered in the order of visits.
    ///
    /// A cursor that simply counts meets keys by the low bits of their hashes, so a resize shuffles
    /// them. `SCAN`'s cursor counts from the other end, so a resize only splits or joins neighbours.
    /// As one end of a hash is as random as the other, that is the order of the high bits.
    #[inline]
    pub fn bucket(self, hash: u32, bits: u32) -> usize {
        let hash = u64::from(hash);
        (if self.in_order { hash & ((1 << bits) - 1) } else { hash << bits >> u32::BITS }) as usize
    }

    /// The cursor after it has visited this many buckets.
    pub fn advance(self, cursor: u32, bits: u32, buckets: usize) -> u32 {
        if self.in_order {
            return cursor.wrapping_add(buckets as u32);
        }
        (((self.bucket(cursor, bits) + buckets) as u64) << (u32::BITS - bits)) as u32
    }
}
