//! `FUNCTION` and `FCALL`. Libraries are data: they are propagated and saved.

use super::Arg::{self, OneOf, Optional, Seq, Token};
use super::scripts::{self, ARGV, KEYS, MODE, RUNS};
use super::{Command, Flags, read};
use crate::context::Context;
use crate::errors::{Fallible, err, err_with};
use crate::numbers::parse_int;
use crate::script::library::{FunctionInfo, Library, is_valid_name};
use crate::script::shebang::Shebang;
use crate::script::{Entry, Invocation, compile_library};
use crate::{Bytes, Reply, glob_matches};

const FUNCTION: Arg = OneOf(&[
    Seq(&[Token("LOAD"), Optional(&[Token("REPLACE")]), Arg::Library]),
    Seq(&[Token("DELETE"), Arg::Function]),
    Seq(&[Token("FLUSH"), MODE]),
    Seq(&[Token("LIST"), Optional(&[Token("WITHCODE")])]),
]);

pub const COMMANDS: &[Command] = &[
    read("FCALL", -3, &[Arg::Function, KEYS, ARGV], fcall).since(7, 0).with(RUNS),
    read("FCALL_RO", -3, &[Arg::Function, KEYS, ARGV], fcall).since(7, 0).with(RUNS),
    read("FUNCTION", -2, &[FUNCTION], function).since(7, 0).with(Flags::SCRIPT),
];

/// Each subcommand with its arity.
pub const SUBCOMMANDS: &[(&str, i8)] = &[
    ("LOAD", -3),
    ("DELETE", 3),
    ("FLUSH", -2),
    ("LIST", -2),
    ("STATS", 2),
    ("KILL", 2),
    ("DUMP", 2),
    ("RESTORE", -3),
    ("HELP", 2),
];

/// The subcommands that a read-only replica refuses.
pub const WRITES: [&str; 4] = ["LOAD", "DELETE", "FLUSH", "RESTORE"];

/// The function of this name, after the name of its library and its place there.
pub fn find<'a>(cx: &'a Context, name: &[u8]) -> Option<(&'a Bytes, usize, &'a FunctionInfo)> {
    cx.node.scripts.libraries.iter().find_map(|(library_name, library)| {
        library.find(name).map(|index| (library_name, index, &library.functions[index]))
    })
}

fn fcall(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (library, index, info) = find(cx, &args[1]).ok_or_else(|| err("Function not found"))?;
    let (library, name, flags) = (&library.clone(), &info.name.clone(), info.flags);
    let count = parse_int(&args[2]).ok_or_else(|| err("Bad number of keys provided"))?;
    let (keys, argv) = scripts::split_keys(count, &args[3..])?;
    let is_read_only = scripts::is_read_only(cx, Some(flags))?;
    let entry = Entry::Function { library, index, name };
    cx.invoke(&Invocation { entry, keys, argv, is_read_only, wrapped: None })
}

fn function(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let reply = match &args[1..] {
        [verb, options @ .., code] if verb.is("LOAD") => load(cx, options, code)?,
        [verb, name] if verb.is("DELETE") => {
            cx.node.scripts.libraries.remove(name).ok_or_else(|| err("Library not found"))?;
            Reply::ok()
        }
        [verb, _, _, ..] if verb.is("FLUSH") => {
            let start = "unknown subcommand or wrong number of arguments for '";
            return Err(scripts::subcommand_error(start, args));
        }
        [verb, mode @ ..] if verb.is("FLUSH") => {
            if !scripts::is_flush_mode(mode) {
                return Err(err("FUNCTION FLUSH only supports SYNC|ASYNC option"));
            }
            cx.node.scripts.libraries.clear();
            Reply::ok()
        }
        [verb, payload, policy @ ..] if verb.is("RESTORE") => {
            let before = cx.node.scripts.libraries.clone();
            if restore(cx, payload, policy).is_none() {
                cx.node.scripts.libraries = before;
                return Err(cx.unmodelled("a FUNCTION RESTORE that fails"));
            }
            Reply::ok()
        }
        [verb, options @ ..] if verb.is("LIST") => return list(cx, options),
        [verb] if verb.is("STATS") => return Ok(stats(cx)),
        [verb] if verb.is("KILL") => return Err(scripts::not_busy()),
        _ => return Err(cx.unmodelled(format!("FUNCTION {}", args[1].to_string().to_uppercase()))),
    };
    cx.changed();
    Ok(reply)
}

fn restore(cx: &mut Context, payload: &[u8], policy: &[Bytes]) -> Option<()> {
    let options = match policy {
        [word] if word.is("REPLACE") => policy,
        [word] if word.is("FLUSH") => {
            cx.node.scripts.libraries.clear();
            &[]
        }
        [word] if word.is("APPEND") => &[],
        [] => policy,
        _ => return None,
    };
    let sources = super::payload::decode_libraries(cx.node.profile, payload)?;
    sources.iter().try_for_each(|source| load(cx, options, source).ok().map(drop))
}

fn load(cx: &mut Context, options: &[Bytes], code: &[u8]) -> Fallible {
    if let Some(option) = options.iter().find(|option| !option.is("REPLACE")) {
        return Err(err_with("Unknown option given: ", option, ""));
    }
    if !code.starts_with(b"#!") {
        return Err(err("Missing library metadata"));
    }
    let shebang = Shebang::split(cx, code, "Invalid library metadata")?;
    let name = library_name(&shebang.options)?;
    if !is_valid_name(name) {
        return Err(cx.unmodelled("a library whose name is not letters, digits and underscores"));
    }
    if !shebang.engine.eq_ignore_ascii_case(b"lua") {
        return Err(err_with("Engine '", shebang.engine, "' not found"));
    }
    if options.is_empty() && cx.node.scripts.libraries.contains_key(name) {
        return Err(err_with("Library '", name, "' already exists"));
    }
    let functions = compile_library(cx, shebang.body)?;
    let is_taken = |one: &&FunctionInfo| find(cx, &one.name).is_some_and(|it| **it.0 != *name);
    match Vec::from_iter(functions.iter().filter(is_taken))[..] {
        [] if functions.is_empty() => return Err(err("No functions registered")),
        [] => {}
        [taken, ref others @ ..] => {
            if !others.is_empty() {
                cx.doubt("which of several taken names `FUNCTION LOAD` reports");
            }
            return Err(err_with("Function ", &taken.name, " already exists"));
        }
    }
    cx.node.scripts.libraries.insert(name.into(), Library::new(code, functions));
    Ok(Reply::bulk(name))
}

fn library_name<'a>(options: &[&'a [u8]]) -> Fallible<&'a [u8]> {
    let mut name = None;
    for option in options {
        let value =
            option.split_at_checked(5).filter(|(key, _)| key.eq_ignore_ascii_case(b"name="));
        let (_, value) =
            value.ok_or_else(|| err_with("Invalid metadata value given: ", option, ""))?;
        if name.replace(value).is_some() {
            return Err(err("Invalid metadata value, name argument was given multiple times"));
        }
    }
    name.ok_or_else(|| err("Library name was not given"))
}

fn record(cx: &Context, fields: impl IntoIterator<Item = (&'static str, Reply)>) -> Reply {
    cx.map_reply(fields.into_iter().map(|(name, value)| (Reply::bulk(name), value)).collect())
}

fn list(cx: &mut Context, mut options: &[Bytes]) -> Fallible {
    let (mut with_code, mut pattern) = (false, None);
    while let Some(option) = options.split_off_first() {
        if option.is("WITHCODE") && !with_code {
            with_code = true;
        } else if option.is("LIBRARYNAME") && pattern.is_none() {
            let word = options
                .split_off_first()
                .ok_or_else(|| err("library name argument was not given"))?;
            pattern = Some(word.to_ascii_lowercase());
        } else {
            return Err(err_with("Unknown argument ", option, ""));
        }
    }
    let mut libraries = cx.node.scripts.libraries.clone();
    libraries.retain(|name, _| {
        pattern.as_ref().is_none_or(|it| glob_matches(it, &name.to_ascii_lowercase()))
    });
    if libraries.values().map(|library| library.functions.len()).sum::<usize>() > 1 {
        cx.doubt("the order of `FUNCTION LIST`");
    }
    let describe = |function: &FunctionInfo| {
        let flags = function.flags.names().map(|name| Reply::Status(name.into()));
        let (name, description) = (&function.name, function.description.as_ref());
        let flags = cx.set_reply(flags.collect());
        record(cx, [("name", name.into()), ("description", description.into()), ("flags", flags)])
    };
    let entry = |(name, library): (Bytes, Library)| {
        let functions = library.functions.iter().map(describe).collect();
        let fields = [
            ("library_name", name.into()),
            ("engine", Reply::bulk("LUA")),
            ("functions", functions),
        ];
        let code = with_code.then(|| ("library_code", Reply::bulk(&*library.code)));
        record(cx, fields.into_iter().chain(code))
    };
    Ok(libraries.into_iter().map(entry).collect())
}

fn stats(cx: &Context) -> Reply {
    let libraries = &cx.node.scripts.libraries;
    let functions: usize = libraries.values().map(|library| library.functions.len()).sum();
    let counts =
        [("libraries_count", libraries.len().into()), ("functions_count", functions.into())];
    let engines = record(cx, [("LUA", record(cx, counts))]);
    record(cx, [("running_script", Reply::Nil), ("engines", engines)])
}
