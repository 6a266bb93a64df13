//! `SCAN` and `RANDOMKEY`, which reclaim the dead keys that they come across, and `DBSIZE`.
//!
//! Which keys those are depends on a server's hash table. With a witness the node comes across the
//! same keys; without one it walks its own slots.

use std::collections::BTreeSet;

use rand::RngExt;

use super::Arg::{self, Count, Cursor, OneOf, Options, Pattern, Seq, Token};
use super::{Command, Flags, Order, read};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err, err_with};
use crate::numbers::int;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Reply, Role, glob_matches};

const TYPE: Arg = OneOf(&[
    Token("string"),
    Token("list"),
    Token("set"),
    Token("zset"),
    Token("hash"),
    Token("stream"),
]);
const OPTIONS: Arg = Options(&[
    Seq(&[Token("MATCH"), Pattern]),
    Seq(&[Token("COUNT"), Count]),
    Seq(&[Token("TYPE"), TYPE]),
]);

const ALL_KEYS: Flags = Flags::SEES_DEAD.union(Flags::KEYSPACE);

pub const COMMANDS: &[Command] = &[
    read("SCAN", -2, &[Cursor, OPTIONS], scan)
        .unordered(Order::Scan)
        .since(2, 8)
        .with(ALL_KEYS)
        .with(Flags::WALKS),
    read("RANDOMKEY", 1, &[], randomkey).with(ALL_KEYS).with(Flags::WALKS).with(Flags::RANDOM),
    read("DBSIZE", 1, &[], dbsize).with(ALL_KEYS),
];

/// Reclaims the dead keys that the witness saw reclaimed at this point, as far as they are `eligible`.
fn reclaim_as_witnessed(cx: &mut Context, eligible: impl Fn(&Context, Slot) -> bool) {
    let (events, raised) = cx.witnessed_events();
    let (events, ahead) = run_around(events, raised, |event| event.name.is("expired"));
    // A later command of a transaction may raise no event, and then only the stream shows the order.
    let (stream, sent) = cx.witnessed_stream();
    let (deletions, _) =
        run_around(&stream, sent, |it| it.args[0].is("DEL") || it.args[0].is("UNLINK"));
    let deleted = BTreeSet::from_iter(deletions.iter().flat_map(|it| &it.args[1..]));
    let is_deleted_here = |key| stream.is_empty() || deleted.contains(key);
    let here = events.iter().filter(|event| event.db == cx.db && is_deleted_here(&event.key));
    let slots = here.filter_map(|event| cx.keys().find(&event.key));
    let doomed =
        slots.filter(|&slot| cx.is_dead(slot) && cx.decides_expiry() && eligible(cx, slot));
    let keys: Vec<Bytes> = doomed.take(ahead).map(|slot| cx.keys()[slot].key.clone()).collect();
    keys.iter().for_each(|key| _ = cx.find(key, Access::Internal));
    cx.perhaps_early += keys.len();
}

/// The run of such items around a place, and how many of them are still to come. A witness's runs may be
/// sorted, so an item that is still to come may be listed before the place.
fn run_around<T>(items: &[T], place: usize, belongs: fn(&T) -> bool) -> (&[T], usize) {
    let ahead = items[place..].iter().take_while(|it| belongs(it)).count();
    let behind = items[..place].iter().rev().take_while(|it| belongs(it)).count();
    (&items[place - behind..place + ahead], ahead)
}

/// A transaction's events do not say whether a scan reclaimed a key or a later command did, so a
/// count between the two may include it.
fn dbsize(cx: &mut Context, _: &[Bytes]) -> Fallible {
    let len = cx.keys().len() as i64;
    Ok(Reply::Int(match cx.witnessed_reply() {
        Some(&Reply::Int(seen)) if (len..=len + cx.perhaps_early as i64).contains(&seen) => seen,
        _ => len,
    }))
}

fn randomkey(cx: &mut Context, _: &[Bytes]) -> Fallible {
    cx.effects.nondeterministic |= cx.keys().len() > 1;
    let is_paused = cx.node.pause.is_some();
    if is_paused && cx.keys().len() > 0 && cx.keys().slots().all(|slot| cx.is_dead(slot)) {
        cx.survive(Behaviour::RandomkeySpinsInPause)?;
    }
    let cannot_reclaim = cx.node.role == Role::Replica || is_paused;
    // If it cannot reclaim and every key is volatile, the server gives up and names any of them.
    let gives_up = (cx.node.role == Role::Replica
        || (is_paused && !cx.has(Behaviour::RandomkeySpinsInPause)))
        && cx.keys().deadlines.len() == cx.keys().len();
    if cx.keys().len() > 1 && cx.node.witness.is_some() {
        reclaim_as_witnessed(cx, |_, _| true);
        if let Some(Reply::Bulk(key)) = cx.witnessed_reply()
            && cx.keys().find(key).is_some_and(|slot| gives_up || !cx.is_dead(slot))
        {
            return Ok(key.into());
        }
    }
    while cx.keys().len() > 0 {
        let slots = cx.keys().peak();
        let start = cx.node.command_rng.random_range(0..slots);
        let mut around = cx.keys().slots_from(start).chain(cx.keys().slots());
        let first = around.next().expect("there is a key");
        let slot = match cannot_reclaim {
            true if cx.is_dead(first) => around.find(|&slot| !cx.is_dead(slot)).unwrap_or(first),
            _ => first,
        };
        drop(around);
        if cannot_reclaim || !cx.is_dead(slot) {
            return Ok((&cx.keys()[slot].key).into());
        }
        cx.reclaim(slot);
    }
    Ok(Reply::Nil)
}

pub struct Filter<'a> {
    count: usize,
    /// Whether a hash's values or a sorted set's scores are left out.
    pub names_only: bool,
    pattern: Option<&'a Bytes>,
    type_name: Option<&'a Bytes>,
}

impl<'a> Filter<'a> {
    pub fn parse(cx: &mut Context, mut words: &'a [Bytes]) -> Fallible<Self> {
        let mut filter = Self { count: 10, names_only: false, pattern: None, type_name: None };
        while let [word, rest @ ..] = words {
            let (only_in, is_known) = match word {
                _ if word.is("NOVALUES") => ("HSCAN", cx.meets(Behaviour::HscanNovalues)),
                _ if word.is("NOSCORES") => ("ZSCAN", cx.meets(Behaviour::ZscanNoscores)),
                _ => ("", false),
            };
            if is_known && cx.name() != only_in {
                let option = word.to_string().to_uppercase();
                return Err(err(&format!("{option} option can only be used in {only_in}")));
            } else if is_known {
                (filter.names_only, words) = (true, rest);
                continue;
            }
            let [value, rest @ ..] = rest else { return Err(errors::syntax()) };
            if word.is("COUNT") {
                let count = usize::try_from(int(value)?).ok().filter(|&count| count > 0);
                filter.count = count.ok_or_else(errors::syntax)?;
            } else if word.is("MATCH") {
                filter.pattern = Some(value);
            } else if word.is("TYPE") && cx.name() == "SCAN" {
                let types = ["string", "list", "set", "zset", "hash", "stream"];
                if !types.iter().any(|it| value.is(it)) && cx.meets(Behaviour::ScanChecksTypeFirst)
                {
                    return Err(err_with("unknown type name '", value, "'"));
                }
                filter.type_name = Some(value);
            } else {
                return Err(errors::syntax());
            }
            words = rest;
        }
        Ok(filter)
    }

    pub fn matches(&self, name: &Bytes) -> bool {
        self.pattern.is_none_or(|pattern| glob_matches(pattern, name))
    }

    fn has_type(&self, cx: &Context, slot: Slot) -> bool {
        self.type_name.is_none_or(|name| name.is(cx.keys()[slot].value.type_name()))
    }

    /// Whether the scan gets as far as asking if the key is dead.
    fn reaches(&self, cx: &Context, slot: Slot) -> bool {
        self.matches(&cx.keys()[slot].key)
            && (self.has_type(cx, slot) || !cx.has(Behaviour::ScanChecksTypeFirst))
    }

    fn lists(&self, cx: &Context, slot: Slot) -> bool {
        self.reaches(cx, slot) && self.has_type(cx, slot) && !cx.is_dead(slot)
    }
}

/// A cursor as `strtoul` reads it.
pub fn cursor(cx: &mut Context, word: &Bytes) -> Option<u64> {
    let text = str::from_utf8(errors::until_nul(word)).ok()?;
    let number: i128 = if text.is_empty() { 0 } else { text.trim_ascii_start().parse().ok()? };
    let (is_indented, is_lax) = (text.trim_ascii_start() != text, text.is_empty() || number < 0);
    let lax = (is_indented || is_lax) && cx.meets(Behaviour::LaxCursors);
    let refused = if lax { is_indented } else { is_lax };
    (!refused && number.unsigned_abs() <= u64::MAX.into()).then_some(number as u64)
}

fn scan(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let cursor = cursor(cx, &args[1]).ok_or_else(|| err("invalid cursor"))?;
    let filter = Filter::parse(cx, &args[2..])?;
    // A call stops after `count` keys or ten times as many buckets, and tables are slow to shrink.
    let buckets = cx.keys().peak().next_power_of_two().max(4);
    let is_whole = cursor == 0 && cx.keys().len() < filter.count && buckets / 10 < filter.count;
    if !is_whole {
        cx.effects.nondeterministic = true;
        if let Some(reply) = scan_as_witnessed(cx, &filter, cursor) {
            return Ok(reply);
        }
    }
    let count = if cursor == 0 && cx.node.witness.is_some() { usize::MAX } else { filter.count };
    let mut met: Vec<Slot> =
        cx.keys().slots_from(cursor as usize).take(count.saturating_add(1)).collect();
    let next = if met.len() > count { met.pop().map_or(0, Slot::index) } else { 0 };
    let mut listed = Vec::new();
    for slot in met {
        if filter.lists(cx, slot) {
            listed.push((&cx.keys()[slot].key).into());
        } else if filter.reaches(cx, slot) && cx.is_dead(slot) && cx.decides_expiry() {
            cx.reclaim(slot);
        }
    }
    Ok(Reply::Array(vec![Reply::bulk(next as i64), Reply::Array(listed)]))
}

/// The witness's reply, if a scan could give it. One that starts and ends in a single call must
/// have met every key.
fn scan_as_witnessed(cx: &mut Context, filter: &Filter, cursor: u64) -> Option<Reply> {
    let reply = cx.witnessed_reply()?.clone();
    let Reply::Array(parts) = &reply else { return None };
    let [Reply::Bulk(next), Reply::Array(keys)] = &parts[..] else { return None };
    let is_listed = |key: &Reply| matches!(key, Reply::Bulk(key) if cx.keys().find(key).is_some_and(|slot| filter.lists(cx, slot)));
    if !keys.iter().all(is_listed) || (cursor == 0 && next.is("0")) {
        return None;
    }
    reclaim_as_witnessed(cx, |cx, slot| filter.reaches(cx, slot));
    Some(reply)
}
