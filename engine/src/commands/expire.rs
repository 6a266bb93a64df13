//! Setting, reading and clearing a key's timeout.

use super::Arg::{self, Key, Millis, Options, Seconds, UnixMillis, UnixSeconds};
use super::timeouts::{Condition, Unit};
use super::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::Fallible;
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply, UnixMs};

const WHEN: Arg = Options(Condition::SYNTAX);

pub const COMMANDS: &[Command] = &[
    setter("EXPIRE", &[Key, Seconds, WHEN]),
    setter("PEXPIRE", &[Key, Millis, WHEN]).since(2, 6),
    setter("EXPIREAT", &[Key, UnixSeconds, WHEN]),
    setter("PEXPIREAT", &[Key, UnixMillis, WHEN]).since(2, 6),
    read("TTL", 2, &[Key], ttl).replies_in(Arg::Seconds),
    read("PTTL", 2, &[Key], ttl).since(2, 6).replies_in(Arg::Millis),
    read("EXPIRETIME", 2, &[Key], ttl).since(7, 0).replies_in(Arg::UnixSeconds),
    read("PEXPIRETIME", 2, &[Key], ttl).since(7, 0).replies_in(Arg::UnixMillis),
    write("PERSIST", 2, &[Key], persist).since(2, 2),
];

const fn setter(name: &'static str, syntax: &'static [Arg]) -> Command {
    write(name, -3, syntax, expire).with(Flags::FREES).extended_by(Behaviour::ExpireOptions)
}

fn expire(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let unit = cx.unit();
    let (key, options) = (&args[1], &args[3..]);
    if !options.is_empty() {
        cx.meets(Behaviour::ExpireOptions);
    }
    let condition = Condition::parse(options)?;
    let count = int(&args[2])?;
    let deadline = match unit.deadline(count, cx.now) {
        Some(deadline)
            if deadline.0 < 0
                && !cx.is_past(deadline)
                && cx.meets(Behaviour::NegativeDeadlineIsZero) =>
        {
            UnixMs(0)
        }
        Some(deadline) => deadline,
        None => wrapped_deadline(cx, count, unit).ok_or_else(|| cx.invalid_expire_time())?,
    };

    let once_only = cx.has(Behaviour::WriteDeletesVolatileKey);
    let Some(slot) = cx.find(key, if once_only { Access::Read } else { Access::Write }) else {
        return Ok(Reply::Int(0));
    };
    if !condition.allows(cx.known_deadline(slot), deadline) {
        return Ok(Reply::Int(0));
    }
    if cx.is_past(deadline) {
        cx.expire_at_once(slot);
        return Ok(Reply::Int(1));
    }
    if cx.deadline(slot).is_some() && cx.meets(Behaviour::WriteDeletesVolatileKey) {
        return Ok(Reply::Int(0));
    }
    let deadline = cx.as_stored(deadline);
    cx.set_deadline(slot, deadline);
    cx.wrote(key, "expire");

    if !cx.meets(Behaviour::RelativeTimeoutsPropagate) {
        let keeps = !options.is_empty() && cx.meets(Behaviour::ExpirePropagatesOptions);
        let head = ["PEXPIREAT".into(), key.clone(), deadline.0.into()];
        if keeps {
            cx.propagate_as([&head, options].concat());
        } else {
            cx.propagate_as(head);
        }
    }
    Ok(Reply::Int(1))
}

/// The deadline after an overflow, in a release that only checks for a change of sign.
fn wrapped_deadline(cx: &mut Context, count: i64, unit: Unit) -> Option<UnixMs> {
    let origin = unit.origin(cx.now).0;
    let wrapped = count.wrapping_mul(unit.millis()).wrapping_add(origin);
    let noticed = (wrapped < 0 && count >= 0) || (wrapped.wrapping_sub(origin) > 0 && count < 0);
    (!noticed && cx.meets(Behaviour::ExpireWrapsAround)).then_some(UnixMs(wrapped))
}

fn ttl(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let unit = cx.unit();
    let Some(slot) = cx.find(&args[1], Access::Peek) else {
        return Ok(Reply::Int(if cx.meets(Behaviour::MissingKeyTtlIsMinusOne) { -1 } else { -2 }));
    };
    let Some(deadline) = cx.known_deadline(slot) else { return Ok(Reply::Int(-1)) };
    let millis = deadline.0.wrapping_sub(unit.origin(cx.now).0).max(0);
    Ok(Reply::Int(match unit.millis() {
        1 => millis,
        _ if cx.meets(Behaviour::WholeSeconds) => millis / 1000,
        _ => nearest_second(cx, millis),
    }))
}

/// A server adds 500 and divides. If the sum overflows, C leaves the result to the compiler: an
/// optimised build gives the right one, and others a negative one.
fn nearest_second(cx: &mut Context, millis: i64) -> i64 {
    if let (sum, true) = millis.overflowing_add(500) {
        cx.effects.nondeterministic |= cx.has(Behaviour::TtlRoundingOverflows);
        let has_wrapped = matches!(cx.witnessed_reply(), Some(Reply::Int(..-2)));
        if has_wrapped && cx.meets(Behaviour::TtlRoundingOverflows) {
            return sum / 1000;
        }
    }
    millis / 1000 + i64::from(millis % 1000 >= 500)
}

fn persist(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let found = cx.find(&args[1], Access::Write);
    let cleared = found.and_then(|slot| cx.keys_mut().deadlines.remove(slot)).is_some();
    if cleared {
        cx.wrote(&args[1], "persist");
    }
    Ok(cleared.into())
}
