//! Reading strings, and changing them in place, which keeps their timeouts.

use super::Arg::{Index, Key, Offset, Options, Repeat, Value};
use super::timeouts::{TIMEOUT_OR_PERSIST, Timeout};
use super::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply};

/// The default `proto-max-bulk-len`.
pub const LONGEST: usize = 512 << 20;

pub const COMMANDS: &[Command] = &[
    read("GET", 2, &[Key], |cx, args| Ok(cx.read::<Bytes>(&args[1])?.into())),
    read("MGET", -2, &[Repeat(&[Key])], mget),
    read("STRLEN", 2, &[Key], strlen).since(2, 2),
    read("GETRANGE", 4, &[Key, Index, Index], getrange).since(2, 2),
    read("SUBSTR", 4, &[Key, Index, Index], getrange),
    write("GETEX", -2, &[Key, Options(&[TIMEOUT_OR_PERSIST])], getex).since(6, 2),
    write("GETDEL", 2, &[Key], getdel).with(Flags::FREES).since(6, 2),
    write("APPEND", 3, &[Key, Value], append).with(Flags::GROWS_STRING),
    write("SETRANGE", 4, &[Key, Offset, Value], setrange).since(2, 2).with(Flags::GROWS_STRING),
];

/// Counts the key's string against the limit on a reply, before anything is copied.
pub fn count_copy(cx: &mut Context, key: &Bytes) -> Fallible<()> {
    let string = cx.keys().find(key).and_then(|slot| cx.at::<Bytes>(slot).ok());
    let len = string.map_or(0, |string| string.len());
    cx.copy_out(len)
}

fn mget(cx: &mut Context, args: &[Bytes]) -> Fallible {
    args[1..].iter().try_for_each(|key| count_copy(cx, key))?;
    Ok(args[1..].iter().map(|key| Reply::from(cx.read::<Bytes>(key).unwrap_or(None))).collect())
}

fn strlen(cx: &mut Context, args: &[Bytes]) -> Fallible {
    Ok(cx.read::<Bytes>(&args[1])?.map_or(0, |string| string.len()).into())
}

fn getrange(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (first, last) = (int(&args[2])?, int(&args[3])?);
    let string = cx.read::<Bytes>(&args[1])?.map_or(&[][..], |string| string);
    Ok(Reply::bulk(&string[clamped_range(first, last, string.len())]))
}

/// The places from `first` to `last` in a string. An index before its start means its start.
pub fn clamped_range(first: i64, last: i64, len: usize) -> std::ops::Range<usize> {
    let place = |index: i64| if index < 0 { (index + len as i64).max(0) } else { index } as usize;
    let (start, end) = (place(first), len.min(place(last) + 1));
    if start >= end || (last < first && first < 0) { 0..0 } else { start..end }
}

fn getex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, mut words) = (&args[1], args[2..].iter());
    let mut timeout = Timeout::Unspecified;
    while let Some(word) = words.next() {
        timeout.join(word, &mut words, Timeout::Persist).ok_or_else(errors::syntax)?;
    }
    let deadline = timeout.deadline(cx);
    if deadline.is_err() && cx.meets(Behaviour::GetexChecksTimeFirst) {
        deadline.clone()?;
    }
    let Some(slot) = cx.find_as::<Bytes>(key, Access::Read)? else { return Ok(Reply::Nil) };
    let value = cx.at::<Bytes>(slot)?.clone();
    match (timeout, deadline?) {
        (_, Some(deadline)) if cx.is_past(deadline) => cx.expire_at_once(slot),
        (Timeout::Given(unit, _), Some(deadline)) => {
            cx.set_deadline(slot, deadline);
            cx.wrote(key, "expire");
            if unit.is_relative() && cx.meets(Behaviour::RelativeTimeoutsPropagate) {
                let left = (deadline - cx.now).as_millis();
                cx.propagate_as(["PEXPIRE".into(), key.clone(), left.into()]);
            } else {
                cx.propagate_as(["PEXPIREAT".into(), key.clone(), deadline.0.into()]);
            }
        }
        (Timeout::Persist, _) if cx.keys_mut().deadlines.remove(slot).is_some() => {
            cx.wrote(key, "persist");
            cx.propagate_as(["PERSIST".into(), key.clone()]);
        }
        _ => {}
    }
    Ok(Reply::Bulk(value))
}

fn getdel(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let value = cx.read::<Bytes>(&args[1])?.into();
    // A replica hides a dead key from the read, and deletes it all the same.
    if let Some(slot) = cx.keys().find(&args[1]) {
        cx.delete(slot);
        cx.propagate_as(["DEL".into(), args[1].clone()]);
    }
    Ok(value)
}

fn check_length(start: usize, added: usize) -> Fallible<usize> {
    let end = start.checked_add(added).filter(|&end| end <= LONGEST);
    end.ok_or_else(|| err("string exceeds maximum allowed size (proto-max-bulk-len)"))
}

fn append(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let string = cx.write_or_create::<Bytes>(&args[1])?;
    let len = check_length(string.len(), args[2].len())?;
    string.0.extend_from_slice(&args[2]);
    cx.wrote(&args[1], "append");
    Ok(len.into())
}

fn setrange(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, patch) = (&args[1], &args[3]);
    let start = usize::try_from(int(&args[2])?).map_err(|_| err("offset is out of range"))?;
    let len = cx.write::<Bytes>(key)?.map_or(0, |string| string.len());
    if patch.is_empty() {
        return Ok(len.into());
    }
    if i64::try_from(start + patch.len()).is_err() {
        cx.survive(Behaviour::HugeOffsetCrashes)?;
    }
    let end = check_length(start, patch.len())?;
    cx.reserve(end.saturating_sub(len))?;
    let string = cx.write_or_create::<Bytes>(key)?;
    string.grow_to(end);
    string.0[start..end].copy_from_slice(patch);
    cx.wrote(key, "setrange");
    Ok(len.max(end).into())
}
