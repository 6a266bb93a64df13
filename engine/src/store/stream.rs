//! A log of entries in order of id, with the groups that consume it.

mod blocks;
mod group;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use blocks::Block;
pub(crate) use group::{Consumer, Group, Pending};

use crate::Bytes;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId {
    pub ms: u64,
    pub seq: u64,
}

impl StreamId {
    pub const MIN: Self = Self { ms: 0, seq: 0 };
    pub const MAX: Self = Self { ms: u64::MAX, seq: u64::MAX };

    pub fn next(self) -> Option<Self> {
        self.offset(1)
    }

    pub fn previous(self) -> Option<Self> {
        self.offset(-1)
    }

    fn offset(self, by: i128) -> Option<Self> {
        let number = (u128::from(self.ms) << 64 | u128::from(self.seq)).checked_add_signed(by)?;
        Some(Self { ms: (number >> 64) as u64, seq: number as u64 })
    }
}

impl fmt::Display for StreamId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.ms, self.seq)
    }
}

impl From<StreamId> for Bytes {
    fn from(id: StreamId) -> Self {
        id.to_string().into()
    }
}

/// What a trim keeps.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Threshold {
    MaxLen(usize),
    MinId(StreamId),
}

/// Unlike other collections, a stream stays when it is empty.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    /// Each entry's names and values alternate.
    entries: BTreeMap<StreamId, Vec<Bytes>>,
    blocks: VecDeque<Block>,
    pub(crate) last_id: StreamId,
    /// The greatest id that `XDEL` has removed.
    pub(crate) max_deleted: StreamId,
    /// How many entries were ever added.
    pub(crate) added: i64,
    pub(crate) groups: BTreeMap<Bytes, Group>,
}

/// Groups are left out: a replica is not told of every delivery.
impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries && self.last_id == other.last_id
    }
}

impl Stream {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn get(&self, id: StreamId) -> Option<&[Bytes]> {
        self.entries.get(&id).map(Vec::as_slice)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (StreamId, &[Bytes])> {
        self.range(StreamId::MIN, StreamId::MAX)
    }

    /// The entries from one id to another, both included.
    pub fn range(
        &self,
        first: StreamId,
        last: StreamId,
    ) -> impl DoubleEndedIterator<Item = (StreamId, &[Bytes])> {
        let within = (first <= last).then(|| self.entries.range(first..=last));
        within.into_iter().flatten().map(|(&id, words)| (id, &words[..]))
    }

    pub fn group_names(&self) -> impl Iterator<Item = &Bytes> {
        self.groups.keys()
    }

    /// The id of the first entry, or 0-0.
    pub(crate) fn first_id(&self) -> StreamId {
        self.entries.keys().next().copied().unwrap_or_default()
    }

    /// The id of the last entry that is still there.
    pub(crate) fn top_id(&self) -> Option<StreamId> {
        self.entries.keys().next_back().copied()
    }

    /// The first id of the first block, whose entry may have been removed.
    pub(crate) fn first_block_id(&self) -> Option<StreamId> {
        self.blocks.front().map(|block| block.first)
    }

    /// Whether the ids of some block differ by more than 31 bits in either part.
    pub(crate) fn has_wide_block(&self) -> bool {
        self.blocks.iter().any(|block| block.is_wide)
    }

    /// Adds an entry whose id is above the last one.
    pub(crate) fn append(&mut self, id: StreamId, words: &[Bytes]) {
        if !self.blocks.back().is_some_and(|block| block.has_room(words)) {
            self.blocks.push_back(Block::new(id, words));
        }
        self.blocks.back_mut().expect("there is a block").append(id, words);
        self.entries.insert(id, words.to_vec());
        (self.last_id, self.added) = (id, self.added + 1);
    }

    pub(crate) fn remove(&mut self, id: StreamId) -> bool {
        if self.entries.remove(&id).is_none() {
            return false;
        }
        self.max_deleted = self.max_deleted.max(id);
        let place = self.blocks.partition_point(|block| block.first <= id) - 1;
        self.blocks[place].live -= 1;
        if self.blocks[place].live == 0 {
            self.blocks.remove(place);
        }
        true
    }

    /// Removes the oldest entries, and says how many. With a `limit`, as for `~`, it removes only
    /// whole blocks, and no more entries than that.
    pub(crate) fn trim(&mut self, threshold: Threshold, limit: Option<usize>) -> usize {
        let before = self.len();
        while let Some(block) = self.blocks.front_mut() {
            let len = self.entries.len();
            let goes_whole = match threshold {
                Threshold::MaxLen(most) => len > most && len - block.live >= most,
                Threshold::MinId(least) => block.last < least,
            };
            if limit.is_some_and(|limit| !goes_whole || before - len + block.live > limit) {
                break;
            }
            let count = match threshold {
                _ if goes_whole => block.live,
                Threshold::MaxLen(most) => len.saturating_sub(most),
                Threshold::MinId(least) => self.entries.range(..least).count(),
            };
            block.live -= count;
            (0..count).for_each(|_| drop(self.entries.pop_first()));
            if !goes_whole {
                break;
            }
            self.blocks.pop_front();
        }
        before - self.len()
    }
}
