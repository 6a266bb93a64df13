//! After any generated history, a caught-up replica and a restarted node equal the primary, apart
//! from the defects that the profile lists.
//!
//! The stores are compared directly, so this does not rest on the fuzzer's laws or on any command.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use ttlsim_engine::{Behaviour, Bytes, Db, Node, Profile, UnixMs, Value};
use ttlsim_sim::fuzz::Law;
use ttlsim_sim::fuzz::generate::{Generator, Plan};
use ttlsim_sim::fuzz::shrink::Scenarios;
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::target::Target;
use ttlsim_sim::scenario::action::{Action, Change, NodeId};
use ttlsim_sim::scenario::{Persistence, Scenario, write};

const REPLICA: NodeId = NodeId(1);

/// `PROPTEST_CASES` asks for more.
const HISTORIES_PER_PROFILE: u32 = 12;

#[derive(Debug, PartialEq)]
enum Content {
    Whole(Value),
    Fields(BTreeMap<Bytes, (Bytes, Option<UnixMs>)>),
}

type Store = BTreeMap<(Db, Bytes), (Content, Option<UnixMs>)>;

/// The keys and fields that are alive, with their deadlines.
fn live(node: &Node, now: UnixMs) -> Store {
    let is_live = |deadline: Option<UnixMs>| deadline.is_none_or(|deadline| deadline >= now);
    let mut store = Store::new();
    for entry in node.entries().filter(|entry| is_live(entry.deadline)) {
        let content = match entry.value {
            Value::Hash(hash) => {
                let fields = hash.iter().filter(|(_, field)| is_live(field.deadline));
                Content::Fields(
                    fields
                        .map(|(name, field)| (name.clone(), (field.value.clone(), field.deadline)))
                        .collect(),
                )
            }
            other => Content::Whole(other.clone()),
        };
        if content != Content::Fields(BTreeMap::new()) {
            store.insert((entry.db, entry.key.clone()), (content, entry.deadline));
        }
    }
    store
}

/// Plays the history, and compares the replica with the primary whenever it is caught up, and a
/// restarted primary with what it was.
fn first_disagreement(history: &Scenario, profile: Profile) -> Option<String> {
    let mut cluster = Simulated::new(profile);
    cluster.begin(history).unwrap();
    let mut before_restart = None;
    for (number, step) in history.steps.iter().enumerate() {
        if let Action::Change(end @ (Change::Stop | Change::Crash), NodeId::PRIMARY) = step.action {
            let is_kept = end == Change::Stop || history.setup.persistence == Persistence::Aof;
            before_restart = is_kept.then(|| cluster.node(NodeId::PRIMARY).clone());
        }
        cluster.act(&step.action).unwrap();
        let is_caught_up =
            cluster.topology().find(REPLICA).is_ok_and(|state| state.running && !state.held);
        let (original, copy) = match (&step.action, &before_restart) {
            (Action::Change(Change::Start, NodeId::PRIMARY), Some(before)) => {
                (before, cluster.node(NodeId::PRIMARY))
            }
            _ if is_caught_up => (cluster.node(NodeId::PRIMARY), cluster.node(REPLICA)),
            _ => continue,
        };
        let now = cluster.topology().node(NodeId::PRIMARY).clock;
        let (original, copy) = (live(original, now), live(copy, now));
        if original != copy {
            return Some(format!("after step {}:\n{original:?}\n{copy:?}", number + 1));
        }
    }
    None
}

/// A history on which the profile, with every defect that it lists corrected, breaks the law.
fn counterexample(
    profile: Profile,
    seed: u64,
    law: Law,
    persistence: Persistence,
) -> Option<String> {
    let defects = Behaviour::ALL.iter().filter(|behaviour| behaviour.is_defect());
    let corrected = defects.fold(profile, |profile, &defect| profile.without(defect));
    // Redis 6.2 meant to propagate relative timeouts, but a late copy then has a later deadline.
    let corrected = corrected.without(Behaviour::RelativeTimeoutsPropagate);
    let generator = Generator::new(Plan { law: Some(law), ..Plan::new(corrected) });
    let histories = Scenarios(generator).prop_map(|mut history| {
        history.setup.persistence = persistence;
        history
    });
    let mut config = Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 5000,
        ..Config::default()
    };
    if std::env::var_os("PROPTEST_CASES").is_none() {
        config.cases = HISTORIES_PER_PROFILE;
    }
    let outcome = TestRunner::new(config).run(&histories, |history| {
        first_disagreement(&history, corrected)
            .map_or(Ok(()), |difference| Err(TestCaseError::fail(difference)))
    });
    Some(match outcome.err()? {
        TestError::Fail(difference, history) => {
            format!("under {profile}, {difference}\n{}", write::scenario(&history))
        }
        TestError::Abort(why) => why.to_string(),
    })
}

fn holds_for_every_current_profile(law: Law, persistence: Persistence) {
    let current = Profile::all().filter(|profile| !profile.is_historic()).zip(0..);
    let failures: Vec<_> = current
        .filter_map(|(profile, seed)| counterexample(profile, seed, law, persistence))
        .collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_caught_up_replica_equals_the_primary() {
    holds_for_every_current_profile(Law::Replica, Persistence::Rdb);
}

#[test]
fn a_node_restarted_from_its_aof_equals_what_it_was() {
    holds_for_every_current_profile(Law::Restart, Persistence::Aof);
}

#[test]
fn a_node_restarted_from_its_rdb_equals_what_it_was() {
    holds_for_every_current_profile(Law::Restart, Persistence::Rdb);
}

#[test]
fn the_comparison_sees_a_replica_that_differs() {
    let yaml = "replicas: 1\nsteps: [SET a v PX 100, {cmd: CONFIG SET replica-read-only no, node: replica}, \
                {cmd: PEXPIRE a 101, node: replica}]";
    let history = ttlsim_sim::scenario::read::scenarios(yaml.as_bytes()).unwrap().remove(0);
    let difference = first_disagreement(&history, Profile::default());
    assert!(difference.is_some_and(|text| text.starts_with("after step 3")));
}
