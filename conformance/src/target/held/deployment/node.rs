//! One node of a scenario. Its server process is replaced at each restart.

use std::collections::BTreeMap;

use ttlsim_engine::{Bytes, Pause, Reply, UnixMs};
use ttlsim_sim::run::size::TranscriptSize;
use ttlsim_sim::run::target::{Limit, Observation, TargetError};
use ttlsim_sim::scenario::Persistence;
use ttlsim_sim::scenario::action::{Client, NodeId};

use super::calls::ClientConnection;
use super::probed::ProbedProgram;
use super::recorder::Recorder;
use super::relay::Relay;
use super::requirements::Requirements;
use crate::resp;
use crate::target::events::EVENT_CLASSES;
use crate::target::held::{Reclaiming, Server};
use crate::target::process::{Scratch, unavailable};
use crate::target::settings::{SavedSettings, value_of};
use crate::target::{Result, Setting};

const DISTANT_SAVE_POINT: &str = "2000000000 2000000000";

/// A server that [may reuse ids](ProbedProgram::may_reuse_ids) is replaced after this many writes.
/// Kvrocks's counter has 2,048 values, and a write takes up to three.
const MOST_WRITES: usize = 600;

const MOST_SPARE: usize = 2;

pub struct Node {
    pub id: NodeId,
    pub probed: ProbedProgram,
    pub running: Option<Running>,
    /// The files that the node persisted, while it is down.
    files: Option<Scratch>,
    /// The link to its upstream, if the node is a replica.
    pub relay: Option<Relay>,
}

/// A node's server, with the state that lasts only as long as that process.
pub struct Running {
    pub server: Server,
    pub recorder: Recorder,
    pub clients: BTreeMap<Client, ClientConnection>,
    /// The connections of earlier scenarios that are as good as new.
    pub spare: Vec<ClientConnection>,
    /// The settings that the scenario has changed, with the values that they had before.
    saved: SavedSettings,
    /// How many words the scenario has sent to the server.
    pub words_sent: i64,
    /// How many writes all scenarios have sent to it, if it is not Redis inside.
    pub writes: usize,
    /// The size of its replies to the scenario.
    pub received: TranscriptSize,
    /// Whether ticks are to reclaim, which the scenario can switch off with `DEBUG`.
    pub reclaims: bool,
    pub pause: Option<Pause>,
    /// Whether a tick may have left an `avg_ttl` in a database.
    pub has_sampled: bool,
    /// Whether the server may hold state that cannot be undone, and so must not be reused.
    pub tainted: bool,
    /// Whether its program always starts from an AOF, which then has to stand in for the RDB file.
    starts_from_aof: bool,
}

impl Node {
    pub fn new(id: NodeId, probed: ProbedProgram) -> Self {
        Self { id, probed, running: None, files: None, relay: None }
    }

    pub fn up(&mut self) -> &mut Running {
        self.running.as_mut().expect("the topology refuses steps on a node that is down")
    }

    /// Makes sure that a server runs with the scenario's settings and clock, perhaps with old keys.
    /// Returns whether it was newly started.
    pub fn prepare(&mut self, needs: &Requirements) -> Result<bool> {
        let setup = &needs.setup;
        self.files = None;
        let mut is_new = self.running.as_ref().is_none_or(|running| {
            running.tainted || (running.writes > MOST_WRITES && self.probed.may_reuse_ids())
        });
        if is_new {
            self.launch(setup.clock, &[], unavailable)?;
        } else {
            let running = self.up();
            running.clients.clear();
            // A connection keeps the rights that it was opened with.
            running.spare.truncate(if needs.changes_rights { 0 } else { MOST_SPARE });
            (running.words_sent, running.reclaims) = (0, true);
            running.received = TranscriptSize::default();
            running.restore_settings()?;
            running.server.wind_clock(setup.clock)?;
        }
        match setup.config.iter().try_for_each(|(name, value)| self.up().configure(name, value)) {
            // Some settings can only be given at the start.
            Err(TargetError::Unsupported(why)) if self.probed.program.takes_settings() => {
                self.launch(setup.clock, &setup.config, unavailable).map_err(
                    |error| match error {
                        TargetError::Unsupported(Limit::Setting { .. }) => error,
                        _ => TargetError::Unsupported(why),
                    },
                )?;
                (self.up().tainted, is_new) = (true, true);
            }
            outcome => outcome?,
        }
        self.up().tainted |= needs.spoils_server();
        self.choose_events(needs, is_new)?;
        Ok(is_new)
    }

    /// Records the events that the scenario chooses. A new server has been set to raise all of them.
    fn choose_events(&mut self, needs: &Requirements, is_new: bool) -> Result<()> {
        let running = self.up();
        running.recorder.hear_keyspace(&mut running.server, needs.chooses_events)?;
        let given = needs.setup.config.iter().filter(|_| is_new);
        let mut classes = given.filter(|(name, _)| name.eq_ignore_ascii_case(EVENT_CLASSES));
        classes.try_for_each(|(name, value)| running.configure(name, value))
    }

    /// Starts a server on the node's files, if it has any, and subscribes to its events.
    fn launch(
        &mut self,
        now: UnixMs,
        settings: &[Setting],
        on_failed_start: fn(TargetError) -> TargetError,
    ) -> Result<()> {
        (self.running, self.relay) = (None, None);
        let scratch = self.files.take().map_or_else(Scratch::new, Ok)?;
        let arguments = [&self.probed.arguments, settings].concat();
        let mut server = Server::start_in(scratch, &self.probed.program, now, &arguments)
            .map_err(on_failed_start)?;
        self.probed.at_start.reset(settings, |args| server.call(args))?;
        if self.probed.program.takes_settings() {
            settings.iter().try_for_each(|setting| enforce(&mut server, setting))?;
        }
        if self.id != NodeId::PRIMARY {
            server.process.name = format!("the server of `{}`", self.id);
        }
        let mut recorder = Recorder::new(self.id);
        if self.probed.blind.events.is_none() {
            recorder.subscribe(&mut server)?;
        }
        self.running = Some(Running::new(&self.probed, server, recorder));
        Ok(())
    }

    /// Starts to record what the node propagates as a primary.
    pub fn tap(&mut self) -> Result<()> {
        let can_be_tapped = self.probed.blind.propagated.is_none();
        let Running { server, recorder, .. } = self.up();
        if can_be_tapped && !recorder.is_tapped() { recorder.tap(server) } else { Ok(()) }
    }

    pub fn stop(&mut self, persistence: Persistence) -> Result<()> {
        self.up().recorder.untap();
        if self.probed.is_undriven() && persistence == Persistence::None {
            return self.crash(persistence);
        } else if self.probed.is_undriven() {
            // A server that has this setting saves on SIGTERM only if it is set.
            self.up().server.call(["CONFIG", "SET", "save", DISTANT_SAVE_POINT])?;
            self.up().server.run_monotonic();
            self.up().server.process.terminate()?;
        } else {
            self.up().server.shut_down(persistence == Persistence::Rdb)?;
        }
        self.keep_files(persistence)
    }

    pub fn crash(&mut self, persistence: Persistence) -> Result<()> {
        // Redis has answered every command, so it is no longer writing its files. Others may be.
        if self.probed.is_undriven() {
            self.up().server.process.kill()?;
        }
        self.keep_files(persistence)
    }

    fn keep_files(&mut self, persistence: Persistence) -> Result<()> {
        if persistence != Persistence::None {
            self.files = Some(self.up().server.process.take_files()?);
        }
        (self.running, self.relay) = (None, None);
        Ok(())
    }

    /// Starts the node again in the middle of a scenario.
    pub fn restart(&mut self, needs: &Requirements, now: UnixMs, follows: bool) -> Result<()> {
        let mut settings = needs.setup.config.clone();
        let is_redis = !self.probed.is_undriven();
        let appends = is_redis && keeps_aof(needs, self.probed.at_start.appends());
        if appends {
            settings.push(("appendonly".to_owned(), "yes".to_owned()));
        }
        // A replica must know what it is before it loads its files, or it would drop dead keys.
        let dead_end = (follows && is_redis).then(Relay::dead_end).transpose()?;
        if let Some(address) = dead_end.as_ref().map(Relay::address) {
            settings.push(("replicaof".to_owned(), format!("{} {}", address.ip(), address.port())));
        }
        // The program started before, so a failure now comes from its own files, and is a crash.
        self.launch(now, &settings, |error| match error {
            TargetError::Unavailable(cause) => TargetError::Crashed { cause, log: String::new() },
            other => other,
        })?;
        self.relay = dead_end;
        let may_reuse_ids = self.probed.may_reuse_ids();
        self.choose_events(needs, true)?;
        let running = self.up();
        running.tainted = may_reuse_ids || !needs.setup.config.is_empty() || needs.spoils_server();
        if appends {
            running.saved.0.push(("appendonly".into(), "no".into()));
        }
        if is_redis {
            running.give_save_point(needs)?;
            running.give_backlog(needs)?;
        }
        if follows { Ok(()) } else { self.tap() }
    }
}

fn keeps_aof(needs: &Requirements, starts_from_aof: bool) -> bool {
    needs.appends() || (starts_from_aof && needs.snapshots())
}

/// Checks that a setting given as an argument is in force: a wrapper's arguments may override it.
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
    pub fn new(probed: &ProbedProgram, server: Server, recorder: Recorder) -> Self {
        Self {
            server,
            recorder,
            clients: BTreeMap::new(),
            spare: Vec::new(),
            saved: SavedSettings::default(),
            words_sent: 0,
            writes: 0,
            received: TranscriptSize::default(),
            reclaims: true,
            pause: None,
            has_sampled: true,
            tainted: false,
            starts_from_aof: probed.at_start.appends(),
        }
    }

    /// Sends a marker, which assigns the effects so far to this observation, or to none. During a
    /// pause that has to wait.
    pub fn mark(&mut self, observation: Option<usize>) -> Result<()> {
        if self.pause.is_some() {
            return Ok(());
        }
        self.recorder.mark(&mut self.server, observation)
    }

    pub fn collect(&mut self, seen: &mut [Observation]) -> Result<()> {
        self.recorder.collect(seen).map_err(|error| self.server.failure(&error))
    }

    /// Removes the scripts and functions that a scenario has loaded. A read-only replica loses its
    /// functions with its primary.
    pub fn flush_lua(&mut self, stores: &[&str]) -> Result<()> {
        for store in stores {
            let reply = self.server.call([store, "FLUSH"])?;
            let is_replica = matches!(&reply, Reply::Error(why) if why.starts_with(b"READONLY"));
            self.tainted |= reply != Reply::ok() && !is_replica;
        }
        Ok(())
    }

    /// Rules out the reuse of a server that still has functions, as a replica may whose link is down.
    pub fn check_functions(&mut self) -> Result<()> {
        self.tainted =
            self.tainted || !resp::items(&self.server.call(["FUNCTION", "LIST"])?).is_empty();
        Ok(())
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
    pub fn clear_records(&mut self, needs: &Requirements) -> Result<()> {
        if self.server.reclaiming != Reclaiming::Undriven {
            self.server.process.forget_snapshots()?;
            self.give_save_point(needs)?;
            self.give_backlog(needs)?;
            if keeps_aof(needs, self.starts_from_aof) {
                self.configure("appendonly", "yes")?;
                self.server.await_saves()?;
            }
        }
        let reply = self.server.call(["CONFIG", "RESETSTAT"])?;
        let is_reset = self.server.is_measured && reply == Reply::ok();
        if needs.reads_counters && !is_reset { self.check_counters() } else { Ok(()) }
    }

    /// A server that has a save point, as one has by default, also saves at `FLUSHALL`. This one is
    /// never reached.
    fn give_save_point(&mut self, needs: &Requirements) -> Result<()> {
        if needs.snapshots() { self.configure("save", DISTANT_SAVE_POINT) } else { Ok(()) }
    }

    /// Makes room for all that a replica can miss, so that the size of the stream never decides
    /// whether it resumes.
    fn give_backlog(&mut self, needs: &Requirements) -> Result<()> {
        if needs.resumes { self.configure("repl-backlog-size", "512mb") } else { Ok(()) }
    }

    /// An upper bound on the keys that clients have written to this replica.
    pub fn most_own_keys(&self) -> i64 {
        let lifts = |name: &Bytes| name.is("replica-read-only") || name.is("slave-read-only");
        let is_writable = self.tainted || self.saved.0.iter().any(|saved| lifts(&saved.0));
        // It takes two words to give a key a timeout.
        if is_writable { self.words_sent / 2 } else { 0 }
    }

    /// Changes a setting until the next scenario.
    pub fn configure(&mut self, name: &str, value: &str) -> Result<()> {
        let before = (self.tainted, self.saved.0.len());
        self.remember_setting(&name.into())?;
        if let Reply::Error(_) = self.server.call(["CONFIG", "SET", name, value])? {
            // A refusal leaves nothing to undo.
            self.tainted = before.0;
            self.saved.0.truncate(before.1);
            return Err(Limit::Lacks(format!("the setting {name} {value}")).into());
        }
        Ok(())
    }

    /// Notes the value of a setting that is about to change.
    pub fn remember_setting(&mut self, name: &Bytes) -> Result<()> {
        // A change of `hz` can exhaust the quota of fields per tick; see `expires_many_fields`.
        self.tainted |= name.is("hz");
        self.tainted |= !self.saved.save(name, |args| self.server.call(args))?;
        Ok(())
    }

    pub fn restore_settings(&mut self) -> Result<()> {
        for command in std::mem::take(&mut self.saved).undo() {
            if self.server.call(&command)? != Reply::ok() {
                return Err(TargetError::unsupported(format!("{} cannot be set back", command[2])));
            }
        }
        Ok(())
    }
}
