//! Checks and verdicts, with the engine under one profile standing in for a server.

use ttlsim_engine::{Behaviour, Profile, Reply};
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::judge::{Judge, Verdict, check};
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::model::{self, Profiles};
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Observation, Target, TargetError};
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::{Scenario, read};
use ttlsim_sim::suite::Case;

fn scenario(file: &str) -> Scenario {
    read::scenarios(file.as_bytes()).unwrap().remove(0)
}

fn holds(file: &str) -> bool {
    let scenario = scenario(file);
    let transcript = model::predict(&scenario, &Profiles::default()).transcript;
    assert_eq!(transcript.halt, None);
    check::unmet(&scenario, &transcript, &Leniency::default()).is_empty()
}

/// After the setup, each step holds with the first ending and fails with each of the others.
#[track_caller]
fn only_the_first_holds(setup: &str, step: &str, endings: &[&str]) {
    for (index, ending) in endings.iter().enumerate() {
        assert_eq!(
            holds(&format!("steps: [{setup}, {{{step}: {ending}}}]")),
            index == 0,
            "{ending}"
        );
    }
}

#[test]
fn scalars_match_by_text_and_finer_forms_by_type() {
    only_the_first_holds("SET a 6", "cmd: GET a, expect", &["6", "7", "{int: 6}", "null", "[6]"]);
    only_the_first_holds("SET a 6", "cmd: INCR a, expect", &["'7'", "{text: 7}", "{error: '7'}"]);
    only_the_first_holds("PING", "cmd: GET a, expect", &["null", "''", "[]", "'null'", "(nil)"]);
    let ranges =
        ["{between: [9, 9]}", "{between: [10, 11]}", "{between: [0, 8]}", "{one_of: [8, 10]}"];
    only_the_first_holds("SET a 1 EX 9", "cmd: TTL a, expect", &ranges);
    let nils = ["{exactly: (nil)}", "{exactly: (nil array)}"];
    only_the_first_holds("PING", "cmd: GET a, expect", &nils);
    let errors = [
        "{error: ERR value is}",
        "{error: value is}",
        "ERR value is not an integer or out of range",
    ];
    only_the_first_holds("SET a x", "cmd: INCR a, expect", &errors);
}

#[test]
fn order_counts_only_where_redis_fixes_it() {
    only_the_first_holds("RPUSH l a b", "cmd: LRANGE l 0 -1, expect", &["[a, b]", "[b, a]", "[a]"]);
    only_the_first_holds("SADD s a b", "cmd: SMEMBERS s, expect", &["[b, a]", "[a, a]", "[b]"]);
    let loose = ["[{one_of: [a, b]}, {text: a}]", "[{text: a}, {text: a}]"];
    only_the_first_holds("SADD s a b", "cmd: SMEMBERS s, expect", &loose);
    let pairs = ["[g, 2, f, 1]", "[g, 1, f, 2]", "[1, f, 2, g]"];
    only_the_first_holds("HSET h f 1 g 2", "cmd: HGETALL h, expect", &pairs);
    let queued = "SADD s a b, RPUSH l a b, MULTI, SMEMBERS s, LRANGE l 0 -1";
    only_the_first_holds(queued, "cmd: EXEC, expect", &["[[b, a], [a, b]]", "[[a, b], [b, a]]"]);
}

#[test]
fn a_saved_value_can_be_expected() {
    let saved = "SET a 6, {cmd: GET a, save: old}, {cmd: INCR a, save: new}";
    let forms = ["{saved: new}", "{saved: old}", "[{saved: new}]"];
    only_the_first_holds(saved, "cmd: GET a, expect", &forms);
    only_the_first_holds(saved, "cmd: MGET a, expect", &["[{saved: new}]", "[{saved: old}]"]);
}

#[test]
fn parts_of_a_reply_are_saved_by_number_or_by_name() {
    let saved = "HSET h f 1 g 2, MULTI, HGETALL h, {cmd: EXEC, save: {one: [0, 1], two: [0, g]}}";
    only_the_first_holds(saved, "cmd: HGET h f, expect", &["{saved: one}", "{saved: two}"]);
    only_the_first_holds(saved, "cmd: HGET h g, expect", &["{saved: two}", "{saved: one}"]);
    let parts = ["{x: 0}", "{x: 1}", "{x: 2}", "{x: f}", "{x: [0, 0]}", "x"];
    only_the_first_holds("SET a 1", "cmd: MGET a b, save", &parts);
}

#[test]
fn one_field_is_checked_in_a_map_or_in_lines() {
    let fields = ["{field: [g, 2]}", "{field: [g, 1]}", "{field: [2, g]}", "{field: [x, null]}"];
    only_the_first_holds("HSET h f 1 g 2", "cmd: HGETALL h, expect", &fields);
    let info =
        r#"{cmd: [SET, a, "expired_keys_total:5\r\nexpired_keys:3\r\ndb0:keys=2,expires=1\r\n"]}"#;
    let lines = ["{field: [expired_keys, 3]}", "{field: [expired_keys, 5]}", "{field: [keys, 3]}"];
    only_the_first_holds(info, "cmd: GET a, expect", &lines);
    let parts =
        ["{field: [db0.expires, 1]}", "{field: [db0.keys, 1]}", "{field: [db1.expires, 1]}"];
    only_the_first_holds(info, "cmd: GET a, expect", &parts);
}

#[test]
fn a_command_of_the_servers_own_is_judged_by_its_checks_or_is_a_lack() {
    let file =
        "{extensions: expiremember, steps: [SADD s m, {cmd: EXPIREMEMBER s m 1, expect: 1}]}";
    let case = Case { scenario: scenario(file), ..Case::default() };
    let on_server = |answer: Option<i64>| {
        let mut server = Simulated::new(Profile::default()).hooked(move |engine, action| {
            let Some(call) = action.call().filter(|call| call.args[0].is("EXPIREMEMBER")) else {
                return engine.act(action);
            };
            let unknown = Reply::error(format!("ERR unknown command '{}'", call.args[0]));
            Ok(Observation {
                reply: Some(answer.map_or(unknown, Reply::Int)),
                ..Default::default()
            })
        });
        Judge::default().on_server(&case, &mut server)
    };
    assert!(on_server(Some(1)).passed());
    assert!(!on_server(Some(0)).failures.is_empty());
    assert_eq!(on_server(None).skipped.unwrap().to_string(), "the server lacks EXPIREMEMBER");
    let on_engine = Judge::default().on_engine(&case, None, &[]).skipped.unwrap().to_string();
    assert_eq!(on_engine, "the engine does not model EXPIREMEMBER, which no release has");
}

#[test]
fn effects_are_checked_whole() {
    let events =
        ["[set a, expire a]", "[expire a, set a]", "[set a]", "[]", "[set a 1, expire a 1]"];
    only_the_first_holds("PING", "cmd: SET a 1 EX 1, events", &events);
    let both = "SET a 1 PX 5, SET b 1 PX 9";
    only_the_first_holds(both, "advance: 1s, events", &["[expired b, expired a]", "[expired a]"]);
    only_the_first_holds(both, "advance: 1s, propagates", &["[del b, DEL a]", "[DEL a, DEL a]"]);
    let streams = ["[SELECT 2, SET a 1]", "[SELECT 0, SET a 1]", "[]"];
    only_the_first_holds("SELECT 2", "cmd: SET a 1, propagates", &streams);
}

#[test]
fn an_error_that_no_check_asked_for_fails() {
    assert!(!holds("steps: [SET a 1 EX 0, {cmd: GET a, expect: null}]"));
    assert!(!holds("steps: [{cmd: SET a 1 EX 0, events: []}]"));
    assert!(!holds("steps: [MULTI, SET a 1 EX 0, EXEC]"));
    assert!(holds("steps: [MULTI, SET a 1 EX 0, {cmd: EXEC, expect: [{error: ERR}]}]"));
    assert!(holds("{errors: allowed, steps: [SET a 1 EX 0]}"));
    assert!(!holds("steps: [{cmd: GET a, save: nothing}]"));
}

#[test]
fn ticks_fall_fifty_milliseconds_past_each_tenth() {
    assert!(holds(
        "steps: [SET a 1 PX 1, {advance: 49ms, events: []}, {advance: 1ms, events: [expired a]},
           SET b 1 PX 1, {advance: 99ms, events: []}, {jump: 1h}, {cmd: DBSIZE, expect: 1},
           {advance: 1ms, events: [expired b]},
           SET c 1 EX 31535999, {advance: 365d, events: [expired c]}]"
    ));
}

/// A "server" that takes its chances by a seed of its own, and whose replies can be tampered with.
struct Server(Simulated<'static>, u64, fn(&mut Observation));

impl Target for Server {
    fn release(&self, node: NodeId) -> ttlsim_engine::Release {
        self.0.release(node)
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        let mut reseeded = scenario.clone();
        reseeded.setup.seed = self.1;
        self.0.begin(&reseeded)
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        self.0.perform(actions, seen).map(|()| seen.iter_mut().for_each(self.2))
    }
}

fn judged(file: &str, profile: Profile, seed: u64, tamper: fn(&mut Observation)) -> Verdict {
    let case = Case { scenario: scenario(file), ..Case::default() };
    Judge::default().on_server(&case, &mut Server(Simulated::new(profile), seed, tamper))
}

const LUCKY: &str = "steps: [MSET a 1 b 2 c 3, SET d 4 PX 1, SET e 5 PX 1, {advance: 2ms}, RANDOMKEY, DBSIZE, GET d]";

#[test]
fn no_verdict_depends_on_luck() {
    let (scenario, profiles) = (scenario(LUCKY), Profiles::default());
    let predicted = model::predict(&scenario, &profiles).transcript;
    let mut luck_differed = false;
    for seed in 1..30 {
        let mut verdict = judged(LUCKY, Profile::default(), seed, |_| {});
        assert!(verdict.passed(), "{:?}", verdict.failures);
        luck_differed |= verdict.transcript != predicted;
        model::settle(&scenario, &profiles, &mut verdict.transcript);
        assert_eq!(verdict.transcript, predicted);
    }
    assert!(luck_differed);
}

#[test]
fn luck_does_not_excuse_a_dead_key() {
    let answer_dead = |seen: &mut Observation| {
        if matches!(seen.reply, Some(Reply::Bulk(_))) {
            seen.reply = Some(Reply::bulk("e"));
        }
    };
    assert!((1..30).all(|seed| !judged(LUCKY, Profile::default(), seed, answer_dead).passed()));
}

#[test]
fn a_server_may_correct_a_defect_but_not_change_a_choice() {
    let file = "steps: [SET k v, EXPIRE k 18446744073709561, TTL k, SET j v EX 100]";
    let file = &format!("errors: allowed\n{file}");
    let old: Profile = "redis-6.2".parse().unwrap();
    let as_released = judged(file, old, 0, |_| {});
    assert!(as_released.passed() && !as_released.defects.is_empty());

    let corrected =
        as_released.defects.iter().fold(old, |profile, &defect| profile.without(defect));
    let verdict = judged(file, corrected, 0, |_| {});
    assert!(verdict.passed() && verdict.defects.is_empty());
    assert_ne!(verdict.transcript, as_released.transcript);

    let transcript = |profile| runner::run(&scenario(file), &mut Simulated::new(profile));
    let choices = Behaviour::ALL.iter().filter(|one| !one.is_defect()).map(|&one| old.toggled(one));
    let changed: Vec<_> = choices.filter(|&other| transcript(other) != transcript(old)).collect();
    assert!(!changed.is_empty());
    assert!(changed.into_iter().all(|other| !judged(file, other, 0, |_| {}).passed()));
}

#[test]
fn a_fatal_defect_on_a_replica_stops_the_model() {
    let file = "{replicas: 1, persistence: aof, config: {replica-read-only: no},
        steps: [{cmd: SET a v PX 1, node: replica}, advance: 1s]}";
    let halt = |profile: &str| {
        let profile: Profile = profile.parse().unwrap();
        model::predict(&scenario(file), &profile.into()).transcript.halt.map(|why| why.to_string())
    };
    assert!(halt("redis-7.0.4").unwrap().contains("own-expiry-crashes-replica"));
    assert_eq!(halt("redis-7.0.10"), None);
}
