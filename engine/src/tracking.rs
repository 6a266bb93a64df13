//! Client-side caching: which clients are told that a key has changed or expired.
//!
//! By default a client is told once about each key that it has read. With `BCAST` it is told about
//! every key under its prefixes, once for each command or tick. Neither looks at the database.

use std::collections::{BTreeMap, BTreeSet};

use crate::commands::Arg::{self, OneOf, Options, Seq, Token};
use crate::commands::{Command, Flags};
use crate::context::Context;
use crate::errors::{self, Fallible, err};
use crate::{Behaviour, Bytes, ClientId, Node, Protocol, Reply, Role};

pub const SYNTAX: Arg = Seq(&[
    Token("TRACKING"),
    OneOf(&[Token("ON"), Token("OFF")]),
    Options(&[OneOf(&[Token("BCAST"), Token("OPTIN"), Token("OPTOUT")]), Token("NOLOOP")]),
]);

/// The default `tracking-table-max-keys`.
const MOST_KEYS: usize = 1_000_000;

const BCAST_ON_A_REPLICA: &str = "BCAST on a replica, which groups keys as its stream arrives";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Off,
    Reads,
    OptIn,
    OptOut,
    Broadcast,
}

#[derive(Clone, Debug, Default)]
struct Tracker {
    mode: Mode,
    no_loop: bool,
    /// Whether `CLIENT CACHING` has made an exception of the next command.
    is_exception: bool,
    /// For each prefix, the keys that wait to be broadcast, each with the client that last changed it.
    prefixes: BTreeMap<Bytes, BTreeMap<Bytes, Option<ClientId>>>,
}

/// `invalidate` and the keys, or nil for all of them.
type Push = [Reply; 2];

#[derive(Clone, Debug, Default)]
pub(crate) struct Tracking {
    /// Every client that has switched tracking on, even if it is off again.
    trackers: BTreeMap<ClientId, Tracker>,
    readers: BTreeMap<Bytes, BTreeSet<ClientId>>,
    pub outbox: BTreeMap<ClientId, Vec<Push>>,
    /// How many pushes to the last command's client go before that command's reply.
    before_reply: usize,
}

impl Tracking {
    /// Whether some client has tracking switched on.
    pub fn has_tracker(&self) -> bool {
        self.trackers.values().any(|tracker| tracker.mode != Mode::Off)
    }

    #[inline]
    pub fn is_used(&self) -> bool {
        !self.trackers.is_empty()
    }

    pub fn is_on(&self, client: ClientId) -> bool {
        self.trackers.get(&client).is_some_and(|tracker| tracker.mode != Mode::Off)
    }

    /// For a connection that has ended, whose number may be used again.
    pub fn forget(&mut self, client: ClientId) {
        if self.trackers.remove(&client).is_some() {
            self.readers.retain(|_, readers| !(readers.remove(&client) && readers.is_empty()));
        }
    }
}

impl Node {
    /// Takes the invalidations that a server has sent to the client.
    pub fn take_pushes(&mut self, client: ClientId) -> Vec<Reply> {
        self.tracking.before_reply = usize::MAX;
        self.take_pushes_before_reply(client)
    }

    /// Takes those that came before the reply to the last command, which was this client's.
    #[inline]
    pub fn take_pushes_before_reply(&mut self, client: ClientId) -> Vec<Reply> {
        let Some(pushes) = self.tracking.outbox.get_mut(&client) else { return Vec::new() };
        let count = std::mem::take(&mut self.tracking.before_reply).min(pushes.len());
        pushes.drain(..count).map(|push| Reply::Array(push.into())).collect()
    }
}

impl Context<'_> {
    /// Notes that every push so far comes before the running command's reply.
    #[inline]
    pub fn order_pushes_before_reply(&mut self) {
        let tracking = &mut self.node.tracking;
        tracking.before_reply = tracking.outbox.get(&self.client).map_or(0, Vec::len);
    }

    fn takes_pushes(&self, client: ClientId) -> bool {
        self.node.clients[client].protocol == Protocol::Resp3
    }

    fn push(&mut self, client: ClientId, keys: Reply) {
        if self.takes_pushes(client) {
            let outbox = self.node.tracking.outbox.entry(client).or_default();
            outbox.push([Reply::bulk("invalidate"), keys]);
        }
    }

    /// Call this before a push to the running command's own client.
    fn check_own_push(&mut self) {
        if self.command.is_some() && self.takes_pushes(self.client) && self.serving.is_none() {
            _ = self.survive(Behaviour::InvalidationSplitsReply);
        }
    }

    /// Remembers the keys of a read that has just run.
    pub fn track_reads(&mut self, command: &Command, args: &[Bytes]) {
        let Some(tracker) = self.node.tracking.trackers.get(&self.client) else { return };
        let is_wanted = match tracker.mode {
            Mode::Off | Mode::Broadcast => false,
            Mode::Reads => true,
            Mode::OptIn => tracker.is_exception,
            Mode::OptOut => !tracker.is_exception,
        };
        if !is_wanted || command.writes || command.is(Flags::TRANSACTION | Flags::SCRIPT) {
            return;
        }
        if self.script.is_some() && !["ECHO", "PING", "SELECT", "TIME"].contains(&command.name) {
            // Before 7.2 they are the keys that the script declares, even for a read such as `DBSIZE`.
            self.unmodelled("which keys are tracked for a script's reads");
        }
        for place in command.keys(args) {
            let readers = &mut self.node.tracking.readers;
            readers.entry(args[place].clone()).or_default().insert(self.client);
            if let Some(first) = readers.keys().next().filter(|_| readers.len() > MOST_KEYS) {
                let first = first.clone();
                self.tell_readers(&first, None);
                self.unmodelled("which keys a full tracking table forgets");
            }
        }
    }

    /// Tells the clients that track the key. `author` is absent if the server changed it unasked.
    pub fn invalidate(&mut self, key: &Bytes, author: Option<ClientId>) {
        let mut is_repeated = false;
        for tracker in self.node.tracking.trackers.values_mut() {
            for (_, keys) in tracker.prefixes.iter_mut().filter(|it| key.starts_with(it.0)) {
                is_repeated |= keys.insert(key.clone(), author).is_some();
            }
        }
        // Where the cycle's cursor stands decides whether one tick takes both a hash's field and the hash.
        if is_repeated && self.command.is_none() {
            self.unmodelled("how often a broadcast names a hash that a sweep changes twice");
        }
        self.tell_readers(key, author);
    }

    fn tell_readers(&mut self, key: &Bytes, author: Option<ClientId>) {
        for client in self.node.tracking.readers.remove(key).unwrap_or_default() {
            let Tracker { mode, no_loop, .. } = self.node.tracking.trackers[&client];
            if matches!(mode, Mode::Off | Mode::Broadcast) {
                continue;
            }
            if client == self.client {
                if no_loop && (author.is_some() || self.meets(Behaviour::NoloopHidesOwnExpiry)) {
                    continue;
                }
                self.check_own_push();
            }
            self.push(client, Reply::Array(vec![key.into()]));
        }
    }

    /// Tells every tracking client to drop all that it has, whichever database was flushed.
    pub fn invalidate_all(&mut self) {
        self.node.tracking.readers.clear();
        let clients = self.node.tracking.trackers.keys().copied();
        for client in Vec::from_iter(clients.filter(|&it| self.node.tracking.is_on(it))) {
            self.push(client, Reply::Nil);
            if client == self.client && self.takes_pushes(client) && self.serving.is_none() {
                _ = self.survive(Behaviour::FlushInvalidationSplitsReply);
            }
        }
    }

    /// Ends a client's command: `CLIENT CACHING` lapses, and what has changed is broadcast.
    #[inline]
    pub fn finish_tracking(&mut self) {
        if self.node.tracking.is_used() {
            let lapses =
                !self.name().starts_with("CLIENT") && !self.node.in_transaction(self.client);
            let tracker = self.node.tracking.trackers.get_mut(&self.client).filter(|_| lapses);
            tracker.into_iter().for_each(|tracker| tracker.is_exception = false);
            self.broadcast();
        }
    }

    pub fn broadcast(&mut self) {
        let mut pushes = Vec::new();
        for (&client, tracker) in &mut self.node.tracking.trackers {
            for keys in tracker.prefixes.values_mut().map(std::mem::take) {
                let news = keys.into_iter().filter(|it| !(tracker.no_loop && it.1 == Some(client)));
                let keys: Vec<Reply> = news.map(|(key, _)| key.into()).collect();
                pushes.extend((!keys.is_empty()).then_some((client, keys)));
            }
        }
        if !pushes.is_empty() && self.node.role == Role::Replica {
            self.unmodelled(BCAST_ON_A_REPLICA);
        }
        if !pushes.is_empty() && self.command.is_none() && self.node.cycle.has_met_field_quota {
            self.unmodelled("how often a broadcast names a hash that takes several ticks");
        }
        pushes.into_iter().for_each(|(client, keys)| self.push(client, Reply::Array(keys)));
    }
}

/// `CLIENT TRACKING`, with at least one more word.
pub fn client_tracking(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (mut words, mut prefixes) = (args[3..].iter(), Vec::new());
    let [mut broadcast, mut opt_in, mut opt_out, mut no_loop] = [false; 4];
    while let Some(word) = words.next() {
        match &word.to_ascii_uppercase()[..] {
            b"BCAST" => broadcast = true,
            b"OPTIN" => opt_in = true,
            b"OPTOUT" => opt_out = true,
            b"NOLOOP" => no_loop = true,
            b"PREFIX" => prefixes.push(words.next().ok_or_else(errors::syntax)?.clone()),
            b"REDIRECT" => return Err(cx.unmodelled("CLIENT TRACKING with REDIRECT")),
            _ => return Err(errors::syntax()),
        }
    }
    if args[2].is("OFF") {
        cx.node.tracking.trackers.entry(cx.client).and_modify(|it| *it = Tracker::default());
        return Ok(Reply::ok());
    } else if !args[2].is("ON") {
        return Err(errors::syntax());
    } else if broadcast && cx.node.role == Role::Replica {
        return Err(cx.unmodelled(BCAST_ON_A_REPLICA));
    }
    let old = cx.node.tracking.trackers.get(&cx.client).map_or(Mode::Off, |it| it.mode);
    let switch = |modes| {
        format!(
            "You can't switch {modes} before disabling tracking for this client, and then \
             re-enabling it with a different mode."
        )
    };
    let mode = match (broadcast, opt_in, opt_out) {
        (false, ..) if !prefixes.is_empty() => {
            Err("PREFIX option requires BCAST mode to be enabled".into())
        }
        _ if old != Mode::Off && broadcast != (old == Mode::Broadcast) => {
            Err(switch("BCAST mode on/off"))
        }
        (true, false, false) => Ok(Mode::Broadcast),
        (true, ..) => Err("OPTIN and OPTOUT are not compatible with BCAST".into()),
        (_, true, true) => Err("You can't specify both OPTIN mode and OPTOUT mode".into()),
        (_, true, _) if old != Mode::OptOut => Ok(Mode::OptIn),
        (_, _, true) if old != Mode::OptIn => Ok(Mode::OptOut),
        (_, false, false) => Ok(Mode::Reads),
        _ => Err(switch("OPTIN/OPTOUT mode")),
    };
    let mode = mode.map_err(|why: String| err(&why))?;
    let tracker = cx.node.tracking.trackers.entry(cx.client).or_default();
    // Once the prefixes are sorted, any that overlap include two neighbours.
    let mut all = Vec::from_iter(tracker.prefixes.keys().chain(&prefixes));
    all.sort();
    if !prefixes.is_empty() && all.windows(2).any(|pair| pair[1].starts_with(pair[0])) {
        return Err(cx.unmodelled("the refusal of prefixes that overlap"));
    }
    prefixes.extend((broadcast && prefixes.is_empty()).then(Bytes::default));
    (tracker.mode, tracker.no_loop) = (mode, no_loop);
    let trackers = &mut cx.node.tracking.trackers;
    for prefix in prefixes {
        // The clients of one prefix share the keys that wait under it.
        let waiting = trackers.values().find_map(|it| it.prefixes.get(&prefix)).cloned();
        trackers.entry(cx.client).or_default().prefixes.insert(prefix, waiting.unwrap_or_default());
    }
    Ok(Reply::ok())
}

/// `CLIENT CACHING`, with one more word.
pub fn client_caching(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let tracker = cx.node.tracking.trackers.get_mut(&cx.client).filter(|it| it.mode != Mode::Off);
    let tracker = tracker.ok_or_else(|| {
        err("CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or \
             OPTOUT mode enabled")
    })?;
    let choices = [("YES", Mode::OptIn, "OPTIN"), ("NO", Mode::OptOut, "OPTOUT")];
    let chosen = choices.into_iter().find(|choice| args[2].is(choice.0));
    let (word, mode, name) = chosen.ok_or_else(errors::syntax)?;
    if tracker.mode != mode {
        return Err(err(&format!(
            "CLIENT CACHING {word} is only valid when tracking is enabled in {name} mode."
        )));
    }
    tracker.is_exception = true;
    Ok(Reply::ok())
}
