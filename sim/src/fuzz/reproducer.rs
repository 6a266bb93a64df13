//! A difference with the scenario that shows it, and the search for a smaller one.

use ttlsim_engine::Profile;

use super::generate::{Guide, Plan};
use super::oracle::{Comparer, Mismatch};
use super::shrink::Shrinker;
use super::symptom::Sign;
use crate::run::target::TargetError;
use crate::scenario::Scenario;

/// How many smaller scenarios are tried. One that hangs or will not start costs a timeout, and
/// counts for many.
const ATTEMPTS: usize = 2000;
const ATTEMPTS_ON_REAL_TIME: usize = 250;
/// Such a scenario starts short, and each attempt runs it once for every reading of the clock.
const ATTEMPTS_IF_TIMED: usize = 100;
const COST_OF_A_HANG: usize = 80;

#[derive(Clone)]
pub struct Reproducer {
    pub scenario: Scenario,
    pub mismatch: Mismatch,
}

impl Reproducer {
    /// The same difference in another scenario.
    pub fn recurs_in(
        &self,
        scenario: &Scenario,
        comparer: &mut dyn Comparer,
    ) -> Result<Option<Self>, TargetError> {
        let mut mismatches = comparer.compare(scenario)?.mismatches.into_iter();
        let same = mismatches.find(|found| self.mismatch.symptom.persists_as(&found.symptom));
        Ok(same.map(|mismatch| Self {
            scenario: scenario.deciding(mismatch.step).into_owned(),
            mismatch,
        }))
    }

    /// The fewest steps after which the engine meets and answers the last as it does now. They are
    /// found without a server, and are enough to show most faults of that step's own.
    pub fn essence(&self, profile: Profile) -> Scenario {
        let ending = |scenario: &Scenario| {
            let mut guide = Guide::new(profile, scenario).ok()?;
            let answer =
                scenario.steps.iter().map(|step| guide.answer(step).ok()).reduce(|_, last| last)?;
            Some((answer, scenario.steps.last()?.action.clone()))
        };
        let wanted = ending(&self.scenario);
        Shrinker::of_steps(profile, self.scenario.clone())
            .minimise(|candidate| Some(ending(candidate) == wanted))
    }

    pub fn shrunk(
        &self,
        plan: &Plan,
        comparer: &mut dyn Comparer,
        must_hurry: &dyn Fn() -> bool,
    ) -> Result<Self, TargetError> {
        let attempts = match plan.real_time {
            Some(_) => ATTEMPTS_ON_REAL_TIME,
            None if self.scenario.timed_step().is_some() => ATTEMPTS_IF_TIMED,
            None => ATTEMPTS,
        };
        let (mut best, mut spent) = (Ok(self.clone()), 0);
        Shrinker::new(plan, self.scenario.clone()).minimise(|candidate| {
            let recurred = self.recurs_in(candidate, comparer).transpose();
            let fails = recurred.is_some();
            spent += if fails && matches!(self.mismatch.symptom.sign, Sign::Hang | Sign::Refusal) {
                COST_OF_A_HANG
            } else {
                1
            };
            if let Some(result) = recurred {
                best = result;
            }
            (best.is_ok() && spent < attempts && !must_hurry()).then_some(fails)
        });
        best
    }
}
