//! The outcomes that a search has seen, sorted into behaviours.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::modelled::LEAST_STEPS;
use super::{Diagnoser, attribute};
use crate::fuzz::diagnosis::Class;
use crate::judge::diff::Diff;
use crate::judge::played::{Ending, Gap, ModelFit, Played, Run, Source};
use crate::scenario::Scenario;

/// How often to repeat a run that may have random choices which the engine does not know of. With
/// both sides repeated this often, the toss of a coin passes for a change once in 65,536 times.
const REPEATS_AGAINST_CHANCE: usize = 8;

/// A scenario, and what counts as its behaviour.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub scenario: &'a Scenario,
    /// Whether that is how its checks come out, rather than its transcript.
    pub by_checks: bool,
    /// The classes of difference that count, unless all do.
    pub classes: Option<&'a [Class]>,
}

impl Question<'_> {
    /// Plays the scenario on servers that have played nothing else.
    pub fn put_to(self, source: Arc<dyn Source>) -> Played {
        let mut target = source.open()?;
        let run = Run::on(source, &mut *target, self.scenario)?;
        match run.unobserved(self.scenario) {
            Some(limit) if self.kind(&run) == Ending::Passed => Err(Gap::Limit(limit.to_string())),
            _ => Ok(run),
        }
    }

    pub fn kind(self, run: &Run) -> Ending {
        run.kind(self.scenario, self.by_checks)
    }

    pub fn counts(self, class: Class) -> bool {
        self.classes.is_none_or(|classes| classes.contains(&class))
    }

    /// A difference that cannot be diagnosed counts, whatever the classes.
    pub fn alike(self, a: &Run, b: &Run) -> bool {
        if self.by_checks && self.kind(a) == self.kind(b) {
            return true;
        }
        let diff = Diff::of(self.scenario, [a, b]);
        match self.classes {
            _ if diff.is_empty() => !self.by_checks,
            None => false,
            Some(_) => attribute(&diff, &mut Diagnoser::default())
                .is_ok_and(|found| found.iter().all(|one| !self.counts(one.cause.class))),
        }
    }

    /// Why a run cannot be trusted, if its repeat differs or could not be made.
    pub fn doubt(self, run: &Run, again: Played) -> Option<Gap> {
        match again {
            Ok(other) if self.alike(run, &other) => None,
            Ok(other) => Some(Gap::Unsteady(Box::new([run.clone(), other]))),
            Err(gap) => Some(gap),
        }
    }

    /// Like [`doubt`](Self::doubt), but in a long scenario that the engine does not model, it only sets aside the
    /// spots at which the repeat differs. One `SPOP` would else keep all of a recording from being compared.
    pub fn weigh(self, run: &mut Run, again: Played) -> Option<Gap> {
        let is_long =
            self.scenario.steps.len() >= LEAST_STEPS && !run.model_fit(self.scenario).is_modelled;
        if let Some(other) =
            again.as_ref().ok().filter(|other| is_long && other.halt() == run.halt())
        {
            run.unsteady
                .extend(Vec::from_iter(run.leniency.spots(&run.transcript, &other.transcript)));
        }
        self.doubt(run, again)
    }

    /// How often a run must be repeated before it is believed, given a least number.
    pub fn repeats(self, run: &Run, least: usize) -> usize {
        match run.model_fit(self.scenario) {
            // Each repeat of a hang costs a whole timeout.
            _ if run.halt() == Some(Ending::Hung) => 1,
            ModelFit { is_exact: true, .. } => least,
            ModelFit { is_modelled: true, is_nondeterministic: false, .. } => least.max(1),
            _ => least.max(REPEATS_AGAINST_CHANCE),
        }
    }

    /// The first doubt that repeating a run on fresh servers raises.
    pub fn confirm(self, run: &Run, least: usize) -> Option<Gap> {
        (0..self.repeats(run, least)).find_map(|_| self.doubt(run, self.put_to(run.source.clone())))
    }

    /// What matters to the question and does not show in this run.
    pub fn unseen(self, run: &Run) -> Vec<String> {
        let matters = !self.by_checks && self.counts(Class::Effects);
        run.leniency.blind.all().filter(|_| matters).map(|spot| spot.to_string()).collect()
    }
}

/// The outcome at each point, a target or a commit, that has been tried.
pub struct Trials<'a> {
    pub question: Question<'a>,
    pub outcomes: BTreeMap<usize, Played>,
    /// The first run of each behaviour.
    behaviours: Vec<Run>,
}

impl<'a> Trials<'a> {
    pub fn new(question: Question<'a>) -> Self {
        Self { question, outcomes: BTreeMap::new(), behaviours: Vec::new() }
    }

    pub fn run(&self, point: usize) -> Option<&Run> {
        self.outcomes.get(&point)?.as_ref().ok()
    }

    pub fn gap(&self, point: usize) -> Option<&Gap> {
        self.outcomes.get(&point)?.as_ref().err()
    }

    /// A number for the point's behaviour, which the points that behave alike share.
    pub fn behaviour(&mut self, point: usize) -> Option<usize> {
        let run = self.outcomes.get(&point)?.as_ref().ok()?;
        let known = self.behaviours.iter().position(|other| self.question.alike(other, run));
        Some(known.unwrap_or_else(|| {
            self.behaviours.push(run.clone());
            self.behaviours.len() - 1
        }))
    }
}
