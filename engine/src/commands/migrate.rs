//! `MIGRATE`, to a [`Peer`] that the caller supplies. It sends each key as a `RESTORE` with the time
//! that the key has left, so the target dates the deadline by its own clock.

use super::Arg::{self, Count, Int, Key, Optional, Options, Repeat, Token, Value};
use super::{Command, Flags, write};
use crate::context::{Access, Context, Origin};
use crate::errors::{self, Fallible, err};
use crate::numbers::int;
use crate::{Bytes, ClientId, Effects, Node, Reply, UnixMs};

const SYNTAX: &[Arg] = &[
    Value,
    Int,
    Key,
    Arg::Db,
    Count,
    Options(&[Token("COPY"), Token("REPLACE")]),
    Optional(&[Token("KEYS"), Repeat(&[Key])]),
];

pub const COMMANDS: &[Command] = &[write("MIGRATE", -6, SYNTAX, migrate)
    .since(2, 6)
    .with(Flags::REACHES_OUTSIDE.union(Flags::ADMIN).union(Flags::FREES))];

/// The node at the address that a `MIGRATE` names, with its clock and a connection to it.
pub struct Peer<'a> {
    pub node: &'a mut Node,
    pub now: UnixMs,
    pub client: ClientId,
    pub effects: &'a mut Effects,
}

impl Peer<'_> {
    fn context(&mut self) -> Context<'_> {
        Context::new(self.node, self.now, self.client, Origin::Client, self.effects)
    }

    /// The text of the error, if that is the reply.
    fn send(&mut self, args: &[Bytes]) -> Option<Bytes> {
        match self.context().serve_in_pipeline(args) {
            Reply::Error(text) => Some(text),
            _ => None,
        }
    }
}

impl Node {
    /// Like [`execute`](Self::execute), for a `MIGRATE` whose address is that of `peer`.
    pub fn execute_with<'a>(
        &'a mut self,
        peer: Peer<'a>,
        now: UnixMs,
        client: ClientId,
        args: &[Bytes],
        effects: &'a mut Effects,
    ) -> Reply {
        let mut cx = Context::new(self, now, client, Origin::Client, effects);
        if cx.node.has_memory_limit() || peer.node.has_memory_limit() {
            return cx.unmodelled("MIGRATE under `maxmemory`");
        }
        cx.peer = Some(Box::new(peer));
        cx.serve(args)
    }
}

fn migrate(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let Some(mut peer) = cx.peer.take() else {
        return Err(cx.unmodelled("MIGRATE to an address or in a transaction"));
    };
    let (mut copy, mut replace, mut keys) = (false, false, &args[3..4]);
    for (place, word) in args.iter().enumerate().skip(6) {
        if word.is("COPY") {
            copy = true;
        } else if word.is("REPLACE") {
            replace = true;
        } else if word.is("AUTH") || word.is("AUTH2") {
            return Err(cx.unmodelled("MIGRATE AUTH"));
        } else if !word.is("KEYS") {
            return Err(errors::syntax());
        } else if args[3].is_empty() {
            keys = &args[place + 1..];
            break;
        } else {
            return Err(err(
                "When using MIGRATE KEYS option, the key argument must be set to the empty string",
            ));
        }
    }
    int(&args[5])?;
    int(&args[4])?;
    let found: Vec<_> =
        keys.iter().filter_map(|key| Some((key, cx.find(key, Access::Read)?))).collect();
    if found.is_empty() {
        return Ok(Reply::Status("NOKEY".into()));
    }
    if peer.send(&["SELECT".into(), args[4].clone()]).is_some() {
        // The keys then go to whichever database the server's cached connection last selected.
        return Err(cx.unmodelled("MIGRATE to a database that does not exist"));
    }

    let (mut refusal, mut moved) = (None, Vec::new());
    for (key, slot) in found {
        let left = match cx.known_deadline(slot) {
            None => 0,
            // A deadline before 1970 reads as alive, and yet the key is not sent.
            Some(deadline) if deadline < cx.now => continue,
            // A timeout of 0 would mean none, so a key in its last millisecond gets one more.
            Some(deadline) => (deadline - cx.now).as_millis().max(1),
        };
        let value = cx.payload_at(slot)?;
        let mut restore = vec!["RESTORE".into(), key.clone(), left.into(), value];
        restore.extend(replace.then(|| "REPLACE".into()));
        match peer.send(&restore) {
            Some(error) => _ = refusal.get_or_insert(error),
            None => moved.extend((!copy).then(|| key.clone())),
        }
    }
    peer.context().finish_tracking();
    for key in &moved {
        if let Some(slot) = cx.keys().find(key) {
            cx.keys_mut().remove(slot);
        }
        cx.wrote(key, "del");
    }
    if !moved.is_empty() {
        cx.propagate_as(["DEL".into()].into_iter().chain(moved));
    }
    match refusal {
        Some(text) => Err(errors::err_with("Target instance replied with error: ", &text, "")),
        None => Ok(Reply::ok()),
    }
}
