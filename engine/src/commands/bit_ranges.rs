//! Counting and finding bits in a range of a string.

use std::ops::Range;

use super::Arg::{self, Bit, Index, Key, OneOf, Optional, Token};
use super::{Command, read};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Behaviour, Bytes, Reply};

const UNIT: Arg = Optional(&[OneOf(&[Token("BYTE"), Token("BIT")])]);

pub const COMMANDS: &[Command] = &[
    read("BITCOUNT", -2, &[Key, Optional(&[Index, Index, UNIT])], bitcount).since(2, 6),
    read("BITPOS", -3, &[Key, Bit, Optional(&[Index, Optional(&[Index, UNIT])])], bitpos)
        .since(2, 8),
];

/// A start and an end, either of which may count from the end of the string.
struct Bounds {
    start: i64,
    end: i64,
    /// How many bits one step is.
    unit: i64,
}

impl Bounds {
    fn unit(cx: &mut Context, words: &[Bytes]) -> Fallible<i64> {
        match words.get(2..).unwrap_or_default() {
            [] => Ok(8),
            [unit] if cx.meets(Behaviour::BitRangesTakeUnits) => {
                unit.choose([("BYTE", 8), ("BIT", 1)]).ok_or_else(errors::syntax)
            }
            _ => Err(errors::syntax()),
        }
    }

    fn number(words: &[Bytes], place: usize, default: i64) -> Fallible<i64> {
        words.get(place).map_or(Ok(default), |word| int(word))
    }

    /// The bits of a string of this many bytes that lie within.
    fn bits(&self, bytes: usize) -> Range<usize> {
        let len = bytes as i64 * 8 / self.unit;
        let place = |index: i64| if index < 0 { (index + len).max(0) } else { index };
        let end = place(self.end).min(len - 1) + 1;
        (place(self.start).min(end) * self.unit) as usize..(end * self.unit) as usize
    }
}

pub fn bit(string: &[u8], place: usize) -> bool {
    string.get(place / 8).is_some_and(|byte| byte & (0x80 >> (place % 8)) != 0)
}

/// Looks the key up, before or after `parse` as the release does. `None` if the key is missing.
fn string_and_bounds(
    cx: &mut Context,
    args: &[Bytes],
    words: &[Bytes],
    parse: impl Fn(&mut Context) -> Fallible<Bounds>,
) -> Fallible<Option<(Bytes, Bounds)>> {
    let most = if cx.has(Behaviour::BitRangesTakeUnits) { 3 } else { 2 };
    let bounds = if words.len() > most { Err(errors::syntax()) } else { parse(cx) };
    if bounds.is_err() && !cx.meets(Behaviour::BitRangesLookUpFirst) {
        return bounds.map(|_| None);
    }
    let string = cx.read::<Bytes>(&args[1])?.cloned();
    string.map(|string| Ok((string, bounds?))).transpose()
}

fn bitcount(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let words = &args[2..];
    let parse = |cx: &mut Context| {
        if words.len() == 1 && !cx.meets(Behaviour::BitcountEndIsOptional) {
            return Err(errors::syntax());
        }
        let start = Bounds::number(words, 0, 0)?;
        if cx.has(Behaviour::BitcountEndIsOptional) {
            Bounds::unit(cx, words)?;
        }
        let end = Bounds::number(words, 1, -1)?;
        let is_backward = start < 0 && end < 0 && start > end;
        // A release that looks the key up first answers these without reading the unit.
        let is_settled = is_backward && cx.has(Behaviour::BitRangesLookUpFirst);
        let unit = if is_settled { 8 } else { Bounds::unit(cx, words)? };
        Ok(if is_backward {
            Bounds { start: 1, end: 0, unit }
        } else {
            Bounds { start, end, unit }
        })
    };
    let found = string_and_bounds(cx, args, words, parse)?;
    let count = |(string, bounds): (Bytes, Bounds)| {
        bounds.bits(string.len()).filter(|&place| bit(&string, place)).count()
    };
    Ok(found.map_or(0, count).into())
}

fn bitpos(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let wanted = match int(&args[2])? {
        number @ (0 | 1) => number == 1,
        _ => return Err(err("The bit argument must be 1 or 0.")),
    };
    let words = &args[3..];
    let parse = |cx: &mut Context| {
        let (start, unit) = (Bounds::number(words, 0, 0)?, Bounds::unit(cx, words)?);
        Ok(Bounds { start, end: Bounds::number(words, 1, -1)?, unit })
    };
    let Some((string, bounds)) = string_and_bounds(cx, args, words, parse)? else {
        return Ok(Reply::Int(-i64::from(wanted)));
    };
    let range = bounds.bits(string.len());
    // With no end given, the string counts as followed by zeros.
    let beyond = (!wanted && words.len() < 2 && !range.is_empty()).then_some(range.end);
    let found = range.into_iter().find(|&place| bit(&string, place) == wanted).or(beyond);
    Ok(found.map_or(Reply::Int(-1), Reply::from))
}
