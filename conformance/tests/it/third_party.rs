//! The built-in suite on servers that are not Redis inside.
#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::prerequisites::kvrocks;
use crate::support::{Workdir, python, real_server, run, run_suite};

pub fn kvrocks_target() -> String {
    format!("cmd:{:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}}", kvrocks())
}

pub fn fakeredis_target() -> String {
    let serve = "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()";
    format!("cmd:{:?} -c {serve:?} {{dir}}", python())
}

/// Redis 8.8.0 without the two commands by which its cycle can be driven.
pub fn undriven_redis() -> String {
    let user = "default on nopass '~*' '&*' +@all '-config|resetstat'";
    let options = format!("--repl-diskless-sync-delay 0 --user {user}");
    let redis = real_server("redis-8.8.0");
    format!("cmd:{redis:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}} {options}")
}

/// How many cases of a topic passed, failed and were skipped.
fn totals(report: &Value, topic: &str) -> [usize; 3] {
    let all = report["scenarios"].as_array().unwrap();
    let of_topic = || all.iter().filter(|case| case["topic"].as_str().unwrap().ends_with(topic));
    ["passed", "failed", "skipped"]
        .map(|status| of_topic().filter(|it| it["status"] == status).count())
}

#[test]
fn kvrocks_is_judged_on_restarts_and_replicas_too() {
    let (ran, report) = run_suite(&kvrocks_target(), &[]);
    ran.exits(1).closes_with("340 passed, 117 failed, 469 skipped");
    let readme = include_str!("../../../README.md").lines();
    let shown = Vec::from_iter(readme.filter(|line| line.starts_with("expiry  ")));
    assert!(!shown.is_empty());
    shown.into_iter().for_each(|row| _ = ran.says(row));
    assert_eq!(
        [totals(&report, "restarts"), totals(&report, "replicas")],
        [[9, 3, 27], [9, 6, 33]]
    );
}

#[test]
fn fakeredis_is_judged_on_events_and_found_to_keep_nothing() {
    let (ran, _) = run_suite(&fakeredis_target(), &[]);
    ran.exits(1).closes_with("249 passed, 421 failed, 256 skipped");
    ran.says("a command to follow a primary").says("data that outlives SIGTERM");
}

#[test]
fn a_connection_that_closes_after_an_error_is_blamed_on_that_command() {
    let yaml = "{errors: allowed, steps: [SET a v, XREADGROUP GROUP g c STREAMS a >, GET a]}";
    run(yaml, &fakeredis_target(), &[]).exits(1).says("(crash/XREADGROUP/crashes)");
}

#[test]
fn redis_passes_when_its_cycle_cannot_be_driven() {
    let (ran, _) = run_suite(&undriven_redis(), &["--allow-skips"]);
    ran.exits(0).closes_with("765 passed, 0 failed, 161 skipped");
}

#[test]
fn no_step_meets_the_marker_key() {
    let yaml = "
replicas: 1
steps:
  - {cmd: SET k v, events: [set k]}
  - {cmd: KEYS *, node: replica, expect: [k], events: []}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: KEYS *, expect: [k], events: []}";
    run(yaml, &undriven_redis(), &[]).closes_with("1 passed, 0 failed, 0 skipped");
}

#[test]
fn a_restart_that_keeps_a_key_and_loses_its_timeout_fails() {
    // The wrapper makes the key permanent before it lets the server listen where it was told to.
    let workdir = Workdir::with(
        "a.yaml",
        "steps: [SET k v EX 100, stop: primary, start: primary, {cmd: TTL k, expect: 100}]",
    );
    let (redis, cli) =
        (real_server("redis-8.8.0"), real_server("redis-8.8.0").with_file_name("redis-cli"));
    let forgetful = workdir.script(
        "forgetful",
        &format!(
            "cd \"$2\"; rm -f s
            {redis:?} --port 0 --unixsocket s --dir . --save '' &
            until {cli:?} -s s PERSIST k | grep -q '^[01]'; do :; done
            {cli:?} -s s SAVE; {cli:?} -s s SHUTDOWN NOSAVE; wait
            exec {redis:?} --bind 127.0.0.1 --port \"$1\" --dir . --user default on nopass '~*' '&*' +@all '-config|resetstat'"
        ),
    );
    let ran = workdir.ttlsim(&[
        "run",
        "a.yaml",
        "--target",
        &format!("cmd:{forgetful} {{port}} {{dir}}"),
    ]);
    ran.exits(1).says("expiry/start/key-has-no-timeout");
    workdir
        .ttlsim(&["run", "a.yaml", "--target", &undriven_redis()])
        .closes_with("1 passed, 0 failed, 0 skipped");
}

#[test]
fn the_laws_of_restarts_and_replicas_can_be_tried_on_kvrocks() {
    for law in ["restart", "replica"] {
        let args = ["fuzz", "--target", &kvrocks_target(), "--law", law, "--scenarios", "2"];
        let ran = Workdir::new().ttlsim(&args);
        // The commands that Kvrocks lacks leave the run incomplete.
        ran.exits(5).says("2 scenarios, ").says(" 0 differences");
        assert!(!ran.said().contains("not fully compared"), "{}", ran.said());
        let lacking = ran.stdout.lines().find(|line| line.starts_with("Lacking")).unwrap();
        let has = ["ZLEXCOUNT", "XGROUP", "XCLAIM", "XTRIM MAXLEN"];
        assert!(
            lacking.contains("XTRIM ~") && !has.iter().any(|it| lacking.contains(it)),
            "{lacking}"
        );
    }
}

#[test]
fn a_matrix_names_what_kvrocks_does_when_time_passes_inside_a_command() {
    let args = ["matrix", "redis-8.8.0", &kvrocks_target(), "--filter", "instant/"];
    Workdir::new().ttlsim(&args).exits(5).says("if time passes inside it");
}
