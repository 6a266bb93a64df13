//! Two transcripts of one scenario, and the steps at which they part.

use ttlsim_engine::{Reply, commands};

use super::coverage::name_of;
use super::law::{Claim, Law};
use super::oracle::{Comparison, Mismatch};
use super::symptom::Symptom;
use crate::action::Action;
use crate::scenario::{Persistence, Scenario};
use crate::target::{BlindSpots, TargetError};
use crate::transcript::Transcript;

pub struct Runs<'s> {
    pub scenario: &'s Scenario,
    pub expected: Transcript,
    pub actual: Transcript,
}

impl Runs<'_> {
    pub fn compare(
        &self,
        blind: &BlindSpots,
        law: Option<(Law, &[Claim])>,
    ) -> Result<Comparison, TargetError> {
        let mut found = Comparison::default();
        for (step, (expected, actual)) in
            self.expected.entries.iter().zip(&self.actual.entries).enumerate()
        {
            found.steps += 1;
            if expected.seen == actual.seen {
                continue;
            }
            let aborted = [expected, actual]
                .map(|side| matches!(side.seen.reply, Some(Reply::Nil | Reply::NilArray)));
            match law.map(|(_, claims)| claims[step]) {
                Some(Claim::Nothing) => continue,
                Some(Claim::EqualUnlessAborted) if aborted[0] != aborted[1] => return Ok(found),
                _ => {}
            }
            if let Some((symptom, derails)) = self.symptom(step, blind, law.map(|(law, _)| law)) {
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
        for (run, side) in [(&self.actual, "the target"), (&self.expected, "the oracle")] {
            // A server that did start, and after this history will not again, has been found out.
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

    /// The gravest way in which the step differs, and whether it derails.
    fn symptom(
        &self,
        step: usize,
        blind: &BlindSpots,
        law: Option<Law>,
    ) -> Option<(Symptom, bool)> {
        let (expected, actual) =
            (&self.expected.entries[step].seen, &self.actual.entries[step].seen);
        let subject = name_of(&self.scenario.steps[step].action);
        let of_reply = self.reply_symptom(step, law);
        let of_events = (blind.events.is_none() && expected.events != actual.events)
            .then(|| Symptom::of_events(subject, &expected.events, &actual.events));
        let of_stream = (blind.propagated.is_none() && expected.propagated != actual.propagated)
            .then(|| Symptom::of_streams(subject, &expected.propagated, &actual.propagated));
        let setup = &self.scenario.setup;
        let derails =
            of_reply.as_ref().is_some_and(|symptom| !symptom.is_cosmetic && !only_reads(subject))
                || of_events.is_some()
                || (of_stream.is_some()
                    && (setup.replicas > 0 || setup.persistence == Persistence::Aof));
        Some((Symptom::gravest([of_reply, of_events, of_stream].into_iter().flatten())?, derails))
    }

    pub fn reply_symptom(&self, step: usize, law: Option<Law>) -> Option<Symptom> {
        let subject = name_of(&self.scenario.steps[step].action);
        let reply = |run: &'_ Transcript| run.entries[step].seen.reply.clone();
        let differ = |subject, expected: &Reply, actual: &Reply| {
            let are_counts = matches!((expected, actual), (Reply::Int(_), Reply::Int(_)));
            let excused = are_counts && law.is_some_and(|law| law.excuses(subject));
            (expected != actual && !excused).then(|| Symptom::of_replies(subject, expected, actual))
        };
        match (reply(&self.expected)?, reply(&self.actual)?) {
            (Reply::Array(expected), Reply::Array(actual))
                if subject == "EXEC" && expected.len() == actual.len() =>
            {
                let names = self
                    .queued_before(step, expected.len())
                    .into_iter()
                    .chain(std::iter::repeat(subject));
                Symptom::gravest(
                    names
                        .zip(expected.iter().zip(&actual))
                        .filter_map(|(name, (a, b))| differ(name, a, b)),
                )
            }
            (expected, actual) => differ(subject, &expected, &actual),
        }
    }

    /// The names of the last `count` commands that the step's client had queued.
    fn queued_before(&self, step: usize, count: usize) -> Vec<&'static str> {
        let sender =
            |at: usize| self.scenario.steps[at].action.call().map(|call| (call.node, &call.client));
        let was_queued = |&at: &usize| {
            sender(at) == sender(step)
                && matches!(&self.expected.entries[at].seen.reply, Some(Reply::Status(text)) if text.is("QUEUED"))
        };
        let mut names: Vec<_> = (0..step)
            .rev()
            .filter(was_queued)
            .take(count)
            .map(|at| name_of(&self.scenario.steps[at].action))
            .collect();
        names.reverse();
        names
    }
}

/// Whether a different answer to this command leaves the data and the connection as they were.
pub fn only_reads(name: &str) -> bool {
    let changes_connection = matches!(
        name,
        "SELECT" | "MULTI" | "EXEC" | "DISCARD" | "WATCH" | "UNWATCH" | "CONFIG" | "DEBUG" | "SAVE"
    );
    commands::find(name.as_bytes()).is_some_and(|command| !command.writes && !changes_connection)
}
