//! `ttlsim fuzz` on servers that have faults, lacks and their own cycle of expiry.

use super::totals;
use crate::support::{Ran, Workdir};
use crate::third_party::{fakeredis_target, kvrocks_target, undriven_redis};
use crate::verdicts::wrong_server;

/// Runs `ttlsim LINE --target TARGET`.
fn on(workdir: &Workdir, target: &str, line: &str) -> Ran {
    workdir.ttlsim(&Vec::from_iter(line.split(' ').chain(["--target", target])))
}

fn first_row(ran: &Ran) -> &str {
    ran.stdout.lines().skip_while(|line| !line.starts_with("class ")).nth(1).unwrap_or_default()
}

#[test]
fn the_file_that_run_writes_accepts_its_causes_and_no_lost_timeout() {
    let (workdir, fuzz) = (Workdir::new(), "fuzz --known k.yaml --scenarios 60");
    let harmless = wrong_server("plain,errors");
    let run = "run --exclude variant --exclude large/ --exclude restarts/";
    on(&workdir, &harmless, &format!("{run} --write-known k.yaml")).exits(1);
    on(&workdir, &harmless, &format!("{run} --known k.yaml")).exits(0);
    on(&workdir, &harmless, fuzz).exits(0).says("2 causes accepted");
    for command in ["APPEND", "HSET", "RPUSH"] {
        let ran = on(&workdir, &wrong_server(&format!("plain,errors,persist={command}")), fuzz);
        ran.exits(1).says(&format!("(expiry/{command}/key-has-no-timeout)"));
        let row = first_row(&ran);
        assert!(row.ends_with(&format!("{command} leaves a key without its timeout")), "{row}");
    }
}

#[test]
fn an_accepted_cause_does_not_hide_another_with_its_symptom() {
    let workdir = Workdir::new();
    let fuzz = |commands, options| {
        let target = wrong_server(&format!("persist={commands}"));
        on(&workdir, &target, &format!("fuzz --scenarios 60 --fail-on expiry {options}"))
    };
    fuzz("HSET", "--write-known k.yaml").exits(1);
    let file = workdir.read("k.yaml");
    assert!(file.contains("  expiry/HSET/key-has-no-timeout: ") && !file.contains("scenario:"));
    fuzz("HSET", "--known k.yaml").exits(0);
    fuzz("HSET+APPEND", "--known k.yaml").exits(1).says("(expiry/APPEND/key-has-no-timeout)");
}

#[test]
fn what_is_learnt_does_not_depend_on_jobs() {
    let target = wrong_server("floor,persist=HSET,answer=KEEPTTL=:7");
    // Chance decides whether `RANDOMKEY` meets a key that has lost its timeout, and so how many scenarios differ.
    let line = |jobs| format!("fuzz --exclude RANDOMKEY --scenarios 24 -j {jobs}");
    let [one, three] = [1, 3].map(|jobs| on(&Workdir::new(), &target, &line(jobs)));
    assert_eq!(one.exits(1).stdout, three.stdout);
}

#[test]
fn error_codes_and_fail_on_narrow_what_fails() {
    let fuzz = |options| {
        on(&Workdir::new(), &wrong_server("errors"), &format!("fuzz --scenarios 6 {options}"))
    };
    fuzz("--fail-on form").exits(1).says("(form/error-wording)");
    fuzz("--fail-on crash,expiry").exits(0).says("1 cause accepted");
    assert!(!fuzz("--error-codes").exits(0).said().contains("accepted"));
}

#[test]
fn a_lack_is_not_generated_and_a_file_pins_it() {
    let workdir = Workdir::new();
    let fuzz = |commands, options| {
        let target = wrong_server(&format!("refuse={commands}"));
        on(&workdir, &target, &format!("fuzz --scenarios 10 {options}"))
    };
    let ran = fuzz("APPEND", "--write-known k.yaml");
    ran.exits(5).says("Lacking, so not generated: APPEND\n");
    assert!(!ran.said().contains("not fully compared"), "{}", ran.said());
    fuzz("APPEND", "--known k.yaml").exits(0);
    fuzz("APPEND+LSET", "--known k.yaml").exits(1).says("lacks LSET, which k.yaml does not list");
}

#[test]
fn the_moment_of_reclaiming_is_no_difference_between_two_servers() {
    for peer in ["redis-8.8.0".to_owned(), undriven_redis()] {
        let target = undriven_redis();
        let args =
            ["fuzz", "-t", &target, "--against", &peer, "--scenarios", "40", "--allow-skips"];
        assert!(totals(Workdir::new().ttlsim(&args).exits(0))[1] > 4000);
    }
}

#[test]
fn two_servers_that_are_not_redis_can_be_compared() {
    let (target, peer) = (fakeredis_target(), kvrocks_target());
    let args =
        ["fuzz", "-t", &target, "--against", &peer, "--scenarios", "1", "--clusters", "never"];
    let ran = Workdir::new().ttlsim(&args);
    // Each side lacks one of these commands.
    ran.exits(1).says("HEXPIRE, ").says("ZRANGESTORE").says("(unrelated/COPY/");
}
