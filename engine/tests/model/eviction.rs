//! The engine copies a server's evictions and refusals, but only those that the policy allows.

use ttlsim_engine::{Db, Event, Profile, Reply, Witness};

use crate::Session;

const OOM: &str = "OOM command not allowed when used memory > 'maxmemory'.";

/// `soon` has the earliest deadline, and `late` has been idle longest.
fn session(policy: &str) -> Session {
    let mut session = Session::new(Profile::default(), 0);
    for line in ["SET late v EX 900", "SET soon v EX 100", "SET permanent v"] {
        session.call(line);
        session.now.0 += 2000;
    }
    session.call(&format!("CONFIG SET maxmemory-policy {policy}"));
    session
}

/// Says whether the engine does as a server that gave this reply and evicted these keys.
fn is_followed(mut session: Session, command: &str, reply: Reply, evicted: &[&str]) -> bool {
    let event = |key: &&str| Event { name: "evicted".into(), key: (*key).into(), db: Db(0) };
    let events: Vec<Event> = evicted.iter().map(event).collect();
    let witness =
        Witness { reply: Some(reply.clone()), events: events.clone(), ..Witness::default() };
    session.node.witness(Some(witness));
    session.call(command) == reply && session.effects.events == events
}

#[test]
fn under_a_realistic_limit_any_key_of_the_policy_may_go_before_or_after_a_command() {
    let limited = |policy| {
        let mut session = session(policy);
        session.call("CONFIG SET maxmemory 100mb");
        session
    };
    for (policy, reply, evicted, is_allowed) in [
        ("volatile-ttl", 3, &[][..], true),
        ("volatile-ttl", 3, &["late", "soon"], true),
        ("volatile-ttl", 2, &["late", "soon"], true),
        ("volatile-ttl", 1, &["late"], false),
        ("volatile-lru", 2, &["permanent"], false),
        ("allkeys-lfu", 2, &["permanent"], true),
        ("allkeys-lfu", 2, &["missing"], false),
        ("noeviction", 2, &["soon"], false),
    ] {
        let followed = is_followed(limited(policy), "DBSIZE", Reply::Int(reply), evicted);
        assert_eq!(followed, is_allowed, "{policy} {reply} {evicted:?}");
    }
    assert!(!is_followed(session("allkeys-lru"), "DBSIZE", Reply::Int(2), &["soon"]));

    let refuses = |policy, command, evicted| {
        is_followed(limited(policy), command, Reply::error(OOM), evicted)
    };
    assert!(refuses("noeviction", "SET k v", &[]));
    assert!(!refuses("noeviction", "GET k", &[]));
    assert!(refuses("volatile-random", "SET k v", &["soon", "late"]));
    assert!(!refuses("volatile-random", "SET k v", &["soon"]));
}

#[test]
fn under_a_limit_that_an_empty_server_exceeds_every_candidate_goes_in_order() {
    for (policy, evicted, is_allowed) in [
        ("volatile-ttl", &["soon", "late"][..], true),
        ("volatile-ttl", &["late", "soon"], false),
        ("volatile-ttl", &["soon"], false),
        ("volatile-lru", &["late", "soon"], true),
        ("volatile-lru", &["soon", "late"], false),
        ("volatile-random", &["soon", "late"], true),
        ("volatile-random", &["late", "soon"], true),
    ] {
        let followed = is_followed(session(policy), "CONFIG SET maxmemory 1", Reply::ok(), evicted);
        assert_eq!(followed, is_allowed, "{policy} {evicted:?}");
    }
}

#[test]
fn alone_the_engine_stays_near_the_limit_and_repeats_itself() {
    let run = || {
        let mut session = session("allkeys-lru");
        session.call("CONFIG SET maxmemory 2mb");
        for number in 0..5000 {
            assert_eq!(session.call(&format!("SETRANGE k{number} 999 v")), Reply::Int(1000));
        }
        Vec::from_iter(session.node.entries().map(|entry| entry.key.clone()))
    };
    let kept = run();
    assert!((900..1200).contains(&kept.len()), "{}", kept.len());
    assert_eq!(kept, run());
}
