//! Background expiry: how late it may be, and the batches in which it takes fields.

use ttlsim_engine::Profile;
use ttlsim_sim::model;
use ttlsim_sim::scenario::read;

use super::{fault, run};
use crate::support::Workdir;
use crate::verdicts::wrong_server;

#[test]
fn a_server_that_never_reclaims_fails_under_sampling() {
    let idle = wrong_server("idle");
    run(&fault("never-reclaims"), &idle, &[]).exits(1).says("expired a");
    let in_small_steps =
        "{active_expiry: sampled, steps: [SET a v PX 10, {repeat: 10, steps: [advance: 100ms]}]}";
    run(in_small_steps, &idle, &[]).exits(1).says("expired a");
    let on_a_replica = "
active_expiry: sampled
replicas: 1
config: {replica-read-only: 'no'}
steps: [{cmd: SET a v PX 10, node: replica}, advance: 10s]";
    run(on_a_replica, &idle, &[]).exits(1).says("expired a");
    run(on_a_replica, "redis-8.8.0", &[]).exits(0);
}

#[test]
fn the_fuzzer_finds_a_server_that_never_reclaims_keys() {
    let idle = wrong_server("idle");
    // That profile has no field timeouts, whose sweep is not left to chance.
    let args = ["--active-expiry", "sampled", "--scenarios", "12", "--profile", "redis-7.2"];
    let ran = Workdir::new().ttlsim(&[&["fuzz", "--target", &idle], &args[..]].concat());
    ran.exits(1).says("event expired");
}

#[test]
fn no_release_is_late_in_a_large_table_or_a_sparse_one() {
    let yaml = "
active_expiry: sampled
steps:
  - {repeat: 600, steps: [SET live$i v EX 3600]}
  - {repeat: 30, steps: [SET dead$i v PX 10]}
  - advance: 30s
  - {cmd: DBSIZE, expect: 600}
---
active_expiry: sampled
steps:
  - repeat: 16
    steps:
      - SELECT $i
      - SET last v PX 10
      - {repeat: 300, steps: [SET k$i v EX 3600]}
      - {repeat: 300, steps: [DEL k$i]}
  - advance: 20s
  - {cmd: DBSIZE, expect: 0}";
    for release in ["redis-6.2.6", "redis-7.2.11", "redis-8.8.0", "valkey-9.1.0"] {
        run(yaml, release, &[]).exits(0);
    }
}

#[test]
fn an_early_cycle_fails_although_idle_sweeps_are_left_out() {
    let yaml = "
steps:
  - {repeat: 200, steps: [SET k$i v EX 3600]}
  - SET soon v PX 5500
  - {repeat: 120, steps: [advance: 1s]}
  - {cmd: DBSIZE, expect: 200}";
    run(yaml, &wrong_server("early=soon"), &[])
        .exits(1)
        .says("a\n    - SET soon v PX 5500\n    - advance: 5s\n");
    run(yaml, "valkey-9.1.0", &[]).exits(0);
}

#[test]
fn a_quick_pass_finds_a_key_at_its_deadline_and_leaves_the_settings_alone() {
    let yaml = "
config: {hz: 20}
steps:
  - {repeat: 6000, steps: [SET k$i v EX 3600]}
  - {repeat: 50, steps: [SET due$i v PX 50]}
  - advance: 50ms
  - advance: 1s
  - {cmd: DBSIZE, expect: 6000}
  - {cmd: CONFIG GET hz, expect: [hz, 20]}
  - {cmd: CONFIG GET active-expire-effort, expect: [active-expire-effort, 1]}";
    for release in ["redis-6.2.6", "redis-8.8.0", "valkey-9.1.0"] {
        run(yaml, release, &[]).exits(0);
    }
}

/// A hash with this many fields, all due at once.
fn hash(key: &str, fields: usize) -> String {
    format!("{{repeat: {fields}, steps: [HSET {key} f$i v, HPEXPIRE {key} 10 FIELDS 1 f$i]}}")
}

#[test]
fn fields_are_reclaimed_in_the_batches_of_each_release() {
    let mut yaml = fault("many-fields");
    for (header, steps) in [
        ("", hash("a", 80)),
        ("", hash("a", 81)),
        ("", format!("{}, HSET a kept v", hash("a", 1000))),
        ("", [hash("a", 700), hash("b", 700), hash("c", 700)].join(", ")),
        ("", format!("{}, PEXPIRE a 10", hash("a", 1100))),
        ("active_expiry: sampled, ", hash("a", 2100)),
        ("config: {hz: 100, active-expire-effort: 3}, ", hash("a", 250)),
    ] {
        yaml += &format!("\n---\n{{{header}steps: [{steps}, advance: 1s, DBSIZE]}}");
    }
    for release in ["redis-7.4.0", "redis-8.8.0", "valkey-9.1.0"] {
        run(&yaml, release, &[]).exits(0).closes_with("8 passed, 0 failed, 0 skipped");
    }
}

#[test]
fn a_batch_too_many_or_too_few_is_not_followed() {
    let yaml = format!("steps: [{}, advance: 1s]", hash("a", 1001));
    let scenario = &read::scenarios(yaml.as_bytes()).unwrap()[0];
    for release in ["redis-8.8", "valkey-9.1"] {
        let profiles = release.parse::<Profile>().unwrap().into();
        let sound = model::predict(scenario, &profiles).transcript;
        let (mut more, mut fewer) = (sound.clone(), sound.clone());
        let batch = fewer.entries.last_mut().unwrap().seen.events.remove(0);
        more.entries.last_mut().unwrap().seen.events.insert(0, batch);
        for wrong in [more, fewer] {
            assert!(model::explain(scenario, &profiles, &wrong).transcript == sound, "{release}");
        }
    }
}

/// Valkey's cycle then goes round until its time is up, which on a held clock it never is by itself.
#[test]
fn a_cycle_that_waits_for_its_time_limit_is_no_hang() {
    let names = Vec::from_iter((0..80).map(|i| format!("f{i}")));
    let (pairs, names) = (names.join(" 1 "), names.join(" "));
    let yaml = format!(
        "steps:
  - repeat: 20
    steps: [HSET h$i kept 1 {pairs} 1, HPEXPIRE h$i 10 FIELDS 80 {names}]
  - advance: 100ms
  - {{repeat: 20, steps: [{{cmd: HLEN h$i, expect: 1}}]}}"
    );
    run(&yaml, "valkey-9.1.0", &[]).exits(0);
}
