//! The `redis` table, and the functions that `sandbox.lua` is built on.

use std::rc::Rc;

use mlua::{Error, IntoLua, Lua, Result, Table, Value};

use super::args::{Args, Module, type_name};
use super::convert::{tagged, word};
use super::errors::{Failure, Raised, caught, fail, is_line_break, placed};
use super::run::{Mode, Run, Targets};
use super::{call, library, sha1_hex};
use crate::errors::until_nul;
use crate::{Behaviour, Family, Protocol, Release, commands};

/// The globals that some release has, and that would make a script depend on its interpreter.
const UNMODELLED_GLOBALS: &str =
    "collectgarbage gcinfo getfenv load loadstring newproxy os print setfenv";

const CONSTANTS: [(&str, i64); 9] = [
    ("LOG_DEBUG", 0),
    ("LOG_VERBOSE", 1),
    ("LOG_NOTICE", 2),
    ("LOG_WARNING", 3),
    ("REPL_NONE", 0),
    ("REPL_AOF", 1),
    ("REPL_SLAVE", 2),
    ("REPL_REPLICA", 2),
    ("REPL_ALL", 3),
];

pub fn redis(lua: &Lua, run: &Rc<Run>) -> Result<Table> {
    let redis = Module::new(lua, run)?;
    CONSTANTS.into_iter().try_for_each(|(name, value)| redis.table.raw_set(name, value))?;
    redis.table.raw_set("call", call::function(lua, run, false)?)?;
    redis.table.raw_set("pcall", call::function(lua, run, true)?)?;
    redis.add("setresp", |args| {
        args.run.protocol.set(match only_number(args)? {
            2 => Protocol::Resp2,
            3 => Protocol::Resp3,
            _ => return Err(args.misused()),
        });
        Ok(())
    })?;
    redis.add("set_repl", |args| {
        let bits @ 0..4 = only_number(args)? else { return Err(args.misused()) };
        args.run.targets.set(Targets { aof: bits & 1 != 0, replicas: bits & 2 != 0 });
        Ok(())
    })?;
    redis.add("sha1hex", |args| {
        let text =
            args.string(1).ok().filter(|_| args.count() == 1).ok_or_else(|| args.misused())?;
        args.lua.create_string(sha1_hex(&text.as_bytes()))
    })?;
    redis.add("status_reply", |args| tagged(args.lua, "ok", only_string(args)?))?;
    redis.add("error_reply", error_reply)?;
    // A node has no log.
    redis.add("log", |args| match args.integer(1) {
        Ok(0..4) if args.count() > 1 => Ok(()),
        _ => Err(args.misused()),
    })?;
    redis.add("replicate_commands", |_| Ok(true))?;
    // Without a debugger these two do nothing.
    redis.add("breakpoint", |_| Ok(false))?;
    redis.add("debug", |_| Ok(()))?;
    // Every client is the default user, who may do anything.
    redis.add("acl_check_cmd", |args| {
        let row = word(args.run, args.get(1)).and_then(|name| commands::find_real(&name));
        let profile = args.run.profile.get();
        let row = row.filter(|row| row.exists_in(profile) && row.takes(profile, args.count()));
        let is_offered = !args.run.meets(Behaviour::ScriptErrorsAreStrings);
        row.filter(|_| is_offered).map(|_| true).ok_or_else(|| args.misused())
    })?;
    redis.add("register_function", library::register)?;
    Ok(redis.table)
}

fn only_number(args: &Args) -> Result<i64> {
    args.integer(1).ok().filter(|_| args.count() == 1).ok_or_else(|| args.misused())
}

fn only_string<'a>(args: &'a Args) -> Result<&'a mlua::LuaString> {
    args.get(1).as_string().filter(|_| args.count() == 1).ok_or_else(|| args.misused())
}

/// Since Redis 7.0 a message of one word gets the code `ERR`.
fn error_reply(args: &Args) -> Result<Value> {
    let given = only_string(args)?;
    if args.run.meets(Behaviour::ScriptErrorsAreStrings) {
        return tagged(args.lua, "err", given);
    }
    let given = given.as_bytes();
    let text = until_nul(given.strip_prefix(b"-").unwrap_or(&given));
    let (code, mut message) = match text.iter().position(|&byte| byte == b' ') {
        Some(gap) => (&text[..gap], &text[gap + 1..]),
        None => (&b"ERR"[..], text),
    };
    while let [first, rest @ ..] = message
        && is_line_break(first)
    {
        message = rest;
    }
    while let [rest @ .., last] = message
        && is_line_break(last)
    {
        message = rest;
    }
    tagged(args.lua, "err", args.lua.create_string([code, b" ", message].concat())?)
}

pub fn host(lua: &Lua, run: &Rc<Run>) -> Result<Table> {
    let host = Module::new(lua, run)?;
    let text = |args: &Args, number| args.string(number).map(|text| text.to_string_lossy());
    host.add("caught", |args| caught(args.lua, args.run, args.get(1).clone()))?;
    host.add("is_halted", |args| Ok(args.run.halt.borrow().is_some()))?;
    host.add("record_failure", |args| {
        if let Ok(failure) = Failure::of(args.lua, args.run, args.get(1).clone()) {
            args.run.failure.replace(Some(failure));
        }
        Ok(())
    })?;
    host.add("unmodelled", move |args| Err::<(), _>(args.run.unmodelled(text(args, 1)?)))?;
    host.add("meet_unordered", |args| args.run.meet_unordered(args.get(1)))?;
    host.add("fail", move |args| Err::<(), _>(fail(args.lua, text(args, 1)?)))?;
    host.add("assign", |args| Err::<(), _>(refuse_change(args, false)))?;
    host.add("assign_global", |args| Err::<(), _>(refuse_change(args, true)))?;
    host.add("raw_assign", |args| {
        Err::<(), _>(match args.run.meets(Behaviour::ScriptErrorsAreStrings) {
            true => args.run.unmodelled(CHANGES_GLOBALS),
            false => Raised::Text(READ_ONLY.into()).into(),
        })
    })?;
    host.add("missing_global", missing_global)?;
    host.add("missing_member", missing_member)?;
    Ok(host.table)
}

const READ_ONLY: &str = "Attempt to modify a readonly table";
const CHANGES_GLOBALS: &str = "a script that changes the globals of later scripts";

/// The `__newindex` of a table that scripts share. The globals' has those that exist as `__index`.
fn refuse_change(args: &Args, is_global: bool) -> Error {
    if !args.run.meets(Behaviour::ScriptErrorsAreStrings) {
        return args.fail(READ_ONLY);
    }
    let existing =
        args.get(1).as_table().and_then(|it| it.metatable()?.raw_get::<Table>("__index").ok());
    let is_new = existing.is_some_and(|all| matches!(all.raw_get(args.get(2)), Ok(Value::Nil)));
    match args.get(2).as_string().filter(|_| is_global && is_new) {
        Some(name) => {
            let message =
                format!("Script attempted to create global variable '{}'", name.display());
            Raised::Strict(placed(args.lua, message.as_bytes()), 8).into()
        }
        None => args.run.unmodelled(CHANGES_GLOBALS),
    }
}

/// The `__index` behind the globals, and behind the `redis` table while a library loads.
fn missing_global(args: &Args) -> Result<Value> {
    let Some(name) = args.lua.coerce_string(args.get(2).clone())? else {
        return Err(args
            .run
            .unmodelled(format!("a {} as a global's name", type_name(args.get(2)))));
    };
    let name = name.to_string_lossy();
    if name == "server" && args.run.meets(Behaviour::ScriptsSeeServer) {
        return args.get(1).as_table().map_or(Ok(Value::Nil), |globals| globals.raw_get("redis"));
    }
    if args.run.mode.get() != Mode::Load {
        if UNMODELLED_GLOBALS.split(' ').any(|known| known == name) {
            return Err(args.run.unmodelled(format!("`{name}` in a script")));
        }
    } else if let constant @ (Value::String(_) | Value::Integer(_)) = missing_member(args)? {
        return Ok(constant);
    }
    let message = format!("Script attempted to access nonexistent global variable '{name}'");
    let message = placed(args.lua, message.as_bytes());
    Err(match args.run.meets(Behaviour::ScriptErrorsAreStrings) {
        true => Raised::Strict(message, 15).into(),
        false => Raised::Text(message).into(),
    })
}

/// The `__index` behind the `redis` table, for the constants that name the release.
fn missing_member(args: &Args) -> Result<Value> {
    let profile = args.run.profile.get();
    let (own, is_valkey) = (profile.release(), profile.release().family == Family::Valkey);
    let name = args.get(2).as_string().map(|name| name.to_string_lossy()).unwrap_or_default();
    let release = match name.strip_suffix("_NUM").unwrap_or(&name) {
        "REDIS_VERSION" | "VALKEY_VERSION" | "SERVER_NAME" if profile.is_fitted() => {
            args.run.doubt.set(Some("the version of a server that is no measured release"));
            own
        }
        "REDIS_VERSION" if is_valkey => Release::redis(7, 2, 4),
        "REDIS_VERSION" if !args.run.meets(Behaviour::ScriptErrorsAreStrings) => own,
        "VALKEY_VERSION" | "SERVER_NAME" if is_valkey => own,
        _ => return Ok(Value::Nil),
    };
    let [major, minor, patch] = [release.major, release.minor, release.patch].map(i64::from);
    match &*name {
        "SERVER_NAME" => own.family.name().into_lua(args.lua),
        _ if name.ends_with("_NUM") => Ok(Value::Integer(major << 16 | minor << 8 | patch)),
        _ => format!("{major}.{minor}.{patch}").into_lua(args.lua),
    }
}
