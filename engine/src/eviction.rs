//! Eviction under `maxmemory`, and the refusal of writes when nothing can be evicted.
//!
//! The engine does not know how many bytes a server uses. With a witness, it evicts the keys that the
//! server did and refuses the writes that the server did, as far as the policy allows. Under a limit
//! that even an empty Redis exceeds, it also insists on both. Alone, it goes by an estimate.
//!
//! A server evicts before each command. Every step is followed by a marker, which is a command too,
//! so what a write makes a server evict shows in that write's own step.

mod policy;

use rand::RngExt;

pub(crate) use self::policy::MemorySettings;
use self::policy::{Policy, Rank};
use crate::commands::{Command, Flags, Timing};
use crate::context::{Context, Origin};
use crate::errors::Fallible;
use crate::size::ITEM_SIZE;
use crate::store::{Keyspace, Slot};
use crate::{Behaviour, Bytes, ClientId, Db, Effects, Event, Node, Reply, Role, UnixMs};

/// Every release uses more bytes than this with no keys.
const LEAST_USED: usize = 256 << 10;

/// What the engine's estimate takes an empty server to use.
const EMPTY_SERVER: usize = 1 << 20;

/// A hash table that has never held more keys than this is so small that a sample takes all of it.
const ALWAYS_SAMPLED: usize = 3;

/// The writes that a full server still runs, because they add little or nothing.
const RUN_WHEN_FULL: &str = "DEL DELEX DELIFEQ EXPIRE EXPIREAT FLUSHALL FLUSHDB GETDEL GETEX HDEL \
    HGETDEL HGETEX HPERSIST LMPOP LPOP LREM LTRIM MIGRATE MOVE PERSIST PEXPIRE PEXPIREAT RENAME \
    RENAMENX RPOP SMOVE SPOP SREM SWAPDB UNLINK XACK XAUTOCLAIM XCLAIM XDEL XREADGROUP XTRIM \
    ZMPOP ZPOPMAX ZPOPMIN ZREM ZREMRANGEBYLEX \
    ZREMRANGEBYRANK ZREMRANGEBYSCORE";
const FIELD_EXPIRES: &str = "HEXPIRE HEXPIREAT HPEXPIRE HPEXPIREAT";

const OUT_OF_MEMORY: &str = "OOM command not allowed when used memory > 'maxmemory'.";

/// The engine's estimate of its own data, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Usage {
    data: usize,
    /// How many bytes of commands may run before the data is measured again.
    credit: usize,
    /// Whether the node has evicted before. A server remembers the ranks that keys had then.
    has_evicted: bool,
}

impl Node {
    #[inline]
    pub fn has_memory_limit(&self) -> bool {
        self.settings.memory.limit > 0
    }

    /// Whether a server could evict at any command, and not only after one that gives it a candidate.
    pub fn evicts_at_any_time(&self) -> bool {
        self.settings.memory.limit >= LEAST_USED || (self.is_limited() && self.may_give_up())
    }

    fn may_give_up(&self) -> bool {
        self.profile.has(Behaviour::EvictionGivesUp)
            && self.settings.memory.rank().is_some_and(|rank| rank != Rank::Random)
            && self.dbs.iter().any(|keys| keys.peak() > ALWAYS_SAMPLED)
    }

    /// Whether the node has a limit, and a key that its policy could evict once any pause is over.
    pub fn may_evict(&self) -> bool {
        self.has_memory_limit()
            && self.role == Role::Primary
            && self.dbs.iter().any(|keys| self.candidates(keys) > 0)
    }

    /// Makes those of a server's evictions that the policy allows, in a step that is no command.
    pub fn evict_as(&mut self, events: &[Event], now: UnixMs, effects: &mut Effects) {
        let mut cx = Context::background(self, now, effects);
        cx.evict_witnessed(events);
        cx.broadcast();
    }

    fn is_limited(&self) -> bool {
        self.has_memory_limit() && self.role == Role::Primary && self.pause.is_none()
    }

    /// Another product may count only its data against the limit.
    fn is_surely_full(&self) -> bool {
        self.is_limited() && !self.evicts_at_any_time() && !self.profile.is_fitted()
    }

    fn candidates(&self, keys: &Keyspace) -> usize {
        match self.settings.memory.policy {
            Policy::NoEviction => 0,
            Policy::Volatile(_) => keys.deadlines.len(),
            Policy::AllKeys(_) => keys.len(),
        }
    }

    /// [`execute`](Self::execute) under a limit. If a server's evictions are all the events of the
    /// step, only the reply can show how many came before the command.
    #[cold]
    pub(crate) fn execute_limited(
        &mut self,
        now: UnixMs,
        client: ClientId,
        args: &[Bytes],
        effects: &mut Effects,
    ) -> Reply {
        let attempt = |node: &mut Node, effects: &mut Effects, early| {
            let mut cx = Context::new(node, now, client, Origin::Client, effects);
            let evictions = cx.witnessed_evictions();
            cx.evict(&evictions[..early]);
            let reply = cx.serve(args);
            cx.charge(args);
            cx.evict(&evictions[early..]);
            reply
        };
        let events = self.witness.as_ref().map_or(&[][..], |witness| &witness.events);
        let leading = events.iter().take_while(|event| is_eviction(event)).count();
        // A command that ends a pause comes before every eviction.
        if self.is_surely_full() || !self.is_limited() {
            return attempt(self, effects, 0);
        } else if leading == 0 || leading < events.len() {
            return attempt(self, effects, leading);
        } else if self.tracking.is_on(client) || args[0].is("WATCH") || args[0].is("SWAPDB") {
            let what = "whether an eviction came before this command or after it";
            effects.unmodelled.get_or_insert_with(|| what.to_owned());
        }
        let seen = self.witness.as_ref().and_then(|witness| witness.reply.as_ref());
        let fits = |&early: &usize| {
            let reply = attempt(&mut self.clone(), &mut Effects::default(), early);
            seen.is_some_and(|seen| is_reordering(&reply, seen))
        };
        let early = (0..=leading).rev().find(fits).unwrap_or(leading);
        attempt(self, effects, early)
    }
}

fn is_eviction(event: &Event) -> bool {
    event.name.is("evicted")
}

/// Whether a reply is the witness's, whose items may have been sorted.
fn is_reordering(own: &Reply, seen: &Reply) -> bool {
    fn leaves<'r>(reply: &'r Reply, found: &mut Vec<&'r Reply>) {
        match reply {
            Reply::Array(items) | Reply::Set(items) => {
                items.iter().for_each(|it| leaves(it, found))
            }
            Reply::Map(pairs) => found.extend(pairs.iter().flat_map(|(key, value)| [key, value])),
            leaf => found.push(leaf),
        }
    }
    let sorted = |reply| {
        let mut found = Vec::new();
        leaves(reply, &mut found);
        found.sort();
        found
    };
    sorted(own) == sorted(seen)
}

impl Context<'_> {
    pub fn witnessed_evictions(&self) -> Vec<Event> {
        self.witnessed_events().0.iter().filter(|event| is_eviction(event)).cloned().collect()
    }

    /// Evicts until the node is under its limit. `witnessed` is what a server evicted at this point.
    pub fn evict(&mut self, witnessed: &[Event]) {
        if !self.node.is_limited() {
            return;
        }
        let (command, counted) = (self.command.take(), self.node.counters.evicted_keys);
        let candidates: usize = self.node.dbs.iter().map(|it| self.node.candidates(it)).sum();
        self.effects.nondeterministic |= candidates > 1 || !self.node.is_surely_full();
        self.evict_witnessed(witnessed);
        while self.is_full()
            && let Some((db, slot)) = self.pick_victim()
        {
            self.in_db(db, |cx| cx.evict_key(slot));
        }
        self.node.usage.has_evicted |= self.node.counters.evicted_keys > counted;
        self.broadcast();
        self.command = command;
    }

    /// Whether the node is over its limit, whatever a witness did.
    fn is_full(&self) -> bool {
        let Node { usage, settings, witness, .. } = &*self.node;
        self.node.is_surely_full()
            || (witness.is_none() && EMPTY_SERVER + usage.data > settings.memory.limit)
    }

    /// Brings the estimate up to date after a command. Measuring takes time in proportion to the data,
    /// so between measurements a write is taken to add its own size.
    fn charge(&mut self, args: &[Bytes]) {
        let size: usize = args.iter().map(|word| ITEM_SIZE + word.len()).sum();
        let writes = self.command.is_some_and(|command| command.writes);
        let may_free = writes && self.command.is_some_and(|it| it.is(Flags::KEYSPACE));
        match self.node.usage.credit.checked_sub(size).filter(|_| !may_free) {
            Some(credit) => {
                self.node.usage.credit = credit;
                self.node.usage.data += if writes { size } else { 0 };
            }
            None => self.measure_usage(),
        }
    }

    pub fn measure_usage(&mut self) {
        let keys: usize = self.node.dbs.iter().map(Keyspace::len).sum();
        self.node.usage.data = self.node.data_size();
        self.node.usage.credit = (self.node.usage.data / 64).min(keys * ITEM_SIZE);
    }

    fn evict_witnessed(&mut self, events: &[Event]) {
        for Event { key, db, .. } in events {
            let slot = self.node.dbs.get(db.index()).and_then(|keys| keys.find(key));
            match slot.filter(|&slot| self.is_allowed(*db, slot)) {
                Some(slot) => self.in_db(*db, |cx| cx.evict_key(slot)),
                None => return,
            }
        }
    }

    fn is_allowed(&mut self, db: Db, slot: Slot) -> bool {
        let is_candidate = match self.node.settings.memory.policy {
            Policy::NoEviction => false,
            Policy::Volatile(_) => self.node.dbs[db.index()].deadlines.get(slot).is_some(),
            Policy::AllKeys(_) => true,
        };
        if !is_candidate || !self.node.is_limited() {
            return false;
        }
        let most = ALWAYS_SAMPLED.min(self.node.settings.memory.samples);
        let sees_all = self.node.is_surely_full()
            && !self.node.usage.has_evicted
            && self.node.dbs.iter().all(|keys| keys.peak() <= most);
        let mut rivals = if sees_all { self.sample() } else { Vec::new() }.into_iter();
        let own = self.urgency(db, slot);
        own.is_none() || rivals.all(|(db, slot)| self.urgency(db, slot) <= own)
    }

    /// The key with the greatest goes first. `None` if chance decides.
    fn urgency(&mut self, db: Db, slot: Slot) -> Option<i64> {
        self.in_db(db, |cx| match cx.node.settings.memory.rank()? {
            Rank::Deadline => Some(!cx.deadline(slot)?.0),
            Rank::Idle => cx.knows_idle_time(slot).then(|| cx.idle_seconds(slot)),
            Rank::Random | Rank::Frequency | Rank::Modified => None,
        })
    }

    /// From each database all of its candidates, or `maxmemory-samples` of them if it has more.
    fn sample(&mut self) -> Vec<(Db, Slot)> {
        let (MemorySettings { policy, samples, .. }, mut found) =
            (self.node.settings.memory, Vec::new());
        for db in Db::all().take(self.node.dbs.len()) {
            let count = self.node.candidates(&self.node.dbs[db.index()]);
            let Node { dbs, command_rng, .. } = &mut *self.node;
            let keys = &dbs[db.index()];
            let mut start =
                |places| if count > samples { command_rng.random_range(0..places) } else { 0 };
            let slots: Vec<Slot> = if let Policy::Volatile(_) = policy {
                let indices = (0..count).cycle().skip(start(count));
                indices.take(count.min(samples)).map(|index| keys.deadlines.nth(index).1).collect()
            } else {
                let slots = keys.slots_from(start(keys.peak())).chain(keys.slots());
                slots.take(count.min(samples)).collect()
            };
            found.extend(slots.into_iter().map(|slot| (db, slot)));
        }
        found
    }

    fn pick_victim(&mut self) -> Option<(Db, Slot)> {
        self.sample().into_iter().rev().max_by_key(|&(db, slot)| self.urgency(db, slot))
    }

    fn evict_key(&mut self, slot: Slot) {
        let entry = self.keys_mut().remove(slot);
        let size = ITEM_SIZE + entry.key.len() + entry.value.size();
        self.node.usage.data = self.node.usage.data.saturating_sub(size);
        self.node.counters.evicted_keys += 1;
        self.touch_unasked(&entry.key);
        self.notify("evicted", &entry.key);
        let word = if self.node.settings.is_eviction_lazy() { "UNLINK" } else { "DEL" };
        self.effects.propagate(self.db, [word.into(), entry.key]);
    }

    /// Refuses a command that needs memory, if the node is full and has nothing to evict.
    #[cold]
    pub fn admit_under_limit(&mut self, command: &'static Command, args: &[Bytes]) -> Fallible<()> {
        if self.origin != Origin::Client || !self.node.is_limited() {
            return Ok(());
        }
        let open =
            self.node.clients[self.client].transaction.iter().filter(|_| command.name == "EXEC");
        let mut runs = open.flat_map(|it| &it.queued).map(|queued| queued.0).chain([command]);
        if runs.any(|row| row.is(Flags::SCRIPT)) {
            return Err(self.unmodelled("scripts under `maxmemory`"));
        }
        let is_seen = matches!(self.witnessed_reply(), Some(Reply::Error(text))
            if text.split(|&byte| byte == b' ').any(|word| word == b"OOM"));
        // No server stores a key in a byte.
        let keys: usize = self.node.dbs.iter().map(Keyspace::len).sum();
        let is_overfull = keys >= self.node.settings.memory.limit;
        let gave_up = is_seen && self.node.may_evict() && self.node.may_give_up();
        let is_stuck =
            !self.node.may_evict() || (gave_up && self.meets(Behaviour::EvictionGivesUp));
        if !is_stuck || !(is_seen || self.is_full() || is_overfull) {
            return Ok(());
        }
        let transaction = self.node.clients[self.client].transaction.as_ref();
        let is_doomed =
            self.node.has_tripped_watch(self.client) || transaction.is_some_and(|it| it.spoiled);
        let queued = transaction.map(|it| it.queued.clone());
        let is_refused = match queued {
            Some(queued) if command.name == "EXEC" => {
                let needs_memory = queued.iter().any(|it| self.needs_memory(it.0, &it.1));
                if needs_memory && is_doomed {
                    // A server stops queueing once a transaction is bound to fail.
                    self.unmodelled("which of two reasons a full server aborts `EXEC` for");
                }
                needs_memory
            }
            Some(_) if command.timing != Timing::AtOnce => {
                self.needs_memory(command, args) || self.meets(Behaviour::FullServerQueuesNothing)
            }
            _ => self.needs_memory(command, args),
        };
        if is_refused { Err(Reply::error(OUT_OF_MEMORY)) } else { Ok(()) }
    }

    fn needs_memory(&mut self, command: &Command, args: &[Bytes]) -> bool {
        let is_among = |names: &str| names.split(' ').any(|name| name == command.name);
        match is_among(FIELD_EXPIRES) {
            true => self.meets(Behaviour::FullServerRefusesHexpire),
            // Of the forms of `XGROUP`, only those that create something need memory.
            false if command.name == "XGROUP" => {
                args[1].is("CREATE") || args[1].is("CREATECONSUMER")
            }
            false => command.writes && !is_among(RUN_WHEN_FULL),
        }
    }
}
