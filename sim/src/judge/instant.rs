//! Choosing the run by which a scenario with a command that takes time is judged.
//!
//! The scenario is played with the clock moving at the end of the command, at its start, and at each of
//! the server's readings in between. The worst of those runs stands for them all. If all are right it is
//! the first, so a sound server has one transcript however often it reads its clock.

use std::ops::ControlFlow;

use super::compare::Leniency;
use super::explain::{self, Fit, Misfit, Switches};
use super::lacks::Lacks;
use super::undriven;
use crate::model::{self, Profiles};
use crate::run::instant::{at_each_reading, extremes};
use crate::run::target::Target;
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;

/// A timer or another thread can take a reading too, which shifts the count and may pass over one of the
/// command's own. So a server with its own schedule gets every reading several times, and more often if
/// its counts vary.
const PASSES_IF_UNDRIVEN: usize = 3;
const PASSES_IF_NOISY: usize = 12;

/// What is wrong with a run, the gravest first. The default is nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    crashes: bool,
    /// Whether it fails a check, and whether it differs from the engine: first by more than the wording
    /// of an error, and then at all.
    fails: [[bool; 2]; 2],
    ends_early: bool,
}

/// As [`undriven::play`], and for any scenario.
pub fn play(
    scenario: &Scenario,
    profiles: &Profiles,
    lacks: &Lacks,
    server: &mut dyn Target,
) -> Transcript {
    let Some(timed) = scenario.timed_step() else {
        return undriven::play(scenario, profiles, lacks, server);
    };
    let [before, after] = extremes(scenario);
    let before = undriven::play(&before, profiles, lacks, server);
    if before.entries.len() <= timed {
        return before;
    }
    let after = undriven::play(&after, profiles, lacks, server);
    let blind = undriven::prepare(scenario, server, &mut profiles.clone());
    let leniencies =
        [true, false].map(|error_codes| Leniency { blind: blind.clone(), error_codes });
    let faults_of = |run: &Transcript| Faults {
        crashes: run.halt.as_ref().is_some_and(|halt| halt.is_crash()),
        fails: leniencies.each_ref().map(|leniency| fails(scenario, profiles, run, leniency)),
        ends_early: run.halt.is_some(),
    };
    let [first, second] = [&before, &after].map(|run| (faults_of(run), run.clone()));
    let mut worst = if second.0 > first.0 { second } else { first };

    let mut passes = if server.own_cycle().is_some() { PASSES_IF_UNDRIVEN } else { 1 };
    let (mut first_counts, mut pass, mut is_torn) = (Vec::new(), 0, false);
    while pass < passes && !is_torn && !worst.0.crashes {
        let mut counts = Vec::new();
        let tried = at_each_reading(scenario, server, |scenario, server| {
            let run = undriven::play(scenario, profiles, lacks, server);
            counts.push(server.readings());
            if run != before && run != after {
                // A server that is also wrong when no time passes still has this fault reported.
                let faults = faults_of(&run);
                let is_first = !is_torn && faults.fails[0] != [false; 2] && faults >= worst.0;
                is_torn |= is_first;
                if is_first || faults > worst.0 {
                    worst = (faults, run);
                }
            }
            if worst.0.crashes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if let Err(limit) = tried {
            worst.1.halt.get_or_insert(limit.into());
            break;
        }
        // One reading just after the reply is counted or not by chance, and shifts nothing.
        if first_counts.iter().zip(&counts).any(|(first, &now): (&u32, _)| first.abs_diff(now) > 1)
        {
            passes = PASSES_IF_NOISY;
        } else if pass == 0 {
            first_counts = counts;
        }
        pass += 1;
    }
    worst.1
}

/// Whether the run fails a check, and whether the engine cannot follow it even with defects corrected.
fn fails(
    scenario: &Scenario,
    profiles: &Profiles,
    run: &Transcript,
    leniency: &Leniency,
) -> [bool; 2] {
    let unmet = undriven::unmet(scenario, profiles, run, leniency);
    let misfit =
        |under: &Profiles| Misfit::of(&model::explain(scenario, under, run), run, leniency);
    let start = Fit { profiles: profiles.clone(), misfit: misfit(profiles) };
    let closest = explain::closest(start, Switches::Corrections, misfit);
    [!unmet.is_empty(), !closest.misfit.spots.is_empty()]
}
