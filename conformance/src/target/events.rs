//! Reading keyspace events.
//!
//! A marker is a `PUBLISH` sent after a step. It reaches a subscriber in order with the events, so
//! whatever arrives before the marker was raised by that step.

use std::io::{self, ErrorKind};
use std::mem;

use ttlsim_engine::{Bytes, Db, Event, Reply};

use super::process::{Process, Socket};
use super::{Result, TargetError};
use crate::resp::{self, Connection};

/// The channel of the markers that a [`Subscription`] reads.
pub const MARKER_CHANNEL: &str = "__ttlsim__";

pub const EVENT_CLASSES: &str = "notify-keyspace-events";

/// A connection that receives events and markers.
pub struct Subscription(Connection<Socket>);

impl Subscription {
    /// Subscribes to the event channels that match `pattern`.
    pub(crate) fn open(process: &mut Process, pattern: &str) -> Result<Self> {
        let mut connection = process.connect()?;
        for request in [["PSUBSCRIBE", pattern], ["SUBSCRIBE", MARKER_CHANNEL]] {
            let reply = connection.call(request).map_err(|error| process.failure(&error))?;
            if let Reply::Error(_) = reply {
                return Err(refusal(request[0], &reply));
            }
        }
        Ok(Self(connection))
    }

    /// Starts or stops listening to the `__keyspace@` channels too, and drops what is unread.
    pub fn hear_keyspace(&mut self, hears: bool) -> io::Result<()> {
        let verb = if hears { "psubscribe" } else { "punsubscribe" };
        self.0.queue([verb, "__keyspace@*__:*"]);
        loop {
            let reply = self.0.receive()?;
            if let Reply::Error(_) = reply {
                return Err(unexpected(&reply));
            } else if resp::items(&reply).first().and_then(resp::text) == Some(verb.as_bytes()) {
                return Ok(());
            }
        }
    }

    /// Sends a request that changes nothing. Some servers otherwise write to a subscriber only when
    /// a timer next polls its connection.
    pub fn nudge(&mut self) -> io::Result<()> {
        self.0.queue(["SUBSCRIBE", MARKER_CHANNEL]);
        self.0.flush()
    }

    /// Passes on each event that has been raised so far, where no marker can be sent.
    pub fn read_to_present(&mut self, each: impl FnMut(Event)) -> io::Result<()> {
        self.0.queue(["PING"]);
        self.read_to_marker(MARKER_CHANNEL, each)
    }

    /// Passes on each event up to the next marker whose message is `name`.
    pub fn read_to_marker(&mut self, name: &str, mut each: impl FnMut(Event)) -> io::Result<()> {
        loop {
            let reply = self.0.receive()?;
            // Both are answers to a nudge, which a server that is out of memory may refuse.
            if resp::items(&reply).first().and_then(resp::text) == Some(b"subscribe")
                || matches!(&reply, Reply::Error(text) if text.starts_with(b"OOM "))
            {
                continue;
            }
            match &mut words(reply)?[..] {
                [_, _, from] if **from == *name.as_bytes() => return Ok(()),
                [kind, _] if kind.is("pong") => return Ok(()),
                message if message.get(2).is_some_and(|it| it.starts_with(b"__keyspace@")) => {
                    parse(message).into_iter().for_each(|event| each(event.on_keyspace_channel()));
                }
                message => parse(message).into_iter().for_each(&mut each),
            }
        }
    }
}

/// The event in a `pmessage` on `__keyevent@DB__:NAME` or `__keyspace@DB__:KEY`.
pub(super) fn parse(message: &mut [Bytes]) -> Option<Event> {
    let [_, _, channel, payload] = message else { return None };
    let by_event = channel.strip_prefix(b"__keyevent@");
    let rest = by_event.or_else(|| channel.strip_prefix(b"__keyspace@"))?;
    let (db, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'_')?);
    let (suffix, payload) = (Bytes::from(rest.strip_prefix(b"__:")?), mem::take(payload));
    let (name, key) = if by_event.is_some() { (suffix, payload) } else { (payload, suffix) };
    Some(Event { name, key, db: Db::parse(db)? })
}

pub(super) fn refusal(command: &str, reply: &Reply) -> TargetError {
    TargetError::unsupported(format!("the server answers {command} with {reply}"))
}

pub(super) fn unexpected(what: &impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("{what} came among its events or propagation"))
}

/// The strings of an array that is not empty, as commands and messages are.
pub(super) fn words(reply: Reply) -> io::Result<Vec<Bytes>> {
    let word = |item| match item {
        Reply::Bulk(word) | Reply::Status(word) => Ok(word),
        other => Err(unexpected(&other)),
    };
    match reply {
        Reply::Array(items) if !items.is_empty() => items.into_iter().map(word).collect(),
        other => Err(unexpected(&other)),
    }
}
