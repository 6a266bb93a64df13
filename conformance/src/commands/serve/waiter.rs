//! Waiting for news, without going to sleep while clients are quick.
//!
//! Waking a thread costs a client more than its command does. So we keep looking for a moment first,
//! and stop doing so for a while whenever that comes to nothing: on a busy machine, or with a slow
//! client, it would only take the processor from someone who needs it.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use mio::{Events, Poll};

const MOMENT: Duration = Duration::from_micros(50);

/// The most waits that go by between two tries that come to nothing.
const LONGEST_REST: u32 = 1024;

pub struct Waiter {
    poll: Poll,
    events: Events,
    /// How many waits go by before the next try.
    resting: u32,
    /// How many will after a try that fails.
    next_rest: u32,
}

impl Waiter {
    pub fn new(poll: Poll) -> Self {
        Self { poll, events: Events::with_capacity(1024), resting: 0, next_rest: 1 }
    }

    /// What has happened, which may be nothing even before the timeout.
    pub fn wait(&mut self, timeout: Option<Duration>) -> io::Result<&Events> {
        if timeout == Some(Duration::ZERO) || !self.linger()? {
            self.poll(timeout)?;
        }
        Ok(&self.events)
    }

    /// Says whether something happened within the moment.
    fn linger(&mut self) -> io::Result<bool> {
        if self.resting > 0 {
            self.resting -= 1;
            return Ok(false);
        }
        let start = Instant::now();
        while start.elapsed() < MOMENT {
            self.poll(Some(Duration::ZERO))?;
            if !self.events.is_empty() {
                self.next_rest = self.next_rest.div_ceil(2);
                return Ok(true);
            }
        }
        self.resting = self.next_rest;
        self.next_rest = LONGEST_REST.min(self.next_rest * 4);
        Ok(false)
    }

    fn poll(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            outcome => outcome,
        }
    }
}
