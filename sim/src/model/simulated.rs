//! A deployment of engine nodes, with the replication links and files between them.

mod blocking;
mod eviction;
mod idle_sweeps;
mod machine;
mod reclaiming;
mod replication;
mod time;

use std::collections::BTreeSet;

use ttlsim_engine::commands::{self, Peer};
use ttlsim_engine::{
    Behaviour, Bytes, ClientId, Effects, Excess, Node, PREFETCHED, Profile, Protocol, Release,
    Role, Span, UnixMs, Witness,
};

use self::machine::Machine;
use super::Profiles;
use crate::run::size::{TranscriptSize, data_limit};
use crate::run::target::{Observation, Target, TargetError, Wait};
use crate::run::transcript::Transcript;
use crate::scenario::action::{Action, Call, Change, Client, NodeId};
use crate::scenario::topology::Topology;
use crate::scenario::{ActiveExpiry, Persistence, Scenario, Setup};

/// The two extremes of a background cycle that runs on the server's own schedule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// The cycle never runs.
    Idle,
    /// The cycle reclaims all that is due, before every step.
    Eager,
}

#[derive(Clone)]
pub struct Simulated<'w> {
    profiles: Profiles,
    /// A real run of the same scenario, to be followed wherever chance decides.
    witness: Option<&'w Transcript>,
    /// If set, this replaces the scenario's own ticks.
    pub(crate) background: Option<Background>,
    /// Whether a node starts again with all that it held, as a store without Redis's files does.
    pub(crate) keeps_everything: bool,
    /// If set, the time of each step, in place of the scenario's own.
    instants: Option<&'w [UnixMs]>,
    setup: Setup,
    own_commands: BTreeSet<String>,
    topology: Topology,
    machines: Vec<Machine>,
    effects: Effects,
    /// The first thing in this step that any node, a replica included, could not model.
    unmodelled: Option<String>,
    /// The size limit that a node passed in this step.
    excess: Option<Excess>,
    size: TranscriptSize,
    step: usize,
    /// How many steps the scenario has.
    steps: usize,
    /// Whether the scenario sends `INFO`.
    reads_counters: bool,
    notes: Notes,
}

/// What the engine knows about a run that a transcript does not show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The release-specific behaviours that were met, each with its step.
    pub met: Vec<(usize, Behaviour)>,
    /// The first step whose outcome on a real server depends on chance.
    pub first_nondeterministic: Option<usize>,
}

impl<'w> Simulated<'w> {
    pub fn new(profiles: impl Into<Profiles>) -> Self {
        let setup = Setup::default();
        Self {
            profiles: profiles.into(),
            witness: None,
            background: None,
            keeps_everything: false,
            instants: None,
            topology: Topology::new(&setup),
            setup,
            own_commands: BTreeSet::new(),
            machines: Vec::new(),
            effects: Effects::default(),
            unmodelled: None,
            excess: None,
            size: TranscriptSize::default(),
            step: 0,
            steps: 0,
            reads_counters: false,
            notes: Notes::default(),
        }
    }

    /// Where chance decides, does as the given run did, provided that was allowed.
    pub fn following(self, witness: &'w Transcript) -> Self {
        Self { witness: Some(witness), ..self }
    }

    /// Runs the background cycle at one of its extremes, and not at the scenario's ticks.
    pub fn with_background(self, background: Background) -> Self {
        // A release books a sweep of fields from when its cycle last ran. So a cycle that is idle at
        // times can reclaim fields sooner than one that never is, and the eager one must cover that.
        let profiles = match background {
            Background::Eager => self.profiles.without(Behaviour::FieldSweepIsLate),
            Background::Idle => self.profiles.clone(),
        };
        Self { background: Some(background), profiles, ..self }
    }

    /// Runs each step of a scenario with one node at the given time, as a server on real time did.
    pub fn at_instants(self, instants: &'w [UnixMs]) -> Self {
        Self { instants: Some(instants), ..self }
    }

    fn now(&self, id: NodeId) -> UnixMs {
        self.instants.map_or(self.topology.node(id).clock, |instants| instants[self.step])
    }

    /// A node as it is after the steps so far, for looking at without touching it.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.machines[id.index()].node
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.machines[id.index()].node
    }

    /// A client's connection to a node, if it has sent that node anything since it started.
    pub fn connection(&self, node: NodeId, client: &Client) -> Option<ClientId> {
        self.machines.get(node.index())?.clients.get(client).copied()
    }

    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// How many steps have been done.
    pub fn steps_done(&self) -> usize {
        self.step
    }

    pub fn notes(&self) -> &Notes {
        &self.notes
    }

    /// Does one action, after [`begin`](Target::begin). The observation is not normalised.
    pub fn act(&mut self, action: &Action) -> Result<Observation, TargetError> {
        if let Some([call, jump]) = action.split() {
            let mut seen = self.act(&call)?;
            self.topology.apply(&jump).map_err(TargetError::unsupported)?;
            self.time_out_blocked(&mut seen);
            return Ok(seen);
        }
        let ticks = matches!(action, Action::Advance(_)) && self.background.is_none();
        let before = ticks.then(|| self.topology.clone());
        self.topology.apply(action).map_err(TargetError::unsupported)?;
        let mut seen = Observation::default();
        if self.background == Some(Background::Eager) && !matches!(action, Action::Change(..)) {
            for id in self.topology.downstream_first() {
                if self.topology.node(id).running {
                    let now = self.now(id);
                    self.machines[id.index()].node.sweep(now, &mut self.effects);
                    self.spread(id, Span::ZERO, &mut seen);
                }
            }
        }
        if let Action::Change(Change::Stop | Change::Crash, id) = action {
            seen.pushes = self.machines[id.index()].close_clients();
            self.abandon_blocked(*id, &mut seen);
        }
        match (action, before) {
            (Action::Call(call), _) => self.call(call, &mut seen),
            (Action::Advance(span), Some(before)) => {
                self.follow_evictions(true, &mut seen);
                self.advance(&before, *span, &mut seen);
                self.follow_evictions(false, &mut seen);
            }
            (Action::Change(change, id), _) => seen.reply = self.change(*change, *id)?,
            _ => {}
        }
        if action.call().is_none() {
            for (id, machine) in self.topology.ids().zip(&mut self.machines) {
                machine.node.check_pause(self.topology.node(id).clock);
            }
            self.time_out_blocked(&mut seen);
        }
        if self.step + 1 == self.steps {
            seen.pushes.extend(self.machines.iter_mut().flat_map(Machine::close_clients));
        }
        if self.may_evict_unseen(action) {
            let what = "evictions that fall between steps";
            self.unmodelled.get_or_insert_with(|| what.to_owned());
        }
        self.excess.take().map_or_else(|| self.size.add(&seen), Err)?;
        if let Some(what) = self.unmodelled.take() {
            return Err(TargetError::Unmodelled(what));
        }
        self.step += 1;
        Ok(seen)
    }

    fn boot(&self, id: NodeId) -> Result<Node, TargetError> {
        let mut node = Node::new(self.profiles.of(id), self.setup.seed.wrapping_add(id.0.into()));
        node.limit_data(data_limit(&self.setup));
        for (name, value) in &self.setup.config {
            node.configure(name, value)
                .map_err(|what| TargetError::Unmodelled(what.to_string()))?;
        }
        if self.background.is_some() || self.setup.active_expiry == ActiveExpiry::Sampled {
            node.miss_ticks();
        }
        if self.setup.persistence == Persistence::Aof {
            node.keep_aof();
        }
        if self.topology.node(id).is_replica() {
            node.set_role(Role::Replica);
        }
        Ok(node)
    }

    /// Whether a node's files are the whole of its data at the moment that it stopped.
    fn keeps_everything(&self) -> bool {
        self.keeps_everything && self.setup.persistence != Persistence::None
    }

    /// Shows a node what the real server did in this step.
    fn show_witness(&mut self, id: NodeId) {
        let Some(real) = self.witness else { return };
        let witness = real.entries.get(self.step).map(|entry| {
            let own = entry.seen.events.iter().filter(|(node, _)| *node == id);
            let events = own.map(|(_, event)| event.clone()).collect();
            let own = entry.seen.propagated.iter().filter(|(node, _)| *node == id);
            let propagated = own.map(|(_, command)| command.clone()).collect();
            Witness { reply: entry.seen.reply.clone(), events, propagated }
        });
        self.node_mut(id).witness(witness);
    }

    fn call(&mut self, call: &Call, seen: &mut Observation) {
        if let Some(name) = self.own_commands.iter().find(|name| call.args[0].is(name)) {
            self.unmodelled = Some(format!("{name}, which no release has"));
            return;
        }
        if self.profiles.on_real_time && depends_on_ticks(&call.args) {
            self.unmodelled = Some(format!("{} on real time", call.args[0]));
            return;
        }
        self.show_witness(call.node);
        let now = self.now(call.node);
        let Machine { node, clients, blocked, aof, .. } = &mut self.machines[call.node.index()];
        node.show_aof(aof);
        let client = clients.entry(call.client.clone());
        let client = *client.or_insert_with(|| node.connect(self.setup.protocol));
        if blocked.contains_key(&client) {
            return;
        } else if let Some(Ok(peer)) = call.peer() {
            return self.migrate(call, client, peer, seen);
        }
        seen.reply = Some(node.execute(now, client, &call.args, &mut self.effects));
        seen.pushes = node.take_pushes_before_reply(client);
        if node.is_blocked(client) {
            blocked.insert(client, call.client.clone());
            seen.reply = None;
            seen.waits.push(Wait::Begins);
        }
        self.spread(call.node, Span::ZERO, seen);
    }

    fn migrate(&mut self, call: &Call, client: ClientId, to: NodeId, seen: &mut Observation) {
        let (now, peer_now, mut received) = (self.now(call.node), self.now(to), Effects::default());
        let both = self.machines.get_disjoint_mut([call.node.index(), to.index()]);
        let [source, target] = both.expect("the topology refuses a migration to the same node");
        let peer = Peer {
            client: target.node.connect(Protocol::Resp2),
            node: &mut target.node,
            now: peer_now,
            effects: &mut received,
        };
        seen.reply =
            Some(source.node.execute_with(peer, now, client, &call.args, &mut self.effects));
        seen.pushes = source.node.take_pushes_before_reply(client);
        self.spread(call.node, Span::ZERO, seen);
        self.effects = received;
        self.spread(to, Span::ZERO, seen);
        seen.events.sort_by_key(|(node, _)| *node);
        seen.propagated.sort_by_key(|(node, _)| *node);
    }

    /// Takes what a node did `ago` to its AOF, to its replicas and into the observation.
    fn spread(&mut self, id: NodeId, ago: Span, seen: &mut Observation) {
        if self.effects.nondeterministic && !self.node(id).raises_usual_events() {
            let what = "chance under another `notify-keyspace-events` than `EA`";
            self.effects.unmodelled.get_or_insert_with(|| what.to_owned());
        }
        self.take_woken(id, seen);
        seen.events.extend(self.effects.events.drain(..).map(|event| (id, event)));
        let mut stream = std::mem::take(&mut self.effects.propagated);
        let now = self.topology.node(id).clock - ago;
        self.machines[id.index()].persist(self.setup.persistence, now, &stream, &mut self.effects);
        self.take_notes();
        if !self.topology.node(id).is_replica() {
            if self.setup.replicas > 0 && !stream.is_empty() {
                self.machines[id.index()].backlog.extend_from_slice(&stream);
                self.feed_replicas(id, ago);
            }
            seen.propagated.extend(stream.drain(..).map(|command| (id, command)));
        }
        stream.clear();
        self.effects.propagated = stream;
    }

    fn take_notes(&mut self) {
        self.notes.met.extend(self.effects.met.iter().map(|&behaviour| (self.step, behaviour)));
        if self.effects.nondeterministic {
            self.notes.first_nondeterministic.get_or_insert(self.step);
        }
        self.unmodelled = self.unmodelled.take().or(self.effects.unmodelled.take());
        self.excess = self.excess.or(self.effects.excess);
        self.effects.clear();
    }
}

/// Whether the command reads counters or idle times, has invalidations sent, or may block.
fn depends_on_ticks(args: &[Bytes]) -> bool {
    args[0].is("INFO")
        || commands::may_block(args)
        || args.get(1).is_some_and(|verb| {
            (args[0].is("OBJECT") && verb.is("IDLETIME"))
                || (args[0].is("CLIENT") && verb.is("TRACKING"))
        })
}

impl Target for Simulated<'_> {
    fn release(&self, node: NodeId) -> Release {
        self.profiles.of(node).release()
    }

    fn profile(&self, node: NodeId) -> Profile {
        self.profiles.of(node)
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        self.setup.clone_from(&scenario.setup);
        self.own_commands.clone_from(&scenario.own_commands);
        self.topology = Topology::new(&self.setup);
        (self.step, self.notes, self.unmodelled, self.excess, self.size) = Default::default();
        self.steps = scenario.steps.len();
        self.reads_counters = scenario.calls().any(|call| call.args[0].is("INFO"));
        self.effects.clear();
        let nodes = self.topology.ids().map(|id| self.boot(id).map(Machine::new));
        self.machines = nodes.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        for batch in actions.chunks(PREFETCHED) {
            let calls = batch.iter().filter_map(|action| action.call());
            if let Some(Call { node, client, .. }) = calls.clone().next()
                && let Some(client) = self.connection(*node, client)
            {
                self.node(*node).prefetch(client, calls.map(|call| &call.args[..]));
            }
            for action in batch {
                seen.push(self.act(action)?);
            }
        }
        Ok(())
    }
}
