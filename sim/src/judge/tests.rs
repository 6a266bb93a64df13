//! A false check or a wrong reply, planted at any step of a generated scenario, never passes.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttlsim_engine::{Bytes, Db, Event, Propagated, Reply};

use super::realtime::tests::Noisy;
use super::{realtime, *};
use crate::fuzz::generate::{Generator, Plan};
use crate::model::simulated::Simulated;
use crate::run::target::{BlindSpots, Observation};
use crate::scenario::Step;
use crate::scenario::action::{Action, Call};
use crate::scenario::checks::{Checks, Stream};
use crate::scenario::expect::Expect;

/// The test's servers have this command, which the engine does not model, and answer it as `ECHO`.
const UNMODELLED: &str = "PFCOUNT";

pub fn stand_in(action: &Action) -> Action {
    let mut action = action.clone();
    if let Action::Call(call) = &mut action
        && call.args[0].is(UNMODELLED)
    {
        call.args[0] = "ECHO".into();
    }
    action
}

/// Makes a reply wrong: a number by so much, and anything else altogether.
pub fn spoil(seen: &mut Observation, by: i64) {
    match &mut seen.reply {
        Some(Reply::Int(number)) => *number = number.wrapping_add(by),
        reply => *reply = Some(Reply::Status("wrong".into())),
    }
}

/// A server on a held clock, which answers the given step wrongly.
fn held(blind: BlindSpots, wrong_at: Option<usize>) -> impl Target {
    let [hides_events, hides_stream] = [&blind.events, &blind.propagated].map(Option::is_some);
    let mut is_case = false;
    let mut server = Simulated::new(Profile::default()).hooked(move |engine, action| {
        let (step, mut seen) = (engine.steps_done(), engine.act(&stand_in(action))?);
        // A case starts with `ECHO`. The judge's probes do not, and are answered rightly.
        if step == 0 {
            is_case = stand_in(action).call().is_some_and(|call| call.args[0].is("ECHO"));
        }
        seen.events.retain(|_| !hides_events);
        seen.propagated.retain(|_| !hides_stream);
        if is_case && wrong_at == Some(step) {
            spoil(&mut seen, 1);
        }
        Ok(seen)
    });
    server.blind = blind;
    server
}

/// A short scenario that a sound server passes, perhaps with an unmodelled step and a snapshot.
fn sound_case(generator: &Generator, rng: &mut ChaCha8Rng) -> Case {
    let mut scenario = generator.generate(rng.random()).scenario;
    scenario.steps.truncate(rng.random_range(1..25));
    scenario.steps.retain(|step| step.saved.is_empty());
    scenario.steps.iter_mut().for_each(|step| step.save.clear());
    // A scenario with a command that is never answered does not pass.
    let mut entries =
        runner::run(&scenario, &mut Simulated::new(Profile::default())).entries.into_iter();
    scenario.steps.retain(|step| {
        entries.next().is_none_or(|it| it.seen.reply.is_some()) || step.action.call().is_none()
    });
    let call = |args: [&str; 2]| {
        let (node, client) = Default::default();
        Step::from(Action::Call(Call {
            node,
            client,
            args: args.map(Bytes::from).into(),
            takes: None,
        }))
    };
    scenario.steps.insert(0, call(["ECHO", "start"]));
    let mut modelled = scenario.steps.len();
    let is_plain = |step: &Step| !matches!(step.action, Action::Change(..)) && !step.may_block();
    if rng.random() && scenario.steps.iter().all(is_plain) {
        modelled = rng.random_range(0..=modelled);
        scenario.steps.insert(modelled, call([UNMODELLED, "h"]));
    }
    let (truth, has_snapshot) =
        (runner::run(&scenario, &mut held(BlindSpots::default(), None)), rng.random::<bool>());
    for (at, (step, entry)) in scenario.steps.iter_mut().zip(&truth.entries).enumerate() {
        // Past the model, only a check or a snapshot can know a reply.
        if at == 0 || (at >= modelled && !has_snapshot) || rng.random_ratio(1, 4) {
            let reply = entry.seen.reply.as_ref().map(Expect::exact);
            step.checks = reply.is_some().then(|| Box::new(Checks { reply, ..Checks::default() }));
        }
    }
    let snapshot = Snapshot::of(&scenario, &truth, Profile::default());
    let stored = has_snapshot.then(|| Stored { path: "a.snap".into(), label: None, snapshot });
    Case { scenario, snapshots: stored.into_iter().collect(), ..Case::default() }
}

/// The case with one check made false, at this step.
fn with_false_check(case: &Case, step: usize, rng: &mut ChaCha8Rng) -> Case {
    let mut seen = runner::run(&case.scenario, &mut held(BlindSpots::default(), None))
        .entries
        .remove(step)
        .seen;
    let (mut case, bogus) = (case.clone(), Bytes::from("bogus"));
    let checks = case.scenario.steps[step].checks.get_or_insert_default();
    match rng.random_range(0..4) {
        0 => checks.events = Some(vec![Event { name: bogus.clone(), key: bogus, db: Db(0) }]),
        1 => {
            let commands = vec![Propagated { db: Db(0), args: vec![bogus] }];
            checks.propagates = Some(Stream { commands, pins_databases: false });
        }
        _ => {
            spoil(&mut seen, -1);
            checks.reply = seen.reply.as_ref().map(Expect::exact);
        }
    }
    case
}

/// Runs the property over seeds. `verdict` judges a case on a server that is wrong at the given
/// step, if any, and whose blind spots come from the seed. Gives how many sound cases passed.
fn never_passes(
    plan: Plan,
    seeds: u64,
    verdict: impl Fn(&Case, Option<usize>, u64) -> Verdict,
) -> u64 {
    let (generator, mut passed) = (Generator::new(plan), 0);
    for seed in 0..seeds {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let case = sound_case(&generator, rng);
        let sound = verdict(&case, None, seed);
        let text = || crate::scenario::write::scenario(&case.scenario);
        assert_eq!(sound.failures, [], "seed {seed}:\n{}", text());
        passed += u64::from(sound.passed());

        let step = rng.random_range(0..case.scenario.steps.len());
        let checked = verdict(&with_false_check(&case, step, rng), None, seed);
        assert!(!checked.passed(), "seed {seed}: a false check at step {step} passes");
        if case.scenario.steps[step].action.call().is_some() {
            let answered = verdict(&case, Some(step), seed);
            assert!(!answered.passed(), "seed {seed}: a wrong reply at step {step} passes");
        }
    }
    passed
}

#[test]
fn nothing_planted_passes_on_a_held_clock() {
    let verdict = |case: &Case, wrong_at: Option<usize>, seed: u64| {
        let unseen = |bit: u64| (seed & bit > 0).then(|| "unseen".to_owned());
        let blind = BlindSpots { events: unseen(1), propagated: unseen(2) };
        let verdict = Judge::default().on_server(case, &mut held(blind, wrong_at));
        assert!(
            wrong_at.is_none() || !verdict.failures.is_empty(),
            "{}\nwrong at {wrong_at:?}",
            crate::scenario::write::scenario(&case.scenario)
        );
        verdict
    };
    assert_eq!(never_passes(Plan::new(Profile::default()), 600, verdict), 600);
}

#[test]
fn nothing_planted_passes_on_real_time() {
    let permits = |args: &[Bytes]| !args[0].is("RANDOMKEY") && !args[0].is("SCAN");
    let plan = Plan { real_time: Some(permits), ..Plan::new(Profile::default()) };
    let passed = never_passes(plan, 300, |case, wrong_at, seed| {
        let mut server = Noisy::new(seed);
        (server.sees_events, server.wrong_at) = (seed % 2 == 0, wrong_at);
        realtime::judge(&Judge::default(), case, &mut server)
    });
    assert!(passed > 150, "only {passed} sound cases pass, so most plantings prove nothing");
}

#[test]
fn on_the_engine_a_false_check_fails_unless_the_model_stopped_before_it() {
    let generator = Generator::new(Plan::new(Profile::default()));
    for seed in 0..300 {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let case = sound_case(&generator, rng);
        let step = rng.random_range(0..case.scenario.steps.len());
        let verdict = Judge::default().on_engine(&with_false_check(&case, step, rng), None, &[]);
        let was_reached = step < verdict.transcript.entries.len();
        assert!(!verdict.passed() && verdict.skipped.is_none() == was_reached, "seed {seed}");
    }
}
