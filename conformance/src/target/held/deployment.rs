//! The servers of one scenario, as a [`Target`].
//!
//! A scenario's primary and replicas form a `Group` of `Node`s. For speed, servers are emptied and
//! reused rather than restarted, and commands are pipelined, each followed by a marker that
//! separates its events and propagation from the next one's. Servers are emptied as a scenario
//! ends, so that a crash then fails that scenario.

mod calls;
mod following;
mod group;
mod inspection;
mod migration;
mod node;
mod pause;
mod probed;
mod recorder;
mod relay;
mod replay;
mod replication;
mod requirements;
mod time;
mod undriven;

use std::collections::BTreeMap;

use ttlsim_engine::Release;
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::target::{BlindSpots, Limit, Observation, Target};
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::{Scenario, Setup};

use self::group::{Group, Pace};
use self::node::Node;
use self::probed::{OWN_MOMENTS, ProbedProgram};
use self::replay::with_timing;
use self::requirements::Requirements;
use super::{Reclaiming, Timekeeping};
use crate::target::Result;
use crate::target::class::{self, CommandClass, is_any};
use crate::target::outside::Outside;
use crate::target::process::Program;

/// Real servers on held clocks. One thread uses one of these.
pub struct Deployment {
    default: ProbedProgram,
    others: Vec<(NodeId, ProbedProgram)>,
    /// Servers kept for reuse, by the number of replicas. A lone server is kept apart from a linked
    /// pair so that it does not pay for feeding a replica.
    idle: BTreeMap<u8, Group>,
    /// The servers of the current scenario, unless it has failed.
    current: Option<Group>,
    /// The current scenario's earlier actions, kept for a replay while more steps are to come.
    history: Vec<Action>,
    steps_to_come: usize,
    pace: Pace,
    outside: Outside,
    /// Whether the next scenario's caller accepts every moment of reclaiming.
    allows_for_cycle: bool,
    /// The last scenario's [`Target::readings`].
    readings: u32,
}

impl Deployment {
    /// Starts each program, to learn what it is and what it can do. `nodes` names the nodes that run
    /// another program than `default`.
    pub fn new(default: Program, nodes: Vec<(NodeId, Program)>) -> Result<Self> {
        let (default, mut primary) = ProbedProgram::probe(default)?;
        let mut others = Vec::new();
        for (id, program) in nodes {
            let (probed, node) = ProbedProgram::probe(program)?;
            if id == NodeId::PRIMARY {
                primary = node;
            }
            others.push((id, probed));
        }
        let idle = BTreeMap::from([(0, Group::new(vec![primary]))]);
        Ok(Self {
            default,
            others,
            idle,
            current: None,
            history: Vec::new(),
            steps_to_come: 0,
            pace: Pace::Pipelined,
            outside: Outside::default(),
            allows_for_cycle: false,
            readings: 0,
        })
    }

    pub fn with_outside(self, outside: Outside) -> Self {
        Self { outside, ..self }
    }

    fn probed(&self, id: NodeId) -> &ProbedProgram {
        self.others.iter().rfind(|other| other.0 == id).map_or(&self.default, |other| &other.1)
    }

    fn programs(&self, setup: &Setup) -> impl Iterator<Item = (NodeId, &ProbedProgram)> {
        (0..=setup.replicas).map(NodeId).map(|id| (id, self.probed(id)))
    }

    fn all_programs(&self) -> impl Iterator<Item = &ProbedProgram> {
        [&self.default].into_iter().chain(self.others.iter().map(|other| &other.1))
    }

    /// What some node's server cannot be made to show.
    fn unrecorded(&self) -> BlindSpots {
        self.all_programs().fold(BlindSpots::default(), |blind, probed| blind.or(&probed.blind))
    }

    fn fresh_group(&self, needs: Requirements, pace: Pace) -> Result<Group> {
        let nodes = self.programs(&needs.setup).map(|(id, probed)| Node::new(id, probed.clone()));
        let mut group = Group::new(nodes.collect());
        group.begin(needs, pace)?;
        Ok(group)
    }

    /// The first of the actions that the run cannot get past, and why.
    fn first_obstacle(&self, actions: &[&Action]) -> Option<(usize, Limit)> {
        actions.iter().enumerate().find_map(|(index, action)| {
            let call = action.call()?;
            if matches!(call.peer(), Some(Ok(_)))
                || class::classify(&call.args) == CommandClass::Pauses
            {
                return None;
            }
            let limit = match self.outside.admit(&call.args) {
                Err(limit) => limit,
                Ok(()) if class::lets_time_pass(&call.args) => Limit::TimeInsideCommand,
                // Only here can a tick update the clock of idle times on demand, without reclaiming.
                Ok(())
                    if self.probed(call.node).reclaiming != Reclaiming::Switched
                        && is_any(&call.args, "OBJECT")
                        && is_any(&call.args[1..], "IDLETIME") =>
                {
                    Limit::Lacks("DEBUG SET-ACTIVE-EXPIRE, which idle times need".to_owned())
                }
                Ok(()) => return None,
            };
            Some((index, limit))
        })
    }

    /// Does as many of the actions as can be judged.
    fn play_judged(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let (before, obstacle) = (seen.len(), self.first_obstacle(actions));
        // A `DEBUG SLEEP` is sent all the same, since a server that it silences counts as hung.
        let sent = obstacle.as_ref().map_or(actions.len(), |(index, limit)| {
            let is_debug = actions[*index].call().is_some_and(|call| is_any(&call.args, "DEBUG"));
            index + usize::from(is_debug && *limit == Limit::TimeInsideCommand)
        });
        self.play(&actions[..sent], seen)?;
        let group = self.current.as_mut().expect("the actions were done");
        if obstacle.is_some() || self.steps_to_come == 0 {
            group.end_pauses(true, seen.len().checked_sub(1))?;
            group.collect(seen)?;
        }
        if let Some((index, limit)) = obstacle {
            seen.truncate(before + index);
            group.forget_blocked(seen);
            return Err(limit.into());
        }
        if self.steps_to_come > 0 {
            // The runner will not take these observations back, so a late reply cannot be added.
            return if group.forget_blocked(seen) {
                Err(Limit::StillBlocked.into())
            } else {
                Ok(())
            };
        }
        for id in group.topology.ids() {
            let pushes = group.close_clients(id)?;
            seen.last_mut().expect("a batch has a step").pushes.extend(pushes);
        }
        Ok(())
    }

    /// Cleans up after the scenario, and keeps its servers if they can be used again.
    fn finish(&mut self) -> Result<()> {
        let Some(mut group) = self.current.take() else { return Ok(()) };
        self.readings = std::mem::take(&mut group.readings);
        let fault = match group.finish() {
            Ok(()) => {
                self.idle.insert(group.needs.setup.replicas, group);
                None
            }
            // A scenario that changes rights may have had our own connections closed.
            Err(error) if error.is_crash() && !group.needs.changes_rights => Some(error),
            Err(_) => group.ended(),
        };
        let when = "on being emptied after the last step";
        fault.map_or(Ok(()), |fault| Err(with_timing(fault, when)))
    }
}

impl Target for Deployment {
    fn release(&self, node: NodeId) -> Release {
        self.probed(node).release
    }

    fn is_measured(&self) -> bool {
        self.probed(NodeId::PRIMARY).is_measured
    }

    fn blind_spots(&self) -> BlindSpots {
        let events = self.own_cycle().map(|_| OWN_MOMENTS.to_owned());
        self.unrecorded().or(&BlindSpots { events, propagated: None })
    }

    fn own_cycle(&self) -> Option<BlindSpots> {
        self.all_programs().any(ProbedProgram::is_undriven).then(|| self.unrecorded())
    }

    fn allow_for_cycle(&mut self) {
        self.allows_for_cycle = true;
    }

    fn readings(&self) -> u32 {
        self.readings
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<()> {
        let allows_for_cycle = std::mem::take(&mut self.allows_for_cycle);
        // Clean up after a scenario that had no steps, or that the caller abandoned.
        self.finish()?;
        self.history.clear();
        self.readings = 0;
        self.steps_to_come = scenario.steps.len();
        let mut needs = Requirements::new(scenario);
        needs.idle_sweeps = Simulated::new(self.profile(NodeId::PRIMARY)).idle_sweeps(scenario);
        self.outside.admit_config(&scenario.setup)?;
        if scenario.setup.config.iter().any(|(name, _)| class::delays(name.as_bytes())) {
            return Err(Limit::TimeInsideCommand.into());
        }
        let programs = self.programs(&scenario.setup);
        let clocks: Vec<_> = programs.filter_map(|it| Timekeeping::of(&it.1.program)).collect();
        if let Some(limit) = clocks.iter().find_map(|clock| clock.limit(scenario)) {
            return Err(limit.into());
        }
        self.programs(&scenario.setup)
            .try_for_each(|(_, probed)| probed.admit(scenario, allows_for_cycle))?;
        if clocks.iter().any(|clock| clock.needs_new_server(scenario)) {
            self.idle.clear();
        }

        if let Some(mut kept) = self.idle.remove(&scenario.setup.replicas) {
            match kept.begin(needs.clone(), self.pace) {
                Ok(()) => self.current = Some(kept),
                Err(error) if error.is_crash() => {
                    let when = "before the first step, perhaps of an earlier scenario";
                    return Err(with_timing(error, when));
                }
                // New servers may take settings that these do not.
                Err(_) => {}
            }
        }
        if self.current.is_none() {
            self.current = Some(self.fresh_group(needs, self.pace)?);
        }
        Ok(())
    }

    fn perform(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        self.steps_to_come = self.steps_to_come.saturating_sub(actions.len());
        match self.play_judged(actions, seen) {
            Ok(()) if self.steps_to_come > 0 => {
                self.history.extend(actions.iter().map(|&action| action.clone()));
                Ok(())
            }
            Err(error) if error.is_crash() => {
                self.current = None;
                Err(error)
            }
            played => self.finish().and(played),
        }
    }
}
