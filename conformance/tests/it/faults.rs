//! The suite is judged by the faults that it catches.
//!
//! Faults are planted in the engine, one at a time, and some case must fail for each. Which faults
//! can change anything is learnt from generated scenarios as well as from the suite, so a command
//! that the suite never runs on a volatile key shows as a hole.

mod planted;

use std::collections::{BTreeMap, BTreeSet};

use ttlsim_engine::{Behaviour, Profile, commands};
use ttlsim_sim::fuzz::generate::{Clusters, Generator, Plan};
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::judge::fit;
use ttlsim_sim::judge::{Judge, check};
use ttlsim_sim::model;
use ttlsim_sim::run::runner;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::NodeId;
use ttlsim_sim::suite::{self, Case};

use self::planted::{Fault, Faulty};

const GENERATED_SCENARIOS: u64 = 300;

/// The write commands that name no key or remove those that they name, and so take no fault.
const NO_FAULT: [&str; 6] = ["DEL", "FLUSHALL", "FLUSHDB", "GETDEL", "SWAPDB", "UNLINK"];

/// The behaviours that no case can pin, and why.
const UNPINNED: &[(&str, &str)] = &[
    ("sort-sees-stale-range-error", "the engine shows it only in following a real server"),
    ("field-buckets-are-swept", "the engine shows it only in following a real server"),
    ("random-field-gives-up", "the engine shows it only in following a real server"),
    ("eviction-gives-up", "the engine shows it only in following a real server"),
    ("ttl-rounding-overflows", "the engine shows it only in following a real server"),
];

#[test]
fn every_fault_planted_in_redis_fails_the_suite() {
    assert_all_caught("redis-8.8".parse().unwrap(), |_, _| None);
}

#[test]
fn fitting_a_profile_excuses_no_planted_fault() {
    let profile = "redis-8.8".parse().unwrap();
    let fitted = |planted| {
        let target = || Faulty { planted, ..Faulty::default() };
        let answer =
            |probe: &'static fit::Probe| (probe, probe.put_to(&mut target().target(profile)));
        fit::fit(profile, &Vec::from_iter(fit::probes().iter().map(answer)))
    };
    let sound = fitted(None);
    let felt =
        Vec::from_iter(fit::probes().iter().map(|it| possible_faults(profile, &it.scenario)));
    assert_all_caught(profile, |_, planted| {
        // A fault that changes nothing in any probe leaves the fit as it is.
        Some(match planted.filter(|fault| felt.iter().any(|all| all.contains(fault))) {
            Some(_) => fitted(planted),
            None => sound,
        })
    });
}

#[test]
fn every_fault_planted_in_valkey_fails_the_suite() {
    assert_all_caught("valkey-9.1".parse().unwrap(), |_, _| None);
}

#[test]
fn every_behaviour_that_differs_between_releases_is_pinned() {
    let suite = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    // The suite is run on servers that people depend on, so it has nothing known to break one.
    let mut unpinned: Vec<_> =
        Behaviour::ALL.iter().copied().filter(|one| !one.is_fatal()).collect();
    unpinned.retain(|one| !UNPINNED.iter().any(|(name, _reason)| one.name() == *name));
    for profile in Profile::all().rev() {
        for case in cases_for(&suite, profile) {
            let run = |profile: Profile| model::predict(&case.scenario, &profile.into());
            let usual = run(profile);
            if usual.transcript.halt.is_none() {
                unpinned.retain(|&one| run(profile.toggled(one)).transcript == usual.transcript);
            }
        }
    }
    let names: Vec<_> = unpinned.iter().map(|behaviour| behaviour.name()).collect();
    assert!(names.is_empty(), "no case's transcript depends on {names:#?}");
}

#[test]
fn no_case_insists_on_a_defect() {
    let suite = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    for profile in Profile::all().filter(|profile| !profile.is_historic()) {
        let defects = Behaviour::ALL.iter().filter(|behaviour| behaviour.is_defect());
        let corrected = defects.fold(profile, |profile, &defect| profile.without(defect));
        for case in cases_for(&suite, profile) {
            let transcript = model::predict(&case.scenario, &corrected.into()).transcript;
            let unmet = check::unmet(&case.scenario, &transcript, &Leniency::default());
            assert_eq!(unmet, [], "{} fails a corrected {profile}", case.id());
        }
    }
}

/// `fitted` gives the profile to judge a server with that fault by, if not its own.
fn assert_all_caught(profile: Profile, fitted: impl Fn(Profile, Option<Fault>) -> Option<Profile>) {
    let suite = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    let mut exposed = BTreeMap::<Fault, Vec<&Case>>::new();
    for case in cases_for(&suite, profile).filter(|case| !depends_on_watch(&case.scenario)) {
        for fault in possible_faults(profile, &case.scenario) {
            exposed.entry(fault).or_default().push(case);
        }
    }
    let generator = Generator::new(Plan { clusters: Clusters::Never, ..Plan::new(profile) });
    for seed in 0..GENERATED_SCENARIOS {
        for fault in possible_faults(profile, &generator.generate(seed).scenario) {
            exposed.entry(fault).or_default();
        }
    }
    let writes = commands::all().iter().filter(|one| one.writes && one.exists_in(profile));
    let mut spared = BTreeSet::from_iter(writes.map(|command| command.name));
    spared.retain(|name| !exposed.keys().any(|fault| fault.command == *name));
    assert_eq!(spared, NO_FAULT.into(), "the write commands in which no fault was planted");

    let fails = |case, planted, server_profile| {
        let mut faulty = Faulty { planted, ..Faulty::default() };
        let judge = Judge { server_profile, ..Judge::default() };
        !judge.on_server(case, &mut faulty.target(profile)).failures.is_empty()
    };
    let sound = fitted(profile, None);
    let is_caught = |fault, cases: &[_]| {
        let faulty = fitted(profile, Some(fault));
        cases.iter().any(|&case| fails(case, Some(fault), faulty) && !fails(case, None, sound))
    };
    let missed = exposed.iter().filter(|(fault, cases)| !is_caught(**fault, cases));
    let missed: Vec<_> = missed.map(|(fault, _)| fault.to_string()).collect();
    assert!(missed.is_empty(), "the suite passes a {profile} in which\n{}", missed.join("\n"));
}

fn cases_for(suite: &[Case], profile: Profile) -> impl Iterator<Item = &Case> {
    let release_of = move |_: NodeId| profile.release();
    suite.iter().filter(move |case| Judge::default().exclusion(case, release_of).is_none())
}

fn possible_faults(profile: Profile, scenario: &Scenario) -> BTreeSet<Fault> {
    let mut sound = Faulty::default();
    runner::run(scenario, &mut sound.target(profile));
    sound.possible
}

/// Planting a fault writes to the key, which would abort such a case's transaction by itself.
fn depends_on_watch(scenario: &Scenario) -> bool {
    let mut calls = scenario.steps.iter().filter_map(|step| step.action.call());
    calls.any(|call| call.args[0].is("WATCH")) && calls.any(|call| call.args[0].is("EXEC"))
}
