//! Wrong servers and false checks, which must never pass.

use super::{workdir_with, wrong_server};
use crate::support::Workdir;

const PASSING: &str = "steps: [{cmd: PING, expect: PONG}]";

#[test]
fn a_false_check_fails_though_the_engine_stops_later() {
    let ran = workdir_with(&["check-before-unmodelled"]).line("run .");
    ran.exits(1).says("expected: 99").closes_with("0 passed, 1 failed, 0 skipped");
}

#[test]
fn what_the_engine_can_follow_is_compared() {
    let (floor, sound) = (wrong_server("floor"), wrong_server("none"));
    let workdir = workdir_with(&["prefix-uncompared"]);
    workdir
        .ttlsim(&["run", ".", "-t", &floor])
        .exits(1)
        .says("- TTL k\n      expected: 2\n      actual:   1");
    workdir.ttlsim(&["run", ".", "-t", &sound]).exits(0);

    workdir.write(
        "prefix-uncompared.yaml",
        workdir.read("prefix-uncompared.yaml").replace("1500", "1900"),
    );
    let on_real_time =
        |target| workdir.ttlsim(&["run", ".", "-t", target, "--clock", "real", "--allow-skips"]);
    on_real_time(&floor).exits(1).says("expected: 2");
    on_real_time(&sound).exits(0);
}

#[test]
fn a_snapshot_binds_the_engine_as_it_binds_a_server() {
    let workdir = workdir_with(&["negative-timeout"]);
    workdir.line("run . --update").exits(0);
    for target in ["engine:valkey-9.1", "valkey-9.1.0"] {
        workdir.ttlsim(&["run", ".", "-t", target]).exits(1).says("event expired k");
    }
    workdir.line("run . --profile valkey-9.1").exits(0).says("sets aside a snapshot");

    workdir.line("run . --update -t engine:valkey-9.1").exits(0);
    for target in ["engine:valkey-9.1", "valkey-9.1.0", "engine"] {
        workdir.ttlsim(&["run", ".", "-t", target]).exits(0);
    }
}

#[test]
fn a_snapshot_binds_a_server_only_scenario() {
    let workdir = workdir_with(&["negative-timeout"]);
    let run = |options: &[&str]| workdir.ttlsim(&[&["run", "."], options].concat());
    run(&["--update"]).exits(0);
    let scenario = workdir.read("negative-timeout.yaml") + "  - {cmd: PFADD s v, expect: 1}\n";
    workdir.write("negative-timeout.yaml", scenario);
    run(&["-t", "valkey-9.1.0"]).exits(1).says("event expired k");

    run(&["-t", "redis-8.8.0", "--update"]).exits(0).says("wrote 1 snapshot");
    assert!(workdir.read("snapshots/negative-timeout.snap").contains("event pfadd s"));
    run(&["-t", "redis-8.8.0"]).exits(0);
    run(&["-t", "redis-8.8.0", "--clock", "real", "--allow-skips"]).exits(0);
    run(&["-t", "valkey-9.1.0"]).exits(1);
    run(&["-t", "engine:valkey-9.1"]).exits(1);
    run(&[]).exits(4).says("does not model PFADD");
}

#[test]
fn no_snapshot_is_taken_of_what_a_target_hides() {
    let target = wrong_server("refuse=SYNC");
    let workdir = workdir_with(&["negative-timeout"]);
    let ran = workdir.ttlsim(&["run", ".", "--update", "-t", &target, "--allow-skips"]);
    ran.exits(4).says("a snapshot needs the target's propagated commands");
    assert!(!workdir.path().join("snapshots").exists());
}

#[test]
fn a_check_that_was_not_observed_is_a_skip_in_every_report() {
    let target = wrong_server("refuse=SYNC");
    let workdir = workdir_with(&["unobserved"]);
    workdir.write("passing.yaml", PASSING);
    let reports = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"];
    let ran =
        workdir.ttlsim(&[&["run", ".", "-t", &target, "--allow-skips"], &reports[..]].concat());
    ran.exits(0).says("it checks propagated commands").closes_with("1 passed, 0 failed, 1 skipped");
    let report = workdir.json("r.json");
    assert_eq!(report["scenarios"][1]["status"], "skipped");
    assert!(workdir.read("r.xml").contains("<skipped message=\"it checks propagated"));
    assert!(workdir.read("r.html").contains("1 not decided"));

    let matrix = workdir.ttlsim(&["matrix", "engine", &target, "--cases", "unobserved.yaml"]);
    matrix.exits(5).closes_with("1 scenario: 0 differ, 0 agree, 1 not compared");
    let bisect = workdir.ttlsim(&["bisect", "unobserved.yaml", "engine", &target]);
    bisect.exits(4).says("it checks propagated commands");
}

#[test]
fn a_server_without_a_stream_scores_nothing_for_propagation() {
    let target = wrong_server("refuse=SYNC");
    let ran = Workdir::new().ttlsim(&["run", "-t", &target, "--filter", "cases/propagation/"]);
    ran.exits(4).says("0 passed, 0 failed");
}

#[test]
fn no_reply_is_changed_to_meet_a_check() {
    let workdir = workdir_with(&["near-number"]);
    let run = || workdir.line("run . -t redis-8.8.0 --clock real --allow-skips");
    run().exits(1).says("actual:   1001");

    let script = "redis.call('pttl', 'k'); return 1102";
    workdir.write(
        "near-number.yaml",
        format!("steps:\n  - cmd: [EVAL, \"{script}\", 0]\n    expect: 1101"),
    );
    run().exits(4).says("may be a count of milliseconds");
}

#[test]
fn nothing_accepts_a_server_on_which_the_basics_cannot_be_tried() {
    let workdir = Workdir::with("passing.yaml", PASSING);
    workdir.write("s/ttl.yaml", "steps: [SET k v EX 9, {cmd: TTL k, expect: 9}]");
    for modes in ["refuse=TTL+PTTL+EXPIRE+DEBUG", "refuse=TTL+PTTL,words=ERR_not_today"] {
        let target = wrong_server(modes);
        for clock in ["real", "held"] {
            let run = |options: &[&str]| {
                let common = ["run", "passing.yaml", "s", "-t", &target, "--clock", clock];
                workdir.ttlsim(&[&common, options].concat())
            };
            run(&["--write-known", "k.yaml"]);
            run(&["--known", "k.yaml", "--allow-skips"]).exits(5).says("could not be set and read");
            std::fs::remove_file(workdir.path().join("k.yaml")).unwrap();
        }
    }
    let target = wrong_server("refuse=TTL+PTTL+EXPIRE+DEBUG");
    let real = ["-t", &target, "--clock", "real", "--allow-skips"];
    workdir.ttlsim(&[&["run", "--filter", "in-place/"], &real[..]].concat()).exits(5);
    let fuzzed = workdir.ttlsim(&[&["fuzz", "--scenarios", "8"], &real[..]].concat());
    fuzzed.exits(4).closes_with("8 scenarios, 0 steps, 0 differences");

    let hurried =
        ["run", "s", "-t", "redis-8.8.0", "--clock", "real", "--allow-skips", "--max-wait", "0s"];
    workdir.ttlsim(&hurried).exits(5).says("could not be set and outlived");
}

#[test]
fn no_file_accepts_a_run_in_which_nothing_passed() {
    let workdir = Workdir::with("a.yaml", "steps: [{cmd: TTL k, expect: 1}]");
    workdir.write("k.yaml", "fails: {'*': everything}");
    workdir.line("run a.yaml --known k.yaml").exits(4).says("nothing passed");
}

#[test]
fn a_claimed_version_cannot_empty_the_suite() {
    let target = wrong_server("version=2.6.0,floor,idle");
    let workdir = Workdir::new();
    let run = |filter| {
        workdir.ttlsim(&["run", "-t", &target, "--filter", filter, "--exclude", "variant"])
    };
    run("cases/ttl/").exits(1).says("TTL");
    run("cases/active/").exits(1);
    // The one case left out is for a server that refuses these options.
    run("cases/options/").exits(0).says("was fitted").closes_with("31 passed, 0 failed, 1 skipped");
}

#[test]
fn a_law_excuses_a_count_only_where_something_is_dead() {
    use ttlsim_engine::{Profile, Reply};
    use ttlsim_sim::fuzz::{Comparer, Harness, Law, Oracle};
    use ttlsim_sim::model::simulated::Simulated;

    let is_found = |steps: &str| {
        let file = format!("active_expiry: off\nsteps: [HSET h f 1 g 2, SET k v, {steps}]");
        let scenario = ttlsim_sim::scenario::read::scenarios(file.as_bytes()).unwrap().remove(0);
        // The reply to the last command, a count, is one too many.
        let last = scenario.steps.last().unwrap().action.clone();
        let target = Box::new(Simulated::new(Profile::default()).hooked(move |engine, action| {
            let mut seen = engine.act(action)?;
            if let Some(Reply::Int(count)) = &mut seen.reply {
                *count += i64::from(*action == last);
            }
            Ok(seen)
        }));
        let mut rig =
            Harness { target, ..Harness::modelled(Oracle::Law(Law::Sweep), Profile::default()) };
        !rig.compare(&scenario).unwrap().mismatches.is_empty()
    };
    let (dead_key, dead_field) =
        ("PEXPIRE k 5, advance: 1s", "HPEXPIRE h 5 FIELDS 1 f, advance: 1s");
    for count in ["HLEN h", "HSET h f 3", "HDEL h f"] {
        assert!(is_found(count) && is_found(&format!("{dead_key}, {count}")), "{count}");
        assert!(!is_found(&format!("{dead_field}, {count}")), "{count}");
    }
    assert!(is_found("DBSIZE") && is_found(&format!("{dead_field}, DBSIZE")));
    assert!(!is_found(&format!("{dead_key}, DBSIZE")));
}
