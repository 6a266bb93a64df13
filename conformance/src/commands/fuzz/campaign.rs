//! Exploring on every core and triaging in order, until the scenarios or the time run out.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ttlsim_sim::fuzz::generate::Generator;
use ttlsim_sim::fuzz::{self, Comparer, Examined, Exploration, Triage};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::TargetError;

use super::config::Config;
use super::summary::Summary;
use super::{Args, report};
use crate::exit::{Error, Exit};

/// Shrinking is slower than exploring, so explorations could pile up. They are made in rounds of
/// this many for each worker, which bounds the memory that they hold.
const ROUND: usize = 512;

/// How long after the time is up a difference may still be shrunk.
const GRACE: Duration = Duration::from_secs(5);

pub struct Campaign<'a> {
    args: &'a Args,
    config: &'a Config,
    generator: Generator,
    /// Servers that no worker is using.
    idle: Mutex<Vec<Box<dyn Comparer + Send>>>,
    started: Instant,
    time: Option<Duration>,
}

impl<'a> Campaign<'a> {
    pub fn new(args: &'a Args, config: &'a Config, time: Option<Duration>) -> Self {
        let generator = Generator::new(config.plan.clone());
        Self { args, config, generator, idle: Mutex::default(), started: Instant::now(), time }
    }

    pub fn run(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let (open, must_hurry) = (|| self.config.open(), || self.is_late_by(GRACE));
        let mut triage = Triage::new(&self.config.plan, self.config.oracle, &open, &must_hurry);
        let jobs = self.args.jobs.unwrap_or_else(|| self.config.default_jobs());
        let mut numbers = numbers.take_while(|_| !self.is_late_by(Duration::ZERO)).peekable();
        let mut flow = Ok(ControlFlow::Continue(()));
        while matches!(flow, Ok(ControlFlow::Continue(()))) && numbers.peek().is_some() {
            let round = numbers.by_ref().take(jobs.get().saturating_mul(ROUND));
            parallel::in_order(
                jobs,
                round,
                |(), number| self.explore(number),
                |explored| {
                    flow = explored
                        .map_err(fatal)
                        .and_then(|found| self.review(&found, &mut triage, summary));
                    *flow.as_ref().unwrap_or(&ControlFlow::Break(()))
                },
            );
        }
        flow.map(drop)
    }

    fn is_late_by(&self, delay: Duration) -> bool {
        self.time.is_some_and(|time| self.started.elapsed().saturating_sub(delay) >= time)
    }

    fn explore(&self, number: u64) -> Result<Exploration, TargetError> {
        let idle = || self.idle.lock().expect("no worker panics with the lock");
        let kept = idle().pop();
        let mut servers = kept.map_or_else(|| self.config.open(), Ok)?;
        let explored = fuzz::explore(
            &self.generator,
            fuzz::scenario_seed(self.args.seed, number),
            &mut *servers,
        )?;
        idle().push(servers);
        Ok(explored)
    }

    /// Examines a scenario's differences. The time limit cuts that short only if the run has already
    /// failed, so a run that passes has examined every difference.
    fn review(
        &self,
        explored: &Exploration,
        triage: &mut Triage,
        summary: &mut Summary,
    ) -> Result<ControlFlow<()>, Error> {
        summary.add(explored);
        for suspect in &explored.suspects {
            if self.is_late_by(Duration::ZERO) && summary.exit() == Exit::Difference {
                return Ok(ControlFlow::Break(()));
            }
            match triage.examine(suspect).map_err(fatal)? {
                Examined::Known => {}
                Examined::New(finding) => {
                    summary.found(&report::publish(self.args, self.config, *finding)?)
                }
                Examined::Unconfirmed => {
                    summary.unconfirmed(&report::unconfirmed(self.args, suspect))
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// The error that ends the run. A crash or hang of a server on real time counts as a difference.
fn fatal(error: TargetError) -> Error {
    let has_died = error.is_crash();
    Error { exit: if has_died { Exit::Difference } else { Exit::Unavailable }, ..error.into() }
}
