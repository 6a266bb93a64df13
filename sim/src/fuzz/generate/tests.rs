use std::collections::BTreeSet;

use ttlsim_engine::commands;

use super::*;
use crate::fuzz::Coverage;
use crate::fuzz::shrink::Shrinker;
use crate::scenario::action::{Action, Change};
use crate::scenario::{Setup, read, write};

fn generate(plan: Plan, scenarios: u64) -> Vec<Generated> {
    let generator = Generator::new(plan);
    (0..scenarios).map(|seed| generator.generate(seed)).collect()
}

fn coverage(all: &[Generated]) -> Coverage {
    let mut coverage = Coverage::default();
    all.iter().for_each(|one| coverage.add(&one.scenario.steps, &one.met));
    coverage
}

#[test]
fn every_command_and_step_is_generated() {
    let mut missing: BTreeSet<_> = commands::all().iter().map(|command| command.name).collect();
    missing.extend(Change::ALL.map(Change::key).into_iter().chain(["advance", "jump", "follow"]));
    for profile in ["redis-8.8", "valkey-9.1"] {
        let plan = Plan { clusters: Clusters::Always, ..Plan::new(profile.parse().unwrap()) };
        let coverage = coverage(&generate(plan, 120));
        missing.retain(|name| !coverage.by_name.contains_key(name));
    }
    assert_eq!(missing, BTreeSet::new());
}

#[test]
fn the_default_mix_is_about_deadlines() {
    let all = generate(Plan::new(Profile::default()), 300);
    let coverage = coverage(&all);
    assert!(coverage.clock_steps * 10 >= coverage.steps, "{coverage:?}");
    let ticking =
        all.iter().filter(|one| one.scenario.setup.active_expiry == ActiveExpiry::Complete);
    assert!((45..=75).contains(&ticking.count()));
    for name in ["GET", "SET", "EXPIRE", "TTL", "RENAME", "WATCH", "HGET", "HEXPIRE", "advance"] {
        let met = coverage.by_name[name];
        assert!(met.live > 0 && met.due > 0 && met.dead > 0, "{name}: {met:?}");
    }
    let withdrawn: Vec<_> = all.iter().flat_map(|one| &one.withdrawn).collect();
    assert!(withdrawn.len() as u64 * 2000 < coverage.steps, "{withdrawn:?}");
}

#[test]
fn a_scenario_depends_on_its_seed_alone_and_reads_back_from_yaml() {
    let plan = Plan { clusters: Clusters::Always, ..Plan::new(Profile::default()) };
    let again = Generator::new(plan.clone());
    for (seed, one) in generate(plan, 30).into_iter().enumerate().rev() {
        assert_eq!(again.generate(seed as u64).scenario, one.scenario);
        let read = read::scenarios(write::scenario(&one.scenario).as_bytes()).unwrap().remove(0);
        assert_eq!(read.setup, one.scenario.setup);
        assert!(
            read.steps.iter().map(|step| &step.action).eq(one
                .scenario
                .steps
                .iter()
                .map(|step| &step.action))
        );
    }
}

#[test]
fn a_peer_is_sent_only_commands_that_it_has() {
    let peer: Profile = "redis-6.2".parse().unwrap();
    let coverage =
        coverage(&generate(Plan { peer: Some(peer), ..Plan::new(Profile::default()) }, 40));
    let sent = coverage.by_name.keys().filter_map(|name| commands::find(name.as_bytes()));
    assert_eq!(Vec::from_iter(sent.filter(|command| !command.exists_in(peer))).len(), 0);
}

#[test]
fn on_real_time_there_are_only_permitted_commands_and_short_waits() {
    let permits = |args: &[Bytes]| !args[0].is("FLUSHALL") && !args[0].is("PEXPIRE");
    for one in generate(Plan { real_time: Some(permits), ..Plan::new(Profile::default()) }, 200) {
        assert!(one.scenario.total_wait().as_millis() < 1000);
        for step in &one.scenario.steps {
            match &step.action {
                Action::Call(call) => {
                    assert!(permits(&call.args) && !limits::repeats_a_name(&call.args))
                }
                action => assert!(matches!(action, Action::Advance(_)), "{action}"),
            }
        }
    }
}

#[test]
fn shrinking_removes_steps_options_and_the_time_before_a_deadline() {
    let long = "clock: 1700000000123\nprotocol: 3\nsteps: [advance: 5h, SADD c 1 2, \
                {cmd: set c 10 NX PXAT 1700018000500, client: other}, MULTI, DEL c, jump: 7ms, \
                SETEX b 77 w, EXEC, set c 10 NX PXAT 1700018000500, advance: 300ms, TTL b, \
                advance: 290ms, GET c, PING]";
    let scenario = read::scenarios(long.as_bytes()).unwrap().remove(0);
    let plan = Plan::new(Profile::default());
    let get_meets_a_dead_key = |scenario: &Scenario| {
        let mut guide = Guide::new(plan.profile, scenario).unwrap();
        let is_get = |action: &Action| action.call().is_some_and(|call| call.args[0].is("GET"));
        Some(
            scenario
                .steps
                .iter()
                .any(|step| guide.step(step).unwrap().key == Life::Dead && is_get(&step.action)),
        )
    };
    let lazy = Scenario {
        setup: Setup { active_expiry: ActiveExpiry::Off, ..scenario.setup.clone() },
        ..scenario
    };
    let small = Shrinker::new(&plan, lazy).minimise(get_meets_a_dead_key);
    assert_eq!(
        write::scenario(&small),
        "active_expiry: off\nsteps:\n  - SET a v PXAT 1700000000100\n  - advance: 1s\n  - GET a\n"
    );
}
