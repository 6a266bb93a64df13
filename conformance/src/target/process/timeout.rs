//! How long to wait for a server before calling it hung.

use std::time::Duration;
use std::{fs, thread};

/// The silence after which a server counts as hung, on a machine with processors to spare.
pub const SILENCE: Duration = Duration::from_secs(4);

/// The time that a server may take to start listening, likewise.
pub const STARTUP: Duration = Duration::from_secs(10);

const FIRST_PAUSE: Duration = Duration::from_micros(20);
const LONGEST_PAUSE: Duration = Duration::from_millis(10);

/// Load stretches a wait by no more than this, so that a hang is always reported in the end.
const MOST_STRETCH: f64 = 15.0;

/// A budget of waiting. It is counted in small waits and not read from a clock, so suspending the
/// machine uses none of it. The busier the machine, the less each wait counts.
pub struct Timeout {
    budget: Duration,
    spent: Duration,
}

impl Timeout {
    pub fn new(budget: Duration) -> Self {
        Self { budget, spent: Duration::ZERO }
    }

    /// Counts a wait in which nothing arrived.
    pub fn spend(&mut self, waited: Duration) {
        let is_long = self.spent > Duration::from_millis(100);
        self.spent += if is_long { waited.div_f64(stretch()) } else { waited };
    }

    pub fn has_time(&self) -> bool {
        self.spent < self.budget
    }

    /// Sleeps between two polls, for a small share of the wait so far. Returns whether time is
    /// left.
    pub fn pause(&mut self) -> bool {
        let pause = (self.spent / 8).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        thread::sleep(pause);
        self.spend(pause);
        self.has_time()
    }
}

/// How much longer to wait for the machine's load, where the system tells it. A server that saves or
/// loads a large value needs a processor for much of the wait, and gets only its share of one.
fn stretch() -> f64 {
    let crowding = || {
        // For example `3.52 2.10 1.33 5/612 4021`, where 5 are runnable now.
        let load = fs::read_to_string("/proc/loadavg").ok()?;
        let mut numbers = load.split([' ', '/']).map(|number| number.parse::<f64>().ok());
        let (last_minute, now) = (numbers.next()??, numbers.nth(2)??);
        Some(last_minute.max(now) / thread::available_parallelism().ok()?.get() as f64)
    };
    crowding().map_or(1.0, |crowding| crowding.clamp(1.0, MOST_STRETCH))
}
