//! The control port, which is the same for the engine and for a real server.

use std::time::SystemTime;

use super::{REDIS, Served, TARGETS};

fn present() -> u128 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis()
}

#[test]
fn steps_move_the_clock_that_commands_see() {
    for target in TARGETS {
        let served = Served::start(&["--target", target, "--start", "2030-01-01T00:00:00Z"]);
        let (mut client, mut clock) = (served.client(), served.control());
        assert_eq!(clock.ask("NOW"), "1893456000000");
        client.ask("SET k v PX 1500");
        assert_eq!(clock.ask("advance 1.5s"), "1893456001500");
        assert_eq!(client.ask("TIME"), r#"["1893456001", "500000"]"#);
        assert_eq!(client.ask("PTTL k"), "0");
        clock.ask("JUMP -1h 30m");
        assert_eq!(client.ask("TTL k"), "5400");
        clock.ask("JUMP 2h");
        assert_eq!(client.ask("DBSIZE"), "1", "no time passes in a jump, so nothing is swept");
        clock.ask("ADVANCE 1year");
        assert_eq!(client.ask("DBSIZE"), "0");
        let long_ago = clock.ask("JUMP -10000d");
        client.ask("PSETEX k 5 v");
        assert_eq!(client.ask("PEXPIRETIME k").parse(), long_ago.parse().map(|now: i64| now + 5));
    }
}

#[test]
fn a_held_clock_starts_at_the_present_and_stays_there() {
    for target in TARGETS {
        let before = present();
        let served = Served::on(target);
        let (mut client, now) = (served.client(), served.control().ask("NOW"));
        assert!((before..=present()).contains(&now.parse().unwrap()));
        client.ask("SET k v PX 1");
        assert_eq!(client.ask("DEBUG SLEEP 0.02"), "OK");
        assert_eq!((client.ask("PTTL k"), served.control().ask("NOW")), ("1".to_owned(), now));
    }
}

#[test]
fn a_key_among_many_is_reclaimed_by_the_tick_at_its_deadline() {
    for target in TARGETS {
        let served = Served::on(target);
        let (mut client, mut clock) = (served.client(), served.control());
        let sets = (0..1000).map(|n| ["SETEX", &format!("k{n}"), "3600", "v"].map(str::to_owned));
        client.0.pipeline(sets).unwrap();
        client.say("PSETEX due 150 v;HSET h f v;HPEXPIRE h 200 FIELDS 1 f");
        for (step, keys) in [("50ms", "1002"), ("100ms", "1001"), ("100ms", "1000")] {
            clock.ask(&format!("ADVANCE {step}"));
            assert_eq!(client.ask("DBSIZE"), keys, "on {target}");
        }
    }
}

#[test]
fn bad_orders_are_refused_and_move_nothing() {
    let served = Served::start(&["--start", "5000"]);
    let mut clock = served.control();
    clock.is_refused("ADVANCE 1500", "needs a unit");
    clock.is_refused("ADVANCE -1s", "cannot pass backward");
    clock.is_refused("ADVANCE 1us", "finer than the millisecond");
    clock.is_refused("ADVANCE 1000years", "285 years");
    clock.is_refused("JUMP -6s", "outside the years");
    clock.is_refused("ADVANCE", "`ADVANCE 1500ms`");
    clock.is_refused("GET k", "this is the control port");
    served.client().is_refused("ADVANCE 1s", "send it to the control port");
    assert_eq!(clock.ask("NOW"), "5000");
}

#[test]
fn every_notification_is_sent_before_the_reply_to_a_step() {
    for target in TARGETS {
        let served = Served::on(target);
        let (mut client, mut listener) = (served.client(), served.client());
        client.ask("CONFIG SET notify-keyspace-events Ex");
        listener.ask("SUBSCRIBE __keyevent@0__:expired");
        let sets = (0..100).map(|n| ["SETEX", &format!("k{n}"), "1", "v"].map(str::to_owned));
        client.0.pipeline(sets).unwrap();
        served.control().ask("ADVANCE 1s");
        assert_eq!(listener.arrived().len(), 0);
        served.control().ask("ADVANCE 100ms");
        assert_eq!(listener.arrived().len(), 100, "on {target}");
    }
}

#[test]
fn active_expiry_stays_as_the_user_set_it() {
    for target in TARGETS {
        let served = Served::on(target);
        let (mut client, mut clock) = (served.client(), served.control());
        for (commands, left) in [
            ("DEBUG SET-ACTIVE-EXPIRE 0", "1"),
            ("MULTI;DEBUG SET-ACTIVE-EXPIRE 1;DISCARD", "1"),
            ("debug set-active-expire 1", "0"),
            ("MULTI;DEBUG SET-ACTIVE-EXPIRE 0;EXEC", "1"),
        ] {
            client.say(&format!("{commands};SET k v EX 1"));
            clock.ask("ADVANCE 5s");
            assert_eq!(client.ask("DBSIZE"), left, "on {target} after {commands}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn blocking_commands_time_out_by_the_held_clock() {
    for target in ["engine", "redis-6.2.6", REDIS, "valkey-9.1.0"] {
        let served = Served::on(target);
        let mut clock = served.control();
        for command in ["BLPOP queue 60", "XREAD BLOCK 60000 STREAMS log $"].repeat(20) {
            // Nothing waits for the command to arrive: a step comes after what was sent before it.
            let mut client = served.client();
            client.send(command);
            clock.ask("ADVANCE 59999ms");
            assert_eq!(client.arrived(), [""; 0], "on {target}");
            clock.ask("ADVANCE 2ms");
            assert_eq!(client.arrived(), ["(nil array)"], "on {target}");
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_clock_outlives_what_users_do_to_the_servers_clients() {
    let served = Served::on(REDIS);
    let (mut client, mut clock) = (served.client(), served.control());
    for command in ["CLIENT KILL TYPE normal", "CONFIG SET requirepass secret"] {
        client.ask("SET k v EX 1");
        client.ask(command);
        clock.ask("ADVANCE 2s");
        assert_eq!(client.ask("DBSIZE"), "0", "after {command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_pause_lasts_by_the_held_clock() {
    for target in ["redis-6.2.6", REDIS, "valkey-9.1.0"] {
        let served = Served::start(&["--target", target, "--start", "0"]);
        let (mut client, mut clock) = (served.client(), served.control());
        client.ask("CLIENT PAUSE 5000");
        client.send("ECHO late");
        assert_eq!((clock.ask("ADVANCE 4s"), client.arrived()), ("4000".to_owned(), vec![]));
        assert_eq!(clock.ask("ADVANCE 2s"), "6000");
        assert_eq!(client.arrived(), [r#""late""#], "on {target}");
    }
}

#[test]
fn a_real_clock_runs_and_reclaims_by_itself() {
    for target in TARGETS {
        let served = Served::start(&["--target", target, "--clock", "real"]);
        let (mut client, mut listener) = (served.client(), served.client());
        client.ask("CONFIG SET notify-keyspace-events Kx");
        listener.ask("SUBSCRIBE __keyspace@0__:k");
        let before = present();
        client.ask("SET k v PX 30");
        assert_eq!(listener.next(), r#"["message", "__keyspace@0__:k", "expired"]"#);
        assert!((before + 30..=u128::MAX).contains(&served.control().ask("NOW").parse().unwrap()));
        served.control().is_refused("ADVANCE 1s", "runs by itself");
    }
}

#[test]
fn the_clock_is_set_to_a_given_time() {
    for target in TARGETS {
        let served = Served::start(&["--target", target, "--start", "2030-01-01T00:00:00Z"]);
        let (mut client, mut clock) = (served.client(), served.control());
        client.ask("SET k v EX 60");
        assert_eq!(clock.ask("JUMP TO 2029-12-31T23:59:00Z"), "1893455940000");
        assert_eq!(client.ask("TTL k"), "120");
        clock.is_refused("ADVANCE TO 5000", "time cannot pass backward");
        clock.is_refused("JUMP TO noon", "give Unix milliseconds or a UTC time");
        assert_eq!(clock.ask("ADVANCE TO 1893456061000"), "1893456061000");
        assert_eq!(client.ask("DBSIZE"), "0");
    }
}
