//! The commands that replace a whole string, and with it, unless told otherwise, its timeout.

use super::Arg::{self, Digest, Key, Millis, OneOf, Options, Repeat, Seconds, Seq, Token, Value};
use super::timeouts::{TIMEOUT_OR_KEEP, Timeout, Unit};
use super::{Command, write};
use crate::context::{Access, Context};
use crate::errors::{self, Outcome};
use crate::store::{Kind, Slot};
use crate::{Behaviour, Bytes, Reply, UnixMs};

const GUARD: Arg = OneOf(&[
    Token("NX"),
    Token("XX"),
    Seq(&[Token("IFEQ"), Value]),
    Seq(&[Token("IFNE"), Value]),
    Seq(&[Token("IFDEQ"), Digest]),
    Seq(&[Token("IFDNE"), Digest]),
]);

pub const COMMANDS: &[Command] = &[
    write("SET", -3, &[Key, Value, Options(&[GUARD, Token("GET"), TIMEOUT_OR_KEEP])], set),
    write("SETEX", 4, &[Key, Seconds, Value], |cx, args| setex(cx, args, Unit::Seconds)),
    write("PSETEX", 4, &[Key, Millis, Value], |cx, args| setex(cx, args, Unit::Millis)).since(2, 6),
    write("SETNX", 3, &[Key, Value], msetnx),
    write("GETSET", 3, &[Key, Value], getset),
    write("MSET", -3, &[Repeat(&[Key, Value])], mset),
    write("MSETNX", -3, &[Repeat(&[Key, Value])], msetnx),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Guard {
    Missing,
    Present,
}

#[derive(Default)]
struct SetOptions<'a> {
    guard: Option<Guard>,
    get: bool,
    timeout: Timeout<'a>,
}

fn parse_options<'a>(cx: &mut Context, words: &'a [Bytes]) -> Option<SetOptions<'a>> {
    let mut options = SetOptions::default();
    let mut words = words.iter();
    while let Some(word) = words.next() {
        if word.is("NX") || word.is("XX") {
            let guard = if word.is("NX") { Guard::Missing } else { Guard::Present };
            if options.guard.replace(guard).is_some_and(|earlier| earlier != guard) {
                return None;
            }
        } else if word.is("GET") {
            options.get = true;
        } else {
            let timeout = Timeout::parse(word, &mut words)?;
            if timeout == Timeout::Persist || !options.timeout.admits(timeout) {
                return None;
            }
            options.timeout = timeout;
        }
    }
    let clash = options.get && options.guard == Some(Guard::Missing);
    (!(clash && cx.meets(Behaviour::SetChecksBeforeGet))).then_some(options)
}

fn set(cx: &mut Context, args: &[Bytes]) -> Outcome {
    let options = parse_options(cx, &args[3..]).ok_or_else(errors::syntax)?;
    set_with(cx, args, &args[2], &options)
}

fn setex(cx: &mut Context, args: &[Bytes], unit: Unit) -> Outcome {
    let options = SetOptions { timeout: Timeout::Given(unit, &args[2]), ..SetOptions::default() };
    set_with(cx, args, &args[3], &options)
}

#[inline]
fn set_with(cx: &mut Context, args: &[Bytes], value: &Bytes, options: &SetOptions) -> Outcome {
    let key = &args[1];
    let deadline = options.timeout.deadline(cx)?;
    let old = if options.get { Some(Reply::from(cx.read::<Bytes>(key)?)) } else { None };
    let found = cx.find(key, Access::Write);
    if options.guard.is_some_and(|guard| found.is_some() != (guard == Guard::Present)) {
        return Ok(old.unwrap_or(Reply::Nil));
    }
    let reply = old.unwrap_or_else(Reply::ok);

    if deadline.is_some_and(|deadline| cx.is_past(deadline)) && cx.meets(Behaviour::SetSkipsDeadKey)
    {
        if let Some(slot) = found {
            cx.expire_at_once(slot);
        }
        return Ok(reply);
    }
    store(cx, key, found, value, options.timeout, deadline);

    match (options.timeout, deadline) {
        (Timeout::Given(unit, _), Some(deadline)) => {
            let is_exact = unit == Unit::UnixMillis && cx.meets(Behaviour::PropagationKeepsOptions);
            if !is_exact && !cx.node.profile.is_historic() {
                let (option, time) =
                    if unit.is_relative() && cx.meets(Behaviour::RelativeTimeoutsPropagate) {
                        ("PX", (deadline - cx.now).as_millis())
                    } else {
                        ("PXAT", deadline.0)
                    };
                cx.propagate_as([
                    "SET".into(),
                    key.clone(),
                    value.clone(),
                    option.into(),
                    time.into(),
                ]);
            }
        }
        _ if options.get => {
            let kept = args[3..].iter().filter(|word| !word.is("GET"));
            cx.propagate_as(args[..3].iter().chain(kept).cloned());
        }
        _ => {}
    }
    Ok(reply)
}

#[inline]
fn store(
    cx: &mut Context,
    key: &Bytes,
    found: Option<Slot>,
    value: &Bytes,
    timeout: Timeout,
    deadline: Option<UnixMs>,
) {
    let slot = cx.put(key, found, value.clone().into_value());
    cx.wrote(key, "set");
    if let Some(deadline) = deadline {
        cx.set_deadline(slot, deadline);
        cx.notify("expire", key);
    } else if timeout != Timeout::Keep {
        cx.keys_mut().deadlines.remove(slot);
    }
}

fn store_plainly(cx: &mut Context, key: &Bytes, value: &Bytes) {
    cx.overwrite(key, value.clone().into_value());
    cx.wrote(key, "set");
}

fn getset(cx: &mut Context, args: &[Bytes]) -> Outcome {
    let old = cx.read::<Bytes>(&args[1])?.into();
    store_plainly(cx, &args[1], &args[2]);
    cx.propagate_as(["SET".into(), args[1].clone(), args[2].clone()]);
    Ok(old)
}

fn pairs<'a>(cx: &mut Context, args: &'a [Bytes]) -> Outcome<&'a [[Bytes; 2]]> {
    match args[1..].as_chunks() {
        (pairs, []) => Ok(pairs),
        _ => Err(errors::arity(cx.name())),
    }
}

fn mset(cx: &mut Context, args: &[Bytes]) -> Outcome {
    pairs(cx, args)?.iter().for_each(|[key, value]| store_plainly(cx, key, value));
    Ok(Reply::ok())
}

fn msetnx(cx: &mut Context, args: &[Bytes]) -> Outcome {
    if pairs(cx, args)?.iter().any(|[key, _]| cx.find(key, Access::Write).is_some()) {
        return Ok(Reply::Int(0));
    }
    mset(cx, args).map(|_| Reply::Int(1))
}
