//! A crash or a hang costs the one scenario that caused it.

use std::process::Stdio;

use super::Hosted;
use crate::support::{Ran, Workdir};
use crate::verdicts::wrong_server;

/// Eight scenarios that are asleep for a while, and one that then sends this command.
fn crowd_with(command: &str) -> Workdir {
    let steps = |last: &str| format!("steps: [SET k 1 EX 900, advance: 300ms, {last}]");
    let workdir = Workdir::with("c/culprit.yaml", steps(&format!("{{cmd: {command}, expect: 2}}")));
    for number in 0..8 {
        let check = "advance: 100ms, {cmd: EXISTS k, expect: 1}";
        workdir.write(&format!("c/bystander{number}.yaml"), steps(check));
    }
    workdir
}

#[test]
fn only_the_scenario_that_crashes_the_server_alone_fails() {
    let (workdir, server) = (crowd_with("INCR k"), wrong_server("crash=INCR"));
    workdir.write("c/second.yaml", "steps: [{cmd: INCR a, expect: 1}]");
    workdir.write("known.yaml", "fails: {c/culprit: dies, c/second: dies}");
    for clock in ["real", "held"] {
        let run = ["run", "c", "-t", &server, "--clock", clock, "--allow-skips"];
        let ran = workdir.ttlsim(&[&run[..], &["--verbose"]].concat());
        ran.exits(1).says("FAIL culprit").says("step:     INCR k").says("FAIL second");
        ran.closes_with("8 passed, 2 failed, 0 skipped");
        workdir.ttlsim(&[&run[..], &["--known", "known.yaml"]].concat()).exits(0);
    }
}

#[test]
fn a_crash_that_no_scenario_repeats_fails_the_run_in_every_report() {
    let (workdir, server) = (crowd_with("INCR k"), wrong_server("crashonce=INCR"));
    let reports = ["--json", "r.json", "--junit", "r.xml", "--html", "r.html"];
    let run = ["run", "c", "-t", &server, "--clock", "real", "--allow-skips"];
    let ran = workdir.ttlsim(&[&run[..], &reports].concat());
    ran.exits(1).says("c/culprit").closes_with("9 passed, 0 failed, 0 skipped");
    for report in ["r.json", "r.xml", "r.html"] {
        assert!(workdir.read(report).contains("it did not happen again"), "{report}");
    }
}

#[test]
fn a_server_at_a_url_that_stays_away_has_no_scenario_blamed() {
    let mut server = Hosted::start("");
    let long = "steps: [SET k v EX 900, advance: 3s, {cmd: GET k, expect: v}]";
    let workdir = Workdir::with("c/a.yaml", long).and("c/b.yaml", long);
    let mut command = workdir.command(&["run", "c", "--json", "r.json", "-t", &server.url()]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    server.await_keys(2);
    drop(server);
    let ran = Ran::ended(child.wait_with_output().unwrap());
    ran.exits(1).says("in flight:\n  c/a\n  c/b").says("is left alone");
    ran.closes_with("0 passed, 0 failed, 0 skipped");
    assert_eq!(workdir.json("r.json")["not_run"], 2);
}

#[test]
fn the_fuzzer_shrinks_a_crash_on_real_time() {
    let server = wrong_server("crash=PTTL");
    let fuzz = ["fuzz", "-t", &server, "--clock", "real", "--profile", "redis-8.8"];
    let ran = Workdir::new().ttlsim(&[&fuzz[..], &["--scenarios", "4"]].concat());
    ran.exits(1).says("crash/PTTL/crashes").says("1 differences").says("4 scenarios");
}

#[test]
fn a_server_that_does_not_know_ping_at_first_is_waited_for() {
    let script = r#"
import socket, sys
listener = socket.create_server(("127.0.0.1", int(sys.argv[1])))
for _ in range(3):
    client = listener.accept()[0]
    client.recv(99)
    client.sendall(b"-ERR unknown command `PING`, with args beginning with: \r\n")
"#;
    let redis = crate::support::real_server("redis-8.8.0");
    let target = format!(
        "cmd:python3 early.py {{port}}; exec {redis:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}}"
    );
    let workdir = Workdir::with("early.py", script).and("a.yaml", super::SIMPLE);
    workdir.ttlsim(&["run", "a.yaml", "-t", &target, "--clock", "real", "--allow-skips"]).exits(0);
}
