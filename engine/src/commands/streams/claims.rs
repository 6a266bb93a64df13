//! `XCLAIM` and `XAUTOCLAIM`, which hand over the pending entries that have been idle long enough.

use super::{GroupAt, entry_reply, ids, no_key_or_group};
use crate::commands::Arg::{
    self, Consumer, Count, Group, Id, IdBound, Idle, Key, Options, Repeat, Seq, Token, UnixMillis,
};
use crate::commands::{Command, Flags, write};
use crate::context::{Access, Context};
use crate::errors::{self, Fallible, err, err_with};
use crate::numbers::parse_int;
use crate::store::{Pending, StreamId};
use crate::{Behaviour, Bytes, Reply, UnixMs};

const OPTIONS: Arg = Options(&[
    Seq(&[Token("IDLE"), Idle]),
    Seq(&[Token("TIME"), UnixMillis]),
    Seq(&[Token("RETRYCOUNT"), Count]),
    Seq(&[Token("LASTID"), Id]),
    Token("FORCE"),
    Token("JUSTID"),
]);
const XCLAIM: &[Arg] = &[Key, Group, Consumer, Idle, Repeat(&[Id]), OPTIONS];
const XAUTOCLAIM: &[Arg] = &[
    Key,
    Group,
    Consumer,
    Idle,
    IdBound,
    Options(&[Seq(&[Token("COUNT"), Count]), Token("JUSTID")]),
];

pub const COMMANDS: &[Command] = &[
    write("XCLAIM", -6, XCLAIM, xclaim).since(5, 0).with(Flags::OTHER_CLOCK),
    write("XAUTOCLAIM", -6, XAUTOCLAIM, xautoclaim).since(6, 2).with(Flags::OTHER_CLOCK),
];

/// `XAUTOCLAIM` looks at this many pending entries for each one that it may claim.
const ATTEMPTS_PER_CLAIM: usize = 10;

/// A server allocates room for as many ids as `COUNT` says, which may fail above this.
const SURE_COUNT: i64 = 1 << 24;

struct Claim<'a> {
    at: GroupAt<'a>,
    consumer: &'a Bytes,
    min_idle_ms: i64,
    delivered: UnixMs,
    deliveries: Option<i64>,
    force: bool,
    just_id: bool,
}

enum Claimed {
    No,
    /// The entry has left the stream, so it is pending no more.
    Dropped,
    Yes(Reply),
}

impl<'a> Claim<'a> {
    fn new(cx: &Context, at: GroupAt<'a>, consumer: &'a Bytes, min_idle_ms: i64) -> Self {
        let delivered = cx.now;
        Self {
            at,
            consumer,
            min_idle_ms,
            delivered,
            deliveries: None,
            force: false,
            just_id: false,
        }
    }

    fn begin(&self, cx: &mut Context) {
        if cx.meets(Behaviour::IdleConsumersAreSeen) {
            self.at.see_consumer(cx, self.consumer);
        }
    }

    /// Tries one entry. `word` is its id as it is to be propagated.
    fn take(&self, cx: &mut Context, id: StreamId, word: Bytes) -> Claimed {
        let (at, now) = (self.at, cx.now);
        let exists = at.stream(cx).get(id).is_some();
        let last_id = at.get(cx).last_id;
        let before = match at.get(cx).pending.get(&id).map(|it| (it.delivered, it.deliveries)) {
            None if self.force && exists => 1,
            None => return Claimed::No,
            Some(_) if !exists && !cx.meets(Behaviour::ClaimsKeepDeletedEntries) => {
                at.propagate_claim(cx, id, word, last_id);
                at.get(cx).release(id);
                return Claimed::Dropped;
            }
            Some((since, _)) if self.min_idle_ms > 0 && now.0 - since.0 < self.min_idle_ms => {
                return Claimed::No;
            }
            Some((_, deliveries)) => deliveries,
        };
        at.see_consumer(cx, self.consumer);
        let deliveries = self.deliveries.unwrap_or(before.wrapping_add((!self.just_id).into()));
        let (consumer, delivered) = (self.consumer.clone(), self.delivered);
        at.get(cx).assign(id, Pending { consumer, delivered, deliveries }, now);
        at.propagate_claim(cx, id, word, last_id);
        Claimed::Yes(match self.just_id {
            true => id.into(),
            false => at.stream(cx).get(id).map(|words| entry_reply((id, words))).into(),
        })
    }
}

fn number(cx: &Context, word: &Bytes, what: &str) -> Fallible<i64> {
    parse_int(word).ok_or_else(|| err(&format!("Invalid {what} argument for {}", cx.name())))
}

fn xclaim(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let at = GroupAt::find(cx, &args[1], &args[2])?;
    let at = at.ok_or_else(|| no_key_or_group(&args[1], &args[2], "'"))?;
    let mut claim = Claim::new(cx, at, &args[3], number(cx, &args[4], "min-idle-time")?);
    let named: Vec<_> =
        args[5..].iter().map_while(|word| Some((ids::id(word).ok()?, word))).collect();
    let (mut time, mut last_id) = (cx.now.0, StreamId::MIN);
    let mut options = args[5 + named.len()..].iter();
    while let Some(word) = options.next() {
        let unknown = || err_with("Unrecognized XCLAIM option '", word, "'");
        let mut operand = || options.next().ok_or_else(unknown);
        match &word.to_ascii_uppercase()[..] {
            b"FORCE" => claim.force = true,
            b"JUSTID" => claim.just_id = true,
            b"IDLE" => time = cx.now.0.wrapping_sub(number(cx, operand()?, "IDLE option")?),
            b"TIME" => time = number(cx, operand()?, "TIME option")?,
            b"RETRYCOUNT" => {
                let count = number(cx, operand()?, "RETRYCOUNT option")?;
                claim.deliveries = (count >= 0).then_some(count);
            }
            b"LASTID" => last_id = ids::id(operand()?)?,
            _ => return Err(unknown()),
        }
    }
    if (0..cx.now.0).contains(&time) {
        claim.delivered = UnixMs(time);
    }
    let group = at.get(cx);
    let mut owes_position = last_id > group.last_id;
    group.last_id = group.last_id.max(last_id);
    claim.begin(cx);
    let mut replies = Vec::new();
    for (id, word) in named {
        let claimed = claim.take(cx, id, word.clone());
        owes_position &= matches!(claimed, Claimed::No);
        if let Claimed::Yes(reply) = claimed {
            cx.copy_out(reply.size())?;
            replies.push(reply);
        }
    }
    if owes_position {
        at.propagate_position(cx);
    }
    Ok(Reply::Array(replies))
}

fn xautoclaim(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let found = cx.find(&args[1], Access::Read);
    let (min_idle_ms, start) = (number(cx, &args[4], "min-idle-time")?, ids::start(&args[5])?);
    let (mut left, mut just_id, mut options) = (100, false, args[6..].iter());
    while let Some(word) = options.next() {
        if word.is("JUSTID") {
            just_id = true;
            continue;
        }
        left = match parse_int(
            options.next().filter(|_| word.is("COUNT")).ok_or_else(errors::syntax)?,
        ) {
            Some(SURE_COUNT..) => return Err(cx.unmodelled("XAUTOCLAIM with a huge COUNT")),
            Some(count @ 1..) => count as usize,
            _ => return Err(err("COUNT must be > 0")),
        };
    }
    let at = GroupAt::within(cx, found, &args[1], &args[2])?;
    let at = at.ok_or_else(|| no_key_or_group(&args[1], &args[2], "'"))?;
    let claim = Claim { just_id, ..Claim::new(cx, at, &args[3], min_idle_ms) };
    claim.begin(cx);
    let first_from = |cx: &mut Context, id| at.get(cx).pending.range(id..).next().map(|it| *it.0);
    let (mut next, mut claimed, mut dropped) = (first_from(cx, start), Vec::new(), Vec::new());
    let count = left;
    for _ in 0..count * ATTEMPTS_PER_CLAIM {
        let Some(id) = next.filter(|_| left > 0) else { break };
        match claim.take(cx, id, id.into()) {
            Claimed::No => {}
            Claimed::Dropped => {
                dropped.push(id.into());
                if dropped.len() > count {
                    cx.survive(Behaviour::DroppedClaimsOverflow)?;
                }
                left -= usize::from(!cx.meets(Behaviour::DroppedClaimsAreFree));
            }
            Claimed::Yes(reply) => {
                claimed.push(reply);
                left -= 1;
            }
        }
        next = id.next().and_then(|id| first_from(cx, id));
    }
    let mut parts = vec![next.unwrap_or_default().into(), Reply::Array(claimed)];
    parts.extend((!cx.meets(Behaviour::ClaimsKeepDeletedEntries)).then_some(Reply::Array(dropped)));
    Ok(Reply::Array(parts))
}
