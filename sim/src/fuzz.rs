//! Differential fuzzing: generated scenarios, held against an oracle, with each kind of difference
//! reported once and as small as it gets.
//!
//! The work is in two halves so that the result does not depend on threads. [`explore`] is a
//! function of one seed and may run anywhere. [`Triage`] takes the explorations in order, and alone
//! decides what is new.

mod coverage;
pub mod diagnosis;
mod finding;
pub mod generate;
mod law;
mod oracle;
mod real_time;
mod reproducer;
mod runs;
pub mod shrink;
mod signature;
mod symptom;
#[cfg(test)]
mod tests;
mod triage;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::coverage::{Coverage, Encounters};
pub use self::finding::Finding;
pub use self::generate::Law;
use self::generate::{Generator, Met};
pub use self::oracle::{Comparer, Comparison, Harness, Mismatch, Oracle};
pub use self::symptom::{Sign, Symptom};
pub use self::triage::{Examined, Triage};
use crate::run::target::{Limit, TargetError};
use crate::scenario::Scenario;

/// How many times a scenario is run again without a step that sent the two sides apart.
const MAX_EXCISIONS: usize = 4;

/// The seed of a run's scenario of this number. A run that starts from it begins with that
/// scenario, and runs whose seeds are below 2³² share none.
pub fn scenario_seed(run_seed: u64, number: u64) -> u64 {
    run_seed.wrapping_add(number.rotate_left(32))
}

/// A difference as it was first seen.
#[derive(Clone, Debug)]
pub struct Suspect {
    pub seed: u64,
    pub scenario: Arc<Scenario>,
    pub mismatch: Mismatch,
    pub met: Met,
}

#[derive(Debug, Default)]
pub struct Exploration {
    /// Of the steps that were compared.
    pub coverage: Coverage,
    pub suspects: Vec<Suspect>,
    /// What was left out because the engine does not model it.
    pub unmodelled: Vec<String>,
    /// The limits of the target that were met, each once.
    pub skipped: BTreeSet<Limit>,
}

/// Generates one scenario and compares it.
///
/// After some differences the two sides hold different data, and what follows says nothing. Such a
/// step is cut out and the scenario run again, or a common difference would hide all behind it.
pub fn explore(
    generator: &Generator,
    seed: u64,
    comparer: &mut dyn Comparer,
) -> Result<Exploration, TargetError> {
    let generated = generator.generate(seed);
    let (mut scenario, mut met) = (Arc::new(generated.scenario), generated.met);
    let mut found = Exploration { unmodelled: generated.withdrawn, ..Exploration::default() };
    for excisions in 0.. {
        let comparison = comparer.compare(&scenario)?;
        let derailed =
            comparison.mismatches.last().filter(|last| last.derails).map(|last| last.step);
        // On a held clock, a limit that is met part of the way is a command that the server lacks.
        let mut lacking = None;
        match comparison.cut_short {
            Some(TargetError::Unmodelled(what)) => found.unmodelled.push(what),
            Some(limit) => {
                found.skipped.insert(match limit {
                    TargetError::Unsupported(limit) => limit,
                    other => Limit::Other(other.to_string()),
                });
                lacking = Some(comparison.steps)
                    .filter(|&step| step > 0 && generator.plan().real_time.is_none());
            }
            None => {}
        }
        for mismatch in comparison.mismatches {
            if found.suspects.iter().all(|known| known.mismatch.symptom != mismatch.symptom) {
                let (scenario, met) = (scenario.clone(), met[mismatch.step]);
                found.suspects.push(Suspect { seed, scenario, mismatch, met });
            }
        }
        let is_command = |&step: &usize| {
            scenario.steps.get(step).is_some_and(|step| step.action.call().is_some())
        };
        let Some(step) =
            derailed.or(lacking).filter(is_command).filter(|_| excisions < MAX_EXCISIONS)
        else {
            found.coverage.add(&scenario.steps[..comparison.steps], &met);
            break;
        };
        Arc::make_mut(&mut scenario).steps.remove(step);
        met.remove(step);
    }
    Ok(found)
}
