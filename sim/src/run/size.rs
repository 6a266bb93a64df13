//! The limits on how much one scenario may store and be answered.

use ttlsim_engine::{Excess, MAX_DATA};

use super::target::Observation;
use crate::scenario::Setup;

/// The most bytes of replies, events and propagated commands in one transcript.
pub const MAX_TRANSCRIPT: usize = 512 << 20;

/// The most data on each node. All nodes together hold no more than two full ones.
pub fn data_limit(setup: &Setup) -> usize {
    MAX_DATA.min(2 * MAX_DATA / (usize::from(setup.replicas) + 1))
}

/// The size of a transcript so far. A target that does many steps in one call keeps one, so that
/// it stops at the limit rather than at the end of the call.
#[derive(Clone, Copy, Debug, Default)]
pub struct TranscriptSize(usize);

impl TranscriptSize {
    pub fn add(&mut self, seen: &Observation) -> Result<(), Excess> {
        let replies = seen.reply.iter().chain(&seen.pushes).map(|reply| reply.size());
        let events = seen.events.iter().map(|(_, event)| event.name.len() + event.key.len());
        let words = seen.propagated.iter().flat_map(|(_, command)| &command.args);
        self.0 += replies.chain(events).chain(words.map(|word| word.len())).sum::<usize>();
        self.check()
    }

    pub fn check(self) -> Result<(), Excess> {
        if self.0 > MAX_TRANSCRIPT { Err(Excess::Transcript(MAX_TRANSCRIPT)) } else { Ok(()) }
    }
}
