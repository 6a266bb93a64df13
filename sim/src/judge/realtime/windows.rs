//! When steps may have run, and the few choices of instants that stand for all.
//!
//! Every outcome turns on the distance between two instants: that of a step which sets a timeout,
//! and that of a later step. So it is enough to try, for each step that sets one, the choice that
//! puts all later steps as far from it as possible, and the choice that puts them as near.

use std::collections::{BTreeSet, HashSet};

use ttlsim_engine::{Span, UnixMs, commands};

use super::readings::time_arguments;
use crate::scenario::Scenario;
use crate::scenario::action::{Action, Call};

/// A server may keep finer time than milliseconds, and round either way.
const GRAIN: Span = Span::millis(1);

/// The most engine steps that one set of choices may cost.
const MAX_WORK: usize = 200_000;

/// The readings that the server's clock may have had when it ran a step, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub earliest: UnixMs,
    pub latest: UnixMs,
}

impl Window {
    pub fn width(self) -> Span {
        self.latest - self.earliest
    }
}

/// What is known of when a step ran. For an `advance`, that is when it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// From sending to the reply. Only what this cannot explain is wrong.
    pub measured: Window,
    /// Between the server's answers to a `TIME` pipelined on either side. However busy the machine
    /// or far the server, this is narrow, so it is what lets a step be decided.
    pub stated: Window,
}

/// The instants that the scenario itself names, one for each step.
pub fn nominal(scenario: &Scenario) -> Vec<UnixMs> {
    let mut now = scenario.setup.clock;
    let steps = scenario.steps.iter().map(|step| {
        if let Action::Advance(span) = step.action {
            now += span;
        }
        now
    });
    steps.collect()
}

/// The windows of a run that overstays its start and each wait by `lateness`.
pub fn late_by(scenario: &Scenario, lateness: Span) -> Vec<Window> {
    let mut drift = lateness;
    let steps = scenario.steps.iter().zip(nominal(scenario)).map(|(step, instant)| {
        if step.action.call().is_none() {
            drift += lateness;
        }
        Window { earliest: instant + drift, latest: instant + drift }
    });
    steps.collect()
}

/// The windows, widened by the [`GRAIN`] and then narrowed by the order of the steps.
pub fn ordered(windows: impl Iterator<Item = Window>) -> Vec<Window> {
    let mut all: Vec<_> = windows.map(|one| Window { latest: one.latest + GRAIN, ..one }).collect();
    for at in 1..all.len() {
        all[at].earliest = all[at].earliest.max(all[at - 1].earliest);
    }
    for at in (0..all.len()).rev() {
        let bound = all.get(at + 1).map_or(all[at].latest, |next| next.latest.min(all[at].latest));
        all[at].latest = bound.max(all[at].earliest);
    }
    all
}

/// The instants of a run that is as early as this one was late. A run that ends far past a deadline
/// finds the key gone, but has not shown that it goes as soon as the scenario says.
pub fn mirrored(scenario: &Scenario, windows: &[Window]) -> Vec<UnixMs> {
    let start = scenario.setup.clock;
    let mut last: Option<(UnixMs, UnixMs, Span)> = None;
    let steps = scenario.steps.iter().zip(nominal(scenario)).zip(windows);
    let instants = steps.map(|((step, due), window)| {
        let drift = window.latest - due;
        let instant = match last {
            Some((instant, _, _)) if step.action.call().is_none() => return instant,
            Some((instant, was_due, had_drift)) => {
                instant + (due - was_due - (drift - had_drift)).max(Span::ZERO)
            }
            None if step.action.call().is_none() => return start,
            None => due - drift,
        };
        last = Some((instant, due, drift));
        instant
    });
    instants.collect()
}

/// A transaction's commands take the time of its `EXEC`.
fn sets_timeout(call: &Call) -> bool {
    call.args[0].is("EXEC") || time_arguments(&call.args).next().is_some()
}

/// The steps before which a delay could change a result. Each is the first to touch a key whose
/// timeout was set since the last such step.
fn cuts(scenario: &Scenario) -> Vec<usize> {
    let (mut cuts, mut pending, mut any_key) = (Vec::new(), HashSet::new(), false);
    for (at, step) in scenario.steps.iter().enumerate() {
        let call = step.action.call();
        let places = call.and_then(|call| Some(commands::find(&call.args[0])?.keys(&call.args)));
        let keys = places.unwrap_or_default().into_iter().filter_map(|at| call?.args.get(at));
        let keys: Vec<_> = keys.filter(|_| step.saved.is_empty()).collect();
        let touched = keys.is_empty() || keys.iter().any(|key| pending.contains(key));
        if any_key || (touched && !pending.is_empty()) {
            cuts.push(at);
            pending.clear();
        }
        let sets = call.is_some_and(sets_timeout);
        any_key = sets && keys.is_empty();
        pending.extend(keys.into_iter().filter(|_| sets));
    }
    cuts
}

pub fn is_too_long(scenario: &Scenario) -> bool {
    cuts(scenario).len() * scenario.steps.len() > MAX_WORK
}

/// The choices of instants, within [`ordered`] windows, that are extreme for some pair of steps.
pub fn extremes(scenario: &Scenario, windows: &[Window]) -> BTreeSet<Vec<UnixMs>> {
    let stretched = [0, windows.len()].into_iter().chain(cuts(scenario)).map(|cut| {
        let (early, late) = windows.split_at(cut);
        early.iter().map(|one| one.earliest).chain(late.iter().map(|one| one.latest)).collect()
    });
    let setting = (scenario.steps.iter().zip(windows))
        .filter(|(step, _)| step.action.call().is_some_and(sets_timeout));
    let centres: BTreeSet<_> = setting.map(|(_, window)| window.latest).collect();
    let squeezed = centres
        .into_iter()
        .map(|centre| windows.iter().map(|one| centre.clamp(one.earliest, one.latest)).collect());
    stretched.chain(squeezed).collect()
}
