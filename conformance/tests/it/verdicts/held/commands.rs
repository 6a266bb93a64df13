//! Commands that block, take time, see idle times or bring pushes.

use ttlsim_sim::run::transcript::PUSH_LINE;

use super::{fault, run};
use crate::verdicts::wrong_server;

#[test]
fn a_check_on_a_reply_that_never_came_fails() {
    run(&fault("never-wakes"), "redis-6.2.6", &[]).exits(1).says("NOGROUP");
    let goes_on = "
steps:
  - {cmd: BLPOP l 0, client: b, expect: null}
  - {cmd: PING, client: b}
  - {cmd: ECHO last, expect: last}";
    run(goes_on, "redis-6.2.6", &["--transcript"]).exits(1).says("ECHO last -> ");
    run(&fault("never-wakes"), "redis-8.8.0", &[]).exits(0);
}

#[test]
fn a_blocked_command_is_not_given_up_early() {
    let outlives_another_node = "
replicas: 1
steps:
  - {cmd: BLPOP l 0, client: b, expect: [l, x]}
  - stop: replica
  - RPUSH l x";
    let meets_a_saved_reply = "
steps:
  - {cmd: ECHO x, save: x}
  - {cmd: BLPOP l 0, client: b, expect: [l, x]}
  - cmd: [RPUSH, l, {saved: x}]";
    run(outlives_another_node, "redis-8.8.0", &[]).exits(0);
    run(meets_a_saved_reply, "redis-8.8.0", &[]).says("still blocked").says("0 failed, 1 skipped");
}

#[test]
fn time_inside_a_command_is_skipped() {
    let mut yaml = fault("time-in-exec");
    for waits in [
        r#"[EVAL, "local t = redis.call('TIME')[1] while redis.call('TIME')[1] == t do end", 0]"#,
        "[CONFIG, SET, key-load-delay, 10]",
    ] {
        yaml += &format!("\n---\nsteps: [{{cmd: PING, expect: PONG}}, {{cmd: {waits}}}]");
    }
    let ran = run(&yaml, "redis-6.2.6", &[]);
    ran.says("inside a command").closes_with("0 passed, 0 failed, 3 skipped");
}

#[test]
fn idle_time_follows_the_clock() {
    let later = "
clock: 1600000000000
steps:
  - SET k v
  - jump: 7s
  - {cmd: OBJECT IDLETIME k, expect: 7}
  - SET dead v PX 1
  - jump: 1s
  - {cmd: DBSIZE, expect: 2}";
    for release in ["redis-6.2.6", "redis-8.8.0", "valkey-9.1.0"] {
        run(&format!("{}\n---{later}", fault("idle-time")), release, &["-j1"]).exits(0);
    }
}

/// The lines of a transcript, from the first that has `start`.
fn lines_from<'t>(text: &'t str, start: &str) -> Vec<&'t str> {
    text.lines().skip_while(|line| !line.contains(start)).collect()
}

#[test]
fn a_push_is_on_the_next_reply_to_its_client() {
    let (sound, deaf) = (wrong_server("none"), wrong_server("nopush"));
    for target in ["redis-6.2.6", "redis-8.8.0", "valkey-9.1.0", &sound] {
        let ran = run(&fault("dropped-push"), target, &["--transcript"]);
        let push = lines_from(&ran.exits(0).stdout, "PING")[1];
        assert_eq!(push, format!(r#"{PUSH_LINE}["invalidate", ["k"]]"#));
    }
    run(&fault("dropped-push"), &deaf, &[]).exits(1).says("invalidate");
}

#[test]
fn pushes_that_no_reply_follows_are_on_the_step_that_ends_the_connection() {
    for (waits, last) in
        [("PING", "{advance: 1s}"), ("BLPOP l 0", "{advance: 1s}, {crash: primary}")]
    {
        let yaml = format!(
            "steps: [HELLO 3, CLIENT TRACKING ON BCAST, {{repeat: 3, steps: [SET k$i v PX 10]}}, \
             {{cmd: PING, expect: PONG}}, {waits}, {last}]"
        );
        let ran = run(&yaml, "redis-8.8.0", &["--transcript"]);
        let ending = if last.contains("crash") { " crash" } else { " advance" };
        let pushes = (0..3).map(|n| format!(r#"{PUSH_LINE}["invalidate", ["k{n}"]]"#));
        assert_eq!(lines_from(&ran.stdout, ending)[1..4], pushes.collect::<Vec<_>>());
    }
}

#[test]
fn a_pause_is_skipped_behind_a_proxy_that_forwards_one_command_at_a_time() {
    let yaml =
        "steps: [SET k v PX 10, CLIENT PAUSE 500 WRITE, advance: 1s, {cmd: GET k, expect: null}]";
    run(yaml, &crate::verdicts::wrong_server("none"), &[]).exits(4).says("lacks MONITOR");
}

#[test]
fn a_setting_that_the_server_does_not_have_is_a_lack_and_a_refused_value_is_not() {
    let set =
        |pair| run(&format!("steps: [{{cmd: CONFIG SET {pair}, expect: OK}}]"), "redis-6.2.6", &[]);
    set("latency-tracking no").exits(4).says("lacks the setting latency-tracking");
    set("tcp-keepalive never").exits(1);
}

#[test]
fn no_scenario_inherits_the_state_of_a_connection() {
    let leaves = ["SELECT 1", "WATCH k", "MULTI", "HELLO 3", "CLIENT SETNAME a", "BLPOP l 0"];
    let clean = "steps:
  - {cmd: SET k v, events: [set k]}
  - MULTI
  - CLIENT GETNAME
  - HGETALL h
  - {cmd: EXEC, expect: {exactly: '[(nil), []]'}}";
    let documents =
        leaves.map(|line| format!("steps: [{{cmd: PING, expect: PONG}}, {line}]\n---\n{clean}"));
    run(&documents.join("\n---\n"), "redis-8.8.0", &["-j1"])
        .says("a command was never answered")
        .closes_with("11 passed, 0 failed, 1 skipped");
}

#[test]
fn no_scenario_inherits_the_functions_of_a_replica_whose_link_was_down() {
    let yaml = r##"replicas: 1
steps:
  - {cmd: [FUNCTION, LOAD, "#!lua name=g\nredis.register_function('g', function() end)"], expect: g}
  - promote: replica
  - {follow: replica, node: primary}
  - disconnect: primary
---
replicas: 1
steps: [{cmd: FCALL g 0, error: ERR Function not found}]"##;
    run(yaml, "redis-8.8.0", &["-j1"]).closes_with("2 passed, 0 failed, 0 skipped");
}
