//! The time that clients see. It moves by a scenario's own steps and has a scenario's ticks, so
//! that a recording replays as it happened.

use std::time::{Duration, SystemTime};

use ttlsim_engine::{Span, UnixMs};
use ttlsim_sim::scenario::Setup;
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::topology::{CLOCK_RANGE, TICK, Topology};

use crate::target::held::HeldClock;
use crate::target::live::ClockKind;

pub struct Clock {
    pub kind: ClockKind,
    topology: Topology,
    /// The clock of an application, which is set to the same time.
    pub(super) follower: Option<HeldClock>,
}

/// A move that the clock has made.
pub struct Step {
    /// `advance` or `jump`.
    pub action: Action,
    /// When the last background tick fell, if any did.
    pub last_tick: Option<UnixMs>,
    pub end: UnixMs,
}

impl Clock {
    pub fn new(kind: ClockKind, start: Option<UnixMs>) -> Self {
        let setup = Setup { clock: start.unwrap_or_else(present), ..Setup::default() };
        Self { kind, topology: Topology::new(&setup), follower: None }
    }

    /// The time as of the last step.
    pub fn now(&self) -> UnixMs {
        self.topology.node(NodeId::PRIMARY).clock
    }

    /// Takes the step, or says why it cannot be taken.
    pub fn take(&mut self, action: Action) -> Result<Step, String> {
        let (start, before) = (self.now(), self.topology.clone());
        self.topology.apply(&action)?;
        let end = self.now();
        self.follower.iter_mut().for_each(|follower| follower.set(end, Span::ZERO));
        let last_tick = match action {
            Action::Advance(span) => before.ticks(span).next_back().map(|at| start + at),
            _ => None,
        };
        Ok(Step { action, last_tick, end })
    }

    /// The step that brings a real clock up to the present, if it is behind or ahead.
    #[inline]
    pub fn catch_up(&mut self) -> Option<Step> {
        if self.kind == ClockKind::Held {
            return None;
        }
        match present() - self.now() {
            Span::ZERO => None,
            by if by < Span::ZERO => self.take(Action::Jump { node: None, by }).ok(),
            span => self.take(Action::Advance(span)).ok(),
        }
    }

    /// The real time until the first tick after the deadline, or zero if that tick is
    /// already due.
    pub fn until_tick_after(&self, deadline: UnixMs) -> Duration {
        let from = deadline.min(*CLOCK_RANGE.end()).max(self.now()) - self.now();
        let tick = self.topology.ticks_between(from, from + TICK).next().unwrap_or(from);
        until(self.now() + tick)
    }
}

/// The real time that is left before this moment.
pub fn until(moment: UnixMs) -> Duration {
    Duration::from_millis((moment - present()).as_millis().max(0) as u64)
}

pub fn present() -> UnixMs {
    unix_ms(SystemTime::now())
}

fn unix_ms(time: SystemTime) -> UnixMs {
    UnixMs(time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis() as i64)
}

/// Reads a time, as `--start` and `JUMP TO` take it.
pub fn time(text: &str) -> Result<UnixMs, &'static str> {
    let date = || humantime::parse_rfc3339_weak(text).map(unix_ms).ok();
    let time = text.parse().map(UnixMs).ok().or_else(date);
    time.filter(|time| CLOCK_RANGE.contains(time)).ok_or(
        "give Unix milliseconds or a UTC time such as 2030-01-01T00:00:00Z, from 1970 to 2255",
    )
}
