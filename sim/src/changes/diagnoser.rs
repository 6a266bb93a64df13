//! [`Diagnosis`] of what differs between two runs.
//!
//! Where one side differs from the engine, the engine is its oracle, so the cause is the one that
//! `run` reports. Where the engine cannot tell, the other side is the oracle.

use std::collections::HashMap;
use std::sync::Arc;

use ttlsim_engine::Behaviour;

use crate::fuzz::diagnosis::{Cause, Class, Diagnosis};
use crate::fuzz::{Mismatch, Symptom};
use crate::judge::compare::{Difference, Leniency, Spot, Value};
use crate::judge::diff::Diff;
use crate::judge::played::Run;
use crate::judge::{Failure, Standard, Verdict};
use crate::model::undriven::Cycle;
use crate::model::{self, Profiles};
use crate::run::target::{Aspect, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::scenario::action::Action;
use crate::suite::Case;

/// How many steps of a scenario past the model are tried for removal, the last first.
const MOST_REMOVALS: usize = 40;

/// What [`Mismatch::key`] gives.
type Key = (Symptom, Option<&'static str>);

/// Remembers the diagnoses of one scenario, which many pairs of targets share.
#[derive(Default)]
pub struct Diagnoser {
    on_engine: HashMap<(Behaviour, Key), Class>,
    /// By the address of the run's source.
    against_engine: HashMap<(usize, Key), Cause>,
    /// By whether an earlier reply differed. There is no cause where the difference follows from that.
    between: HashMap<(bool, Key), Option<Cause>>,
}

impl Diagnoser {
    /// The class of a step's differences, which the engine reproduces under these two profiles.
    pub(super) fn class_on_engine(
        &mut self,
        diff: &Diff,
        behaviour: Behaviour,
        profiles: &[Profiles; 2],
        mismatches: &[Mismatch],
    ) -> Class {
        let trial = |scenario: &Scenario| {
            let [old, new] = profiles.clone().map(|it| Profiles { cycle: Cycle::Driven, ..it });
            let actual = model::predict(scenario, &new).transcript;
            let expected = model::explain(scenario, &old, &actual).transcript;
            let differences = Leniency::default().differences(&expected, &actual);
            Ok(mismatches_in(scenario, differences, actual))
        };
        let class = |mismatch: &Mismatch| match mismatch.spot().aspect {
            Aspect::Reply if mismatch.symptom.is_cosmetic => Class::Form,
            Aspect::Reply => *self
                .on_engine
                .entry((behaviour, mismatch.key(diff.scenario)))
                .or_insert_with(|| {
                    let cause = diagnose(diff.scenario, &profiles[0], mismatch, trial);
                    cause.expect("the engine needs no server").class
                }),
            _ => Class::Effects,
        };
        mismatches.iter().map(class).min().unwrap_or(Class::Form)
    }

    pub(super) fn against_engine(
        &mut self,
        scenario: &Scenario,
        run: &Run,
        mismatch: &Mismatch,
    ) -> Result<Cause, TargetError> {
        let key = (Arc::as_ptr(&run.source).addr(), mismatch.key(scenario));
        if let Some(cause) = self.against_engine.get(&key) {
            return Ok(cause.clone());
        }
        let cause = diagnose(scenario, &run.profiles, mismatch, |scenario| {
            let case = Case { scenario: scenario.clone(), ..Case::default() };
            let mut verdict = Verdict::default();
            run.source.lend(&mut |server| verdict = run.source.judge().on_server(&case, server))?;
            Ok(Mismatch::all_in(scenario, &verdict))
        })?;
        self.against_engine.insert(key, cause.clone());
        Ok(cause)
    }

    /// The causes at a spot, but for those that go away without the `diverged` steps.
    pub(super) fn between(
        &mut self,
        diff: &Diff,
        spot: Spot,
        diverged: &[usize],
    ) -> Result<Vec<Cause>, TargetError> {
        // A measured release is the oracle of a server that is not one.
        let is_fitted = diff.runs.map(|run| run.profiles.default.is_fitted());
        let sides = if is_fitted == [true, false] { [1, 0] } else { [0, 1] };
        let runs = sides.map(|side| diff.runs[side]);
        let trial = |scenario: &Scenario| {
            let [Ok(old), Ok(new)] = [runs[0].replay(scenario)?, runs[1].replay(scenario)?] else {
                return Ok(Vec::new());
            };
            let diff = Diff::of(scenario, [&old, &new]);
            let sides = diff.settled.each_ref().map(|it| &**it);
            let differences = diff.spots.iter().filter_map(|&spot| difference_at(sides, spot));
            Ok(mismatches_in(scenario, differences.collect(), sides[1].clone()))
        };
        let mut causes = Vec::new();
        for mismatch in mismatches_at(diff.scenario, sides.map(|side| &*diff.settled[side]), spot) {
            let key = (!diverged.is_empty(), mismatch.key(diff.scenario));
            if !self.between.contains_key(&key) {
                let mut alone = diff.scenario.deciding(spot.step).into_owned();
                let mut places = 0..;
                // A step that saves its reply stays, since later steps may use that.
                alone.steps.retain(|step| {
                    places.next().is_some_and(|at| diverged.binary_search(&at).is_err())
                        || !step.save.is_empty()
                });
                let recurs = |scenario: &Scenario| {
                    let is_same = |one: &Mismatch| {
                        one.step + 1 == scenario.steps.len() && one.symptom == mismatch.symptom
                    };
                    trial(scenario).map(|all| all.into_iter().find(is_same))
                };
                let mut shown =
                    if diverged.is_empty() { Some(mismatch.clone()) } else { recurs(&alone)? };
                // A diagnosis shrinks only what the engine models. Past the model, the class of a
                // reply depends on which steps it needs.
                let needs_steps = shown.is_some()
                    && spot.aspect == Aspect::Reply
                    && !mismatch.symptom.is_cosmetic
                    && !runs[0].model_fit(diff.scenario).is_modelled;
                let removals = if needs_steps { MOST_REMOVALS } else { 0 };
                for at in (0..alone.steps.len() - 1).rev().take(removals) {
                    let mut smaller = alone.clone();
                    let step = smaller.steps.remove(at);
                    if step.save.is_empty()
                        && !matches!(step.action, Action::Change(..))
                        && let Some(recurred) = recurs(&smaller)?
                    {
                        (alone, shown) = (smaller, Some(recurred));
                    }
                }
                let cause = shown.map(|one| diagnose(&alone, &runs[0].profiles, &one, trial));
                self.between.insert(key.clone(), cause.transpose()?);
            }
            causes.extend(self.between[&key].clone());
        }
        Ok(causes)
    }
}

/// A difference that does not show again in the scenario's bare steps is named without shrinking.
fn diagnose(
    scenario: &Scenario,
    oracle: &Profiles,
    mismatch: &Mismatch,
    trial: impl Fn(&Scenario) -> Result<Vec<Mismatch>, TargetError>,
) -> Result<Cause, TargetError> {
    let mut lost = None;
    let trial = &mut |scenario: &Scenario| {
        trial(scenario).map_err(|error| lost = Some(error)).unwrap_or_default()
    };
    let cause = [true, false].into_iter().find_map(|is_held| {
        Diagnosis { profile: oracle.default, is_held, trial }.of_mismatch(scenario, mismatch)
    });
    lost.map_or_else(|| Ok(cause.expect("without shrinking there is always a cause")), Err)
}

/// The cause of a run's crash or hang.
pub(super) fn of_halt(scenario: &Scenario, run: &Run) -> Option<Cause> {
    let halt = mismatches_in(scenario, Vec::new(), run.transcript.clone()).pop()?;
    diagnose(scenario, &run.profiles, &halt, |_| Ok(Vec::new())).ok()
}

fn difference_at(sides: [&Transcript; 2], spot: Spot) -> Option<Difference> {
    let value =
        |side: &Transcript| Some(Value::of(&side.entries.get(spot.step)?.seen, spot.aspect));
    let (expected, actual) = (value(sides[0])?, value(sides[1])?);
    (expected != actual).then_some(Difference { spot, expected, actual })
}

/// How the second transcript differs from the first at one spot.
pub(super) fn mismatches_at(
    scenario: &Scenario,
    sides: [&Transcript; 2],
    spot: Spot,
) -> Vec<Mismatch> {
    let Some(difference) = difference_at(sides, spot) else { return Vec::new() };
    let [expected, actual] = sides.map(|side| side.entries.get(spot.step));
    let mismatch = |symptom| Mismatch {
        step: spot.step,
        symptom,
        expected: expected.cloned(),
        actual: actual.cloned(),
        halt: None,
        derails: false,
    };
    Symptom::all_of(scenario, &difference).into_iter().map(mismatch).collect()
}

fn mismatches_in(
    scenario: &Scenario,
    differences: Vec<Difference>,
    transcript: Transcript,
) -> Vec<Mismatch> {
    let standard = Standard::Engine(Default::default());
    let failures = vec![Failure::Transcript { standard, differences, excerpts: Vec::new() }];
    Mismatch::all_in(scenario, &Verdict { failures, transcript, ..Verdict::default() })
}
