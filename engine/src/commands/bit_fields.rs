//! Integers of any width inside a string. Changing one keeps the key's timeout.

use super::Arg::{self, Int, Key, Offset, OneOf, Repeat, Seq, Token, Width};
use super::bit_ranges::bit;
use super::bits::bit_offset;
use super::{Command, Flags, read, write};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::numbers::{int, parse_int};
use crate::{Behaviour, Bytes, Reply};

const GET: Arg = Seq(&[Token("GET"), Width, Offset]);
const OPERATION: Arg = OneOf(&[
    Seq(&[Token("SET"), Width, Offset, Int]),
    Seq(&[Token("INCRBY"), Width, Offset, Int]),
    GET,
    Seq(&[Token("OVERFLOW"), OneOf(&[Token("WRAP"), Token("SAT"), Token("FAIL")])]),
]);

pub const COMMANDS: &[Command] = &[
    write("BITFIELD", -2, &[Key, Repeat(&[OPERATION])], bitfield)
        .since(3, 2)
        .with(Flags::GROWS_STRING),
    read("BITFIELD_RO", -2, &[Key, Repeat(&[GET])], bitfield).since(6, 0),
];

#[derive(Clone, Copy)]
enum Overflow {
    Wrap,
    Saturate,
    Fail,
}

#[derive(Clone, Copy)]
enum Change {
    Set(i64),
    Add(i64),
}

struct Operation {
    is_signed: bool,
    bits: usize,
    offset: usize,
    change: Option<Change>,
    overflow: Overflow,
}

impl Operation {
    fn least(&self) -> i128 {
        if self.is_signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    fn wrapped(&self, number: i128) -> i128 {
        (number - self.least()).rem_euclid(1 << self.bits) + self.least()
    }

    fn read(&self, string: &[u8]) -> i128 {
        let places = self.offset..self.offset + self.bits;
        self.wrapped(places.fold(0, |number, place| number << 1 | i128::from(bit(string, place))))
    }

    /// The number to store, unless it overflows and that is to fail.
    fn fitted(&self, number: i128) -> Option<i128> {
        match self.overflow {
            Overflow::Wrap => Some(self.wrapped(number)),
            Overflow::Saturate => {
                Some(number.clamp(self.least(), self.least() + (1 << self.bits) - 1))
            }
            Overflow::Fail => Some(number).filter(|&number| number == self.wrapped(number)),
        }
    }

    fn store(&self, string: &mut Bytes, number: i128) {
        for (shift, place) in (self.offset..self.offset + self.bits).rev().enumerate() {
            if bit(string, place) != (number >> shift & 1 == 1) {
                string.0[place / 8] ^= 0x80 >> (place % 8);
            }
        }
    }
}

fn width(word: &Bytes) -> Fallible<(bool, usize)> {
    match errors::until_nul(word).split_first().map(|(sign, bits)| (sign, parse_int(bits))) {
        Some((b'i', Some(bits @ 1..=64))) => Ok((true, bits as usize)),
        Some((b'u', Some(bits @ 1..=63))) => Ok((false, bits as usize)),
        _ => Err(err(
            "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.",
        )),
    }
}

fn parse(mut words: &[Bytes]) -> Fallible<Vec<Operation>> {
    let (mut operations, mut overflow) = (Vec::new(), Overflow::Wrap);
    while let [verb, rest @ ..] = words {
        let takes = verb.choose([("OVERFLOW", 1), ("GET", 2), ("SET", 3), ("INCRBY", 3)]);
        let own;
        (own, words) = takes.and_then(|n| rest.split_at_checked(n)).ok_or_else(errors::syntax)?;
        if let [name] = own {
            let named = name.choose([
                ("WRAP", Overflow::Wrap),
                ("SAT", Overflow::Saturate),
                ("FAIL", Overflow::Fail),
            ]);
            overflow = named.ok_or_else(|| err("Invalid OVERFLOW type specified"))?;
            continue;
        }
        let (is_signed, bits) = width(&own[0])?;
        let offset = match own[1].strip_prefix(b"#") {
            Some(index) => bit_offset(parse_int(index).and_then(|it| it.checked_mul(bits as i64)))?,
            None => bit_offset(parse_int(&own[1]))?,
        };
        let number = own.get(2).map(|word| int(word)).transpose()?;
        let change = number.map(if verb.is("SET") { Change::Set } else { Change::Add });
        operations.push(Operation { is_signed, bits, offset, change, overflow });
    }
    Ok(operations)
}

fn bitfield(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, operations) = (&args[1], parse(&args[2..])?);
    let writes = operations.iter().filter(|one| one.change.is_some());
    let Some(len) = writes.map(|one| (one.offset + one.bits).div_ceil(8)).max() else {
        let string = cx.read::<Bytes>(key)?.map_or(&[][..], |string| string);
        return Ok(operations.iter().map(|one| one.read(string) as i64).collect());
    };
    if cx.name() == "BITFIELD_RO" {
        return Err(err("BITFIELD_RO only supports the GET subcommand"));
    }
    // A server's test for overflow itself overflows here, and may saturate at either end.
    let is_unsure = |one: &Operation| {
        one.is_signed
            && one.bits < 64
            && matches!((one.change, one.overflow), (Some(Change::Set(number)), Overflow::Saturate) if number < i64::MIN / 2)
    };
    if operations.iter().any(is_unsure) {
        return Err(cx.unmodelled("saturating a bit field from below -2^62"));
    }
    let old_len = cx.write::<Bytes>(key)?.map_or(0, |string| string.len());
    cx.reserve(len.saturating_sub(old_len))?;
    let string = cx.write_or_create::<Bytes>(key)?;
    string.grow_to(len);
    let (mut any_stored, mut any_differs) = (false, len > old_len);
    let mut run = |one: &Operation| {
        let old = one.read(string);
        let new = one.fitted(match one.change {
            None => return Some(old as i64),
            // A negative number for an unsigned field counts as a very large one.
            Some(Change::Set(number)) if !one.is_signed => (number as u64).into(),
            Some(Change::Set(number)) => number.into(),
            Some(Change::Add(step)) => old + i128::from(step),
        })?;
        one.store(string, new);
        (any_stored, any_differs) = (true, any_differs || new != old);
        Some(if matches!(one.change, Some(Change::Set(_))) { old } else { new } as i64)
    };
    let replies: Reply = operations.iter().map(&mut run).collect();
    let is_change = any_differs && (any_stored || !cx.meets(Behaviour::FailedBitfieldGrowsAlone));
    if is_change || cx.meets(Behaviour::IdleSetbitIsAWrite) {
        cx.wrote(key, "setbit");
    }
    Ok(replies)
}
