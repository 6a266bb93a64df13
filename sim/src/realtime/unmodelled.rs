//! One attempt at a server-only scenario, held to its own checks.
//!
//! Without the engine, what timing could change is bounded from the text: every timeout that the
//! scenario mentions is taken for a deadline of every key. While a run stays on the scenario's side
//! of them all, lateness can only have changed a count of milliseconds.

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Reply, Span, UnixMs};

use super::assess::{
    Finding, JITTER, MAX_SPREAD, ON_AN_EDGE, ON_THE_BACKGROUND, Oracle, UNPUNCTUAL,
};
use super::readings::{self, Shape, integer, is_absolute, is_near, scale, time_arguments};
use super::windows::{self, Window};
use super::{Attempt, Reach};
use crate::check::{self, Aspect};
use crate::expect::{Expect, scalar_text};
use crate::scenario::{Scenario, Step};
use crate::transcript::Entry;

/// Commands that can tell a dead key or field from a reclaimed one, besides all that are about
/// hashes.
const SEE_THE_DEAD: &str = "DBSIZE DEBUG EXEC INFO MEMORY OBJECT RANDOMKEY SCAN SLOWLOG";

/// Commands that go by clocks which this bound does not cover.
const OPAQUE: &str = "LASTSAVE OBJECT XAUTOCLAIM XCLAIM XINFO XPENDING";

const BLOCKING: &str =
    "BLMOVE BLMPOP BLPOP BRPOP BRPOPLPUSH BZMPOP BZPOPMAX BZPOPMIN XREAD XREADGROUP";

/// Smaller numbers in a script are more likely to be counts and indices than timeouts.
const LEAST_SCRIPT_TIMEOUT: i64 = 5;

fn is_among(names: &str, step: &Step) -> bool {
    step.action.call().is_some_and(|call| names.split(' ').any(|name| call.args[0].is(name)))
}

/// The numbers in a command that the engine's grammar does not cover.
fn loose_numbers(step: &Step) -> impl Iterator<Item = i64> {
    let call = step.action.call().filter(|call| commands::find(&call.args[0]).is_none());
    let words = call.into_iter().flat_map(|call| &call.args);
    let digits = words.flat_map(|word| word.split(|byte| !byte.is_ascii_digit()));
    digits.filter_map(|digits| integer(&Bytes::from(digits)))
}

/// The timeouts that a step may set, each with its unit.
fn timeouts(step: &Step) -> Vec<(i64, Arg)> {
    let Some(call) = step.action.call() else { return Vec::new() };
    if is_among("EVAL EVALSHA FCALL FUNCTION SCRIPT", step) {
        let numbers = loose_numbers(step).filter(|&number| number >= LEAST_SCRIPT_TIMEOUT);
        return numbers
            .flat_map(|number| [(number, Arg::Millis), (number, Arg::Seconds)])
            .collect();
    }
    let times = time_arguments(&call.args);
    times.filter_map(|(place, unit)| Some((integer(&call.args[place])?, unit))).collect()
}

/// How many steps stay on the scenario's side of every deadline when run in these windows, and the
/// first step that is past one.
fn safe_steps(scenario: &Scenario, windows: &[Window]) -> (usize, usize) {
    let instants = windows::nominal(scenario);
    let mut deadlines = std::collections::BTreeSet::new();
    let mut first_past = usize::MAX;
    for (at, (step, (&due, window))) in
        scenario.steps.iter().zip(instants.iter().zip(windows)).enumerate()
    {
        for (count, unit) in timeouts(step).into_iter().filter(|&(count, _)| count > 0) {
            let origin = if is_absolute(unit) { UnixMs(0) } else { due };
            deadlines.insert(origin + Span::millis(count.saturating_mul(scale(unit).unwrap_or(1))));
        }
        let drift = (window.latest - due).max(due - window.earliest);
        if deadlines.range(due - drift..=due + drift).next().is_some() {
            return (at, first_past);
        }
        if deadlines.first().is_some_and(|&deadline| deadline < due) {
            first_past = first_past.min(at);
        }
    }
    (windows.len(), first_past)
}

pub fn reach(scenario: &Scenario) -> Option<Reach> {
    let late = windows::ordered(windows::late_by(scenario, JITTER).into_iter());
    let (safe, first_past) = safe_steps(scenario, &late);
    let clock = scenario.setup.clock;
    let is_dated =
        |n: i64| [n, n.saturating_mul(1000)].into_iter().any(|n| is_near(clock, UnixMs(n)));
    let mut calls = scenario.steps.iter().filter_map(|step| step.action.call());
    let is_alone = calls.next().is_none_or(|first| calls.all(|call| call.client == first.client));
    // With no other client to serve it, a command that is expected to find something does not wait.
    let may_block = |step: &Step| {
        let expected = step.checks.as_ref().and_then(|checks| checks.reply.as_ref());
        let finds = matches!(expected, Some(Expect::List(_) | Expect::Scalar(_)));
        is_among(BLOCKING, step) && !(is_alone && finds)
    };
    let doubt = |at: usize, step: &Step| {
        let is_hash = step
            .action
            .call()
            .is_some_and(|call| matches!(call.args[0].first(), Some(b'H' | b'h')));
        if at == safe {
            Some(ON_AN_EDGE)
        } else if at >= first_past && (is_hash || is_among(SEE_THE_DEAD, step)) {
            Some(ON_THE_BACKGROUND)
        } else {
            (is_among(OPAQUE, step) || may_block(step) || loose_numbers(step).any(is_dated))
                .then_some("a command that the engine does not model involves the time")
        }
    };
    let mut steps = scenario.steps.iter().enumerate();
    steps.find_map(|(at, step)| Some(Reach { steps: at, doubt: doubt(at, step)? }))
}

pub fn assess(oracle: &Oracle, attempt: &Attempt) -> Finding {
    let (scenario, rebased) = (oracle.scenario, &attempt.rebased);
    let entries = readings::in_scenario_time(scenario, attempt).entries;
    let stated = windows::ordered(attempt.timings.iter().map(|timing| timing.stated));
    let measured = windows::ordered(attempt.timings.iter().map(|timing| timing.measured));
    let [(punctual, first_past), (certain, _)] =
        [&stated, &measured].map(|all| safe_steps(rebased, all));
    let (instants, shapes) = (windows::nominal(rebased), readings::shapes(rebased));
    let mut finding = Finding::default();
    for (step, entry) in entries.iter().enumerate() {
        // No two steps so far are further from their distance in the scenario than this.
        let drift = |all: &[Window]| {
            (all[step].latest - instants[step]) + (instants[0] - all[0].earliest).max(Span::ZERO)
        };
        let unmet = |entry: &Entry| -> Vec<_> {
            check::unmet_at(scenario, step, entry, oracle.leniency).collect()
        };
        let excused = |by| excuse(&scenario.steps[step], &shapes[step], entry, by);
        let close = excused(drift(&stated).min(MAX_SPREAD));
        if step == finding.decided.len() && step < punctual && unmet(&close).is_empty() {
            finding.decided.push(close);
        } else if step < certain {
            let sure = |one: &check::Unmet| one.aspect == Aspect::Reply || step < first_past;
            finding.wrong.extend(unmet(&excused(drift(&measured))).into_iter().filter(sure));
        }
    }
    finding.doubt = (finding.decided.len() < entries.len()).then_some(UNPUNCTUAL);
    finding
}

/// The entry, with a time in its reply made what the step expects if `drift` could account for the
/// difference. What a script or a transaction answers may be a time too.
fn excuse(step: &Step, shape: &Shape, entry: &Entry, drift: Span) -> Entry {
    let tolerance = match shape {
        Shape::Whole(Some(Arg::Seconds | Arg::UnixSeconds)) => drift.as_millis() / 100,
        Shape::Whole(None) if !is_among("EVAL EVALSHA EVAL_RO FCALL FCALL_RO", step) => 0,
        _ => drift.as_millis(),
    };
    let is_time = matches!(shape, Shape::Whole(Some(_)));
    let mut entry = entry.clone();
    let expected = step.checks.as_ref().and_then(|checks| checks.reply.as_ref());
    if let Some((reply, expected)) = entry.seen.reply.as_mut().zip(expected) {
        approach(reply, expected, tolerance, if is_time { 0 } else { 100 });
    }
    entry
}

/// Moves each number of at least `least` to the nearest that is expected, if that is close enough.
fn approach(reply: &mut Reply, expected: &Expect, tolerance: i64, least: i64) {
    let number = scalar_text(reply).as_ref().and_then(integer).filter(|&number| number >= least);
    let nearest = match (expected, &mut *reply) {
        (Expect::List(all), Reply::Array(replies)) => {
            let pairs = replies.iter_mut().zip(all);
            return pairs.for_each(|(reply, one)| approach(reply, one, tolerance, least));
        }
        (Expect::Scalar(text), _) => integer(text),
        (Expect::Int(wanted), _) => Some(*wanted),
        (Expect::Between(low, high), _) => number.map(|number| number.clamp(*low, *high)),
        _ => None,
    };
    if let (Reply::Int(count), Some(nearest)) = (reply, nearest.filter(|&n| n >= least))
        && number.is_some_and(|number| (number - nearest).abs() <= tolerance)
    {
        *count = nearest;
    }
}
