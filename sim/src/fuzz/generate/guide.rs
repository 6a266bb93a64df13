//! An engine that runs alongside a scenario and says what each step is about to meet.

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Db, EntryView, Pause, Profile, Reply, Span, UnixMs, Value};

use crate::model::simulated::Simulated;
use crate::run::target::{Observation, Target, TargetError};
use crate::scenario::action::{Action, Call, Client, NodeId};
use crate::scenario::topology::Topology;
use crate::scenario::wrapper::unwrapped;
use crate::scenario::{ActiveExpiry, Scenario, Step};

/// Where a key or a field stands with its deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Life {
    /// It is missing, or has no timeout.
    #[default]
    Timeless,
    Live,
    /// This is its last millisecond.
    Due,
    /// It is past its deadline and not yet reclaimed.
    Dead,
}

impl Life {
    fn of(deadline: Option<UnixMs>, now: UnixMs) -> Self {
        match deadline {
            None => Self::Timeless,
            Some(deadline) if deadline > now => Self::Live,
            Some(deadline) if deadline == now => Self::Due,
            Some(_) => Self::Dead,
        }
    }
}

/// What a step met. For a command, that is the furthest gone of the keys, and of the fields, that
/// it names; one that is only queued meets nothing, and one that takes time meets them as they are at
/// its end. For an `advance`, it is the keys and fields at
/// its last tick, of which one that is exactly due counts first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Met {
    pub key: Life,
    pub field: Life,
    /// Whether the command names a hash whose fields are all dead.
    pub hollow: bool,
}

pub struct Guide {
    deployment: Simulated<'static>,
    ticks: bool,
}

impl Guide {
    /// Takes on the scenario's setup. Its steps are for [`step`](Self::step).
    pub fn new(profile: Profile, scenario: &Scenario) -> Result<Self, TargetError> {
        let mut deployment = Simulated::new(profile);
        deployment.begin(scenario)?;
        let ticks = scenario.setup.active_expiry != ActiveExpiry::Off;
        Ok(Self { deployment, ticks })
    }

    /// Does the step. After an error the guide is of no further use.
    pub fn step(&mut self, step: &Step) -> Result<Met, TargetError> {
        Ok(self.answer(step)?.0)
    }

    /// Does the step without asking what it meets, which takes a look at every key.
    pub fn pass(&mut self, step: &Step) -> Result<Observation, TargetError> {
        self.deployment.act(&step.action)
    }

    /// Like [`step`](Self::step), with the step's reply.
    pub fn answer(&mut self, step: &Step) -> Result<(Met, Option<Reply>), TargetError> {
        let node = step.action.node().unwrap_or_default();
        self.topology().find(node).map_err(TargetError::unsupported)?;
        let met = self.about_to_meet(&step.action);
        Ok((met, self.deployment.act(&step.action)?.reply))
    }

    pub fn topology(&self) -> &Topology {
        self.deployment.topology()
    }

    pub fn node(&self, id: NodeId) -> &ttlsim_engine::Node {
        self.deployment.node(id)
    }

    pub fn now(&self, node: NodeId) -> UnixMs {
        self.topology().node(node).clock
    }

    pub fn entries(&self, node: NodeId) -> impl Iterator<Item = EntryView<'_>> {
        self.deployment.node(node).entries()
    }

    pub fn pause(&self, node: NodeId) -> Option<Pause> {
        self.deployment.node(node).pause()
    }

    pub fn selected(&self, node: NodeId, client: &Client) -> Db {
        let connection = self.deployment.connection(node, client);
        connection.map_or(Db(0), |id| self.deployment.node(node).selected(id))
    }

    pub fn in_transaction(&self, node: NodeId, client: &Client) -> bool {
        let connection = self.deployment.connection(node, client);
        connection.is_some_and(|id| self.deployment.node(node).in_transaction(id))
    }

    pub fn is_blocked(&self, node: NodeId, client: &Client) -> bool {
        let connection = self.deployment.connection(node, client);
        connection.is_some_and(|id| self.deployment.node(node).is_blocked(id))
    }

    pub fn has_blocked_client(&self) -> bool {
        self.deployment.has_blocked_client()
    }

    /// The deadline of every key and field on the node, passed or not.
    pub fn deadlines(&self, node: NodeId) -> impl Iterator<Item = UnixMs> {
        self.entries(node).flat_map(|entry| {
            entry.deadline.into_iter().chain(entry.field_deadlines().map(|(deadline, _)| deadline))
        })
    }

    /// Whether the node's background cycle could find work now.
    pub fn has_due(&self, node: NodeId) -> bool {
        self.deployment.node(node).next_deadline().is_some_and(|due| due <= self.now(node))
    }

    /// Whether any node holds a dead key or field.
    pub fn has_dead(&self) -> bool {
        self.topology().ids().any(|id| self.deadlines(id).any(|deadline| deadline < self.now(id)))
    }

    /// Whether the node holds a hash whose fields are all dead.
    pub fn has_hollow_hash(&self, node: NodeId) -> bool {
        self.entries(node).any(|entry| is_hollow(&entry, self.now(node)))
    }

    fn about_to_meet(&self, action: &Action) -> Met {
        match action {
            Action::Call(call) if !self.in_transaction(call.node, &call.client) => {
                self.named_by(call)
            }
            Action::Advance(span) if self.ticks => {
                let Some(tick) = self.topology().ticks(*span).next_back() else {
                    return Met::default();
                };
                let now = self.now(NodeId::PRIMARY) + tick;
                let lives = self.deadlines(NodeId::PRIMARY).map(|at| Life::of(Some(at), now));
                let key = lives.max_by_key(|&life| (life == Life::Due, life)).unwrap_or_default();
                Met { key, ..Met::default() }
            }
            _ => Met::default(),
        }
    }

    fn named_by(&self, call: &Call) -> Met {
        let mut met = Met::default();
        let args = unwrapped(&call.args);
        let Some(command) = commands::find(&args[0]) else { return met };
        let (now, db) = (self.now(call.node), self.selected(call.node, &call.client));
        let now = now + call.takes.map_or(Span::ZERO, |takes| takes.span);
        let volatile = |entry: &EntryView| {
            entry.deadline.is_some() || entry.field_deadlines().next().is_some()
        };
        let mut entries =
            self.entries(call.node).filter(|entry| entry.db == db && volatile(entry)).peekable();
        if entries.peek().is_none() {
            return met;
        }
        let roles = command.roles(args);
        let names =
            |role, word: &Bytes| args.iter().zip(&roles).any(|named| named == (word, &Some(role)));
        let all_keys = command.is(Flags::KEYSPACE);
        let all_fields = command.is(Flags::FIELDS) && !roles.contains(&Some(Arg::Field));
        for entry in entries.filter(|entry| all_keys || names(Arg::Key, entry.key)) {
            met.key = met.key.max(Life::of(entry.deadline, now));
            met.hollow |= is_hollow(&entry, now);
            for (deadline, field) in entry.field_deadlines() {
                if all_fields || names(Arg::Field, field) {
                    met.field = met.field.max(Life::of(Some(deadline), now));
                }
            }
        }
        met
    }
}

fn is_hollow(entry: &EntryView, now: UnixMs) -> bool {
    let dead = entry.field_deadlines().take_while(|&(deadline, _)| deadline < now).count();
    matches!(entry.value, Value::Hash(hash) if hash.len() == dead)
}
