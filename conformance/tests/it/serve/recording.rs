//! `--record`.

use super::{REDIS, Served};
use crate::support::Workdir;

fn record(more: &[&str]) -> Served {
    Served::start(&[&["--record", "traffic.yaml"], more].concat())
}

/// Asserts that the recording passes on the engine and on Redis, and returns it.
#[track_caller]
fn replayed(served: &Served) -> String {
    for target in super::TARGETS {
        let ran = served.workdir.ttlsim(&["run", "traffic.yaml", "--target", target]);
        ran.exits(0).closes_with("1 passed, 0 failed, 0 skipped");
    }
    served.workdir.read("traffic.yaml")
}

/// Asserts that the recording is no pass, for want of this, and returns it.
#[track_caller]
fn skipped(served: &Served, missing: &str) -> String {
    served
        .workdir
        .line("run traffic.yaml")
        .says(missing)
        .closes_with("0 passed, 0 failed, 1 skipped");
    served.workdir.read("traffic.yaml")
}

#[test]
fn a_recording_without_a_refused_command_is_no_pass() {
    let served = record(&[]);
    served.client().say("PFADD k a;EXISTS k");
    skipped(&served, "PFADD");
}

#[cfg(target_os = "linux")]
#[test]
fn a_real_server_is_recorded_too() {
    let mut served = record(&["--target", REDIS, "--start", "1800000000000"]);
    let (mut first, mut second, mut clock) = (served.client(), served.client(), served.control());
    first.say("AUTH hunter2;PING;PFADD h a;PEXPIRE h 100;WATCH h;MULTI;SET k v;INCR k");
    second.say("SELECT 1;SADD s 1 2 3;SMEMBERS s;SRANDMEMBER s;SELECT 0");
    first.say("EXEC");
    second.send("BLPOP jobs 0.05");
    clock.ask("ADVANCE 101ms");
    first.say("PFCOUNT h");
    served.shut_down().exits(0).says("ttlsim run traffic.yaml --target redis-8.8.0");
    served.workdir.line("run traffic.yaml --target redis-8.8.0").exits(0);
    insta::assert_snapshot!(served.workdir.read("traffic.yaml"), @r"
    description: 'Recorded by ttlsim serve, with --target redis-8.8.0.'
    clock: 1800000000000
    errors: allowed
    steps:
      - {cmd: DBSIZE, expect: 0}
      - {cmd: PFADD h a, expect: 1}
      - {cmd: PEXPIRE h 100, expect: 1}
      - {cmd: WATCH h, expect: OK}
      - {cmd: SELECT 1, client: c2, expect: OK}
      - {cmd: SADD s 1 2 3, client: c2, expect: 3}
      - {cmd: SMEMBERS s, client: c2, expect: [1, 2, 3]}
      - {cmd: SRANDMEMBER s, client: c2}
      - {cmd: SELECT 0, client: c2, expect: OK}
      - MULTI
      - SET k v
      - INCR k
      - {cmd: EXEC, expect: [OK, {error: ERR value is not an integer or out of range}]}
      - {cmd: BLPOP jobs 0.05, client: c2}
      - advance: 101ms
      - {cmd: PFCOUNT h, expect: 0}
    ");
}

#[test]
fn traffic_becomes_a_scenario_that_survives_a_kill() {
    let mut served = record(&["--start", "1800000000000"]);
    let (mut first, mut second, mut clock) = (served.client(), served.client(), served.control());
    clock.ask("ADVANCE 1s");
    first.say(r#"HELLO 3 AUTH default hunter2;PING;SET k "\xff\n# a: b" EX 10;WATCH k;MULTI"#);
    second.say("AUTH hunter2;AUHT hunter2;GET k;EXPIRE k 5");
    first.say("DEL k;EXEC;MULTI;ZADD z 1.5 a;PUBLISH c m;ZRANGE z 0 -1 WITHSCORES;EXEC");
    second.say("ZRANGE z 0 -1 WITHSCORES;INCR z;SELECT 1;WATCH k;MULTI;SET k v;RESET");
    clock.say("JUMP -2h;ADVANCE 1500ms");
    second.say("TTL k");
    served.child.kill().unwrap();
    insta::assert_snapshot!(replayed(&served), @r#"
    description: 'Recorded by ttlsim serve, with --profile redis-8.8.0.'
    clock: 1800000000000
    errors: allowed
    steps:
      - {cmd: DBSIZE, expect: 0}
      - advance: 1s
      - {cmd: 'SET k "\xff\n# a: b" EX 10', expect: OK}
      - {cmd: WATCH k, expect: OK}
      - {cmd: GET k, client: c2, expect: {exactly: '"\xff\n# a: b"'}}
      - {cmd: EXPIRE k 5, client: c2, expect: 1}
      - MULTI
      - DEL k
      - {cmd: EXEC, expect: null}
      - MULTI
      - ZADD z 1.5 a
      - ZRANGE z 0 -1 WITHSCORES
      - {cmd: EXEC, expect: [1, [[a, '1.5']]]}
      - {cmd: ZRANGE z 0 -1 WITHSCORES, client: c2}
      - {cmd: INCR z, client: c2, error: WRONGTYPE Operation against a key holding the wrong kind of value}
      - {cmd: SELECT 1, client: c2, expect: OK}
      - {cmd: WATCH k, client: c2, expect: OK}
      - {cmd: UNWATCH, client: c2}
      - {cmd: SELECT 0, client: c2}
      - jump: -2h
      - advance: 1500ms
      - {cmd: TTL k, client: c2, expect: 7204}
    protocol: 3
    "#);
}

#[test]
fn awkward_values_and_unordered_replies_replay() {
    let served = record(&[]);
    let mut client = served.client();
    let values =
        ["", " ", "null", "~", "1.10", "0x10", "true", "$i", "a #b", "'", "é\u{a0}\u{2028}"];
    for value in values.map(str::as_bytes).into_iter().chain([&(0..=255).collect::<Vec<u8>>()[..]])
    {
        client.0.call([&b"SET"[..], value, value]).unwrap();
        client.0.call([&b"GET"[..], value]).unwrap();
        client.0.call([&b"SADD"[..], b"all", value]).unwrap();
    }
    client.say("SMEMBERS all;KEYS *;DUMP null;RANDOMKEY;SCAN 0;MULTI;DUMP ~;DUMP all;EXEC");
    client.say("MULTI;SMEMBERS all;KEYS *;EXEC;MULTI;EVAL x 0;EXEC;CONFIG SET hz 20;DBSIZE");
    assert!(replayed(&served).contains("{cmd: DBSIZE, expect: 13}\n"));
}

#[test]
fn a_closed_connections_state_does_not_pass_to_the_next() {
    let served = record(&[]);
    for _ in 0..20 {
        served.client().say("MULTI;INCR n;EXEC;WATCH n;INCR n;SELECT 1;MULTI;INCR n");
        served.control().ask("ADVANCE 1ms");
    }
    assert!(!replayed(&served).contains("client: c5"));
}

#[test]
fn a_recording_on_a_real_clock_keeps_the_pauses() {
    let served = record(&["--clock", "real"]);
    served.client().say("SET a 1 PX 20;SET b 1 EX 1000;DEBUG SLEEP 0.2;GET a;PTTL b");
    assert!(replayed(&served).contains("{cmd: GET a, expect: null}"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_recording_shows_where_a_migration_differs() {
    let mut served = record(&["--profile", "redis-6.2.6"]);
    served.client().say("SET k v;EXPIRE k 18446744073709561");
    let hint = "recorded 3 steps: `ttlsim run traffic.yaml --profile redis-6.2.6` replays them";
    served.shut_down().exits(0).closes_with(hint);
    served.workdir.line("run traffic.yaml --profile redis-6.2.6").exits(0);
    served.workdir.ttlsim(&["run", "traffic.yaml", "--target", REDIS]).exits(1);
}

#[test]
fn a_full_recording_says_so_and_still_reads() {
    let mut served = record(&[]);
    let mut client = served.client();
    assert_eq!(client.0.call(["SET", "k", &"x".repeat(127 << 20)]).unwrap().to_string(), "OK");
    client.say("DEL k");
    served.shut_down().exits(5).says("the recording stops here").says("recorded 1 step");
    skipped(&served, "later traffic");
}

#[test]
fn an_existing_file_is_left_alone() {
    let workdir = Workdir::with("mine.yaml", "precious");
    let args = ["serve", "--port", "0", "--control-port", "0", "--record", "mine.yaml"];
    workdir.ttlsim(&args).exits(2).says("cannot record to mine.yaml");
    assert_eq!(workdir.read("mine.yaml"), "precious");
}

#[test]
fn a_wait_is_recorded_where_it_began_and_one_that_is_cut_short_ends_the_checks() {
    let served = record(&[]);
    let (mut waiter, mut writer, mut clock) = (served.client(), served.client(), served.control());
    waiter.send("BLPOP jobs 0");
    clock.ask("ADVANCE 1s");
    writer.say("RPUSH jobs a b;LLEN jobs");
    waiter.send("BLPOP none 0");
    clock.ask("ADVANCE 1s");
    drop(waiter);
    clock.ask("ADVANCE 1s");
    writer.say("RPUSH none a;LLEN none");
    let text = skipped(&served, "the end of a wait");
    assert!(text.contains("{cmd: LLEN jobs, client: c2, expect: 1}"), "{text}");
    assert!(text.contains("{cmd: LLEN none, client: c2}"), "{text}");
}
