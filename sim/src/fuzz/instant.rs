//! The instant law: wherever the clock moves inside a command, the replies from there on are those that
//! the server itself gives when it moves at the command's end, or else those when it moves at its start.

use std::cmp::Reverse;
use std::ops::ControlFlow;

use ttlsim_engine::Profile;

use super::law::own_cycle;
use super::oracle::{Comparison, Mismatch};
use super::runs::Runs;
use crate::judge::compare::Leniency;
use crate::model::Profiles;
use crate::model::undriven::Dependence;
use crate::run::instant::{at_each_reading, extremes};
use crate::run::runner;
use crate::run::target::{Observation, Target, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::{ActiveExpiry, Scenario};

/// For each run that breaks the law: the command's reply if that is neither of the two, and the first
/// later reply that shows wrong data.
pub fn compare(
    scenario: &Scenario,
    profile: Profile,
    leniency: &Leniency,
    target: &mut dyn Target,
) -> Result<Comparison, TargetError> {
    let Some(timed) = scenario.timed_step() else { return Ok(Comparison::default()) };
    let (end, counts) = match target.own_cycle() {
        Some(_) => left_to_the_cycle(scenario, timed, &own_cycle(profile, target)),
        None => (scenario.steps.len(), Vec::new()),
    };
    if end <= timed {
        return Ok(Comparison::default());
    }
    let scenario = &*scenario.up_to(end);
    let play = |scenario: &Scenario, target: &mut dyn Target| {
        target.allow_for_cycle();
        let mut run = runner::run(scenario, target);
        for (step, entry) in run.entries.iter_mut().enumerate() {
            let reply =
                entry.seen.reply.take().filter(|_| step >= timed && !counts.contains(&step));
            entry.seen = Observation { reply, ..Observation::default() };
        }
        run
    };
    let against = |expected: &Transcript, actual: &Transcript| {
        Runs { scenario, expected: expected.clone(), actual: actual.clone() }
            .compare(leniency, None)
    };

    let mut whole = Vec::new();
    for extreme in extremes(scenario) {
        let run = play(&extreme, target);
        if run.halt.is_some() {
            return against(&run, &run);
        }
        whole.push(run);
    }
    let (mut torn, mut halted) = (Vec::new(), None);
    let tried = at_each_reading(scenario, target, |scenario, target| {
        let run = play(scenario, target);
        if run.halt.is_some() {
            halted = Some(run);
            return ControlFlow::Break(());
        } else if !whole.contains(&run) && !torn.contains(&run) {
            torn.push(run);
        }
        ControlFlow::Continue(())
    });
    if let Some(run) = halted {
        return against(&run, &run);
    }

    let mut mismatches = Vec::new();
    for run in &torn {
        let sides = [against(&whole[0], run)?.mismatches, against(&whole[1], run)?.mismatches];
        mismatches.extend(breaches(sides, timed));
    }
    mismatches.sort_by_key(|one| one.step);
    Ok(Comparison { steps: end, mismatches, cut_short: tried.err().map(Into::into) })
}

/// Picks from a run's differences from each of the two whole runs. The data must be that of a whole run
/// with the same reply, if there is one.
fn breaches(sides: [Vec<Mismatch>; 2], timed: usize) -> impl Iterator<Item = Mismatch> {
    let [before, after] = sides.map(|all| {
        let replies = all.iter().filter(|one| one.step == timed);
        let reply = replies.min_by_key(|one| one.symptom.is_cosmetic).cloned();
        (reply, all.into_iter().find(|one| one.step > timed))
    });
    // Always the same side, so that the symptom stays when the later steps are cut off.
    let reply = before.0.clone().filter(|_| after.0.is_some());
    let (_, data) = std::cmp::min_by_key(before, after, |(reply, data)| {
        (reply.is_some(), data.as_ref().map(|one| Reverse(one.step)))
    });
    // Each run starts afresh, so no step has to be cut out to compare the rest.
    reply.into_iter().chain(data).map(|one| Mismatch { derails: false, ..one })
}

/// For a server with its own cycle: the first step whose reply may depend on the moments of reclaiming
/// by more than a count, and the steps that are such counts.
fn left_to_the_cycle(
    scenario: &Scenario,
    timed: usize,
    profiles: &Profiles,
) -> (usize, Vec<usize>) {
    let (mut end, mut counts) = (scenario.steps.len(), Vec::new());
    for mut whole in scenario.untimed().into_iter().flatten() {
        whole.setup.active_expiry = ActiveExpiry::Off;
        let dependence = Dependence::of(&whole, profiles);
        // The move is a step of its own there.
        let place = |step: usize| step - usize::from(step > timed);
        end = dependence.first_other.map_or(end, |open| end.min(place(open)));
        counts.extend(dependence.counts.into_iter().map(place));
    }
    (end, counts)
}
