//! The times in commands and in replies, and moving them between the scenario's clock and a real one.

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Reply, Span, UnixMs};

use super::{Attempt, windows};
use crate::run::transcript::Transcript;
use crate::scenario::action::Action;
use crate::scenario::expect::scalar_text;
use crate::scenario::transaction::{self, Sent};
use crate::scenario::{Scenario, Step};

/// An absolute time further than this from the scenario's clock is meant as it stands: the year
/// 1970, or the edge of an integer.
const HORIZON: Span = Span::secs(20 * 365 * 86_400);

/// The place and unit of each time among a modelled command's words.
pub fn time_arguments(args: &[Bytes]) -> impl Iterator<Item = (usize, Arg)> + use<> {
    let roles = commands::find(&args[0]).map(|command| command.roles(args)).unwrap_or_default();
    let roles = roles.into_iter().enumerate().filter_map(|(place, role)| Some((place, role?)));
    roles.filter(|&(_, role)| role.millis().is_some())
}

/// A word as a server reads an integer: `+1` and `01` are not.
pub fn integer(word: &Bytes) -> Option<i64> {
    str::from_utf8(word).ok()?.parse().ok().filter(|&number| Bytes::from(number) == *word)
}

pub fn is_near(clock: UnixMs, time: UnixMs) -> bool {
    time.0 > 0 && (clock - HORIZON..clock + HORIZON).contains(&time)
}

/// An absolute time, moved from one clock to another if it is meant relative to the first.
fn moved(count: i64, unit: Arg, from: UnixMs, to: UnixMs) -> Option<i64> {
    let scale = unit.millis().filter(|_| unit.is_absolute())?;
    is_near(from, UnixMs(count.checked_mul(scale)?))
        .then(|| count + (to - from).as_millis() / scale)
}

/// How a scenario is tied to its clock, which decides when it can start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Anchor {
    /// Only durations matter.
    Free,
    /// It has absolute times, and can be moved by any number of milliseconds.
    Millisecond,
    /// It has absolute times in seconds, and can be moved only by whole ones.
    Second,
}

impl Anchor {
    pub fn of(scenario: &Scenario) -> Self {
        let clock = scenario.setup.clock;
        let calls = scenario.calls();
        let units = calls.flat_map(|call| {
            let given = time_arguments(&call.args).filter(|&(place, unit)| {
                integer(&call.args[place]).is_some_and(|n| moved(n, unit, clock, clock).is_some())
            });
            given.map(|(_, unit)| unit).chain(reader(&call.args))
        });
        let anchors = units.map(|unit| match unit {
            Arg::Seconds | Arg::Millis => Self::Free,
            Arg::UnixSeconds => Self::Second,
            _ => Self::Millisecond,
        });
        anchors.max().unwrap_or(Self::Free)
    }

    /// The scenario with its clock and its absolute times moved to `start`, or for [`Self::Second`]
    /// to the last instant before that at the same point of a second.
    pub fn rebase(self, scenario: &Scenario, start: UnixMs) -> Scenario {
        let from = scenario.setup.clock;
        let excess =
            if self == Self::Second { (start - from).as_millis().rem_euclid(1000) } else { 0 };
        let mut rebased = scenario.clone();
        rebased.setup.clock = start - Span::millis(excess);
        for step in &mut rebased.steps {
            let Action::Call(call) = &mut step.action else { continue };
            for (place, unit) in time_arguments(&call.args) {
                let count = integer(&call.args[place]);
                if let Some(count) = count.and_then(|n| moved(n, unit, from, rebased.setup.clock)) {
                    call.args[place] = count.into();
                }
            }
        }
        rebased
    }
}

/// The unit of the times in a command's reply. The two halves of `TIME` have one of their own.
fn reader(args: &[Bytes]) -> Option<Arg> {
    args[0].is("TIME").then_some(Arg::Token("TIME")).or(commands::find(&args[0])?.reply_unit)
}

/// Where the times are in a step's reply.
#[derive(Clone, Debug)]
pub enum Shape {
    /// Every number that is not negative counts this, if anything.
    Whole(Option<Arg>),
    /// A transaction: the same for each of its commands.
    Each(Vec<Option<Arg>>),
}

pub fn shapes(scenario: &Scenario) -> Vec<Shape> {
    let unit = |step: &Step| reader(&step.action.call()?.args);
    let shapes = transaction::answered(&scenario.steps).map(|sent| match sent {
        Sent::Direct(step) => Shape::Whole(unit(step)),
        Sent::Queued => Shape::Whole(None),
        Sent::Exec(queued) => Shape::Each(queued.into_iter().map(unit).collect()),
    });
    shapes.collect()
}

impl Shape {
    /// Whether the reply may hold a time in this unit. An answer to `TIME` is in Unix milliseconds.
    pub fn counts(&self, unit: Arg) -> bool {
        let is_it = |own: &Option<Arg>| match own {
            Some(Arg::Token(_)) => unit == Arg::UnixMillis,
            own => *own == Some(unit),
        };
        match self {
            Self::Whole(own) => is_it(own),
            Self::Each(all) => all.iter().any(is_it),
        }
    }

    /// Calls `visit` with each time in the reply and its unit. The two halves of an answer to `TIME`
    /// count as one.
    pub fn visit(&self, reply: &mut Reply, visit: &mut impl FnMut(&mut i64, Arg)) {
        match (self, reply) {
            (Self::Each(units), Reply::Array(replies)) => {
                let pairs = units.iter().zip(replies);
                pairs.for_each(|(unit, reply)| Self::Whole(*unit).visit(reply, visit));
            }
            (Self::Whole(Some(Arg::Token(_))), Reply::Array(halves)) => {
                if let Some(mut now) = told_time(halves) {
                    visit(&mut now.0, Arg::UnixMillis);
                    *halves = vec![Reply::bulk(now.0 / 1000), Reply::bulk(now.0 % 1000 * 1000)];
                }
            }
            (Self::Whole(Some(_)), Reply::Array(replies)) => {
                replies.iter_mut().for_each(|reply| self.visit(reply, visit));
            }
            (Self::Whole(Some(unit)), Reply::Int(count)) if *count >= 0 => visit(count, *unit),
            _ => {}
        }
    }

    /// Moves the reply's absolute times from one clock to another.
    pub fn translate(&self, reply: &mut Reply, from: UnixMs, to: UnixMs) {
        self.visit(reply, &mut |count, unit| {
            *count = moved(*count, unit, from, to).unwrap_or(*count)
        });
    }
}

/// The instant in an answer to `TIME`.
pub fn told_time(halves: &[Reply]) -> Option<UnixMs> {
    let number = |half| integer(&scalar_text(half)?);
    let [seconds, micros] = halves else { return None };
    let micros = number(micros).filter(|micros| (0..1_000_000).contains(micros))?;
    number(seconds)?.checked_mul(1000)?.checked_add(micros / 1000).map(UnixMs)
}

/// What an attempt saw, with its absolute times and its clock moved back to the scenario's.
pub fn in_scenario_time(scenario: &Scenario, attempt: &Attempt) -> Transcript {
    let mut transcript = attempt.transcript.clone();
    let steps = shapes(scenario).into_iter().zip(windows::nominal(scenario));
    for (entry, (shape, clock)) in transcript.entries.iter_mut().zip(steps) {
        entry.clock = clock;
        if let Some(reply) = &mut entry.seen.reply {
            shape.translate(reply, attempt.rebased.setup.clock, scenario.setup.clock);
        }
    }
    transcript
}
