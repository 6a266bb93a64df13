//! A node's state and its public methods.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::clients::Clients;
use crate::context::{Context, Origin};
use crate::settings::Settings;
use crate::size::Quota;
use crate::store::Keyspace;
use crate::{
    AofRequest, Bytes, ClientId, Db, Effects, Event, Image, Pause, Profile, Propagated, Protocol,
    Reply, UnixMs, Unmodelled, Value,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Primary,
    Replica,
}

/// What a real server did in a step whose outcome is chance.
///
/// A node that is [given](Node::witness) a witness makes the same random choices, if the release
/// allows them. Otherwise the node makes its own, and a comparison with the server rightly fails.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Witness {
    pub reply: Option<Reply>,
    pub events: Vec<Event>,
    pub propagated: Vec<Propagated>,
}

/// A key as it is stored, alive or dead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EntryView<'a> {
    pub db: Db,
    pub key: &'a Bytes,
    pub deadline: Option<UnixMs>,
    pub value: &'a Value,
}

impl<'a> EntryView<'a> {
    /// The volatile fields of a hash, the earliest deadline first.
    pub fn field_deadlines(&self) -> impl Iterator<Item = (UnixMs, &'a Bytes)> + use<'a> {
        let hash = if let Value::Hash(hash) = self.value { Some(hash) } else { None };
        hash.into_iter().flat_map(|hash| hash.deadlines())
    }
}

/// One server. Every method that needs the time is given it.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) profile: Profile,
    pub(crate) settings: Settings,
    pub(crate) role: Role,
    pub(crate) keeps_aof: bool,
    /// Indexed by [`Db`], and only as long as the databases that have been selected need.
    pub(crate) dbs: Vec<Keyspace>,
    pub(crate) clients: Clients,
    pub(crate) blocking: crate::blocking::Blocking,
    pub(crate) quota: Quota,
    pub(crate) counters: crate::Counters,
    pub(crate) misses_ticks: bool,
    pub(crate) tracking: crate::tracking::Tracking,
    pub(crate) usage: crate::eviction::Usage,
    /// The keys that clients of this writable replica gave a timeout, which it reclaims itself.
    pub(crate) own_volatile: BTreeSet<(Db, Bytes)>,
    pub(crate) scripts: crate::script::Scripts,
    pub(crate) saved: Option<Image>,
    pub(crate) aof_is_empty: bool,
    pub(crate) aof_request: Option<AofRequest>,
    pub(crate) pause: Option<Pause>,
    pub(crate) witness: Option<Witness>,
    /// The choices of commands such as `RANDOMKEY`.
    pub(crate) command_rng: ChaCha8Rng,
    pub(crate) cycle: crate::cycle::Cycle,
}

impl Node {
    /// An empty primary. The seed decides everything that is chance on a real server.
    pub fn new(profile: Profile, seed: u64) -> Self {
        Self {
            profile,
            settings: Settings::new(profile),
            role: Role::Primary,
            keeps_aof: false,
            dbs: vec![Keyspace::default()],
            clients: Clients::new(),
            blocking: Default::default(),
            quota: Quota::of(usize::MAX),
            counters: Default::default(),
            misses_ticks: false,
            tracking: Default::default(),
            usage: Default::default(),
            own_volatile: BTreeSet::new(),
            scripts: Default::default(),
            saved: None,
            aof_is_empty: false,
            aof_request: None,
            pause: None,
            witness: None,
            command_rng: ChaCha8Rng::seed_from_u64(seed),
            cycle: crate::cycle::Cycle::new(seed),
        }
    }

    pub fn profile(&self) -> Profile {
        self.profile
    }

    pub fn role(&self) -> Role {
        self.role
    }

    pub fn set_role(&mut self, role: Role) {
        self.role = role;
        if role == Role::Replica {
            self.dismiss_blocked();
        }
        self.clients[ClientId::STREAM].transaction = None;
    }

    /// Tells the node that its caller appends what it propagates to an AOF.
    pub fn keep_aof(&mut self) {
        self.keeps_aof = true;
    }

    /// Changes a setting, as a configuration file or `CONFIG SET` would.
    pub fn configure(&mut self, name: &str, value: &str) -> Result<(), Unmodelled> {
        self.set_threshold(name, value).unwrap_or_else(|| self.settings.set(name, value))
    }

    pub fn setting_names() -> &'static [&'static str] {
        Settings::NAMES
    }

    /// The value of a modelled setting.
    pub fn setting(&self, name: &str) -> Option<String> {
        self.settings.get(name)
    }

    pub fn connect(&mut self, protocol: Protocol) -> ClientId {
        self.clients.connect(protocol)
    }

    /// Whether the client is between `MULTI` and `EXEC`.
    pub fn in_transaction(&self, client: ClientId) -> bool {
        self.clients[client].transaction.is_some()
    }

    /// Whether a key that the client watches has changed.
    pub fn has_tripped_watch(&self, client: ClientId) -> bool {
        self.clients[client].disturbed
    }

    /// The database that the client has selected.
    pub fn selected(&self, client: ClientId) -> Db {
        self.clients[client].db
    }

    /// Runs a client's command, whose name is `args[0]`.
    ///
    /// A command such as `BLPOP` that finds nothing returns what a timeout would, and leaves the client
    /// [blocked](Self::is_blocked). After some later call, [`take_woken`](Self::take_woken) gives its real
    /// reply. A blocked client that sends another command gives up its wait.
    pub fn execute(
        &mut self,
        now: UnixMs,
        client: ClientId,
        args: &[Bytes],
        effects: &mut Effects,
    ) -> Reply {
        if self.has_memory_limit() {
            return self.execute_limited(now, client, args, effects);
        }
        let mut cx = Context::new(self, now, client, Origin::Client, effects);
        let reply = cx.serve(args);
        if cx.node.has_memory_limit() {
            cx.measure_usage();
            cx.evict(&cx.witnessed_evictions());
        }
        reply
    }

    /// Makes the client's next commands faster on a keyspace that outgrows the processor's caches, and
    /// changes nothing. Give it up to [`PREFETCHED`](crate::PREFETCHED) of a pipeline's commands at a time.
    pub fn prefetch<'c>(&self, client: ClientId, commands: impl Iterator<Item = &'c [Bytes]>) {
        const CACHED_KEYS: usize = 10_000;
        let keys = &self.dbs[self.selected(client).index()];
        if keys.len() > CACHED_KEYS {
            keys.prefetch(commands.filter_map(|args| args.get(1)));
        }
    }

    /// Runs a command from the primary's stream. What it propagates is for this node's own AOF.
    pub fn apply(&mut self, now: UnixMs, command: &Propagated, effects: &mut Effects) {
        self.follow(now, command, Origin::Primary, effects);
    }

    pub(crate) fn follow(
        &mut self,
        now: UnixMs,
        command: &Propagated,
        origin: Origin,
        effects: &mut Effects,
    ) {
        let mut cx = Context::new(self, now, ClientId::STREAM, origin, effects);
        if !command.args.first().is_some_and(|name| name.is("MULTI") || name.is("EXEC")) {
            cx.dispatch(&["SELECT".into(), i64::from(command.db.0).into()]);
        }
        cx.dispatch(&command.args);
        cx.finish_tracking();
    }

    /// Sets what a real server did in the coming calls. The witness stays until it is replaced.
    pub fn witness(&mut self, witness: Option<Witness>) {
        self.witness = witness;
    }

    /// The earliest time at which the background cycle could find work, which may have passed.
    pub fn next_deadline(&self) -> Option<UnixMs> {
        let heaps = self.dbs.iter().flat_map(|keys| [&keys.deadlines, &keys.field_visits]);
        heaps.filter_map(|heap| heap.earliest()).map(|(deadline, _)| deadline).min()
    }

    /// How many keys a database stores, and how many of them are volatile. Dead ones count.
    pub fn key_counts(&self, db: Db) -> (usize, usize) {
        self.dbs.get(db.index()).map_or((0, 0), |keys| (keys.len(), keys.deadlines.len()))
    }

    /// How many of a database's keys the background cycle has to test: those with a timeout, and the
    /// hashes that it is to visit.
    pub fn volatile_count(&self, db: Db) -> usize {
        self.dbs.get(db.index()).map_or(0, |keys| keys.deadlines.len() + keys.field_visits.len())
    }

    /// Every key, dead ones included, in an order that the node's history decides. Reclaims nothing.
    pub fn entries(&self) -> impl Iterator<Item = EntryView<'_>> {
        Db::all().zip(&self.dbs).flat_map(|(db, keys)| {
            keys.slots().map(move |slot| EntryView {
                db,
                key: &keys[slot].key,
                deadline: keys.deadlines.get(slot),
                value: &keys[slot].value,
            })
        })
    }

    /// Makes sure that the database has its place in `dbs`.
    pub(crate) fn open(&mut self, db: Db) {
        if self.dbs.len() <= db.index() {
            self.dbs.resize_with(db.index() + 1, Keyspace::default);
        }
    }
}
