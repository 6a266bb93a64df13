//! Commands on whole keys of any type. Those that move a key carry its timeout along.

use super::Arg::{self, Key, Options, Repeat, Seq, Token};
use super::databases::database;
use super::{Command, Flags, read, write};
use crate::context::{Access, Context, Origin};
use crate::errors::{self, Fallible, err};
use crate::store::{Naming, Slot};
use crate::{Behaviour, Bytes, Reply, UnixMs, Value};

const KEYS: &[Arg] = &[Repeat(&[Key])];

pub const COMMANDS: &[Command] = &[
    write("DEL", -2, KEYS, del).with(Flags::FREES.union(Flags::INDEPENDENT_KEYS)),
    write("UNLINK", -2, KEYS, del).with(Flags::FREES.union(Flags::INDEPENDENT_KEYS)).since(4, 0),
    read("EXISTS", -2, KEYS, |cx, args| exists(cx, args, Access::Peek)),
    read("TOUCH", -2, KEYS, |cx, args| exists(cx, args, Access::Read)).since(3, 2),
    read("TYPE", 2, &[Key], type_of),
    write("RENAME", 3, &[Key, Key], |cx, args| rename(cx, args, true).map(|_| Reply::ok())),
    write("RENAMENX", 3, &[Key, Key], |cx, args| rename(cx, args, false).map(Reply::from)),
    write(
        "COPY",
        -3,
        &[Key, Key, Options(&[Seq(&[Token("DB"), Arg::Db]), Token("REPLACE")])],
        copy,
    )
    .since(6, 2),
    write("MOVE", 3, &[Key, Arg::Db], move_key).with(Flags::DATABASES),
];

pub fn del(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let mut deleted = 0;
    for key in &args[1..] {
        // On a replica this hides a dead key and does not reclaim it, and it is deleted all the same.
        cx.find(key, Access::Internal);
        if let Some(slot) = cx.keys().find(key) {
            cx.delete(slot);
            deleted += 1;
        }
    }
    Ok(Reply::Int(deleted))
}

fn exists(cx: &mut Context, args: &[Bytes], access: Access) -> Fallible {
    Ok(args[1..].iter().filter(|key| cx.find(key, access).is_some()).count().into())
}

fn type_of(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let found = cx.find(&args[1], Access::Peek);
    Ok(Reply::Status(found.map_or("none", |slot| cx.keys()[slot].value.type_name()).into()))
}

/// A key's value and deadlines, on their way to another name or database.
struct Moved {
    value: Value,
    deadline: Option<UnixMs>,
    field_visit: Option<UnixMs>,
}

impl Moved {
    fn take(cx: &mut Context, slot: Slot) -> Self {
        let (deadline, field_visit) = (cx.deadline(slot), cx.keys().field_visits.get(slot));
        Self { value: cx.keys_mut().remove(slot).value, deadline, field_visit }
    }

    fn copy(cx: &mut Context, slot: Slot) -> Self {
        let (mut value, mut field_visit) =
            (cx.keys()[slot].value.clone(), cx.keys().field_visits.get(slot));
        if let Value::Hash(hash) = &mut value
            && cx.origin == Origin::Client
            && hash.earliest().is_some_and(|earliest| earliest < cx.now)
            && cx.meets(Behaviour::CopyLeavesDeadFields)
        {
            hash.remove_before(cx.now);
            field_visit = hash.earliest();
        }
        Self { value, deadline: cx.deadline(slot), field_visit }
    }

    fn store(mut self, cx: &mut Context, key: &Bytes, replaced: Option<Slot>) {
        if let Value::Hash(hash) = &mut self.value
            && hash.naming == Naming::Current
            && self.field_visit.is_none()
        {
            hash.naming = Naming::Stale;
        }
        if let Some(slot) = replaced {
            cx.keys_mut().remove(slot);
        }
        let slot = cx.insert(key, self.value);
        if let Some(deadline) = self.deadline {
            cx.carry_deadline(slot, deadline);
        }
        if let Some(visit) = self.field_visit {
            cx.keys_mut().field_visits.set(slot, visit);
        }
    }
}

fn rename(cx: &mut Context, args: &[Bytes], replace: bool) -> Fallible<bool> {
    let (from, to) = (&args[1], &args[2]);
    let source = cx.find(from, Access::Write).ok_or_else(errors::no_such_key)?;
    let target = cx.find(to, Access::Write);
    if from == to || (target.is_some() && !replace) {
        return Ok(false);
    }
    Moved::take(cx, source).store(cx, to, target);
    cx.wrote(from, "rename_from");
    cx.wrote(to, "rename_to");
    Ok(true)
}

fn same_object() -> Reply {
    err("source and destination objects are the same")
}

fn copy(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (from, to, mut words) = (&args[1], &args[2], args[3..].iter());
    let (mut db, mut replace) = (cx.db, false);
    while let Some(word) = words.next() {
        if word.is("REPLACE") {
            replace = true;
        } else {
            db = database(words.next().filter(|_| word.is("DB")).ok_or_else(errors::syntax)?)?;
        }
    }
    if db == cx.db && from == to {
        return Err(same_object());
    }
    let Some(source) = cx.find(from, Access::Read) else { return Ok(Reply::Int(0)) };
    let target = cx.in_db(db, |cx| cx.find(to, Access::Write));
    if target.is_some() && !replace {
        return Ok(Reply::Int(0));
    }
    cx.reserve(cx.keys()[source].value.size())?;
    let cargo = Moved::copy(cx, source);
    cx.in_db(db, |cx| {
        cargo.store(cx, to, target);
        cx.wrote(to, "copy_to");
    });
    Ok(Reply::Int(1))
}

fn move_key(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (key, db) = (&args[1], database(&args[2])?);
    if db == cx.db {
        return Err(same_object());
    }
    let Some(source) = cx.find(key, Access::Write) else { return Ok(Reply::Int(0)) };
    if cx.in_db(db, |cx| cx.find(key, Access::Write)).is_some() {
        return Ok(Reply::Int(0));
    }
    let cargo = Moved::take(cx, source);
    cx.in_db(db, |cx| cargo.store(cx, key, None));
    cx.wrote(key, "move_from");
    cx.in_db(db, |cx| cx.wrote(key, "move_to"));
    Ok(Reply::Int(1))
}
