//! Reading or writing a hash's fields and changing their timeouts in one command.

use super::Arg::{self, Counted, Key, OneOf, Options, Token};
use super::field_args::{FieldArgs, Form, parse};
use super::field_timeouts::{FIELDS, Retiming, propagate_deadline};
use super::hashes::{expires_on_write, finish_removal, remove_field, unbook_if_permanent};
use super::set::Guard;
use super::timeouts::{TIMEOUT_OR_KEEP, TIMEOUT_OR_PERSIST, Timeout, Unit};
use super::{Command, Flags, write};
use crate::context::{Context, Echo};
use crate::errors::Fallible;
use crate::profile::releases::{redis, valkey};
use crate::store::{Field, Hash, Slot};
use crate::{Behaviour, Bytes, Reply};

const HSETEX: &[Arg] = &[
    Key,
    Options(&[TIMEOUT_OR_KEEP, OneOf(&[Token("FNX"), Token("FXX")]), Guard::SYNTAX]),
    Token("FIELDS"),
    Counted(&[Arg::Field, Arg::Value]),
];

pub const COMMANDS: &[Command] = &[
    write("HGETEX", -5, &[Key, Options(&[TIMEOUT_OR_PERSIST]), FIELDS], hgetex)
        .since(8, 0)
        .with(Flags::EXPIRES_FIELDS),
    write("HSETEX", -6, HSETEX, hsetex).since(8, 0).with(Flags::EXPIRES_FIELDS),
    write("HGETDEL", -5, &[Key, FIELDS], hgetdel).only(redis(8, 0, 0).and(valkey(9, 1, 0))),
];

fn nils(names: &[Bytes]) -> Fallible {
    Ok(names.iter().map(|_| Reply::Nil).collect())
}

/// Raises the event for fields that were reclaimed on the way. An emptied hash is removed too,
/// unless the command `goes_on` to change it.
fn report(cx: &mut Context, key: &Bytes, slot: Slot, reclaimed: usize, goes_on: bool) {
    match reclaimed {
        0 => {}
        _ if goes_on => cx.notify("hexpired", key),
        _ => {
            cx.report_reclaimed(slot, true, true);
            cx.touch(key);
        }
    }
}

fn hgetdel(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let parsed = parse(cx, args, Form::Plain)?;
    let (key, names) = (&args[1], &args[parsed.list]);
    let Some(slot) = parsed.slot else { return nils(names) };
    let (mut reclaimed, mut removed) = (0, Vec::new());
    let values = names.iter().map(|name| {
        let field = cx.fetch_field(slot, name, &mut reclaimed)?;
        removed.extend(remove_field(cx, slot, name).then(|| name.clone()));
        Some(field.value)
    });
    let values = values.collect();
    if reclaimed > 0 {
        unbook_if_permanent(cx, slot);
    }
    report(cx, key, slot, reclaimed, !removed.is_empty());
    if !removed.is_empty() {
        finish_removal(cx, key, slot, names, &removed);
        if cx.meets(Behaviour::HgetdelPropagatesHdel) {
            cx.propagate_as([&["HDEL".into(), key.clone()], names].concat());
        }
    }
    Ok(values)
}

fn hgetex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let parsed = parse(cx, args, Form::GetEx)?;
    let (key, names) = (&args[1], &args[parsed.list]);
    let Some(slot) = parsed.slot else { return nils(names) };
    let (mut reclaimed, mut retiming) = (0, Retiming::new(slot, parsed.deadline));
    let values = names.iter().map(|name| {
        let field = cx.fetch_field(slot, name, &mut reclaimed)?;
        if parsed.timeout != Timeout::Unspecified {
            retiming.apply(cx, name, field.deadline);
        }
        Some(field.value)
    });
    let values = values.collect();
    let changed = !(retiming.updated.is_empty() && retiming.deleted.is_empty());
    report(cx, key, slot, reclaimed, changed);
    if !retiming.updated.is_empty() {
        // If any field was updated, only the update raises an event.
        retiming.deleted.clear();
    }
    if changed {
        retiming.finish(cx, key);
    }

    if !retiming.updated.is_empty() {
        let only_some = retiming.updated.len() < names.len();
        let names = if only_some && cx.meets(Behaviour::HgetexPropagatesChanges) {
            &retiming.updated
        } else {
            names
        };
        propagate_deadline(cx, key, parsed.deadline, names);
    }
    Ok(values)
}

fn hsetex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let parsed = parse(cx, args, Form::SetEx)?;
    let (key, (pairs, _)) = (&args[1], args[parsed.list.clone()].as_chunks::<2>());
    let mut reclaimed = 0;
    let mut exists =
        |name| parsed.slot.and_then(|slot| cx.fetch_field(slot, name, &mut reclaimed)).is_some();
    let allowed = parsed.key_guard.is_none_or(|guard| guard.allows(parsed.slot.is_some()))
        && parsed
            .field_guard
            .is_none_or(|guard| pairs.iter().all(|[name, _]| guard.allows(exists(name))));
    if let Some(slot) = parsed.slot {
        report(cx, key, slot, reclaimed, allowed);
    }
    if !allowed {
        return Ok(Reply::Int(0));
    }

    let slot = cx.find_or_create::<Hash>(key)?;
    let is_past = parsed.deadline.is_some_and(|deadline| cx.is_past(deadline));
    if is_past && cx.meets(Behaviour::PastDeadlineExpires) {
        expire_at_once(cx, key, slot, pairs);
        return Ok(Reply::Int(1));
    }
    cx.hash_mut(slot).make_room(pairs.as_flattened());
    cx.hash_mut(slot).peak.raise(pairs.len(), []);
    let (mut retiming, mut expired) = (Retiming::new(slot, parsed.deadline), Vec::new());
    for [name, value] in pairs {
        let mut old = cx.hash(slot).get(name).and_then(|field| field.deadline);
        if parsed.deadline.is_some()
            && old.is_some()
            && !cx.node.settings.encodings.is_small_hash(cx.hash(slot))
            && cx.keys().field_visits.get(slot).is_none()
        {
            cx.survive(Behaviour::RepeatedFieldCrashes)?;
        }
        let born_dead = parsed.timeout == Timeout::Keep
            && old.is_some_and(|old| old < cx.now)
            && cx.decides_expiry();
        let would_keep = born_dead && cx.meets(Behaviour::KeepttlKeepsDeadDeadline);
        if !would_keep && (expires_on_write(cx, slot, name) || born_dead) {
            expired.push(name.clone());
            old = None;
        }
        let deadline = old.filter(|_| parsed.timeout != Timeout::Unspecified);
        cx.hash_mut(slot).insert(name, Field { value: value.clone(), deadline });
        if parsed.deadline.is_some() {
            retiming.apply(cx, name, old);
        }
    }
    cx.count_expired_fields(expired.len());
    report(cx, key, slot, expired.len(), true);
    if parsed.timeout == Timeout::Keep {
        cx.propagate_hdel(slot, &expired);
    }
    cx.wrote(key, "hset");
    retiming.finish(cx, key);
    if retiming.deleted.is_empty() {
        propagate_hsetex(cx, args, &parsed)?;
    }
    Ok(Reply::Int(1))
}

/// Valkey's handling of a past deadline: it stores nothing, but raises the events of a write.
fn expire_at_once(cx: &mut Context, key: &Bytes, slot: Slot, pairs: &[[Bytes; 2]]) {
    let names = pairs.iter().map(|[name, _]| name);
    let removed: Vec<Bytes> =
        names.filter(|name| cx.hash_mut(slot).remove(name).is_some()).cloned().collect();
    cx.count_expired_fields(pairs.len());
    cx.propagate_hdel(slot, &removed);
    cx.echo = Echo::Replaced;
    cx.notify("hset", key);
    cx.notify("hexpire", key);
    if removed.is_empty() {
        // Watchers are not touched, even if the hash was created and removed.
        cx.notify("hexpired", key);
        if cx.hash(slot).is_empty() {
            cx.keys_mut().remove(slot);
            cx.notify("del", key);
        }
    } else {
        cx.took_from(key, "hexpired");
    }
}

fn propagate_hsetex(cx: &mut Context, args: &[Bytes], parsed: &FieldArgs) -> Fallible<()> {
    let mut words = args.to_vec();
    if let (Timeout::Given(unit, _), Some(deadline)) = (parsed.timeout, parsed.deadline)
        && unit != Unit::UnixMillis
    {
        let (before, after) = (2..parsed.list.start, parsed.list.end..args.len());
        for options in [before, after] {
            words.splice(options.clone(), cx.with_exact_deadline(&args[options], deadline));
        }
    }
    let knows_key_guards = cx.has(Behaviour::HsetexKeyConditions);
    let is_guard = |word: &Bytes| {
        Guard::of_field_option(word).is_some()
            || (knows_key_guards && Guard::of_option(word).is_some())
    };
    let is_rewritten = words != args || parsed.field_guard.or(parsed.key_guard).is_some();
    if is_rewritten
        && args[2..parsed.list.start].iter().any(is_guard)
        && cx.meets(Behaviour::HsetexDropsConditions)
    {
        words.extract_if(2..parsed.list.start, |word| is_guard(word)).for_each(drop);
    }
    if is_guard(&args[1]) && words != args {
        cx.survive(Behaviour::HsetexDropsKey)?;
    }
    cx.propagate_as(words);
    Ok(())
}
