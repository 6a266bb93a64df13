//! What the engine allows at each step, over many ways that a run may have gone.

use std::ops::RangeInclusive;

use ttlsim_engine::commands::Arg;
use ttlsim_engine::{Event, Reply, Span};

use super::readings::{Shape, scale};
use crate::action::NodeId;
use crate::compare::Leniency;

/// From this length on, an error for an unknown command is cut off at a point that depends on how
/// long the keys in it are, and a server may have been sent longer ones.
const CLIPPED_ERROR: usize = 64;

/// A step's outcome, with the counts of milliseconds, which no two runs share, set apart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    /// With 0 for each count of milliseconds.
    pub reply: Option<Reply>,
    pub millis: Vec<RangeInclusive<i64>>,
    pub events: Vec<Event>,
}

impl Outline {
    pub fn of(shape: &Shape, mut reply: Option<Reply>, events: &[(NodeId, Event)]) -> Self {
        let mut millis = Vec::new();
        if let Some(reply) = &mut reply {
            shape.visit(reply, &mut |count, unit: Arg| {
                if scale(unit) == Some(1) {
                    millis.push(*count..=std::mem::take(count));
                }
            });
        }
        Self { reply, millis, events: events.iter().map(|(_, event)| event.clone()).collect() }
    }

    /// Leaves out the events that the background cycle may have raised at any earlier moment.
    pub fn without_reclaiming(mut self) -> Self {
        let all = std::mem::take(&mut self.events);
        let lost_field = |event: &Event| {
            all.iter().any(|other| other.name.is("hexpired") && other.key == event.key)
        };
        let kept = all.iter().filter(|event| {
            !(event.name.ends_with(b"expired") || (event.name.is("del") && lost_field(event)))
        });
        Self { events: kept.cloned().collect(), ..self }
    }

    /// Takes in another run's outline of the same step, unless more than milliseconds differ.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let alike = self.reply == other.reply && self.events == other.events;
        for (own, other) in self.millis.iter_mut().zip(&other.millis) {
            *own = *own.start().min(other.start())..=*own.end().max(other.end());
        }
        alike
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

    pub fn allows_reply(&self, seen: &Self, leniency: &Leniency) -> bool {
        let alike = match (&self.reply, &seen.reply) {
            (Some(Reply::Error(own)), Some(Reply::Error(seen)))
                if own.starts_with(b"ERR unknown command") && seen.len() > CLIPPED_ERROR =>
            {
                leniency.error_codes || own.starts_with(&seen[..CLIPPED_ERROR])
            }
            (Some(own), Some(seen)) => leniency.same_reply(own, seen),
            (own, seen) => own == seen,
        };
        alike && self.millis.iter().zip(&seen.millis).all(|(own, seen)| own.contains(seen.start()))
    }

    /// The replies that it allows, as `59990 to 59993`.
    pub fn replies(&self, shape: &Shape) -> String {
        let with = |end: fn(&RangeInclusive<i64>) -> &i64| {
            let (mut reply, mut ranges) = (self.reply.clone()?, self.millis.iter());
            shape.visit(&mut reply, &mut |count, unit| {
                if scale(unit) == Some(1) {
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
