//! Keyspace events on a disposable server.
//!
//! One subscriber receives all events, and a thread sorts them by key prefix. Each scenario
//! publishes its own [markers](crate::target::events), disguised as events under its prefix.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use ttlsim_engine::{Bytes, Db, Event, Reply};

use super::dial::{Dialler, Link};
use super::{locked, prefix};
use crate::target::events;

const KEYSPACE: &str = "__keyspace@";

/// How long a marker may take to come after the server has said that it is published.
const DELIVERY: Duration = Duration::from_secs(10);

type Mailboxes = Mutex<HashMap<Bytes, Sender<Event>>>;

pub struct Subscriber(Arc<Mailboxes>);

/// The events of the keys under one prefix.
pub struct Listener<'a> {
    subscriber: &'a Subscriber,
    prefix: Bytes,
    /// The message of this listener's markers, which is unique.
    name: Bytes,
    inbox: Receiver<Event>,
}

impl Subscriber {
    /// Switches events on, and proves that they come. If they do not, says why. Every prefix that is
    /// listened to is empty, or is `run` and then anything up to a colon.
    pub fn start(dialler: &Dialler, run: &str) -> io::Result<Result<Self, String>> {
        let (mut link, mut stream) = (dialler.dial()?, dialler.dial()?);
        let enabled = dialler.ask(&mut link, &["CONFIG", "SET", "notify-keyspace-events", "KA"])?;
        let subscribed = dialler.ask(&mut stream, &["PSUBSCRIBE", &format!("{KEYSPACE}*")])?;
        if enabled != Reply::ok() || matches!(subscribed, Reply::Error(_)) {
            return Ok(Err("the server does not let them be switched on".into()));
        }
        let subscriber = Self(Arc::default());
        let (mailboxes, prefix) = (Arc::downgrade(&subscriber.0), Bytes::from(run));
        std::thread::spawn(move || deliver(stream, &mailboxes, &prefix));

        let key = format!("{run}trial:");
        let listener = subscriber.listen(&key, &key);
        link.pipeline([vec!["SET", &key, "1"], vec!["DEL", &key]])?;
        let is_marked = !matches!(link.call(listener.marker())?, Reply::Error(_));
        let heard = is_marked && listener.next_step().is_ok_and(|events| !events.is_empty());
        drop(listener);
        Ok(if heard { Ok(subscriber) } else { Err("the server publishes none".into()) })
    }

    pub fn listen(&self, prefix: &str, name: &str) -> Listener<'_> {
        let (sender, inbox) = mpsc::channel();
        locked(&self.0).insert(prefix.into(), sender);
        Listener { subscriber: self, prefix: prefix.into(), name: name.into(), inbox }
    }
}

/// Hands each event to the listener of its key's prefix, until nobody can listen any more.
fn deliver(mut stream: Link, mailboxes: &Weak<Mailboxes>, run: &[u8]) {
    loop {
        let message = stream.receive();
        let Some(mailboxes) = mailboxes.upgrade() else { return };
        let mut mailboxes = locked(&mailboxes);
        let mut event =
            match message.map(|message| events::parse(&mut events::words(message).ok()?)) {
                Ok(Some(event)) => event,
                Err(error) if error.kind() != ErrorKind::TimedOut => return mailboxes.clear(),
                _ => continue,
            };
        // A Cluster passes every `PUBLISH` to all its nodes, so the markers of other runs come too.
        if event.name.starts_with(prefix::START.as_bytes()) && !event.name.starts_with(run) {
            continue;
        }
        let own = event.key.strip_prefix(run).and_then(|rest| rest.iter().position(|&b| b == b':'));
        let (prefix, key) = event.key.split_at(own.map_or(0, |colon| run.len() + colon + 1));
        if let Some(mailbox) = mailboxes.get(prefix) {
            // Under a prefix there is one database, which the scenario knows as 0.
            event.db = if prefix.is_empty() { event.db } else { Db(0) };
            event.key = key.into();
            let _ = mailbox.send(event);
        }
    }
}

impl Listener<'_> {
    /// The command that marks the end of a step. It looks like an event with the listener's name.
    pub fn marker(&self) -> Vec<Bytes> {
        let channel = [KEYSPACE.as_bytes(), b"0__:", &self.prefix].concat();
        vec!["PUBLISH".into(), channel.into(), self.name.clone()]
    }

    /// The events up to the next marker.
    pub fn next_step(&self) -> io::Result<Vec<Event>> {
        let mut events = Vec::new();
        loop {
            match self.inbox.recv_timeout(DELIVERY) {
                Ok(event) if event.name == self.name => return Ok(events),
                Ok(event) => events.push(event),
                Err(mpsc::RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(_) => return Err(ErrorKind::UnexpectedEof.into()),
            }
        }
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        locked(&self.subscriber.0).remove(&self.prefix);
    }
}
