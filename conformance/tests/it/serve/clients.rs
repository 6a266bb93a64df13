//! Clients that we did not write, with their default settings.

use std::path::{Path, PathBuf};
use std::process::Command;

use redis::Commands;

use super::{REDIS, Served, TARGETS};
use crate::support::{self, Ran, real_server};

fn examples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/examples")
}

/// Runs a program in a folder, under `ttlsim serve`.
fn served(target: &str, folder: &Path, program: &Path, args: &[&str]) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ttlsim"));
    Ran::of(
        command
            .args(["serve", "--strict", "--target", target, "--"])
            .arg(program)
            .args(args)
            .current_dir(folder),
    )
}

fn run_example(module: &str, target: &str) -> Ran {
    served(target, &examples(), &support::python(), &["-B", "-m", "unittest", module])
}

#[cfg(target_os = "linux")]
#[test]
fn the_rate_limiter_example_passes_on_both() {
    for target in TARGETS {
        run_example("test_rate_limiter", target).exits(0).says("Ran 1 test");
    }
}

#[test]
fn the_page_shows_the_example_that_is_run() {
    let read = |name| std::fs::read_to_string(examples().join(name)).unwrap();
    assert!(read("../serving.md").contains(&read("test_rate_limiter.py")));
}

#[cfg(target_os = "linux")]
#[test]
fn the_examples_of_libraries_with_scripts_pass_on_both() {
    for target in TARGETS {
        run_example("test_lock", target).exits(0).says("Ran 2 tests");
        run_example("test_limits", target).exits(0).says("Ran 2 tests");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_bullmq_example_passes_on_both() {
    // Node.js looks for packages beside the file that imports them.
    let project = crate::prerequisites::node_project();
    std::fs::copy(examples().join("queue.test.mjs"), project.join("queue.test.mjs")).unwrap();
    for target in TARGETS {
        let args = ["--test-reporter=tap", "queue.test.mjs"];
        served(target, &project, &project.join("node/bin/node"), &args).exits(0).says("# pass 3");
    }
}

#[test]
fn redis_py_understands_the_replies_in_both_protocols() {
    const SCRIPT: &str = r#"
import redis, sys
for protocol in ({}, {"protocol": 2}, {"protocol": 3}):
    r = redis.from_url(sys.argv[1], db=2, client_name="me", decode_responses=True, **protocol)
    clock = redis.from_url(sys.argv[2], **protocol)
    assert r.config_set("notify-keyspace-events", "Ex") and r.function_flush()
    assert r.config_get("data*") == {"databases": "16"}
    events = r.pubsub(ignore_subscribe_messages=True)
    events.psubscribe("__keyevent@2__:*")
    assert r.set("k", "v", ex=1) and r.info()["db2"]["expires"] == 1
    assert r.client_info()["name"] == "me" and r.client_id() in [int(c["id"]) for c in r.client_list()]
    assert r.command()["mset"]["step_count"] == 2 and r.role()[0] == "master"
    clock.execute_command("ADVANCE 2s")
    assert next(events.listen())["data"] == "k"
"#;
    let mut python = Command::new(support::python());
    let served = Served::start(&[]);
    let urls = [&served.address, &served.control_address].map(|at| format!("redis://{at}"));
    Ran::of(python.args(["-c", SCRIPT]).args(urls)).exits(0);
}

#[test]
fn the_redis_crate_works_on_both_ports() {
    for (target, options) in TARGETS.iter().flat_map(|it| [(it, ""), (it, "/3?protocol=3")]) {
        let served = Served::on(target);
        let [mut client, mut clock] = [&served.address, &served.control_address].map(|at| {
            redis::Client::open(format!("redis://{at}{options}")).unwrap().get_connection().unwrap()
        });
        let () = client.set_ex("session", "ada", 60).unwrap();
        redis::cmd("ADVANCE").arg("59s").exec(&mut clock).unwrap();
        let mut both = redis::pipe();
        both.atomic().get("session").pttl("session");
        assert_eq!(both.query(&mut client), Ok(("ada".to_owned(), 1000)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn redis_cli_and_redis_benchmark_work() {
    let redis = real_server(REDIS);
    let served = Served::start(&["--start", "1700000000000"]);
    let run = |tool, port, line: &str| {
        let mut command = Command::new(redis.with_file_name(tool));
        let ran = Ran::of(command.args(["-p", port]).args(line.split(' ')));
        assert_eq!((ran.code, &*ran.stderr), (0, ""));
        ran.stdout
    };
    let control = served.control_address.rsplit(':').next().unwrap();
    assert_eq!(run("redis-cli", served.port(), "SET k v EX 10"), "OK\n");
    assert_eq!(run("redis-cli", control, "JUMP -2h"), "1699992800000\n");
    assert_eq!(run("redis-cli", served.port(), "-3 TTL k"), "7210\n");
    assert_eq!(run("redis-cli", served.port(), "--scan"), "k\n");

    run("redis-benchmark", served.port(), "-q -t ping,incr -c 200 -n 4000");
    assert_eq!(served.client().ask("GET counter:__rand_int__"), r#""4000""#);
}
