//! One node of a scenario, through the servers that play it one after another.

use std::collections::BTreeMap;

use ttlsim_engine::{Bytes, Reply, UnixMs};
use ttlsim_sim::run::size::TranscriptSize;
use ttlsim_sim::run::target::{Limit, Observation, TargetError};
use ttlsim_sim::scenario::Persistence;
use ttlsim_sim::scenario::action::{Client, NodeId};

use super::calls::Session;
use super::capabilities::Capabilities;
use super::plan::Plan;
use super::recorder::Recorder;
use super::relay::Relay;
use crate::resp;
use crate::target::held::Server;
use crate::target::process::scratch::Scratch;
use crate::target::settings::value_of;
use crate::target::{Result, Setting};

pub struct Node {
    pub id: NodeId,
    pub kind: Capabilities,
    pub running: Option<Running>,
    /// What it persisted, while it is down.
    files: Option<Scratch>,
    /// The way to the primary, if its server has been told to follow that.
    pub relay: Option<Relay>,
}

/// A node's server, and all that ends with it.
pub struct Running {
    pub server: Server,
    pub recorder: Recorder,
    pub sessions: BTreeMap<Client, Session>,
    /// The settings that the scenario has changed, with the values that they had before.
    changed: Vec<(Bytes, Bytes)>,
    /// The total length of the scenario's commands to it.
    pub words_sent: i64,
    /// The size of its replies to the scenario.
    pub received: TranscriptSize,
    /// Whether ticks are to reclaim, which the scenario can switch off with `DEBUG`.
    pub reclaims: bool,
    /// Whether it may hold something that cannot be undone.
    pub spoiled: bool,
    /// Whether its program always starts from an AOF, which then has to stand in for the RDB file.
    starts_from_aof: bool,
}

impl Node {
    pub fn new(id: NodeId, kind: Capabilities) -> Self {
        Self { id, kind, running: None, files: None, relay: None }
    }

    pub fn adopt(kind: Capabilities, server: Server, recorder: Recorder) -> Self {
        Self {
            running: Some(Running::new(&kind, server, recorder)),
            ..Self::new(NodeId::PRIMARY, kind)
        }
    }

    pub fn up(&mut self) -> &mut Running {
        self.running.as_mut().expect("the topology refuses steps on a node that is down")
    }

    /// Has a server running with the scenario's settings and clock, though perhaps with old keys.
    /// Says whether it is a new one.
    pub fn prepare(&mut self, plan: &Plan) -> Result<bool> {
        let setup = &plan.setup;
        self.files = None;
        let mut is_new = self.running.as_ref().is_none_or(|running| running.spoiled);
        if is_new {
            self.launch(setup.clock, &[])?;
        } else {
            self.up().sessions.clear();
            (self.up().words_sent, self.up().reclaims) = (0, true);
            self.up().received = TranscriptSize::default();
            self.up().restore_settings()?;
            self.up().server.wind_clock(setup.clock)?;
        }
        match setup.config.iter().try_for_each(|(name, value)| self.up().configure(name, value)) {
            // Some settings can only be given at the start.
            Err(TargetError::Unsupported(why)) if self.kind.program.takes_settings() => {
                self.launch(setup.clock, &setup.config).map_err(|error| match error {
                    TargetError::Unsupported(Limit::Setting { .. }) => error,
                    _ => TargetError::Unsupported(why),
                })?;
                (self.up().spoiled, is_new) = (true, true);
            }
            outcome => outcome?,
        }
        self.up().spoiled |= plan.expires_many_fields();
        Ok(is_new)
    }

    /// Starts a server on the node's files, if it has any, and subscribes to its events.
    fn launch(&mut self, now: UnixMs, settings: &[Setting]) -> Result<()> {
        (self.running, self.relay) = (None, None);
        let scratch = self.files.take().map_or_else(Scratch::new, Ok)?;
        let arguments = [&self.kind.arguments, settings].concat();
        let mut server = Server::start_in(scratch, &self.kind.program, now, &arguments)?;
        self.kind.at_start.reset(settings, |args| server.call(args))?;
        if self.kind.program.takes_settings() {
            settings.iter().try_for_each(|setting| enforce(&mut server, setting))?;
        }
        if self.id != NodeId::PRIMARY {
            server.process.name = format!("the server of `{}`", self.id);
        }
        let mut recorder = Recorder::new(self.id);
        if self.kind.blind.events.is_none() {
            recorder.subscribe(&mut server)?;
        }
        self.running = Some(Running::new(&self.kind, server, recorder));
        Ok(())
    }

    /// Records what it propagates from now on, as a primary.
    pub fn tap(&mut self) -> Result<()> {
        let can_be_tapped = self.kind.blind.propagated.is_none();
        let Running { server, recorder, .. } = self.up();
        if can_be_tapped && !recorder.is_tapped() { recorder.tap(server) } else { Ok(()) }
    }

    pub fn stop(&mut self, persistence: Persistence) -> Result<()> {
        self.up().recorder.untap();
        self.up().server.shut_down(persistence == Persistence::Rdb)?;
        self.crash(persistence)
    }

    pub fn crash(&mut self, persistence: Persistence) -> Result<()> {
        // It has answered all that it was sent, so it is done with its files.
        if persistence != Persistence::None {
            self.files = Some(self.up().server.process.take_files()?);
        }
        (self.running, self.relay) = (None, None);
        Ok(())
    }

    /// Starts it again in the middle of a scenario.
    pub fn restart(&mut self, plan: &Plan, now: UnixMs, follows: bool) -> Result<()> {
        let mut settings = plan.setup.config.clone();
        let appends = keeps_aof(plan, self.kind.at_start.appends());
        if appends {
            settings.push(("appendonly".to_owned(), "yes".to_owned()));
        }
        // A replica must know what it is before it loads its files, or it would drop dead keys.
        let dead_end = follows.then(Relay::dead_end).transpose()?;
        if let Some(address) = dead_end.as_ref().map(Relay::address) {
            settings.push(("replicaof".to_owned(), format!("{} {}", address.ip(), address.port())));
        }
        // It started before, so it is what it wrote that keeps it from starting now.
        self.launch(now, &settings).map_err(|error| match error {
            TargetError::Unavailable(message) => {
                let (cause, log) = message.split_once('\n').unwrap_or((&message, ""));
                TargetError::Crashed { cause: cause.to_owned(), log: log.to_owned() }
            }
            other => other,
        })?;
        self.relay = dead_end;
        let running = self.up();
        running.spoiled = !plan.setup.config.is_empty() || plan.expires_many_fields();
        if appends {
            running.changed.push(("appendonly".into(), "no".into()));
        }
        running.give_save_point(plan)?;
        if follows { Ok(()) } else { self.tap() }
    }
}

fn keeps_aof(plan: &Plan, starts_from_aof: bool) -> bool {
    plan.appends() || (starts_from_aof && plan.snapshots())
}

/// Sees to a setting that was given as an argument, which a wrapper's own arguments may outrank.
fn enforce(server: &mut Server, (name, wanted): &Setting) -> Result<()> {
    // Once the files are loaded it is too late for `appendonly`, and no wrapper has `replicaof`.
    if name == "replicaof"
        || (name != "appendonly" && server.call(["CONFIG", "SET", name, wanted])? == Reply::ok())
    {
        return Ok(());
    }
    match value_of(name, |args| server.call(args))? {
        Some(value) if !value.eq_ignore_ascii_case(wanted) => {
            Err(Limit::Setting { name: name.clone(), value }.into())
        }
        _ => Ok(()),
    }
}

impl Running {
    fn new(kind: &Capabilities, server: Server, recorder: Recorder) -> Self {
        Self {
            server,
            recorder,
            sessions: BTreeMap::new(),
            changed: Vec::new(),
            words_sent: 0,
            received: TranscriptSize::default(),
            reclaims: true,
            spoiled: false,
            starts_from_aof: kind.at_start.appends(),
        }
    }

    /// Closes the observation that the server's latest effects belong to, if any.
    pub fn mark(&mut self, observation: Option<usize>) -> Result<()> {
        self.recorder.mark(&mut self.server, observation)
    }

    pub fn collect(&mut self, seen: &mut [Observation]) -> Result<()> {
        self.recorder.collect(seen).map_err(|error| self.server.failure(&error))
    }

    /// Removes every key, here and on the replicas.
    pub fn empty(&mut self) -> Result<()> {
        if self.recorder.is_blind() {
            return self.server.require(&["FLUSHALL"]).map(drop);
        }
        // Outside a transaction Redis hands the work to another thread, at six times the cost.
        let flush: [&[&str]; 4] = [&["MULTI"], &["FLUSHALL"], &["EXEC"], &self.recorder.marker()];
        let replies = self.server.pipeline(flush)?;
        self.recorder.expect(None);
        if resp::items(&replies[2]) != [Reply::ok()] {
            self.server.require(&["FLUSHALL"])?;
            self.mark(None)?;
        }
        Ok(())
    }

    /// Forgets the snapshots and statistics of earlier scenarios, and starts to persist.
    pub fn clear_records(&mut self, plan: &Plan) -> Result<()> {
        self.server.process.forget_snapshots()?;
        self.give_save_point(plan)?;
        if keeps_aof(plan, self.starts_from_aof) {
            self.configure("appendonly", "yes")?;
            self.server.await_saves()?;
        }
        self.server.call(["CONFIG", "RESETSTAT"]).map(drop)
    }

    /// A server that has a save point, as one has by default, also saves at `FLUSHALL`. This one is
    /// never reached.
    fn give_save_point(&mut self, plan: &Plan) -> Result<()> {
        if plan.snapshots() { self.configure("save", "2000000000 2000000000") } else { Ok(()) }
    }

    /// For a replica: no fewer than the keys that clients have written to it.
    pub fn most_own_keys(&self) -> i64 {
        let lifts = |name: &Bytes| name.is("replica-read-only") || name.is("slave-read-only");
        let is_writable = self.spoiled || self.changed.iter().any(|changed| lifts(&changed.0));
        // It takes two words to give a key a timeout.
        if is_writable { self.words_sent / 2 } else { 0 }
    }

    /// Changes a setting until the next scenario.
    pub fn configure(&mut self, name: &str, value: &str) -> Result<()> {
        self.remember_setting(&name.into())?;
        self.server.require(&["CONFIG", "SET", name, value]).map(drop)
    }

    /// Notes the value of a setting that is about to change.
    pub fn remember_setting(&mut self, name: &Bytes) -> Result<()> {
        // It lowers the number of fields that a tick may reclaim; see `Plan::expires_many_fields`.
        self.spoiled |= name.is("hz");
        if self.changed.iter().any(|changed| changed.0 == *name) {
            return Ok(());
        }
        let reply = self.server.call([b"CONFIG", &b"GET"[..], name])?;
        match resp::items(&reply).get(1).and_then(resp::text) {
            Some(value) => self.changed.push((name.clone(), value.into())),
            None => self.spoiled = true,
        }
        Ok(())
    }

    /// Last first, because one setting may have been changed under two names.
    pub fn restore_settings(&mut self) -> Result<()> {
        while let Some((name, value)) = self.changed.pop() {
            if self.server.call([b"CONFIG", &b"SET"[..], &name, &value])? != Reply::ok() {
                return Err(TargetError::unsupported(format!("{name} cannot be set back")));
            }
        }
        Ok(())
    }
}
