//! The suite on the engine, posing as a server that reclaims dead keys at moments of its own.

use ttlsim_engine::{Behaviour, Profile, Release, Reply, Span};
use ttlsim_sim::judge::{Judge, Verdict};
use ttlsim_sim::model::simulated::{Background, Simulated};
use ttlsim_sim::run::target::{BlindSpots, Observation, Target, TargetError};
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::{Scenario, read};
use ttlsim_sim::suite::{self, Case};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    ReclaimsEarly,
    DoublesExpired,
    DropsExpired,
    UndercountsKeys,
    OvercountsKeys,
}

struct Server {
    engine: Simulated<'static>,
    /// The cycle takes each key that is due with this chance in four, before and after each step.
    zeal: u64,
    dice: u64,
    has_events: bool,
    fault: Option<Fault>,
}

impl Server {
    fn new(seed: u64, has_events: bool, fault: Option<Fault>) -> Self {
        let profile = Profile::default()
            .without(Behaviour::FieldSweepIsLate)
            .without(Behaviour::TickReclaimsAtDeadline);
        let engine = Simulated::new(profile).with_background(Background::Idle);
        Self { engine, zeal: seed % 5, dice: seed, has_events, fault }
    }

    fn cycle(&mut self, seen: &mut Observation) {
        for due in self.engine.reclaimable() {
            self.dice = self.dice.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            if self.dice >> 62 < self.zeal {
                self.engine.reclaim(&due, self.engine.topology().node(due.0).clock, seen);
            }
        }
    }

    fn act(&mut self, action: &Action) -> Result<Observation, TargetError> {
        let mut seen = Observation::default();
        self.cycle(&mut seen);
        let own = self.engine.act(action)?;
        seen.events.extend(own.events);
        seen.waits.extend(own.waits);
        (seen.reply, seen.pushes) = (own.reply, own.pushes);
        self.cycle(&mut seen);

        let counts = action.call().is_some_and(|call| call.args[0].is("DBSIZE"));
        let expired = seen.events.iter().position(|(_, event)| event.name.is("expired"));
        match (self.fault, expired, &mut seen.reply) {
            (Some(Fault::ReclaimsEarly), ..) => {
                let soon = self.engine.topology().node(NodeId::PRIMARY).clock + Span::millis(1);
                for event in Vec::from_iter(self.engine.node(NodeId::PRIMARY).reclaimable(soon)) {
                    self.engine.reclaim(&(NodeId::PRIMARY, event), soon, &mut seen);
                }
            }
            (Some(Fault::DoublesExpired), Some(at), _) => seen.events.push(seen.events[at].clone()),
            (Some(Fault::DropsExpired), Some(at), _) => drop(seen.events.remove(at)),
            (Some(Fault::UndercountsKeys), _, Some(Reply::Int(count))) if counts => *count = 0,
            (Some(Fault::OvercountsKeys), _, Some(Reply::Int(count))) if counts => *count = 4,
            _ => {}
        }
        seen.events.retain(|_| self.has_events);
        Ok(seen)
    }
}

impl Target for Server {
    fn release(&self, node: NodeId) -> Release {
        self.engine.release(node)
    }

    fn is_measured(&self) -> bool {
        false
    }

    fn own_cycle(&self) -> Option<BlindSpots> {
        let events = (!self.has_events).then(|| "none".to_owned());
        Some(BlindSpots { events, propagated: Some("none".to_owned()) })
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        self.engine.begin(scenario)
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        actions.iter().try_for_each(|action| self.act(action).map(|one| seen.push(one)))
    }
}

fn judge(yaml: &str, server: &mut Server) -> Verdict {
    let scenario = read::scenarios(yaml.as_bytes()).unwrap().remove(0);
    Judge::default().on_server(&Case { scenario, ..Case::default() }, server)
}

#[test]
fn a_sound_server_gets_the_same_verdicts_whenever_it_reclaims() {
    let mut cases = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    // This engine restarts from Redis's files, which a server with its own cycle is not held to.
    cases.retain(|case| !case.id().contains("restarts/"));
    for has_events in [true, false] {
        let skips = |seed| {
            let mut server = Server::new(seed, has_events, None);
            let skip = |case: &Case| {
                let verdict = Judge::default().on_server(case, &mut server);
                assert_eq!(verdict.failures, [], "{}, seed {seed}, events {has_events}", case.id());
                verdict.skipped
            };
            Vec::from_iter(cases.iter().map(skip))
        };
        let first = skips(0);
        assert!(first.iter().filter(|skip| skip.is_none()).count() > 400);
        assert!((1..5).all(|seed| skips(seed) == first));
    }
}

#[test]
fn an_expired_event_that_is_early_doubled_or_missing_fails() {
    let accessed = "steps: [SET k v PX 10, advance: 10ms, advance: 1ms, GET k]";
    let untouched = "steps: [SET k v PX 10, advance: 10ms, {advance: 1s, events: [expired k]}]";
    for (yaml, seed) in
        [accessed, untouched].into_iter().flat_map(|yaml| (0..50).map(move |seed| (yaml, seed)))
    {
        assert!(judge(yaml, &mut Server::new(seed, true, None)).passed(), "{yaml}, seed {seed}");
        for fault in [Fault::ReclaimsEarly, Fault::DoublesExpired, Fault::DropsExpired] {
            let verdict = judge(yaml, &mut Server::new(seed, true, Some(fault)));
            assert!(!verdict.failures.is_empty(), "{fault:?} in {yaml}, seed {seed}");
        }
    }
}

#[test]
fn a_count_may_include_dead_keys_and_nothing_else() {
    let yaml =
        "steps: [SET a v PX 1, SET b v PX 1, SET live v, advance: 1s, {cmd: DBSIZE, expect: 1}]";
    for seed in 0..50 {
        let verdict = |fault| judge(yaml, &mut Server::new(seed, seed % 2 == 0, fault));
        assert!(verdict(None).passed());
        assert!(!verdict(Some(Fault::UndercountsKeys)).failures.is_empty());
        assert!(!verdict(Some(Fault::OvercountsKeys)).failures.is_empty());
    }
}

#[test]
fn a_check_that_the_engine_does_not_meet_is_not_excused() {
    let yaml = "steps: [SET a v PX 1, advance: 1s, {cmd: DBSIZE, expect: 7}]";
    assert!(
        (0..5).all(|seed| !judge(yaml, &mut Server::new(seed, true, None)).failures.is_empty())
    );
}
