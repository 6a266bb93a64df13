//! `ttlsim import`, and `study --from`, on captures as people save them and as servers write them.

use std::fs;
use std::process::{Command, Stdio};

use crate::support::{Ran, Workdir, eventually, real_server};

const MONITOR: &str = r#"OK
1800000000.000900 [0 127.0.0.1:50000] "AUTH" "hunter2"
1800000000.001100 [0 127.0.0.1:50000] "SET" "k" "\xff\"a\" # b" "PX" "100"
1800000000.051000 [2 [::1]:50001] "select" "2"
1800000000.052000 [2 [::1]:50001] "EVAL" "return redis.call('INCR', 'n')" "0"
1800000000.052010 [2 lua] "INCR" "n"
1800000000.052020 [0 unix:/run/a b.sock] "EVALSHA" "0000000000000000000000000000000000000000" "0"
1800000000.052030 [0 lua] "PTTL" "k"
1800000000.050000 [0 127.0.0.1:50000] "PING"
1800000000.050000 [0 127.0.0.1:50000] "GET" "k"
"#;

fn import(capture: impl AsRef<[u8]>) -> Ran {
    Workdir::with("capture", capture).line("import capture")
}

#[test]
fn monitor_output_keeps_its_clients_and_timing() {
    let ran = import(MONITOR);
    insta::assert_snapshot!(ran.exits(0).said(), @r#"
    description: Imported by ttlsim import.
    clock: 1800000000001
    errors: allowed
    steps:
      - 'SET k "\xff\"a\" # b" PX 100'
      - advance: 51ms
      - {cmd: SELECT 2, client: c2}
      - {cmd: 'EVAL "return redis.call(''INCR'', ''n'')" 0', client: c2}
      - {cmd: PTTL k, client: c3}
      - jump: -2ms
      - GET k
    note: left out AUTH once, at capture:2: it can hold a password
    note: left out PING once, at capture:9: it touches no key
    note: left out a script once, at capture:8: it was loaded before the capture began, so the commands that it ran stand in its place
    imported 4 commands of 3 clients from MONITOR output, in 7 steps
    "#);
}

#[test]
fn a_capture_as_it_is_really_saved_gives_the_same_scenario() {
    let clean = import(MONITOR).stdout;
    let utf16 = format!("\u{feff}{}", MONITOR.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let texts = [
        format!("\u{feff}{MONITOR}"),
        MONITOR.trim_end().to_owned(),
        MONITOR.lines().map(|line| format!("+{line}\r\n")).collect(),
        format!("$ redis-cli -a hunter2 monitor\nWarning: Using a password\n{MONITOR}\n^C\n"),
        format!("127.0.0.1:6379> monitor\n{MONITOR}Error: Server closed the connection\n(3.01s)\n"),
        format!("{MONITOR}1800000000.060000 [0 127.0.0.1:50000] \"GET\" \"k"),
    ];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(import(&saved).exits(0).stdout, clean, "{}", saved.escape_ascii());
    }
    let workdir = Workdir::with("capture", MONITOR);
    let piped = fs::File::open(workdir.path().join("capture")).unwrap();
    assert_eq!(Ran::of(workdir.command(&["import", "-"]).stdin(piped)).stdout, clean);
}

#[test]
fn bad_input_is_named_with_its_place_and_never_quoted() {
    for (capture, code, message) in [
        (&b"\x1f\x8b\x08\x00"[..], 2, "compressed with gzip"),
        (b"S\0E\0T\0", 2, "capture:1: this is not text"),
        (
            b"SET a 1\nAUHT hunter2\n",
            2,
            "capture:2: this is not a command of Redis or Valkey, nor a line of MONITOR; did you mean `AUTH`?",
        ),
        (b"SET a \"hunter2\n", 2, "capture:1: the command has an unclosed quote"),
        (b"1.0 [0 a] \"GET\" \"a\"\n\"hunter2\"\n", 2, "capture:2: this is not a line of MONITOR"),
        (b"99999999999999.0 [0 a] \"GET\" \"a\"\n", 2, "capture:1: the time is not between"),
        (b"*1\n$4\nPING\n", 2, "capture, byte 0: the AOF is damaged"),
        (b"REDIS0011\xfa\x05ct", 2, "capture, byte 9: the snapshot is damaged"),
        (b"REDIS0011\xff12345678", 2, "its checksum is wrong"),
        (b"SET a 1\rGET a\r", 2, "capture:1: a line ends in a carriage return alone"),
        (b"SET a 1\n4000000000 EXIT\n", 2, "capture:2: the counts before commands add up"),
        (b"", 4, "no command that a scenario can hold"),
        (b"AUTH hunter2\nPING\n", 4, "left out AUTH once, at capture:1: it can hold a password"),
    ] {
        assert!(!import(capture).exits(code).says(message).said().contains("hunter2"));
    }
    Workdir::new().line("import missing").exits(2).says("missing: cannot read it");
}

#[test]
fn a_script_and_a_pasted_session_give_the_same_steps() {
    let script =
        import("# Sessions.\nset a 'x y' EX 9\n\nSELECT 1\n2 INCR n\nDEBUG SLEEP 0.25\nexit\n");
    let session = "redis> set a 'x y' EX 9\nOK\nredis> SELECT 1\nOK\n127.0.0.1:6379[1]> 2 INCR n\n(integer) 1\n\
        (integer) 2\n127.0.0.1:6379[1]> DEBUG SLEEP 0.25\nOK\n127.0.0.1:6379[1]> \n";
    assert_eq!(import(session).stdout, script.stdout);
    assert!(
        script.stdout.ends_with(
            "  - 'set a \"x y\" EX 9'\n  - SELECT 1\n  - INCR n\n  - INCR n\n  - advance: 250ms\n"
        ),
        "{}",
        script.stdout
    );
}

#[test]
fn what_matters_and_was_left_out_keeps_a_replay_from_passing() {
    let ran = import("MIGRATE host 6379 a 0 5 AUTH hunter2\nSET a 1\n");
    assert!(!ran.exits(5).says("left out MIGRATE once").said().contains("hunter2"));
    let workdir =
        Workdir::with("a.yaml", ran.stdout.replace("SET a 1", "{cmd: SET a 1, expect: OK}"));
    workdir.line("run a.yaml").says("MIGRATE").closes_with("0 passed, 0 failed, 1 skipped");
}

#[test]
fn connections_share_a_few_names_and_none_of_their_state() {
    let line = |port| format!("1800000000.0 [{} a:{port}] \"WATCH\" \"k\"\n", port % 2);
    let scenario = import(String::from_iter((0..1000).map(line)))
        .exits(0)
        .says("1000 commands of 64 clients")
        .stdout
        .clone();
    assert_eq!(scenario.matches("UNWATCH").count(), 1000 - 64);
}

#[test]
fn a_study_repeats_the_lives_of_a_capture() {
    let line = |n: u32, command| {
        format!("{}.{:03} [0 a] {command}\n", 1_800_000_000 + n / 100, n % 100 * 10)
    };
    let session = |n| {
        line(n, format!(r#""SETEX" "s:{n}" "2" "v""#))
            + &line(n, format!(r#""EXPIRE" "s:{}" "2""#, n.max(100) - 100))
    };
    let workdir = Workdir::with("capture", String::from_iter((0..2000).map(session)))
        .and("script", "SET a 1 EX 1");
    workdir
        .line("study --from capture --duration 2m --json a.json")
        .exits(0)
        .says("capture of 19991ms with 2,000 keys");
    let living = |found: &serde_json::Value| {
        found["volatile_mean"].as_f64().unwrap() - found["dead_mean"].as_f64().unwrap()
    };
    assert!((290.0..300.0).contains(&living(&workdir.json("a.json"))));
    workdir.line("study --from script").exits(2).says("script: no time passes in it");
    if cfg!(target_os = "linux") {
        workdir
            .line("study --from capture --duration 1m --target redis-8.8.0 --json b.json")
            .exits(0);
        let found = workdir.json("b.json");
        assert!((living(&found) - living(&found["model"])).abs() < 0.01);
    }
}

/// Stores every type in each of its encodings. The second text has the commands that show them.
fn data(has_field_timeouts: bool) -> (String, String) {
    let long = "ab".repeat(3000);
    let many = |word: fn(u32) -> String| Vec::from_iter((0..700).map(word)).join(" ");
    let numbers = "0 12 127 -1 4095 -4096 30000 -8000000 2000000000 -9000000000000";
    let mut writes = format!(
        "SET int -70000\nSET long {long} PXAT 4000000000123\nRPUSH list {numbers} a {} {long} z\nRPUSH big-list {}\n\
         SADD ints 1 -70000\nSADD set a b\nSADD big-set {}\nZADD zset 1.5 a -inf b\nZADD big-zset 0.1 {long} inf b\n\
         HSET hash f 1 g v\nHSET big-hash f {long} g v\nPEXPIREAT hash 4000000000456\n",
        &long[..100],
        many(|n| format!("element-{n:020}")),
        many(|n| format!("m{n}")),
    );
    let mut reads = "MGET int long\nPEXPIRETIME long\nPEXPIRETIME hash\nLRANGE list 0 -1\nLRANGE big-list 0 -1\nSORT ints\nSORT set ALPHA\n\
        SORT big-set ALPHA\nZRANGE zset 0 -1 WITHSCORES\nZRANGE big-zset 0 -1 WITHSCORES\nHMGET hash f g\nHMGET big-hash f g\n".to_owned();
    for key in ["hash", "big-hash"].iter().filter(|_| has_field_timeouts) {
        writes += &format!("HPEXPIREAT {key} 4000000000789 FIELDS 1 g\n");
        reads += &format!("HPEXPIRETIME {key} FIELDS 2 f g\n");
    }
    writes += "XADD s 5-1 a 1\nXADD s 6-0 a 2\nXADD s 7-7 b 3 c 4\nXDEL s 6-0\nXGROUP CREATE s g 0\nXREADGROUP GROUP g c COUNT 1 STREAMS s >\n\
            XGROUP CREATE empty g 0 MKSTREAM\n";
    reads += "XRANGE s - +\nXPENDING s g\nXLEN empty\n";
    // A release that does not have this form stores nothing, and none shows it.
    writes += "XADD once IDMP producer message * a 1\n";
    (writes + "SELECT 3\nSET other 1\n", reads + "SELECT 3\nMGET other later\n")
}

#[cfg(target_os = "linux")]
#[test]
fn an_aof_gives_the_data_that_its_server_had() {
    let cli = real_server("redis-8.8.0").with_file_name("redis-cli");
    let ask = |workdir: &Workdir, address: &[&str], lines: &str| {
        let lines = fs::File::open(workdir.write("lines", lines)).unwrap();
        Ran::of(Command::new(&cli).args(address).stdin(lines).current_dir(workdir.path())).stdout
    };
    for (release, path, data) in [
        ("redis-6.2.6", "appendonly.aof", data(false)),
        ("redis-7.0.12", "appendonlydir", data(false)),
        ("redis-7.4.7", "appendonlydir/appendonly.aof.manifest", data(true)),
        ("redis-8.6.0", "appendonlydir", data(true)),
        ("redis-8.8.0", "appendonlydir", data(true)),
        ("valkey-9.1.0", "appendonlydir", data(true)),
    ] {
        let (workdir, (writes, reads), socket) = (Workdir::new(), data, ["-s", "socket"]);
        let mut server = Command::new(real_server(release));
        server
            .args(["--port", "0", "--unixsocket", "socket", "--appendonly", "yes"])
            .current_dir(workdir.path());
        let mut server = server.stdout(Stdio::null()).spawn().unwrap();
        eventually("the server answers", || ask(&workdir, &socket, "PING").contains("PONG"));
        ask(
            &workdir,
            &socket,
            &format!("CONFIG SET aof-timestamp-enabled yes\n{writes}BGREWRITEAOF"),
        );
        eventually("the rewrite ends", || {
            ask(&workdir, &socket, "INFO persistence").contains("aof_rewrite_in_progress:0")
        });
        ask(&workdir, &socket, "SELECT 3\nSET later 2");
        let stored = ask(&workdir, &socket, &reads);
        ask(&workdir, &socket, "SHUTDOWN");
        server.wait().unwrap();

        let imported = workdir.line(&format!("import {path}"));
        let scenario = ttlsim_sim::scenario::read::scenarios(imported.exits(0).stdout.as_bytes())
            .unwrap()
            .remove(0);
        let calls = String::from_iter(
            scenario.calls().map(|call| format!("{}\n", ttlsim_engine::Bytes::line(&call.args))),
        );
        let served = crate::serve::Served::start(&[]);
        let replies = ask(&workdir, &["-p", served.port()], &calls);
        assert!(!replies.contains("ERR"), "{release}: {replies}");
        // Redis 6.2 has no `PEXPIRETIME`, and writes more digits of a score.
        let replayed = ask(&workdir, &["-p", served.port()], &reads);
        let comparable = |text: &str| {
            Vec::from_iter(text.lines().map(|line| line.replace("0.10000000000000001", "0.1")))
        };
        let stored = stored.replace(
            "ERR unknown command `PEXPIRETIME`, with args beginning with: `long`, \n",
            "4000000000123",
        );
        let stored = stored.replace(
            "ERR unknown command `PEXPIRETIME`, with args beginning with: `hash`, \n",
            "4000000000456",
        );
        assert_eq!(comparable(&replayed), comparable(&stored), "{release}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_matrix_names_what_changes_even_after_steps_that_are_unmodelled_or_left_to_chance() {
    let members = Vec::from_iter((0..50).map(|n| format!("m{n}"))).join(" ");
    let script = format!("PFADD h a\nSADD s {members}\nSPOP s\n100 GET a\nSET a 1 EX 10\n");
    let workdir = Workdir::with("traffic.yaml", &import(script).stdout);
    let ran = workdir.line("matrix redis-6.2.6 valkey-9.1.0 --cases traffic.yaml");
    ran.exits(5)
        .says("Timeouts reach replicas as durations")
        .says("from one run to the next, the first at line 6");
    assert!(!ran.stdout.contains("Other differences"), "{}", ran.stdout);
}
