//! Keyspace events on a disposable server, attributed to steps by a marker published after each.

use std::io;

use ttlsim_engine::{Bytes, Db, Event, Reply};

use super::dial::{Dialler, Link};
use super::probe::ask;
use crate::resp;

const KEYSPACE: &str = "__keyspace@";

/// Hears the events of the keys under one prefix.
pub struct Listener {
    link: Link,
    prefix: String,
    /// The channel that markers are published on.
    pub markers: String,
}

impl Listener {
    pub fn new(dialler: &Dialler, prefix: &str, markers: String) -> io::Result<Self> {
        let mut link = dialler.dial()?;
        for pattern in [format!("{KEYSPACE}*__:{prefix}*"), markers.clone()] {
            if let Reply::Error(why) = link.call(["PSUBSCRIBE", &pattern])? {
                return Err(io::Error::other(dialler.scrub(&why)));
            }
        }
        Ok(Self { link, prefix: prefix.to_owned(), markers })
    }

    /// The events up to the next marker.
    pub fn next_step(&mut self) -> io::Result<Vec<Event>> {
        let mut events = Vec::new();
        loop {
            let message = self.link.receive()?;
            let texts: Vec<_> = resp::items(&message).iter().filter_map(resp::text).collect();
            match texts[..] {
                [_, _, channel, _] if channel == self.markers.as_bytes() => return Ok(events),
                [_, _, channel, name] => events.extend(self.event(channel, name)),
                _ => {}
            }
        }
    }

    fn event(&self, channel: &[u8], name: &[u8]) -> Option<Event> {
        let rest = channel.strip_prefix(KEYSPACE.as_bytes())?;
        let (db, key) = rest.split_at(rest.iter().position(|&byte| byte == b'_')?);
        let key = key.strip_prefix(b"__:")?.strip_prefix(self.prefix.as_bytes())?;
        // Under a prefix there is one database, which the scenario knows as 0.
        let db = if self.prefix.is_empty() { str::from_utf8(db).ok()?.parse().ok()? } else { 0 };
        Some(Event { name: name.into(), key: Bytes::from(key), db: Db(db) })
    }
}

/// Switches events on, and proves that they come. If they do not, says why.
pub fn enable(dialler: &Dialler, link: &mut Link, prefix: &str) -> io::Result<Option<String>> {
    if ask(dialler, link, &["CONFIG", "SET", "notify-keyspace-events", "KA"])? != Reply::ok() {
        return Ok(Some("the server does not let `notify-keyspace-events` be set".into()));
    }
    let heard = Listener::new(dialler, prefix, prefix.to_owned()).and_then(|mut listener| {
        link.pipeline([vec!["SET", prefix, "1"], vec!["DEL", prefix]])?;
        match link.call(["PUBLISH", prefix, ""])? {
            Reply::Error(_) => Ok(Vec::new()),
            _ => listener.next_step(),
        }
    });
    Ok((heard.unwrap_or_default().is_empty()).then(|| "the server publishes none".into()))
}
