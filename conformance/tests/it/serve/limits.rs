//! Many clients, and clients that misbehave.

use std::io::{Read, Write};
use std::net::Shutdown;

use ttlsim_engine::Reply;

use super::{Served, TARGETS};

const MIB: usize = 1 << 20;

/// Sends the bytes, and reads until the server closes the connection.
fn exchange(served: &Served, bytes: &[u8], then_finish: bool) -> String {
    let (mut client, mut answer) = (served.client(), Vec::new());
    let stream = client.0.stream();
    // A server that closes with input unread resets the connection.
    let _ = stream.write_all(bytes);
    if then_finish {
        stream.shutdown(Shutdown::Write).unwrap();
    }
    let end = stream.read_to_end(&mut answer);
    assert!(!end.is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock), "still open");
    String::from_utf8(answer).unwrap()
}

/// Asserts that the process's peak memory is below the limit, on systems that have `/proc`.
fn assert_peak_below(served: &Served, limit: usize) {
    if let Ok(status) = std::fs::read_to_string(format!("/proc/{}/status", served.child.id())) {
        let kib = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        assert!(kib.parse::<usize>().unwrap() * 1024 < limit, "it held {kib} KiB");
    }
}

#[test]
fn a_malformed_request_costs_only_its_connection() {
    let cases: [(&[u8], &str); 9] = [
        (b"*1\r\n$999999999999\r\n", "invalid bulk length"),
        (b"*1\r\n$536870913\r\n", "invalid bulk length"),
        (b"*1\r\n$-1\r\n", "invalid bulk length"),
        (b"*99999999999\r\n", "invalid multibulk length"),
        (b"*x\r\n", "invalid multibulk length"),
        (&b"*1\r\n".repeat(5000), "expected '$', got '*'"),
        (b"*1\r\n:1\r\n", "expected '$', got ':'"),
        (b"SET \"a\r\n", "unbalanced quotes in request"),
        (&[b'a'; 70_000], "too big inline request"),
    ];
    for target in TARGETS {
        let served = Served::on(target);
        let mut other = served.client();
        for (bytes, fault) in cases {
            let answer = exchange(&served, &[b"PING\r\n", bytes].concat(), false);
            assert_eq!(answer, format!("+PONG\r\n-ERR Protocol error: {fault}\r\n"), "on {target}");
        }
        exchange(&served, b"POST / HTTP/1.1\r\nHost: x\r\n\r\nSET k v\r\n", false);
        assert_eq!(other.ask("DBSIZE"), "0");
    }
}

#[test]
fn inline_commands_are_answered_to_a_client_that_has_finished_sending() {
    for target in TARGETS {
        let sent = b"\r\n*0\r\nset  k \"a b\\x21\"\nGET k\r\nSTRLEN \xff\r\n*2\r\n$3\r\nGET";
        assert_eq!(exchange(&Served::on(target), sent, true), "+OK\r\n$4\r\na b!\r\n:0\r\n");
    }
}

#[test]
fn a_declared_length_reserves_nothing() {
    let served = Served::start(&[]);
    let mut clients: Vec<_> = (0..20).map(|_| served.client()).collect();
    for client in &mut clients {
        client.0.stream().write_all(b"*20000000\r\n$500000000\r\nabc").unwrap();
    }
    served.control().ask("ADVANCE 0s");
    assert!(clients.iter_mut().all(|client| client.arrived().is_empty()));
    assert_peak_below(&served, 64 * MIB);
}

#[test]
fn a_subscriber_that_does_not_read_is_dropped() {
    for target in TARGETS {
        let served = Served::on(target);
        let (mut publisher, mut deaf) = (served.client(), served.client());
        deaf.ask("SUBSCRIBE news");
        let text = "x".repeat(MIB);
        let mut publish = || publisher.0.call(["PUBLISH", "news", &text]).unwrap();
        let heard = (0..200).take_while(|_| publish() == Reply::Int(1)).count();
        assert!((30..100).contains(&heard), "{heard} on {target}");
        assert_peak_below(&served, 160 * MIB);
    }
}

#[test]
fn a_client_that_reads_late_waits_and_loses_nothing() {
    for target in TARGETS {
        let served = Served::on(target);
        let (mut late, value) = (served.client(), "x".repeat(MIB));
        late.0.call(["SET", "k", &value]).unwrap();
        (0..250).for_each(|_| late.send("GET k"));
        served.control().ask("ADVANCE 0s");
        assert_eq!(served.client().ask("DBSIZE"), "1");
        assert_peak_below(&served, 160 * MIB);
        let value = Reply::bulk(value);
        assert!((0..250).all(|_| late.0.receive().unwrap() == value));
    }
}

#[test]
fn a_value_may_be_larger_than_the_buffers() {
    for target in TARGETS {
        let served = Served::on(target);
        let value = "x".repeat(40 * MIB);
        assert!(served.client().0.call(["ECHO", &value]).unwrap() == Reply::bulk(value));
    }
}

#[test]
fn no_write_is_lost_among_200_connections() {
    for target in TARGETS {
        let served = Served::on(target);
        let mut clients: Vec<_> = (0..200).map(|_| served.client()).collect();
        for client in &mut clients {
            (0..50).for_each(|_| client.0.queue(["INCR", "n"]));
            client.0.flush().unwrap();
        }
        let mut counts = Vec::new();
        for client in &mut clients {
            counts.extend((0..50).map(|_| client.0.receive().unwrap()));
        }
        counts.sort();
        assert!(counts.into_iter().eq((1..=10_000).map(Reply::Int)));
    }
}
