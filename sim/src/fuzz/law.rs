//! Laws that a server can be held to with itself as the oracle.
//!
//! The sweep and restart laws name a *control*: the same history without lazy reclaiming, or
//! without the restart. The server runs both, and some of the replies must be equal. For the
//! replica law one run is enough, in which each read of the replica is *mirrored* on the primary.
//! The [instant](super::instant) law compares many runs, in which the clock moves at different moments.
//! No expected value comes from the engine, so a law finds the defects that a profile copies. The
//! engine only says where a known benign difference may arise.

pub mod script;

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::{Profile, Span};

use super::generate::{Guide, Law, Life, Met};
use crate::model::Profiles;
use crate::model::undriven::{Cycle, Dependence};
use crate::run::target::{Target, TargetError};
use crate::scenario::action::{Action, Call, Change, Client, NodeId};
use crate::scenario::{ActiveExpiry, Persistence, Scenario, Step};

/// What a law says of one step's reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Claim {
    /// Whether the two runs must give the same reply.
    pub is_equal: bool,
    /// Reclaiming a field trips `WATCH`. If that aborts only one run's `EXEC`, the law says no more.
    pub may_abort: bool,
    /// Whether the step can count a dead key, or a dead field, in either run.
    dead_key: bool,
    dead_field: bool,
}

impl Claim {
    /// Whether the command's reply is a count that dead entries are allowed to be in, and some are.
    pub fn excuses(self, command: &str) -> bool {
        match command {
            "DBSIZE" => self.dead_key,
            "HLEN" | "HSET" | "HDEL" => self.dead_field,
            _ => false,
        }
    }
}

impl Law {
    pub fn statement(self) -> &'static str {
        match self {
            Self::Sweep => {
                "what can be read and written is the same whether or not dead entries were reclaimed first"
            }
            Self::Replica => "a caught-up replica has the primary's live values and deadlines",
            Self::Restart => {
                "a restarted node has the live values and deadlines that it had before"
            }
            Self::Script => "a command does the same inside a script as outside",
            Self::Instant => {
                "a command inside which the clock moves acts wholly before the move, or wholly after"
            }
        }
    }

    /// Whether a second server runs the [`control`](Self::control).
    pub fn has_control(self) -> bool {
        matches!(self, Self::Sweep | Self::Restart | Self::Script)
    }

    /// The scenario without the lazy reclaiming, the restart or the scripts that the law tests. Its steps keep
    /// their positions.
    pub fn control(self, scenario: &Scenario) -> Scenario {
        if self == Self::Script {
            return script::control(scenario);
        }
        let mut control = scenario.clone();
        if self == Self::Sweep {
            control.setup.active_expiry = ActiveExpiry::Complete;
            return control;
        }
        (control.setup.replicas, control.setup.persistence) = (0, Persistence::default());
        let mut restarted = false;
        for step in &mut control.steps {
            match &mut step.action {
                Action::Call(call) if restarted || call.node != NodeId::PRIMARY => {
                    *call = on_primary(call, 1)
                }
                Action::Change(_, id) => {
                    restarted |= *id == NodeId::PRIMARY;
                    step.action = Action::Jump { node: None, by: Span::ZERO };
                }
                _ => {}
            }
        }
        control
    }

    /// The [`claims`](Self::claims) on a server that may keep a dead key for any time, or for none.
    pub fn claims_undriven(
        self,
        profile: Profile,
        scenario: &Scenario,
        target: &dyn Target,
    ) -> Result<Vec<Claim>, TargetError> {
        let mut lazy = scenario.clone();
        lazy.setup.active_expiry = ActiveExpiry::Off;
        let mut claims = self.claims(profile, &lazy, &self.control(&lazy))?;
        // Two servers reclaim at different moments, so their data may part ways from such a step on.
        if self.has_control()
            && let Some(open) = Dependence::of(&lazy, &own_cycle(profile, target)).first_other
        {
            claims.truncate(open);
        }
        Ok(claims)
    }

    /// What the law says of each step, for as long as its conditions hold.
    pub fn claims(
        self,
        profile: Profile,
        scenario: &Scenario,
        control: &Scenario,
    ) -> Result<Vec<Claim>, TargetError> {
        let (mut tried, mut standard) =
            (Guide::new(profile, scenario)?, Guide::new(profile, control)?);
        let (mut claims, mut restarted, mut had_fields) = (Vec::new(), false, false);
        for (step, control_step) in scenario.steps.iter().zip(&control.steps) {
            // A transaction can reach any key, in any database.
            let is_exec = step.action.call().is_some_and(|call| call.args[0].is("EXEC"));
            let has_dead = is_exec && (tried.has_dead() || standard.has_dead());
            let (Ok(own), Ok(met)) = (tried.step(step), standard.step(control_step)) else { break };
            let ticks_at_deadline =
                matches!(step.action, Action::Advance(_)) && met.key == Life::Due;
            let lapsed = match (self, &step.action) {
                (Self::Sweep, Action::Jump { by, .. }) if *by < Span::ZERO => true,
                (Self::Sweep, _) => ticks_at_deadline || tried.has_hollow_hash(NodeId::PRIMARY),
                (Self::Restart, Action::Change(Change::Crash, _)) => {
                    scenario.setup.persistence != Persistence::Aof
                }
                (Self::Restart, _) => {
                    ticks_at_deadline && !tried.topology().node(NodeId::PRIMARY).running
                }
                (Self::Replica | Self::Instant | Self::Script, _) => false,
            };
            if lapsed {
                break;
            }
            restarted |= step.action == Action::Change(Change::Start, NodeId::PRIMARY);
            had_fields |= tried
                .entries(NodeId::PRIMARY)
                .any(|entry| entry.field_deadlines().next().is_some());
            let Some(call) = step.action.call() else {
                claims.push(Claim::default());
                continue;
            };
            // A hash whose fields are all dead may or may not exist; its fields do not.
            let reads_live_data = commands::find(&call.args[0]).is_some_and(|command| {
                !command.writes && (!met.hollow || command.is(Flags::FIELDS))
            });
            let state = tried.topology().node(call.node);
            let met_any = |is: fn(&Met) -> bool| has_dead || is(&own) || is(&met);
            claims.push(Claim {
                is_equal: match self {
                    Self::Sweep | Self::Instant | Self::Script => true,
                    Self::Replica => reads_live_data && state.is_replica() && !state.held,
                    Self::Restart => reads_live_data && restarted,
                },
                may_abort: self == Self::Sweep && had_fields && is_exec,
                dead_key: met_any(|met| met.key == Life::Dead || met.hollow),
                dead_field: met_any(|met| met.field == Life::Dead),
            });
        }
        Ok(claims)
    }
}

/// What the target's own cycle may do. That of a measured release may take a key at exactly its deadline.
pub fn own_cycle(profile: Profile, target: &dyn Target) -> Profiles {
    let cycle = Cycle::Own { has_events: false, is_measured: target.is_measured() };
    Profiles { cycle, ..profile.into() }
}

/// The same command from a new client, which has no database selected or transaction open. There
/// is another for each life of the node that the command was meant for.
fn on_primary(call: &Call, life: usize) -> Call {
    let client = Client([b"mirror", &*call.client.0, life.to_string().as_bytes()].concat().into());
    Call { node: NodeId::PRIMARY, client, args: call.args.clone(), takes: None }
}

/// The steps, with each command to a replica followed by the same to the primary. The replica goes
/// first because the primary, in answering, may reclaim the key on both.
pub fn mirrored(steps: &[Step]) -> Vec<Step> {
    let (mut all, mut life) = (Vec::new(), 1);
    for step in steps {
        life += usize::from(matches!(step.action, Action::Change(Change::Start, _)));
        let to_replica = step.action.call().filter(|call| call.node != NodeId::PRIMARY);
        all.push(step.clone());
        all.extend(to_replica.map(|call| Action::Call(on_primary(call, life)).into()));
    }
    all
}
