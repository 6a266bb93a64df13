//! The one comparison of two transcripts. Every subcommand uses it, held or on real time.

use ttlsim_engine::{Bytes, Event, Propagated, Reply};

use crate::run::normalise::Layout;
use crate::run::target::{Aspect, BlindSpots, Observation};
use crate::run::transcript::{self, Entry, Transcript};
use crate::scenario::Scenario;
use crate::scenario::action::NodeId;
use crate::scenario::expect::items;

/// What a comparison leaves out. By default, nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Leniency {
    pub blind: BlindSpots,
    /// Whether errors are compared by their first word alone.
    pub error_codes: bool,
}

/// One aspect of one step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub step: usize,
    pub aspect: Aspect,
}

/// What a transcript has at a [`Spot`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// `None` if no reply came.
    Reply(Option<Reply>),
    Events(Vec<(NodeId, Event)>),
    Propagated(Vec<(NodeId, Propagated)>),
    Pushes(Vec<Reply>),
    /// Lines of text, where one side is a snapshot. They are empty if that side has no such step.
    Lines(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    pub spot: Spot,
    pub expected: Value,
    pub actual: Value,
}

/// The first word of an error.
pub fn error_code(text: &[u8]) -> Bytes {
    text.split(|&byte| byte == b' ').next().unwrap_or_default().into()
}

impl Value {
    pub fn of(seen: &Observation, aspect: Aspect) -> Self {
        match aspect {
            Aspect::Reply => Self::Reply(seen.reply.clone()),
            Aspect::Events => Self::Events(seen.events.clone()),
            Aspect::Propagated => Self::Propagated(seen.propagated.clone()),
            Aspect::Pushes => Self::Pushes(seen.pushes.clone()),
        }
    }

    /// The reply, or each event, command, push or line, as text.
    pub fn items(&self) -> Vec<String> {
        match self {
            Self::Reply(reply) => reply.iter().map(Reply::to_string).collect(),
            Self::Events(events) => events.iter().map(|(_, event)| event.to_string()).collect(),
            Self::Propagated(stream) => stream.iter().map(|(_, one)| one.to_string()).collect(),
            Self::Pushes(pushes) => pushes.iter().map(Reply::to_string).collect(),
            Self::Lines(text) => text.lines().map(|line| line.trim().to_owned()).collect(),
        }
    }
}

impl From<BlindSpots> for Leniency {
    fn from(blind: BlindSpots) -> Self {
        Self { blind, error_codes: false }
    }
}

impl Leniency {
    fn aspects(&self) -> impl Iterator<Item = Aspect> {
        Aspect::ALL.into_iter().filter(|&aspect| self.blind.reason(aspect).is_none())
    }

    /// The aspects in which two observations of one step differ.
    pub fn differing(
        &self,
        expected: &Observation,
        actual: &Observation,
    ) -> impl Iterator<Item = Aspect> {
        self.aspects().filter(|aspect| match aspect {
            Aspect::Reply => match (&expected.reply, &actual.reply) {
                (Some(expected), Some(actual)) => !self.same_reply(expected, actual),
                (expected, actual) => expected != actual,
            },
            Aspect::Events => expected.events != actual.events,
            Aspect::Propagated => expected.propagated != actual.propagated,
            Aspect::Pushes => expected.pushes != actual.pushes,
        })
    }

    fn same_reply(&self, expected: &Reply, actual: &Reply) -> bool {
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

    /// Where two runs differ, in order, within the steps that both did.
    pub fn spots(&self, expected: &Transcript, actual: &Transcript) -> impl Iterator<Item = Spot> {
        let steps = expected.entries.iter().zip(&actual.entries).enumerate();
        let is_cut_short = actual.halt.is_some();
        steps.flat_map(move |(step, (a, b))| {
            // A client that was blocked when its run halted might have been answered later.
            let is_open =
                move |aspect| aspect == Aspect::Reply && is_cut_short && b.seen.reply.is_none();
            let differing =
                self.differing(&a.seen, &b.seen).filter(move |&aspect| !is_open(aspect));
            differing.map(move |aspect| Spot { step, aspect })
        })
    }

    /// The [`spots`](Self::spots), each with its two values.
    pub fn differences(&self, expected: &Transcript, actual: &Transcript) -> Vec<Difference> {
        let value = |of: &Transcript, at: Spot| Value::of(&of.entries[at.step].seen, at.aspect);
        let difference = |spot| Difference {
            spot,
            expected: value(expected, spot),
            actual: value(actual, spot),
        };
        self.spots(expected, actual).map(difference).collect()
    }

    /// The same against a snapshot's text, one block a step. The scenario may have been edited
    /// since the snapshot was taken, so the steps themselves can differ too.
    pub fn differences_from_text(
        &self,
        scenario: &Scenario,
        expected: &[&str],
        actual: &Transcript,
    ) -> Vec<Difference> {
        let done = actual.entries.len();
        let steps = if actual.halt.is_some() { done } else { done.max(expected.len()) };
        let mut found = Vec::new();
        for step in 0..steps {
            let entry = actual.entries.get(step);
            let blocks = [*expected.get(step).unwrap_or(&""), &actual.block(scenario, step)];
            for aspect in self.aspects().filter(|_| blocks[0] != blocks[1]) {
                let [expected, actual] = blocks.map(|block| lines(block, |of| of == aspect));
                let is_reordered = || {
                    aspect == Aspect::Reply
                        && entry.is_some_and(|it| differ_in_order(it, [&expected, &actual]))
                };
                if self.without_wording(&expected) != self.without_wording(&actual)
                    && !is_reordered()
                {
                    let (expected, actual) = (Value::Lines(expected), Value::Lines(actual));
                    found.push(Difference { spot: Spot { step, aspect }, expected, actual });
                }
            }
        }
        found
    }

    /// A step's block without the lines that the target cannot show.
    pub fn visible(&self, block: &str) -> String {
        lines(block, |aspect| self.blind.reason(aspect).is_none())
    }

    /// A step's line up to the code of its error, if the wording is not compared.
    fn without_wording<'t>(&self, line: &'t str) -> &'t str {
        const ERROR: &str = " -> (error) ";
        match line.split_once(ERROR) {
            // Inside quotes the marker is part of a value, which is always compared.
            Some((step, text)) if self.error_codes && !transcript::ends_in_quotes(step) => {
                &line[..step.len() + ERROR.len() + error_code(text.trim_end().as_bytes()).len()]
            }
            _ => line,
        }
    }
}

/// Whether two lines differ only in an order that the step leaves open. A snapshot can be older than
/// the sorting of a command's reply.
fn differ_in_order(entry: &Entry, lines: [&str; 2]) -> bool {
    fn groups(layout: &Layout, reply: &Reply) -> Vec<String> {
        let items = items(reply).unwrap_or_default();
        let text =
            |group: &[&Reply]| Vec::from_iter(group.iter().map(|it| it.to_string())).join(", ");
        match layout.open_group(reply) {
            Some(size) => items.chunks(size).map(text).collect(),
            None => {
                items.iter().zip(0..).flat_map(|(it, at)| groups(layout.of_item(at), it)).collect()
            }
        }
    }
    let groups = entry.seen.reply.as_ref().map(|it| groups(&entry.layout, it)).unwrap_or_default();
    let rest = |line: &str| {
        groups.iter().try_fold(line.to_owned(), |mut rest, group| {
            let start = rest.rfind(group)?;
            rest.replace_range(start..start + group.len(), "");
            Some(rest)
        })
    };
    lines[0].len() == lines[1].len()
        && rest(lines[0]).is_some_and(|own| Some(own) == rest(lines[1]))
}

fn lines(block: &str, wanted: impl Fn(Aspect) -> bool) -> String {
    block.split_inclusive('\n').filter(|line| wanted(transcript::aspect_of(line))).collect()
}
