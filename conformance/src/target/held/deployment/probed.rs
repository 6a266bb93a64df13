//! What a program can do, found by trying, and which scenarios that rules out.

use std::sync::{Arc, OnceLock};

use ttlsim_engine::{Protocol, Release, Reply};
use ttlsim_sim::run::target::{BlindSpots, Limit, TargetError};
use ttlsim_sim::scenario::action::{Action, Change, NodeId};
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario, Setup};

use super::node::{Node, Running};
use super::recorder::Recorder;
use super::requirements::Requirements;
use super::undriven;
use crate::target::capabilities;
use crate::target::class::{CommandClass, calls, classify, is_any};
use crate::target::held::{Reclaiming, Server, Timekeeping};
use crate::target::process::{Program, unavailable};
use crate::target::settings::{Overrides, View};
use crate::target::{Result, Setting, cannot};

const NO_DEBUG: &str = "the server refuses DEBUG SET-ACTIVE-EXPIRE";
pub const OWN_MOMENTS: &str =
    "the server refuses DEBUG SET-ACTIVE-EXPIRE, so it expires keys at moments of its own";

/// A program, and what is known of the servers that it starts.
#[derive(Clone, Debug)]
pub struct ProbedProgram {
    pub program: Program,
    pub release: Release,
    pub is_measured: bool,
    pub blind: BlindSpots,
    pub reclaiming: Reclaiming,
    speaks_resp3: bool,
    /// Found out at the first pause, since a server that does not is found only by a long silence.
    pub streams_to_monitors: Arc<OnceLock<bool>>,
    /// The defaults that undo the program's own settings, to be given as arguments.
    pub arguments: Vec<Setting>,
    /// The settings that a server starts with in spite of those arguments.
    pub at_start: Overrides,
    /// The settings that `CONFIG SET` does not undo either.
    fixed: Overrides,
}

impl ProbedProgram {
    /// Starts the program and tries its features. Also returns that server, as the first primary.
    pub fn probe(program: Program) -> Result<(Self, Node)> {
        let what = format!("use `{program}`");
        Self::try_features(program).map_err(|error| match error {
            TargetError::Unavailable(_) => error,
            other => cannot(&what, unavailable(other)),
        })
    }

    fn try_features(program: Program) -> Result<(Self, Node)> {
        let start =
            |arguments: &[Setting]| Server::start(&program, Setup::default().clock, arguments);
        let read =
            |server: &mut Server| Overrides::read(server.release(), |args| server.call(args));
        let mut server = start(&[])?;
        let (mut at_start, mut arguments) = (read(&mut server)?, Vec::new());
        let defaults = at_start.defaults(&[]);
        // A program that refuses these arguments has its settings changed once it has started.
        if program.takes_settings()
            && !defaults.is_empty()
            && let Ok(mut second) = start(&defaults)
        {
            (at_start, server, arguments) = (read(&mut second)?, second, defaults);
        }
        at_start.reset(&[], |args| server.call(args))?;
        let fixed = capabilities::overrides(server.release(), true, |args| server.call(args))?;
        server.require(&["FLUSHALL"])?;
        let hello = server.connect()?.call(["HELLO", "3"]);
        let speaks_resp3 = hello.is_ok_and(|reply| !matches!(reply, Reply::Error(_)));

        let mut recorder = Recorder::default();
        let mut events = blind_spot(recorder.subscribe(&mut server), &mut server)?;
        let blind = if server.reclaiming == Reclaiming::Undriven {
            if events.is_none() && !recorder.hears_a_write(&mut server)? {
                recorder = Recorder::default();
                events = Some("the server raises no event for a write".to_owned());
            }
            BlindSpots { events, propagated: Some(OWN_MOMENTS.to_owned()) }
        } else {
            BlindSpots { events, propagated: blind_spot(recorder.tap(&mut server), &mut server)? }
        };
        let (release, reclaiming) = (server.release(), server.reclaiming);
        let probed = Self {
            program,
            release,
            is_measured: server.is_measured,
            blind,
            reclaiming,
            speaks_resp3,
            streams_to_monitors: Arc::default(),
            arguments,
            at_start,
            fixed,
        };
        let mut node = Node::new(NodeId::PRIMARY, probed.clone());
        node.running = Some(Running::new(&probed, server, recorder));
        Ok((probed, node))
    }

    pub fn is_undriven(&self) -> bool {
        self.reclaiming == Reclaiming::Undriven
    }

    /// Whether it may be a store on disk that numbers its values by the wall clock and a counter.
    ///
    /// Such a store keeps deleted values for a while, and each scenario sets that clock back. So once the
    /// counter has come round or started again, a new set can inherit the members of an old one.
    pub fn may_reuse_ids(&self) -> bool {
        self.is_undriven()
            && self.program.takes_folder()
            && matches!(Timekeeping::of(&self.program), Some(Timekeeping::Wall(_)))
    }

    /// Refuses a scenario that this program's servers cannot be judged on. `allows_for_cycle` says
    /// whether the caller accepts every moment of reclaiming.
    pub fn admit(&self, scenario: &Scenario, allows_for_cycle: bool) -> Result<()> {
        let limit = self.obstacle(scenario).map(Limit::Other).or_else(|| self.setting(scenario));
        match limit {
            Some(limit) => Err(limit.into()),
            None if !self.is_undriven() => Ok(()),
            None if !allows_for_cycle
                && undriven::depends_on_reclaiming(scenario, self.release) =>
            {
                Err(Limit::DependsOnReclaiming.into())
            }
            None => undriven::admit(self, scenario),
        }
    }

    /// The setting that the scenario relies on and cannot be given.
    fn setting(&self, scenario: &Scenario) -> Option<Limit> {
        let idle = scenario.total_wait();
        let view = View { blind: &self.blind, real_time: false, idle, one_slot: false };
        let while_loading = || self.at_start.while_loading().limit(scenario, &view);
        self.fixed.limit(scenario, &view).or_else(|| restarts(scenario).then(while_loading)?)
    }

    fn obstacle(&self, scenario: &Scenario) -> Option<String> {
        let setup = &scenario.setup;
        if setup.protocol == Protocol::Resp3 && !self.speaks_resp3 {
            return Some("the server does not speak RESP3".to_owned());
        }

        if let Some(why) = self.blind.events.as_ref().filter(|_| scenario.sets("maxmemory")) {
            return Some(format!("evictions cannot be followed without events: {why}"));
        }

        let restarts = restarts(scenario);
        if self.is_undriven() {
            let needs_folder = restarts && setup.persistence != Persistence::None;
            return (needs_folder && !self.program.takes_folder())
                .then(|| "the command has no `{dir}`, which restarts need".to_owned());
        }
        if restarts || setup.replicas > 0 {
            let what = if restarts { "restarts" } else { "replicas" };
            if self.reclaiming != Reclaiming::Switched {
                return Some(format!("{NO_DEBUG}, which {what} need"));
            }
            if !self.program.takes_folder() {
                return Some(format!("the command has no `{{dir}}`, which {what} need"));
            }
            let needs_aof = setup.persistence == Persistence::Aof && !self.at_start.appends();
            let needs_arguments = needs_aof || setup.replicas > 0;
            if restarts && needs_arguments && !self.program.takes_settings() {
                return Some(
                    "a command cannot be restarted as a replica or from an AOF".to_owned(),
                );
            }
            if let (true, Some(why)) = (setup.replicas > 0, &self.blind.propagated) {
                return Some(format!("replicas cannot follow it: {why}"));
            }
        }

        let has = |class| calls(scenario).any(|args| classify(args) == class);
        if self.reclaiming == Reclaiming::AtEveryTick && has(CommandClass::SavesInBackground) {
            return Some(format!("{NO_DEBUG}, which waiting for a background save needs"));
        }
        if restarts && self.at_start.appends() && Requirements::new(scenario).resumes {
            return Some(
                "the server always starts from an AOF, from which no link resumes".to_owned(),
            );
        }

        // Only events tell the engine which keys a sampling cycle took.
        if let Some(why) = &self.blind.events
            && setup.active_expiry == ActiveExpiry::Sampled
            && undriven::depends_on_reclaiming(scenario, self.release)
        {
            return Some(format!("the sampling cycle cannot be followed without events: {why}"));
        }

        (self.reclaiming == Reclaiming::AtEveryTick
            && calls(scenario).any(|args| is_any(args, "INFO")))
        .then(|| format!("{NO_DEBUG}, so its statistics are reset after every tick"))
    }
}

fn restarts(scenario: &Scenario) -> bool {
    let mut actions = scenario.steps.iter().map(|step| &step.action);
    actions.any(|action| matches!(action, Action::Change(Change::Stop | Change::Crash, _)))
}

/// Why events or propagation cannot be recorded, if the attempt to start recording failed.
fn blind_spot(attempt: Result<()>, server: &mut Server) -> Result<Option<String>> {
    match attempt {
        Ok(()) => Ok(None),
        Err(TargetError::Unsupported(why)) => Ok(Some(why.to_string())),
        // A server that still answers has not crashed: it only lacks this feature of Redis.
        Err(error) => server.wake().map(|()| Some(format!("on being asked for them, {error}"))),
    }
}
