//! `EVAL` and its kin, and the cache of scripts.

use super::Arg::{self, Counted, Key, OneOf, Optional, Repeat, Seq, Source, Token, Value};
use super::{Command, Flags, functions, read};
use crate::context::Context;
use crate::errors::{self, Fallible, err, err_with};
use crate::numbers::int;
use crate::script::shebang::{self, ScriptFlags};
use crate::script::{self, Entry, Invocation, Script, Sha, Wrapped, sha1_hex};
use crate::{Behaviour, Bytes, Reply};

pub const KEYS: Arg = Counted(&[Key]);
pub const ARGV: Arg = Optional(&[Repeat(&[Value])]);
pub const MODE: Arg = Optional(&[OneOf(&[Token("SYNC"), Token("ASYNC")])]);
const SCRIPT: Arg = OneOf(&[
    Seq(&[Token("LOAD"), Source]),
    Seq(&[Token("EXISTS"), Repeat(&[Arg::Sha])]),
    Seq(&[Token("FLUSH"), MODE]),
]);

/// A script can reach any key.
pub const RUNS: Flags = Flags::SCRIPT.union(Flags::SEES_DEAD).union(Flags::KEYSPACE);

/// Since Redis 7.4 a server evicts the scripts that `EVAL` has cached once it has this many.
const EVICTED_FROM: usize = 500;

pub const COMMANDS: &[Command] = &[
    read("EVAL", -3, &[Source, KEYS, ARGV], eval).since(2, 6).with(RUNS),
    read("EVALSHA", -3, &[Arg::Sha, KEYS, ARGV], evalsha).since(2, 6).with(RUNS),
    read("EVAL_RO", -3, &[Source, KEYS, ARGV], eval).since(7, 0).with(RUNS),
    read("EVALSHA_RO", -3, &[Arg::Sha, KEYS, ARGV], evalsha).since(7, 0).with(RUNS),
    read("SCRIPT", -2, &[SCRIPT], script).since(2, 6).with(Flags::SCRIPT),
];

/// Each subcommand with its arity.
const SUBCOMMANDS: &[(&str, i8)] =
    &[("LOAD", 3), ("EXISTS", -3), ("FLUSH", -2), ("KILL", 2), ("DEBUG", 3), ("HELP", 2)];

/// Whether servers keep scripts from calling the command.
pub fn is_barred(row: &Command) -> bool {
    const OTHERS: &str = "ACL AUTH CLIENT CONFIG DEBUG FAILOVER HELLO LATENCY MODULE QUIT REPLICAOF \
                          RESET ROLE SAVE SHUTDOWN SLAVEOF";
    let barred =
        Flags::SCRIPT | Flags::TRANSACTION | Flags::SUBSCRIBES | Flags::FORKS | Flags::FROM_REPLICA;
    row.is(barred) || OTHERS.split(' ').any(|it| it == row.name)
}

impl Context<'_> {
    /// The checks that a server makes of a scripting command before it runs or queues it.
    pub(crate) fn admit_scripting(&mut self, command: &Command, args: &[Bytes]) -> Fallible<()> {
        if self.node.profile.is_historic() {
            return Err(self.unmodelled(format!("scripts in {}", self.node.profile)));
        }
        let subcommands = match command.name {
            "SCRIPT" => SUBCOMMANDS,
            "FUNCTION" => functions::SUBCOMMANDS,
            _ => return Ok(()),
        };
        let Err(refusal) = check_subcommand(command.name, subcommands, args) else { return Ok(()) };
        if self.meets(Behaviour::ScriptErrorsAreStrings) { Ok(()) } else { Err(refusal) }
    }

    /// Whether a read-only replica refuses the call. It goes by what a script declares.
    #[inline]
    pub(crate) fn is_write(&mut self, command: &Command, args: &[Bytes]) -> bool {
        command.writes || (command.is(Flags::SCRIPT) && self.declares_writes(command, args))
    }

    fn declares_writes(&mut self, command: &Command, args: &[Bytes]) -> bool {
        let flags = match command.name {
            "FUNCTION" => return functions::WRITES.iter().any(|name| args[1].is(name)),
            "EVAL" | "EVAL_RO" => shebang::of_script(self, &args[1]).ok().and_then(|it| it.0),
            "EVALSHA" | "EVALSHA_RO" => cached(self, &args[1]).and_then(|it| it.1.flags),
            "FCALL" | "FCALL_RO" => functions::find(self, &args[1]).map(|it| it.2.flags),
            _ => None,
        };
        flags.is_some_and(ScriptFlags::writes) && !self.meets(Behaviour::ScriptFlagsAreCheckedLate)
    }
}

/// Checks a call against its command's subcommands and their arities.
pub fn check_subcommand(command: &str, subcommands: &[(&str, i8)], args: &[Bytes]) -> Fallible<()> {
    match subcommands.iter().find(|(name, _)| args[1].is(name)) {
        Some(&(_, arity)) if args.len() == arity.unsigned_abs().into() => Ok(()),
        Some(&(_, arity)) if arity < 0 && args.len() > arity.unsigned_abs().into() => Ok(()),
        Some((name, _)) => Err(errors::arity(&format!("{command}|{name}"))),
        None => Err(subcommand_error("unknown subcommand '", args)),
    }
}

pub fn subcommand_error(start: &str, args: &[Bytes]) -> Reply {
    let name = String::from_utf8_lossy(&args[0]).to_uppercase();
    err_with(start, &args[1][..args[1].len().min(128)], &format!("'. Try {name} HELP."))
}

/// A script's `KEYS` and `ARGV`.
pub fn split_keys(count: i64, words: &[Bytes]) -> Fallible<(&[Bytes], &[Bytes])> {
    let count = usize::try_from(count).map_err(|_| err("Number of keys can't be negative"))?;
    words
        .split_at_checked(count)
        .ok_or_else(|| err("Number of keys can't be greater than number of args"))
}

/// Whether code with these flags must not write, or an error if it may not run at all.
pub fn is_read_only(cx: &mut Context, flags: Option<ScriptFlags>) -> Fallible<bool> {
    let is_ro_command = cx.name().ends_with("_RO");
    match flags.map(ScriptFlags::writes) {
        Some(true) if cx.is_read_only() && cx.meets(Behaviour::ScriptFlagsAreCheckedLate) => {
            Err(err("Can not run script with write flag on readonly replica"))
        }
        Some(true) if cx.is_read_only() => {
            Err(Reply::error("READONLY Can not run script with write flag on readonly replica"))
        }
        Some(true) if is_ro_command => {
            Err(err("Can not execute a script with write flag using *_ro command."))
        }
        writes => Ok(is_ro_command || writes == Some(false)),
    }
}

fn cached(cx: &mut Context, word: &[u8]) -> Option<(Sha, Script)> {
    if cx.node.scripts.cache.len() > EVICTED_FROM && cx.serving.is_none() {
        cx.unmodelled(format!("which of over {EVICTED_FROM} scripts a server keeps"));
    }
    let mut sha = Sha::try_from(word).ok()?;
    sha.make_ascii_lowercase();
    Some((sha, cx.node.scripts.cache.get(&sha)?.clone()))
}

fn load(cx: &mut Context, source: &[u8]) -> Fallible<(Sha, Script)> {
    let sha = sha1_hex(source);
    if let Some(script) = cx.node.scripts.cache.get(&sha) {
        return Ok((sha, script.clone()));
    }
    let (flags, body) = shebang::of_script(cx, source)?;
    script::compile(cx, &sha, body)?;
    let script = Script { body: body.into(), flags };
    cx.node.scripts.cache.insert(sha, script.clone());
    Ok((sha, script))
}

fn eval(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let words = split_keys(int(&args[2])?, &args[3..])?;
    let script = load(cx, &args[1])?;
    run(cx, &script, words, Wrapped::parse(args))
}

fn evalsha(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let missing = |cx: &mut Context| match cx.meets(Behaviour::ScriptErrorsOmitRedis) {
        true => Reply::error("NOSCRIPT No matching script."),
        false => Reply::error("NOSCRIPT No matching script. Please use EVAL."),
    };
    if args[1].len() != size_of::<Sha>() {
        return Err(missing(cx));
    }
    let words = split_keys(int(&args[2])?, &args[3..])?;
    let script = cached(cx, &args[1]).ok_or_else(|| missing(cx))?;
    run(cx, &script, words, None)
}

fn run(
    cx: &mut Context,
    (sha, script): &(Sha, Script),
    (keys, argv): (&[Bytes], &[Bytes]),
    wrapped: Option<Wrapped>,
) -> Fallible {
    let is_read_only = is_read_only(cx, script.flags)?;
    let entry = Entry::Script { sha, body: &script.body };
    cx.invoke(&Invocation { entry, keys, argv, is_read_only, wrapped })
}

pub fn is_flush_mode(words: &[Bytes]) -> bool {
    matches!(words, []) || matches!(words, [mode] if mode.is("SYNC") || mode.is("ASYNC"))
}

/// No other command runs while a script does.
pub fn not_busy() -> Reply {
    Reply::error("NOTBUSY No scripts in execution right now.")
}

fn script(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let reply = match &args[1..] {
        [verb, source] if verb.is("LOAD") => Reply::bulk(&load(cx, source)?.0[..]),
        [verb, mode @ ..] if verb.is("FLUSH") => {
            if !is_flush_mode(mode) {
                return Err(err("SCRIPT FLUSH only support SYNC|ASYNC option"));
            }
            cx.node.scripts.cache.clear();
            Reply::ok()
        }
        [verb, shas @ ..] if verb.is("EXISTS") => {
            return Ok(shas.iter().map(|sha| cached(cx, sha).is_some()).collect());
        }
        [verb] if verb.is("KILL") => return Err(not_busy()),
        [verb, ..] if verb.is("HELP") || verb.is("DEBUG") => {
            return Err(cx.unmodelled(format!("SCRIPT {}", verb.to_string().to_uppercase())));
        }
        _ => {
            return Err(subcommand_error(
                "Unknown subcommand or wrong number of arguments for '",
                args,
            ));
        }
    };
    if cx.meets(Behaviour::ScriptCacheIsReplicated) {
        cx.changed();
    }
    Ok(reply)
}
