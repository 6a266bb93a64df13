//! Finding out how a server keeps time, and proving that it reads the clock that we set.

use std::thread;
use std::time::Duration;

use ttlsim_engine::{Reply, Span, UnixMs};

use super::clock::Hold;
use super::{RESET_STATS, Reclaiming, Server, Timekeeping};
use crate::resp;
use crate::target::Result;
use crate::target::capabilities::{Identity, switch_expiry};

const PROBE: &str = "ttlsim:clock";

/// A day and a millisecond: no running clock jumps by this much by chance.
const DAY: Span = Span::millis(86_400_001);

/// The timeout of the probe key, and the step by which a clock is moved under it. They are short so
/// that the server does not close our connection for being idle.
const LIFETIME_SECS: i64 = 60;
const STEP_SECS: i64 = 20;

/// How far a timeout may be from the right one. Scenarios judge its precision.
const SLACK_SECS: u64 = 2;

/// Long enough in real time for a running clock to show in `PTTL`, and for a timer to fire.
const PAUSE: Duration = Duration::from_millis(25);

/// A thread that reclaims on a timer could pass one round by luck.
const CRON_ROUNDS: usize = 8;

/// How a server showed that it does not read our clock.
#[derive(Debug, thiserror::Error)]
pub enum Escape {
    #[error("it takes the time from the processor ({0})")]
    Processor(String),
    #[error("with the clock at {0} ms, TIME says {1}")]
    Time(UnixMs, Reply),
    #[error("{STEP_SECS} s into a timeout of {LIFETIME_SECS} s, TTL says {0}")]
    Deadline(Reply),
    #[error("it moves by itself: {0} said {1}, and then {2}")]
    Runs(&'static str, Reply, Reply),
}

/// The outer error is a failure of the server, and the inner one a failure of the proof.
pub type Proof<T> = Result<Result<T, Escape>>;

impl Server {
    /// Tries a server that has just been started with a running monotonic clock.
    pub(super) fn try_hold(&mut self, hold: Hold, identity: &Identity) -> Proof<Timekeeping> {
        if let Some(source) = identity.monotonic_clock.clone().filter(|it| !it.starts_with("POSIX"))
        {
            return Ok(Err(Escape::Processor(source)));
        }
        // This comes before any write, so a stranger that took the port first is left alone.
        for now in [self.now() + DAY, self.now() + Span::millis(1), self.now()] {
            self.set_clock(now);
            if let Err(escape) = self.check_time()? {
                return Ok(Err(escape));
            }
        }
        let has_time = !matches!(self.call(["TIME"])?, Reply::Error(_));
        let (step, none) = (Span::secs(STEP_SECS), Span::ZERO);
        // A server whose timeouts are broken is left for the scenarios, if `TIME` vouches for it.
        let by_monotonic = self.ttl_across(|server| server.move_clocks(none, step))?;
        let by_both = self.ttl_across(|server| server.move_clocks(step, step))?;
        if !has_time && !has_aged(&by_both) {
            return Ok(Err(Escape::Deadline(by_both)));
        }
        let is_monotonic = has_aged(&by_monotonic);
        Ok(Ok(if is_monotonic { Timekeeping::Monotonic(hold) } else { Timekeeping::Wall(hold) }))
    }

    /// Compares `TIME`, if the server has it, with the held clock. It is asked several times in a
    /// row, because a server may read the held clock now and then and count on by other means.
    pub(super) fn check_time(&mut self) -> Proof<()> {
        let now = self.now();
        // A server that works in floating point may be out by one microsecond.
        let is_right = |reply: &Reply| {
            matches!(reply, Reply::Error(_))
                || micros(reply).is_some_and(|read| read.abs_diff(now.0.saturating_mul(1000)) <= 1)
        };
        let wrong = self.pipeline([["TIME"]; 4])?.into_iter().find(|reply| !is_right(reply));
        Ok(wrong.map_or(Ok(()), |reply| Err(Escape::Time(now, reply))))
    }

    fn set_probe(&mut self) -> Result<()> {
        let lifetime = LIFETIME_SECS.to_string();
        self.pipeline([["SET", PROBE, "1"], ["EXPIRE", PROBE, &lifetime]]).map(drop)
    }

    /// What `TTL` says of a new key after `pass_time`.
    fn ttl_across(&mut self, pass_time: impl FnOnce(&mut Self)) -> Result<Reply> {
        self.set_probe()?;
        pass_time(self);
        // A server may take its reading of the clock before it waits for a command.
        self.wake()?;
        Ok(self.pipeline([["TTL", PROBE], ["DEL", PROBE]])?.swap_remove(0))
    }

    /// Whether a timer deletes a key though the wall clock says that it is not due.
    pub(super) fn expires_on_timer(&mut self) -> Result<bool> {
        let before = self.ttl_across(|_| ())?;
        let after = self.ttl_across(|server| {
            server.move_clocks(Span::ZERO, Span::secs(LIFETIME_SECS + 1));
            let _ = server.wake();
            thread::sleep(PAUSE);
        })?;
        Ok(resp::number(&before) > Some(0) && resp::number(&after) < Some(0))
    }

    /// How far ticks control the server's background expiry. Leaves the monotonic clock held, and
    /// that expiry off, only if they do.
    pub(super) fn try_cron(&mut self, identity: &Identity) -> Result<Reclaiming> {
        let has_debug = matches!(self.call(["DEBUG", "TTLSIM-NO-SUCH-THING"])?, Reply::Error(_))
            && switch_expiry(false, |args| self.call(args))?;
        self.reclaiming = if has_debug {
            Reclaiming::Switched
        } else if identity.monotonic_clock.is_some() && self.call(RESET_STATS)? == Reply::ok() {
            Reclaiming::AtEveryTick
        } else {
            return Ok(Reclaiming::Undriven);
        };
        self.hold_monotonic();
        self.wake()?;
        for _ in 0..CRON_ROUNDS {
            if !self.tick_runs_cron()? {
                self.set_active_expiry(true)?;
                self.run_monotonic();
                return Ok(Reclaiming::Undriven);
            }
        }
        Ok(self.reclaiming)
    }

    /// Whether the cron runs at a tick, and not before. It shows by reclaiming a key or, so that a
    /// server that never reclaims is still judged for that, by updating `lru_clock`.
    fn tick_runs_cron(&mut self) -> Result<bool> {
        let observe = |server: &mut Self| -> Result<_> {
            let replies = server.pipeline([&["DBSIZE"][..], &["INFO", "server"]])?;
            Ok((resp::number(&replies[0]), resp::info(&replies[1]).get::<i64>("lru_clock")))
        };
        self.set_probe()?;
        let (keys, _) = observe(self)?;
        self.set_clock(self.now() + Span::secs(2 * LIFETIME_SECS));
        self.wake()?;
        self.set_active_expiry(true)?;
        let before = observe(self)?;
        self.tick()?;
        let after = observe(self)?;
        self.set_active_expiry(false)?;
        self.pipeline([["DEL", PROBE], RESET_STATS])?;
        Ok(before.0 == keys && after != before)
    }

    /// Tries a server whose clock is moved by a command: it must move then, and only then.
    pub(super) fn try_advance(&mut self) -> Proof<Timekeeping> {
        let origin = self.own_time()?;
        self.set_probe()?;
        let (command, pause) = match self.call(["PTTL", PROBE])? {
            Reply::Error(_) => ("TTL", PAUSE + Duration::from_secs(1)),
            _ => ("PTTL", PAUSE),
        };
        let first = self.call([command, PROBE])?;
        thread::sleep(pause);
        let second = self.call([command, PROBE])?;
        if first != second {
            return Ok(Err(Escape::Runs(command, first, second)));
        }
        let step = Span::secs(STEP_SECS);
        let left = self.ttl_across(|server| server.advance_clock(step))?;
        self.check_clock()?;
        if !has_aged(&left) {
            return Ok(Err(Escape::Deadline(left)));
        }
        let later = self.own_time()?;
        Ok(Ok(Timekeeping::Commanded { origin: origin.filter(|&it| later == Some(it + step)) }))
    }

    /// What `TIME` says, if it says a whole millisecond.
    pub(super) fn own_time(&mut self) -> Result<Option<UnixMs>> {
        let micros = micros(&self.call(["TIME"])?);
        Ok(micros.filter(|micros| micros % 1000 == 0).map(|micros| UnixMs(micros / 1000)))
    }
}

/// Whether this reply to `TTL` shows that the probe key is one step older.
fn has_aged(left: &Reply) -> bool {
    resp::number(left).is_some_and(|left| left.abs_diff(LIFETIME_SECS - STEP_SECS) <= SLACK_SECS)
}

fn micros(time: &Reply) -> Option<i64> {
    let [secs, micros] = resp::items(time) else { return None };
    resp::number(secs)?.checked_mul(1_000_000)?.checked_add(resp::number(micros)?)
}
