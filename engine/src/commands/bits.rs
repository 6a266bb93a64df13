//! Strings as bit arrays.

use super::Arg::{Bit, Key, Offset, OneOf, Repeat, Token};
use super::strings::{LONGEST, count_copy};
use super::{Command, Flags, read, write};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::numbers::parse_int;
use crate::{Behaviour, Bytes, Value};

pub const COMMANDS: &[Command] = &[
    write("SETBIT", 4, &[Key, Offset, Bit], setbit).since(2, 2).with(Flags::GROWS_STRING),
    read("GETBIT", 3, &[Key, Offset], getbit).since(2, 2),
    write(
        "BITOP",
        -4,
        &[OneOf(&[Token("AND"), Token("OR"), Token("XOR"), Token("NOT")]), Key, Repeat(&[Key])],
        bitop,
    )
    .since(2, 6),
];

/// The place of a bit in a string, if the number is one.
pub fn bit_offset(number: Option<i64>) -> Fallible<usize> {
    let offset = number.and_then(|offset| usize::try_from(offset).ok());
    let offset = offset.filter(|offset| offset / 8 < LONGEST);
    offset.ok_or_else(|| err("bit offset is not an integer or out of range"))
}

/// The byte that a bit is in, and its mask there.
fn locate(word: &Bytes) -> Fallible<(usize, u8)> {
    let offset = bit_offset(parse_int(word))?;
    Ok((offset / 8, 0x80 >> (offset % 8)))
}

fn setbit(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (place, mask) = locate(&args[2])?;
    let on = args[3].is("1");
    if !on && !args[3].is("0") {
        return Err(err("bit is not an integer or out of range"));
    }
    let len = cx.write::<Bytes>(&args[1])?.map_or(0, |string| string.len());
    let grows = place >= len;
    cx.reserve((place + 1).saturating_sub(len))?;
    let string = cx.write_or_create::<Bytes>(&args[1])?;
    string.grow_to(place + 1);
    let was_on = string[place] & mask != 0;
    if on != was_on {
        string.0[place] ^= mask;
    }
    if grows || on != was_on || cx.meets(Behaviour::IdleSetbitIsAWrite) {
        cx.wrote(&args[1], "setbit");
    }
    Ok(was_on.into())
}

fn getbit(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (place, mask) = locate(&args[2])?;
    let byte = cx.read::<Bytes>(&args[1])?.and_then(|string| string.get(place));
    Ok(byte.is_some_and(|byte| byte & mask != 0).into())
}

fn bitop(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (operation, sources) = (&args[1], &args[3..]);
    let (start, combine): (u8, fn(u8, u8) -> u8) = match &operation.to_ascii_uppercase()[..] {
        b"AND" => (!0, |a, b| a & b),
        b"OR" => (0, |a, b| a | b),
        b"XOR" => (0, |a, b| a ^ b),
        b"NOT" if sources.len() == 1 => (!0, |a, b| a ^ b),
        b"NOT" => return Err(err("BITOP NOT must be called with a single source key.")),
        b"DIFF" | b"DIFF1" | b"ANDOR" | b"ONE" => {
            return Err(cx.unmodelled(format!("BITOP {operation}")));
        }
        _ => return Err(errors::syntax()),
    };
    sources.iter().try_for_each(|key| count_copy(cx, key))?;
    let strings = sources.iter().map(|key| Ok(cx.read(key)?.cloned().unwrap_or_default()));
    let strings = strings.collect::<Fallible<Vec<Bytes>>>()?;
    let len = strings.iter().map(|string| string.len()).max().unwrap_or(0);
    let byte = |place| {
        strings.iter().map(|string| string.get(place).copied().unwrap_or(0)).fold(start, combine)
    };
    let result = Value::String((0..len).map(byte).collect::<Vec<u8>>().into());
    cx.store_result(&args[2], result, len, "set")
}
