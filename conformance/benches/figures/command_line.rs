//! The binary, timed from start to exit.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use ttlsim::internal::{Address, Process, Program};

use crate::prerequisites::{kvrocks, python};
use crate::{REDIS, compare, median, redis_binary, start_redis, time};

/// How long Redis 7.4.0's `expire.tcl` and `hash-field-expire.tcl` take on two cores. They need
/// Redis's source tree, so this is the one figure that is not measured here.
const REDIS_OWN_TESTS_SECS: f64 = 26.0;

pub const SERVE_FAKEREDIS: &str =
    "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()";

pub fn ttlsim(args: &str) -> Command {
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

/// As many advances of a second as there are volatile keys, with nothing due.
pub fn idle_advances() {
    let folder = tempfile::tempdir().unwrap();
    let [large, small] = [30_000, 3000].map(|count| {
        let repeat = |step| format!("{{repeat: {count}, steps: [{step}]}}");
        let (keys, advances) = (repeat("SET k$i v EX 100000"), repeat("advance: 1s"));
        let text = format!("steps: [{keys}, {advances}, {{cmd: DBSIZE, expect: {count}}}]");
        fs::write(folder.path().join("idle.yaml"), text).unwrap();
        seconds(ttlsim(&format!("run idle.yaml --target {REDIS}")).current_dir(&folder), 0)
    });
    compare("keys by advances, on Redis", "s", ("30,000 each", large), ("3,000 each", small));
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
pub fn redis_benchmark(options: &str) -> f64 {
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
    for (what, options) in [
        ("default settings", "--seed 1"),
        ("no ticks", "--active-expiry off"),
        ("replicas and restarts", "--clusters always"),
    ] {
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
