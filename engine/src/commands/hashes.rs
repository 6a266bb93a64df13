//! Hashes, by the commands that are older than field expiry. `HSET` clears a field's timeout, and
//! the increments keep it.

use rustc_apfloat::Float as _;

use super::Arg::{self, Float, Int, Key, Repeat};
use super::field_timeouts::propagate_deadline;
use super::{Command, Flags, Order, pairs, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::{self, LongDouble, add_long_doubles, format_long_double, int, long_double};
use crate::store::{Field, Hash, Slot};
use crate::{Behaviour, Bytes, Reply};

const ONE: &[Arg] = &[Key, Arg::Field];
const MANY: &[Arg] = &[Key, Repeat(&[Arg::Field])];
const PAIRS: &[Arg] = &[Key, Repeat(&[Arg::Field, Arg::Value])];

pub const COMMANDS: &[Command] = &[
    write("HSET", -4, PAIRS, |cx, args| hset(cx, args).map(Reply::from)),
    write("HMSET", -4, PAIRS, |cx, args| hset(cx, args).map(|_| Reply::ok())),
    write("HSETNX", 4, &[Key, Arg::Field, Arg::Value], hsetnx),
    write("HDEL", -3, MANY, hdel).with(Flags::FREES),
    write("HINCRBY", 4, &[Key, Arg::Field, Int], hincrby),
    write("HINCRBYFLOAT", 4, &[Key, Arg::Field, Float], hincrbyfloat).since(2, 6),
    read("HGET", 3, ONE, |cx, args| Ok(hget(cx, args)?.into())),
    read("HEXISTS", 3, ONE, |cx, args| Ok(hget(cx, args)?.is_some().into())),
    read("HSTRLEN", 3, ONE, |cx, args| Ok(hget(cx, args)?.unwrap_or_default().len().into()))
        .since(3, 2),
    read("HMGET", -3, MANY, hmget),
    read("HLEN", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map_or(0, Hash::len).into()))
        .with(Flags::SEES_DEAD),
    read("HKEYS", 2, &[Key], |cx, args| {
        Ok(live_pairs(cx, args)?.into_iter().map(|(name, _)| name).collect())
    })
    .unordered(Order::Items),
    read("HVALS", 2, &[Key], |cx, args| {
        Ok(live_pairs(cx, args)?.into_iter().map(|(_, value)| value).collect())
    })
    .unordered(Order::Items),
    read("HGETALL", 2, &[Key], |cx, args| live_pairs(cx, args).map(|pairs| cx.map_reply(pairs)))
        .unordered(Order::Pairs),
];

/// Whether a write that replaces this field counts it as having expired.
pub fn expires_on_write(cx: &mut Context, slot: Slot, name: &Bytes) -> bool {
    let deadline = cx.hash(slot).get(name).and_then(|field| field.deadline);
    deadline.is_some_and(|deadline| {
        cx.is_past(deadline)
            && if deadline == cx.now {
                cx.meets(Behaviour::WritesExpireDueField)
            } else {
                !cx.meets(Behaviour::WritesCountDeadFields)
            }
    })
}

/// Removes a field as `HDEL` does, and says whether there was one.
pub fn remove_field(cx: &mut Context, slot: Slot, name: &Bytes) -> bool {
    let is_stored = cx.hash(slot).get(name).is_some();
    let counts = is_stored
        && (cx.live_field(slot, name).is_some() || cx.meets(Behaviour::WritesCountDeadFields));
    if counts {
        let was_volatile =
            cx.hash_mut(slot).remove(name).is_some_and(|field| field.deadline.is_some());
        if was_volatile {
            unbook_if_permanent(cx, slot);
        }
    }
    counts
}

/// Cancels the sweep's visit to a hash that has lost its last volatile field.
pub fn unbook_if_permanent(cx: &mut Context, slot: Slot) {
    let is_idle = cx.hash(slot).earliest().is_none() && !cx.hash(slot).is_empty();
    if is_idle && !cx.meets(Behaviour::HdelKeepsSweepTime) {
        cx.keys_mut().field_visits.remove(slot);
    }
}

fn hset(cx: &mut Context, args: &[Bytes]) -> Fallible<usize> {
    let (key, pairs) = (&args[1], pairs(cx, &args[2..])?);
    let slot = cx.find_or_create::<Hash>(key)?;
    // A server makes room for all the pairs, even if some name the same field.
    cx.hash_mut(slot).peak.raise(pairs.len(), []);
    let (mut created, mut any_expired) = (0, false);
    for [name, value] in pairs {
        let expired = expires_on_write(cx, slot, name);
        let old = cx.hash_mut(slot).insert(name, Field { value: value.clone(), deadline: None });
        created += usize::from(old.is_none() || expired);
        any_expired |= expired;
        cx.count_expired_fields(expired.into());
    }
    if any_expired {
        cx.notify("hexpired", key);
    }
    cx.wrote(key, "hset");
    Ok(created)
}

/// Reads a field that is about to be written.
fn fetch_for_update(cx: &mut Context, args: &[Bytes]) -> Fallible<Option<Field>> {
    Ok(cx
        .find_as::<Hash>(&args[1], Access::Write)?
        .and_then(|slot| cx.fetch_one_field(slot, &args[2])))
}

/// Gives a field a new value and keeps the timeout of `old`, the live field that was there.
/// Returns whether the release propagates the outcome, in place of the command.
fn update(
    cx: &mut Context,
    args: &[Bytes],
    old: Option<&Field>,
    value: Bytes,
    event: &'static str,
) -> Fallible<bool> {
    let (key, name) = (&args[1], &args[2]);
    let slot = cx.find_or_create::<Hash>(key)?;
    let expired = expires_on_write(cx, slot, name);
    let was_volatile = cx.hash(slot).earliest().is_some();
    // Where a dead field is hidden but not reclaimed, as on a replica, Redis keeps its deadline.
    let hidden = cx
        .hash(slot)
        .get(name)
        .filter(|_| cx.has(Behaviour::ReadsReclaimFields) && event != "hset");
    let deadline = old.or(hidden).and_then(|field| field.deadline);
    cx.hash_mut(slot).insert(name, Field { value, deadline });
    if expired {
        cx.count_expired_fields(1);
        cx.notify("hexpired", key);
    }
    cx.wrote(key, event);
    Ok(was_volatile && cx.meets(Behaviour::FieldUpdatesPropagateOutcome))
}

fn hsetnx(cx: &mut Context, args: &[Bytes]) -> Fallible {
    if fetch_for_update(cx, args)?.is_some() {
        return Ok(Reply::Int(0));
    }
    if update(cx, args, None, args[3].clone(), "hset")? {
        propagate_hset(cx, args, &args[3]);
    }
    Ok(Reply::Int(1))
}

fn propagate_hset(cx: &mut Context, args: &[Bytes], value: &Bytes) {
    cx.propagate_as(["HSET".into(), args[1].clone(), args[2].clone(), value.clone()]);
}

fn propagate_hsetex(cx: &mut Context, args: &[Bytes], timeout: &[Bytes], value: &Bytes) {
    let tail = ["FIELDS".into(), 1.into(), args[2].clone(), value.clone()];
    cx.propagate_as([&["HSETEX".into(), args[1].clone()], timeout, &tail].concat());
}

fn hincrby(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let step = int(&args[3])?;
    let old = fetch_for_update(cx, args)?;
    let number = old.as_ref().map_or(Some(0), |field| numbers::parse_int(&field.value));
    let number = number.ok_or_else(|| err("hash value is not an integer"))?;
    let sum = number.checked_add(step).ok_or_else(errors::overflow)?;
    let as_outcome = update(cx, args, old.as_ref(), sum.into(), "hincrby")?;
    match old.and_then(|field| field.deadline) {
        Some(deadline) if as_outcome => {
            propagate_hsetex(cx, args, &["PXAT".into(), deadline.0.into()], &sum.into());
        }
        _ if as_outcome => propagate_hset(cx, args, &sum.into()),
        _ => {}
    }
    Ok(Reply::Int(sum))
}

fn hincrbyfloat(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let step = long_double(&args[3])?;
    if step.is_infinite() && !cx.meets(Behaviour::InfiniteIncrementCreatesHash) {
        return Err(err("value is NaN or Infinity"));
    } else if step.is_infinite() {
        cx.find_or_create::<Hash>(&args[1])?;
    }
    let old = fetch_for_update(cx, args)?;
    let number = old
        .as_ref()
        .map_or(Some(LongDouble::ZERO), |field| numbers::parse_long_double(&field.value));
    let number = number.ok_or_else(|| err("hash value is not a float"))?;
    let sum = format_long_double(add_long_doubles(number, step)?);
    let as_outcome = update(cx, args, old.as_ref(), sum.clone(), "hincrbyfloat")?;

    match old.and_then(|field| field.deadline) {
        _ if cx.meets(Behaviour::FloatIncrementPropagatesKeepttl) => {
            propagate_hsetex(cx, args, &["KEEPTTL".into()], &sum);
        }
        Some(deadline) if as_outcome => {
            propagate_hsetex(cx, args, &["PXAT".into(), deadline.0.into()], &sum);
        }
        Some(deadline) if !cx.meets(Behaviour::FloatIncrementLosesTimeout) => {
            propagate_hset(cx, args, &sum);
            propagate_deadline(cx, &args[1], Some(deadline), &args[2..3]);
        }
        _ => propagate_hset(cx, args, &sum),
    }
    Ok(Reply::Bulk(sum))
}

fn hdel(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(slot) = cx.find_as::<Hash>(&args[1], Access::Write)? else { return Ok(Reply::Int(0)) };
    let removed: Vec<Bytes> =
        args[2..].iter().filter(|name| remove_field(cx, slot, name)).cloned().collect();
    if !removed.is_empty() {
        finish_removal(cx, &args[1], slot, &args[2..], &removed);
    }
    Ok(removed.len().into())
}

/// Reports that some of the named fields were removed. Any that is still there is dead.
pub fn finish_removal(
    cx: &mut Context,
    key: &Bytes,
    slot: Slot,
    names: &[Bytes],
    removed: &[Bytes],
) {
    let spared = names.iter().any(|name| cx.hash(slot).get(name).is_some());
    if spared
        && !cx.has(Behaviour::WritesCountDeadFields)
        && !cx.meets(Behaviour::HdelTakesDeadFieldOnReplica)
    {
        cx.propagate_as([&["HDEL".into(), key.clone()], removed].concat());
    }
    cx.took_from(key, "hdel");
}

fn hget(cx: &mut Context, args: &[Bytes]) -> Fallible<Option<Bytes>> {
    let found = cx.find_as::<Hash>(&args[1], Access::Read)?;
    Ok(found.and_then(|slot| cx.fetch_one_field(slot, &args[2])).map(|field| field.value))
}

fn hmget(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (found, mut reclaimed) = (cx.find_as::<Hash>(&args[1], Access::Read)?, 0);
    let mut value = |name| Some(cx.fetch_field(found?, name, &mut reclaimed)?.value);
    let values = args[2..].iter().map(&mut value).collect();
    if let Some(slot) =
        found.filter(|&slot| cx.hash(slot).is_empty() && cx.has(Behaviour::CopyLeavesDeadFields))
    {
        // `COPY` of a hash whose fields are all dead leaves an empty hash.
        cx.keys_mut().remove(slot);
    } else if let Some(slot) = found.filter(|_| reclaimed > 0) {
        let was_last = reclaimed == 1 && cx.hash(slot).is_empty();
        let no_event = was_last && cx.meets(Behaviour::HmgetDeletesSilently);
        let no_hexpired = no_event || (was_last && cx.meets(Behaviour::LastFieldExpiresSilently));
        if cx.decides_expiry() {
            cx.report_reclaimed(slot, !no_hexpired, !no_event);
        } else {
            cx.notify("hexpired", &args[1]);
        }
    }
    Ok(values)
}

fn live_pairs(cx: &mut Context, args: &[Bytes]) -> Fallible<Vec<(Reply, Reply)>> {
    let Some(slot) = cx.find_as::<Hash>(&args[1], Access::Read)? else { return Ok(Vec::new()) };
    let alive = cx.hash(slot).iter().filter(|(_, field)| !cx.has_lapsed(field));
    Ok(alive.map(|(name, field)| (name.into(), (&field.value).into())).collect())
}
