//! The sampled background cycle.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ttlsim_engine::{
    Behaviour, Bytes, ClientId, Db, Effects, Event, Node, Profile, Protocol, Reply, Span, UnixMs,
    Witness,
};

const RELEASES: [&str; 4] = ["redis-6.2", "redis-7.2", "redis-8.8", "valkey-9.1"];

struct Harness {
    node: Node,
    client: ClientId,
    now: UnixMs,
}

impl Harness {
    fn new(profile: Profile) -> Self {
        let mut node = Node::new(profile, 7);
        Self { client: node.connect(Protocol::Resp2), node, now: UnixMs(1_700_000_000_000) }
    }

    fn call(&mut self, line: &str) -> Reply {
        let args: Vec<Bytes> = line.split(' ').map(Bytes::from).collect();
        self.node.execute(self.now, self.client, &args, &mut Effects::default())
    }

    fn fill(&mut self, prefix: &str, count: usize, millis: i64) {
        for number in 0..count {
            assert_eq!(self.call(&format!("SET {prefix}{number} v PX {millis}")), Reply::ok());
        }
    }

    /// Lets a tenth of a second pass, and ticks.
    fn tick(&mut self) -> Effects {
        let mut effects = Effects::default();
        self.now += Span::millis(100);
        self.node.tick(self.now, &mut effects);
        effects
    }

    fn stored(&self) -> usize {
        self.node.key_counts(Db(0)).0
    }

    /// Dead keys after a tick, on average, with 100 writes a tick and 2,100 keys alive.
    fn steady_dead(mut self) -> usize {
        let dead = (0..160).map(|tick| {
            self.fill(&format!("{tick}:"), 100, 2150);
            self.tick();
            self.stored().saturating_sub(2100)
        });
        dead.skip(60).sum::<usize>() / 100
    }

    /// The ticks that it takes to find 50 dead keys among 4,000 others.
    fn lap(mut self) -> usize {
        self.fill("live", 4000, 1_000_000);
        self.fill("dead", 50, 1);
        let mut ticks = 0;
        while self.stored() > 4000 && ticks < 5000 {
            self.tick();
            ticks += 1;
        }
        ticks
    }
}

fn profile(name: &str) -> Profile {
    name.parse().unwrap()
}

fn documented() -> Profile {
    Profile::default().toggled(Behaviour::CyclePicksAtRandom)
}

#[test]
fn a_cursor_leaves_fewer_dead_keys_than_random_picks() {
    let dead = |profile| Harness::new(profile).steady_dead();
    let (random, cursor) = (dead(documented()), dead(Profile::default()));
    assert!(random > 2 * cursor, "{random} {cursor}");
    // Real servers leave about 19% of the living keys, less half a tick's deaths.
    assert!((310..390).contains(&cursor), "{cursor}");
    assert!(dead(profile("valkey-9.1")) < cursor);
}

#[test]
fn effort_leaves_fewer_dead_keys() {
    let mut rig = Harness::new(Profile::default());
    rig.node.configure("active-expire-effort", "10").unwrap();
    let dead = rig.steady_dead();
    assert!(dead < Harness::new(Profile::default()).steady_dead() / 4, "{dead}");
}

#[test]
fn rare_dead_keys_wait_for_one_lap_of_twenty_keys_a_tick() {
    for release in RELEASES {
        let ticks = Harness::new(profile(release)).lap();
        assert!((150..=203).contains(&ticks), "{release}: {ticks}");
    }
    assert!(Harness::new(documented()).lap() > 400);
}

#[test]
fn newer_releases_stop_at_the_end_of_the_table() {
    let left = |release| {
        let mut rig = Harness::new(profile(release));
        rig.fill("k", 1000, 2550);
        (0..26).for_each(|_| _ = rig.tick());
        rig.stored()
    };
    // By then the cursor is half way round.
    assert!((450..600).contains(&left("redis-8.8")), "{}", left("redis-8.8"));
    // Others go on until the table is under 1% full.
    assert!(left("redis-7.2") <= 10 && left("redis-6.2") <= 10);
}

#[test]
fn a_table_that_was_emptied_shrinks_and_is_walked_again() {
    for release in RELEASES {
        let mut rig = Harness::new(profile(release));
        rig.fill("burst", 5000, 1);
        rig.fill("late", 3, 450);
        (0..6).for_each(|_| _ = rig.tick());
        assert_eq!(rig.stored(), 0, "{release}");
    }
}

#[test]
fn a_witness_is_followed_only_to_keys_that_are_due() {
    let mut rig = Harness::new(Profile::default());
    rig.fill("dead", 3, 1);
    rig.fill("live", 1, 1000);
    let expired = |key: &str| Event { name: "expired".into(), key: key.into(), db: Db(0) };
    rig.node.witness(Some(Witness {
        events: ["dead1", "live0"].map(expired).into(),
        ..Witness::default()
    }));
    let effects = rig.tick();
    assert_eq!((effects.events, effects.nondeterministic), (vec![expired("dead1")], true));

    rig.node.witness(None);
    rig.tick();
    assert_eq!(rig.stored(), 1);
    assert!(!rig.tick().nondeterministic);
}

/// A command over a few keys, or a tick.
fn step() -> impl Strategy<Value = Option<String>> {
    let command = (0..14, 0..40, 0..40, 1..600).prop_map(|(kind, a, b, millis)| match kind {
        0..=4 => format!("SET k{a} v PX {millis}"),
        5 => format!("SET k{a} v"),
        6 => format!("PEXPIRE k{a} {millis}"),
        7 => format!("PERSIST k{a}"),
        8 => format!("DEL k{a} k{b}"),
        9 => format!("RENAME k{a} k{b}"),
        10 => format!("MOVE k{a} {}", b % 2),
        11 => format!("SELECT {}", b % 2),
        12 => "SWAPDB 0 1".to_owned(),
        _ => if a == 0 { "FLUSHDB" } else { "RANDOMKEY" }.to_owned(),
    });
    proptest::option::weighted(0.9, command)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn ticks_spare_the_living_and_in_the_end_find_all_the_dead(
        release in proptest::sample::select(&RELEASES[..]),
        steps in proptest::collection::vec(step(), 0..300),
    ) {
        let mut rig = Harness::new(profile(release));
        let ending = std::iter::repeat_n(None, 12);
        for step in steps.into_iter().chain(ending) {
            if let Some(command) = step {
                rig.call(&command);
                continue;
            }
            let then = rig.now + Span::millis(100);
            let living = |node: &Node| {
                node.entries().filter(|entry| entry.deadline.is_none_or(|at| at > then)).count()
            };
            let before = living(&rig.node);
            rig.tick();
            prop_assert_eq!(living(&rig.node), before);
        }
        prop_assert_eq!(rig.node.next_deadline(), None);
    }
}
