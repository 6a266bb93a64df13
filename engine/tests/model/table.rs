//! The tables of commands, behaviours and releases.

use std::collections::BTreeSet;

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Behaviour, Profile, Reply};

use crate::{Session, words};

fn profile(name: &str) -> Profile {
    name.parse().unwrap()
}

#[test]
fn a_name_stands_for_the_nearest_measured_release() {
    for (name, nearest) in [
        ("redis-7.2", "redis-7.2.11"),
        ("redis-7.2.4", "redis-7.2.4"),
        ("redis-7.2.6", "redis-7.2.5"),
        ("redis-6.2.1", "redis-6.2.5"),
        ("redis-2.0", "redis-2.0.4"),
        ("redis-5.0.14", "redis-6.2.5"),
        ("redis-7.4.2", "redis-7.4.0"),
        ("redis-8.0.0", "redis-8.6.0"),
        ("redis-9.0", "redis-8.8.0"),
        ("valkey-7.2.5", "redis-7.2.4"),
        ("valkey-8.1", "valkey-9.0.3"),
    ] {
        assert_eq!(profile(name).to_string(), nearest, "{name}");
    }
    for name in ["redis", "redis-7", "memcached-1.6", "redis-7.2.x", ""] {
        assert!(name.parse::<Profile>().is_err(), "{name}");
    }
}

#[test]
fn each_behaviour_tells_some_releases_apart() {
    for &behaviour in Behaviour::ALL {
        let answers: BTreeSet<bool> =
            Profile::all().map(|profile| profile.has(behaviour)).collect();
        assert_eq!(answers.len(), 2, "{behaviour}");
    }
}

#[test]
fn a_defect_is_reported_and_can_be_corrected() {
    let revive = |profile| {
        let mut session = Session::new(profile, 0);
        session.call("HSETEX h PX 1 FIELDS 1 f v");
        session.now.0 += 2;
        let reply = session.call("HEXPIRE h 10 FIELDS 1 f");
        (reply.to_string(), session.effects.met.contains(&Behaviour::HexpireRevivesField))
    };
    assert_eq!(revive(Profile::default()), ("[1]".to_owned(), true));
    let corrected = Profile::default().without(Behaviour::HexpireRevivesField);
    assert_eq!(revive(corrected), ("[-2]".to_owned(), false));
}

#[test]
fn every_command_has_one_row_that_is_found_in_any_case() {
    for command in commands::real() {
        let found = commands::find_real(command.name.to_lowercase().as_bytes()).unwrap();
        assert!(std::ptr::eq(found, command), "{command:?}");
    }
}

#[test]
fn a_real_command_is_unmodelled_and_any_other_is_unknown() {
    let mut session = Session::new(profile("redis-7.2"), 0);
    session.call("pfadd s a");
    assert_eq!(session.effects.unmodelled.as_deref(), Some("PFADD"));
    let reply = session.call("VADD s");
    assert_eq!(reply, Reply::error("ERR unknown command 'VADD', with args beginning with: 's' "));
    assert_eq!(session.effects.unmodelled, None);
}

#[test]
fn keys_and_absolute_times_are_found_among_the_arguments() {
    for (line, keys, times) in [
        ("SET k EXAT NX EXAT 5", "k", "5"),
        ("MSETEX 2 a 1 b 2 PXAT 7", "a b", "7"),
        ("ZUNIONSTORE d 2 a b WEIGHTS 1 2", "d a b", ""),
        ("SORT k BY STORE STORE d", "k d", ""),
        ("RESTORE k 9 payload REPLACE ABSTTL", "k", "9"),
        ("RESTORE k 9 payload REPLACE", "k", ""),
        ("HSETEX h FIELDS 1 EXAT 1 PXAT 3", "h", "3"),
        ("BITOP AND d a b", "d a b", ""),
        ("BITOP DIFF d a b", "d a b", ""),
        ("XREADGROUP GROUP g c COUNT 1 STREAMS a b > 0", "a b", ""),
        ("EXPIREAT k", "k", ""),
    ] {
        let args = words(line);
        let command = commands::find(&args[0]).unwrap();
        let found: Vec<_> = command.keys(&args).into_iter().map(|at| args[at].clone()).collect();
        assert_eq!(found, words(keys), "{line}");
        let is_time = |role: &_| matches!(role, Some(Arg::UnixSeconds | Arg::UnixMillis));
        let roles = command.roles(&args).into_iter().zip(args);
        let found: Vec<_> = roles.filter(|(role, _)| is_time(role)).map(|(_, word)| word).collect();
        assert_eq!(found, words(times), "{line}");
    }
}
