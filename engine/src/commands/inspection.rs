//! What operators ask of a server: `INFO` and `OBJECT`.

use super::Arg::{self, Key, OneOf, Optional, Token};
use super::{Command, Flags, read};
use crate::context::Context;
use crate::errors::Fallible;
use crate::{Bytes, counters, idle};

const SECTION: Arg = Optional(&[OneOf(&[Token("stats"), Token("keyspace")])]);

pub const COMMANDS: &[Command] = &[
    read("INFO", -1, &[SECTION], counters::info).with(Flags::SEES_DEAD.union(Flags::ADMIN)),
    read("OBJECT", -2, &[Token("IDLETIME"), Key], object)
        .since(2, 2)
        .with(Flags::SEES_DEAD.union(Flags::OTHER_CLOCK).union(Flags::ADMIN)),
];

fn object(cx: &mut Context, args: &[Bytes]) -> Fallible {
    match &args[1..] {
        [verb, key] if verb.is("IDLETIME") => idle::idle_time(cx, key),
        words => Err(cx.unmodelled(format!("OBJECT {}", words[0]))),
    }
}
