//! A server packs a stream's entries into listpacks, which it calls nodes, and a trim with `~`
//! removes only whole ones. A block records which entries one of them holds, and its size.

use super::StreamId;
use crate::Bytes;
use crate::numbers::parse_int;

/// The defaults of `stream-node-max-entries` and `stream-node-max-bytes`.
const MAX_ENTRIES: usize = 100;
const MAX_BYTES: usize = 4096;

/// A listpack's header and end, the counts of live and removed entries, and the mark after the names.
const OVERHEAD: usize = 7 + 3 * 2;

#[derive(Clone, Debug)]
pub(super) struct Block {
    /// The first and last ids that were added, even if their entries have been removed.
    pub first: StreamId,
    pub last: StreamId,
    pub live: usize,
    pub is_wide: bool,
    /// A removed entry keeps its room.
    added: usize,
    bytes: usize,
    /// The first entry's field names, which an entry with the same ones does not repeat.
    names: Vec<Bytes>,
}

fn int_size(number: i64) -> usize {
    match number {
        0..128 => 2,
        -0x1000..0x1000 => 3,
        -0x8000..0x8000 => 4,
        -0x80_0000..0x80_0000 => 5,
        -0x8000_0000..0x8000_0000 => 6,
        _ => 10,
    }
}

/// Exact up to [`MAX_BYTES`], past which a block is full anyway.
fn word_size(word: &Bytes) -> usize {
    let packed = word.len() + if word.len() < 64 { 1 } else { 2 };
    parse_int(word).map_or(packed + if packed < 128 { 1 } else { 2 }, int_size)
}

impl Block {
    pub fn new(first: StreamId, words: &[Bytes]) -> Self {
        let names: Vec<_> = words.iter().step_by(2).cloned().collect();
        let bytes =
            OVERHEAD + int_size(names.len() as i64) + names.iter().map(word_size).sum::<usize>();
        Self { first, last: first, live: 0, is_wide: false, added: 0, bytes, names }
    }

    pub fn has_room(&self, words: &[Bytes]) -> bool {
        let wanted: usize = words.iter().map(|word| word.len()).sum();
        self.added < MAX_ENTRIES && self.bytes + wanted < MAX_BYTES
    }

    /// An entry is its flags, its id less the first one, its words, and the number of those parts.
    pub fn append(&mut self, id: StreamId, words: &[Bytes]) {
        let deltas = [id.ms.wrapping_sub(self.first.ms), id.seq.wrapping_sub(self.first.seq)];
        let deltas = deltas.map(|delta| delta as i64);
        let fields = words.len() as i64 / 2;
        let content = if words.iter().step_by(2).eq(&self.names) {
            words.iter().skip(1).step_by(2).map(word_size).sum::<usize>() + int_size(fields + 3)
        } else {
            int_size(fields) + words.iter().map(word_size).sum::<usize>() + int_size(2 * fields + 4)
        };
        self.bytes += int_size(0) + int_size(deltas[0]) + int_size(deltas[1]) + content;
        self.is_wide |= deltas.iter().any(|&delta| i32::try_from(delta).is_err());
        (self.last, self.live, self.added) = (id, self.live + 1, self.added + 1);
    }
}
