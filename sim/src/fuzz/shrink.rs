//! Shrinking, as a proptest value tree: the same search serves `fuzz` and property tests.
//!
//! Each pass proposes edits to the best scenario so far, and the caller says of each result whether
//! it still fails. The passes go round until a whole round brings nothing. Every edit makes the
//! scenario shorter or simpler, so the search ends.

mod edits;
mod simplify;

use proptest::prelude::Rng;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use ttlsim_engine::Profile;

pub(super) use self::edits::distinct_words;
use self::edits::{Edit, PASSES, Pass, REMOVING_PASSES};
use super::generate::guide::Guide;
use super::generate::{Generator, Plan};
use crate::scenario::{Scenario, Step};

pub struct Shrinker {
    profile: Profile,
    plan: Option<Plan>,
    passes: &'static [Pass],
    best: Scenario,
    /// The scenario that the caller is trying.
    candidate: Option<Scenario>,
    pass: usize,
    edits: Vec<Edit>,
    next_edit: usize,
    /// How many passes have begun since `best` last changed.
    idle_passes: usize,
}

impl Shrinker {
    /// Every candidate is one that the plan allows and the engine models.
    pub fn new(plan: &Plan, scenario: Scenario) -> Self {
        Self { plan: Some(plan.clone()), passes: PASSES, ..Self::of_steps(plan.profile, scenario) }
    }

    /// Only removes steps and settings, which takes far fewer runs. Every candidate is modelled.
    pub fn of_steps(profile: Profile, scenario: Scenario) -> Self {
        let edits = PASSES[0](&scenario);
        Self {
            profile,
            plan: None,
            passes: REMOVING_PASSES,
            best: scenario,
            candidate: None,
            pass: 0,
            edits,
            next_edit: 0,
            idle_passes: 0,
        }
    }

    /// The smallest scenario found of which `fails` holds. With `None`, it ends the search early.
    pub fn minimise(mut self, mut fails: impl FnMut(&Scenario) -> Option<bool>) -> Scenario {
        self.propose();
        while let Some(failed) = self.candidate.as_ref().and_then(&mut fails) {
            _ = if failed { self.simplify() } else { self.complicate() };
        }
        self.best
    }

    fn propose(&mut self) -> bool {
        self.candidate = None;
        while self.candidate.is_none() && self.idle_passes <= self.passes.len() {
            if let Some(edit) = self.edits.get(self.next_edit) {
                self.next_edit += 1;
                self.candidate =
                    Some(edit.apply(&self.best)).filter(|edited| self.is_sound(edited));
            } else {
                self.pass = (self.pass + 1) % self.passes.len();
                (self.edits, self.next_edit) = (self.passes[self.pass](&self.best), 0);
                self.idle_passes += 1;
            }
        }
        self.candidate.is_some()
    }

    fn is_sound(&self, edited: &Scenario) -> bool {
        let mut calls = edited.steps.iter().filter_map(|step| step.action.call());
        let mut saved = Vec::<String>::new();
        let has_its_replies = |step: &Step| {
            let mut used = step.saved.iter().map(|(_, name)| name.as_str()).chain(step.recalled());
            let has = used.all(|name| saved.iter().any(|one| one == name));
            saved.extend(step.save.iter().map(|save| save.name.clone()));
            has
        };
        *edited != self.best
            && edited.steps.iter().all(has_its_replies)
            && !edited.steps.is_empty()
            && self.plan.as_ref().is_none_or(|plan| {
                (plan.real_time.is_none() || edited.total_wait() <= self.best.total_wait())
                    && calls.all(|call| plan.allows(&call.args))
            })
            && Guide::new(self.profile, edited)
                .is_ok_and(|mut guide| edited.steps.iter().all(|step| guide.pass(step).is_ok()))
    }
}

impl ValueTree for Shrinker {
    type Value = Scenario;

    fn current(&self) -> Scenario {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(better) = self.candidate.take() {
            // The edits are recomputed, and the next one to try has the index of the one that
            // succeeded.
            (self.edits, self.next_edit) = (self.passes[self.pass](&better), self.next_edit - 1);
            (self.best, self.idle_passes) = (better, 0);
        }
        self.propose()
    }

    fn complicate(&mut self) -> bool {
        self.candidate.is_some() && self.propose()
    }
}

/// A generator's scenarios, as a proptest strategy.
#[derive(Debug)]
pub struct Scenarios(pub Generator);

impl Strategy for Scenarios {
    type Tree = Shrinker;
    type Value = Scenario;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        Ok(Shrinker::new(self.0.plan(), self.0.generate(runner.rng().next_u64()).scenario))
    }
}
