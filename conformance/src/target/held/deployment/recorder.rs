//! Recording a server's keyspace events and what it propagates.
//!
//! One connection subscribes to the events, and another poses as a replica. A
//! [marker](crate::target::events) shows up on both, so neither needs reading until later.

use std::{io, mem};

use ttlsim_engine::{Db, Propagated, Release, Reply};
use ttlsim_sim::run::target::Observation;
use ttlsim_sim::scenario::action::NodeId;

use super::following::MARKER_KEY;
use crate::resp::{self, Connection};
use crate::target::Result;
use crate::target::events::{
    EVENT_CLASSES, MARKER_CHANNEL, Subscription, refusal, unexpected, words,
};
use crate::target::held::Server;
use crate::target::process::Socket;

/// Tests that `PUBLISH` is allowed, on a channel that nothing reads.
const TRIAL_MESSAGE: [&str; 3] = ["PUBLISH", "__ttlsim_trial__", ""];

#[derive(Default)]
pub struct Recorder {
    events: Option<Subscription>,
    hears_keyspace: bool,
    stream: Option<Connection<Socket>>,
    /// The database that the stream has selected.
    db: Db,
    /// Whether deletions arrive from a primary at any moment. Their events are then left out.
    pub receives_deletions: bool,
    /// A replica relays its primary's markers, so a marker carries the `name` of its node.
    node: NodeId,
    name: String,
    /// For each marker that is still to be read, the observation that it closes. With `None`, what
    /// came before it is not the scenario's doing.
    marks: Vec<Option<usize>>,
}

impl Recorder {
    pub fn new(node: NodeId) -> Self {
        let name = if node == NodeId::PRIMARY { String::new() } else { node.to_string() };
        Self { node, name, ..Self::default() }
    }

    pub fn subscribe(&mut self, server: &mut Server) -> Result<()> {
        server.require(&["CONFIG", "SET", EVENT_CLASSES, "EA"])?;
        server.require(&TRIAL_MESSAGE)?;
        self.events = Some(Subscription::open(&mut server.process, "__keyevent@*__:*")?);
        Ok(())
    }

    /// Sets whether the `__keyspace@` channels are recorded too. No marker may be waiting to be read.
    pub fn hear_keyspace(&mut self, server: &mut Server, hears: bool) -> Result<()> {
        let is_change = mem::replace(&mut self.hears_keyspace, hears) != hears;
        let Some(events) = self.events.as_mut().filter(|_| is_change) else { return Ok(()) };
        events.hear_keyspace(hears).map_err(|error| server.failure(&error))
    }

    /// Whether a write raises an event. A server may accept the setting and do nothing about it.
    pub fn hears_a_write(&mut self, server: &mut Server) -> Result<bool> {
        let mut seen = [Observation::default()];
        server.pipeline([&["SET", "k", "1"][..], &["DEL", "k"]])?;
        self.mark(server, Some(0))?;
        if self.collect(&mut seen).is_err() {
            return server.wake().map(|()| false);
        }
        Ok(!seen[0].events.is_empty())
    }

    /// Starts to follow the replication stream. No marker may be waiting to be read.
    pub fn tap(&mut self, server: &mut Server) -> Result<()> {
        send_snapshots_at_once(server)?;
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
        server.tick_until("did not start its replication stream", is_online)?;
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
        // A server that gives its stream is Redis inside, and needs no nudge.
        if let (Some(events), None, false) = (&mut self.events, &self.stream, self.marks.is_empty())
        {
            events.nudge()?;
        }
        for mark in mem::take(&mut self.marks) {
            let mut unwanted = Observation::default();
            let observation = mark.map_or(&mut unwanted, |index| &mut seen[index]);
            if let Some(events) = &mut self.events {
                events.read_to_marker(&self.name, |event| {
                    let is_received =
                        self.receives_deletions && (event.name.is("del") || event.name.is("hdel"));
                    if !is_received && !event.key.is(MARKER_KEY) {
                        observation.events.push((self.node, event));
                    }
                })?;
            }
            while let Some(command) = self.next_command()? {
                observation.propagated.push((self.node, command));
            }
        }
        Ok(())
    }

    /// Adds the events so far to the observation, without a marker. None may be waiting to be read.
    pub fn collect_events(&mut self, seen: &mut Observation) -> io::Result<()> {
        let Some(events) = &mut self.events else { return Ok(()) };
        events.read_to_present(|event| seen.events.push((self.node, event)))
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
                (b"SELECT", [db]) => self.db = Db::parse(db).ok_or_else(|| unexpected(db))?,
                (b"MULTI" | b"EXEC", _) => return Ok(Some(Propagated { db: Db(0), args })),
                _ => return Ok(Some(Propagated { db: self.db, args })),
            }
        }
    }
}

/// On a held clock, a delay before a replica's snapshot would never end.
pub fn send_snapshots_at_once(server: &mut Server) -> Result<()> {
    server.require(&["CONFIG", "SET", "repl-diskless-sync-delay", "0"]).map(drop)
}

fn is_online(server: &mut Server) -> Result<bool> {
    let replication = server.call(["INFO", "replication"])?;
    let replication = resp::lossy_text(&replication);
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
