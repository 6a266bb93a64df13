//! The commands that replace a whole string, and with it, unless told otherwise, its timeout.

use std::collections::BTreeSet;

use super::Arg::{self, Counted, Key, Millis, OneOf, Options, Repeat, Seconds, Token, Value};
use super::compare::{COMPARISON, Comparison};
use super::timeouts::{TIMEOUT_OR_KEEP, Timeout, Unit};
use super::{Command, Flags, pairs, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::parse_int;
use crate::profile::releases::{redis, valkey};
use crate::store::{Slot, ValueType};
use crate::{Behaviour, Bytes, Event, Reply, UnixMs};

const GUARD: Arg = OneOf(&[Token("NX"), Token("XX"), COMPARISON]);

pub const COMMANDS: &[Command] = &[
    write("SET", -3, &[Key, Value, Options(&[GUARD, Token("GET"), TIMEOUT_OR_KEEP])], set),
    write("SETEX", 4, &[Key, Seconds, Value], |cx, args| setex(cx, args, Unit::Seconds)),
    write("PSETEX", 4, &[Key, Millis, Value], |cx, args| setex(cx, args, Unit::Millis)).since(2, 6),
    write("SETNX", 3, &[Key, Value], msetnx),
    write("GETSET", 3, &[Key, Value], getset),
    write("MSET", -3, &[Repeat(&[Key, Value])], mset).with(Flags::INDEPENDENT_KEYS),
    write("MSETNX", -3, &[Repeat(&[Key, Value])], msetnx).with(Flags::INDEPENDENT_KEYS),
    write(
        "MSETEX",
        -4,
        &[Counted(&[Key, Value]), Options(&[Guard::SYNTAX, TIMEOUT_OR_KEEP])],
        msetex,
    )
    .only(redis(8, 4, 0).and(valkey(9, 1, 0)))
    .with(Flags::INDEPENDENT_KEYS),
];

/// `NX` or `XX`: what is written must be missing, or must be there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Guard {
    Missing,
    Present,
}

impl Guard {
    pub const SYNTAX: Arg = OneOf(&[Token("NX"), Token("XX")]);

    #[inline]
    pub fn of_option(word: &[u8]) -> Option<Self> {
        let is = |name: &[u8]| word.eq_ignore_ascii_case(name);
        is(b"NX").then_some(Self::Missing).or(is(b"XX").then_some(Self::Present))
    }

    /// `FNX` or `FXX`.
    pub fn of_field_option(word: &[u8]) -> Option<Self> {
        let [b'F' | b'f', rest @ ..] = word else { return None };
        Self::of_option(rest)
    }

    /// Records this guard, unless the other one came earlier.
    pub fn join(self, earlier: &mut Option<Self>) -> Option<()> {
        (*earlier.get_or_insert(self) == self).then_some(())
    }

    pub fn allows(self, exists: bool) -> bool {
        exists == (self == Self::Present)
    }
}

#[derive(Default)]
struct SetOptions<'a> {
    guard: Option<Guard>,
    comparison: Option<(Comparison, &'a Bytes)>,
    get: bool,
    timeout: Timeout<'a>,
}

#[inline]
fn parse_options<'a>(cx: &mut Context, words: &'a [Bytes]) -> Option<SetOptions<'a>> {
    let (mut options, mut words) = (SetOptions::default(), words.iter());
    while let Some(word) = words.next() {
        if let Some(guard) = Guard::of_option(word) {
            let may_follow = cx.has(Behaviour::SetIfDigest);
            guard
                .join(&mut options.guard)
                .filter(|()| options.comparison.is_none() || may_follow)?;
        } else if word.is("GET") {
            options.get = true;
        } else if let Some(comparison) = Comparison::of_option(word) {
            let is_first = options.comparison.is_none();
            let plain = is_first && comparison == Comparison::EQUAL;
            let known =
                cx.meets(if plain { Behaviour::SetIfEqual } else { Behaviour::SetIfDigest });
            let agrees = options.guard.is_none()
                && options.comparison.is_none_or(|(earlier, _)| earlier == comparison);
            options.comparison = Some((comparison, words.next().filter(|_| known && agrees)?));
        } else {
            options.timeout.join(word, &mut words, Timeout::Keep)?;
        }
    }
    let clash = options.get && options.guard == Some(Guard::Missing);
    (!(clash && cx.meets(Behaviour::SetChecksBeforeGet))).then_some(options)
}

fn set(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let options = parse_options(cx, &args[3..]).ok_or_else(errors::syntax)?;
    set_with(cx, args, &args[2], &options)
}

fn setex(cx: &mut Context, args: &[Bytes], unit: Unit) -> Fallible {
    let options = SetOptions { timeout: Timeout::Given(unit, &args[2]), ..SetOptions::default() };
    set_with(cx, args, &args[3], &options)
}

#[inline]
fn set_with(cx: &mut Context, args: &[Bytes], value: &Bytes, options: &SetOptions) -> Fallible {
    let key = &args[1];
    let deadline = options.timeout.deadline(cx)?;
    let skips_get = options.get
        && options.guard.is_some()
        && cx.has(Behaviour::SetChecksBeforeGet)
        && cx.find(key, Access::Write).is_none();
    let reads = options.get && !skips_get;
    let old = if reads { Some(Reply::from(cx.read::<Bytes>(key)?)) } else { None };
    let found = cx.find(key, Access::Write);
    let allowed = options.guard.is_none_or(|guard| guard.allows(found.is_some()))
        && match (options.comparison, found) {
            (None, _) => true,
            (Some((comparison, _)), None) => !comparison.wants_equal,
            (Some((comparison, given)), Some(slot)) => {
                let holds = comparison.holds(cx.at(slot)?, given);
                if holds.is_err() && options.get {
                    cx.survive(Behaviour::BadDigestAnswersTwice)?;
                }
                holds?
            }
        };
    if !allowed {
        return Ok(old.unwrap_or(Reply::Nil));
    }
    let reply = old.unwrap_or_else(Reply::ok);

    if deadline.is_some_and(|deadline| cx.is_past(deadline)) && cx.meets(Behaviour::SetSkipsDeadKey)
    {
        cx.count_skipped_write(found);
        if let Some(slot) = found {
            let word = if cx.has(Behaviour::SetDeletesAsServer) {
                cx.deletion_word()
            } else {
                cx.expiry_word()
            };
            cx.expire_at_once_as(word, slot);
        }
        return Ok(reply);
    }
    store(cx, key, found, value, options.timeout, deadline);

    if let (Timeout::Given(unit, _), Some(deadline)) = (options.timeout, deadline) {
        if unit != Unit::UnixMillis || !cx.meets(Behaviour::SetPxatPropagatesVerbatim) {
            let relative = unit.is_relative() && cx.meets(Behaviour::RelativeTimeoutsPropagate);
            let (option, origin) = if relative { ("PX", cx.now) } else { ("PXAT", UnixMs(0)) };
            let time = (deadline - origin).as_millis().into();
            cx.propagate_as(["SET".into(), key.clone(), value.clone(), option.into(), time]);
        }
    } else if options.get {
        let kept = args[3..].iter().filter(|word| !word.is("GET"));
        cx.propagate_as(args[..3].iter().chain(kept).cloned());
    }
    Ok(reply)
}

#[inline]
fn store(
    cx: &mut Context,
    key: &Bytes,
    found: Option<Slot>,
    value: &Bytes,
    timeout: Timeout,
    deadline: Option<UnixMs>,
) {
    let slot = cx.put(key, found, value.clone().into_value());
    cx.wrote(key, "set");
    if let Some(deadline) = deadline {
        cx.set_deadline(slot, deadline);
        cx.notify("expire", key);
    } else if timeout != Timeout::Keep {
        cx.keys_mut().deadlines.remove(slot);
    }
}

fn store_plainly(cx: &mut Context, key: &Bytes, value: &Bytes) {
    cx.overwrite(key, value.clone().into_value());
    cx.wrote(key, "set");
}

fn getset(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let old = cx.read::<Bytes>(&args[1])?.into();
    store_plainly(cx, &args[1], &args[2]);
    cx.propagate_as(["SET".into(), args[1].clone(), args[2].clone()]);
    Ok(old)
}

fn mset(cx: &mut Context, args: &[Bytes]) -> Fallible {
    pairs(cx, &args[1..])?.iter().for_each(|[key, value]| store_plainly(cx, key, value));
    Ok(Reply::ok())
}

fn msetnx(cx: &mut Context, args: &[Bytes]) -> Fallible {
    if pairs(cx, &args[1..])?.iter().any(|[key, _]| cx.find(key, Access::Write).is_some()) {
        return Ok(Reply::Int(0));
    }
    mset(cx, args)?;
    // Some releases give a key that is named twice the time of access of its first value, which may be shared.
    let mut named = BTreeSet::new();
    for key in args[1..].iter().step_by(2).filter(|&key| args.len() > 3 && !named.insert(key)) {
        cx.doubt_idle_time(key);
    }
    Ok(Reply::Int(1))
}

/// The keys with their values, and the options after them.
fn split_msetex<'a>(cx: &mut Context, args: &'a [Bytes]) -> Fallible<(&'a [Bytes], &'a [Bytes])> {
    let mut error =
        |own, other| err(if cx.meets(Behaviour::MsetexNamesItsErrors) { own } else { other });
    let count = parse_int(&args[1]).filter(|count| (1..=i32::MAX.into()).contains(count));
    let count = count
        .ok_or_else(|| error("invalid numkeys value", "invalid numkeys value or out of range"))?;
    let parts = args[2..].split_at_checked(2 * count as usize);
    parts.ok_or_else(|| error("wrong number of key-value pairs", "syntax error"))
}

fn msetex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (words, options) = split_msetex(cx, args)?;
    let parsed =
        parse_options(cx, options).filter(|options| !options.get && options.comparison.is_none());
    let SetOptions { guard, timeout, .. } = parsed.ok_or_else(errors::syntax)?;
    let (deadline, pairs) = (timeout.deadline(cx)?, pairs(cx, words)?);

    let mut exists = |key: &Bytes| cx.find(key, Access::Write).is_some();
    if guard.is_some_and(|guard| !pairs.iter().all(|[key, _]| guard.allows(exists(key)))) {
        return Ok(Reply::Int(0));
    }
    let stores_dead = deadline.is_some_and(|deadline| deadline < cx.now) && cx.decides_expiry();
    let mut stored_dead = BTreeSet::new();
    for [key, value] in pairs {
        let spared =
            stores_dead && !stored_dead.insert(key) && !cx.meets(Behaviour::MsetexReclaimsOwnWrite);
        let found = if spared { cx.keys().find(key) } else { cx.find(key, Access::Write) };
        let first = cx.effects.events.len();
        store(cx, key, found, value, timeout, deadline);
        if deadline.is_some() && cx.meets(Behaviour::MsetexExpiresFirst) {
            let is_set = |event: &Event| event.keyspace_name().unwrap_or(&event.name) == b"set";
            cx.effects.events[first..].sort_by_key(is_set);
        }
    }
    if let (Timeout::Given(unit, _), Some(deadline)) = (timeout, deadline)
        && (unit.is_relative()
            || (unit == Unit::UnixSeconds && !cx.meets(Behaviour::MsetexPropagatesExat)))
    {
        let options = cx.with_exact_deadline(options, deadline);
        cx.propagate_as([&args[..2], words, &options].concat());
    }
    Ok(Reply::Int(1))
}
