//! Two transcripts of one scenario, and the steps at which they part.

use ttlsim_engine::Reply;
use ttlsim_engine::commands::{self, Flags};

use super::coverage::name_of;
use super::law::Claim;
use super::oracle::{Comparison, Mismatch};
use super::symptom::Symptom;
use crate::judge::compare::{Difference, Leniency};
use crate::run::target::{Aspect, BlindSpots, TargetError};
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
        blind: &BlindSpots,
        claims: Option<&[Claim]>,
    ) -> Result<Comparison, TargetError> {
        let mut found = Comparison::default();
        let differences = Leniency::from(blind.clone()).differences(&self.expected, &self.actual);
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
            if let Some((symptom, derails)) = self.symptom(same_step, claim) {
                let (expected, actual) = (Some(expected.clone()), Some(actual.clone()));
                found.mismatches.push(Mismatch {
                    step,
                    symptom,
                    expected,
                    actual,
                    halt: None,
                    derails,
                });
                if derails {
                    return Ok(found);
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

    /// The gravest of one step's differences, and whether any of them derails.
    fn symptom(&self, differences: &[Difference], claim: Option<Claim>) -> Option<(Symptom, bool)> {
        let (step, setup) = (differences[0].spot.step, &self.scenario.setup);
        let (subject, mut derails) = (name_of(&self.scenario.steps[step].action), false);
        let symptoms = differences.iter().filter_map(|difference| {
            let symptom = self.symptom_of(difference, claim)?;
            derails |= match difference.spot.aspect {
                Aspect::Reply => !symptom.is_cosmetic && !only_reads(subject),
                Aspect::Events => true,
                Aspect::Propagated => setup.replicas > 0 || setup.persistence == Persistence::Aof,
                Aspect::Pushes => false,
            };
            Some(symptom)
        });
        Some((Symptom::gravest(symptoms)?, derails))
    }

    /// The gravest symptom of a difference that the law, if any, does not excuse.
    pub fn symptom_of(&self, difference: &Difference, claim: Option<Claim>) -> Option<Symptom> {
        let is_count = |shape: &str| shape == "a number" || shape.parse::<i64>().is_ok();
        let is_excused = |symptom: &Symptom| {
            claim.is_some_and(|claim| claim.excuses(symptom.subject))
                && is_count(&symptom.expected)
                && is_count(&symptom.actual)
        };
        let all = Symptom::all_of(self.scenario, difference);
        Symptom::gravest(all.into_iter().filter(|symptom| !is_excused(symptom)))
    }
}

/// Whether a different answer to this command leaves the data and the connection as they were.
pub fn only_reads(name: &str) -> bool {
    let changes_state = Flags::TRANSACTION | Flags::DATABASES | Flags::ADMIN;
    commands::find(name.as_bytes())
        .is_some_and(|command| !command.writes && !command.is(changes_state))
}
