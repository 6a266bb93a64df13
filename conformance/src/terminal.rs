//! Colours, diffs and progress, the same in every subcommand.
//!
//! Text is always styled; `anstream` strips the styles where they are not wanted.

use std::fmt::{self, Write};

use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use similar::{ChangeTag, TextDiff};

use crate::live::url::hide_passwords;

pub const BAD: Style = AnsiColor::Red.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const NOTE: Style = AnsiColor::Yellow.on_default().bold();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const REMOVED: Style = AnsiColor::Red.on_default();
const ADDED: Style = AnsiColor::Green.on_default();

pub fn error(message: impl fmt::Display) {
    anstream::eprintln!("{BAD}error{BAD:#}: {}", inert(&hide_passwords(&message.to_string())));
}

/// Someone else's text, a server's log say, with nothing left in it that a terminal would obey.
pub fn inert(text: &str) -> String {
    text.replace("\r\n", "\n")
        .replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

/// The lines of both texts, each indented and marked `-`, `+` or as common.
pub fn diff(old: &str, new: &str, indent: &str) -> String {
    let mut out = String::new();
    for change in TextDiff::from_lines(old, new).iter_all_changes() {
        let (mark, style) = match change.tag() {
            ChangeTag::Delete => ('-', REMOVED),
            ChangeTag::Insert => ('+', ADDED),
            ChangeTag::Equal => (' ', Style::new()),
        };
        let _ =
            writeln!(out, "{indent}{style}{mark} {}{style:#}", inert(change.value().trim_end()));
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
