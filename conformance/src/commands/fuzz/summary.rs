//! The progress bar, and the closing summary: which keys the commands met, and what was left out.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use ttlsim_engine::commands;
use ttlsim_sim::fuzz::diagnosis::Cause;
use ttlsim_sim::fuzz::{self, Coverage, Encounters, Exploration};
use ttlsim_sim::judge::basics::Untried;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::suite::known::Known;

use super::Args;
use super::config::Config;
use super::pins::{self, Standing};
use super::report::Origin;
use crate::causes::Causes;
use crate::exit::{Error, Exit};
use crate::output::terminal::{self, BOLD, NOTE, count};

const WIDTH: usize = 100;

pub struct Summary<'a> {
    args: &'a Args,
    config: &'a Config,
    bar: ProgressBar,
    started: Instant,
    is_timed: bool,
    scenarios: u64,
    coverage: Coverage,
    /// How long exploring went on, once it is over.
    took: Option<Duration>,
    /// The number of the first scenario that was generated with lessons from earlier ones.
    first_guided: Option<u64>,
    causes: Causes,
    /// Each cause's id with each seed that has shown it.
    counted: HashSet<(String, u64)>,
    /// How many causes fail the run, and how many are accepted.
    differences: usize,
    accepted: usize,
    pub unconfirmed: usize,
    /// How many symptoms a run that had already failed left undiagnosed.
    pub unexamined: usize,
    /// How many steps were left out, by the feature that the engine does not model.
    unmodelled: BTreeMap<String, usize>,
    skipped: BTreeMap<Limit, usize>,
    untried: Option<Untried>,
}

impl<'a> Summary<'a> {
    /// The bar counts seconds if there is a time, and otherwise scenarios.
    pub fn new(args: &'a Args, config: &'a Config, time: Option<Duration>, scenarios: u64) -> Self {
        Self {
            args,
            config,
            bar: terminal::progress(time.map_or(scenarios, |time| time.as_secs())),
            started: Instant::now(),
            is_timed: time.is_some(),
            scenarios: 0,
            coverage: Coverage::default(),
            took: None,
            first_guided: None,
            causes: Causes::default(),
            counted: HashSet::new(),
            differences: 0,
            accepted: 0,
            unexamined: 0,
            unconfirmed: 0,
            unmodelled: BTreeMap::new(),
            skipped: BTreeMap::new(),
            untried: None,
        }
    }

    pub fn add(&mut self, explored: &Exploration, is_guided: bool) {
        self.first_guided = self.first_guided.or(is_guided.then(|| self.number_of(explored.seed)));
        self.scenarios += 1;
        self.coverage.merge(&explored.coverage);
        explored
            .unmodelled
            .iter()
            .for_each(|what| *self.unmodelled.entry(what.clone()).or_default() += 1);
        explored.skipped.iter().for_each(|why| *self.skipped.entry(why.clone()).or_default() += 1);
        if !self.bar.is_hidden() {
            self.bar.set_position(if self.is_timed {
                self.started.elapsed().as_secs()
            } else {
                self.scenarios
            });
            self.bar.set_message(format!(
                "{} steps a second, {}",
                self.rate(),
                count(self.differences, "difference")
            ));
        }
    }

    fn number_of(&self, seed: u64) -> u64 {
        fuzz::scenario_number(self.args.seed, seed)
    }

    /// A scenario that was generated with lessons needs the scenarios before it too.
    pub fn origin(&self, seed: u64) -> Origin {
        match self.number_of(seed) {
            number if self.first_guided.is_some_and(|first| number >= first) => {
                Origin { seed: self.args.seed, scenarios: number + 1 }
            }
            _ => Origin { seed, scenarios: 1 },
        }
    }

    /// Counts the cause for the scenario of this seed, and says whether it is a new one that fails the run.
    pub fn is_new_difference(&mut self, seed: u64, cause: &Cause) -> bool {
        let (is_new, excuse) = (!self.causes.has(&cause.id), self.config.known.excuse(cause));
        let fails = is_new && excuse.is_none();
        if self.counted.insert((cause.id.clone(), seed)) {
            self.causes.add(cause, seed.to_string(), String::new(), excuse);
        }
        self.differences += usize::from(fails);
        self.accepted += usize::from(is_new && !fails);
        fails
    }

    pub fn differences(&self) -> usize {
        self.differences
    }

    pub fn print(&self, report: &str) {
        self.bar.suspend(|| terminal::print!("{report}"));
    }

    pub fn stop_clock(&mut self) {
        self.took = Some(self.started.elapsed());
    }

    fn seconds(&self) -> f64 {
        self.took.unwrap_or_else(|| self.started.elapsed()).as_secs_f64()
    }

    /// All that was left uncompared, whether probing or a scenario showed it.
    fn limits(&self) -> impl Iterator<Item = Limit> {
        let blind = self.config.uncompared.iter().cloned().map(Limit::Unobserved);
        let all = self.config.limits.iter().chain(self.skipped.keys()).cloned().chain(blind);
        BTreeSet::from_iter(all).into_iter()
    }

    fn standing(&self, limit: &Limit) -> Standing {
        pins::standing(&self.config.known.known, limit)
    }

    pub fn pinned(&self) -> Known {
        pins::pinned(self.config, &self.causes, self.limits())
    }

    /// Timing goes to standard error, so that standard output depends on the seed alone.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
        terminal::eprintln!("{} steps a second over {:.1} s", self.rate(), self.seconds());
    }

    fn rate(&self) -> HumanCount {
        HumanCount((self.coverage.steps as f64 / self.seconds()) as u64)
    }

    /// If the run passes only by a flag or a file, checks that the server can use a timeout at all.
    pub fn try_basics(&mut self) -> Result<(), Error> {
        if (self.accepted > 0 || self.limits().next().is_some()) && self.exit() == Exit::Ok {
            self.untried = self.config.backend.untried(&self.config.judge)?;
        }
        Ok(())
    }

    pub fn exit(&self) -> Exit {
        let went_wrong_once =
            self.unconfirmed > 0 || self.skipped.contains_key(&Limit::Intermittent);
        let worst = self.limits().map(|limit| self.standing(&limit)).max();
        match () {
            () if self.differences > 0 || worst == Some(Standing::Unlisted) => Exit::Difference,
            () if self.coverage.steps == 0 => Exit::Nothing,
            () if went_wrong_once || self.untried.is_some() => Exit::Incomplete,
            () if worst == Some(Standing::Limited) && !self.args.allow_skips => Exit::Incomplete,
            () => Exit::Ok,
        }
    }

    fn table(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{BOLD}{:18}{:>10}{:>10}{:>10}{:>10}{BOLD:#}",
            "", "steps", "live", "due", "dead"
        )?;
        for (name, Encounters { steps, live, due, dead }) in &self.coverage.by_name {
            writeln!(f, "{name:18}{steps:>10}{live:>10}{due:>10}{dead:>10}")?;
        }
        Ok(())
    }

    /// The release's commands, grouped by whether they met live, exactly due and dead keys.
    fn groups(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for command in
            commands::all().iter().filter(|command| command.exists_in(self.config.plan.profile))
        {
            let met = self.coverage.by_name.get(command.name).copied().unwrap_or_default();
            groups
                .entry([met.steps, met.live, met.due, met.dead].map(|times| times == 0))
                .or_default()
                .push(command.name);
        }
        for ([never_ran, missed @ ..], mut names) in groups {
            let states = ["live", "exactly due", "dead"].into_iter().zip(missed);
            let heading =
                match &Vec::from_iter(states.filter(|(_, missed)| !missed).map(|(state, _)| state))
                    [..]
                {
                    _ if never_ran => "Not run".to_owned(),
                    [] => "Met no key with a timeout".to_owned(),
                    [first, second, third] => format!("Met {first}, {second} and {third} keys"),
                    some => format!("Met only {} keys", some.join(" and ")),
                };
            write!(f, "{BOLD}{heading}{BOLD:#} ({}):", names.len())?;
            names.sort_unstable();
            let mut column = WIDTH;
            for name in names {
                if column + 1 + name.len() > WIDTH {
                    f.write_str("\n ")?;
                    column = 1;
                }
                write!(f, " {name}")?;
                column += 1 + name.len();
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Coverage { steps, clock_steps, .. } = self.coverage;
        if let Some(share) = (clock_steps * 100).checked_div(steps) {
            if self.args.verbose { self.table(f) } else { self.groups(f) }?;
            writeln!(f, "{share}% of the steps moved the clock")?;
        }
        for (what, &times) in &self.unmodelled {
            writeln!(
                f,
                "{} left out: the engine does not model {}",
                count(times, "step"),
                terminal::inert(what)
            )?;
        }
        for (why, &times) in &self.skipped {
            writeln!(
                f,
                "{NOTE}{} not fully compared{NOTE:#}: {}",
                count(times, "scenario"),
                terminal::inert(&why.to_string())
            )?;
        }
        for what in &self.config.uncompared {
            writeln!(f, "{NOTE}Not compared{NOTE:#}: {}", terminal::inert(&what.to_string()))?;
        }
        if let excluded @ [_, ..] = &self.args.excluded()[..] {
            writeln!(f, "{NOTE}Excluded{NOTE:#}: {}", excluded.join(", "))?;
        }
        if !self.config.limits.is_empty() {
            let name = |limit: &Limit| {
                if let Limit::Lacks(name) = limit { name.clone() } else { format!("({limit})") }
            };
            let names = Vec::from_iter(self.config.limits.iter().map(name)).join(", ");
            writeln!(f, "{NOTE}Lacking, so not generated{NOTE:#}: {}", terminal::inert(&names))?;
        }
        for limit in self.limits().filter(|limit| self.standing(limit) == Standing::Unlisted) {
            let line = format!("{limit}, which {} does not list", self.config.known.path.display());
            writeln!(f, "{}", terminal::inert(&line))?;
        }
        if self.accepted > 0 {
            writeln!(f, "{} accepted by --known or --fail-on", count(self.accepted, "cause"))?;
        }
        if self.unexamined > 0 {
            writeln!(
                f,
                "{NOTE}{} not diagnosed{NOTE:#}; a longer run may find more causes",
                count(self.unexamined, "symptom")
            )?;
        }
        if self.unconfirmed > 0 {
            writeln!(
                f,
                "{NOTE}{} did not happen again{NOTE:#}",
                count(self.unconfirmed, "difference")
            )?;
        }
        if let Some(untried) = self.untried {
            writeln!(f, "{untried}, which no flag accepts")?;
        }
        write!(f, "{}", self.causes.table("scenario"))?;
        writeln!(f, "{} scenarios, {steps} steps, {} differences", self.scenarios, self.differences)
    }
}
