//! `MULTI` and `WATCH`. The clock stands still within `EXEC`, as it does within any call.

use super::Arg::{Key, Repeat};
use super::{Command, Flags, Timing, read};
use crate::clients::{Presence, Transaction};
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::idle::Accessed;
use crate::{Behaviour, Bytes, Db, MAX_REPLY, Reply};

pub const COMMANDS: &[Command] = &[
    read("MULTI", 1, &[], multi).timing(Timing::NotNested).with(Flags::TRANSACTION),
    read("EXEC", 1, &[], exec)
        .timing(Timing::AtOnce)
        .with(Flags::SEES_DEAD.union(Flags::KEYSPACE).union(Flags::TRANSACTION)),
    read("DISCARD", 1, &[], discard).timing(Timing::AtOnce).with(Flags::TRANSACTION),
    read("WATCH", -2, &[Repeat(&[Key])], watch)
        .timing(Timing::NotNested)
        .since(2, 2)
        .with(Flags::TRANSACTION),
    read("UNWATCH", 1, &[], unwatch).since(2, 2).with(Flags::TRANSACTION),
];

impl Context<'_> {
    pub(crate) fn end_transaction(&mut self) -> Option<Transaction> {
        self.node.clients.unwatch(self.client);
        self.node.clients[self.client].transaction.take()
    }
}

fn multi(cx: &mut Context, _: &[Bytes]) -> Fallible {
    if cx.node.in_transaction(cx.client) {
        return Err(err("MULTI calls can not be nested"));
    }
    cx.node.clients[cx.client].transaction =
        Some(Transaction { opened: Accessed::at(cx.now), ..Transaction::default() });
    Ok(Reply::ok())
}

fn discard(cx: &mut Context, _: &[Bytes]) -> Fallible {
    if !cx.node.in_transaction(cx.client) {
        return Err(err("DISCARD without MULTI"));
    }
    cx.end_transaction();
    Ok(Reply::ok())
}

fn exec(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(transaction) = cx.node.clients[cx.client].transaction.take() else {
        return Err(err("EXEC without MULTI"));
    };
    let is_tripped = cx.node.has_tripped_watch(cx.client);
    let disturbed = is_tripped || watches_a_dead_key(cx);
    cx.end_transaction();
    if cx.is_read_only()
        && transaction.queued.iter().any(|(command, args)| cx.is_write(command, args))
    {
        if is_tripped || transaction.spoiled {
            // Releases differ on which commands of a doomed transaction they still keep.
            return Err(cx.unmodelled("a doomed transaction on a node that has become read-only"));
        }
        return Err(cx.refuse(args, crate::errors::read_only()));
    }
    if transaction.spoiled {
        return Err(Reply::error("EXECABORT Transaction discarded because of previous errors."));
    }
    if disturbed {
        transaction.queued.iter().for_each(|(_, args)| cx.trace_command(args, &Reply::Nil));
        return Ok(cx.nil_array());
    }
    let (mut replies, mut size) = (Vec::with_capacity(transaction.queued.len()), 0);
    (cx.has_old_arguments, cx.has_read_history) =
        (transaction.opened != Accessed::at(cx.now), false);
    cx.begin_exec_reply(transaction.queued.len());
    let propagated = cx.effects.propagated.len();
    for (place, (command, args)) in transaction.queued.iter().enumerate() {
        cx.place_in_exec = Some(place);
        if size <= MAX_REPLY {
            let first = cx.effects.propagated.len();
            replies.push(cx.run(command, args));
            cx.conclude(args, &mut replies[place], first);
            size += replies[place].size();
        } else if command.writes || command.is(Flags::SERVED | Flags::SCRIPT) {
            // The reply will be refused, but a transaction is never half done.
            cx.run(command, args);
        }
    }
    cx.answered();
    cx.has_old_arguments = false;
    if cx.has_read_history
        && cx.effects.propagated.len() == propagated
        && cx.meets(Behaviour::HistoryReadPropagatesExec)
    {
        cx.effects.propagate(Db(0), ["EXEC".into()]);
    }
    Ok(Reply::Array(replies))
}

/// A watched key that has died has changed, even if nothing has reclaimed it.
fn watches_a_dead_key(cx: &mut Context) -> bool {
    let watched = cx.node.clients.watched_by(cx.client);
    let dead = watched.filter(|(db, key, _)| cx.presence(*db, key) == Presence::Dead);
    match dead.map(|(_, _, was_dead)| was_dead).min() {
        Some(true) => cx.meets(Behaviour::WatchedDeadKeyAborts),
        Some(false) => true,
        None => false,
    }
}

fn watch(cx: &mut Context, args: &[Bytes]) -> Fallible {
    if cx.node.in_transaction(cx.client) {
        return Err(err("WATCH inside MULTI is not allowed"));
    }
    for key in &args[1..] {
        let dead = cx.presence(cx.db, key) == Presence::Dead;
        cx.node.clients.watch(cx.client, cx.db, key, dead);
    }
    Ok(Reply::ok())
}

fn unwatch(cx: &mut Context, _: &[Bytes]) -> Fallible {
    cx.node.clients.unwatch(cx.client);
    Ok(Reply::ok())
}
