//! What the engine allows at each step, over many ways that a run may have gone.

use std::ops::RangeInclusive;

use ttlsim_engine::commands::Arg;
use ttlsim_engine::{Event, Reply, Span};

use super::readings::Shape;
use crate::judge::compare::{Leniency, Value};
use crate::run::target::{Aspect, Observation};
use crate::scenario::write;

/// From this length on, an error for an unknown command is cut off at a point that depends on how
/// long the keys in it are, and a server may have been sent longer ones.
const CLIPPED_ERROR: usize = 64;

/// A step's outcome, with the counts of milliseconds, which no two runs share, set apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// With 0 in the reply for each count of milliseconds.
    pub seen: Observation,
    pub millis: Vec<RangeInclusive<i64>>,
}

impl Outline {
    pub fn of(shape: &Shape, mut seen: Observation) -> Self {
        let mut millis = Vec::new();
        if let Some(reply) = &mut seen.reply {
            shape.visit(reply, &mut |count, unit: Arg| {
                if unit.millis() == Some(1) {
                    millis.push(*count..=std::mem::take(count));
                }
            });
        }
        Self { seen, millis }
    }

    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.seen.events.iter().map(|(_, event)| event)
    }

    /// Leaves out the events that the background cycle may have raised at any earlier moment.
    pub fn without_reclaiming(mut self) -> Self {
        let lost_fields = self.events().filter(|event| event.name.is("hexpired"));
        let lost_fields: Vec<_> = lost_fields.map(|event| event.key.clone()).collect();
        self.seen.events.retain(|(_, event)| {
            let emptied = event.name.is("del") && lost_fields.contains(&event.key);
            !(event.name.ends_with(b"expired") || emptied)
        });
        self
    }

    /// Takes in another run's outline of the same step, unless more than milliseconds differ.
    pub fn absorb(&mut self, other: &Self) -> bool {
        for (own, other) in self.millis.iter_mut().zip(&other.millis) {
            *own = *own.start().min(other.start())..=*own.end().max(other.end());
        }
        self.seen == other.seen
    }

    pub fn widen(&mut self, by: Span) {
        for range in &mut self.millis {
            let by = by.as_millis();
            *range = range.start().saturating_sub(by).max(0)..=range.end().saturating_add(by);
        }
    }

    /// How far apart the counts of milliseconds that it allows can be.
    pub fn spread(&self) -> Span {
        Span::millis(self.millis.iter().map(|one| one.end() - one.start()).max().unwrap_or(0))
    }

    /// The aspects in which a real run's outline is not one that this allows.
    pub fn differing(&self, real: &Self, leniency: &Leniency) -> Vec<Aspect> {
        let mut aspects: Vec<_> = leniency.differing(&self.seen, &real.seen).collect();
        if let (Some(Reply::Error(own)), Some(Reply::Error(real))) =
            (&self.seen.reply, &real.seen.reply)
            && own.starts_with(b"ERR unknown command")
            && real.get(..CLIPPED_ERROR).is_some_and(|start| own.starts_with(start))
        {
            aspects.retain(|&aspect| aspect != Aspect::Reply);
        }
        if self.millis.iter().zip(&real.millis).any(|(own, real)| !own.contains(real.start())) {
            aspects.insert(0, Aspect::Reply);
            aspects.dedup();
        }
        aspects
    }

    /// The value of an aspect, with each count of milliseconds as near to `real`'s as is allowed.
    pub fn nearest(&self, real: &Self, aspect: Aspect, shape: &Shape) -> Value {
        let mut seen = self.seen.clone();
        let given = real.millis.iter().map(|one| *one.start()).chain(std::iter::repeat(0));
        let mut counts = self.millis.iter().zip(given);
        if let Some(reply) = &mut seen.reply {
            shape.visit(reply, &mut |count, unit| {
                if unit.millis() == Some(1)
                    && let Some((range, given)) = counts.next()
                {
                    *count = given.min(*range.end()).max(*range.start());
                }
            });
        }
        Value::of(&seen, aspect)
    }

    /// The allowed values of an aspect, as text for a message.
    pub fn text(&self, aspect: Aspect, shape: &Shape) -> String {
        match aspect {
            Aspect::Reply => self.replies(shape),
            Aspect::Events => write::events(&Vec::from_iter(self.events().cloned())),
            _ => format!("[{}]", Value::of(&self.seen, aspect).items().join(", ")),
        }
    }

    /// The replies that it allows, as `59990 to 59993`.
    fn replies(&self, shape: &Shape) -> String {
        let with = |end: fn(&RangeInclusive<i64>) -> &i64| {
            let (mut reply, mut ranges) = (self.seen.reply.clone()?, self.millis.iter());
            shape.visit(&mut reply, &mut |count, unit| {
                if unit.millis() == Some(1) {
                    *count = ranges.next().map_or(0, |range| *end(range));
                }
            });
            Some(reply.to_string())
        };
        match [RangeInclusive::start, RangeInclusive::end].map(with).map(Option::unwrap_or_default)
        {
            [least, most] if least == most => least,
            [least, most] => format!("{least} to {most}"),
        }
    }
}

/// The outlines of the steps on which all the runs agree, up to the first on which they do not.
pub fn agreed(mut runs: impl Iterator<Item = Vec<Outline>>) -> Vec<Outline> {
    let mut all = runs.next().unwrap_or_default();
    for run in runs {
        let alike = all.iter_mut().zip(&run).map(|(own, other)| own.absorb(other));
        let alike = alike.take_while(|&alike| alike).count();
        all.truncate(alike);
    }
    all
}
