//! `XGROUP`, and `XACK`.

use super::{GroupAt, ids, lag, malformed, no_group_in_key};
use crate::commands::Arg::{
    self, Consumer, Count, Group, Id, Key, OneOf, Optional, Options, Repeat, Seq, Token,
};
use crate::commands::{Command, Flags, write};
use crate::context::{Access, Context};
use crate::errors::{Fallible, err};
use crate::store::{self, Slot, Stream, StreamId, ValueType};
use crate::{Behaviour, Bytes, Reply};

const START: Arg = OneOf(&[Id, Token("$")]);
const READ: Arg = Seq(&[Token("ENTRIESREAD"), Count]);
const XGROUP: Arg = OneOf(&[
    Seq(&[Token("CREATE"), Key, Group, START, Options(&[Token("MKSTREAM"), READ])]),
    Seq(&[Token("SETID"), Key, Group, START, Optional(&[READ])]),
    Seq(&[Token("DESTROY"), Key, Group]),
    Seq(&[Token("CREATECONSUMER"), Key, Group, Consumer]),
    Seq(&[Token("DELCONSUMER"), Key, Group, Consumer]),
]);

pub const COMMANDS: &[Command] = &[
    write("XGROUP", -2, &[XGROUP], xgroup).since(5, 0).with(Flags::SUBCOMMANDS),
    write("XACK", -4, &[Key, Group, Repeat(&[Id])], xack).since(5, 0).with(Flags::FREES),
];

/// Whether `MKSTREAM` is given, and the count of `ENTRIESREAD`.
fn options(cx: &mut Context, args: &[Bytes]) -> Fallible<(bool, Option<i64>)> {
    let (mut makes_stream, mut read) = (false, None);
    match args.get(5..).unwrap_or_default() {
        [] => {}
        [word] if word.is("MKSTREAM") && args[1].is("CREATE") => makes_stream = true,
        _ if !cx.meets(Behaviour::StreamsCountEntries) => return Err(malformed(cx, "XGROUP")),
        [word, count] if word.is("ENTRIESREAD") => read = Some(count),
        [make, word, count] | [word, count, make]
            if word.is("ENTRIESREAD") && make.is("MKSTREAM") && args[1].is("CREATE") =>
        {
            (makes_stream, read) = (true, Some(count));
        }
        _ => return Err(malformed(cx, "XGROUP")),
    }
    match read.map(|count| lag::count(cx, count)).transpose()? {
        Some(..-1) => Err(err("value for ENTRIESREAD must be positive or -1")),
        read => Ok((makes_stream, read.filter(|&read| read >= 0))),
    }
}

/// A group's position, from its id or `$` and its count.
fn position(
    cx: &mut Context,
    slot: Slot,
    id: Option<StreamId>,
    read: Option<i64>,
) -> Fallible<(StreamId, Option<i64>)> {
    let &mut Stream { last_id, added, .. } = cx.at::<Stream>(slot)?;
    let is_capped = read > Some(added) && cx.meets(Behaviour::EntriesReadIsCapped);
    Ok((id.unwrap_or(last_id), if is_capped { Some(added) } else { read }))
}

fn create(cx: &mut Context, args: &[Bytes], found: Option<Slot>, read: Option<i64>) -> Fallible {
    let id = (!args[4].is("$")).then(|| ids::id(&args[4])).transpose()?;
    let slot = found.unwrap_or_else(|| {
        let slot = cx.insert(&args[2], Stream::default().into_value());
        cx.touch(&args[2]);
        slot
    });
    let (last_id, read) = position(cx, slot, id, read)?;
    let groups = &mut cx.at::<Stream>(slot)?.groups;
    if groups.contains_key(&args[3]) {
        return Err(Reply::error("BUSYGROUP Consumer Group name already exists"));
    }
    groups.insert(args[3].clone(), store::Group { last_id, read, ..Default::default() });
    done(cx, &args[2], "xgroup-create", Reply::ok())
}

fn done(cx: &mut Context, key: &Bytes, event: &'static str, reply: Reply) -> Fallible {
    cx.notify(event, key);
    cx.changed();
    Ok(reply)
}

fn xgroup(cx: &mut Context, args: &[Bytes]) -> Fallible {
    cx.admit_subcommand("XGROUP", args)?;
    let (verb, key, name) = (&args[1], &args[2], &args[3]);
    let (makes_stream, read) = options(cx, args)?;
    let found = cx.find_as::<Stream>(key, Access::Write)?;
    if found.is_none() && !makes_stream {
        return Err(err(
            "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to \
             use the MKSTREAM option to create an empty stream automatically.",
        ));
    } else if verb.is("CREATE") {
        return create(cx, args, found, read);
    }
    let Some(at) = GroupAt::within(cx, found, key, name)? else {
        return if verb.is("DESTROY") {
            Ok(Reply::Int(0))
        } else {
            Err(no_group_in_key(key, name))
        };
    };
    if verb.is("DESTROY") {
        at.stream(cx).groups.remove(name);
        cx.signal(key);
        done(cx, key, "xgroup-destroy", Reply::Int(1))
    } else if verb.is("SETID") {
        let id = (!args[4].is("$")).then(|| ids::id_or_edge(&args[4], 0)).transpose()?;
        let position = position(cx, at.slot, id, read)?;
        let group = at.get(cx);
        (group.last_id, group.read) = position;
        done(cx, key, "xgroup-setid", Reply::ok())
    } else if verb.is("CREATECONSUMER") {
        match at.add_consumer(cx, &args[4]) {
            true => done(cx, key, "xgroup-createconsumer", Reply::Int(1)),
            false => Ok(Reply::Int(0)),
        }
    } else {
        let group = at.get(cx);
        let held = group.consumers.remove(&args[4]).map(|consumer| consumer.pending);
        held.iter().flatten().for_each(|id| _ = group.pending.remove(id));
        if held.is_none() && !cx.meets(Behaviour::ConsumersAppearSilently) {
            return Ok(Reply::Int(0));
        }
        done(cx, key, "xgroup-delconsumer", held.unwrap_or_default().len().into())
    }
}

fn xack(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(at) = GroupAt::find(cx, &args[1], &args[2])? else { return Ok(Reply::Int(0)) };
    let named = args[3..].iter().map(|word| ids::id(word)).collect::<Fallible<Vec<_>>>()?;
    let group = at.get(cx);
    let count = named.into_iter().filter(|&id| group.release(id)).count();
    if count > 0 {
        cx.changed();
    }
    Ok(count.into())
}
