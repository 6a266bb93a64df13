//! Exploring on every core and triaging in order, until the scenarios or the time run out.
//!
//! Scenarios are explored in rounds, each while the round before it is triaged. A round is generated
//! with the lessons of all the rounds before that one, and its size depends on its number alone, so
//! the threads have no say in the result.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use ttlsim_sim::fuzz::diagnosis::{Cause, Class};
use ttlsim_sim::fuzz::generate::Generator;
use ttlsim_sim::fuzz::{self, Comparer, Examined, Exploration, Lessons, Triage};
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::TargetError;

use super::config::Config;
use super::summary::Summary;
use super::{Args, report};
use crate::exit::{Error, Exit};

/// Early rounds are small, so that lessons are soon applied. The largest bounds the memory in use.
const SMALLEST_ROUND: usize = 4;
const SMALLEST_ROUND_ON_REAL_TIME: usize = 128;
const LARGEST_ROUND: usize = 2048;

/// How long after the time is up a difference may still be shrunk.
const GRACE: Duration = Duration::from_secs(5);

/// The error that ends the run. A crash or hang of a server on real time counts as a difference.
struct Fatal(Error);

impl From<TargetError> for Fatal {
    fn from(error: TargetError) -> Self {
        let exit = if error.is_crash() { Exit::Difference } else { Exit::Unavailable };
        Self(Error { exit, ..error.into() })
    }
}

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
        let mut unshrunk = Vec::new();
        let ended = self.rounds(numbers, &mut triage, &mut unshrunk, summary);
        summary.unexamined = triage.backlog();
        unshrunk.sort_by_key(|(_, cause)| cause.class);
        let published = unshrunk
            .iter()
            .try_for_each(|(seed, cause)| self.publish(*seed, cause, &mut triage, summary));
        ended.and(published).map_err(|Fatal(error)| error)
    }

    fn rounds(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        triage: &mut Triage,
        unshrunk: &mut Vec<(u64, Cause)>,
        summary: &mut Summary,
    ) -> Result<(), Fatal> {
        let mut numbers = numbers.take_while(|_| !self.is_late_by(Duration::ZERO)).peekable();
        let is_held = self.config.plan.real_time.is_none();
        let smallest = if is_held { SMALLEST_ROUND } else { SMALLEST_ROUND_ON_REAL_TIME };
        let mut done = 0;
        while numbers.peek().is_some() {
            let (size, lessons) =
                ((done / 4).clamp(smallest, LARGEST_ROUND), triage.lessons.clone());
            let round = numbers.by_ref().take(size);
            done += size;
            let (explored, ended) = thread::scope(|scope| {
                let exploring = scope.spawn(|| self.round(round, &lessons));
                let has_room =
                    |it: &Triage| !it.has_had_its_share() && !self.is_late_by(Duration::ZERO);
                let reviewed = self.review(has_room, triage, unshrunk, summary);
                let (explored, ended) = exploring.join().expect("no worker panics");
                (explored, reviewed.and(ended.map_err(Fatal::from)))
            });
            for exploration in explored {
                summary.add(&exploration, !lessons.is_empty());
                triage.add(exploration);
            }
            ended?;
        }
        summary.stop_clock();
        // Half of the grace is kept for shrinking the findings.
        self.review(|_| !self.is_late_by(GRACE / 2), triage, unshrunk, summary)
    }

    /// The explorations in order, up to the first that fails.
    fn round(
        &self,
        numbers: impl Iterator<Item = u64> + Send,
        lessons: &Lessons,
    ) -> (Vec<Exploration>, Result<(), TargetError>) {
        let jobs = self.args.jobs.unwrap_or_else(|| self.config.default_jobs());
        let (mut all, mut ended) = (Vec::new(), Ok(()));
        let explore = |(): &mut (), number| self.explore(number, lessons);
        parallel::in_order(jobs, numbers, explore, |explored| {
            ended = explored.map(|one| all.push(one));
            if ended.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        (all, ended)
    }

    fn is_late_by(&self, delay: Duration) -> bool {
        self.time.is_some_and(|time| self.started.elapsed().saturating_sub(delay) >= time)
    }

    fn explore(&self, number: u64, lessons: &Lessons) -> Result<Exploration, TargetError> {
        let idle = || self.idle.lock().expect("no worker panics with the lock");
        let kept = idle().pop();
        let mut servers = kept.map_or_else(|| self.config.open(), Ok)?;
        let explored = fuzz::explore(
            &self.generator,
            lessons,
            fuzz::scenario_seed(self.args.seed, number),
            &mut *servers,
        )?;
        idle().push(servers);
        Ok(explored)
    }

    /// Examines the differences so far. `has_room` cuts that short only if the run has already failed
    /// and writes no known file, so a run that passes has examined every difference.
    fn review(
        &self,
        has_room: impl Fn(&Triage) -> bool,
        triage: &mut Triage,
        unshrunk: &mut Vec<(u64, Cause)>,
        summary: &mut Summary,
    ) -> Result<(), Fatal> {
        let has_failed = Cell::new(summary.differences() > 0);
        let must_finish = || !has_failed.get() || self.config.known.destination.is_some();
        let may_work = |triage: &Triage| must_finish() || has_room(triage);
        triage.examine(may_work, |triage, examined| {
            match examined {
                Examined::Explained(seed, cause) if summary.is_new_difference(seed, &cause) => {
                    has_failed.set(true);
                    match cause.class {
                        Class::Crash | Class::Expiry => {
                            self.publish(seed, &cause, triage, summary)?
                        }
                        _ => unshrunk.push((seed, cause)),
                    }
                }
                Examined::Explained(..) => {}
                Examined::Unconfirmed(suspect) => {
                    summary.unconfirmed += 1;
                    summary.print(&report::unconfirmed(
                        self.args,
                        &summary.origin(suspect.seed),
                        &suspect,
                    ));
                }
            }
            Ok(())
        })
    }

    fn publish(
        &self,
        seed: u64,
        cause: &Cause,
        triage: &mut Triage,
        summary: &Summary,
    ) -> Result<(), Fatal> {
        if let Some(finding) = triage.finding(seed, cause)? {
            let report =
                report::publish(self.args, self.config, &summary.origin(seed), cause, finding);
            summary.print(&report.map_err(Fatal)?);
        }
        Ok(())
    }
}
