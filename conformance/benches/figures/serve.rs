//! `ttlsim serve` beside other servers, over loopback TCP.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use ttlsim::internal::{self, Address, Connection, Process, Program};

use crate::command_line::{SERVE_FAKEREDIS, redis_benchmark, ttlsim};
use crate::prerequisites::python_with;
use crate::{REDIS, compare, median, redis_binary, time};

/// `ttlsim serve`, with its data port and its control port.
fn start_served(target: &str) -> (Child, [String; 2]) {
    let mut serve = ttlsim(&format!("serve --port 0 --control-port 0 --target {target}"));
    let mut served = serve.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(served.stdout.take().unwrap()).lines();
    (
        served,
        [(); 2].map(|()| lines.next().unwrap().unwrap().rsplit(':').next().unwrap().to_owned()),
    )
}

fn connect(port: &str) -> Connection<TcpStream> {
    Connection::new(TcpStream::connect(format!("127.0.0.1:{port}")).unwrap())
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
    let (mut served, [port, _]) = start_served("engine");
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
    let ((mut served, [port, _]), (_redis, redis_port)) =
        (start_served("engine"), start_redis_on_port());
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

/// The processor time that the server at a port has used, in nanoseconds.
fn cpu_time(port: &str) -> f64 {
    let info = internal::info(&connect(port).call(["INFO", "server"]).unwrap());
    let id: String = info.get("process_id").unwrap();
    let times = std::fs::read_to_string(format!("/proc/{id}/schedstat")).unwrap();
    times.split(' ').next().unwrap().parse().unwrap()
}

pub fn million_keys() {
    let ((mut served, [port, _]), (_redis, redis_port)) =
        (start_served("engine"), start_redis_on_port());
    for depth in [16, 128] {
        let measure = |port: &String| {
            let before = cpu_time(port);
            let rate = redis_benchmark(&format!("-p {port} -r 1000000 -P {depth} -n 1000000"));
            (rate, (cpu_time(port) - before) / 3e6)
        };
        // The first rounds also fill the keyspace.
        let (_, ours, theirs) = median(5, || {
            let [ours, theirs] = [&port, &redis_port].map(measure);
            (ours.1 / theirs.1, ours, theirs)
        });
        compare(&format!("pipelined by {depth}"), "k/s", ("serve", ours.0), ("Redis", theirs.0));
        compare("processor time a command", "ns", ("serve", ours.1), ("Redis", theirs.1));
    }
    served.kill().and_then(|()| served.wait()).unwrap();
}

pub fn advance() {
    let (mut served, ports) = start_served(REDIS);
    let [mut data, mut control] = ports.map(|port| connect(&port));
    data.pipeline(
        (0..100_000)
            .map(|key| ["SETEX".to_owned(), format!("k{key}"), "100000".into(), "v".into()]),
    )
    .unwrap();
    let [due, idle] = ["10", "100000000"].map(|millis| {
        let took = time(|| {
            data.call(["PSETEX", "one", millis, "v"]).unwrap();
            assert!(matches!(
                control.call(["ADVANCE", "1s"]).unwrap(),
                ttlsim_engine::Reply::Int(_)
            ));
        });
        took.as_secs_f64() * 1000.0
    });
    compare("ADVANCE at 100,000 keys, on Redis", "ms", ("one due", due), ("none", idle));
    served.kill().and_then(|()| served.wait()).unwrap();
}
