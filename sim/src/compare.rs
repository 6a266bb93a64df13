//! Holding one transcript against another, as far as the target lets it be seen.

use ttlsim_engine::{Bytes, Reply};

use crate::scenario::Scenario;
use crate::target::{BlindSpots, Observation};
use crate::transcript::{EVENT_LINE, PROPAGATED_LINE, Transcript};

/// What a comparison leaves out. By default, nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Leniency {
    pub blind: BlindSpots,
    /// Whether errors are compared by their first word alone.
    pub error_codes: bool,
}

/// A step whose lines are not the expected ones. Either side is empty if it has no such step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub step: usize,
    pub expected: String,
    pub actual: String,
}

/// The first word of an error.
pub fn error_code(text: &[u8]) -> Bytes {
    text.split(|&byte| byte == b' ').next().unwrap_or_default().into()
}

impl Leniency {
    pub fn same(&self, expected: &Observation, actual: &Observation) -> bool {
        (self.blind.events.is_some() || expected.events == actual.events)
            && (self.blind.propagated.is_some() || expected.propagated == actual.propagated)
            && match (&expected.reply, &actual.reply) {
                (Some(expected), Some(actual)) => self.same_reply(expected, actual),
                (expected, actual) => expected == actual,
            }
    }

    pub fn same_reply(&self, expected: &Reply, actual: &Reply) -> bool {
        match (expected, actual) {
            (Reply::Error(a), Reply::Error(b)) if self.error_codes => {
                error_code(a) == error_code(b)
            }
            (Reply::Array(a), Reply::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same_reply(a, b))
            }
            _ => expected == actual,
        }
    }

    /// The steps that both runs did and that came out differently.
    pub fn differences(
        &self,
        scenario: &Scenario,
        expected: &Transcript,
        actual: &Transcript,
    ) -> Vec<Difference> {
        let pairs = expected.entries.iter().zip(&actual.entries).enumerate();
        let differing = pairs.filter(|(_, (a, b))| !self.same(&a.seen, &b.seen));
        let block = |of: &Transcript, step| self.visible(&of.block(scenario, step));
        differing
            .map(|(step, _)| Difference {
                step,
                expected: block(expected, step),
                actual: block(actual, step),
            })
            .collect()
    }

    /// The same against stored text, which may be of a scenario that has been edited since.
    pub fn differences_from_text(
        &self,
        scenario: &Scenario,
        expected: &[&str],
        actual: &Transcript,
    ) -> Vec<Difference> {
        let done = actual.entries.len();
        let steps = if actual.halt.is_some() { done } else { done.max(expected.len()) };
        (0..steps)
            .map(|step| Difference {
                step,
                expected: self.visible(expected.get(step).unwrap_or(&"")),
                actual: self.visible(&actual.block(scenario, step)),
            })
            .filter(|pair| self.essence(&pair.expected) != self.essence(&pair.actual))
            .collect()
    }

    /// A step's lines without those that the target cannot show.
    fn visible(&self, block: &str) -> String {
        let hidden = |line: &str| {
            (self.blind.events.is_some() && line.starts_with(EVENT_LINE))
                || (self.blind.propagated.is_some() && line.starts_with(PROPAGATED_LINE))
        };
        block.split_inclusive('\n').filter(|line| !hidden(line)).collect()
    }

    /// A step's text before and after the wording of its error, if that is not compared.
    fn essence<'t>(&self, block: &'t str) -> (&'t str, &'t str) {
        const ERROR: &str = " -> (error) ";
        let (head, rest) = block.split_once('\n').unwrap_or((block, ""));
        match head.split_once(ERROR) {
            Some((step, text)) if self.error_codes => {
                (&head[..step.len() + ERROR.len() + error_code(text.as_bytes()).len()], rest)
            }
            _ => (head, rest),
        }
    }
}
