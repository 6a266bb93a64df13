//! Playing and judging a scenario on a server that runs background expiry on its own schedule.
//!
//! The [model](crate::model::undriven) says what such a server is allowed. How much of a scenario is
//! judged depends on the scenario alone, so a sound server gets the same verdict on every run.

use ttlsim_engine::Db;

use super::check::{self, Unmet};
use super::compare::{Leniency, Spot};
use super::lacks::Lacks;
use crate::model::undriven::{Cycle, Dependence};
use crate::model::{self, Profiles};
use crate::run::target::{Aspect, BlindSpot, BlindSpots, Limit, Target};
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::scenario::action::{Action, Call, Change, Client, NodeId};

/// Sets how the server's run of this scenario is to be followed, and returns what stays hidden.
pub fn prepare(scenario: &Scenario, server: &dyn Target, profiles: &mut Profiles) -> BlindSpots {
    let Some(mut blind) = server.own_cycle() else { return server.blind_spots() };
    blind.events = blind.events.or_else(|| Some(loses_events(scenario, profiles)?.to_owned()));
    profiles.cycle =
        Cycle::Own { has_events: blind.events.is_none(), is_measured: server.is_measured() };
    blind
}

/// Why the scenario's events cannot all be recorded and followed, if that is so.
fn loses_events(scenario: &Scenario, profiles: &Profiles) -> Option<&'static str> {
    let has = |is: fn(&Action) -> bool| scenario.steps.iter().any(|step| is(&step.action));
    let configures_replica = has(|action| {
        action.call().is_some_and(|call| call.node != NodeId::PRIMARY && call.args[0].is("CONFIG"))
    });
    if has(|action| matches!(action, Action::Change(Change::Stop | Change::Crash, _))) {
        Some("the server may reclaim keys unheard while it stops or starts")
    } else if scenario.timed_step().is_some() {
        Some("the server may reclaim keys in the middle of a command that takes time")
    } else if configures_replica
        || (scenario.setup.replicas > 0 && !scenario.setup.config.is_empty())
    {
        Some("a replica may reclaim its own keys while it catches up")
    } else if has(|action| action.call().is_none()) && scenario.sets("notify-keyspace-events") {
        Some("the server reclaims keys at moments of its own, and the scenario may hide them")
    } else if has(|action| action.call().is_none())
        && model::predict(scenario, profiles).transcript.halt.is_some()
    {
        Some(
            "the server reclaims keys at moments of its own, in a scenario past the engine's model",
        )
    } else {
        None
    }
}

/// Runs as much of the scenario as can be judged, under [prepared](prepare) profiles.
pub fn play(
    scenario: &Scenario,
    profiles: &Profiles,
    lacks: &Lacks,
    server: &mut dyn Target,
) -> Transcript {
    if profiles.cycle == Cycle::Driven {
        return lacks.run_declared(scenario, server);
    }
    let dependence = Dependence::of(scenario, profiles);
    let horizon = dependence.horizon(scenario, profiles);
    let mut played = scenario.up_to(horizon.unwrap_or(scenario.steps.len())).into_owned();
    let steps = played.steps.len();
    // An `expired` that a check names may wait for an access, so every dead key gets one.
    if horizon.is_none() && profiles.cycle.is_announced() && scenario.checks_events() {
        for (node, dead) in dependence.left_dead {
            let client = Client(format!("ttlsim:{}", dead.db).into());
            let call = |args| {
                Action::Call(Call { node, client: client.clone(), args, takes: None }).into()
            };
            played.steps.extend(
                (dead.db != Db(0)).then(|| call(vec!["SELECT".into(), dead.db.to_string().into()])),
            );
            played.steps.push(call(vec!["EXISTS".into(), dead.key]));
        }
    }
    server.allow_for_cycle();
    let Transcript { mut entries, halt } = lacks.run_declared(&played, server);
    let accesses = entries.split_off(steps.min(entries.len()));
    if halt.is_some() && entries.len() == steps && horizon.is_none() {
        entries.pop();
    } else if let Some(last) = entries.last_mut() {
        last.seen.events.extend(accesses.into_iter().flat_map(|access| access.seen.events));
        last.layout.events(&mut last.seen.events);
    }
    let limit =
        horizon.map(|_| Limit::DependsOnReclaiming).or_else(|| unforced(scenario, profiles));
    Transcript { entries, halt: halt.or(limit.map(Into::into)) }
}

/// No access is sure to reclaim a field, so a check that the cycle does so cannot be decided.
fn unforced(scenario: &Scenario, profiles: &Profiles) -> Option<Limit> {
    let passing = scenario.steps.iter().filter(|step| step.action.call().is_none());
    let mut events = passing.filter_map(|step| step.checks.as_ref()?.events.as_ref()).flatten();
    (profiles.cycle.is_announced() && events.any(|event| event.name.is("hexpired"))).then(|| {
        let why = "the server reclaims dead fields at moments of its own".to_owned();
        Limit::Unobserved(BlindSpot { aspect: Aspect::Events, why })
    })
}

/// The checks that do not hold, but for those that are [`excused`].
pub(super) fn unmet(
    scenario: &Scenario,
    profiles: &Profiles,
    real: &Transcript,
    leniency: &Leniency,
) -> Vec<Unmet> {
    let mut unmet = check::unmet(scenario, real, leniency);
    if !unmet.is_empty() {
        let predicted = model::predict(scenario, profiles).transcript;
        let excused = excused(scenario, profiles, &predicted, real, leniency);
        unmet.retain(|one| excused.binary_search(&one.spot()).is_err());
    }
    unmet
}

/// The checks that state one moment of reclaiming, where the server took another that is allowed.
/// They hold on the engine's own run, and the engine reproduces what the server did instead.
pub(super) fn excused(
    scenario: &Scenario,
    profiles: &Profiles,
    predicted: &Transcript,
    real: &Transcript,
    leniency: &Leniency,
) -> Vec<Spot> {
    if profiles.cycle == Cycle::Driven {
        return Vec::new();
    }
    let unmet = |run| {
        let unmet = check::unmet(scenario, run, leniency).into_iter();
        unmet.map(|unmet| Spot { step: unmet.step, aspect: unmet.aspect }).collect::<Vec<_>>()
    };
    let mut spots = unmet(real);
    if !spots.is_empty() {
        let followed = model::explain(scenario, profiles, real).transcript;
        let (wrong, misfits) = (unmet(predicted), Vec::from_iter(leniency.spots(&followed, real)));
        let modelled = predicted.entries.len().min(followed.entries.len());
        spots.retain(|spot| {
            spot.step < modelled
                && wrong.binary_search(spot).is_err()
                && misfits.binary_search(spot).is_err()
        });
    }
    spots
}
