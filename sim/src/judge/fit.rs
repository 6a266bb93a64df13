//! The fitted profile of a server that is not exactly a measured release.
//!
//! Each behaviour that some current release has is settled by a short scenario, its probe. So the
//! server may act like any real release on each point, but it is then held to that choice in every
//! case. A behaviour that no probe settles is taken from the release that the server is most like.

use std::sync::LazyLock;

use ttlsim_engine::{Behaviour, Profile, Reply};

use super::compare::{Leniency, Spot};
use crate::model;
use crate::run::runner;
use crate::run::target::{Aspect, BlindSpots, Target};
use crate::run::transcript::Transcript;
use crate::scenario::{Scenario, read};

/// One behaviour can hide another, so the probes are read again once the others are settled.
const PASSES: usize = 3;

pub struct Probe {
    pub behaviour: Behaviour,
    pub scenario: Scenario,
}

/// What a server did in a probe.
pub struct Answer {
    /// The steps whose results can be trusted, which may be none.
    pub transcript: Transcript,
    pub blind: BlindSpots,
    /// Whether the background cycle ran only at the scenario's ticks.
    pub is_driven: bool,
}

pub fn probes() -> &'static [Probe] {
    static PROBES: LazyLock<Vec<Probe>> = LazyLock::new(|| {
        let scenarios =
            read::scenarios(include_bytes!("fit/probes.yaml")).expect("a test reads them");
        let probe = |scenario: Scenario| {
            let named = Behaviour::ALL.iter().find(|one| one.name() == scenario.name);
            Probe { behaviour: *named.expect("each is named for a behaviour"), scenario }
        };
        scenarios.into_iter().map(probe).collect()
    });
    &PROBES
}

/// The probes of the behaviours that these scenarios meet in some current release.
pub fn probes_for<'s>(scenarios: impl IntoIterator<Item = &'s Scenario>) -> Vec<&'static Probe> {
    // A few releases have every behaviour between them.
    let mut releases: Vec<Profile> = Vec::new();
    for profile in Profile::current().rev() {
        let is_new =
            |&one: &Behaviour| profile.has(one) && releases.iter().all(|other| !other.has(one));
        if Behaviour::ALL.iter().any(is_new) {
            releases.push(profile);
        }
    }
    let mut is_met = [false; Behaviour::ALL.len()];
    for scenario in scenarios {
        for profile in &releases {
            let met = model::predict(scenario, &profile.fitted().into()).notes.met;
            met.into_iter().for_each(|(_, behaviour)| is_met[behaviour as usize] = true);
        }
    }
    probes().iter().filter(|probe| is_met[probe.behaviour as usize]).collect()
}

/// The profile that explains the answers. `claimed` is that of the release which the server claims
/// to be, and decides only between releases that fit equally well.
pub fn fit(claimed: Profile, answers: &[(&Probe, Answer)]) -> Profile {
    let mut profile = claimed.fitted();
    for _ in 0..PASSES {
        let mut settled: Vec<(Behaviour, bool)> = Vec::new();
        for (probe, answer) in answers {
            if settled.iter().all(|one| one.0 != probe.behaviour)
                && let Some(is_present) = probe.read(profile, answer)
            {
                settled.push((probe.behaviour, is_present));
                profile = profile.with(probe.behaviour, is_present);
            }
        }
        let misses =
            |base: &Profile| settled.iter().filter(|&&(one, has)| base.has(one) != has).count();
        let base = Profile::current().rev().min_by_key(|base| (misses(base), *base != claimed));
        // A defect that crashes a server cannot be probed, so only the claim speaks for it.
        let fatal = Behaviour::ALL
            .iter()
            .filter(|one| one.is_fatal())
            .map(|&one| (one, claimed.has(one) && base == Some(claimed)));
        let known = settled.iter().copied().chain(fatal);
        profile =
            known.fold(base.unwrap_or(claimed).fitted(), |all, (one, has)| all.with(one, has));
    }
    profile
}

impl Probe {
    /// Runs the probe on a server whose clock is held.
    pub fn put_to(&self, server: &mut dyn Target) -> Answer {
        let transcript = runner::run(&self.scenario, server);
        Answer { transcript, blind: server.blind_spots(), is_driven: server.own_cycle().is_none() }
    }

    /// Whether the answer shows the behaviour or its absence, if it shows either.
    fn read(&self, profile: Profile, answer: &Answer) -> Option<bool> {
        let variants = [false, true].map(|has| profile.with(self.behaviour, has));
        let is_racy = |&variant: &Profile| {
            model::depends_on_reclaiming(&self.scenario, variant) != Some(false)
        };
        if !answer.is_driven && variants.iter().any(is_racy) {
            return None;
        }
        let mut real = answer.transcript.clone();
        let mut runs = variants
            .map(|variant| model::explain(&self.scenario, &variant.into(), &real).transcript);
        for run in runs.iter_mut().chain([&mut real]).filter(|_| !answer.is_driven) {
            for entry in &mut run.entries {
                entry.seen.events.retain(|(_, event)| !event.name.ends_with(b"expired"));
            }
        }
        let exact = Leniency::from(answer.blind.clone());
        let decisive: Vec<_> =
            exact.spots(&runs[0], &runs[1]).filter(|spot| spot.step < real.entries.len()).collect();
        // If the server refused a step of the set-up, it lacks what the probe is about.
        let is_error = |run: &Transcript, step: usize| {
            matches!(run.entries[step].seen.reply, Some(Reply::Error(_)))
        };
        if (0..decisive.first()?.step)
            .any(|step| is_error(&real, step) && !is_error(&runs[0], step))
        {
            return None;
        }
        // A server that is wrong in a way of its own does not have a release's defect.
        let is_own = |spot: &Spot| {
            let replies = [&runs[1], &real].map(|run| &run.entries[spot.step].seen.reply);
            matches!(replies, [Some(Reply::Int(a)), Some(Reply::Int(b))] if a != b)
        };
        if self.behaviour.is_defect() && decisive.iter().any(is_own) {
            return Some(false);
        }
        // A server that words errors in its own way still shows whether it refuses.
        let by_code = Leniency { error_codes: true, ..exact.clone() };
        // Nor does a reply of another type hide that the call was accepted.
        let by_refusal = || {
            let step = decisive
                .iter()
                .map(|spot| spot.step)
                .find(|&step| is_error(&runs[0], step) != is_error(&runs[1], step))?;
            Some(is_error(&real, step) == is_error(&runs[1], step))
        };
        let by_misses = [exact, by_code].iter().find_map(|leniency| {
            // Replies count first, since effects also vary with behaviours that are not settled yet.
            let misses = runs.each_ref().map(|run| {
                let missed = || leniency.spots(run, &real).filter(|spot| decisive.contains(spot));
                (missed().filter(|spot| spot.aspect == Aspect::Reply).count(), missed().count())
            });
            (misses[0] != misses[1]).then_some(misses[1] < misses[0])
        });
        by_misses.or_else(by_refusal)
    }
}

#[cfg(test)]
mod tests {
    use ttlsim_engine::commands;

    use super::*;

    /// The engine follows a server's sampling and its overflows, so these need no probe. Nor can
    /// one show the last.
    const UNPROBED: &[&str] = &[
        "random-field-gives-up",
        "field-buckets-are-swept",
        "eviction-gives-up",
        "ttl-rounding-overflows",
        "key-and-field-sweeps-race",
        "cycle-walks-in-order",
        "cycle-rests-after-lap",
        "table-shrinks-sooner",
        "wide-buckets",
        "sort-sees-stale-range-error",
    ];

    fn fit_of(server: Profile, claimed: Profile) -> Profile {
        let answer = |probe: &'static Probe| {
            let transcript = model::predict(&probe.scenario, &server.into()).transcript;
            (probe, Answer { transcript, blind: BlindSpots::default(), is_driven: true })
        };
        fit(claimed, &Vec::from_iter(probes().iter().map(answer)))
    }

    #[test]
    fn each_behaviour_of_a_current_release_has_a_probe_that_settles_it_both_ways() {
        let mut unsettled = Vec::new();
        for &behaviour in
            Behaviour::ALL.iter().filter(|one| !one.is_fatal() && !UNPROBED.contains(&one.name()))
        {
            let varies = behaviour.is_defect() || !Profile::current().all(|one| one.has(behaviour));
            let Some(holder) =
                Profile::current().rfind(|one| one.has(behaviour)).filter(|_| varies)
            else {
                continue;
            };
            let servers = [holder, holder.toggled(behaviour)].map(Profile::fitted);
            if servers
                .iter()
                .any(|&server| fit_of(server, holder).has(behaviour) != server.has(behaviour))
            {
                unsettled.push(behaviour.name());
            }
        }
        assert_eq!(unsettled, [""; 0], "add a scenario to probes.yaml");
    }

    #[test]
    fn a_release_under_a_false_name_is_fitted_to_itself() {
        for server in Profile::current() {
            for claimed in ["redis-6.2", "redis-8.8", "valkey-9.1"] {
                let fitted = fit_of(server, claimed.parse().unwrap());
                for Probe { scenario, behaviour } in probes() {
                    let [real, own] = [server, fitted]
                        .map(|one| model::predict(scenario, &one.into()).transcript);
                    // A fitted profile has the commands of every release.
                    let mut calls = scenario.steps.iter().filter_map(|step| step.action.call());
                    let is_lacking = calls.any(|call| {
                        commands::find(&call.args[0]).is_some_and(|one| !one.exists_in(server))
                    });
                    // A probe can meet a fatal defect, which only the claim speaks for.
                    assert!(
                        is_lacking || real.halt.is_some() || real == own,
                        "{server} as {claimed}: {behaviour} in {fitted:?}"
                    );
                }
            }
        }
    }
}
