//! A crash fails a scenario whenever it happens, and a sound pair is never taken for a broken one.

use super::{fault, run};
use crate::verdicts::wrong_server;

#[test]
fn a_crash_while_cleaning_up_fails_the_scenario_before_it() {
    let server = wrong_server("flushcrash");
    let ran = run(&fault("three-volatile"), &server, &["-j1"]);
    ran.exits(1).says("on being emptied").closes_with("0 passed, 3 failed, 0 skipped");

    let yaml = "
name: skipped
steps: [{cmd: SET a v PX 10, expect: OK}, SHUTDOWN]
---
name: innocent
steps: [{cmd: SET a v, expect: OK}]";
    let ran = run(yaml, &server, &["-j1"]);
    ran.exits(1).says("a.yaml:3: skipped").closes_with("1 passed, 1 failed, 0 skipped");
}

#[test]
fn a_crash_that_does_not_happen_again_fails_however_the_replay_ends() {
    let server = wrong_server("crashonce=INCR");
    for ending in ["GET a", "ACL SETUSER nobody", "SHUTDOWN"] {
        let yaml = format!("steps: [{{cmd: INCR a, expect: 1}}, {ending}]");
        run(&yaml, &server, &[]).exits(1).says("crashed");
    }
}

#[test]
fn a_replica_copies_a_large_primary() {
    for size in ["100000000", "300000000"] {
        run(&fault("big-resync").replace("300000000", size), "redis-8.8.0", &[]).exits(0);
    }
}
