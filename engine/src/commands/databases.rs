//! Commands on whole databases.

use super::Arg::{self, OneOf, Optional, Pattern, Token};
use super::{Command, Flags, Order, read, write};
use crate::clients::{Clients, Presence};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::numbers::{int, parse_int};
use crate::{Behaviour, Bytes, Db, Reply, glob_matches};

const MODE: &[Arg] = &[Optional(&[OneOf(&[Token("SYNC"), Token("ASYNC")])])];

pub const COMMANDS: &[Command] = &[
    read("SELECT", 2, &[Arg::Db], select).with(Flags::DATABASES),
    read("KEYS", 2, &[Pattern], keys).unordered(Order::Items).with(Flags::KEYSPACE),
    write("SWAPDB", 3, &[Arg::Db, Arg::Db], swapdb)
        .since(4, 0)
        .with(Flags::KEYSPACE.union(Flags::DATABASES)),
    write("FLUSHDB", -1, MODE, flushdb).with(Flags::FREES).with(Flags::KEYSPACE),
    write("FLUSHALL", -1, MODE, flushall).with(Flags::FREES).with(Flags::KEYSPACE),
];

fn numbered(number: i32) -> Fallible<Db> {
    let db = u16::try_from(number).ok().filter(|&number| number < Db::COUNT);
    db.map(Db).ok_or_else(|| err("DB index is out of range"))
}

pub fn database(word: &Bytes) -> Fallible<Db> {
    let out_of_range = |_| errors::out_of_range(i32::MIN.into(), i32::MAX.into());
    numbered(i32::try_from(int(word)?).map_err(out_of_range)?)
}

fn select(cx: &mut Context, args: &[Bytes]) -> Fallible {
    cx.db = database(&args[1])?;
    cx.node.open(cx.db);
    cx.node.clients[cx.client].db = cx.db;
    Ok(Reply::ok())
}

fn keys(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let alive =
        cx.keys().slots().filter(|&slot| !cx.is_dead(slot)).map(|slot| &cx.keys()[slot].key);
    Ok(alive.filter(|key| glob_matches(&args[1], key)).collect())
}

fn swapdb(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let number = |word: &Bytes, which: &str| {
        let number = parse_int(word).and_then(|number| i32::try_from(number).ok());
        number.ok_or_else(|| err(&format!("invalid {which} DB index")))
    };
    let (first, second) = (number(&args[1], "first")?, number(&args[2], "second")?);
    let (first, second) = (numbered(first)?, numbered(second)?);
    if first != second {
        cx.node.open(first.max(second));
        cx.touch_all(first, Some(second));
        cx.touch_all(second, Some(first));
        cx.node.dbs.swap(first.index(), second.index());
        cx.signal_all(first);
        cx.signal_all(second);
    }
    cx.changed();
    Ok(Reply::ok())
}

fn check_mode(args: &[Bytes]) -> Fallible<()> {
    match args {
        [_] => Ok(()),
        [_, mode] if mode.is("SYNC") || mode.is("ASYNC") => Ok(()),
        _ => Err(errors::syntax()),
    }
}

/// Where another thread does the work, the client has its invalidation before it has the reply.
fn await_flush(cx: &mut Context, args: &[Bytes]) {
    let waits = args.get(1).map_or(!cx.node.settings.is_flush_lazy(), |mode| mode.is("SYNC"));
    if waits
        && cx.node.tracking.is_on(cx.client)
        && cx.place_in_exec.is_none()
        && cx.script.is_none()
        && cx.meets(Behaviour::FlushInvalidatesFirst)
    {
        cx.order_pushes_before_reply();
    }
}

fn flushdb(cx: &mut Context, args: &[Bytes]) -> Fallible {
    check_mode(args)?;
    if cx.keys().len() > 0 || !cx.meets(Behaviour::EmptyFlushdbIsNotPropagated) {
        cx.changed();
    }
    cx.flush(cx.db);
    cx.invalidate_all();
    await_flush(cx, args);
    Ok(Reply::ok())
}

fn flushall(cx: &mut Context, args: &[Bytes]) -> Fallible {
    check_mode(args)?;
    cx.flush_all();
    await_flush(cx, args);
    cx.node.saved = Some(cx.node.save());
    cx.changed();
    Ok(Reply::ok())
}

impl Context<'_> {
    pub(crate) fn flush_all(&mut self) {
        Db::all().take(self.node.dbs.len()).for_each(|db| self.flush(db));
        self.node.own_volatile.clear();
        self.invalidate_all();
    }

    fn flush(&mut self, db: Db) {
        self.touch_all(db, None);
        let old = std::mem::take(&mut self.node.dbs[db.index()]);
        if old.len() == 0 {
            // Valkey passes over a database that is empty already.
            self.node.dbs[db.index()].average_ttl = old.average_ttl.or_zero();
        }
        self.signal_all(db);
    }

    /// Tells the watchers of a database that it is about to be emptied, or to get another's keys.
    fn touch_all(&mut self, db: Db, successor: Option<Db>) {
        if self.node.clients.any_watch() {
            let mut clients = std::mem::replace(&mut self.node.clients, Clients::new());
            clients.touch_all(db, !self.has(Behaviour::WatchedDeadKeyAborts), |key| {
                let after = successor.map_or(Presence::Missing, |db| self.presence(db, key));
                (self.presence(db, key), after)
            });
            self.node.clients = clients;
        }
    }
}
