//! The binary, timed from start to exit.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use ttlsim::internal::{Address, Process, Program};

use crate::prerequisites::{kvrocks, python, python_with};
use crate::{REDIS, compare, median, redis_binary, start_redis, time};

/// How long Redis 7.4.0's `expire.tcl` and `hash-field-expire.tcl` take on two cores. They need
/// Redis's source tree, so this is the one figure that is not measured here.
const REDIS_OWN_TESTS_SECS: f64 = 26.0;

const SERVE_FAKEREDIS: &str =
    "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()";

fn ttlsim(args: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ttlsim"));
    command.args(args.split(' '));
    command
}

fn seconds(command: &mut Command, exit: i32) -> f64 {
    let command = command.stdout(Stdio::null());
    time(|| assert_eq!(command.status().unwrap().code(), Some(exit), "{command:?}")).as_secs_f64()
}

pub fn suite() {
    for target in ["engine", REDIS] {
        let ours = seconds(&mut ttlsim(&format!("run --target {target}")), 0);
        let what = format!("the built-in suite on {target}");
        compare(&what, "s", ("Redis's own tests", REDIS_OWN_TESTS_SECS), ("ttlsim", ours));
    }
}

fn write_scenarios(folder: &Path, files: usize, steps: usize, ttl: i64) {
    let pair = |n| format!("  - SET k{n} v EX 100\n  - {{cmd: TTL k{n}, expect: {ttl}}}\n");
    let text = format!("steps:\n{}", (0..steps / 2).map(pair).collect::<String>());
    (0..files).for_each(|n| fs::write(folder.join(format!("{n}.yaml")), &text).unwrap());
}

pub fn input_size() {
    for (what, sizes) in [
        ("10,000 files", [(10_000, 10), (1000, 10)]),
        ("200,000 steps", [(1, 200_000), (1, 20_000)]),
    ] {
        for (outcome, ttl, exit) in [("passing", 100, 0), ("every check failing", 99, 1)] {
            let [whole, tenth] = sizes.map(|(files, steps)| {
                let folder = tempfile::tempdir().unwrap();
                write_scenarios(folder.path(), files, steps, ttl);
                seconds(ttlsim("run .").current_dir(&folder), exit)
            });
            compare(&format!("{what}, {outcome}"), "s", ("whole", whole), ("a tenth", tenth));
        }
    }
}

/// The closing line of a fuzz run is `N scenarios, N steps, N differences`.
fn steps_a_second(options: &str) -> f64 {
    let start = Instant::now();
    let output = ttlsim(&format!("fuzz --target {REDIS} --time 5s {options}")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let closing = str::from_utf8(&output.stdout).unwrap().lines().last().unwrap();
    closing.split(' ').nth(2).unwrap().parse::<f64>().unwrap() / start.elapsed().as_secs_f64()
}

/// The mean rate of SET, GET and INCR, in thousands a second.
fn redis_benchmark(options: &str) -> f64 {
    let mut benchmark = Command::new(redis_binary().with_file_name("redis-benchmark"));
    let output = benchmark.args(["--csv", "-t", "set,get,incr"]).args(options.split(' ')).output();
    let csv = String::from_utf8(output.unwrap().stdout).unwrap();
    let rates = csv.lines().skip(1).map(|line| line.split('"').nth(3).unwrap().parse().unwrap());
    let rates: [f64; 3] = rates.collect::<Vec<_>>().try_into().unwrap();
    rates.iter().sum::<f64>() / 3000.0
}

pub fn fuzz() {
    let redis = start_redis();
    let Address::Unix(socket) = redis.address() else { panic!("Redis is not on a unix socket") };
    let options = format!("-s {} -c 1 -P 1 -n 40000", socket.display());
    let theirs = median(3, || redis_benchmark(&options));
    for (what, options) in [("default settings", "--seed 1"), ("no ticks", "--active-expiry off")] {
        let ours = steps_a_second(options) / 1000.0;
        compare(&format!("steps compared, {what}"), "k/s", ("fuzz", ours), ("one client", theirs));
    }
}

pub fn fuzz_third_party() {
    for (name, command) in [
        ("Kvrocks", format!("{:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}}", kvrocks())),
        ("fakeredis", format!("{:?} -c {SERVE_FAKEREDIS:?} {{dir}}", python())),
    ] {
        let server = Process::start(&Program::Command(command.clone().into()), &[]).unwrap();
        let Address::Tcp(address) = server.address() else { panic!("{name} is not on a port") };
        let theirs = median(3, || redis_benchmark(&format!("-p {} -c 1 -n 5000", address.port())));
        let output = ttlsim("fuzz --target").arg(format!("cmd:{command}")).output().unwrap();
        // The last line on standard error is `N steps a second over N s`.
        let rate = str::from_utf8(&output.stderr).unwrap().lines().last().unwrap().replace(',', "");
        let ours = rate.split(' ').next().unwrap().parse::<f64>().unwrap() / 1000.0;
        compare(
            &format!("steps compared on {name}"),
            "k/s",
            ("fuzz", ours),
            ("one client", theirs),
        );
    }
}

/// `ttlsim serve`, and its port.
fn start_served() -> (Child, String) {
    let mut served =
        ttlsim("serve --port 0 --control-port 0").stdout(Stdio::piped()).spawn().unwrap();
    let ready = BufReader::new(served.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    (served, ready.rsplit(':').next().unwrap().to_owned())
}

fn start_on_port(command: String) -> (Process, String) {
    let server = Process::start(&Program::Command(command.into()), &[]).unwrap();
    let Address::Tcp(address) = server.address() else { panic!("the server is not on a port") };
    let port = address.port().to_string();
    (server, port)
}

fn start_redis_on_port() -> (Process, String) {
    start_on_port(format!(
        "{:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save ''",
        redis_binary()
    ))
}

/// Counts a request in a fixed window.
const RATE_LIMITER: &str = "local count = redis.call('INCRBY', KEYS[1], ARGV[2]) \
    if count == tonumber(ARGV[2]) then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end \
    return {count, redis.call('PTTL', KEYS[1])}";

/// The rate of the limiter's `EVALSHA`, in thousands a second.
fn limiter_rate(port: &str, options: &str) -> f64 {
    let output = |tool: &str, args: &[&str]| {
        let mut tool = Command::new(redis_binary().with_file_name(tool));
        String::from_utf8(tool.args(["-p", port]).args(args).output().unwrap().stdout).unwrap()
    };
    let sha = output("redis-cli", &["SCRIPT", "LOAD", RATE_LIMITER]);
    let call = ["EVALSHA", sha.trim(), "1", "limit:__rand_int__", "60000", "1"];
    let first = output("redis-cli", &call);
    assert!(first.lines().next().unwrap().parse::<u64>().is_ok(), "{first}");
    let options =
        Vec::from_iter(["--csv", "-r", "1000"].into_iter().chain(options.split(' ')).chain(call));
    let csv = output("redis-benchmark", &options);
    csv.lines().last().unwrap().split('"').nth(3).unwrap().parse::<f64>().unwrap() / 1000.0
}

pub fn scripts() {
    let (mut served, port) = start_served();
    let redis = start_redis_on_port();
    let python = python_with("python-lua", &["lupa==2.9"]);
    let fakeredis = start_on_port(format!("{python:?} -c {SERVE_FAKEREDIS:?} {{dir}}"));
    for (name, other, options) in [
        ("Redis", &redis.1, "-c 1 -n 30000"),
        ("Redis", &redis.1, "-c 50 -n 100000"),
        ("Redis", &redis.1, "-c 50 -P 16 -n 500000"),
        ("fakeredis", &fakeredis.1, "-c 1 -n 3000"),
    ] {
        let (_, ours, theirs) = median(3, || {
            let (ours, theirs) = (limiter_rate(&port, options), limiter_rate(other, options));
            (ours / theirs, ours, theirs)
        });
        compare(&format!("a rate limiter, {options}"), "k/s", ("serve", ours), (name, theirs));
    }
    served.kill().and_then(|()| served.wait()).unwrap();
}

pub fn serve() {
    let ((mut served, port), (_redis, redis_port)) = (start_served(), start_redis_on_port());
    for options in ["-c 1 -n 30000", "-c 50 -n 100000", "-c 50 -P 16 -n 1000000"] {
        // The two take turns, so that a change in load affects both.
        let rate = |port: &str| redis_benchmark(&format!("-p {port} {options}"));
        let (_, ours, theirs) = median(3, || {
            let (ours, theirs) = (rate(&port), rate(&redis_port));
            (ours / theirs, ours, theirs)
        });
        compare(&format!("redis-benchmark {options}"), "k/s", ("serve", ours), ("Redis", theirs));
    }
    served.kill().and_then(|()| served.wait()).unwrap();
}

pub fn study() {
    let [large, small] = [10_000, 1000].map(|rate| {
        let start = Instant::now();
        let output = ttlsim(&format!("study --rate {rate} --ttl 60s --duration 1h")).output();
        assert!(output.unwrap().status.success());
        start.elapsed().as_secs_f64()
    });
    compare("an hour with a 60 s TTL", "s", ("10,000 writes/s", large), ("1,000 writes/s", small));
}

pub fn import() {
    let folder = tempfile::tempdir().unwrap();
    let [large, small] = [1_000_000, 100_000].map(|lines: u64| {
        let line = |n: u64| {
            let (seconds, micros, key) = (1_800_000_000 + n / 5000, n % 5000 * 200, n * 7919 % 50_000);
            format!("{seconds}.{micros:06} [0 10.0.0.{}:5000] \"SET\" \"session:{key}\" \"v{n}\" \"EX\" \"30\"\n", n % 20)
        };
        let path = folder.path().join("monitor.log");
        fs::write(&path, String::from_iter((0..lines).map(line))).unwrap();
        seconds(ttlsim("import").arg(path).stderr(Stdio::null()), 0)
    });
    compare("MONITOR output", "s", ("a million lines", large), ("a tenth of that", small));
}

pub fn explore() {
    let (folder, program) = (
        tempfile::tempdir().unwrap(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/races.py"),
    );
    for race in ["get_then_incr", "incr_then_expire", "check_then_delete"] {
        let [explored, once] = [("explore --", 1), ("serve --", 0)].map(|(start, exit)| {
            seconds(ttlsim(start).arg(python()).args([program, race]).current_dir(&folder), exit)
        });
        compare(race, "s", ("explore", explored), ("one run", once));
    }
}
