//! The page of shared memory that ttlsim writes and a server's clocks are read from.
//!
//! It holds the wall clock and the monotonic clock, and then both again: a write is not atomic, so a
//! reading counts only when the two copies agree. The wall clock is in milliseconds. The monotonic
//! one is twice its milliseconds, plus one if it runs: then they are added to the machine's clock.
//!
//! After those comes a [`Move`] of the clocks that waits for a certain reading.
//!
//! The preloaded library, the stand-in vDSO and the tracer all read it through this file.

use core::ffi::c_int;
use core::sync::atomic::AtomicI64;
use core::sync::atomic::Ordering::{AcqRel, Acquire};

pub const CLOCK_REALTIME: c_int = 0;
pub const CLOCK_MONOTONIC: c_int = 1;
pub const TIMER_ABSTIME: c_int = 1;
pub const FUTEX_COMMAND: usize = 0x7f;
/// The one common operation of `futex` whose timeout is a reading of a clock.
pub const FUTEX_WAIT_BITSET: usize = 9;
const FUTEX_CLOCK_REALTIME: usize = 0x100;

const NANOS_PER_SEC: i64 = 1_000_000_000;
/// A reading from here up says that ttlsim is done with this process, or is gone.
const SPOILED: i64 = 1 << 62;
/// The part in a [`Move`] of the clock whose readings are counted.
const COUNTS: i64 = 1;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Timespec {
    pub secs: i64,
    pub nanos: i64,
}

#[repr(C)]
pub struct Timeval {
    secs: i64,
    micros: i64,
}

impl Timespec {
    fn plus(self, secs: i64, nanos: i64) -> Self {
        let nanos = self.nanos.wrapping_add(nanos);
        let secs = self.secs.saturating_add(secs).saturating_add(nanos.div_euclid(NANOS_PER_SEC));
        Self { secs, nanos: nanos.rem_euclid(NANOS_PER_SEC) }
    }

    /// Answers `gettimeofday`.
    pub fn write_time_of_day(self, time: Option<&mut Timeval>, zone: Option<&mut [c_int; 2]>) {
        if let Some(time) = time {
            *time = Timeval { secs: self.secs, micros: self.nanos / 1000 };
        }
        if let Some(zone) = zone {
            *zone = [0, 0];
        }
    }

    /// Answers `time`.
    pub fn write_secs(self, copy: Option<&mut i64>) -> i64 {
        if let Some(copy) = copy {
            *copy = self.secs;
        }
        self.secs
    }
}

/// The clock that times this operation of `futex`.
pub fn futex_clock(operation: usize) -> c_int {
    if operation & FUTEX_CLOCK_REALTIME == 0 { CLOCK_MONOTONIC } else { CLOCK_REALTIME }
}

#[repr(C)]
pub struct Page {
    copies: [[AtomicI64; 2]; 2],
    pending: Move,
}

/// A move of the clocks that the server brings about itself, by reading them.
#[repr(C)]
struct Move {
    /// For each clock, zero if it takes no part, [`COUNTS`], or any other number if it moves with the
    /// clock that counts. ttlsim sets these last.
    parts: [AtomicI64; 2],
    /// What each clock reads once it has moved.
    to: [AtomicI64; 2],
    /// How many readings come before the move.
    after: AtomicI64,
    /// The readings so far, by any thread. Only this word is the server's to write.
    readings: AtomicI64,
}

impl Page {
    /// The reading of a clock, unless it is one that is left alone, such as processor time.
    pub fn read(&self, clock: c_int) -> Option<Timespec> {
        self.look(clock, true)
    }

    /// The same for our own use, which does not count as one of the server's readings.
    fn peek(&self, clock: c_int) -> Option<Timespec> {
        self.look(clock, false)
    }

    fn look(&self, clock: c_int, may_count: bool) -> Option<Timespec> {
        let is_wall = match clock {
            // REALTIME, REALTIME_COARSE, TAI
            0 | 5 | 11 => true,
            // MONOTONIC, MONOTONIC_RAW, MONOTONIC_COARSE, BOOTTIME
            1 | 4 | 6 | 7 => false,
            _ => return None,
        };
        let ([first, second], index) = (&self.copies, usize::from(!is_wall));
        // ttlsim moves the clock before it disarms it, so in this order no reading goes back.
        let part = self.pending.parts[index].load(Acquire);
        let mut word = loop {
            let word = first[index].load(Acquire);
            if word == second[index].load(Acquire) {
                break word;
            }
        };
        if word >= SPOILED {
            crate::die();
        }
        if part != 0 {
            let Move { to, after, readings, .. } = &self.pending;
            let counts = may_count && part == COUNTS;
            let earlier =
                if counts { readings.fetch_add(1, AcqRel) } else { readings.load(Acquire) };
            if earlier >= after.load(Acquire) {
                word = to[index].load(Acquire);
            }
        }
        let runs = !is_wall && word & 1 == 1;
        let base = if runs { crate::real_time(CLOCK_MONOTONIC) } else { Timespec::default() };
        let millis = if is_wall { word } else { word >> 1 };
        Some(base.plus(millis / 1000, millis % 1000 * 1_000_000))
    }

    /// The kernel waits by the machine's clock, so a deadline that a program worked out from ours is
    /// moved to lie as far ahead of that one. The wait would otherwise end at once or never.
    pub fn on_real_clock(&self, clock: c_int, deadline: Timespec) -> Timespec {
        let Some(now) = self.peek(clock) else { return deadline };
        let wait = deadline.plus(-now.secs, -now.nanos);
        let real = crate::real_time(clock);
        if wait.secs < 0 { real } else { real.plus(wait.secs, wait.nanos) }
    }

    /// The same for a condition variable or a timer, which does not tell its clock. That is taken
    /// to be the one whose reading is nearer to the deadline. Zero disarms a timer, and is kept.
    pub fn on_nearer_real_clock(&self, deadline: Timespec) -> Timespec {
        if (deadline.secs, deadline.nanos) == (0, 0) {
            return deadline;
        }
        let distance = |clock| self.peek(clock).map(|now| now.secs.abs_diff(deadline.secs));
        let is_wall = distance(CLOCK_REALTIME) < distance(CLOCK_MONOTONIC);
        self.on_real_clock(if is_wall { CLOCK_REALTIME } else { CLOCK_MONOTONIC }, deadline)
    }
}
