//! Recording a server's keyspace events and what it propagates.
//!
//! One connection subscribes to the events, and another poses as a replica. A `PUBLISH` of ours, the
//! marker, shows up on both, in order with all else and without touching a key. What comes before a
//! marker belongs to the step that the marker followed, so neither needs reading until later.

use std::io::{self, ErrorKind};
use std::mem;

use ttlsim_engine::{Bytes, Db, Event, Propagated, Release, Reply};
use ttlsim_sim::run::target::{Observation, TargetError};
use ttlsim_sim::scenario::action::NodeId;

use crate::resp::{self, Connection};
use crate::target::Result;
use crate::target::held::Server;
use crate::target::process::Socket;
use crate::target::process::timeout::{SILENCE, Timeout};

const EVENT_CHANNELS: &str = "__keyevent@*__:*";
const MARKER_CHANNEL: &str = "__ttlsim__";

/// Shows that markers can be sent, without being one.
const TRIAL_MESSAGE: [&str; 3] = ["PUBLISH", "__ttlsim_trial__", ""];

#[derive(Default)]
pub struct Recorder {
    events: Option<Connection<Socket>>,
    stream: Option<Connection<Socket>>,
    /// The database that the stream has selected.
    db: Db,
    /// A replica relays its primary's markers, so each node's say whose they are.
    node: NodeId,
    name: String,
    /// For each marker that is still to be read, the observation that it closes. With `None`, what
    /// came before it is not the scenario's doing.
    marks: Vec<Option<usize>>,
}

impl Recorder {
    pub fn new(node: NodeId) -> Self {
        Self {
            node,
            name: if node == NodeId::PRIMARY { String::new() } else { node.to_string() },
            ..Self::default()
        }
    }

    pub fn subscribe(&mut self, server: &mut Server) -> Result<()> {
        server.require(&["CONFIG", "SET", "notify-keyspace-events", "EA"])?;
        server.require(&TRIAL_MESSAGE)?;
        let mut events = server.connect()?;
        for request in [["PSUBSCRIBE", EVENT_CHANNELS], ["SUBSCRIBE", MARKER_CHANNEL]] {
            let reply = events.call(request).map_err(|error| server.failure(&error))?;
            if let Reply::Error(_) = reply {
                return Err(refusal(request[0], &reply));
            }
        }
        self.events = Some(events);
        Ok(())
    }

    /// Starts to follow the replication stream. No marker may be waiting to be read.
    pub fn tap(&mut self, server: &mut Server) -> Result<()> {
        // On a held clock, a delay before the snapshot would never end.
        server.require(&["CONFIG", "SET", "repl-diskless-sync-delay", "0"])?;
        server.require(&TRIAL_MESSAGE)?;
        let mut stream = server.connect()?;
        match skip_snapshot(&mut stream, server.release()) {
            Ok(None) => {}
            Ok(Some(reply)) => return Err(refusal("SYNC", &reply)),
            Err(error) => return Err(server.failure(&error)),
        }
        server.await_saves()?;
        // After a snapshot that skipped the disk, the stream starts at the first acknowledgement.
        stream.queue(["REPLCONF", "ACK", "0"]);
        stream.flush().map_err(|error| server.failure(&error))?;
        let mut timeout = Timeout::new(SILENCE);
        while !is_online(server)? {
            if !timeout.pause() {
                return Err(server.process.hung("did not start its replication stream"));
            }
            server.tick()?;
        }
        self.stream = Some(stream);
        Ok(())
    }

    pub fn is_tapped(&self) -> bool {
        self.stream.is_some()
    }

    pub fn untap(&mut self) {
        self.stream = None;
    }

    pub fn is_blind(&self) -> bool {
        self.events.is_none() && self.stream.is_none()
    }

    pub fn marker(&self) -> [&str; 3] {
        ["PUBLISH", MARKER_CHANNEL, &self.name]
    }

    /// Notes that a marker has been sent, and which observation it closes.
    pub fn expect(&mut self, observation: Option<usize>) {
        self.marks.push(observation);
    }

    /// Sends a marker on our own connection.
    pub fn mark(&mut self, server: &mut Server, observation: Option<usize>) -> Result<()> {
        if !self.is_blind() {
            server.require(&self.marker())?;
            self.expect(observation);
        }
        Ok(())
    }

    pub fn backlog(&self) -> usize {
        self.marks.len()
    }

    /// Reads up to the last marker, and adds what it finds to the observations.
    pub fn collect(&mut self, seen: &mut [Observation]) -> io::Result<()> {
        for mark in mem::take(&mut self.marks) {
            let mut unwanted = Observation::default();
            let observation = mark.map_or(&mut unwanted, |index| &mut seen[index]);
            while let Some(event) = self.next_event()? {
                observation.events.push((self.node, event));
            }
            while let Some(command) = self.next_command()? {
                observation.propagated.push((self.node, command));
            }
        }
        Ok(())
    }

    /// `None` at a marker.
    fn next_event(&mut self) -> io::Result<Option<Event>> {
        let Some(events) = &mut self.events else { return Ok(None) };
        loop {
            match &mut words(events.receive()?)?[..] {
                [_, _, from] if **from == *self.name.as_bytes() => return Ok(None),
                [_, _, channel, key] => {
                    if let Some((db, name)) = event_channel(channel) {
                        return Ok(Some(Event { name, key: mem::take(key), db }));
                    }
                }
                _ => {}
            }
        }
    }

    /// `None` at a marker.
    fn next_command(&mut self) -> io::Result<Option<Propagated>> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        loop {
            let mut args = words(stream.receive()?)?;
            if args[0].iter().any(u8::is_ascii_lowercase) {
                args[0] = args[0].to_ascii_uppercase().into();
            }
            match (&*args[0], &args[1..]) {
                (b"PUBLISH", [channel, _]) if channel.is(MARKER_CHANNEL) => return Ok(None),
                (b"PING" | b"REPLCONF", _) => {}
                (b"SELECT", [db]) => self.db = number(db).ok_or_else(|| unexpected(db))?,
                (b"MULTI" | b"EXEC", _) => return Ok(Some(Propagated { db: Db(0), args })),
                _ => return Ok(Some(Propagated { db: self.db, args })),
            }
        }
    }
}

fn refusal(command: &str, reply: &Reply) -> TargetError {
    TargetError::unsupported(format!("the server answers {command} with {reply}"))
}

fn unexpected(what: &impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("{what} came among its events or propagation"))
}

/// The strings of an array that is not empty, as commands and messages are.
fn words(reply: Reply) -> io::Result<Vec<Bytes>> {
    let word = |item| match item {
        Reply::Bulk(word) | Reply::Status(word) => Ok(word),
        other => Err(unexpected(&other)),
    };
    match reply {
        Reply::Array(items) if !items.is_empty() => items.into_iter().map(word).collect(),
        other => Err(unexpected(&other)),
    }
}

fn number(digits: &[u8]) -> Option<Db> {
    str::from_utf8(digits).ok()?.parse().ok().map(Db)
}

/// From `__keyevent@DB__:NAME`.
fn event_channel(channel: &[u8]) -> Option<(Db, Bytes)> {
    let rest = channel.strip_prefix(b"__keyevent@")?;
    let (db, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'_')?);
    Some((number(db)?, rest.strip_prefix(b"__:")?.into()))
}

fn is_online(server: &mut Server) -> Result<bool> {
    let replication = server.call(["INFO", "replication"])?;
    let replication = String::from_utf8_lossy(resp::text(&replication).unwrap_or_default());
    Ok(!replication.contains("state=wait_bgsave") && !replication.contains("state=send_bulk"))
}

/// Asks for the stream and reads past the snapshot that opens it, or gives the server's refusal.
fn skip_snapshot(stream: &mut Connection<Socket>, release: Release) -> io::Result<Option<Reply>> {
    // Otherwise the snapshot goes by way of the RDB file, and replaces what the scenario saved.
    stream.call(["REPLCONF", "capa", "eof"])?;
    // Valkey writes an old format for a replica of unknown age, and fails on what that cannot hold.
    let Release { major, minor, patch, .. } = release;
    stream.call(["REPLCONF", "version", &format!("{major}.{minor}.{patch}")])?;
    stream.queue(["SYNC"]);
    let header = stream.receive_raw(|unread| {
        // Bare line feeds keep the link alive while the snapshot is being made.
        let end = unread.windows(2).position(|pair| pair == b"\r\n")?;
        Some((unread[..end].trim_ascii_start().to_vec(), end + 2))
    })?;
    let Some(end_mark) = header.strip_prefix(b"$EOF:") else {
        return Ok(Some(Reply::error(header.strip_prefix(b"-").unwrap_or(&header))));
    };
    // Nothing follows the snapshot until we acknowledge it.
    stream.receive_raw(|unread| unread.ends_with(end_mark).then_some((None, unread.len())))
}
