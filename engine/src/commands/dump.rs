//! `DUMP` and `RESTORE`. A payload holds the deadlines of a hash's fields, and never the key's own.

use super::Arg::{self, Count, Key, Millis, OneOf, Options, Payload, Seq, Token, UnixMillis};
use super::payload::decode;
use super::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply, UnixMs};

const OPTIONS: Arg = Options(&[
    Token("REPLACE"),
    OneOf(&[Seq(&[Token("IDLETIME"), Count]), Seq(&[Token("FREQ"), Count])]),
]);
const RESTORE: Arg = OneOf(&[
    Seq(&[Millis, Payload, OPTIONS]),
    Seq(&[UnixMillis, Payload, OPTIONS, Token("ABSTTL"), OPTIONS]),
]);

pub const COMMANDS: &[Command] = &[
    read("DUMP", 2, &[Key], dump).with(Flags::OPAQUE).since(2, 6),
    write("RESTORE", -4, &[Key, RESTORE], restore).since(2, 6),
];

fn dump(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let found = cx.find(&args[1], Access::Read);
    Ok(found.map(|slot| cx.payload_at(slot)).transpose()?.into())
}

fn restore(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, mut words) = (&args[1], args[4..].iter());
    let (mut replace, mut absolute, mut idle, mut frequency) = (false, false, None, false);
    while let Some(word) = words.next() {
        let mut number = || int(words.next().ok_or_else(errors::syntax)?);
        if word.is("REPLACE") {
            replace = true;
        } else if word.is("ABSTTL") {
            absolute = true;
        } else if word.is("IDLETIME") && !frequency {
            if *idle.insert(number()?) < 0 {
                return Err(err("Invalid IDLETIME value, must be >= 0"));
            }
        } else if word.is("FREQ") && idle.is_none() {
            frequency = true;
            u8::try_from(number()?)
                .map_err(|_| err("Invalid FREQ value, must be >= 0 and <= 255"))?;
        } else {
            return Err(errors::syntax());
        }
    }
    if replace && cx.keys().find(key).is_some() && cx.meets(Behaviour::RestoreReclaimsFirst) {
        cx.find(key, Access::Write);
    }
    if !replace && cx.find(key, Access::Write).is_some() {
        return Err(Reply::error("BUSYKEY Target key name already exists."));
    }
    let time = int(&args[2])?;
    if time < 0 {
        return Err(err("Invalid TTL value, must be >= 0"));
    }
    let value = decode(cx, &args[3])?;
    let overflows = !absolute && time.checked_add(cx.now.0).is_none();
    if overflows && !cx.meets(Behaviour::RestoreAcceptsOverflow) {
        return Err(cx.invalid_expire_time());
    }
    cx.reserve(value.size())?;
    let deadline =
        (time > 0).then(|| UnixMs(time.wrapping_add(if absolute { 0 } else { cx.now.0 })));

    let replaced = cx.keys().find(key);
    let wrapped =
        deadline.is_some_and(|deadline| deadline.0 < 0) && cx.meets(Behaviour::RestoreWrapsAround);
    if deadline.is_some_and(|deadline| cx.is_past(deadline)) && !wrapped {
        if cx.meets(Behaviour::SkippedRestoreIsCounted) {
            cx.count_expired_key();
        }
        if let Some(slot) = replaced {
            cx.delete(slot);
            let word = cx.deletion_word();
            cx.propagate_as([word, key.clone()]);
        }
        return Ok(Reply::ok());
    }
    replaced.into_iter().for_each(|slot| drop(cx.keys_mut().remove(slot)));
    let slot = cx.insert(key, value);
    idle.into_iter().for_each(|idle| cx.set_idle_seconds(slot, idle));
    cx.rebuild(key, false);
    cx.wrote(key, "restore");
    if let Some(deadline) = deadline {
        cx.carry_deadline(slot, deadline);
        if !absolute && !cx.meets(Behaviour::RelativeTimeoutsPropagate) {
            cx.propagate_as(
                [&args[..2], &[deadline.0.into()], &args[3..], &["ABSTTL".into()]].concat(),
            );
        }
    }
    Ok(Reply::ok())
}
