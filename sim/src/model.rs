//! The engine as the standard that a real run is held to.
//!
//! A real server's run can depend on chance: `RANDOMKEY`, a sampled tick. The engine is then run a
//! second time following that run, taking each chance outcome over if it was allowed. So no verdict
//! depends on chance, and yet every later step is still compared.

pub mod hooked;
mod instant;
pub mod simulated;
pub mod undriven;

use ttlsim_engine::{Behaviour, Profile};

use self::simulated::{Background, Notes, Simulated};
use self::undriven::Cycle;
use crate::run::runner;
use crate::run::target::Target;
use crate::run::transcript::Transcript;
use crate::scenario::action::NodeId;
use crate::scenario::{Scenario, Step};

/// The profile of each node.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profiles {
    pub default: Profile,
    pub nodes: Vec<(NodeId, Profile)>,
    /// How a real run is [followed](follow). A prediction always has the scenario's ticks.
    pub cycle: Cycle,
    /// On real time, what depends on the moments of a server's ticks is left to a scenario's checks.
    pub on_real_time: bool,
}

impl From<Profile> for Profiles {
    fn from(default: Profile) -> Self {
        Self { default, ..Self::default() }
    }
}

impl Profiles {
    /// The nearest to what each of the scenario's nodes on this target says it is.
    pub fn claimed_by(target: &(impl Target + ?Sized), scenario: &Scenario) -> Self {
        let of = |id| target.profile(id);
        let default = of(NodeId::PRIMARY);
        let replicas = (1..=scenario.setup.replicas).map(|n| (NodeId(n), of(NodeId(n))));
        let nodes = replicas.filter(|&(_, profile)| profile != default).collect();
        Self { nodes, ..default.into() }
    }

    pub fn of(&self, id: NodeId) -> Profile {
        self.nodes.iter().find(|(node, _)| *node == id).map_or(self.default, |found| found.1)
    }

    /// These profiles with one defect corrected.
    pub fn without(&self, defect: Behaviour) -> Self {
        self.map(|profile| profile.without(defect))
    }

    pub fn toggled(&self, behaviour: Behaviour) -> Self {
        self.map(|profile| profile.toggled(behaviour))
    }

    fn map(&self, change: impl Fn(Profile) -> Profile) -> Self {
        let nodes = self.nodes.iter().map(|&(id, profile)| (id, change(profile)));
        Self { default: change(self.default), nodes: nodes.collect(), ..*self }
    }
}

/// A run on the engine.
#[derive(Clone, Debug)]
pub struct Modelled {
    pub transcript: Transcript,
    pub notes: Notes,
}

impl Modelled {
    /// The defects that the run met, each once.
    pub fn defects(&self) -> Vec<Behaviour> {
        let met = |behaviour: &Behaviour| self.notes.met.iter().any(|(_, met)| met == behaviour);
        Behaviour::ALL.iter().copied().filter(|one| one.is_defect() && met(one)).collect()
    }

    /// Whether a real run could differ from this one by chance alone.
    pub fn is_nondeterministic(&self) -> bool {
        self.notes.first_nondeterministic.is_some()
    }
}

fn play(scenario: &Scenario, mut deployment: Simulated) -> Modelled {
    let transcript = runner::run(scenario, &mut deployment);
    Modelled { transcript, notes: deployment.notes().clone() }
}

/// What the engine does, with chance decided by the scenario's seed.
pub fn predict(scenario: &Scenario, profiles: &Profiles) -> Modelled {
    play(scenario, Simulated::new(profiles.clone()))
}

/// The engine's run that comes closest to a real one: equal to it if it did nothing wrong.
pub fn explain(scenario: &Scenario, profiles: &Profiles, real: &Transcript) -> Modelled {
    follow(predict(scenario, profiles), scenario, profiles, real)
}

/// [`explain`], for a caller that already has the prediction.
pub fn follow(
    predicted: Modelled,
    scenario: &Scenario,
    profiles: &Profiles,
    real: &Transcript,
) -> Modelled {
    instant::closer(follow_chance(predicted, scenario, profiles, real), scenario, profiles, real)
}

/// [`follow`], with any command that takes time run wholly before its clock moves.
fn follow_chance(
    predicted: Modelled,
    scenario: &Scenario,
    profiles: &Profiles,
    real: &Transcript,
) -> Modelled {
    if profiles.cycle != Cycle::Driven {
        return undriven::follow(scenario, profiles, real);
    }
    if !predicted.is_nondeterministic() || predicted.transcript == *real {
        return predicted;
    }
    play(scenario, Simulated::new(profiles.clone()).following(real))
}

/// Where to cut a scenario that can go no further than `most` steps: at the last point where no client
/// is blocked, since what ends a wait may lie in the steps that are left out.
pub fn steps_before_waits(scenario: &Scenario, profile: Profile, most: usize) -> usize {
    let (mut engine, mut settled) = (Simulated::new(profile), 0);
    let steps = &scenario.steps[..most];
    if !steps.iter().any(Step::may_block) || engine.begin(scenario).is_err() {
        return most;
    }
    for (done, step) in (1..).zip(steps) {
        let was_settled = settled + 1 == done;
        match engine.act(&step.action) {
            Ok(_) if engine.has_blocked_client() => {}
            Ok(_) => settled = done,
            Err(_) => return if was_settled { most } else { settled },
        }
    }
    settled
}

/// Whether a reply would change with the moment at which dead keys and fields are reclaimed. `None`
/// if the engine does not model the whole scenario.
pub fn depends_on_reclaiming(scenario: &Scenario, profile: Profile) -> Option<bool> {
    let own = predict(scenario, &profile.into()).transcript;
    // A key in its last millisecond is not dead, so no cycle may take it.
    let strict = profile.without(Behaviour::TickReclaimsAtDeadline);
    let extremes = [Background::Idle, Background::Eager].map(|background| {
        runner::run(scenario, &mut Simulated::new(strict).with_background(background))
    });
    let same_replies = |other: &Transcript| {
        own.entries.iter().zip(&other.entries).all(|(a, b)| a.seen.reply == b.seen.reply)
    };
    let is_modelled = extremes.iter().chain([&own]).all(|run| run.halt.is_none());
    is_modelled.then(|| !extremes.iter().all(same_replies))
}

/// Removes the random choices from a real run, so that it can be stored or compared with another
/// real run: each step that the engine explains is replaced by what the engine does under the
/// scenario's seed.
pub fn settle(scenario: &Scenario, profiles: &Profiles, real: &mut Transcript) {
    let predicted = predict(scenario, profiles);
    if !predicted.is_nondeterministic() {
        return;
    }
    let explained = play(scenario, Simulated::new(profiles.clone()).following(real));
    let pairs = predicted.transcript.entries.into_iter().zip(explained.transcript.entries);
    let mut settled = real.entries.clone();
    for (entry, (predicted, explained)) in settled.iter_mut().zip(pairs) {
        if *entry == explained {
            *entry = predicted;
        } else if *entry == predicted {
            // This step differs from the engine's run that followed the server's random choices, so
            // it is wrong. It equals the run under the scenario's seed, so replacing the earlier
            // steps would hide that.
            return;
        }
    }
    real.entries = settled;
}
