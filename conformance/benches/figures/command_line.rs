//! The binary, timed from start to exit.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use ttlsim::internal::{Address, Process, Program};

use crate::prerequisites::{kvrocks, python};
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

pub fn serve() {
    let mut served =
        ttlsim("serve --port 0 --control-port 0").stdout(Stdio::piped()).spawn().unwrap();
    let ready = BufReader::new(served.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let port = ready.rsplit(':').next().unwrap();
    let command = format!(
        "'{}' --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save ''",
        redis_binary().display()
    );
    let redis = Process::start(&Program::Command(command.into()), &[]).unwrap();
    let Address::Tcp(address) = redis.address() else { panic!("Redis is not on a port") };
    for options in ["-c 1 -n 30000", "-c 50 -n 100000", "-c 50 -P 16 -n 1000000"] {
        // The two take turns, so that a change in load affects both.
        let rate = |port: &str| redis_benchmark(&format!("-p {port} {options}"));
        let (_, ours, theirs) = median(3, || {
            let (ours, theirs) = (rate(port), rate(&address.port().to_string()));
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
