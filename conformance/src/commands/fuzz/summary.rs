//! The progress bar, and the closing summary: which keys the commands met, and what was left out.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar};
use ttlsim_engine::commands;
use ttlsim_sim::fuzz::{Coverage, Encounters, Exploration};
use ttlsim_sim::judge::basics::Untried;
use ttlsim_sim::run::target::Limit;

use super::Args;
use super::config::Config;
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
    differences: usize,
    unconfirmed: usize,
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
            differences: 0,
            unconfirmed: 0,
            unmodelled: BTreeMap::new(),
            skipped: BTreeMap::new(),
            untried: None,
        }
    }

    pub fn add(&mut self, explored: &Exploration) {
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

    pub fn found(&mut self, report: &str) {
        self.differences += 1;
        self.bar.suspend(|| terminal::print!("{report}"));
    }

    pub fn unconfirmed(&mut self, report: &str) {
        self.unconfirmed += 1;
        self.bar.suspend(|| terminal::print!("{report}"));
    }

    /// Timing goes to standard error, so that standard output depends on the seed alone.
    pub fn finish(&self) {
        self.bar.finish_and_clear();
        terminal::eprintln!(
            "{} steps a second over {:.1} s",
            self.rate(),
            self.started.elapsed().as_secs_f64()
        );
    }

    fn rate(&self) -> HumanCount {
        HumanCount((self.coverage.steps as f64 / self.started.elapsed().as_secs_f64()) as u64)
    }

    fn is_limited(&self) -> bool {
        !self.skipped.is_empty() || !self.config.uncompared.is_empty()
    }

    /// If the run passes only by `--allow-skips`, checks that the server can use a timeout at all.
    pub fn try_basics(&mut self) -> Result<(), Error> {
        if self.is_limited() && self.exit() == Exit::Ok {
            self.untried = self.config.backend.untried(&self.config.judge)?;
        }
        Ok(())
    }

    pub fn exit(&self) -> Exit {
        let went_wrong_once =
            self.unconfirmed > 0 || self.skipped.contains_key(&Limit::Intermittent);
        match () {
            () if self.differences > 0 => Exit::Difference,
            () if self.coverage.steps == 0 => Exit::Nothing,
            () if went_wrong_once || self.untried.is_some() => Exit::Incomplete,
            () if self.is_limited() && !self.args.allow_skips => Exit::Incomplete,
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
        if let excluded @ [_, ..] = &self.config.plan.excluded[..] {
            writeln!(f, "{NOTE}Excluded{NOTE:#}: {}", excluded.join(", "))?;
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
        writeln!(f, "{} scenarios, {steps} steps, {} differences", self.scenarios, self.differences)
    }
}
