//! Time passing inside a command.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;

use crate::prerequisites::go_server;
use crate::support::{Workdir, run};
use crate::third_party::kvrocks_target;

const PASSED: &str = "1 passed, 0 failed, 0 skipped";

/// The checks allow 1 and then 5000. Only the engine knows that neither outcome has those.
const REFRESH: &str = "
steps:
  - SET k v PX 100
  - {cmd: PEXPIRE k 5000, takes: 1s, expect: {one_of: [0, 1]}}
  - {cmd: PTTL k, expect: {between: [-2, 5000]}}";

fn go_line(flags: &str) -> String {
    format!("{:?} -port {{port}} {flags}", go_server())
}

#[test]
fn a_command_that_reads_the_clock_twice_fails_under_either_hold_and_on_either_clock() {
    let go = |flags| format!("cmd:{}", go_line(flags));
    for (sound, torn) in [
        ("redis-7.2.11".to_owned(), "redis-7.0.12".to_owned()),
        (go(""), go("-live")),
        (go("-clock wall"), go("-clock wall -live")),
    ] {
        let yaml = "steps: [SET k v PX 100, {cmd: PTTL k, takes: 1s, expect: {one_of: [100, -2]}}]";
        run(yaml, &sound, &[]).closes_with(PASSED);
        run(yaml, &torn, &[]).exits(1).says("expiry/PTTL/time-inside/reply");
    }
}

#[test]
fn the_reply_and_the_data_must_be_of_one_outcome() {
    run(REFRESH, "redis-7.2.11", &[]).closes_with(PASSED);
    run(REFRESH, "redis-7.0.12", &[]).exits(1).says("expiry/PEXPIRE/time-inside/data");
}

#[test]
fn the_move_never_splits_one_call_of_time_now_in_go() {
    let yaml = "steps: [SET k v PX 5000, {cmd: PEXPIRETIME k, takes: 1s, expect: 1700000005000}]";
    run(yaml, &format!("cmd:{}", go_line("")), &[]).closes_with(PASSED);
}

#[test]
fn a_check_must_allow_both_outcomes() {
    for (only, other) in [("v", "(nil)"), ("null", "\"v\"")] {
        let yaml = format!("steps: [SET k v PX 100, {{cmd: GET k, takes: 1s, expect: {only}}}]");
        run(&yaml, "redis-8.8.0", &[]).exits(1).says(other);
    }
}

#[test]
fn a_fault_that_needs_no_time_inside_the_command_is_not_blamed_on_that() {
    let yaml = "steps: [SET k v PX 100, {cmd: PING, takes: 101ms}, {cmd: GET k, expect: null}]";
    let ran = run(yaml, &format!("cmd:{}", go_line("-skew 1")), &[]);
    assert!(!ran.exits(1).says("keeps-key").said().contains("time-inside"), "{}", ran.said());
}

#[test]
fn a_clock_that_cannot_move_inside_a_command_skips() {
    let skipped = "0 passed, 0 failed, 1 skipped";
    let ran = run(REFRESH, &format!("cmd:{}", go_line("")), &["--clock", "real"]);
    ran.says("`takes` needs a held clock").closes_with(skipped);
    let target = format!("start: {:?}\nadvance: FORWARD {{ms}}", go_line("-clock own"));
    let ran =
        Workdir::with("a.yaml", REFRESH).and("own.yaml", target).line("run a.yaml -t own.yaml");
    ran.says("rules out time passing inside a command").closes_with(skipped);
}

#[test]
fn the_law_saves_a_finding_that_fails_only_where_the_fault_is() {
    let workdir = Workdir::new();
    let fuzz = "fuzz --law instant --out found --target";
    workdir.line(&format!("{fuzz} redis-8.8.0 --scenarios 40")).exits(0).says(" 0 differences");
    workdir.line(&format!("{fuzz} redis-7.0.12 --scenarios 200")).exits(1).says("/time-inside/");
    let found = fs::read_dir(workdir.path().join("found")).unwrap().count();
    let run = |release| workdir.line(&format!("run found --target {release}"));
    run("redis-7.0.12").closes_with(&format!("0 passed, {found} failed, 0 skipped"));
    run("redis-7.2.11").closes_with(&format!("{found} passed, 0 failed, 0 skipped"));
}

#[test]
fn kvrocks_damages_a_key_that_dies_while_it_is_renamed() {
    let yaml = "steps: [SET a v PX 100, {cmd: RENAME a b, takes: 1s, expect: {one_of: [OK, {error: ERR}]}}, {cmd: PTTL b, expect: -2}]";
    run(yaml, &kvrocks_target(), &[]).exits(1).says("metadata is too short");
}

/// Kvrocks numbers its sets by the clock and a counter, which comes round or starts again.
#[test]
fn no_scenario_inherits_the_members_of_an_earlier_one() {
    let refill = |n| {
        format!(
            "steps: [{{repeat: 250, steps: [DEL k, {{cmd: SADD k m{n}}}, {{cmd: SMEMBERS k, expect: [m{n}]}}]}}]"
        )
    };
    let restart =
        |_| "steps: [{cmd: SADD k m, expect: 1}, stop: primary, start: primary]".to_owned();
    let yaml = Vec::from_iter((0..10).map(refill).chain((0..4).map(restart))).join("\n---\n");
    run(&yaml, &kvrocks_target(), &["-j1"]).closes_with("14 passed, 0 failed, 0 skipped");
}
