//! Two transcripts of one scenario, and the steps at which they part.

use ttlsim_engine::Reply;
use ttlsim_engine::commands::{self, Flags};

use super::law::Claim;
use super::oracle::{Comparison, Mismatch};
use super::symptom::Symptom;
use crate::judge::compare::{Difference, Leniency};
use crate::run::target::{Aspect, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::action::Action;
use crate::scenario::{Persistence, Scenario};

pub struct Runs<'s> {
    pub scenario: &'s Scenario,
    pub expected: Transcript,
    pub actual: Transcript,
}

impl Runs<'_> {
    /// `claims` has what a law says of each step, if the oracle is a law.
    pub fn compare(
        &self,
        leniency: &Leniency,
        claims: Option<&[Claim]>,
    ) -> Result<Comparison, TargetError> {
        let mut found = Comparison::default();
        let differences = leniency.differences(&self.expected, &self.actual);
        for same_step in differences.chunk_by(|a, b| a.spot.step == b.spot.step) {
            let step = same_step[0].spot.step;
            found.steps = step + 1;
            let [expected, actual] = [&self.expected, &self.actual].map(|run| &run.entries[step]);
            let aborted = [expected, actual]
                .map(|side| matches!(side.seen.reply, Some(Reply::Nil | Reply::NilArray)));
            let claim = claims.map(|claims| claims[step]);
            match claim {
                Some(Claim { is_equal: false, .. }) => continue,
                Some(Claim { may_abort: true, .. }) if aborted[0] != aborted[1] => {
                    return Ok(found);
                }
                _ => {}
            }
            for difference in same_step {
                let (symptoms, aspect) = (self.symptoms(difference, claim), difference.spot.aspect);
                let is_wrong =
                    aspect == Aspect::Reply && symptoms.iter().any(|one| !one.is_cosmetic);
                // Within a reply that is wrong for another reason, wording is still not compared.
                let is_wording = |one: &Symptom| one.is_cosmetic && one.expected == one.actual;
                let symptoms =
                    symptoms.into_iter().filter(|one| !(leniency.error_codes && is_wording(one)));
                found.mismatches.extend(symptoms.map(|symptom| Mismatch {
                    step,
                    derails: self.derails(step, aspect, &symptom),
                    symptom,
                    expected: Some(expected.clone()),
                    actual: Some(actual.clone()),
                    halt: None,
                }));
                // The effects of a wrong reply are no second difference.
                if is_wrong {
                    break;
                }
            }
        }
        found.steps = self.expected.entries.len().min(self.actual.entries.len());
        for (run, side) in [(&self.actual, "the target"), (&self.expected, "the oracle")] {
            // A server that started once and cannot restart from its own files has a fault.
            let next = self.scenario.steps.get(run.entries.len()).map(|step| &step.action);
            let restarts = !run.entries.is_empty() && matches!(next, Some(Action::Change(..)));
            match &run.halt {
                Some(error @ TargetError::Unavailable(_)) if !restarts => return Err(error.clone()),
                Some(
                    error @ (TargetError::Crashed { .. }
                    | TargetError::Hung { .. }
                    | TargetError::Unavailable(_)),
                ) => {
                    let step = run.entries.len().min(self.scenario.steps.len() - 1);
                    let expected = self.expected.entries.get(step).cloned();
                    found.mismatches.push(Mismatch::of_halt(
                        self.scenario,
                        step,
                        side,
                        error,
                        expected,
                    ));
                    break;
                }
                limit => found.cut_short = found.cut_short.take().or_else(|| limit.clone()),
            }
        }
        Ok(found)
    }

    /// Whether the two sides may hold different data after a step with this symptom.
    fn derails(&self, step: usize, aspect: Aspect, symptom: &Symptom) -> bool {
        let setup = &self.scenario.setup;
        match aspect {
            Aspect::Reply => !symptom.is_cosmetic && !only_reads(symptom.subject),
            // The events of a tick are all that shows which keys it has reclaimed.
            Aspect::Events => self.scenario.steps[step].action.call().is_none(),
            Aspect::Propagated => setup.replicas > 0 || setup.persistence == Persistence::Aof,
            Aspect::Pushes => false,
        }
    }

    /// The symptoms of a difference that the law, if any, does not excuse.
    pub fn symptoms(&self, difference: &Difference, claim: Option<Claim>) -> Vec<Symptom> {
        let is_count = |shape: &str| shape == "a number" || shape.parse::<i64>().is_ok();
        let is_excused = |symptom: &Symptom| {
            claim.is_some_and(|claim| claim.excuses(symptom.subject))
                && is_count(&symptom.expected)
                && is_count(&symptom.actual)
        };
        let all = Symptom::all_of(self.scenario, difference);
        all.into_iter().filter(|symptom| !is_excused(symptom)).collect()
    }
}

/// Whether a different answer to this command leaves the data and the connection as they were.
pub fn only_reads(name: &str) -> bool {
    let changes_state = Flags::TRANSACTION | Flags::DATABASES | Flags::ADMIN | Flags::SCRIPT;
    commands::find(name.as_bytes())
        .is_some_and(|command| !command.writes && !command.is(changes_state))
}
