//! Commands that touch no key.

use super::Arg::{self, Bit, Count, OneOf, Optional, Seq, Token, Value};
use super::{Command, Flags, Order, files, read};
use crate::context::Context;
use crate::errors::{self, Fallible};
use crate::notifications::EVENTS;
use crate::{Behaviour, Bytes, Reply, tracking};

const SWITCH: Arg = OneOf(&[Token("replica-read-only"), Token("lazyfree-lazy-expire")]);
const CONFIG: Arg = OneOf(&[
    Seq(&[Token("SET"), SWITCH, OneOf(&[Token("yes"), Token("no")])]),
    Seq(&[Token("GET"), SWITCH]),
    Token("RESETSTAT"),
]);
const CLIENT: Arg = OneOf(&[
    Token("UNPAUSE"),
    Seq(&[Token("PAUSE"), Count, Optional(&[OneOf(&[Token("WRITE"), Token("ALL")])])]),
    tracking::SYNTAX,
]);
const DEBUG: Arg =
    OneOf(&[Seq(&[Token("SET-ACTIVE-EXPIRE"), Bit]), Token("RELOAD"), Token("LOADAOF")]);

pub const COMMANDS: &[Command] = &[
    read("PING", -1, &[Optional(&[Value])], ping),
    read("ECHO", 2, &[Value], |_, args| Ok((&args[1]).into())),
    read("TIME", 1, &[], time).since(2, 6),
    read("CLIENT", -2, &[CLIENT], client).since(2, 4).with(Flags::ADMIN),
    read("CONFIG", -2, &[CONFIG], config).unordered(Order::Pairs).with(Flags::ADMIN),
    read("DEBUG", -2, &[DEBUG], debug)
        .with(Flags::SEES_DEAD.union(Flags::ADMIN))
        .with(Flags::LINGERS),
];

pub fn ping(_: &mut Context, args: &[Bytes]) -> Fallible {
    match args {
        [_] => Ok(Reply::Status("PONG".into())),
        [_, text] => Ok(text.into()),
        _ => Err(errors::arity("PING")),
    }
}

fn time(cx: &mut Context, _: &[Bytes]) -> Fallible {
    let (seconds, micros) = (cx.now.0 / 1000, cx.now.0 % 1000 * 1000);
    Ok(Reply::Array(vec![Reply::bulk(seconds), Reply::bulk(micros)]))
}

fn config(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let text = |word| String::from_utf8_lossy(word);
    match &args[1..] {
        [verb] if verb.is("RESETSTAT") => {
            cx.node.counters = Default::default();
            Ok(Reply::ok())
        }
        [verb, name, value]
            if verb.is("SET")
                && name.is(EVENTS)
                && value.contains(&b'n')
                && !cx.meets(Behaviour::NewKeyEvent) =>
        {
            let (name, value) = (text(name), text(value));
            Err(errors::err(&format!("Invalid argument '{value}' for CONFIG SET '{name}'")))
        }
        [verb, name, _]
            if verb.is("SET")
                && name.is("maxmemory")
                && (cx.place_in_exec.is_some() || cx.node.tracking.is_on(cx.client)) =>
        {
            // Redis 6.2 evicts inside this command, and later releases after it.
            Err(cx.unmodelled("a change of `maxmemory` in a transaction or by a tracking client"))
        }
        [verb, name, value] if verb.is("SET") => {
            cx.node.configure(&text(name), &text(value)).map_err(|what| cx.unmodelled(what))?;
            Ok(Reply::ok())
        }
        [verb, name]
            if verb.is("GET")
                && let Some(value) = cx.node.setting(&text(name)) =>
        {
            Ok(cx.map_reply(vec![(name.into(), Reply::bulk(value))]))
        }
        words => Err(cx.unmodelled(format!("CONFIG {}", Bytes::line(words)))),
    }
}

fn client(cx: &mut Context, args: &[Bytes]) -> Fallible {
    match &args[1..] {
        [verb, ..] if verb.is("PAUSE") => cx.begin_pause(args),
        [verb] if verb.is("UNPAUSE") => cx.end_pause(),
        [verb, _, ..] if verb.is("TRACKING") => tracking::client_tracking(cx, args),
        [verb, _] if verb.is("CACHING") => tracking::client_caching(cx, args),
        words => Err(cx.unmodelled(format!("CLIENT {}", words[0]))),
    }
}

fn debug(cx: &mut Context, args: &[Bytes]) -> Fallible {
    match &args[1..] {
        [verb, flag] if verb.is("SET-ACTIVE-EXPIRE") && (flag.is("0") || flag.is("1")) => {
            cx.node.settings.active_expiry = flag.is("1");
            Ok(Reply::ok())
        }
        [verb] if verb.is("RELOAD") => files::reload(cx),
        [verb] if verb.is("LOADAOF") => files::load_aof(cx),
        words => Err(cx.unmodelled(format!("DEBUG {}", words[0]))),
    }
}
