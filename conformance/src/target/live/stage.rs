//! Attempts at one scenario: getting leave to run, choosing the moment, and cleaning up.

use std::ops::Range;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use ttlsim_engine::{Span, UnixMs};
use ttlsim_sim::judge::realtime::{Anchor, Attempt, Conditions, Stage};
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::run::transcript::Transcript;
use ttlsim_sim::scenario::Scenario;

use super::Live;
use super::exclusive::{self, Undo};
use super::interrupt::{self, Obligation};
use super::pool::Turn;
use super::sandbox::{Needs, Sandbox};
use super::session::Session;
use crate::target::settings::View;

/// A scenario is not tried again if that would take it past this.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Attempts<'a> {
    live: &'a Live,
    needs: Result<Needs, String>,
    spent: Duration,
    last: Duration,
}

impl<'a> Attempts<'a> {
    pub fn new(live: &'a Live, scenario: &Scenario) -> Self {
        Self {
            live,
            needs: Needs::of(scenario, live.stops_background),
            spent: Duration::ZERO,
            last: Duration::ZERO,
        }
    }

    fn try_attempt(&mut self, scenario: &Scenario) -> Result<Attempt, TargetError> {
        let live = self.live;
        let name = format!("{}{}:", live.prefix, live.attempts.fetch_add(1, Ordering::Relaxed));
        let (_shared, _alone, sandbox) = match &self.needs {
            Ok(needs) => {
                let sandbox = Sandbox::new(name.clone(), needs, &live.budget);
                let sandbox = sandbox.map_err(TargetError::Unsupported)?;
                (Some(live.whole.read()), None, Some(sandbox))
            }
            Err(what) if !live.disposable => {
                return Err(Limit::NeedsDisposable(what.clone()).into());
            }
            Err(_) => (None, Some(live.whole.write()), None),
        };
        live.check()?;
        let _obligation = Obligation::new();
        let (mut session, mut undo) = (Session::new(live, sandbox), Undo::default());
        let attempt = self.play(scenario, &mut session, &mut undo, name);

        // The reservation lasts until the keys are gone. A connection's transaction ends with it.
        let sandbox = session.sandbox.take();
        drop(session);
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
        session: &mut Session<'a>,
        undo: &mut Undo,
        name: String,
    ) -> Result<Attempt, TargetError> {
        let (live, began) = (self.live, Instant::now());
        let failure = |error| live.failure(&error);
        let prefix = session.sandbox.as_ref().map(|sandbox| sandbox.prefix.clone());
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
            session.listener = Some(listener);
        }
        let anchor = Anchor::of(scenario);
        let (start, queued) = self.await_start(scenario, anchor, session)?;
        let rebased = anchor.rebase(scenario, start);
        let transcript = runner::run(&rebased, session);
        self.last = began.elapsed() - queued;
        // The first wait in line is for a turn that every scenario gets.
        self.spent += if self.spent.is_zero() { self.last } else { began.elapsed() };
        Ok(Attempt { rebased, transcript, timings: std::mem::take(&mut session.timings) })
    }

    /// Waits for the right point of a second and a free connection. Gives the server's time then,
    /// and how much of the wait was for other scenarios.
    fn await_start(
        &self,
        scenario: &Scenario,
        anchor: Anchor,
        session: &mut Session<'a>,
    ) -> Result<(UnixMs, Duration), TargetError> {
        let (clock, phases) =
            (&self.live.clock, starting_phases(scenario, anchor, self.needs.is_ok()));
        let phase = |now: UnixMs| (now - scenario.setup.clock).as_millis().rem_euclid(1000);
        // One that has a narrow time to start in cannot stand in line, and none does so twice.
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
            return self.await_start(scenario, anchor, session);
        }
        session.seat = Some(seat);
        Ok((now, asked.elapsed()))
    }
}

pub fn is_long(scenario: &Scenario) -> bool {
    scenario.total_wait() > Span::millis(250)
}

/// How many milliseconds past the scenario's own point of a second it may start. A server that
/// counts whole seconds looks right when a timeout is set on one, so that moment is avoided, and a
/// long scenario, if others can use the wait, always meets the same part of a second, so that its
/// verdict is always the same.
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
        let refusal = match &self.needs {
            Ok(_) => None,
            Err(_) if self.live.disposable => {
                let config = self.live.outside.admit_config(&scenario.setup).err();
                config.or_else(|| exclusive::refusal(scenario).map(Limit::Other))
            }
            Err(what) => Some(Limit::NeedsDisposable(what.clone())),
        };
        refusal.or_else(|| {
            let shares_connections = self.needs.as_ref().is_ok_and(|needs| !needs.pins_connection);
            let idle = if shares_connections { Span::ZERO } else { scenario.total_wait() };
            let (blind, one_slot) = (&self.live.conditions().blind, self.needs.is_ok());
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

    fn has_time(&self) -> bool {
        self.spent + self.last <= PATIENCE
    }
}
