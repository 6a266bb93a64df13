use ttlsim_engine::{Bytes, Profile, Reply};

use super::Diagnosis;
use crate::fuzz::Mismatch;
use crate::judge::Judge;
use crate::model::simulated::Simulated;
use crate::run::target::{BlindSpots, Observation};
use crate::scenario::action::{Action, Call};
use crate::scenario::{Scenario, read};
use crate::suite::Case;

/// Changes a reply, and may give a command for the server to run after it.
type Fault = fn(&[Bytes], &mut Reply) -> Option<Vec<Bytes>>;

const PUSH_PERSISTS: Fault =
    |args, _| args[0].is("LPUSH").then(|| vec!["PERSIST".into(), args[1].clone()]);
const APPEND_DELETES: Fault =
    |args, _| args[0].is("APPEND").then(|| vec!["DEL".into(), args[1].clone()]);
const PTTL_IS_LATE: Fault = |args, reply| {
    if let (true, Reply::Int(left @ 0..)) = (args[0].is("PTTL"), reply) {
        *left += 1;
    }
    None
};
const STRLEN_FINDS_DEAD: Fault = |args, reply| {
    if args[0].is("STRLEN") && args[1].is("dead") {
        *reply = Reply::Int(1);
    }
    None
};
const GET_IS_PLAIN: Fault = |args, reply| {
    if let (true, Reply::Bulk(text)) = (args[0].is("GET"), &*reply) {
        *reply = Reply::Status(text.clone());
    }
    None
};

/// The id of each cause of a scenario's failures, with the length of its example.
fn causes(faults: &[Fault], steps: &str) -> Vec<(String, usize)> {
    let mut server = Simulated::new(Profile::default()).hooked(|engine, action| {
        let mut seen: Observation = engine.act(action)?;
        for fault in faults {
            let (Some(call), Some(reply)) = (action.call(), &mut seen.reply) else { continue };
            if let Some(args) = fault(&call.args, reply) {
                engine.act(&Action::Call(Call { args, ..call.clone() }))?;
            }
        }
        Ok(seen)
    });
    server.blind = BlindSpots { events: Some("none".into()), propagated: Some("none".into()) };
    let mut judge = |scenario: &Scenario| {
        let case = Case { scenario: scenario.clone(), ..Case::default() };
        (Judge::default().on_server(&case, &mut server), case)
    };
    let (verdict, case) =
        judge(&read::scenarios(format!("steps: [{steps}]").as_bytes()).unwrap()[0]);
    let trial = &mut |scenario: &Scenario| Mismatch::all_in(scenario, &judge(scenario).0);
    let found =
        Diagnosis { profile: Profile::default(), is_held: true, trial }.of_case(&case, &verdict);
    found.into_iter().map(|it| (it.id, it.shown.map_or(0, |it| it.scenario.steps.len()))).collect()
}

fn ids(faults: &[Fault], steps: &str) -> Vec<String> {
    causes(faults, steps).into_iter().map(|cause| cause.0).collect()
}

#[test]
fn every_way_of_seeing_a_lost_timeout_has_the_write_as_its_cause() {
    for sight in ["TTL k", "PERSIST k", "advance: 9s, LLEN k", "RENAME k j, advance: 9s, EXISTS j"]
    {
        let steps = format!("SET x 1, RPUSH k a, EXPIRE k 5, GET x, LPUSH k b, INCR x, {sight}");
        let cause = ("expiry/LPUSH/key-has-no-timeout".to_owned(), 4);
        assert_eq!(causes(&[PUSH_PERSISTS], &steps), [cause], "{sight}");
    }
}

#[test]
fn a_fault_that_needs_no_timeout_is_unrelated_even_among_timeouts() {
    for sight in ["GET k", "TTL k"] {
        let found = ids(&[APPEND_DELETES], &format!("SET k v EX 5, APPEND k w, {sight}"));
        assert_eq!(found, ["unrelated/APPEND/removes-key"], "{sight}");
    }
}

#[test]
fn damage_is_not_blamed_for_a_fault_that_only_comes_after_it() {
    let steps = "SET k v PX 100, RPUSH l a, EXPIRE l 5, LPUSH l b, TTL l";
    assert_eq!(ids(&[PTTL_IS_LATE, PUSH_PERSISTS], steps), ["expiry/LPUSH/key-has-no-timeout"]);
    let found = ids(
        &[PTTL_IS_LATE, STRLEN_FINDS_DEAD],
        "SET dead v PX 5, PTTL dead, advance: 1s, STRLEN dead",
    );
    assert_eq!(found, ["expiry/SET/key-deadline-late", "unrelated/STRLEN/number-not-0"]);
}

#[test]
fn a_difference_of_form_does_not_cover_a_false_check_at_the_same_step() {
    let form = "form/simple-string-not-bulk-string";
    assert_eq!(ids(&[GET_IS_PLAIN], "SET k v, {cmd: GET k, expect: v}"), [form]);
    let found = ids(&[GET_IS_PLAIN], "SET k v, {cmd: GET k, expect: w}");
    assert_eq!(found, [form, "unrelated/in/GET/simple-string"]);
}

#[test]
fn a_long_scenario_shrinks_within_the_budget() {
    let filler = "{repeat: 3000, steps: [SET k$i v PX 50, advance: 1ms]}";
    let steps = format!("RPUSH k a, EXPIRE k 500, {filler}, LPUSH k b, {filler}, TTL k");
    assert_eq!(
        causes(&[PUSH_PERSISTS], &steps),
        [("expiry/LPUSH/key-has-no-timeout".to_owned(), 4)]
    );
}
