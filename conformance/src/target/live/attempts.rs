//! Attempts at one scenario: reserving room on the server, choosing the moment, and cleaning up.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use ttlsim_engine::{Span, UnixMs};
use ttlsim_sim::judge::realtime::{self, Anchor, Attempt, Conditions, Stage};
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::run::transcript::Transcript;
use ttlsim_sim::scenario::Scenario;

use super::Live;
use super::exclusive::{self, Undo};
use super::executor::Executor;
use super::interrupt::{self, PendingCleanup};
use super::pool::Turn;
use super::sandbox::{Footprint, Sandbox};
use crate::target::Result;
use crate::target::settings::View;

/// A scenario is not tried again if that would take it past this.
const RETRY_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Attempts<'a> {
    live: &'a Live,
    footprint: Result<Footprint, String>,
    spent: Duration,
    last: Duration,
}

impl<'a> Attempts<'a> {
    pub fn new(live: &'a Live, scenario: &Scenario) -> Self {
        Self {
            live,
            footprint: Footprint::of(scenario, live.stops_background),
            spent: Duration::ZERO,
            last: Duration::ZERO,
        }
    }

    /// Plays a short scenario once, if the server may be sent it.
    pub fn once(live: &'a Live, scenario: &Scenario) -> Transcript {
        let mut attempts = Self::new(live, scenario);
        match realtime::limit(scenario, &attempts) {
            Some(limit) => Transcript { entries: Vec::new(), halt: Some(limit.into()) },
            None => attempts.attempt(scenario).transcript,
        }
    }

    fn try_attempt(&mut self, scenario: &Scenario) -> Result<Attempt> {
        let live = self.live;
        let name = format!("{}{}:", live.prefix, live.attempts.fetch_add(1, Ordering::Relaxed));
        let (_shared, _alone, sandbox) = match &self.footprint {
            Ok(footprint) => {
                let sandbox = Sandbox::new(name.clone(), footprint, &live.budget)?;
                (Some(live.exclusive.read()), None, Some(sandbox))
            }
            Err(what) if !live.disposable => {
                return Err(Limit::NeedsDisposable(what.clone()).into());
            }
            Err(_) => (None, Some(live.exclusive.write()), None),
        };
        live.check()?;
        let _pending = PendingCleanup::new();
        let (mut executor, mut undo) = (Executor::new(live, sandbox), Undo::default());
        let attempt = self.play(scenario, &mut executor, &mut undo, name);

        // The reservation lasts until the keys are gone. A connection's transaction ends with it.
        let sandbox = executor.sandbox.take();
        drop(executor);
        let mut commands = undo.commands();
        commands.extend(sandbox.iter().flat_map(Sandbox::removals));
        let Err(error) = live.clean_up(commands).and_then(|()| undo.verify(live)) else {
            return attempt;
        };
        // A failure in cleaning up outranks a reason to skip.
        let mut attempt = attempt.map_err(|_| error.clone())?;
        attempt.transcript.halt = Some(error);
        Ok(attempt)
    }

    fn play(
        &mut self,
        scenario: &Scenario,
        executor: &mut Executor<'a>,
        undo: &mut Undo,
        name: String,
    ) -> Result<Attempt> {
        let (live, began) = (self.live, Instant::now());
        let failure = |error| live.failure(&error);
        let prefix = executor.sandbox.as_ref().map(|sandbox| sandbox.prefix.clone());
        if prefix.is_none() {
            let mut link = live.dialler.dial().map_err(failure)?;
            let refusal =
                undo.prepare(&mut link, scenario, live.stops_background).map_err(failure)?;
            refusal.map_or(Ok(()), |why| Err(TargetError::unsupported(why)))?;
        }
        if let Ok(subscriber) = &live.subscriber {
            let listener = subscriber.listen(prefix.as_deref().unwrap_or_default(), &name);
            if prefix.is_none() {
                // The last events of the scenario before may still be on their way.
                live.send(&[listener.marker()])?;
                listener.next_step().map_err(failure)?;
            }
            executor.listener = Some(listener);
        }
        let anchor = Anchor::of(scenario);
        let (start, queued) = self.await_start(scenario, anchor, executor)?;
        let rebased = anchor.rebase(scenario, start);
        let transcript = runner::run(&rebased, executor);
        self.last = began.elapsed() - queued;
        // Queueing does not count against the first attempt, since every scenario has to queue
        // once.
        self.spent += if self.spent.is_zero() { self.last } else { began.elapsed() };
        Ok(Attempt { rebased, transcript, timings: std::mem::take(&mut executor.timings) })
    }

    /// Waits for the right point of a second and a free connection. Gives the server's time then,
    /// and how much of the wait was for other scenarios.
    fn await_start(
        &self,
        scenario: &Scenario,
        anchor: Anchor,
        executor: &mut Executor<'a>,
    ) -> Result<(UnixMs, Duration)> {
        let (clock, phases) =
            (&self.live.clock, starting_phases(scenario, anchor, self.footprint.is_ok()));
        let phase = |now: UnixMs| (now - scenario.setup.clock).as_millis().rem_euclid(1000);
        // A scenario with a narrow starting window skips the queue, and so does a retry.
        let is_narrow = phases.end - phases.start < 500;
        let turn = if is_narrow || !self.spent.is_zero() { Turn::UnderWay } else { Turn::Starting };
        let now = clock.on_arrival();
        if !phases.contains(&phase(now)) {
            interrupt::sleep(
                clock.until(now + Span::millis((phases.start - phase(now)).rem_euclid(1000))),
            )?;
        }
        let asked = Instant::now();
        let mut seat = self.live.pool.seat(turn);
        self.live.check()?;
        let link = seat.take(&self.live.dialler).map_err(|error| self.live.failure(&error))?;
        seat.put_back(link);
        let now = clock.on_arrival();
        if !is_narrow && !phases.contains(&phase(now)) {
            drop(seat);
            return self.await_start(scenario, anchor, executor);
        }
        executor.seat = Some(seat);
        Ok((now, asked.elapsed()))
    }
}

pub fn is_long(scenario: &Scenario) -> bool {
    scenario.total_wait() > Span::millis(250)
}

/// How many milliseconds past the scenario's own point in a second it may start. A server that
/// counts whole seconds looks right if a timeout is set on a whole second, so that moment is
/// avoided. A long scenario that overlaps others gets a narrow range, so that its verdict is
/// repeatable.
fn starting_phases(scenario: &Scenario, anchor: Anchor, overlaps: bool) -> Range<i64> {
    match anchor {
        Anchor::Second => 0..50,
        _ if overlaps && is_long(scenario) => 100..200,
        _ => 100..900,
    }
}

impl Stage for Attempts<'_> {
    fn conditions(&self) -> Conditions {
        self.live.conditions()
    }

    fn refusal(&self, scenario: &Scenario) -> Option<Limit> {
        let refusal = match &self.footprint {
            Ok(_) => None,
            Err(_) if self.live.disposable => {
                let config = self.live.options.outside.get().admit_config(&scenario.setup).err();
                config.or_else(|| exclusive::refusal(scenario).map(Limit::Other))
            }
            Err(what) => Some(Limit::NeedsDisposable(what.clone())),
        };
        refusal.or_else(|| {
            let shares_connections =
                self.footprint.as_ref().is_ok_and(|footprint| !footprint.pins_connection);
            let idle = if shares_connections { Span::ZERO } else { scenario.total_wait() };
            let (blind, one_slot) = (&self.live.conditions().blind, self.footprint.is_ok());
            let view = View { blind, real_time: true, idle, one_slot };
            self.live.overrides.limit(scenario, &view)
        })
    }

    fn attempt(&mut self, scenario: &Scenario) -> Attempt {
        self.try_attempt(scenario).unwrap_or_else(|error| Attempt {
            rebased: scenario.clone(),
            transcript: Transcript { entries: Vec::new(), halt: Some(error) },
            timings: Vec::new(),
        })
    }

    fn probe(&mut self, scenario: &Scenario) -> Transcript {
        Self::once(self.live, scenario)
    }

    fn has_time(&self) -> bool {
        self.spent + self.last <= RETRY_TIMEOUT
    }
}
