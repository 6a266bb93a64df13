//! The requests of one connection, parsed some way ahead so that their keys can be prefetched.

use std::ops::Range;

use ttlsim_engine::{Bytes, PREFETCHED};

use super::buffers::Input;
use crate::resp::request::{Malformed, Parser};

#[derive(Default)]
pub struct Requests {
    parser: Parser,
    /// Those in `waiting` are parsed and not yet taken. The others are kept for their memory.
    batch: Vec<Vec<Bytes>>,
    waiting: Range<usize>,
    /// What is wrong with the input after the waiting requests.
    fault: Option<Malformed>,
}

impl Requests {
    /// Puts the next request in `request`, and returns whether it has arrived.
    #[inline]
    pub fn next(&mut self, input: &mut Input, request: &mut Vec<Bytes>) -> Result<bool, Malformed> {
        if self.waiting.is_empty() && self.fault.is_none() {
            self.parse_batch(input);
        }
        let Some(index) = self.waiting.next() else {
            return self.fault.take().map_or(Ok(false), Err);
        };
        request.clear();
        std::mem::swap(request, &mut self.batch[index]);
        Ok(true)
    }

    /// The rest of a batch, if the request that was just taken is its first.
    #[inline]
    pub fn fresh(&self) -> &[Vec<Bytes>] {
        if self.waiting.start == 1 { &self.batch[self.waiting.clone()] } else { &[] }
    }

    fn parse_batch(&mut self, input: &mut Input) {
        let (mut rest, mut count) = (input.waiting(), 0);
        while count < PREFETCHED {
            self.batch.resize_with(self.batch.len().max(count + 1), Vec::new);
            match self.parser.parse(&mut rest, &mut self.batch[count]) {
                Ok(true) => count += 1,
                ended => {
                    self.fault = ended.err();
                    break;
                }
            }
        }
        input.take(input.waiting().len() - rest.len());
        self.waiting = 0..count;
    }
}
