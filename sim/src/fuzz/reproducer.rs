//! A difference with the scenario that shows it, and the search for a smaller one.

use ttlsim_engine::Reply;

use super::generate::Plan;
use super::oracle::{Comparer, Mismatch};
use super::shrink::{Shrinker, probes};
use super::symptom::Sign;
use crate::judge::compare::Value;
use crate::run::target::TargetError;
use crate::scenario::Scenario;
use crate::scenario::action::{Action, Call};

/// How many smaller scenarios are tried. One that hangs or will not start costs a timeout, and
/// counts for many.
const ATTEMPTS: usize = 2000;
const ATTEMPTS_ON_REAL_TIME: usize = 250;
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
        Ok(same.map(|mismatch| Self { scenario: scenario.clone(), mismatch }))
    }

    /// Once the two sides hold different data, nearly any command shows it. If a simple read in
    /// place of this step also differs, the step was not the cause, and the read replaces it.
    pub fn with_simplest_witness(
        &self,
        plan: &Plan,
        comparer: &mut dyn Comparer,
    ) -> Result<Option<Self>, TargetError> {
        let (step, mut scenario) = (self.mismatch.step, self.scenario.clone());
        let Some(witness) = self.scenario.steps[step]
            .action
            .call()
            .filter(|_| step > 0 && !self.mismatch.symptom.is_halt())
        else {
            return Ok(None);
        };
        let is_answer = |side: &Option<Value>| matches!(side, Some(Value::Reply(Some(reply))) if !matches!(reply, Reply::Error(_)));
        for args in probes(&self.scenario).into_iter().filter(|args| plan.allows(args)) {
            scenario.steps[step].action = Action::Call(Call { args, ..witness.clone() });
            let mut mismatches = comparer.compare(&scenario)?.mismatches.into_iter();
            if let Some(mismatch) = mismatches.find(|found| {
                found.step == step
                    && !found.symptom.is_cosmetic
                    && found.sides().iter().all(is_answer)
            }) {
                return Ok(Some(Self { scenario, mismatch }));
            }
        }
        Ok(None)
    }

    pub fn shrunk(
        &self,
        plan: &Plan,
        comparer: &mut dyn Comparer,
        must_hurry: &dyn Fn() -> bool,
    ) -> Result<Self, TargetError> {
        let attempts = if plan.real_time.is_some() { ATTEMPTS_ON_REAL_TIME } else { ATTEMPTS };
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
