//! Setting, reading and clearing the timeouts of a hash's fields.

use std::ops::Range;

use super::Arg::{
    self, Counted, Key, Millis, OneOf, Optional, Seconds, Seq, Token, UnixMillis, UnixSeconds,
};
use super::field_args::{Form, parse};
use super::timeouts::{Condition, Unit};
use super::{Command, Flags, read, write};
use crate::context::{Context, Echo, Origin};
use crate::errors::{self, Fallible};
use crate::store::{Field, Naming, Slot};
use crate::{Behaviour, Bytes, Reply, UnixMs};

pub const FIELDS: Arg = Seq(&[Token("FIELDS"), Counted(&[Arg::Field])]);
const WHEN: Arg = Optional(&[OneOf(Condition::SYNTAX)]);

pub const COMMANDS: &[Command] = &[
    write("HEXPIRE", -6, &[Key, Seconds, WHEN, FIELDS], hexpire)
        .since(7, 4)
        .with(Flags::EXPIRES_FIELDS),
    write("HPEXPIRE", -6, &[Key, Millis, WHEN, FIELDS], hexpire)
        .since(7, 4)
        .with(Flags::EXPIRES_FIELDS),
    write("HEXPIREAT", -6, &[Key, UnixSeconds, WHEN, FIELDS], hexpire)
        .since(7, 4)
        .with(Flags::EXPIRES_FIELDS),
    write("HPEXPIREAT", -6, &[Key, UnixMillis, WHEN, FIELDS], hexpire)
        .since(7, 4)
        .with(Flags::EXPIRES_FIELDS),
    read("HTTL", -5, &[Key, FIELDS], httl).since(7, 4).replies_in(Arg::Seconds),
    read("HPTTL", -5, &[Key, FIELDS], httl).since(7, 4).replies_in(Arg::Millis),
    read("HEXPIRETIME", -5, &[Key, FIELDS], httl).since(7, 4).replies_in(Arg::UnixSeconds),
    read("HPEXPIRETIME", -5, &[Key, FIELDS], httl).since(7, 4).replies_in(Arg::UnixMillis),
    write("HPERSIST", -5, &[Key, FIELDS], hpersist).since(7, 4),
];

const NO_FIELD: i64 = -2;
const NO_TIMEOUT: i64 = -1;
const CONDITION_UNMET: i64 = 0;
const DONE: i64 = 1;
const DELETED: i64 = 2;

/// One command's changes to the deadlines of a hash's fields.
pub struct Retiming {
    slot: Slot,
    /// `None` clears them.
    deadline: Option<UnixMs>,
    earliest_touched: Option<UnixMs>,
    pub updated: Vec<Bytes>,
    pub deleted: Vec<Bytes>,
}

impl Retiming {
    pub fn new(slot: Slot, deadline: Option<UnixMs>) -> Self {
        Self { slot, deadline, earliest_touched: None, updated: Vec::new(), deleted: Vec::new() }
    }

    /// Gives the deadline to a field that had `old`, or deletes it if the deadline is past.
    pub fn apply(&mut self, cx: &mut Context, name: &Bytes, old: Option<UnixMs>) -> i64 {
        if self.deadline.is_none() && old.is_none() {
            return NO_TIMEOUT;
        }
        if self.deadline == old
            && !cx.node.settings.encodings.is_small_hash(cx.hash(self.slot))
            && cx.meets(Behaviour::SameFieldDeadlineIsKept)
        {
            self.updated.push(name.clone());
            return DONE;
        }
        let is_past = self.deadline.is_some_and(|deadline| cx.is_past(deadline));
        let touched =
            [self.earliest_touched, self.deadline.and(old), self.deadline.filter(|_| !is_past)];
        self.earliest_touched = touched.into_iter().flatten().min();
        if !is_past {
            cx.hash_mut(self.slot).set_deadline(name, self.deadline);
            self.updated.push(name.clone());
            return DONE;
        }
        cx.hash_mut(self.slot).remove(name);
        cx.count_expired_fields(1);
        self.deleted.push(name.clone());
        if !cx.has(Behaviour::ExpiredFieldsPropagateTogether) {
            cx.propagate_hdel(self.slot, std::slice::from_ref(name));
        }
        DELETED
    }

    /// Raises the event and deletes an emptied hash. Propagates deletions, but not updates.
    pub fn finish(&self, cx: &mut Context, key: &Bytes) {
        cx.rebook(self.slot, self.earliest_touched);
        if !self.deleted.is_empty() {
            if cx.has(Behaviour::ExpiredFieldsPropagateTogether) {
                cx.propagate_hdel(self.slot, &self.deleted);
            }
            let event = if cx.meets(Behaviour::PastDeadlineExpires) { "hexpired" } else { "hdel" };
            cx.echo = Echo::Replaced;
            cx.took_from(key, event);
        } else if !self.updated.is_empty() {
            cx.wrote(key, if self.deadline.is_some() { "hexpire" } else { "hpersist" });
        }
    }
}

fn hexpire(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let unit = cx.unit();
    let parsed = parse(cx, args, Form::Expire(unit))?;
    let names = &args[parsed.list.clone()];
    let (Some(slot), Some(deadline)) = (parsed.slot, parsed.deadline) else {
        return Ok(names.iter().map(|_| NO_FIELD).collect());
    };
    match cx.hash(slot).naming {
        Naming::Stale => cx.survive(Behaviour::RenameDanglesHashName)?,
        _ => cx.hash_mut(slot).naming = Naming::Current,
    }
    let (mut retiming, mut met_dead) = (Retiming::new(slot, Some(deadline)), false);
    let codes = names.iter().map(|name| {
        let Some(old) = cx.hash(slot).get(name).cloned() else { return NO_FIELD };
        let is_dead = cx.origin == Origin::Client && cx.has_lapsed(&old);
        if is_dead && !cx.meets(Behaviour::HexpireRevivesField) {
            met_dead = true;
            return NO_FIELD;
        }
        if !parsed.condition.allows(old.deadline, deadline) {
            return CONDITION_UNMET;
        }
        retiming.apply(cx, name, old.deadline)
    });
    let codes = codes.collect();
    retiming.finish(cx, &args[1]);

    if !retiming.updated.is_empty() {
        if !retiming.deleted.is_empty() && cx.meets(Behaviour::HexpireRaisesBothEvents) {
            cx.notify("hexpire", &args[1]);
        }
        let mut words = args.to_vec();
        if unit != Unit::UnixMillis {
            (words[0], words[2]) = ("HPEXPIREAT".into(), deadline.0.into());
        }
        let only_changes =
            retiming.updated.len() < names.len() && cx.meets(Behaviour::HexpirePropagatesChanges);
        if only_changes || (met_dead && !cx.meets(Behaviour::DeadFieldRevivesOnReplica)) {
            relist(&mut words, parsed.list, retiming.updated);
        }
        cx.propagate_as(words);
    }
    Ok(codes)
}

/// Propagates the command that gives the fields this deadline, or clears theirs.
pub fn propagate_deadline(cx: &mut Context, key: &Bytes, to: Option<UnixMs>, names: &[Bytes]) {
    let head = [if to.is_some() { "HPEXPIREAT" } else { "HPERSIST" }.into(), key.clone()];
    let list = ["FIELDS".into(), (names.len() as i64).into()].into_iter().chain(names.to_vec());
    cx.propagate_as(head.into_iter().chain(to.map(|deadline| deadline.0.into())).chain(list));
}

/// Replaces a command's list of fields, and its count.
fn relist(words: &mut Vec<Bytes>, list: Range<usize>, names: Vec<Bytes>) {
    words[list.start - 1] = (names.len() as i64).into();
    words.splice(list, names);
}

fn httl(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let unit = cx.unit();
    let parsed = parse(cx, args, Form::Ttl)?;
    let mut ttl = |name| {
        let slot = parsed.slot?;
        let Some(deadline) = cx.live_field(slot, name)?.deadline else { return Some(NO_TIMEOUT) };
        if deadline == cx.now
            && cx.node.settings.encodings.is_small_hash(cx.hash(slot))
            && cx.meets(Behaviour::DueFieldHasNoTtl)
        {
            return None;
        }
        let millis = (deadline - unit.origin(cx.now)).as_millis();
        let (whole, rest) = (millis / unit.millis(), millis % unit.millis());
        Some(whole + i64::from(rest >= 500 || (rest > 0 && cx.meets(Behaviour::FieldTtlRoundsUp))))
    };
    Ok(args[parsed.list.clone()].iter().map(|name| ttl(name).unwrap_or(NO_FIELD)).collect())
}

fn hpersist(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let parsed = match parse(cx, args, Form::Plain) {
        Err(error) if error == errors::wrong_type() && args.len() > 5 => {
            return cx.survive(Behaviour::HpersistNestsError).and(Err(error));
        }
        Err(error) if error == errors::wrong_type() && cx.meets(Behaviour::HpersistNestsError) => {
            return Err(Reply::Array(vec![error]));
        }
        parsed => parsed?,
    };
    let names = &args[parsed.list.clone()];
    let Some(slot) = parsed.slot else { return Ok(names.iter().map(|_| NO_FIELD).collect()) };
    let mut retiming = Retiming::new(slot, None);
    let codes = names.iter().map(|name| match cx.hash(slot).get(name).cloned() {
        Some(field) if !is_gone(cx, &field) => retiming.apply(cx, name, field.deadline),
        _ => NO_FIELD,
    });
    let codes = codes.collect();
    retiming.finish(cx, &args[1]);
    // A replica would apply `HPERSIST` to the dead fields too, so they are left out of it.
    let met_dead = names
        .iter()
        .any(|name| cx.hash(slot).get(name).is_some_and(|field| field.deadline.is_some()));
    if met_dead
        && !retiming.updated.is_empty()
        && !cx.has(Behaviour::LateHpersistIsLost)
        && !cx.meets(Behaviour::DeadFieldRevivesOnReplica)
    {
        let mut words = args.to_vec();
        relist(&mut words, parsed.list, retiming.updated);
        cx.propagate_as(words);
    }
    Ok(codes)
}

fn is_gone(cx: &mut Context, field: &Field) -> bool {
    cx.has_lapsed(field) && (cx.origin == Origin::Client || cx.meets(Behaviour::LateHpersistIsLost))
}
