//! Reading a file through parsers that work on slices.

use std::io::Read;

use super::sink::Stop;

const LEAST: usize = 1 << 16;

/// A server holds no larger string, and a scenario no larger key.
const MOST: usize = 600 << 20;

pub(super) struct Chunks<R> {
    input: R,
    buffer: Vec<u8>,
    /// How much of the buffer has been taken.
    taken: usize,
    /// How much of the file has been taken.
    pub offset: u64,
}

impl<R: Read> Chunks<R> {
    pub fn new(input: R) -> Self {
        Self { input, buffer: Vec::new(), taken: 0, offset: 0 }
    }

    /// What has been read and not yet taken.
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.taken..]
    }

    pub fn take(&mut self, length: usize) {
        self.taken += length;
        self.offset += length as u64;
    }

    /// Doubles the [rest](Self::rest), so that a parser which starts over still takes linear time. Returns
    /// false at the end of the file.
    pub fn fill(&mut self) -> Result<bool, Stop> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        if self.buffer.len() >= MOST {
            return Err(Stop::Bad(
                "this entry is damaged, or larger than the limit of 600 MiB".to_owned(),
            ));
        }
        let wanted = self.buffer.len().max(LEAST).min(MOST - self.buffer.len());
        Ok(self.input.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? > 0)
    }

    /// Reads until there are so many bytes, or the file ends.
    pub fn peek(&mut self, length: usize) -> Result<&[u8], Stop> {
        while self.rest().len() < length && self.fill()? {}
        Ok(self.rest())
    }
}
