//! `XPENDING` and `XINFO`, which tell how long entries and consumers have been idle.

use super::lag::Rules;
use super::{GroupAt, ids, no_group_in_key, no_key_or_group};
use crate::commands::Arg::{
    self, Consumer, Count, Group, IdBound, Idle, Key, OneOf, Optional, Seq, Token,
};
use crate::commands::{Command, Flags, read};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible};
use crate::numbers::int;
use crate::store::{self, Slot, Stream, StreamId};
use crate::{Behaviour, Bytes, Reply, UnixMs};

const RANGE: Arg =
    Optional(&[Optional(&[Token("IDLE"), Idle]), IdBound, IdBound, Count, Optional(&[Consumer])]);
const XINFO: Arg = OneOf(&[Seq(&[Token("GROUPS"), Key]), Seq(&[Token("CONSUMERS"), Key, Group])]);

pub const COMMANDS: &[Command] = &[
    read("XPENDING", -3, &[Key, Group, RANGE], xpending).since(5, 0).with(Flags::OTHER_CLOCK),
    read("XINFO", -2, &[XINFO], xinfo)
        .since(5, 0)
        .with(Flags::OTHER_CLOCK.union(Flags::SUBCOMMANDS)),
];

fn find<'c>(cx: &'c mut Context, args: &[Bytes]) -> Fallible<&'c store::Group> {
    let at = GroupAt::find(cx, &args[1], &args[2])?;
    Ok(at.ok_or_else(|| no_key_or_group(&args[1], &args[2], "'"))?.get(cx))
}

fn summary(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let nil = cx.nil_array();
    let group = find(cx, args)?;
    let holders = group.consumers.iter().filter(|(_, consumer)| !consumer.pending.is_empty());
    let holders = holders.map(|(name, consumer)| {
        Reply::Array(vec![name.into(), Reply::bulk(consumer.pending.len() as i64)])
    });
    Ok(Reply::Array(vec![
        group.pending.len().into(),
        group.pending.keys().next().copied().into(),
        group.pending.keys().next_back().copied().into(),
        if group.pending.is_empty() { nil } else { holders.collect() },
    ]))
}

fn xpending(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (min_idle_ms, words) = match &args[3..] {
        [] => return summary(cx, args),
        words if !(3..=6).contains(&words.len()) => return Err(errors::syntax()),
        [word, time, rest @ ..] if word.is("IDLE") => (int(time)?, rest),
        words => (0, words),
    };
    let [from, to, count, rest @ ..] = words else { return Err(errors::syntax()) };
    let (count, first, last) = (int(count)?.max(0) as usize, ids::start(from)?, ids::end(to)?);
    let now = cx.now;
    let group = find(cx, args)?;
    let held: Box<dyn Iterator<Item = &StreamId>> = match rest.first() {
        None => Box::new(group.pending.range(first..).map(|(id, _)| id)),
        Some(name) => {
            Box::new(group.consumers.get(name).into_iter().flat_map(|it| it.pending.range(first..)))
        }
    };
    let rows = held.take_while(|&&id| id <= last).filter_map(|&id| {
        let pending = &group.pending[&id];
        let idle_ms = now.0 - pending.delivered.0;
        let row = [
            id.into(),
            (&pending.consumer).into(),
            idle_ms.max(0).into(),
            pending.deliveries.into(),
        ];
        (min_idle_ms == 0 || idle_ms >= min_idle_ms).then(|| Reply::Array(row.into()))
    });
    Ok(rows.take(count).collect())
}

fn named(cx: &Context, fields: Vec<(&str, Reply)>) -> Reply {
    cx.map_reply(fields.into_iter().map(|(name, value)| (Reply::bulk(name), value)).collect())
}

fn consumers(cx: &mut Context, at: GroupAt) -> Reply {
    let all = at
        .get(cx)
        .consumers
        .iter()
        .map(|(name, it)| (name.clone(), it.pending.len(), it.seen, it.active));
    let all = Vec::from_iter(all);
    let describe = |(name, pending, seen, active): (Bytes, usize, UnixMs, Option<UnixMs>)| {
        let mut fields = vec![
            ("name", name.into()),
            ("pending", pending.into()),
            ("idle", (cx.now.0 - seen.0).max(0).into()),
        ];
        if cx.meets(Behaviour::IdleConsumersAreSeen) {
            fields.push(("inactive", active.map_or(-1, |at| cx.now.0 - at.0).into()));
        }
        named(cx, fields)
    };
    all.into_iter().map(describe).collect()
}

fn groups(cx: &mut Context, slot: Slot, key: &Bytes) -> Fallible {
    let names: Vec<_> = cx.at::<Stream>(slot)?.group_names().cloned().collect();
    let describe = |name: &Bytes| {
        let at = GroupAt { slot, key, name };
        let group = at.get(cx);
        let read = group.read;
        let mut fields = vec![
            ("name", name.into()),
            ("consumers", group.consumers.len().into()),
            ("pending", group.pending.len().into()),
            ("last-delivered-id", group.last_id.into()),
        ];
        if cx.meets(Behaviour::StreamsCountEntries) {
            let lag = Rules::apply(cx, at, Rules::lag);
            fields.extend([("entries-read", read.into()), ("lag", lag.into())]);
        }
        named(cx, fields)
    };
    Ok(names.iter().map(describe).collect())
}

fn xinfo(cx: &mut Context, args: &[Bytes]) -> Fallible {
    cx.admit_subcommand("XINFO", args)?;
    let key = &args[2];
    let slot = cx.find_as::<Stream>(key, Access::Read)?.ok_or_else(errors::no_such_key)?;
    if args[1].is("GROUPS") {
        groups(cx, slot, key)
    } else if args[1].is("CONSUMERS") {
        let at = GroupAt::within(cx, Some(slot), key, &args[3])?;
        Ok(consumers(cx, at.ok_or_else(|| no_group_in_key(key, &args[3]))?))
    } else {
        Err(cx.unmodelled("XINFO STREAM, which counts the nodes of a radix tree"))
    }
}
