//! A scenario's own checks, held against its transcript.
//!
//! A check is [`unmet`], [`unobserved`], or else it held.

use std::borrow::Cow;

use ttlsim_engine::{Bytes, Db, Reply};

use super::compare::Spot;
use super::compare::{Leniency, error_code};
use super::matching::matches;
use crate::run::target::{Aspect, BlindSpots, Limit};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::action::NodeId;
use crate::scenario::checks::{Checks, Stream, push_words};
use crate::scenario::expect::{Expect, items};
use crate::scenario::part::Part;
use crate::scenario::{Scenario, Step, write};

/// A check that did not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unmet {
    pub step: usize,
    pub aspect: Aspect,
    pub expected: String,
    pub actual: String,
}

impl Unmet {
    pub fn spot(&self) -> Spot {
        Spot { step: self.step, aspect: self.aspect }
    }
}

/// Every check that does not hold, and every error that no check asked for, in the steps done.
pub fn unmet(scenario: &Scenario, transcript: &Transcript, leniency: &Leniency) -> Vec<Unmet> {
    let entries = transcript.entries.iter().enumerate();
    entries.flat_map(|(step, entry)| unmet_at(scenario, step, entry, leniency)).collect()
}

/// Why some check, or the reply to some command, could not be observed, if that is so.
pub fn unobserved(
    scenario: &Scenario,
    transcript: &Transcript,
    blind: &BlindSpots,
) -> Option<Limit> {
    let is_checked = |aspect| {
        scenario.steps.iter().filter_map(|step| step.checks.as_deref()).any(|checks| match aspect {
            Aspect::Events => checks.events.is_some(),
            Aspect::Propagated => checks.propagates.is_some(),
            Aspect::Reply | Aspect::Pushes => false,
        })
    };
    let mut steps = scenario.steps.iter().zip(&transcript.entries);
    let unanswered =
        steps.any(|(step, done)| step.action.call().is_some() && done.seen.reply.is_none());
    let unanswered = unanswered.then(|| Limit::Other("a command was never answered".to_owned()));
    let left_out = scenario.left_out.first().cloned().map(Limit::LeftOut);
    blind
        .all()
        .find(|spot| is_checked(spot.aspect))
        .map(Limit::Unobserved)
        .or(left_out)
        .or(unanswered)
}

/// [`unmet`] for one step.
pub fn unmet_at(
    scenario: &Scenario,
    step: usize,
    entry: &Entry,
    leniency: &Leniency,
) -> impl Iterator<Item = Unmet> + use<> {
    let checks = scenario.steps[step].checks.as_deref();
    let found = [
        (Aspect::Reply, reply(scenario, &scenario.steps[step], entry, leniency)),
        (Aspect::Pushes, checks.and_then(|checks| pushes(checks, entry))),
        (
            Aspect::Events,
            checks.filter(|_| leniency.blind.events.is_none()).and_then(|c| events(c, entry)),
        ),
        (
            Aspect::Propagated,
            checks.filter(|_| leniency.blind.propagated.is_none()).and_then(|c| stream(c, entry)),
        ),
    ];
    found.into_iter().filter_map(move |(aspect, sides)| {
        sides.map(|(expected, actual)| Unmet { step, aspect, expected, actual })
    })
}

/// What was expected and what came, if they differ.
type Sides = Option<(String, String)>;

fn reply(scenario: &Scenario, step: &Step, entry: &Entry, leniency: &Leniency) -> Sides {
    let expect = step.checks.as_ref().and_then(|checks| checks.reply.as_ref());
    let Some(reply) = &entry.seen.reply else {
        return expect.map(|expect| (write::expect(expect), "no reply".to_owned()));
    };
    let mut expect = expect.map(Cow::Borrowed);
    if let Some(expect) = expect.as_mut().filter(|_| !entry.recalled.is_empty()) {
        expect.to_mut().recall(&entry.recalled);
    }
    let holds = |expect: &Expect| match leniency.error_codes {
        true => matches(&codes_only(expect), reply, &entry.layout),
        false => matches(expect, reply, &entry.layout),
    };
    let expected = match expect.as_deref() {
        Some(expect @ Expect::Field(name, _)) if !holds(expect) && !has_error(reply) => {
            let value = Part::Field(name.clone()).of(reply);
            let actual = value.map_or("no such field".to_owned(), |it| format!("{name} {it}"));
            return Some((write::expect(expect), actual));
        }
        Some(expect) if !holds(expect) => write::expect(expect),
        None if !scenario.errors_allowed && has_error(reply) => "no error".to_owned(),
        _ if step.save.iter().any(|it| it.value_in(reply).is_none()) => {
            "a value to save".to_owned()
        }
        _ => return None,
    };
    Some((expected, reply.to_string()))
}

fn has_error(reply: &Reply) -> bool {
    matches!(reply, Reply::Error(_))
        || items(reply).is_some_and(|all| all.into_iter().any(has_error))
}

fn codes_only(expect: &Expect) -> Expect {
    match expect {
        Expect::Error(start) => Expect::Error(error_code(start)),
        Expect::Exactly(text) => match text.strip_prefix("(error) ") {
            Some(error) => Expect::Error(error_code(error.trim_start_matches('"').as_bytes())),
            None => expect.clone(),
        },
        Expect::List(all) => Expect::List(all.iter().map(codes_only).collect()),
        Expect::OneOf(all) => Expect::OneOf(all.iter().map(codes_only).collect()),
        _ => expect.clone(),
    }
}

/// The effects that a check is about, as if all were one node's.
fn pooled<'e, T: Clone + 'e>(all: impl Iterator<Item = &'e T>) -> Vec<(NodeId, T)> {
    all.map(|one| (NodeId::PRIMARY, one.clone())).collect()
}

fn meant<'e, T>(checks: &Checks, all: &'e [(NodeId, T)]) -> impl Iterator<Item = &'e T> {
    let only = checks.node;
    all.iter().filter(move |(node, _)| only.is_none_or(|only| only == *node)).map(|(_, one)| one)
}

fn pushes(checks: &Checks, entry: &Entry) -> Sides {
    let mut expected = checks.pushes.clone()?;
    // A transcript has each run of invalidations sorted.
    let names_a_key = |words: &[Bytes]| matches!(words, [kind, _] if kind.is("invalidate"));
    expected.chunk_by_mut(|a, b| names_a_key(a) && names_a_key(b)).for_each(<[_]>::sort);
    let actual: Vec<_> = entry.seen.pushes.iter().map(push_words).collect();
    (expected != actual).then(|| (write::pushes(&expected), write::pushes(&actual)))
}

fn events(checks: &Checks, entry: &Entry) -> Sides {
    let sides = [pooled(checks.events.as_ref()?.iter()), pooled(meant(checks, &entry.seen.events))];
    let [expected, actual] = sides.map(|mut side| {
        entry.layout.events(&mut side);
        side.into_iter().map(|(_, event)| event).collect::<Vec<_>>()
    });
    (expected != actual).then(|| (write::events(&expected), write::events(&actual)))
}

fn stream(checks: &Checks, entry: &Entry) -> Sides {
    let Stream { commands, pins_databases } = checks.propagates.as_ref()?;
    let sides = [pooled(commands.iter()), pooled(meant(checks, &entry.seen.propagated))];
    let [expected, actual] = sides.map(|mut side| {
        if !pins_databases {
            side.iter_mut().for_each(|(_, command)| command.db = Db(0));
        }
        entry.layout.propagated(&mut side);
        let commands = side.into_iter().map(|(_, command)| command).collect();
        Stream { commands, pins_databases: *pins_databases }
    });
    (expected != actual).then(|| (write::stream(&expected), write::stream(&actual)))
}
