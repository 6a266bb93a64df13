//! The ids of entries, as commands spell them.

use crate::errors::{Fallible, err, until_nul};
use crate::numbers::parse_int;
use crate::store::StreamId;

const LONGEST: usize = 127;

/// One part of an id. What is no plain integer goes to `strtoull`, which takes blanks and a sign.
pub fn part(word: &[u8]) -> Option<u64> {
    if let Some(number) = parse_int(word) {
        return number.try_into().ok();
    }
    let text =
        str::from_utf8(word).ok()?.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
    match text.strip_prefix('-') {
        Some(digits) if !digits.starts_with('+') => digits.parse().ok().map(u64::wrapping_neg),
        _ => text.parse().ok(),
    }
}

/// `MS-SEQ`, or `MS` with the given sequence number.
fn complete(word: &[u8], seq: u64) -> Fallible<StreamId> {
    let mut parts = until_nul(word).splitn(2, |&byte| byte == b'-').map(part);
    match (parts.next().flatten(), parts.next().unwrap_or(Some(seq))) {
        (Some(ms), Some(seq)) if word.len() <= LONGEST => Ok(StreamId { ms, seq }),
        _ => Err(err("Invalid stream ID specified as stream command argument")),
    }
}

pub fn id(word: &[u8]) -> Fallible<StreamId> {
    complete(word, 0)
}

/// Like [`complete`], and also takes `-` and `+`.
pub fn id_or_edge(word: &[u8], seq: u64) -> Fallible<StreamId> {
    match word {
        b"-" => Ok(StreamId::MIN),
        b"+" => Ok(StreamId::MAX),
        _ => complete(word, seq),
    }
}

/// The first id of a range.
pub fn start(word: &[u8]) -> Fallible<StreamId> {
    let Some(excluded) = word.strip_prefix(b"(") else { return id_or_edge(word, 0) };
    id(excluded)?.next().ok_or_else(|| err("invalid start ID for the interval"))
}

/// The last id of a range.
pub fn end(word: &[u8]) -> Fallible<StreamId> {
    let Some(excluded) = word.strip_prefix(b"(") else { return id_or_edge(word, u64::MAX) };
    complete(excluded, u64::MAX)?.previous().ok_or_else(|| err("invalid end ID for the interval"))
}
