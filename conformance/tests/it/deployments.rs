//! Real replicas and restarts: the parts that the built-in suite, on one release, cannot show.
#![cfg(target_os = "linux")]

use crate::servers::{deployment, passes};
use crate::support::run;

#[test]
fn a_migration_to_valkey_can_be_rehearsed() {
    let yaml = "
replicas: 1
steps:
  - SET a 1 PX 100
  - hold: replica
  - {advance: 200ms, propagates: [DEL a]}
  - crash: primary
  - promote: replica
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: GET a, node: replica, expect: null, events: [expired a], propagates: [UNLINK a]}";
    run(yaml, "redis-7.2.11", &["--node", "replica=valkey-9.1.0"]).exits(0);
    run(yaml, "redis-7.2.11", &[]).exits(1).says("UNLINK a");
}

#[test]
fn a_replica_that_cannot_read_its_primary_exits_3() {
    let yaml = "{replicas: 1, steps: [{cmd: DBSIZE, node: replica, expect: 0}]}";
    run(yaml, "redis-8.8.0", &["--node", "replica=redis-7.0.12"])
        .exits(3)
        .says("cannot follow")
        .says("RDB format version");
}

#[test]
fn a_field_timeout_lost_on_a_replica_tells_two_patch_releases_apart() {
    let yaml = "
replicas: 1
steps:
  - HSET h f 1
  - HPEXPIRE h 5000 FIELDS 1 f
  - HINCRBYFLOAT h f 0.5
  - {cmd: HPTTL h FIELDS 1 f, node: replica, expect: [5000]}";
    for engine in ["", "engine:"] {
        let run = |release| run(yaml, &format!("{engine}{release}"), &[]);
        run("redis-7.4.0").exits(1).says("-1");
        run("redis-7.4.7").exits(0);
    }
}

#[test]
fn a_reused_pair_is_linked_empty_and_read_only_however_the_last_scenario_ended() {
    const CLEAN: &str = "
replicas: 2
steps:
  - {cmd: DBSIZE, node: replica, expect: 0}
  - {cmd: SET w 1, node: replica, error: READONLY}
  - {cmd: SET a 1 PXAT 1700000000500, events: [set a, expire a]}
  - {cmd: PTTL a, node: replica, expect: 500, events: []}
  - {cmd: PTTL a, node: replica2, expect: 500, events: []}
  - {advance: 1s, events: [expired a], propagates: [DEL a]}";
    for release in ["redis-6.2.6", "redis-8.8.0"] {
        let mut servers = deployment(release);
        for mess in [
            "{hold: replica}, SET b 1",
            "{promote: replica}, {cmd: SET b 1, node: replica}",
            "{cmd: CONFIG SET replica-read-only no, node: replica}, {cmd: SET b 1, node: replica}",
            "{hold: replica}, {crash: primary}",
            "{hold: replica2}, {stop: primary}, {start: primary}",
            "{stop: replica}, {jump: 9d, node: replica2}",
            "{cmd: DEBUG SLEEP 0}",
            "{advance: 36500d}, SET b 1 PX 1, {advance: 1s}",
        ] {
            passes(&mut servers, &format!("{{replicas: 2, steps: [SET a 1, {mess}]}}"));
            passes(&mut servers, CLEAN);
        }
    }
}

#[test]
fn linking_and_recording_do_not_replace_what_the_primary_saved() {
    let mut redis = deployment("redis-8.8.0");
    let yaml = "
replicas: 1
steps:
  - SET a 1 PX 100
  - stop: primary
  - advance: 1s
  - start: primary
  - {cmd: DBSIZE, node: replica, expect: 0}
  - crash: primary
  - jump: -1s
  - start: primary
  - {cmd: PTTL a, node: replica, expect: 100}";
    passes(&mut redis, yaml);
}

#[test]
fn nodes_restart_at_both_ends_of_the_clock() {
    let mut redis = deployment("redis-8.8.0");
    for clock in [0_i64, 8_999_999_990_000] {
        let yaml = format!(
            "clock: {clock}
replicas: 1
persistence: aof
steps:
  - SET a 1 PX 100
  - crash: primary
  - start: primary
  - {{cmd: PTTL a, node: replica, expect: 100}}"
        );
        passes(&mut redis, &yaml);
    }
}

#[test]
fn a_tick_makes_a_writable_replica_forget_a_timeout_that_was_overwritten() {
    let mut redis = deployment("redis-8.8.0");
    let yaml = "
replicas: 1
config: {replica-read-only: 'no'}
steps:
  - {cmd: SET a v PX 1000, node: replica}
  - SET a v
  - advance: 1s
  - SET a v PX 100
  - hold: replica
  - {advance: 1s, node: replica, events: []}
  - {cmd: DBSIZE, node: replica, expect: 1}";
    passes(&mut redis, yaml);
}

#[test]
fn a_long_stream_is_kept_back_whole() {
    let mut redis = deployment("redis-8.8.0");
    let value = "v".repeat(100_000);
    let yaml = format!(
        "replicas: 1
steps:
  - hold: replica
  - {{repeat: 100, steps: [SET k$i {value}]}}
  - advance: 36500d
  - {{cmd: DBSIZE, node: replica, expect: 0}}
  - release: replica
  - {{cmd: DBSIZE, node: replica, expect: 100}}"
    );
    passes(&mut redis, &yaml);
}

/// Linking the second replica anew ticks the primary, which then finds the first one long silent.
#[test]
fn a_link_from_a_scenario_decades_earlier_does_not_drop_in_the_next() {
    let pair = "{replicas: 2, steps: [promote: replica2]}\n---\n\
                {replicas: 2, clock: 4294967294000, steps: [{cmd: SAVE, expect: OK}]}\n---\n";
    run(&pair.repeat(20), "redis-8.8.0", &["-j1"]).exits(0);
}

/// Redis 6.2 can then wait for the reply to its handshake before it answers anything else.
#[test]
fn a_primary_can_follow_the_replica_that_it_has_just_lost() {
    let yaml = "
replicas: 1
steps:
  - repeat: 10
    steps:
      - promote: replica
      - {follow: replica, node: primary}
      - promote: primary
      - {follow: primary, node: replica}
  - SET k v
  - {cmd: GET k, node: replica, expect: v}";
    run(yaml, "redis-6.2.6", &[]).exits(0);
}

#[test]
fn the_engine_leaves_a_broadcast_on_a_demoted_primary_to_servers() {
    let yaml = "
replicas: 1
protocol: 3
steps:
  - promote: replica
  - {cmd: CLIENT TRACKING ON BCAST, node: replica}
  - {follow: primary, node: replica}
  - SET a v
  - {cmd: PING, node: replica, pushes: [invalidate, invalidate a]}";
    run(yaml, "engine:valkey-9.0.3", &[]).exits(4).says("BCAST on a replica");
    run(yaml, "valkey-9.0.3", &[]).exits(0);
}
