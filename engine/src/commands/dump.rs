//! `DUMP` and `RESTORE`, for strings. A payload never holds the key's timeout.

use crc::{CRC_64_REDIS, Crc};

use super::Arg::{self, Count, Key, Millis, OneOf, Options, Payload, Seq, Token, UnixMillis};
use super::strings::LONGEST;
use super::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply, UnixMs, Value};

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

static CHECKSUM: Crc<u64> = Crc::<u64>::new(&CRC_64_REDIS);
const STRING: u8 = 0;

/// What `DUMP` gives for a string, in the given version of the RDB format.
pub fn string_payload(string: &[u8], version: u16) -> Bytes {
    let mut payload = vec![STRING];
    match string.len() {
        len @ ..0x40 => payload.push(len as u8),
        len @ ..0x4000 => payload.extend((len as u16 | 0x4000).to_be_bytes()),
        len => payload.extend([0x80].into_iter().chain((len as u32).to_be_bytes())),
    }
    payload.extend(string);
    payload.extend(version.to_le_bytes());
    payload.extend(CHECKSUM.checksum(&payload).to_le_bytes());
    payload.into()
}

fn dump(cx: &mut Context, args: &[Bytes]) -> Fallible {
    match cx.find(&args[1], Access::Read).map(|slot| &cx.keys()[slot].value) {
        None => Ok(Reply::Nil),
        Some(Value::String(string)) => {
            Ok(string_payload(string, cx.node.profile.rdb_version()).into())
        }
        Some(other) => Err(cx.unmodelled(format!("DUMP of a {}", other.type_name()))),
    }
}

fn take_length(rest: &mut &[u8]) -> Option<usize> {
    let first = *rest.split_off_first()?;
    let (high, more) = match first {
        ..0x80 => (first & 0x3f, first >> 6),
        0x80 => (0, 4),
        0x81 => (0, 8),
        _ => return None,
    };
    let low = rest.split_off(..more.into())?;
    Some(low.iter().fold(high.into(), |length: usize, &byte| length << 8 | usize::from(byte)))
}

fn decode_string(mut rest: &[u8]) -> Option<Bytes> {
    // A run of three bytes stands for at most 264.
    const BEST_RATIO: usize = 88;
    Some(match rest {
        [0xc0, number @ ..] => i64::from(i8::from_le_bytes(*number.first_chunk()?)).into(),
        [0xc1, number @ ..] => i64::from(i16::from_le_bytes(*number.first_chunk()?)).into(),
        [0xc2, number @ ..] => i64::from(i32::from_le_bytes(*number.first_chunk()?)).into(),
        [0xc3, after @ ..] => {
            rest = after;
            let (packed, len) = (take_length(&mut rest)?, take_length(&mut rest)?);
            let packed = rest.get(..packed).filter(|_| len <= LONGEST.min(packed * BEST_RATIO))?;
            lzf::decompress(packed, len).ok().filter(|string| string.len() == len)?.into()
        }
        _ => {
            let len = take_length(&mut rest)?;
            rest.get(..len)?.into()
        }
    })
}

fn decode(cx: &mut Context, payload: &[u8]) -> Fallible<Bytes> {
    let intact = payload
        .split_last_chunk()
        .filter(|(body, sum)| CHECKSUM.checksum(body).to_le_bytes() == **sum);
    let version =
        intact.and_then(|(body, _)| body.last_chunk()).map(|version| u16::from_le_bytes(*version));
    if version.is_none_or(|version| !cx.node.profile.reads_rdb_version(version)) {
        return Err(err("DUMP payload version or checksum are wrong"));
    }
    match payload {
        [STRING, rest @ ..] => decode_string(rest).ok_or_else(|| err("Bad data format")),
        _ => Err(cx.unmodelled("RESTORE of anything but a string")),
    }
}

fn restore(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, mut words) = (&args[1], args[4..].iter());
    let (mut replace, mut absolute, mut idle, mut frequency) = (false, false, false, false);
    while let Some(word) = words.next() {
        let mut number = || int(words.next().ok_or_else(errors::syntax)?);
        if word.is("REPLACE") {
            replace = true;
        } else if word.is("ABSTTL") {
            absolute = true;
        } else if word.is("IDLETIME") && !frequency {
            idle = true;
            if number()? < 0 {
                return Err(err("Invalid IDLETIME value, must be >= 0"));
            }
        } else if word.is("FREQ") && !idle {
            frequency = true;
            u8::try_from(number()?)
                .map_err(|_| err("Invalid FREQ value, must be >= 0 and <= 255"))?;
        } else {
            return Err(errors::syntax());
        }
    }
    let is_dead = cx.keys().find(key).is_some_and(|slot| cx.is_dead(slot));
    if replace && is_dead && cx.meets(Behaviour::RestoreReclaimsFirst) {
        cx.find(key, Access::Write);
    }
    if !replace && cx.find(key, Access::Write).is_some() {
        return Err(Reply::error("BUSYKEY Target key name already exists."));
    }
    let time = int(&args[2])?;
    if time < 0 {
        return Err(err("Invalid TTL value, must be >= 0"));
    }
    let string = decode(cx, &args[3])?;
    let overflows = !absolute && time.checked_add(cx.now.0).is_none();
    if overflows && !cx.meets(Behaviour::RestoreAcceptsOverflow) {
        return Err(cx.invalid_expire_time());
    }
    cx.reserve(string.len())?;
    let deadline =
        (time > 0).then(|| UnixMs(time.wrapping_add(if absolute { 0 } else { cx.now.0 })));

    let replaced = cx.keys().find(key);
    let wrapped =
        deadline.is_some_and(|deadline| deadline.0 < 0) && cx.meets(Behaviour::RestoreWrapsAround);
    if deadline.is_some_and(|deadline| cx.is_past(deadline)) && !wrapped {
        if let Some(slot) = replaced {
            cx.delete(slot);
            let word = cx.deletion_word();
            cx.propagate_as([word, key.clone()]);
        }
        return Ok(Reply::ok());
    }
    let slot = cx.put(key, replaced, Value::String(string));
    cx.keys_mut().deadlines.remove(slot);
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
