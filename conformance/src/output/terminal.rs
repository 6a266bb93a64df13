//! Colours, diffs and progress, the same in every subcommand.
//!
//! Text is always styled; `anstream` strips the styles where they are not wanted. All of it is
//! printed through this module, which cuts long lines and lets no other escape through.

use std::fmt::{self, Write};
use std::io::{self, Write as _};
use std::sync::Mutex;

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use similar::{DiffTag, TextDiff};
use ttlsim_sim::judge::diff::{Diff, Extent};

use super::passwords;
pub use super::text::inert;
use super::text::{cut, cut_beside};

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

/// What follows ESC in the styles above, and in those of `clap`.
const STYLE_CODES: [&str; 7] = ["[0m", "[1m", "[2m", "[4m", "[31m", "[32m", "[33m"];

/// The first error in writing to standard output.
static PRINT_ERROR: Mutex<Option<io::Error>> = Mutex::new(None);

/// Like the standard macros, but the text is cleaned, and a stream that fails causes no panic.
macro_rules! print_ {
    ($($arg:tt)*) => { $crate::output::terminal::print_styled(&format!($($arg)*)) };
}
macro_rules! println_ {
    () => { $crate::output::terminal::print_styled("\n") };
    ($($arg:tt)*) => { $crate::output::terminal::print_styled(&(format!($($arg)*) + "\n")) };
}
macro_rules! eprintln_ {
    ($($arg:tt)*) => { $crate::output::terminal::eprint_line(&format!($($arg)*)) };
}
pub(crate) use {eprintln_ as eprintln, print_ as print, println_ as println};

pub fn print_styled(text: &str) {
    print_verbatim(&clean(text));
}

/// Prints text without cleaning it, so the text must not come from a user or a server.
pub fn print_verbatim(text: &str) {
    let mut out = anstream::stdout().lock();
    if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        PRINT_ERROR.lock().expect("nothing panics with the lock").get_or_insert(error);
    }
}

pub fn eprint_line(text: &str) {
    let _ = writeln!(anstream::stderr(), "{}", clean(text));
}

/// The first error in writing to standard output since the last call.
pub fn take_print_error() -> Option<io::Error> {
    PRINT_ERROR.lock().expect("nothing panics with the lock").take()
}

fn clean(styled: &str) -> String {
    let styled = cut(styled);
    let mut pieces = styled.split('\x1b');
    let mut out = inert(pieces.next().unwrap_or_default());
    for piece in pieces {
        let is_style = STYLE_CODES.iter().any(|code| piece.starts_with(code));
        out.push(if is_style { '\x1b' } else { char::REPLACEMENT_CHARACTER });
        out += &inert(piece);
    }
    out
}

/// Prints a remark on standard error.
pub fn note(message: impl fmt::Display) {
    eprint_line(&format!("{NOTE}note{NOTE:#}: {message}"));
}

pub fn error(message: impl fmt::Display) {
    let message = inert(&passwords::hide_in_message(&message.to_string()));
    eprint_line(&format!("{BAD}error{BAD:#}: {message}"));
}

/// The lines of both texts, each indented and marked `-`, `+` or as common.
pub fn diff(old: &str, new: &str, indent: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let mut out = String::new();
    let mut write = |mark: char, style: Style, lines: &[&str], others: &[&str]| {
        for (row, line) in lines.iter().enumerate() {
            let line = inert(&cut_beside(line.trim_end(), others.get(row).unwrap_or(&"")));
            let _ = writeln!(out, "{indent}{style}{mark} {line}{style:#}");
        }
    };
    for op in TextDiff::from_slices(&old, &new).ops() {
        let (tag, left, right) = op.as_tag_tuple();
        let (left, right) = (&old[left], &new[right]);
        if tag == DiffTag::Equal {
            write(' ', Style::new(), left, &[]);
        } else {
            write('-', REMOVED, left, right);
            write('+', ADDED, right, left);
        }
    }
    out
}

/// A bar on standard error, which shows only on a terminal. Print through its `suspend`.
pub fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {human_pos}/{human_len} {wide_msg}");
    ProgressBar::new(length).with_style(style.expect("the template is valid"))
}

/// `1 scenario`, `2 scenarios`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What follows the name of a behaviour: a mark if it is a defect, and otherwise nothing.
pub fn defect_mark(is_defect: bool) -> String {
    if is_defect { format!(" {BAD}(defect){BAD:#}") } else { String::new() }
}

/// The diff of two transcripts, and the log of a server that crashed or hung.
pub fn diff_of_runs(runs: &Diff) -> String {
    let excerpt = runs.excerpt(Extent::TERMINAL);
    let steps = excerpt.iter().map(|[old, new]| diff(old, new, "    "));
    let log = runs.runs.iter().flat_map(|run| run.log().lines());
    steps.chain(log.map(|line| format!("    {DIM}|{DIM:#} {}\n", inert(line)))).collect()
}
