//! Waiting for socket events, with a short spin before the thread sleeps.
//!
//! Waking a thread costs a client more than its command does. So the waiter polls in a loop first.
//! After a spin that finds nothing it backs off: on a busy machine, or with a slow
//! client, spinning would only take the processor from someone who needs it.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use mio::{Events, Poll};

const SPIN_TIME: Duration = Duration::from_micros(50);

/// The most waits without spinning between two failed spins.
const MAX_BACKOFF: u32 = 1024;

pub struct Waiter {
    poll: Poll,
    events: Events,
    /// How many waits remain before the next spin.
    backoff: u32,
    /// The value of `backoff` after the next failed spin.
    next_backoff: u32,
}

impl Waiter {
    pub fn new(poll: Poll) -> Self {
        Self { poll, events: Events::with_capacity(1024), backoff: 0, next_backoff: 1 }
    }

    /// Returns the events. There may be none, even before the timeout.
    pub fn wait(&mut self, timeout: Option<Duration>) -> io::Result<&Events> {
        if timeout == Some(Duration::ZERO) || !self.spin()? {
            self.poll(timeout)?;
        }
        Ok(&self.events)
    }

    /// Returns whether an event arrived during the spin.
    fn spin(&mut self) -> io::Result<bool> {
        if self.backoff > 0 {
            self.backoff -= 1;
            return Ok(false);
        }
        let start = Instant::now();
        while start.elapsed() < SPIN_TIME {
            self.poll(Some(Duration::ZERO))?;
            if !self.events.is_empty() {
                self.next_backoff = self.next_backoff.div_ceil(2);
                return Ok(true);
            }
        }
        self.backoff = self.next_backoff;
        self.next_backoff = MAX_BACKOFF.min(self.next_backoff * 4);
        Ok(false)
    }

    fn poll(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        match self.poll.poll(&mut self.events, timeout) {
            Err(error) if error.kind() == ErrorKind::Interrupted => Ok(()),
            outcome => outcome,
        }
    }
}
