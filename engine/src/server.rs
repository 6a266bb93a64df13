//! The connection layer: what a server does for its connections, from `HELLO` to `SUBSCRIBE`, with
//! no I/O. The host that owns the sockets passes requests and the time to a [`Server`], and polls it
//! for messages and [`HostEvent`]s.
//!
//! Each topic's module holds rows of the command table that only a served node admits. They go
//! through the same dispatch and transaction queue as all other commands.

mod blocking;
mod catalogue;
mod config;
mod connection;
mod hello;
mod info;
mod notify;
mod pubsub;
mod trace;

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::time::Duration;

use self::connection::Session;
pub use self::hello::Hello;
pub use self::trace::{Chance, Ran, Trace};
use crate::commands::{Command, Flags, Handler, read};
use crate::context::{Context, Origin};
use crate::errors::Fallible;
use crate::{Bytes, ClientId, Effects, Node, Reply, UnixMs, encode};

pub(crate) const TOPICS: &[&[Command]] = &[
    connection::COMMANDS,
    pubsub::COMMANDS,
    config::COMMANDS,
    info::COMMANDS,
    catalogue::COMMANDS,
];

/// A subcommand's row is named like `CLIENT|ID`, and stands directly before its command's row.
const fn served(name: &'static str, arity: i8, handler: Handler) -> Command {
    read(name, arity, &[], handler).with(Flags::SERVED)
}

/// The handler for subcommands that have no row.
fn other_subcommand(cx: &mut Context, args: &[Bytes]) -> Fallible {
    // Clients send this on connecting. Only hosted services have it, so the engine lacks nothing.
    if args[0].is("CLIENT") && args[1].is("MAINT_NOTIFICATIONS") {
        return Err(crate::errors::err_with(
            "unknown subcommand '",
            &args[1],
            "'. Try CLIENT HELP.",
        ));
    }
    Err(cx.unmodelled(Bytes::line(&args[..2]).to_string().to_ascii_uppercase()))
}

/// The host's number for an open connection. It indexes a list, so the host should reuse numbers.
pub type ConnectionId = usize;

/// What a [`Server`] needs to know about the program that runs it.
pub struct Host {
    pub address: SocketAddr,
    pub process_id: u32,
    /// How many bytes of messages the host holds for a subscriber before it drops the subscriber.
    pub backlog: usize,
    /// Ends the error for anything that is not modelled.
    pub unmodelled_hint: String,
    /// Gives a better error for an unknown command name, if the host has one.
    pub redirect: fn(&Bytes) -> Option<Reply>,
    /// Whether to raise [`HostEvent::Trace`].
    pub traces: bool,
}

/// Something for the host to do before it passes in the next request.
#[derive(Debug)]
pub enum HostEvent {
    /// Close the connection once its replies are sent.
    Close(ConnectionId),
    /// Send this reply to a connection that was blocked, and go on with its requests.
    Woken(ConnectionId, Vec<u8>),
    Shutdown,
    /// Answer nobody for this much real time.
    Sleep(Duration),
    Trace(Trace),
    /// A client was refused something real, in words that follow "does not model".
    Refused(String),
}

/// A [`Node`] with connections.
pub struct Server {
    node: Node,
    effects: Effects,
    serving: Serving,
}

/// The state that only a served node has.
pub(crate) struct Serving {
    host: Host,
    sessions: BTreeMap<ClientId, Session>,
    subscriptions: pubsub::Subscriptions,
    config: config::Config,
    stats: info::Stats,
    events: VecDeque<HostEvent>,
    /// The host's output buffer, while a request runs.
    out: Vec<u8>,
    /// Set by a handler that has written its own output. The reply that it returns is not sent.
    answered: bool,
    /// The commands of the running request that belong in the trace, with their replies.
    ran: Vec<(Vec<Bytes>, Reply)>,
}

impl Server {
    pub fn new(mut node: Node, host: Host, now: UnixMs) -> Self {
        node.settings.events = crate::notifications::Classes::NONE;
        let (sessions, subscriptions, config, events, out, answered, ran) = Default::default();
        let stats = info::Stats { started: now, ..Default::default() };
        let serving =
            Serving { host, sessions, subscriptions, config, stats, events, out, answered, ran };
        Self { node, effects: Effects::default(), serving }
    }

    pub fn node(&self) -> &Node {
        &self.node
    }

    pub fn open(&mut self, connection: ConnectionId, peer: SocketAddr) {
        self.serving.stats.connections += 1;
        let (id, peer) = (self.serving.stats.connections, peer.to_string());
        let session = Session { id, peer, ..Session::default() };
        self.serving.sessions.insert(ClientId::of(connection), session);
        self.node.clients.open(ClientId::of(connection));
    }

    pub fn close(&mut self, connection: ConnectionId, now: UnixMs) {
        self.stop_waiting(connection);
        self.context(ClientId::of(connection), now).reset_client();
        self.serving.sessions.remove(&ClientId::of(connection));
    }

    /// Handles a request of at least one word from an open connection, and appends the reply to `out`.
    /// If the request [blocks](Self::is_blocked), its reply comes later as [`HostEvent::Woken`].
    pub fn request(&mut self, from: ConnectionId, now: UnixMs, args: &[Bytes], out: &mut Vec<u8>) {
        let start = out.len();
        self.serving.stats.commands += 1;
        std::mem::swap(out, &mut self.serving.out);
        let mut cx = self.context(ClientId::of(from), now);
        let was_queueing = cx.node.in_transaction(cx.client);
        if let Some(refusal) = cx.refusal_to_subscriber(args) {
            cx.send(&refusal);
        } else {
            let mut reply = cx.serve(args);
            if matches!(reply, Reply::Error(_)) {
                // The error replaces any part of an `EXEC` reply that is already written.
                cx.serving().out.truncate(start);
                cx.serving().answered = false;
            } else if cx.node.is_blocked(cx.client) {
                cx.answered();
            }
            cx.conclude(args, &mut reply, 0);
            cx.mail_invalidations();
            cx.trace_request(was_queueing, reply);
        }
        self.effects.clear();
        self.deliver_woken();
        std::mem::swap(out, &mut self.serving.out);
    }

    /// See [`Node::prefetch`].
    pub fn prefetch<'r>(&self, from: ConnectionId, requests: impl Iterator<Item = &'r [Bytes]>) {
        self.node.prefetch(ClientId::of(from), requests);
    }

    /// Runs [`Node::sweep`] and publishes its events. Returns how far chance decided the result.
    pub fn sweep(&mut self, now: UnixMs) -> Chance {
        self.node.sweep(now, &mut self.effects);
        let mut cx = self.context(ClientId::STREAM, now);
        cx.publish_events();
        cx.mail_invalidations();
        let chance = if self.effects.nondeterministic { Chance::State } else { Chance::None };
        self.effects.clear();
        self.deliver_woken();
        chance
    }

    /// Takes the encoded messages that wait for one subscriber. If they are longer than
    /// [`Host::backlog`], later ones are missing and the subscriber must be dropped.
    #[inline]
    pub fn poll_messages(&mut self) -> Option<(ConnectionId, Vec<u8>)> {
        self.serving.subscriptions.mail.pop_first().map(|(to, mail)| (to.connection(), mail))
    }

    #[inline]
    pub fn poll_event(&mut self) -> Option<HostEvent> {
        self.serving.events.pop_front()
    }

    #[inline]
    fn context(&mut self, client: ClientId, now: UnixMs) -> Context<'_> {
        let mut cx = Context::new(&mut self.node, now, client, Origin::Client, &mut self.effects);
        cx.serving = Some(&mut self.serving);
        cx
    }
}

impl Context<'_> {
    #[inline]
    fn serving(&mut self) -> &mut Serving {
        self.serving.as_mut().expect("only a served node runs this")
    }

    #[inline]
    fn send(&mut self, reply: &Reply) {
        let protocol = self.protocol();
        encode::reply(reply, protocol, &mut self.serving().out);
    }

    /// Starts the reply to `EXEC` on a served node. [`conclude`](Self::conclude) adds each item.
    pub(crate) fn begin_exec_reply(&mut self, count: usize) {
        if let Some(serving) = &mut self.serving {
            encode::counted(b'*', count as i64, &mut serving.out);
        }
    }

    /// Notes that the running command has written its own output, and returns a reply to ignore.
    pub(crate) fn answered(&mut self) -> Reply {
        self.serving.iter_mut().for_each(|serving| serving.answered = true);
        Reply::Nil
    }

    /// On a served node, finishes a command: traces it, sends its reply and publishes its events.
    /// What the command propagated starts at `first`.
    #[inline]
    pub(crate) fn conclude(&mut self, args: &[Bytes], reply: &mut Reply, first: usize) {
        let Some(serving) = &mut self.serving else { return };
        let (is_error, host) = (matches!(reply, Reply::Error(_)), &serving.host);
        if is_error && let Some(what) = self.effects.unmodelled.take() {
            let hint = &host.unmodelled_hint;
            *reply = Reply::error(format!("ERR the engine does not model {what}: {hint}"));
            serving.events.push_back(HostEvent::Refused(what));
            let name = args[0].clone();
            let changed_state = self.effects.propagated.len() > first;
            serving.trace(Trace::Unmodelled { name, changed_state });
        } else if is_error && let Some(redirection) = (host.redirect)(&args[0]) {
            *reply = redirection;
        } else {
            self.trace_command(args, reply);
        }
        if !std::mem::take(&mut self.serving().answered) {
            self.send(reply);
        }
        self.publish_events();
    }
}
