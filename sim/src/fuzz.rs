//! Differential fuzzing: generated scenarios, held against an oracle, with each cause of a
//! difference reported once and as small as it gets.
//!
//! The work is in two halves so that the result does not depend on threads. [`explore`] is a
//! function of one seed and the [`Lessons`] so far, and may run anywhere. [`Triage`] takes the
//! explorations in order, and alone decides what is new.

mod behaviours;
mod coverage;
pub mod diagnosis;
mod finding;
pub mod generate;
mod instant;
mod law;
mod lessons;
mod oracle;
mod real_time;
mod reproducer;
mod runs;
pub mod shrink;
mod side;
mod symptom;
#[cfg(test)]
mod tests;
mod triage;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

pub use self::coverage::{Coverage, Encounters};
pub use self::finding::Finding;
use self::generate::Generator;
pub use self::generate::Law;
pub use self::lessons::Lessons;
use self::lessons::Situation;
pub use self::oracle::{Comparer, Comparison, Harness, Mismatch, Oracle};
pub use self::symptom::{Sign, Symptom};
pub use self::triage::{Examined, Triage};
use crate::run::target::{Limit, TargetError};
use crate::scenario::Scenario;

/// How many times a scenario is run again without a step that sent the two sides apart.
const MAX_EXCISIONS: usize = 2;

/// The seed of a run's scenario of this number. A run that starts from it begins with that
/// scenario, and runs whose seeds are below 2³² share none.
pub fn scenario_seed(run_seed: u64, number: u64) -> u64 {
    run_seed.wrapping_add(number.rotate_left(32))
}

/// The inverse of [`scenario_seed`].
pub fn scenario_number(run_seed: u64, seed: u64) -> u64 {
    seed.wrapping_sub(run_seed).rotate_right(32)
}

/// A difference as it was first seen.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub seed: u64,
    pub scenario: Arc<Scenario>,
    pub mismatch: Mismatch,
    situations: Arc<[Situation]>,
}

#[derive(Debug, Default)]
pub struct Exploration {
    pub seed: u64,
    /// Of the steps that were compared.
    pub coverage: Coverage,
    pub suspects: Vec<Suspect>,
    /// What was left out because the engine does not model it.
    pub unmodelled: Vec<String>,
    /// The limits of the target that were met, each once.
    pub skipped: BTreeSet<Limit>,
    /// If anything differed, each step that was compared, and whether it derailed.
    situations: Vec<(Situation, bool)>,
}

/// Generates one scenario and compares it.
///
/// After some differences the two sides hold different data, and what follows says nothing. Such a
/// step is cut out and the scenario run again, or a common difference would hide all behind it. If
/// the lessons know such a step, the scenario just ends there: other scenarios leave the step out.
pub fn explore(
    generator: &Generator,
    lessons: &Lessons,
    seed: u64,
    comparer: &mut dyn Comparer,
) -> Result<Exploration, TargetError> {
    let avoidance = (!lessons.is_empty()).then_some(lessons as &dyn generate::Avoidance);
    let (generated, plan) = (generator.generate_with(avoidance, seed), generator.plan());
    let (mut scenario, mut met) = (Arc::new(generated.scenario), generated.met);
    let mut found = Exploration { seed, unmodelled: generated.withdrawn, ..Exploration::default() };
    let (mut sighted, mut recorded) = (HashSet::new(), 0);
    for excisions in 0.. {
        let Comparison { mut steps, mut mismatches, cut_short } = comparer.compare(&scenario)?;
        let derailed = mismatches.iter().find(|one| one.derails).map(|one| one.step);
        let mut to_cut = derailed;
        match (derailed, cut_short) {
            (Some(step), _) => {
                steps = steps.min(step + 1);
                mismatches.retain(|one| one.step <= step || one.symptom.is_halt());
            }
            (_, Some(TargetError::Unmodelled(what))) => found.unmodelled.push(what),
            (_, Some(TargetError::Unsupported(limit))) => {
                let is_lack = matches!(limit, Limit::Lacks(_)) && plan.real_time.is_none();
                to_cut = (is_lack && steps > 0).then_some(steps);
                found.skipped.insert(limit);
            }
            (_, Some(other)) => _ = found.skipped.insert(Limit::Other(other.to_string())),
            (_, None) => {}
        }
        if to_cut.is_some() || !mismatches.is_empty() {
            let situations: Arc<[_]> = Situation::all_in(plan.profile, &scenario).into();
            let end = to_cut.map_or(steps, |step| step + 1);
            let compared = situations.iter().cloned().enumerate().take(end).skip(recorded);
            found.situations.extend(compared.map(|(at, one)| (one, Some(at) == to_cut)));
            recorded = to_cut.unwrap_or(steps);
            to_cut.take_if(|step| situations.get(*step).is_some_and(|it| lessons.has_derailed(it)));
            let suspects = mismatches.into_iter().map(|mismatch| Suspect {
                seed,
                scenario: scenario.clone(),
                mismatch,
                situations: situations.clone(),
            });
            found.suspects.extend(suspects.filter(|one| sighted.insert(one.sighting())));
        }
        let is_command = |&step: &usize| {
            scenario.steps.get(step).is_some_and(|step| step.action.call().is_some())
        };
        let Some(step) = to_cut.filter(is_command).filter(|_| excisions < MAX_EXCISIONS) else {
            found.coverage.add(&scenario.steps[..steps], &met);
            break;
        };
        Arc::make_mut(&mut scenario).steps.remove(step);
        met.remove(step);
    }
    Ok(found)
}
