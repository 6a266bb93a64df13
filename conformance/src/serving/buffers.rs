//! Bytes on their way in and out. Neither buffer keeps much memory once it is empty.

use std::collections::VecDeque;

/// Buffers are compacted and freed in units of at least this many bytes.
pub const CHUNK: usize = 64 << 10;

/// What has arrived, in one piece for the parser.
#[derive(Default)]
pub struct Input {
    bytes: Vec<u8>,
    taken: usize,
}

impl Input {
    pub fn add(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    #[inline]
    pub fn waiting(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    #[inline]
    pub fn take(&mut self, count: usize) {
        self.taken += count;
        // Compacting only after as many bytes were taken as remain keeps the total cost linear.
        let left = self.waiting().len();
        if left == 0 || self.taken >= left.max(CHUNK) {
            self.bytes.drain(..std::mem::take(&mut self.taken));
            self.bytes.shrink_to(4 * left.max(CHUNK));
        }
    }
}

/// What is to be sent, in pieces that are freed one by one and never moved.
#[derive(Default)]
pub struct Output {
    full: VecDeque<Vec<u8>>,
    in_full: usize,
    last: Vec<u8>,
    /// How much of the first piece has been sent.
    sent: usize,
}

impl Output {
    /// Where to append.
    #[inline]
    pub fn back(&mut self) -> &mut Vec<u8> {
        if self.last.len() >= CHUNK {
            self.in_full += self.last.len();
            self.full.push_back(std::mem::take(&mut self.last));
        }
        &mut self.last
    }

    #[inline]
    pub fn waiting(&self) -> usize {
        self.in_full + self.last.len() - self.sent
    }

    /// The bytes to send next. They are empty only if nothing is waiting.
    pub fn front(&self) -> &[u8] {
        &self.full.front().unwrap_or(&self.last)[self.sent..]
    }

    /// Drops some of the [`front`](Self::front).
    pub fn take(&mut self, count: usize) {
        self.sent += count;
        if !self.front().is_empty() {
            return;
        }
        self.sent = 0;
        match self.full.pop_front() {
            Some(piece) => self.in_full -= piece.len(),
            None => {
                self.last.clear();
                self.last.shrink_to(4 * CHUNK);
            }
        }
    }
}
