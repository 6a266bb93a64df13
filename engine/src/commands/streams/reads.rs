//! `XREAD` and `XREADGROUP`.

use super::lag::Rules;
use super::{GroupAt, entry_reply, ids, no_key_or_group, waits};
use crate::commands::Arg::{
    self, Columns, Consumer, Count, Group, Id, Key, OneOf, Options, Seq, Token,
};
use crate::commands::{Command, Flags, read, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::store::{Pending, Stream, StreamId};
use crate::{Behaviour, Bytes, Reply, UnixMs};

const COUNT: Arg = Seq(&[Token("COUNT"), Count]);
const BLOCK: Arg = Seq(&[Token("BLOCK"), Arg::TimeoutMillis]);
const XREAD: &[Arg] = &[
    Options(&[COUNT, BLOCK]),
    Token("STREAMS"),
    Columns(&[Key, OneOf(&[Id, Id, Token("$"), Token("+")])]),
];
const XREADGROUP: &[Arg] = &[
    Token("GROUP"),
    Group,
    Consumer,
    Options(&[COUNT, BLOCK, Token("NOACK")]),
    Token("STREAMS"),
    Columns(&[Key, OneOf(&[Token(">"), Token(">"), Id])]),
];

pub const COMMANDS: &[Command] = &[
    read("XREAD", -4, XREAD, xread).since(5, 0).with(Flags::BLOCKS),
    write("XREADGROUP", -7, XREADGROUP, xread).since(5, 0).with(Flags::BLOCKS),
];

/// What a server makes of `>`, which asks for entries that the group has not read.
const UNDELIVERED: StreamId = StreamId::MAX;

#[derive(Default)]
pub struct Request<'a> {
    /// The names of the group and the consumer.
    pub reader: Option<(&'a Bytes, &'a Bytes)>,
    pub count: usize,
    pub no_ack: bool,
    /// Present with `BLOCK`.
    pub deadline: Option<Option<UnixMs>>,
    pub keys: &'a [Bytes],
    pub ids: &'a [Bytes],
}

fn unbalanced(cx: &mut Context, in_group: bool) -> Reply {
    let (name, choices) = match in_group {
        _ if !cx.meets(Behaviour::UnbalancedErrorNamesCommand) => ("XREAD", "ID or '$'"),
        true => ("'xreadgroup'", "ID or '>'"),
        false if cx.meets(Behaviour::UnbalancedErrorOffersPlus) => ("'xread'", "ID, '+', or '$'"),
        false => ("'xread'", "ID or '$'"),
    };
    err(&format!(
        "Unbalanced {name} list of streams: for each stream key an {choices} must be specified."
    ))
}

fn parse<'a>(cx: &mut Context, args: &'a [Bytes]) -> Fallible<Request<'a>> {
    let in_group = cx.name() == "XREADGROUP";
    let only_in_group = |option: &str| {
        err(&format!(
            "The {option} option is only supported by XREADGROUP. You called XREAD instead."
        ))
    };
    let (mut request, mut words) = (Request::default(), &args[1..]);
    let streams = loop {
        words = match words {
            [word, time, rest @ ..] if word.is("BLOCK") => {
                request.deadline = Some(waits::deadline(cx, &args[0], time)?);
                rest
            }
            [word, count, rest @ ..] if word.is("COUNT") => {
                request.count = int(count)?.max(0) as usize;
                rest
            }
            [word, streams @ ..] if word.is("STREAMS") && !streams.is_empty() => break streams,
            [word, _, _, ..] if word.is("GROUP") && !in_group => {
                return Err(only_in_group("GROUP"));
            }
            [word, group, consumer, rest @ ..] if word.is("GROUP") => {
                request.reader = Some((group, consumer));
                rest
            }
            [word, ..] if word.is("NOACK") && !in_group => return Err(only_in_group("NOACK")),
            [word, rest @ ..] if word.is("NOACK") => {
                request.no_ack = true;
                rest
            }
            [word, ..] if word.is("CLAIM") => return Err(cx.unmodelled("XREADGROUP CLAIM")),
            _ => return Err(errors::syntax()),
        };
    };
    if streams.len() % 2 == 1 {
        return Err(unbalanced(cx, in_group));
    } else if in_group && request.reader.is_none() {
        return Err(err("Missing GROUP option for XREADGROUP"));
    }
    let (keys, ids) = streams.split_at(streams.len() / 2);
    let count = if request.count == 0 { usize::MAX } else { request.count };
    Ok(Request { keys, ids, count, ..request })
}

/// The id after which to read one stream.
fn resolve(cx: &mut Context, request: &Request, key: &Bytes, word: &Bytes) -> Fallible<StreamId> {
    let found = cx.find_as::<Stream>(key, Access::Read)?;
    if let Some((group, _)) = request.reader {
        let missing = || no_key_or_group(key, group, "' in XREADGROUP with GROUP option");
        GroupAt::within(cx, found, key, group)?.ok_or_else(missing)?;
    }
    if word.is(">") {
        return request.reader.map(|_| UNDELIVERED).ok_or_else(|| {
            err("The > ID can be specified only when calling XREADGROUP using the GROUP <group> \
                 <consumer> option.")
        });
    } else if !(word.is("$") || (word.is("+") && cx.meets(Behaviour::XreadTakesPlus))) {
        return ids::id(word);
    } else if request.reader.is_some() {
        return Err(err(&format!(
            "The {word} ID is meaningless in the context of XREADGROUP: you want to read the history \
             of this consumer by specifying a proper ID, or use the > ID to get new messages. The \
             {word} ID would just return an empty result set."
        )));
    }
    let Some(slot) = found else { return Ok(StreamId::MIN) };
    let stream = cx.at::<Stream>(slot)?;
    match stream.last_id.previous() {
        _ if word.is("$") => Ok(stream.last_id),
        Some(before) if stream.top_id() == Some(stream.last_id) => Ok(before),
        _ => Err(cx.unmodelled("XREAD + on a stream whose last id has no entry")),
    }
}

/// The consumer's pending entries after an id, which count as delivered again.
fn history(
    cx: &mut Context,
    at: GroupAt,
    consumer: &Bytes,
    after: StreamId,
    count: usize,
) -> Reply {
    let (now, nil) = (cx.now, cx.nil_array());
    cx.has_read_history = true;
    let own = at.get(cx).consumers[consumer].pending.range(after..);
    let own: Vec<_> = own.copied().filter(|&id| id > after).take(count).collect();
    let redeliver = |id| {
        let Some(words) = at.stream(cx).get(id) else {
            return Reply::Array(vec![id.into(), nil.clone()]);
        };
        let reply = entry_reply((id, words));
        at.get(cx).pending.entry(id).and_modify(|pending| {
            (pending.delivered, pending.deliveries) = (now, pending.deliveries.wrapping_add(1));
        });
        reply
    };
    own.into_iter().map(redeliver).collect()
}

/// The entries that the group has not read, which move it on.
fn deliver(cx: &mut Context, at: GroupAt, consumer: &Bytes, request: &Request) -> Reply {
    let (now, before) = (cx.now, at.get(cx).last_id);
    let unread = at.stream(cx).range(before, StreamId::MAX).filter(|entry| entry.0 > before);
    let (delivered, replies): (Vec<_>, _) =
        unread.take(request.count).map(|entry| (entry.0, entry_reply(entry))).unzip();
    for id in delivered {
        let read = Rules::apply(cx, at, |rules, stream, group| rules.read_after(stream, group, id));
        let group = at.get(cx);
        (group.last_id, group.read) = (id, read);
        if !request.no_ack {
            let pending = Pending { consumer: consumer.clone(), delivered: now, deliveries: 1 };
            group.assign(id, pending, now);
            let last_id = if cx.meets(Behaviour::DeliveriesPropagateOldId) { before } else { id };
            at.propagate_claim(cx, id, id.into(), last_id);
        }
    }
    if request.no_ack || cx.meets(Behaviour::DeliveriesPropagatePosition) {
        at.propagate_position(cx);
    }
    Reply::Array(replies)
}

/// What one stream has for the reader, if anything.
pub fn read_one(
    cx: &mut Context,
    request: &Request,
    key: &Bytes,
    after: StreamId,
) -> Fallible<Option<Reply>> {
    let Some(slot) = cx.find(key, Access::Read) else { return Ok(None) };
    let stream = cx.at::<Stream>(slot)?;
    let top = stream.top_id();
    let Some((name, consumer)) = request.reader else {
        let later = stream.range(after, StreamId::MAX).filter(|entry| entry.0 > after);
        return Ok(
            (top > Some(after)).then(|| later.take(request.count).map(entry_reply).collect())
        );
    };
    let at = GroupAt { slot, key, name };
    let answers = after != UNDELIVERED || top > Some(at.get(cx).last_id);
    let is_new =
        (answers || cx.meets(Behaviour::IdleConsumersAreSeen)) && at.see_consumer(cx, consumer);
    // A propagated claim creates the consumer too.
    let is_untold = is_new && (request.no_ack || !answers || after != UNDELIVERED);
    let is_told_last = is_untold && cx.meets(Behaviour::NewConsumersPropagateLast);
    let tell = |cx: &mut Context| {
        let words = ["XGROUP".into(), "CREATECONSUMER".into(), key.clone(), name.clone()];
        cx.propagate_as(words.into_iter().chain([consumer.clone()]));
    };
    if is_new && request.no_ack && !is_told_last {
        tell(cx);
    }
    let entries = answers.then(|| match after {
        UNDELIVERED => deliver(cx, at, consumer, request),
        _ => history(cx, at, consumer, after, request.count),
    });
    if is_told_last {
        tell(cx);
    }
    Ok(entries)
}

fn xread(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let request = parse(cx, args)?;
    if let Some(key) = cx.offered_key() {
        return waits::read_offered(cx, args, request, &key);
    }
    let starts =
        request.keys.iter().zip(request.ids).map(|(key, id)| resolve(cx, &request, key, id));
    let starts = starts.collect::<Fallible<Vec<_>>>()?;
    let mut found = Vec::new();
    for (key, &after) in request.keys.iter().zip(&starts) {
        if let Some(entries) = read_one(cx, &request, key, after)? {
            cx.copy_out(entries.size())?;
            found.push((Reply::from(key), entries));
        }
    }
    if found.is_empty() {
        waits::wait(cx, args, &request, &starts)
    } else {
        Ok(reply_of(cx, found))
    }
}

/// The reply that gives each key's entries.
pub fn reply_of(cx: &Context, found: Vec<(Reply, Reply)>) -> Reply {
    match cx.speaks_resp3() {
        true => Reply::Map(found),
        false => found.into_iter().map(|pair| Reply::Array(<[_; 2]>::from(pair).into())).collect(),
    }
}
