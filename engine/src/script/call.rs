//! Running a script for a client, and the commands that the script calls.

use std::rc::Rc;

use mlua::{Function, Lua, MultiValue, Result, Value};
use scoped_tls_hkt::scoped_thread_local;

use super::convert::{strings, to_lua, to_reply, word};
use super::errors::{Failure, Place, Raised, Refusal, error_table};
use super::interpreter::{self, Interpreter};
use super::libraries::random::Rand48;
use super::run::{Mode, Run, Targets};
use super::{Sha, Wrapped};
use crate::commands::{self, Command, Flags, Order};
use crate::context::Context;
use crate::errors::Fallible;
use crate::{Behaviour, Bytes, Protocol, Reply};

/// What a command costs against the limit on instructions, besides its bytes.
const COMMAND_COST: usize = 64;

scoped_thread_local! {
    /// Runs a command for the script that this thread is running. A library that is being loaded has no
    /// way to call one.
    static mut RUNNING: for<'a> &'a mut (dyn FnMut(MultiValue) -> Result<Reply> + 'a)
}

/// The code to run.
#[derive(Clone, Copy)]
pub enum Entry<'a> {
    Script {
        sha: &'a Sha,
        body: &'a [u8],
    },
    /// A function, by its place in its library.
    Function {
        library: &'a Bytes,
        index: usize,
        name: &'a Bytes,
    },
}

pub struct Invocation<'a> {
    pub entry: Entry<'a>,
    pub keys: &'a [Bytes],
    pub argv: &'a [Bytes],
    pub is_read_only: bool,
    pub wrapped: Option<Wrapped<'a>>,
}

/// The script that calls the running command.
pub struct Caller {
    pub protocol: Protocol,
    /// What a real server answered to the command, if the script's own reply shows that.
    pub witnessed: Option<Reply>,
}

/// The calls of one running script.
struct Calls<'a, 'cx> {
    cx: &'a mut Context<'cx>,
    invocation: &'a Invocation<'a>,
    /// How much had been propagated when the script first called a command that writes.
    first_write: Option<usize>,
}

impl Invocation<'_> {
    fn name(&self) -> &[u8] {
        match self.entry {
            Entry::Script { sha, .. } => sha,
            Entry::Function { name, .. } => name,
        }
    }
}

impl Context<'_> {
    /// Runs a script or a function. The time is the call's, so it stands still.
    pub(crate) fn invoke(&mut self, invocation: &Invocation) -> Fallible {
        let mode = match invocation.entry {
            Entry::Script { .. } => Mode::Script,
            Entry::Function { .. } => Mode::Function,
        };
        if self.has(Behaviour::ScriptsReseedRandom) {
            self.node.scripts.random = Rand48::seeded(0);
        }
        let (db, command) = (self.db, self.command);
        let witnessed = self.witnessed_call(invocation);
        let reply = interpreter::with(self, mode, |cx, interpreter| {
            cx.script = Some(Caller { protocol: Protocol::Resp2, witnessed });
            let mut calls = Calls { cx, invocation, first_write: None };
            let returned = call_entry(interpreter, &mut calls);
            let Calls { cx, first_write, .. } = calls;
            (cx.script, cx.command, cx.db) = (None, command, db);
            cx.node.clients[cx.client].db = db;
            if let Some(first) = first_write
                && cx.place_in_exec.is_none()
                && cx.meets(Behaviour::OnlyExecIsWrapped)
            {
                cx.effects.wrap_from(first);
            }
            let run = &interpreter.run;
            let reply = match returned? {
                Ok(value) => to_reply(cx, run, &value, 0)?,
                Err(failure) => failure.reply(run, invocation.name()),
            };
            if invocation.wrapped.is_some() {
                run.doubt.take();
            }
            Ok(reply)
        });
        self.copied = 0;
        reply
    }

    /// What a real server answered to the one command of a wrapper.
    fn witnessed_call(&self, invocation: &Invocation) -> Option<Reply> {
        let (wrapped, reply) = (invocation.wrapped?, self.witnessed_reply()?);
        match reply {
            Reply::Error(text) if !wrapped.style.is_protected => {
                let place = Place { source: interpreter::SCRIPT.into(), line: Some(1) };
                let (before, after) = Failure::frame(self.node.profile, invocation.name(), &place);
                let bare = text.strip_prefix(before.as_bytes())?.strip_suffix(after.as_bytes())?;
                Some(Reply::error(bare))
            }
            _ => Some(reply.clone()),
        }
    }

    /// Notes that a real server may do otherwise. A scenario is then not modelled, while a client of
    /// a served node gets one of the answers that a real server could give.
    pub(crate) fn doubt(&mut self, what: impl ToString) {
        if self.serving.is_some() {
            self.effects.nondeterministic = true;
        } else {
            self.unmodelled(what);
        }
    }
}

fn call_entry(
    interpreter: &Interpreter,
    calls: &mut Calls,
) -> Result<std::result::Result<Value, Failure>> {
    let Interpreter { lua, run, .. } = interpreter;
    let invocation = calls.invocation;
    let function = match invocation.entry {
        Entry::Script { sha, body } => interpreter.script(sha, body)?,
        Entry::Function { library, index, .. } => {
            let libraries = &mut calls.cx.node.scripts.libraries;
            interpreter.function(libraries.get_mut(library).expect("the caller found it"), index)?
        }
    };
    let (keys, argv) = (strings(lua, invocation.keys)?, strings(lua, invocation.argv)?);
    let mut call = |values| calls.call(lua, run, values);
    RUNNING.set(&mut call, || interpreter.enter((function, keys, argv)))
}

/// `redis.call`, or `redis.pcall` if it `is_protected`.
pub fn function(lua: &Lua, run: &Rc<Run>, is_protected: bool) -> Result<Function> {
    let run = Rc::clone(run);
    lua.create_function(move |lua, values| match RUNNING.with(|call| call(values))? {
        Reply::Error(text) if !is_protected => Err(Raised::Reply(text).into()),
        Reply::Error(text) => error_table(lua, &run, &text).map(Value::Table),
        reply => interpreter::with_limit(lua, 0, || to_lua(lua, &run, &reply)),
    })
}

impl Calls<'_, '_> {
    fn call(&mut self, lua: &Lua, run: &Run, values: MultiValue) -> Result<Reply> {
        let args: Option<Vec<Bytes>> = values.iter().map(|value| word(run, value)).collect();
        drop(values);
        // This ends a scenario's model. The function goes on, since the crash comes later.
        if args.is_none() && run.mode.get() == Mode::Function && self.cx.serving.is_none() {
            _ = self.cx.survive(Behaviour::BadArgumentCrashesFlush);
        }
        // A server looks a subcommand up before it asks whether the script may write.
        if let Some(args @ [name, _, ..]) = args.as_deref()
            && name.is("XGROUP")
            && self.cx.admit_subcommand("XGROUP", args).is_err()
        {
            let what = self.cx.effects.unmodelled.take();
            return Err(
                run.unmodelled(what.as_deref().unwrap_or("the error for a malformed XGROUP"))
            );
        }
        let admitted =
            args.ok_or(Refusal::BadArgument).and_then(|args| Ok((self.admit(&args)?, args)));
        let (command, args) = match admitted {
            Ok(admitted) => admitted,
            Err(refusal) => return Ok(Reply::Error(refusal.text(lua, run))),
        };
        if command.is(Flags::UNMODELLED) {
            return Err(run.unmodelled(command.name));
        }
        if command.is(Flags::NO_SCRIPT) {
            // Releases differ in how they refuse a subcommand that they do not know.
            return Err(run.unmodelled(format!("{} in a script", command.name)));
        }
        run.spend(COMMAND_COST)?;
        run.spend_bytes(args.iter().map(|word| word.len() + size_of::<Bytes>()).sum())?;
        let reply = self.run(run, command, &args);
        if matches!(reply, Reply::Error(_))
            && let Some(what) = self.cx.effects.unmodelled.take()
        {
            return Err(run.unmodelled(what));
        }
        run.spend_bytes(reply.size())?;
        Ok(reply)
    }

    fn admit(&mut self, args: &[Bytes]) -> std::result::Result<&'static Command, Refusal> {
        let profile = self.cx.node.profile;
        let row = commands::find_real(args.first().ok_or(Refusal::NoCommand)?);
        let row = row.filter(|row| row.exists_in(profile)).ok_or(Refusal::UnknownCommand)?;
        let has_subcommands = || matches!(row.name, "CLIENT" | "CONFIG" | "FUNCTION" | "SCRIPT");
        if row.is(Flags::NO_SCRIPT) && (row.is(Flags::UNMODELLED) || has_subcommands()) {
            return Ok(row);
        }
        let command = self.cx.serving.as_ref().and_then(|_| row.served_row(args)).unwrap_or(row);
        if !command.takes(profile, args.len()) {
            command.extended_by.map(|extension| self.cx.meets(extension));
            Err(Refusal::Arity)
        } else if row.is(Flags::NO_SCRIPT) || self.cx.bars_blocking_call(row) {
            Err(Refusal::NotAllowed)
        } else if self.invocation.is_read_only && (command.writes || command.name == "PUBLISH") {
            Err(Refusal::ReadOnlyScript)
        } else if command.writes && self.cx.is_read_only() {
            Err(Refusal::ReadOnlyReplica)
        } else {
            Ok(command)
        }
    }

    fn run(&mut self, run: &Run, command: &'static Command, args: &[Bytes]) -> Reply {
        let (cx, targets) = (&mut *self.cx, run.targets.get());
        cx.script.as_mut().expect("a script is running").protocol = run.protocol.get();
        let (first, first_event) = (cx.effects.propagated.len(), cx.effects.events.len());
        if command.writes && (targets.aof || targets.replicas) {
            self.first_write.get_or_insert(first);
        }
        let was_chance = std::mem::take(&mut cx.effects.nondeterministic);
        let reply = cx.run(command, args);
        let is_chance = cx.effects.nondeterministic || is_unspecified(command, &reply);
        cx.effects.nondeterministic |= was_chance;
        if is_chance && self.invocation.wrapped.is_none() {
            cx.doubt(format!("a script whose result may depend on chance in {}", command.name));
        } else if self.invocation.wrapped.is_some()
            && command.order == Order::Fixed
            && has_map(&reply)
        {
            // The script returns the map in the order of a Lua table, which nothing sorts afterwards.
            cx.doubt(format!("the order in which a script returns the map of {}", command.name));
        }
        if targets != Targets::default() {
            // The removal of a dead key is sent everywhere, whatever the script has asked for.
            let reclaims =
                cx.effects.events[first_event..].iter().any(|it| it.name.ends_with(b"expired"));
            if (reclaims && !targets.replicas)
                || (cx.node.keeps_aof && targets.aof != targets.replicas)
            {
                run.doubt.set(Some("`redis.set_repl` with a dead key or an AOF"));
            } else if !targets.replicas {
                cx.effects.propagated.truncate(first);
            }
        }
        if cx.serving.is_some() {
            cx.publish_events();
        }
        reply
    }
}

fn has_map(reply: &Reply) -> bool {
    match reply {
        Reply::Map(pairs) => pairs.len() > 1,
        Reply::Array(items) => items.iter().any(has_map),
        _ => false,
    }
}

/// Whether another server could give the reply in another order, or with other bytes.
fn is_unspecified(command: &Command, reply: &Reply) -> bool {
    match (command.order, reply) {
        (_, Reply::Bulk(_)) => command.is(Flags::OPAQUE),
        (Order::Fixed, _) => false,
        (Order::Pairs, Reply::Array(items)) => items.len() > 2,
        (Order::Scan, Reply::Array(parts)) => {
            matches!(parts.last(), Some(Reply::Array(items)) if items.len() > 1)
        }
        (_, Reply::Array(items) | Reply::Set(items)) => items.len() > 1,
        (_, Reply::Map(pairs)) => pairs.len() > 1,
        _ => false,
    }
}
