//! Strings as bit arrays.

use super::Arg::{self, Bit, Key, Offset, OneOf, Repeat, Token};
use super::strings::{LONGEST, count_copy};
use super::{Command, Flags, read, write};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::numbers::parse_int;
use crate::{Behaviour, Bytes, Value};

const OPERATION: Arg = OneOf(&[
    Token("AND"),
    Token("OR"),
    Token("XOR"),
    Token("NOT"),
    Token("DIFF"),
    Token("DIFF1"),
    Token("ANDOR"),
    Token("ONE"),
]);

pub const COMMANDS: &[Command] = &[
    write("SETBIT", 4, &[Key, Offset, Bit], setbit).since(2, 2).with(Flags::GROWS_STRING),
    read("GETBIT", 3, &[Key, Offset], getbit).since(2, 2),
    write("BITOP", -4, &[OPERATION, Key, Repeat(&[Key])], bitop).since(2, 6),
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
    let name = String::from_utf8_lossy(operation).to_ascii_uppercase();
    let is_newer = ["DIFF", "DIFF1", "ANDOR", "ONE"].contains(&&*name);
    if is_newer && !cx.meets(Behaviour::BitopComparesSources) {
        return Err(errors::syntax());
    }
    fn any(bytes: &[u8]) -> u8 {
        bytes.iter().fold(0, |seen, byte| seen | byte)
    }
    let combine: fn(&[u8]) -> u8 = match &*name {
        "AND" => |bytes| bytes.iter().fold(!0, |a, b| a & b),
        "OR" => any,
        "XOR" => |bytes| bytes.iter().fold(0, |a, b| a ^ b),
        "NOT" if sources.len() == 1 => |bytes| !bytes[0],
        "NOT" => return Err(err("BITOP NOT must be called with a single source key.")),
        "ONE" => |bytes| {
            let step =
                |(once, ever): (u8, u8), byte: &u8| (once & !byte | byte & !ever, ever | byte);
            bytes.iter().fold((0, 0), step).0
        },
        _ if is_newer && sources.len() == 1 => {
            return Err(err(&format!(
                "BITOP {name} must be called with at least two source keys."
            )));
        }
        "DIFF" => |bytes| bytes[0] & !any(&bytes[1..]),
        "DIFF1" => |bytes| !bytes[0] & any(&bytes[1..]),
        "ANDOR" => |bytes| bytes[0] & any(&bytes[1..]),
        _ => return Err(errors::syntax()),
    };
    sources.iter().try_for_each(|key| count_copy(cx, key))?;
    let strings = sources.iter().map(|key| Ok(cx.read(key)?.cloned().unwrap_or_default()));
    let strings = strings.collect::<Fallible<Vec<Bytes>>>()?;
    let len = strings.iter().map(|string| string.len()).max().unwrap_or(0);
    let mut column = Vec::new();
    let byte = |place| {
        column.clear();
        column.extend(strings.iter().map(|string| string.get(place).copied().unwrap_or(0)));
        combine(&column)
    };
    let result = Value::String((0..len).map(byte).collect::<Vec<u8>>().into());
    cx.store_result(&args[2], result, len, "set")
}
