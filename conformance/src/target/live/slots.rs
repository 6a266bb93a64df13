//! Choosing a key prefix that the addressed node of a Redis Cluster serves.
//!
//! All our keys share one hash tag, and so one slot. No other node is ever contacted.

use std::ops::RangeInclusive;

use crc::{CRC_16_XMODEM, Crc};

const SLOTS: u16 = 16384;

/// Enough to meet every slot many times over.
const MAX_TAGS: u64 = 1 << 20;

/// The errors by which a node says that a key is not its own.
pub fn is_redirection(error: &[u8]) -> bool {
    ["MOVED ", "ASK ", "CLUSTERDOWN Hash slot"]
        .iter()
        .any(|code| error.starts_with(code.as_bytes()))
}

fn tag(number: u64) -> String {
    format!("{number:016x}")
}

pub fn prefix(number: u64) -> String {
    format!("ttlsim:{{{}}}:", tag(number))
}

/// The first number from `start` on whose [`prefix`] is in a slot that the node owns and is not
/// giving away. `nodes` is its reply to `CLUSTER NODES`.
pub fn first_served(nodes: &str, start: u64) -> Option<u64> {
    const SLOTS_FIELD: usize = 8;
    let is_own = |line: &&str| line.split(' ').nth(2).is_some_and(|flags| flags.contains("myself"));
    let fields = nodes.lines().find(is_own)?.split(' ').skip(SLOTS_FIELD);
    let owned: Vec<_> = fields.clone().filter_map(range).collect();
    let leaving =
        fields.filter_map(|field| field.strip_prefix('[')?.split_once("->-")?.0.parse().ok());
    let leaving: Vec<u16> = leaving.collect();
    let checksum = Crc::<u16>::new(&CRC_16_XMODEM);
    (0..MAX_TAGS).map(|step| start.wrapping_add(step)).find(|&number| {
        let slot = checksum.checksum(tag(number).as_bytes()) % SLOTS;
        owned.iter().any(|range| range.contains(&slot)) && !leaving.contains(&slot)
    })
}

/// Reads `5` or `0-5460`.
fn range(field: &str) -> Option<RangeInclusive<u16>> {
    let (first, last) = field.split_once('-').unwrap_or((field, field));
    Some(first.parse().ok()?..=last.parse().ok()?)
}
