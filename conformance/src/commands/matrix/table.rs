//! Every scenario on every target, and which targets agree on each.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;

use ttlsim_sim::changes::trials::Question;
use ttlsim_sim::fuzz::diagnosis::Class;
use ttlsim_sim::judge::diff::Diff;
use ttlsim_sim::judge::fit;
use ttlsim_sim::judge::played::{Gap, Played, Run};
use ttlsim_sim::parallel;
use ttlsim_sim::suite::Case;

use super::executor::{Executor, Play};
use crate::exit::{Error, Exit};
use crate::fitted::Fitted;
use crate::output::terminal::{self, count};
use crate::target::Spec;
use crate::target::outside::Outside;
use crate::target::range::name_some;

pub struct Table<'a> {
    pub targets: &'a [Spec],
    pub rows: Vec<Row<'a>>,
    /// The classes of cause that count, unless all do.
    classes: Option<&'a [Class]>,
}

/// One scenario.
pub struct Row<'a> {
    pub case: &'a Case,
    /// One for each target.
    pub runs: Vec<Played>,
    /// The targets that ran, in sets that agree, in the order of their first members.
    pub variants: Vec<Vec<usize>>,
}

impl<'a> Table<'a> {
    /// Fails if a target cannot be started at all.
    pub fn run(
        targets: &'a [Spec],
        cases: &'a [Case],
        classes: Option<&'a [Class]>,
        jobs: NonZeroUsize,
        outside: Outside,
    ) -> Result<Self, Error> {
        let bar = terminal::progress(0);
        // The built-in suite meets every behaviour, and a part of it is fitted as the whole would be.
        let probes = || match cases.iter().any(|case| case.built_in) {
            true => fit::probes().iter().collect(),
            false => fit::probes_for(cases.iter().map(|case| &case.scenario)),
        };
        let fitted = parallel::map(targets.iter(), |target| {
            bar.set_message(target.to_string());
            Fitted::new(target.resolve()?.with_outside(outside), target.file(), probes)
                .map_err(|error| Error::unavailable(format!("{target}: {error}")))
        });
        let fitted = fitted.into_iter().collect::<Result<_, _>>()?;
        let executor = Executor { targets, fitted, cases, jobs, bar };
        let plays =
            (0..targets.len()).flat_map(|target| (0..cases.len()).map(move |c| (target, c)));
        let mut runs = executor.play(plays.collect())?;

        confirm(&executor, &mut runs)?;
        executor.bar.finish_and_clear();

        let mut by_case = vec![Vec::new(); cases.len()];
        runs.into_iter().for_each(|((_, case), played)| by_case[case].push(played));
        let rows = parallel::map(cases.iter().zip(by_case), |(case, all)| Row::new(case, all));
        Ok(Self { targets, rows, classes })
    }

    pub fn counts(&self, class: Class) -> bool {
        self.classes.is_none_or(|classes| classes.contains(&class))
    }

    pub fn names(&self, targets: impl IntoIterator<Item = usize>) -> String {
        name_some(self.targets, targets)
    }

    pub fn differing(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| row.variants.len() > 1)
    }

    /// How many scenarios ran alike on every target, with every check observed.
    pub fn agreeing(&self) -> usize {
        let unanimous = |row: &&Row| {
            let shows_all = |run: &Run| {
                run.unobserved(&row.case.scenario).is_none()
                    && run.lack().is_none()
                    && run.unsteady.is_empty()
            };
            row.variants.first().map(Vec::len) == Some(self.targets.len())
                && row.runs.iter().flatten().all(shows_all)
        };
        self.rows.iter().filter(unanimous).count()
    }

    /// How many scenarios some target did not run, while the others agreed.
    pub fn undecided(&self) -> usize {
        self.rows.len() - self.agreeing() - self.differing().count()
    }

    /// The closing line.
    pub fn tally(&self) -> String {
        let (all, differing) = (count(self.rows.len(), "scenario"), self.differing().count());
        let (agreeing, undecided) = (self.agreeing(), self.undecided());
        format!("{all}: {differing} differ, {agreeing} agree, {undecided} not compared")
    }

    pub fn exit(&self) -> Exit {
        let of_row = |row: &Row| {
            let question = Question { classes: self.classes, ..question(row.case) };
            let exits = row.runs.iter().map(|played| match played {
                Ok(run) if row.unseen(question, run).is_empty() => Exit::Ok,
                Ok(_) => Exit::Incomplete,
                // These two gaps come from what the engine does not model, not from the target's limits.
                Err(Gap::Unmodelled(_)) => Exit::Ok,
                Err(Gap::Unsteady(runs)) if !runs[0].model_fit(&row.case.scenario).is_modelled => {
                    Exit::Ok
                }
                Err(gap) => Exit::from(gap),
            });
            exits.fold(Exit::Ok, Exit::or)
        };
        let compared = self.rows.iter().any(|row| row.runs.iter().flatten().count() > 1);
        self.rows.iter().map(of_row).fold(if compared { Exit::Ok } else { Exit::Nothing }, Exit::or)
    }
}

fn question(case: &Case) -> Question<'_> {
    Question { scenario: &case.scenario, by_checks: false, classes: None }
}

/// Plays again, in rounds, each run that the engine does not account for. Every round has servers
/// of its own, since some chance, such as the order of a hash table, is fixed when a server starts.
fn confirm(executor: &Executor, runs: &mut BTreeMap<Play, Played>) -> Result<(), Error> {
    let question = |(_, case): Play| question(&executor.cases[case]);
    let repeats = parallel::map(runs.iter(), |(&play, played)| {
        (play, played.as_ref().map_or(0, |run| question(play).repeats(run, 0)))
    });
    for round in 0..repeats.iter().map(|&(_, repeats)| repeats).max().unwrap_or(0) {
        let due = repeats.iter().filter(|(play, repeats)| round < *repeats && runs[play].is_ok());
        for (play, again) in executor.play(due.map(|&(play, _)| play).collect())? {
            if let Some(Ok(run)) = runs.get_mut(&play)
                && let Some(gap) = question(play).weigh(run, again)
            {
                runs.insert(play, Err(gap));
            }
        }
    }
    Ok(())
}

impl<'a> Row<'a> {
    fn new(case: &'a Case, runs: Vec<Played>) -> Self {
        let mut row = Self { case, runs, variants: Vec::new() };
        for target in (0..row.runs.len()).filter(|&target| row.runs[target].is_ok()) {
            // Every member is compared: a target that shows no events agrees with two whose events differ.
            let agrees = |members: &Vec<usize>| {
                members.iter().all(|&member| row.diff([member, target]).is_empty())
            };
            match row.variants.iter().position(agrees) {
                Some(variant) => row.variants[variant].push(target),
                None => row.variants.push(vec![target]),
            }
        }
        row
    }

    /// What a run does not show. The steps after a command that it lacks are among that, unless the
    /// scenario differs anyway.
    fn unseen(&self, question: Question, run: &Run) -> Vec<String> {
        let lack = run.lack().filter(|_| self.variants.len() == 1);
        let lack = lack.map(|_| "the steps after a command that no compared target has".to_owned());
        let left_out =
            self.case.scenario.left_out.first().map(|what| format!("what it leaves out: {what}"));
        let by_chance = run.unsteady.first().map(|spot| {
            let line = self.case.scenario.steps[spot.step].line;
            format!("the steps that differ from one run to the next, the first at line {line}")
        });
        question.unseen(run).into_iter().chain(lack).chain(left_out).chain(by_chance).collect()
    }

    /// Each target on which the scenario, or a part of it, was not compared, with the reason.
    pub fn omissions(&self) -> impl Iterator<Item = (usize, String)> {
        self.runs.iter().enumerate().flat_map(|(target, played)| {
            let reasons = match played {
                Ok(run) => self.unseen(question(self.case), run),
                Err(gap) => vec![gap.to_string()],
            };
            reasons.into_iter().map(move |why| (target, why))
        })
    }

    /// # Panics
    ///
    /// Unless both targets ran.
    pub fn diff(&self, targets: [usize; 2]) -> Diff<'_> {
        let runs = targets.map(|target| self.runs[target].iter().next().expect("the target ran"));
        Diff::of(&self.case.scenario, runs)
    }

    /// The diff from the previous variant to this one, which must not be the first.
    pub fn step_to(&self, variant: usize) -> Diff<'_> {
        self.diff(self.witnesses([variant - 1, variant]))
    }

    /// A member of each of two variants, the earlier variant first, such that they differ.
    pub fn witnesses(&self, [earlier, later]: [usize; 2]) -> [usize; 2] {
        let pairs = self.variants[earlier].iter().map(|&one| [one, self.variants[later][0]]);
        let mut differing = pairs.filter(|&pair| !self.diff(pair).is_empty());
        differing.next().expect("a variant starts with a target that fits no earlier one")
    }
}
