//! The part of a server's log that says why it died.
//!
//! Many runtimes name the cause and then print pages of stacks, so the end of the log is not enough.
//! The whole log is searched for the lines that start such a report.

use std::collections::{BTreeMap, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use super::{LOG, Process};
use crate::output::passwords;

/// How many lines are shown from the start of a report, or from the end of a log that has none.
const EXCERPT_LINES: usize = 15;

/// How many lines are shown from the end of a log that has a report.
const CLOSING_LINES: usize = 3;

/// More of a line is read than is shown, so that no password is cut in two before it is hidden.
const READ_LINE_BYTES: u64 = 4096;
const SHOWN_LINE_CHARS: usize = 400;

/// How Go, and a Java thread that dies, start a report.
const OPENINGS: [&str; 4] = ["panic: ", "fatal error: ", "SIGSEGV: ", "Exception in thread \""];

/// What the first line of a report contains in Rust, the sanitizers, Redis, C, C++ and the JVM.
const PHRASES: [&str; 9] = [
    "panicked at",
    "has overflowed its stack",
    "Sanitizer: ",
    ": runtime error: ",
    "BUG REPORT START",
    "ASSERTION FAILED",
    ": Assertion `",
    "terminate called",
    "A fatal error has been detected",
];

impl Process {
    /// The first and the last report of a crash in the log, and the log's end.
    pub fn log_tail(&self) -> String {
        // A server that still runs may write faster than we read.
        let open = File::open(self.scratch.join(LOG)).and_then(|log| Ok((log.metadata()?, log)));
        open.map(|(found, log)| excerpt(BufReader::new(log.take(found.len())))).unwrap_or_default()
    }
}

fn excerpt(log: impl BufRead) -> String {
    let (mut first, mut last, mut end) = (Vec::new(), Vec::new(), VecDeque::new());
    let mut in_traceback = false;
    for (number, line) in lines(log).filter(|line| !line.trim().is_empty()).enumerate() {
        // Python names the exception last, after the indented frames.
        let ends_traceback = in_traceback && !line.starts_with(' ');
        in_traceback = (in_traceback && !ends_traceback) || line.starts_with("Traceback (most");
        if (1..EXCERPT_LINES).contains(&last.len()) {
            last.push((number, line.clone()));
        } else if ends_traceback || starts_report(&line) {
            let earlier = std::mem::replace(&mut last, vec![(number, line.clone())]);
            first = if first.is_empty() { earlier } else { first };
        }
        end.push_back((number, line));
        end.drain(..end.len().saturating_sub(EXCERPT_LINES));
    }
    let is_within_end = last.first().is_none_or(|start| Some(start) >= end.front());
    end.drain(..if is_within_end { 0 } else { end.len() - CLOSING_LINES });

    let (mut shown, mut previous) = (Vec::new(), None);
    for (number, line) in BTreeMap::from_iter(first.into_iter().chain(last).chain(end)) {
        if previous.replace(number).is_some_and(|previous| previous + 1 < number) {
            shown.push("...".to_owned());
        }
        shown.push(passwords::hide_in_log(&line).chars().take(SHOWN_LINE_CHARS).collect());
    }
    shown.join("\n")
}

/// The start of each line.
fn lines(mut log: impl BufRead) -> impl Iterator<Item = String> {
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        log.by_ref().take(READ_LINE_BYTES).read_until(b'\n', &mut line).ok()?;
        if *line.last()? != b'\n' {
            log.skip_until(b'\n').ok()?;
        }
        Some(String::from_utf8_lossy(&line).trim_end().to_owned())
    })
}

fn starts_report(line: &str) -> bool {
    let word = line.split([' ', ':']).next().unwrap_or_default();
    // glog starts a fatal line with `F` and the date, and Java an exception with its class.
    let is_glog = word.strip_prefix('F').is_some_and(|date| {
        matches!(date.len(), 4 | 8) && date.bytes().all(|byte| byte.is_ascii_digit())
    });
    let is_java = word.contains('.') && (word.ends_with("Exception") || word.ends_with("Error"));
    is_glog
        || is_java
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
        || PHRASES.iter().any(|phrase| line.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_shown_however_much_surrounds_it() {
        let frames = "  File \"a.py\", line 1, in f\n".repeat(40);
        let traceback = format!("Traceback (most recent call last):\n{frames}KeyError: 'k'");
        let (noise, long_line) = ("goroutine 7 [IO wait]:\n".repeat(2000), "x".repeat(2 << 20));
        for report in [
            "panic: runtime error: invalid memory address or nil pointer dereference",
            "fatal error: concurrent map writes",
            "thread 'main' panicked at src/db.rs:4:9:\nindex out of bounds",
            "==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x1",
            &traceback,
            "Exception in thread \"main\" java.lang.IllegalStateException: closed",
            "java.lang.OutOfMemoryError: Java heap space",
            "F20270102 06:50:43.1 12 db.cc:7] Check failed: ok",
            "1:M 02 Jan # === ASSERTION FAILED ===\n1:M 02 Jan # ==> db.c:7 'de' is not true",
        ] {
            let shown = excerpt(format!("{noise}{report}\n{noise}{long_line}\nbye").as_bytes());
            assert!(shown.contains(report.lines().last().unwrap()), "{shown}");
            assert!(shown.ends_with("x\nbye") && shown.len() < 1500, "{shown}");
        }
    }

    #[test]
    fn of_many_reports_the_first_and_the_last_are_shown() {
        let report = |n| format!("thread {n} panicked at a.rs\n{}", "frame\n".repeat(30));
        let shown = excerpt(String::from_iter((1..=9).map(report)).as_bytes());
        let causes = Vec::from_iter(shown.lines().filter(|line| line.starts_with("thread")));
        assert_eq!(causes, ["thread 1 panicked at a.rs", "thread 9 panicked at a.rs"]);
    }

    #[test]
    fn a_log_without_a_report_shows_its_end() {
        let numbers = |from| Vec::from_iter((from..100).map(|n: u8| n.to_string())).join("\n");
        assert_eq!(excerpt(numbers(0).as_bytes()), numbers(85));
    }
}
