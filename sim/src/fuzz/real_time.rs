//! Comparisons on a server whose clock cannot be held, where [`realtime`](crate::judge::realtime) decides
//! which replies are wrong.

use super::coverage::name_of;
use super::oracle::{Comparison, Mismatch};
use super::runs::Runs;
use super::symptom::Symptom;
use crate::judge::compare::{Difference, Spot, Value};
use crate::judge::{Failure, Skip, Verdict};
use crate::model;
use crate::run::target::{Limit, TargetError};
use crate::scenario::Scenario;

impl Comparison {
    /// A crash or a hang in the verdict must be this scenario's own doing.
    pub fn of_verdict(scenario: &Scenario, verdict: Verdict) -> Result<Self, TargetError> {
        let expected = model::predict(scenario, &verdict.profile.into()).transcript;
        if let Some(crash) = verdict.crash() {
            let step = verdict.transcript.entries.len().min(scenario.steps.len() - 1);
            let expected = expected.entries.get(step).cloned();
            let mismatch = Mismatch::of_halt(scenario, step, "the target", crash, expected);
            return Ok(Self { steps: step, mismatches: vec![mismatch], cut_short: None });
        }
        let runs = Runs { scenario, expected, actual: verdict.transcript };
        let (step, aspect) = match (verdict.failures.into_iter().next(), verdict.skipped) {
            (Some(Failure::Check(wrong)), _) => (wrong.step, wrong.aspect),
            (Some(Failure::Halted(error)), _) => return Err(error),
            (None, None) => return Ok(Self { steps: scenario.steps.len(), ..Self::default() }),
            (None, Some(skip)) => {
                let limit = if let Skip::Limit(limit) = skip {
                    limit
                } else {
                    Limit::Other(skip.to_string())
                };
                return Ok(Self { cut_short: Some(limit.into()), ..Self::default() });
            }
            (Some(Failure::Transcript { differences, .. }), _) => {
                (differences[0].spot.step, differences[0].spot.aspect)
            }
            (Some(_), _) => {
                return Ok(Self { cut_short: runs.expected.halt, ..Self::default() });
            }
        };
        let (expected, actual) = (&runs.expected.entries[step], &runs.actual.entries[step]);
        let [wanted, given] = [expected, actual].map(|side| Value::of(&side.seen, aspect));
        let difference =
            Difference { spot: Spot { step, aspect }, expected: wanted, actual: given };
        let of_events = || {
            let subject = name_of(&scenario.steps[step].action);
            Symptom::of_events(subject, &expected.seen.events, &actual.seen.events)
        };
        let symptom = Symptom::gravest(runs.symptoms(&difference, None)).unwrap_or_else(of_events);
        // Nothing shows what such a server propagates.
        let mut expected = expected.clone();
        expected.seen.propagated.clear();
        let mismatch = Mismatch {
            step,
            symptom,
            expected: Some(expected),
            actual: Some(actual.clone()),
            halt: None,
            derails: true,
        };
        Ok(Self { steps: step + 1, mismatches: vec![mismatch], cut_short: None })
    }
}
