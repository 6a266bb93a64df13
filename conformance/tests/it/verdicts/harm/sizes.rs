//! Data and replies have limits, and what is shown of a long value is cut.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use ttlsim::internal::Connection;
use ttlsim_engine::Reply;

use super::*;
use crate::verdicts::workdir_with;

#[test]
fn a_scenario_with_too_much_in_its_replies_is_refused_on_every_target() {
    let workdir = workdir_with(&["big-replies"]);
    workdir.write("a.yaml", RIGHT);
    let refusal = "big-replies.yaml:5: this passes the limit of 512 MiB";
    workdir.line("run . --allow-skips").exits(2).says(refusal);
    workdir.line("matrix engine engine:redis-7.2 --cases . --allow-skips").exits(2).says("512 MiB");
    let server_only = workdir.read("big-replies.yaml").replacen("\n", "\n  - PFCOUNT s\n", 1);
    workdir.write("server-only.yaml", server_only);
    for clock in ["held", "real"] {
        let run = |file| workdir.line(&format!("run {file} -t redis-8.8.0 --clock {clock}"));
        run("big-replies.yaml").exits(2).says(refusal);
        run("server-only.yaml").exits(2).says("server-only.yaml:6: this passes the limit");
    }
}

#[test]
fn every_way_to_multiply_data_is_refused() {
    let many = |step: &str| {
        String::from_iter((0..100).map(|n| format!("  - {}\n", step.replace('#', &n.to_string()))))
    };
    let (data, reply) = ("1024 MiB on a node's data", "513 MiB on one reply");
    let big = "  - SETRANGE k 200000000 x\n";
    let field =
        "  - SETRANGE k 9999999 x\n  - {cmd: GET k, save: v}\n  - cmd: [HSET, h, f, {saved: v}]\n";
    for (steps, line, limit) in [
        (many("SETRANGE k# 536870000 x"), 5, data),
        (many("SETBIT k# 4294000000 1"), 5, data),
        (format!("{big}{}", many("COPY k k#")), 8, data),
        (format!("{big}  - MGET{}\n", " k".repeat(100)), 4, reply),
        (format!("{big}  - BITOP OR to{}\n", " k".repeat(100)), 4, reply),
        (format!("{big}  - MULTI\n{}  - EXEC\n", many("GET k")), 105, reply),
        (format!("{field}  - HMGET h{}\n", " f".repeat(1000)), 6, reply),
        (
            format!("{big}  - RPUSH l{}\n  - SORT l ALPHA GET * STORE to\n", " k".repeat(100)),
            5,
            reply,
        ),
    ] {
        let workdir =
            Workdir::with("a.yaml", format!("steps:\n  - {{cmd: DBSIZE, expect: 0}}\n{steps}"));
        workdir
            .line("run a.yaml")
            .exits(2)
            .says(&format!("a.yaml:{line}: this passes the limit of {limit}"));
    }
}

#[test]
fn data_that_was_deleted_does_not_count() {
    let workdir = Workdir::new();
    let steps = "[SETRANGE k 500000000 x, {cmd: DEL k, expect: 1}]";
    workdir.write("a.yaml", format!("steps: [{{repeat: 10, steps: {steps}}}]"));
    workdir.line("run a.yaml").exits(0);
}

#[test]
fn a_large_value_with_a_replica_is_within_the_limits() {
    workdir_with(&["big-resync"]).line("run .").exits(0).says("1 passed");
}

#[test]
fn serve_refuses_too_much_and_goes_on() {
    let workdir = Workdir::new();
    let mut command = workdir.command(&["serve", "--port", "0", "--control-port", "0"]);
    let mut served = command.stdout(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(served.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let mut client =
        Connection::new(TcpStream::connect(line.split_once("://").unwrap().1).unwrap());
    let commands = [
        "SETRANGE a 499999999 x",
        "MGET a a a",
        "SETRANGE b 499999999 x",
        "SETRANGE c 499999999 x",
        "DEL a",
        "SETRANGE c 499999999 x",
    ];
    let replies = client.pipeline(commands.map(|line| line.split(' ')));
    served.kill().unwrap();
    served.wait().unwrap();
    let stored = || Reply::Int(500_000_000);
    let too_long = Reply::error("ERR this passes the limit of 513 MiB on one reply");
    let full = Reply::error("OOM this passes the limit of 1024 MiB on a node's data");
    assert_eq!(replies.unwrap(), [stored(), too_long, stored(), full, Reply::Int(1), stored()]);
}

#[test]
fn an_endless_reply_is_refused() {
    for (start, more) in [
        ("+", "a"),
        ("$99999999999\r\n", "a"),
        ("*99999999999\r\n", ":1\r\n"),
        ("", &format!(">1\r\n$999999\r\n{}\r\n", "a".repeat(999_999))),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client =
            Connection::new(TcpStream::connect(listener.local_addr().unwrap()).unwrap());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let (mut peer, _) = listener.accept().unwrap();
                peer.read_exact(&mut [0]).and_then(|()| peer.write_all(start.as_bytes())).unwrap();
                let more = more.repeat(1 + 4096 / more.len());
                while peer.write_all(more.as_bytes()).is_ok() {}
            });
            let error = client.call(["PING"]).unwrap_err();
            drop(client);
            assert_eq!(error.kind(), ErrorKind::InvalidData);
            assert!(error.to_string().contains("passes the limit"), "{error}");
        });
    }
}

#[test]
fn a_long_value_is_cut_around_the_difference_and_kept_whole_in_a_snapshot() {
    let workdir = Workdir::new();
    let half = "x".repeat(100_000);
    let [old, new] = ["OLD", "NEW"].map(|middle| format!("{half}{middle}{half}"));
    let shows_both = |line: &str, exit| {
        let ran = workdir.line(line);
        for output in outputs(&workdir, ran.exits(exit)) {
            assert!(output.len() < 30_000, "{line}: {} bytes", output.len());
            assert!(
                ["xOLDx", "xNEWx", "bytes cut"].iter().all(|part| output.contains(part)),
                "{output}"
            );
        }
    };
    workdir.write("check.yaml", format!("steps: [SET k {new}, {{cmd: GET k, expect: {old}}}]"));
    shows_both(&format!("run check.yaml --transcript {REPORTS}"), 1);

    workdir.write("a.yaml", format!("steps: [SET k {old}, GET k]"));
    workdir.line("run a.yaml --update").exits(0);
    assert!(workdir.read("snapshots/a.snap").contains(&old));
    workdir.write("a.yaml", format!("steps: [SET k {new}, GET k]"));
    shows_both(&format!("run a.yaml {REPORTS}"), 1);

    let steps = format!("[SET k {old}, MULTI, GET k, HTTL h FIELDS 1 f, EXEC]");
    workdir.write("m.yaml", format!("{{errors: allowed, steps: {steps}}}"));
    let line = "matrix engine engine:redis-7.2 --cases m.yaml -v --json r.json --html r.html";
    let ran = workdir.line(line);
    assert!(outputs(&workdir, ran.says("bytes cut")).iter().all(|output| output.len() < 30_000));
}
