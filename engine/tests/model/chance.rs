//! The engine copies a real server's random choices, but only those that the release could make.

use ttlsim_engine::{Db, Event, Profile, Propagated, Reply, Witness};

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
fn the_stream_shows_that_a_later_command_of_the_transaction_reclaimed_the_key() {
    let library = "#!lua\tname=g\nredis.register_function('g',function()end)";
    let mut session = Session::new(Profile::default(), 0);
    ["SET a 1", "SET dead 3 PX 1"].iter().for_each(|line| drop(session.call(line)));
    session.now.0 += 2;
    let sent = |words: &[&str]| Propagated {
        db: Db(0),
        args: words.iter().map(|&it| it.into()).collect(),
    };
    let stream =
        [&["MULTI"][..], &["FUNCTION", "LOAD", library], &["DEL", "dead"], &["EXEC"]].map(sent);
    session.node.witness(Some(Witness {
        reply: Some(Reply::Array(vec![Reply::bulk("a"), Reply::bulk("g"), Reply::Nil])),
        events: vec![Event { name: "expired".into(), key: "dead".into(), db: Db(0) }],
        propagated: stream.to_vec(),
    }));
    for words in [
        &["MULTI"][..],
        &["RANDOMKEY"],
        &["FUNCTION", "LOAD", library],
        &["GET", "dead"],
        &["EXEC"],
    ] {
        session.send(&sent(words).args);
    }
    assert_eq!(session.effects.propagated, stream);
}

#[test]
fn a_witness_changes_nothing_that_is_certain() {
    assert!(!is_followed("GET a", Reply::bulk("2"), &[]));
    assert!(!is_followed("GET a", Reply::bulk("1"), &["dead"]));
}
