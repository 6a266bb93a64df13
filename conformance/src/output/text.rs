//! Text from a user or a server, made safe and short enough to show.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use serde_json::Value;

use super::passwords;

/// A line of more bytes than this is cut.
const MAX_LINE: usize = 2000;

/// How many bytes are kept at each end of a line that is cut, and on each side of a difference.
const KEPT: usize = 120;

/// The text with nothing left in it that a terminal would obey, that would reorder the text around
/// it, or that XML forbids.
pub fn inert(text: &str) -> String {
    let is_unsafe = |c: char| match c {
        '\n' | '\t' => false,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    };
    text.replace("\r\n", "\n").replace(is_unsafe, "\u{fffd}")
}

/// The text with the middle of each long line left out, and with passwords hidden.
pub fn cut(text: impl Display) -> String {
    cut_beside(&text.to_string(), "")
}

/// Both texts [`cut`], each still showing where its lines first differ from the other's.
pub fn cut_pair([one, other]: [&str; 2]) -> [String; 2] {
    [cut_beside(one, other), cut_beside(other, one)]
}

/// One half of [`cut_pair`].
pub fn cut_beside(text: &str, other: &str) -> String {
    let [text, other] = [text, other].map(passwords::hide_in_replies);
    let mut others = other.split('\n');
    let lines = text.split('\n').map(|line| cut_line(line, others.next().unwrap_or_default()));
    Vec::from_iter(lines).join("\n")
}

/// The first `max` characters of the text, followed by `ellipsis` if there are more.
pub fn clip(text: &str, max: usize, ellipsis: &str) -> String {
    text.char_indices().nth(max).map_or(text.into(), |(end, _)| text[..end].to_owned() + ellipsis)
}

/// The content of a JSON report's file, with every string [`cut`].
pub fn json_file(mut report: Value) -> String {
    cut_json(&mut report);
    format!("{report:#}\n")
}

fn cut_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = cut_beside(text, ""),
        Value::Array(items) => items.iter_mut().for_each(cut_json),
        Value::Object(fields) => fields.values_mut().for_each(cut_json),
        _ => {}
    }
}

fn cut_line<'a>(line: &'a str, other: &str) -> Cow<'a, str> {
    if line.len() <= MAX_LINE {
        return line.into();
    }
    let (mut out, mut shown) = (String::new(), 0);
    // A check's value may be written bare where the reply is quoted.
    let [own, other] = [line, other].map(|text| text.strip_prefix('"').unwrap_or(text));
    let difference = line.len() - own.len() + common_prefix(own.as_bytes(), other.as_bytes());
    for place in [0, difference, line.len()] {
        let mut start = line.floor_char_boundary(place.saturating_sub(KEPT));
        if start > shown + KEPT {
            let _ = write!(out, "…({} bytes cut)…", start - shown);
        } else {
            start = shown;
        }
        shown = line.floor_char_boundary(place + KEPT);
        out.push_str(&line[start..shown]);
    }
    out.into()
}

fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    const BLOCK: usize = 4096;
    let blocks = one.chunks_exact(BLOCK).zip(other.chunks_exact(BLOCK));
    let start = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    start + one[start..].iter().zip(&other[start..]).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_shows_wherever_it_is() {
        for before in (0..=9000).step_by(45) {
            let [one, other] =
                ["1", "2"].map(|mark| "é".repeat(before) + mark + &"é".repeat(9000 - before));
            let [one, other] = cut_pair([&one, &other]);
            assert!(one.len() < MAX_LINE && one != other, "{before}");
            assert_eq!(cut(&one), one);
        }
    }
}
