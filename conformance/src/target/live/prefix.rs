//! Choosing the run's key prefix, which on a Redis Cluster must be one that the addressed node
//! serves.
//!
//! All our keys share one hash tag, and so one slot. No other node is contacted, except the
//! primary of a replica that was addressed.

use std::io;
use std::net::SocketAddr;
use std::ops::RangeInclusive;

use crc::{CRC_16_XMODEM, Crc};
use ttlsim_engine::Reply;

use super::dial::{Dialler, Link};
use crate::resp;

/// How the prefix of every run starts.
pub const START: &str = "ttlsim:{";

const SLOTS: u16 = 16384;

/// Enough tags to hit every slot many times over.
const MAX_TAGS: u64 = 1 << 20;

/// A random key prefix under which the server lets us remove keys.
pub fn choose(dialler: &Dialler, link: &mut Link) -> io::Result<String> {
    let refused =
        |what: &str, why: &[u8]| io::Error::other(format!("{what}: {}", dialler.scrub(why)));
    let random = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
    let mut prefix = spell(random);
    let mut reply = link.call(["DEL", &prefix])?;
    if let Reply::Error(why) = &reply
        && is_redirection(why)
    {
        let nodes = link.call(["CLUSTER", "NODES"])?;
        if let Reply::Error(why) = &nodes {
            return Err(refused("it is a node of a Cluster, and will not list its slots", why));
        }
        let nodes = resp::lossy_text(&nodes);
        let none = || refused("this node of a Cluster has no slot; give the URL of a primary", why);
        prefix = spell(first_served(&nodes, random).ok_or_else(none)?);
        reply = link.call(["DEL", &prefix])?;
    }
    match reply {
        Reply::Error(why) if why.starts_with(b"NOAUTH") => Err(refused(
            "it needs a password, in REDISCLI_AUTH or as in redis://:PASSWORD@HOST",
            &why,
        )),
        Reply::Error(why) => {
            Err(refused("it would not let us remove our own keys, under `ttlsim:`", &why))
        }
        _ => Ok(prefix),
    }
}

/// The address of the node's primary, if it is a replica in a Cluster.
pub fn primary_of_replica(dialler: &Dialler) -> io::Result<Option<SocketAddr>> {
    let mut link = dialler.dial()?;
    if !matches!(link.call(["DEL", &spell(0)])?, Reply::Error(why) if is_redirection(&why)) {
        return Ok(None);
    }
    let nodes = link.call(["CLUSTER", "NODES"])?;
    let nodes = resp::lossy_text(&nodes);
    // A line starts `ID IP:PORT@BUS FLAGS PRIMARY`.
    let field = |line, at| str::split(line, ' ').nth(at).unwrap_or_default();
    let primary = || {
        let own = nodes.lines().find(|line| field(line, 2).contains("myself"))?;
        let primary = nodes.lines().find(|line| field(line, 0) == field(own, 3))?;
        let (ip, port) = field(primary, 1).split('@').next()?.rsplit_once(':')?;
        Some(SocketAddr::new(ip.parse().ok()?, port.parse().ok()?))
    };
    Ok(primary())
}

/// The errors by which a node says that a key is not its own.
fn is_redirection(error: &[u8]) -> bool {
    ["MOVED ", "ASK ", "CLUSTERDOWN Hash slot"]
        .iter()
        .any(|code| error.starts_with(code.as_bytes()))
}

fn tag(number: u64) -> String {
    format!("{number:016x}")
}

fn spell(number: u64) -> String {
    format!("{START}{}}}:", tag(number))
}

/// The first number from `start` on whose prefix is in a slot that the node owns and is not
/// giving away. `nodes` is its reply to `CLUSTER NODES`.
fn first_served(nodes: &str, start: u64) -> Option<u64> {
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
