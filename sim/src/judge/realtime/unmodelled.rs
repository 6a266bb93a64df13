//! The steps of one attempt that the engine cannot follow, held to the scenario's own checks.
//!
//! Without the engine, what timing could change is bounded from the text: every timeout that the
//! scenario mentions is taken for a deadline of every key. While a run stays on the scenario's side
//! of them all, lateness can only have changed a count of milliseconds. Such a count is decided if it
//! points at exactly one of those deadlines. The checks play no part in that.

use std::collections::BTreeSet;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Reply, Span, UnixMs};

use super::assess::{Assessment, JITTER, MAX_SPREAD, ON_AN_EDGE, ON_THE_BACKGROUND, UNPUNCTUAL};
use super::readings::{self, Shape, integer, is_near, time_arguments};
use super::windows::{self, Window};
use super::{Attempt, Reach};
use crate::judge::check;
use crate::judge::compare::Leniency;
use crate::run::target::{Aspect, Limit, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::expect::{Expect, items, scalar_text};
use crate::scenario::transaction::{self, Sent};
use crate::scenario::{Scenario, Step};

const ON_A_SCRIPT: &str = "a script's reply may be a count of milliseconds";

/// Smaller numbers in a script are more likely to be counts and indices than timeouts.
const LEAST_SCRIPT_TIMEOUT: i64 = 5;

fn is(step: &Step, flags: Flags) -> bool {
    step.action.call().is_some_and(|call| commands::is(&call.args[0], flags))
}

/// Ends the engine's run at the first script. No grammar shows which timeouts a script sets or reads,
/// so the extremes of the windows do not bound what timing could change. Nor do they for a stream's
/// ids and idle times.
pub fn stop_at_unbounded(scenario: &Scenario, predicted: &mut Transcript) {
    let done = &scenario.steps[..predicted.entries.len()];
    let what = |step: &Step| match step.action.call() {
        _ if is(step, Flags::SCRIPT) => Some("scripts on real time"),
        Some(call) if commands::reads_stream_clock(&call.args) => {
            Some("a stream's ids and idle times on real time")
        }
        _ => None,
    };
    if let Some((first, what)) = done.iter().enumerate().find_map(|(at, it)| Some((at, what(it)?)))
    {
        predicted.entries.truncate(first);
        predicted.halt = Some(TargetError::Unmodelled(what.to_owned()));
    }
}

/// The numbers in a command that the engine's grammar does not cover.
fn loose_numbers(step: &Step) -> impl Iterator<Item = i64> {
    let call = step
        .action
        .call()
        .filter(|call| is(step, Flags::SCRIPT) || commands::find(&call.args[0]).is_none());
    let words = call.into_iter().flat_map(|call| &call.args);
    let digits = words.flat_map(|word| word.split(|byte| !byte.is_ascii_digit()));
    digits.filter_map(|digits| integer(&Bytes::from(digits)))
}

/// Whether some script of the scenario has one of these words in its text, in any case.
fn scripts_mention(scenario: &Scenario, words: &[&str]) -> bool {
    let scripts = scenario.steps.iter().filter(|step| is(step, Flags::SCRIPT));
    let mut texts = scripts.filter_map(|step| step.action.call()).flat_map(|call| &call.args);
    texts.any(|text| {
        let text = String::from_utf8_lossy(text).to_lowercase();
        words.iter().any(|word| text.contains(word))
    })
}

/// The deadlines that a step may set if it runs at `now`.
fn deadlines(step: &Step, now: UnixMs) -> Vec<UnixMs> {
    let Some(call) = step.action.call() else { return Vec::new() };
    let timeouts: Vec<_> = if is(step, Flags::SCRIPT) {
        let numbers = loose_numbers(step).filter(|&number| number >= LEAST_SCRIPT_TIMEOUT);
        numbers.flat_map(|number| [(number, Arg::Millis), (number, Arg::Seconds)]).collect()
    } else {
        let times = time_arguments(&call.args);
        times.filter_map(|(place, unit)| Some((integer(&call.args[place])?, unit))).collect()
    };
    let deadline = |(count, unit): (i64, Arg)| {
        let origin = if unit.is_absolute() { UnixMs(0) } else { now };
        origin + Span::millis(count.saturating_mul(unit.millis().unwrap_or(1)))
    };
    timeouts.into_iter().filter(|&(count, _)| count > 0).map(deadline).collect()
}

/// Whether the step has a timeout so long that the date decides if its deadline fits in 63 bits.
fn overflows_by_the_date(step: &Step) -> bool {
    const DATES: std::ops::Range<i64> = 1 << 40..1 << 42;
    deadlines(step, UnixMs(0)).iter().any(|deadline| DATES.contains(&(i64::MAX - deadline.0)))
}

/// The first step from `first` on that these windows could move across a deadline, or across the
/// point at which a count of seconds rounds, or whose `GT` or `LT` they could decide. Also the first step that is past a deadline.
fn safe_steps(scenario: &Scenario, windows: &[Window], first: usize) -> (usize, usize) {
    let (instants, shapes) = (windows::nominal(scenario), readings::shapes(scenario));
    let script_reads = scripts_mention(scenario, &["ttl", "expiretime"]);
    let script_compares = scripts_mention(scenario, &["'gt'", "'lt'", "\"gt\"", "\"lt\""]);
    let (mut all, mut phases, mut first_past) = (BTreeSet::new(), BTreeSet::new(), usize::MAX);
    for (at, (step, window)) in scenario.steps.iter().zip(windows).enumerate() {
        let due = instants[at];
        let drift = (window.latest - due).max(due - window.earliest);
        let words = step.action.call().into_iter().flat_map(|call| &call.args);
        let compares = words.into_iter().any(|word| word.is("GT") || word.is("LT"))
            || (script_compares && is(step, Flags::SCRIPT));
        let set = deadlines(step, due);
        let is_tied = compares
            && set.iter().any(|&new| all.range(new - drift..=new + drift).next().is_some());
        phases.extend(set.iter().map(|deadline| deadline.0.rem_euclid(1000)));
        all.extend(set);
        // `TTL` rounds at half a second, and `HTTL` just above a whole one.
        let rounds = |origin: UnixMs| {
            let rests = phases.iter().map(|phase| (phase - origin.0).rem_euclid(1000));
            let drift = drift.as_millis();
            rests.into_iter().any(|rest| (rest - 500).abs() <= drift || (1..=drift).contains(&rest))
        };
        let reads = |unit| shapes[at].counts(unit) || (script_reads && is(step, Flags::SCRIPT));
        let is_unsafe = is_tied
            || all.range(due - drift..=due + drift).next().is_some()
            || (reads(Arg::Seconds) && rounds(due))
            || (shapes[at].counts(Arg::UnixSeconds) && rounds(UnixMs(0)));
        if is_unsafe && at >= first {
            return (at, first_past);
        }
        if all.first().is_some_and(|&deadline| deadline < due) {
            first_past = first_past.min(at);
        }
    }
    (windows.len(), first_past)
}

/// Where even a punctual run must stop deciding the steps from `first` on, if anywhere.
pub fn reach(scenario: &Scenario, first: usize) -> Option<Reach> {
    let late = windows::ordered(windows::late_by(scenario, JITTER).into_iter());
    let (safe, first_past) = safe_steps(scenario, &late, first);
    let clock = scenario.setup.clock;
    let is_dated =
        |n: i64| [n, n.saturating_mul(1000)].into_iter().any(|n| is_near(clock, UnixMs(n)));
    let mut calls = scenario.calls();
    let is_alone = calls.next().is_none_or(|first| calls.all(|call| call.client == first.client));
    // With no other client to serve it, a command that is expected to find something does not wait.
    let may_block = |step: &Step| {
        let expected = step.checks.as_ref().and_then(|checks| checks.reply.as_ref());
        let finds = matches!(expected, Some(Expect::List(_) | Expect::Scalar(_)));
        is(step, Flags::BLOCKS) && !(is_alone && finds)
    };
    // Any command can tell a hash whose fields are all dead from one that has been reclaimed.
    let has_volatile_fields = scenario.calls().any(|call| {
        call.args.iter().any(|word| word.is("FIELDS"))
            && time_arguments(&call.args).next().is_some()
    });
    let rounds_up_a_deadline =
        |step: &Step| step.action.call().is_some_and(|call| call.args[0].is("HEXPIRETIME"));
    // A value that was saved on real time cannot be placed in the scenario's time.
    let shapes = readings::shapes(scenario);
    let recalls_a_time = |at: usize, step: &Step| {
        let units = [Arg::Seconds, Arg::Millis, Arg::UnixSeconds, Arg::UnixMillis];
        !step.recalled().is_empty()
            && (is(step, Flags::SCRIPT) || units.iter().any(|&unit| shapes[at].counts(unit)))
    };
    let reads_an_average = |step: &Step| {
        let expected = step.checks.as_ref().and_then(|checks| checks.reply.as_ref());
        matches!(expected, Some(Expect::Field(name, _)) if name.ends_with(b".avg_ttl"))
    };
    let checks_pushes = |step: &Step| step.checks.as_ref().is_some_and(|it| it.pushes.is_some());
    let doubt = |at: usize, step: &Step| {
        if at == safe {
            Some(ON_AN_EDGE)
        } else if at >= first_past
            && (has_volatile_fields
                || checks_pushes(step)
                || is(step, Flags::FIELDS | Flags::SEES_DEAD))
        {
            Some(ON_THE_BACKGROUND)
        } else {
            (is(step, Flags::OTHER_CLOCK)
                || step.action.call().is_some_and(|call| commands::reads_stream_clock(&call.args))
                || overflows_by_the_date(step)
                || reads_an_average(step)
                || rounds_up_a_deadline(step)
                || may_block(step)
                || recalls_a_time(at, step)
                || step.action.call().is_some_and(|call| scenario.own_command(call).is_some())
                || loose_numbers(step).any(is_dated))
            .then_some("a command that the engine does not model involves the time")
        }
    };
    let mut steps = scenario.steps.iter().enumerate().skip(first);
    steps.find_map(|(at, step)| Some(Reach { steps: at, doubt: doubt(at, step)? }))
}

/// Adds the steps from `first` on to what the engine found in those before.
pub fn assess(
    scenario: &Scenario,
    leniency: &Leniency,
    attempt: &Attempt,
    first: usize,
    assessment: &mut Assessment,
) {
    let rebased = &attempt.rebased;
    if rebased.steps.len() <= first {
        return;
    }
    let entries = readings::in_scenario_time(scenario, attempt).entries;
    let stated = windows::ordered(attempt.timings.iter().map(|timing| timing.stated));
    let measured = windows::ordered(attempt.timings.iter().map(|timing| timing.measured));
    // Earlier steps leave a known state only if the engine decided them.
    let known = if assessment.decided.len() >= first { first } else { 0 };
    let [(punctual, first_past), (certain, _)] =
        [&stated, &measured].map(|all| safe_steps(rebased, all, known));
    let (instants, shapes) = (windows::nominal(rebased), readings::shapes(rebased));
    let script_reads = scripts_mention(scenario, &["pttl", "time"]);
    let by_script = Vec::from_iter(transaction::answered(&rebased.steps).map(|sent| match sent {
        Sent::Direct(step) => is(step, Flags::SCRIPT),
        Sent::Queued => false,
        Sent::Exec(queued) => queued.iter().any(|step| is(step, Flags::SCRIPT)),
    }));
    let (mut set, mut doubt) = (Vec::new(), UNPUNCTUAL);
    for (at, (step, real)) in rebased.steps.iter().zip(&attempt.transcript.entries).enumerate() {
        let [nominal, earliest, latest] =
            [instants[at], stated[at].earliest, stated[at].latest].map(|now| deadlines(step, now));
        let windows = earliest.into_iter().zip(latest);
        set.extend(
            nominal.into_iter().zip(windows.map(|(earliest, latest)| Window { earliest, latest })),
        );
        if at < first {
            continue;
        }
        let may_count =
            script_reads && by_script[at] && real.seen.reply.as_ref().is_some_and(has_large_number);
        let mut held = entries[at].clone();
        held.seen.reply.clone_from(&real.seen.reply);
        let is_placed = held.seen.reply.as_mut().is_none_or(|reply| {
            let is_placed = place(reply, &shapes[at], (instants[at], stated[at]), &set);
            shapes[at].translate(reply, rebased.setup.clock, scenario.setup.clock);
            is_placed
        });
        let holds = || check::unmet_at(scenario, at, &held, leniency).next().is_none();
        if at == assessment.decided.len() && at < punctual && is_placed && !may_count && holds() {
            assessment.decided.push(held);
            continue;
        } else if at == assessment.decided.len() && may_count {
            doubt = ON_A_SCRIPT;
        }
        if at < certain {
            // No two steps so far are further from their distance in the scenario than this.
            let drift = (measured[at].latest - instants[at])
                + (instants[0] - measured[0].earliest).max(Span::ZERO);
            let counts = may_count
                || [Arg::Millis, Arg::UnixMillis].iter().any(|&unit| shapes[at].counts(unit));
            let mut tolerant =
                Scenario { steps: vec![scenario.steps[at].clone()], ..Scenario::default() };
            tolerant.errors_allowed = scenario.errors_allowed;
            let expected =
                tolerant.steps[0].checks.as_mut().and_then(|checks| checks.reply.as_mut());
            expected
                .into_iter()
                .filter(|_| counts)
                .for_each(|expected| widen(expected, drift.as_millis()));
            let beyond: Vec<_> = check::unmet_at(&tolerant, 0, &entries[at], leniency)
                .map(|one| one.aspect)
                .collect();
            // A placed reading is judged as a held clock would have shown it.
            let is_exact = is_placed && !may_count && at < punctual;
            let unmet = check::unmet_at(
                scenario,
                at,
                if is_exact { &held } else { &entries[at] },
                leniency,
            );
            let is_sure = |aspect| {
                (is_exact || beyond.contains(&aspect))
                    && (aspect == Aspect::Reply || at < first_past)
            };
            assessment.wrong.extend(unmet.filter(|one| is_sure(one.aspect)));
        }
    }
    if assessment.decided.len() < entries.len() {
        assessment.doubt.get_or_insert(Limit::Inconclusive(doubt));
    }
}

fn has_large_number(reply: &Reply) -> bool {
    match items(reply) {
        Some(items) => items.into_iter().any(has_large_number),
        None => {
            scalar_text(reply).as_ref().and_then(integer).is_some_and(|n| n >= LEAST_SCRIPT_TIMEOUT)
        }
    }
}

/// Turns each count of milliseconds in a reply into the one that a held clock would have given, and
/// says whether that was possible. The step's instant, and each deadline that was `set`, comes as the
/// scenario has it and with the window in which it really fell.
fn place(
    reply: &mut Reply,
    shape: &Shape,
    now: (UnixMs, Window),
    set: &[(UnixMs, Window)],
) -> bool {
    let mut is_placed = true;
    shape.visit(reply, &mut |count, unit| {
        let read = Span::millis(*count);
        let (origin, real) = match unit {
            Arg::Millis => {
                (now.0, Window { earliest: now.1.earliest + read, latest: now.1.latest + read })
            }
            Arg::UnixMillis => {
                (UnixMs(0), Window { earliest: UnixMs(*count), latest: UnixMs(*count) })
            }
            _ => return,
        };
        // The present is among the instants, because `TIME` reads it.
        let fitting = set.iter().chain(unit.is_absolute().then_some(&now));
        let fitting: Vec<_> = fitting
            .filter(|(_, one)| one.earliest <= real.latest && real.earliest <= one.latest)
            .collect();
        let is_narrow = |one: &Window| one.width() + real.width() <= MAX_SPREAD;
        match fitting.first() {
            Some((instant, _))
                if fitting.iter().all(|(other, one)| other == instant && is_narrow(one)) =>
            {
                *count = (*instant - origin).as_millis();
            }
            _ => is_placed = false,
        }
    });
    is_placed
}

/// Lets each number that is expected be out by so much. A check that fails even then is wrong; one
/// that holds only then has not been observed.
fn widen(expected: &mut Expect, by: i64) {
    expected.inner_mut().iter_mut().for_each(|one| widen(one, by));
    let range = match expected {
        Expect::Scalar(text) => integer(text).map(|number| (number, number)),
        Expect::Exactly(text) => text.parse().ok().map(|number| (number, number)),
        Expect::Int(number) => Some((*number, *number)),
        Expect::Between(low, high) => Some((*low, *high)),
        _ => None,
    };
    if let Some((low, high)) = range.filter(|&(_, high)| high >= 0) {
        *expected =
            Expect::Between(low.saturating_sub(by).max(low.min(0)), high.saturating_add(by));
    }
}
