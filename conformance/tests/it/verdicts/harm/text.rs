//! Names stay text, and a failing stream is an error.

use std::fs::File;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use super::*;

#[test]
fn names_cannot_steer_a_terminal_or_spoil_a_report() {
    let workdir = Workdir::new();
    let header = r#"name: "a\uFFFEb\u202Ec""#;
    workdir.write("c/\x1b]0;title\x07\x1b[2J\u{202e}.yaml", format!("{header}\n{WRONG}"));
    workdir.write("bad/\x1b[2J.yaml", "steps: [GETT k]");
    for (line, exit) in [
        ("run c -v --junit r.xml --html r.html", 1),
        ("run bad", 2),
        ("run --\u{202e}", 2),
        ("bisect c engine engine:redis-7.2", 4),
    ] {
        let mut command = workdir.command(&Vec::from_iter(line.split(' ')));
        let ran = Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        for output in outputs(&workdir, ran.exits(exit)) {
            for raw in ["\x1b]", "\x1b[2J", "\x07", "\u{202e}", "\u{fffe}"] {
                assert!(!output.contains(raw), "{output:?}");
            }
        }
    }
    let junit = quick_junit::Report::deserialize_from_str(&workdir.read("r.xml")).unwrap();
    assert_eq!(junit.test_suites[0].test_cases[0].name.as_str(), "a\u{fffd}b\u{fffd}c");
}

#[test]
fn a_result_that_cannot_be_printed_is_not_a_success() {
    let workdir = Workdir::with("a.yaml", RIGHT);
    let full = || File::create("/dev/full").unwrap();
    for line in [
        "run a.yaml",
        "matrix engine engine:redis-7.2 --cases a.yaml",
        "fuzz --target engine --scenarios 1",
        "study --rate 1 --ttl 1s --duration 5s",
        "profiles",
        "schema",
        "completions bash",
    ] {
        let command = || workdir.command(&Vec::from_iter(line.split(' ')));
        Ran::of(command().stdout(full())).exits(2).says("cannot write to standard output");
        Ran::of(command().stdout(full()).stderr(full())).exits(2);
        // Unlike closing a pipe's end, this holds even if another test's fork has a copy of it.
        let (closed, _peer) = UnixStream::pair().unwrap();
        closed.shutdown(Shutdown::Write).unwrap();
        Ran::of(command().stdout(OwnedFd::from(closed))).exits(2);
    }
}
