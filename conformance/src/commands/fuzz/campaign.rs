//! Exploring on every core and triaging in order, until the scenarios or the time run out.

use std::ops::ControlFlow;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use ttlsim_sim::fuzz::generate::Generator;
use ttlsim_sim::fuzz::{self, Comparer, Examined, Exploration, Triage};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::TargetError;

use super::setting::Setting;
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
    setting: &'a Setting,
    generator: Generator,
    /// Servers that no worker is using.
    idle: Mutex<Vec<Box<dyn Comparer + Send>>>,
    started: Instant,
    time: Option<Duration>,
}

impl<'a> Campaign<'a> {
    pub fn new(args: &'a Args, setting: &'a Setting, time: Option<Duration>) -> Self {
        let generator = Generator::new(setting.plan.clone());
        Self { args, setting, generator, idle: Mutex::default(), started: Instant::now(), time }
    }

    pub fn run(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        summary: &mut Summary,
    ) -> Result<(), Error> {
        let (open, must_hurry) = (|| self.setting.open(), || self.is_late_by(GRACE));
        let mut triage = Triage::new(&self.setting.plan, self.setting.oracle, &open, &must_hurry);
        let jobs = self.args.jobs.unwrap_or_else(|| self.setting.default_jobs());
        let mut numbers = numbers.take_while(|_| !self.is_late_by(Duration::ZERO)).peekable();
        let mut outcome = Ok(ControlFlow::Continue(()));
        while matches!(outcome, Ok(ControlFlow::Continue(()))) && numbers.peek().is_some() {
            let round = numbers.by_ref().take(jobs.get().saturating_mul(ROUND));
            parallel::in_order(
                jobs,
                round,
                |(), number| self.explore(number),
                |explored| {
                    outcome = explored
                        .map_err(fatal)
                        .and_then(|found| self.review(&found, &mut triage, summary));
                    *outcome.as_ref().unwrap_or(&ControlFlow::Break(()))
                },
            );
        }
        outcome.map(drop)
    }

    fn is_late_by(&self, delay: Duration) -> bool {
        self.time.is_some_and(|time| self.started.elapsed().saturating_sub(delay) >= time)
    }

    fn explore(&self, number: u64) -> Result<Exploration, TargetError> {
        let idle = || self.idle.lock().expect("no worker panics with the lock");
        let kept = idle().pop();
        let mut servers = kept.map_or_else(|| self.setting.open(), Ok)?;
        let explored = fuzz::explore(
            &self.generator,
            fuzz::scenario_seed(self.args.seed, number),
            &mut *servers,
        )?;
        idle().push(servers);
        Ok(explored)
    }

    /// The time ends a run only once it has failed, so no difference goes by in a run that passes.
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
                    summary.found(&report::publish(self.args, self.setting, *finding)?)
                }
                Examined::Unconfirmed => {
                    summary.unconfirmed(&report::unconfirmed(self.args, suspect))
                }
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}

/// A server on real time that dies ends the run, and that is a verdict on it.
fn fatal(error: TargetError) -> Error {
    let has_died = matches!(error, TargetError::Crashed { .. } | TargetError::Hung { .. });
    Error { exit: if has_died { Exit::Difference } else { Exit::Unavailable }, ..error.into() }
}
