//! One run of the application, on a server of its own.

use std::fs::{self, File};
use std::net::Ipv4Addr;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use ttlsim_engine::UnixMs;
use ttlsim_sim::suite::Case;

use super::baseline::Baseline;
use super::checks;
use super::faults::Fault;
use super::finding::Finding;
use super::probe::Probe;
use crate::exit::{Error, Exit};
use crate::serving::Served;
use crate::serving::application::{Application, serve_child};
use crate::serving::clock::Clock;
use crate::serving::lockstep::{Inspector, Lockstep, Observer};
use crate::serving::reactor::{Ports, Reactor};
use crate::serving::refusals::Refusals;
use crate::target::live::ClockKind;
use crate::target::process::Scratch;

/// How much of its output is shown when the undisturbed run fails.
const SHOWN_LINES: usize = 20;

pub struct Runner<'a> {
    pub served: &'a Served,
    pub application: &'a Application,
    pub start: UnixMs,
    pub checks: &'a [Case],
    pub refusals: Arc<Refusals>,
}

/// How a run with a fault ended.
pub enum End {
    Judged(Vec<Finding>),
    /// It did not come to its fault, in this way.
    Diverged(String),
    TimedOut,
}

struct Run<O, T> {
    observer: O,
    /// What was found in the server at the end, unless the run took too long.
    judged: Option<T>,
    status: ExitStatus,
    has_connected: bool,
    /// It has the command's output.
    scratch: Scratch,
}

impl Runner<'_> {
    pub fn undisturbed(&self, timeout: Duration) -> Result<Baseline, Error> {
        let judge = |baseline: &mut Baseline, inspector: &mut Inspector| {
            baseline.finish(inspector).and_then(|()| checks::breaches(self.checks, inspector))
        };
        let run = self.run(Baseline::default(), timeout, judge)?;
        let (exit, why) = match &run.judged {
            _ if !run.has_connected => (
                Exit::Nothing,
                "the command never connected: it must use the address in REDIS_URL".to_owned(),
            ),
            None => (
                Exit::Usage,
                format!(
                    "the command did not end within {}. The clock is held, so a wait for a key to expire or for a \
                 blocking command to time out lasts until the command sends ADVANCE to TTLSIM_CONTROL_URL",
                    humantime::format_duration(timeout)
                ),
            ),
            _ if !run.status.success() => {
                (Exit::Usage, format!("the command fails without any fault ({})", run.status))
            }
            Some(breaches) => match breaches.first() {
                None => return Ok(run.observer),
                Some(checks::Breach { place, unmet, .. }) => (
                    Exit::Usage,
                    format!(
                        "{place}: the check fails without any fault: expected {}, but got {}",
                        unmet.expected, unmet.actual
                    ),
                ),
            },
        };
        let output = fs::read(run.scratch.join("output")).unwrap_or_default();
        let output = String::from_utf8_lossy(&output);
        let lines = output.lines().skip(output.lines().count().saturating_sub(SHOWN_LINES));
        Err(Error { exit, message: lines.fold(why, |message, line| message + "\n  | " + line) })
    }

    pub fn with_fault(
        &self,
        baseline: &Baseline,
        fault: &Fault,
        timeout: Duration,
    ) -> Result<End, Error> {
        let probe = Probe::new(baseline, fault, self.start);
        let run =
            self.run(probe, timeout, |probe, inspector| probe.finish(self.checks, inspector))?;
        Ok(match (run.observer.divergence, run.judged) {
            (Some(how), _) => End::Diverged(how),
            (None, None) if run.observer.findings.is_empty() => End::TimedOut,
            (None, _) => End::Judged(run.observer.findings),
        })
    }

    fn run<O: Observer, T>(
        &self,
        observer: O,
        timeout: Duration,
        judge: impl FnOnce(&mut O, &mut Inspector) -> Result<T, Error>,
    ) -> Result<Run<O, T>, Error> {
        let (ports, clock) = (
            Ports::bind(Ipv4Addr::LOCALHOST.into(), 0, 0)?,
            Clock::new(ClockKind::Held, Some(self.start)),
        );
        let addresses = ports.addresses();
        let service = self.served.start(addresses[0], &clock, None, self.refusals.clone())?;
        let mut reactor = Reactor::new(ports, clock, Box::new(Lockstep::new(service, observer)))?;

        let scratch = Scratch::new()?;
        let mut command =
            self.application.command(&scratch, &mut reactor.world.clock, addresses)?;
        let child = File::create(scratch.join("output"))
            .and_then(|output| {
                scratch
                    .spawn(command.stdin(Stdio::null()).stderr(output.try_clone()?).stdout(output))
            })
            .map_err(|error| self.application.cannot_start(error))?;
        let (stopper, began, mut is_late) = (reactor.stopper.clone(), Instant::now(), false);
        let tend = |child: &mut Child| {
            is_late |= !stopper.has_stopped() && began.elapsed() > timeout;
            if is_late || stopper.has_stopped() {
                let _ = child.kill();
            }
        };
        let (status, judged) = serve_child(&mut reactor, child, tend, |reactor| {
            reactor.service.conclude(&mut reactor.world, judge)
        })?;
        let Lockstep { observer, has_had_client, .. } = *reactor.service;
        Ok(Run {
            observer,
            judged: (!is_late).then_some(judged),
            status,
            has_connected: has_had_client,
            scratch,
        })
    }
}
