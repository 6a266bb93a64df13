//! A Cluster gives the same verdicts through every node.

use std::thread;

use super::Hosted;
use crate::support::{Workdir, eventually, run};
use crate::verdicts::settings::shards;

/// Each needs the whole node, and has keys in several slots.
const ALONE: &str = "
name: keys in replies and patterns
steps:
  - MSET a 1 b 2 ab 3
  - {cmd: KEYS b*, expect: [b]}
  - {cmd: PEXPIRE b 90000, events: [expire b]}
  - {cmd: DBSIZE, expect: 3}
---
name: a value that is spelled like the key of an unmodelled command
steps:
  - ZADD a 0 a
  - {cmd: GEODIST a a a, expect: '0.0000'}
  - {cmd: ZMPOP 2 b a MIN, expect: [a, [[a, 0]]]}
---
name: a mistake
steps: [{cmd: EXPIRE c 1 SOON, error: ERR}, {cmd: DBSIZE, expect: 0}]";

#[test]
fn scenarios_that_run_alone_are_decided_on_every_primary_at_once() {
    let mut nodes = shards(&["0 5000", "5001 10000", "10001 16383"]);
    thread::scope(|scope| {
        for url in nodes.iter().map(Hosted::url) {
            scope.spawn(move || {
                for _ in 0..3 {
                    run(ALONE, &url, &["--disposable"])
                        .closes_with("3 passed, 0 failed, 0 skipped");
                }
                let wrong = ALONE.replace("expect: [b]", "expect: [ab]");
                run(&wrong, &url, &["--disposable"]).closes_with("2 passed, 1 failed, 0 skipped");
            });
        }
    });
    nodes.iter_mut().for_each(|node| node.await_keys(0));
}

#[test]
fn the_markers_of_a_run_on_another_node_are_no_events() {
    let mut nodes = shards(&["0 0", "1 16383"]);
    let scenario = "steps: [{cmd: SET a 1 EX 900, events: [set a, expire a]}, \
                    {advance: 2s, events: []}, MEMORY USAGE a]";
    let url = nodes[1].url();
    thread::scope(|scope| {
        let running = scope.spawn(|| run(scenario, &url, &["--disposable"]));
        while !running.is_finished() {
            nodes[0].call("PUBLISH __keyspace@0__: ttlsim:{other}:1:");
            thread::sleep(std::time::Duration::from_millis(20));
        }
        running.join().unwrap().closes_with("1 passed, 0 failed, 0 skipped");
    });
}

#[test]
fn a_replica_stands_for_its_primary_but_never_has_it_erased() {
    let mut nodes = shards(&["0 16383", ""]);
    let id = nodes[0].call("CLUSTER MYID").to_string();
    eventually("the replica follows", || {
        nodes[1].call(&format!("CLUSTER REPLICATE {id}")) == ttlsim_engine::Reply::ok()
    });
    nodes[0].call("SET mine 1");
    let (workdir, url) = (Workdir::with("a.yaml", super::SIMPLE), nodes[1].url());
    workdir.line(&format!("run a.yaml -t {url} --allow-skips")).exits(0);
    let ran = workdir.line(&format!("run a.yaml -t {url} --disposable"));
    ran.exits(3).says(&format!("its primary is {}", nodes[0].address));
    nodes[0].await_keys(1);
}
