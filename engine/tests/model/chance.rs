//! The engine copies a real server's random choices, but only those that the release could make.

use ttlsim_engine::{Db, Event, Profile, Reply, Witness};

use crate::Session;

/// Runs commands on two live keys and a dead one, after a server has answered `reply` and
/// reclaimed `expired`. Says whether the engine did the same.
fn is_followed(commands: &str, reply: Reply, expired: &[&str]) -> bool {
    let mut session = Session::new(Profile::default(), 0);
    session.call("MSET a 1 b 2");
    session.call("SET dead 3 PX 1");
    session.now.0 += 2;
    let event = |key: &&str| Event { name: "expired".into(), key: (*key).into(), db: Db(0) };
    let events: Vec<Event> = expired.iter().map(event).collect();
    session.node.witness(Some(Witness {
        reply: Some(reply.clone()),
        events: events.clone(),
        propagated: Vec::new(),
    }));
    let last = commands.split(';').fold(Reply::Nil, |_, command| session.call(command));
    last == reply && session.effects.events == events
}

fn page(cursor: &str, keys: &[&str]) -> Reply {
    Reply::Array(vec![Reply::bulk(cursor), keys.iter().map(|key| Reply::bulk(*key)).collect()])
}

#[test]
fn randomkey_may_name_any_live_key_and_reclaim_any_dead_one() {
    assert!(is_followed("RANDOMKEY", Reply::bulk("a"), &[]));
    assert!(is_followed("RANDOMKEY", Reply::bulk("b"), &["dead"]));
    assert!(!is_followed("RANDOMKEY", Reply::bulk("dead"), &[]));
    assert!(!is_followed("RANDOMKEY", Reply::bulk("a"), &["b"]));
    assert!(!is_followed("RANDOMKEY", Reply::Nil, &["dead"]));
}

#[test]
fn a_scan_may_stop_early_but_not_end_early() {
    assert!(is_followed("SCAN 0 COUNT 1", page("3", &["b"]), &[]));
    assert!(is_followed("SCAN 0 COUNT 1", page("3", &[]), &["dead"]));
    assert!(is_followed("SCAN 0 COUNT 1", page("0", &["a", "b"]), &["dead"]));
    assert!(!is_followed("SCAN 0 COUNT 1", page("0", &["a"]), &["dead"]));
    assert!(!is_followed("SCAN 0 COUNT 1", page("3", &["dead"]), &[]));
    assert!(!is_followed("SCAN 0 COUNT 1 MATCH a", page("3", &[]), &["dead"]));
    assert!(!is_followed("SCAN 0", page("3", &["a"]), &[]));
}

#[test]
fn a_count_in_a_transaction_may_precede_the_reclaiming() {
    let counts = |count| {
        let replies = vec![Reply::bulk("a"), Reply::Int(count), Reply::Nil];
        is_followed("MULTI; RANDOMKEY; DBSIZE; GET dead; EXEC", Reply::Array(replies), &["dead"])
    };
    assert_eq!([1, 2, 3, 4].map(counts), [false, true, true, false]);
}

#[test]
fn a_witness_changes_nothing_that_is_certain() {
    assert!(!is_followed("GET a", Reply::bulk("2"), &[]));
    assert!(!is_followed("GET a", Reply::bulk("1"), &["dead"]));
}
