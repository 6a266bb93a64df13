//! Acting on a string only if it holds a given value, as the release of a lock does.

use xxhash_rust::xxh3::xxh3_64;

use super::Arg::{self, Digest, Key, OneOf, Optional, Seq, Token, Value};
use super::{Command, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::profile::releases::{VALKEY, redis};
use crate::store::Slot;
use crate::{Bytes, Reply};

pub const COMPARISON: Arg = OneOf(&[
    Seq(&[Token("IFEQ"), Value]),
    Seq(&[Token("IFNE"), Value]),
    Seq(&[Token("IFDEQ"), Digest]),
    Seq(&[Token("IFDNE"), Digest]),
]);

pub const COMMANDS: &[Command] = &[
    write("DELEX", -2, &[Key, Optional(&[COMPARISON])], delex).only(redis(8, 4, 0)),
    write("DELIFEQ", 3, &[Key, Value], delifeq).only(VALKEY),
    read("DIGEST", 2, &[Key], |cx, args| Ok(cx.read(&args[1])?.map(digest).into()))
        .only(redis(8, 4, 0)),
];

/// `IFEQ`, `IFNE`, `IFDEQ` or `IFDNE`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    pub wants_equal: bool,
    pub by_digest: bool,
}

impl Comparison {
    pub const EQUAL: Self = Self { wants_equal: true, by_digest: false };

    pub fn of_option(word: &Bytes) -> Option<Self> {
        let place = ["IFEQ", "IFNE", "IFDEQ", "IFDNE"].iter().position(|name| word.is(name))?;
        Some(Self { wants_equal: place % 2 == 0, by_digest: place >= 2 })
    }

    pub fn holds(self, value: &Bytes, given: &Bytes) -> Fallible<bool> {
        if self.by_digest && given.len() != 16 {
            return Err(err("must be exactly 16 hexadecimal characters"));
        }
        let equal =
            if self.by_digest { digest(value).eq_ignore_ascii_case(given) } else { value == given };
        Ok(equal == self.wants_equal)
    }
}

fn digest(value: &Bytes) -> Bytes {
    format!("{:016x}", xxh3_64(value)).into()
}

fn delete_if(cx: &mut Context, key: &Bytes, slot: Slot, holds: bool) -> Fallible {
    if holds {
        cx.delete(slot);
        cx.propagate_as(["DEL".into(), key.clone()]);
    }
    Ok(holds.into())
}

fn delex(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, option, given) = match args {
        [_, _] => return super::keys::del(cx, args),
        [_, key, option, given] => (key, option, given),
        _ => return Err(errors::arity("DELEX")),
    };
    let Some(slot) = cx.find(key, Access::Read) else { return Ok(Reply::Int(0)) };
    let value =
        cx.at(slot).map_err(|_| err("Key should be of string type if conditions are specified"))?;
    let comparison = Comparison::of_option(option)
        .ok_or_else(|| err("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE"))?;
    let holds = comparison.holds(value, given)?;
    delete_if(cx, key, slot, holds)
}

fn delifeq(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(slot) = cx.find(&args[1], Access::Write) else { return Ok(Reply::Int(0)) };
    let holds = *cx.at::<Bytes>(slot)? == args[2];
    delete_if(cx, &args[1], slot, holds)
}
