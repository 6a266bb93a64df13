//! One server's run of a scenario, and what two servers may do differently without differing.

use ttlsim_engine::Profile;

use super::symptom::Symptom;
use crate::judge::compare::{Difference, Spot, Value};
use crate::judge::lacks::Lacks;
use crate::judge::undriven;
use crate::model::{self, Profiles};
use crate::run::runner;
use crate::run::target::{Aspect, BlindSpots, Target};
use crate::run::transcript::Transcript;
use crate::scenario::{ActiveExpiry, Scenario};

pub struct Side {
    /// It ends where the server lacks something.
    pub run: Transcript,
    /// How the engine is to follow the run.
    pub profiles: Profiles,
    pub blind: BlindSpots,
}

impl Side {
    /// `predicted` is the engine's run under the profile.
    pub fn play(
        scenario: &Scenario,
        profile: Profile,
        predicted: &Transcript,
        lacks: &Lacks,
        server: &mut dyn Target,
    ) -> Self {
        let mut profiles = profile.into();
        let blind = undriven::prepare(scenario, server, &mut profiles);
        let mut run = undriven::play(scenario, &profiles, lacks, server);
        lacks.cut(scenario, profile, predicted, &mut run, &mut |probe| runner::run(probe, server));
        Self { run, profiles, blind }
    }

    /// Makes the first side's step like the second's wherever only chance or the moment of reclaiming
    /// sets them apart: the engine allows each side what it did, and expects the same of both profiles.
    pub fn reconcile(scenario: &Scenario, sides: &mut [Self; 2], blind: &BlindSpots) {
        let mut idle = scenario.clone();
        // Without a cycle of its own, a server's ticks are part of its behaviour.
        if sides.iter().any(|side| side.profiles.cycle != model::undriven::Cycle::Driven) {
            idle.setup.active_expiry = ActiveExpiry::Off;
        }
        let due = sides.each_ref().map(|it| model::predict(&idle, &it.profiles).transcript);
        let allowed =
            sides.each_ref().map(|it| model::explain(scenario, &it.profiles, &it.run).transcript);
        let runs = due.iter().chain(&allowed).chain(sides.iter().map(|side| &side.run));
        let steps = runs.map(|run| run.entries.len()).min().unwrap_or_default();
        let aspects = Aspect::ALL.into_iter().filter(|&aspect| blind.reason(aspect).is_none());
        for spot in aspects.flat_map(|aspect| (0..steps).map(move |step| Spot { step, aspect })) {
            let mean_the_same = |a: &Transcript, b: &Transcript| {
                let [expected, actual] =
                    [a, b].map(|run| Value::of(&run.entries[spot.step].seen, spot.aspect));
                let symptoms = Symptom::all_of(scenario, &Difference { spot, expected, actual });
                symptoms.iter().all(|one| one.is_cosmetic)
            };
            let [first, second] = &mut *sides;
            let are_equal = |runs: &[Transcript; 2]| {
                let [a, b] =
                    runs.each_ref().map(|run| Value::of(&run.entries[spot.step].seen, spot.aspect));
                a == b
            };
            // A hash of dead fields can also decide which of two errors a command gets.
            let is_by_moment = are_equal(&due) && !are_equal(&allowed);
            if (is_by_moment || !mean_the_same(&first.run, &second.run))
                && mean_the_same(&due[0], &due[1])
                && mean_the_same(&allowed[0], &first.run)
                && mean_the_same(&allowed[1], &second.run)
            {
                let seen = &mut first.run.entries[spot.step].seen;
                let like = &second.run.entries[spot.step].seen;
                match spot.aspect {
                    Aspect::Reply => seen.reply.clone_from(&like.reply),
                    Aspect::Pushes => seen.pushes.clone_from(&like.pushes),
                    Aspect::Events => seen.events.clone_from(&like.events),
                    Aspect::Propagated => seen.propagated.clone_from(&like.propagated),
                }
            }
        }
    }
}
