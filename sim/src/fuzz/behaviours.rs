//! Which rows of the engine's table of behaviours account for a difference.

use ttlsim_engine::{Behaviour, Profile};

use super::oracle::{Comparer, Harness, Mismatch, Oracle};
use crate::judge::explain::{self, Fit, Misfit, Switches};
use crate::model::Profiles;
use crate::scenario::Scenario;

/// The mismatch at this one's step when the engine stands in for the servers, the target under
/// this profile.
fn modelled(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    like: &Mismatch,
) -> Option<Mismatch> {
    let comparison = Harness::modelled(oracle, profile).compare(scenario).ok()?;
    comparison.mismatches.into_iter().find(|found| found.step == like.step)
}

/// Whether the engine, standing in for the servers, gives the very same mismatch.
pub fn is_reproduced(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    mismatch: &Mismatch,
) -> bool {
    modelled(oracle, profile, scenario, mismatch)
        .is_some_and(|found| found.sides() == mismatch.sides())
}

/// The rows that decide the mismatch. There are none unless the engine can reproduce it.
pub fn deciding(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    mismatch: &Mismatch,
) -> Vec<Behaviour> {
    // A misfit with the mismatch's spot, or with none.
    let misfit = |misses: bool| Misfit {
        spots: Vec::from_iter(misses.then(|| mismatch.spot())),
        steps: scenario.steps.len(),
        ..Misfit::default()
    };
    let unreproduced =
        |under: &Profiles| misfit(!is_reproduced(oracle, under.default, scenario, mismatch));
    let all = Behaviour::ALL.iter().copied();
    let suspects: Vec<_> = match oracle {
        Oracle::Engine(expected) => {
            let start = Fit { profiles: expected.into(), misfit: misfit(true) };
            let fitted = explain::closest(start, Switches::Current, unreproduced).profiles.default;
            return all.filter(|&one| fitted.has(one) != expected.has(one)).collect();
        }
        _ if !is_reproduced(oracle, profile, scenario, mismatch) => return Vec::new(),
        Oracle::Peer(peer) => all.filter(|&one| profile.has(one) != peer.has(one)).collect(),
        Oracle::Law(_) => {
            // One choice breaks a law as a defect does.
            let breaks =
                |one: Behaviour| one.is_defect() || one == Behaviour::RelativeTimeoutsPropagate;
            all.filter(|&one| breaks(one) && profile.has(one)).collect()
        }
    };
    let deciding: Vec<_> = explain::deciding(&profile.into(), suspects, unreproduced)
        .filter_map(|(one, misfit)| misfit.contains(mismatch.spot()).then_some(one))
        .collect();
    // One behaviour that removes the mismatch is a better name than several that only change it.
    let cures =
        |&one: &Behaviour| modelled(oracle, profile.toggled(one), scenario, mismatch).is_none();
    deciding.iter().copied().find(cures).map_or(deciding.clone(), |cure| vec![cure])
}
