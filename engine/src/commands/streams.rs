//! Streams. A stream keeps its timeout, and its key, even when its last entry goes.
//!
//! Only changes to the entries count for `WATCH` and tracking; changes to a group do not.

pub mod claims;
pub mod entries;
pub mod groups;
mod ids;
mod lag;
pub mod reads;
pub mod reports;
mod rewrite;
mod waits;

pub(crate) use rewrite::rewrite;

use super::scripts::check_subcommand;
use super::{Arg, Command};
use crate::context::{Access, Context};
use crate::errors::{Fallible, until_nul};
use crate::store::{Consumer, Group, Slot, Stream, StreamId};
use crate::{Behaviour, Bytes, Reply};

/// Each subcommand with its arity.
const XGROUP: &[(&str, i8)] =
    &[("CREATE", -5), ("SETID", -5), ("DESTROY", 4), ("CREATECONSUMER", 5), ("DELCONSUMER", 5)];
const XINFO: &[(&str, i8)] = &[("STREAM", -3), ("GROUPS", 3), ("CONSUMERS", 4)];

impl Context<'_> {
    /// The checks that a server makes of `XGROUP` or `XINFO` before it runs or queues it.
    pub(crate) fn admit_subcommand(&mut self, name: &str, args: &[Bytes]) -> Fallible<()> {
        if args[1].is("HELP") {
            return Err(self.unmodelled(format!("{name} HELP")));
        } else if name == "XGROUP" && self.node.has_memory_limit() {
            return Err(self.unmodelled("XGROUP under a memory limit"));
        }
        let checked = check_subcommand(name, if name == "XGROUP" { XGROUP } else { XINFO }, args);
        if checked.is_err() && (self.script.is_some() || self.has(Behaviour::BareCommandNames)) {
            return Err(malformed(self, name));
        }
        checked
    }
}

/// Whether the call takes an entry's id from the clock, or goes by how long something has been idle.
pub fn reads_stream_clock(args: &[Bytes]) -> bool {
    let Some(command) = super::find(&args[0]) else { return false };
    let is_timed = |row: &Command| row.name == command.name;
    let mut words = command.roles(args).into_iter().zip(args);
    claims::COMMANDS.iter().chain(reports::COMMANDS).any(is_timed)
        || words.any(|(role, word)| role == Some(Arg::NewId) && word.is("*"))
}

fn malformed(cx: &mut Context, name: &str) -> Reply {
    cx.unmodelled(format!("the error for a malformed {name}"))
}

impl From<StreamId> for Reply {
    fn from(id: StreamId) -> Self {
        Self::bulk(id)
    }
}

fn entry_reply((id, words): (StreamId, &[Bytes])) -> Reply {
    Reply::Array(vec![id.into(), words.iter().collect()])
}

/// An error whose text has two of a client's words between three pieces.
fn no_group(pieces: [&str; 3], first: &Bytes, second: &Bytes) -> Reply {
    let [start, middle, end] = pieces.map(str::as_bytes);
    let text = [b"NOGROUP ", start, until_nul(first), middle, until_nul(second), end].concat();
    let on_one_line = |byte| if matches!(byte, b'\r' | b'\n') { b' ' } else { byte };
    Reply::error(Vec::from_iter(text.into_iter().map(on_one_line)))
}

fn no_key_or_group(key: &Bytes, group: &Bytes, end: &str) -> Reply {
    no_group(["No such key '", "' or consumer group '", end], key, group)
}

fn no_group_in_key(key: &Bytes, group: &Bytes) -> Reply {
    no_group(["No such consumer group '", "' for key name '", "'"], group, key)
}

/// A group that exists, by its stream's place and key and its own name.
#[derive(Clone, Copy)]
struct GroupAt<'a> {
    slot: Slot,
    key: &'a Bytes,
    name: &'a Bytes,
}

impl<'a> GroupAt<'a> {
    /// Commands that change a group look its key up as a read does.
    fn find(cx: &mut Context, key: &'a Bytes, name: &'a Bytes) -> Fallible<Option<Self>> {
        let found = cx.find(key, Access::Read);
        Self::within(cx, found, key, name)
    }

    fn within(
        cx: &mut Context,
        found: Option<Slot>,
        key: &'a Bytes,
        name: &'a Bytes,
    ) -> Fallible<Option<Self>> {
        let Some(slot) = found else { return Ok(None) };
        Ok(cx.at::<Stream>(slot)?.groups.contains_key(name).then_some(Self { slot, key, name }))
    }

    fn stream<'c>(self, cx: &'c mut Context) -> &'c mut Stream {
        cx.at(self.slot).expect("the key holds a stream")
    }

    fn get<'c>(self, cx: &'c mut Context) -> &'c mut Group {
        self.stream(cx).groups.get_mut(self.name).expect("the group was found")
    }

    /// Adds a consumer if it is missing, and says whether it was.
    fn add_consumer(self, cx: &mut Context, name: &Bytes) -> bool {
        let consumer = Consumer { seen: cx.now, active: None, pending: Default::default() };
        let consumers = &mut self.get(cx).consumers;
        !consumers.contains_key(name) && consumers.insert(name.clone(), consumer).is_none()
    }

    /// Notes that a consumer has asked for entries, and says whether that created it.
    fn see_consumer(self, cx: &mut Context, name: &Bytes) -> bool {
        let (is_new, now) = (self.add_consumer(cx, name), cx.now);
        self.get(cx).consumers.entry(name.clone()).and_modify(|consumer| consumer.seen = now);
        if is_new && !cx.meets(Behaviour::ConsumersAppearSilently) {
            cx.notify("xgroup-createconsumer", self.key);
        }
        is_new
    }

    /// Propagates who holds a pending entry. `word` is its id as the client spelt it.
    fn propagate_claim(self, cx: &mut Context, id: StreamId, word: Bytes, last_id: StreamId) {
        let pending = self.get(cx).pending[&id].clone();
        cx.propagate_as([
            "XCLAIM".into(),
            self.key.clone(),
            self.name.clone(),
            pending.consumer,
            "0".into(),
            word,
            "TIME".into(),
            pending.delivered.0.into(),
            "RETRYCOUNT".into(),
            pending.deliveries.into(),
            "FORCE".into(),
            "JUSTID".into(),
            "LASTID".into(),
            last_id.into(),
        ]);
    }

    /// Propagates how far the group has read.
    fn propagate_position(self, cx: &mut Context) {
        let &mut Group { last_id, read, .. } = self.get(cx);
        let words =
            ["XGROUP".into(), "SETID".into(), self.key.clone(), self.name.clone(), last_id.into()];
        let count = cx
            .meets(Behaviour::StreamsCountEntries)
            .then(|| ["ENTRIESREAD".into(), read.unwrap_or(-1).into()]);
        cx.propagate_as(words.into_iter().chain(count.into_iter().flatten()));
    }
}
