//! The servers of one scenario, as a [`Target`].
//!
//! Speed comes from two things. Servers are kept from one scenario to the next, and emptied rather
//! than restarted. And commands are pipelined, each followed by a marker that tells its events and
//! propagation from the next one's. A server that dies in a pipeline takes its unsent replies with
//! it, so the scenario is then played again a step at a time to find the step that is to blame.
//! The servers are emptied as the scenario ends, so that a crash then fails that scenario.

mod calls;
mod capabilities;
mod group;
mod node;
mod plan;
mod recorder;
mod relay;
mod replication;
mod time;
mod undriven;

use std::collections::BTreeMap;

use ttlsim_engine::Release;
use ttlsim_sim::run::target::{BlindSpots, Limit, Observation, Target, TargetError};
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::{Scenario, Setup};

use self::capabilities::Capabilities;
use self::group::{Group, Pace};
use self::node::Node;
use self::plan::Plan;
use super::Reclaiming;
use crate::target::Result;
use crate::target::class::{self, is_any};
use crate::target::outside::Outside;
use crate::target::process::Program;

/// Real servers on held clocks. One thread uses one of these.
pub struct Deployment {
    default: Capabilities,
    others: Vec<(NodeId, Capabilities)>,
    /// Servers kept for reuse, by the number of replicas. A lone server is kept apart from a linked
    /// pair so that it does not pay for feeding a replica.
    idle: BTreeMap<u8, Group>,
    /// The servers of the current scenario, unless it has failed.
    current: Option<Group>,
    /// What the current scenario has done so far, kept while more is to come.
    history: Vec<Action>,
    steps_to_come: usize,
    pace: Pace,
    outside: Outside,
}

impl Deployment {
    /// Starts each program, to learn what it is and what it can do. `nodes` names the nodes that run
    /// another program than `default`.
    pub fn new(default: Program, nodes: Vec<(NodeId, Program)>) -> Result<Self> {
        let (default, mut primary) = Capabilities::probe(default)?;
        let mut others = Vec::new();
        for (id, program) in nodes {
            let (kind, node) = Capabilities::probe(program)?;
            if id == NodeId::PRIMARY {
                primary = node;
            }
            others.push((id, kind));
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
        })
    }

    pub fn with_outside(self, outside: Outside) -> Self {
        Self { outside, ..self }
    }

    fn kind(&self, id: NodeId) -> &Capabilities {
        self.others.iter().rfind(|other| other.0 == id).map_or(&self.default, |other| &other.1)
    }

    fn kinds(&self, setup: &Setup) -> impl Iterator<Item = (NodeId, &Capabilities)> {
        (0..=setup.replicas).map(NodeId).map(|id| (id, self.kind(id)))
    }

    fn fresh_group(&self, plan: Plan, pace: Pace) -> Result<Group> {
        let nodes = self.kinds(&plan.setup).map(|(id, kind)| Node::new(id, kind.clone()));
        let mut group = Group::new(nodes.collect());
        group.begin(plan, pace)?;
        Ok(group)
    }

    /// Plays the scenario so far, and then `actions`, on fresh servers and a step at a time.
    fn replay(
        &mut self,
        plan: Plan,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let mut group = self.fresh_group(plan, Pace::Stepwise)?;
        group.perform(&self.history.iter().collect::<Vec<_>>(), &mut Vec::new())?;
        group.perform(actions, seen)?;
        self.current = Some(group);
        Ok(())
    }

    /// Does the actions, and after an error, finds the step that is to blame.
    fn play(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let mut group = self.current.take().expect("a scenario has begun, and has not failed");
        let before = seen.len();
        let error = match group.perform(actions, seen) {
            Ok(()) => {
                self.current = Some(group);
                return Ok(());
            }
            Err(error) if is_fault(&error) => error,
            Err(error) => group.ended().unwrap_or(error),
        };
        if group.pace == Pace::Stepwise {
            return Err(error);
        }
        if matches!(error, TargetError::Hung { .. }) {
            // Each hang is waited out, and once is enough.
            self.pace = Pace::Stepwise;
        }
        let plan = group.plan.clone();
        drop(group);
        seen.truncate(before);
        let replayed = self.replay(plan, actions, seen);
        // A server that could not take our markers has done no wrong, but one that crashed has.
        if !is_fault(&error) || replayed.as_ref().is_err_and(is_fault) {
            return replayed;
        }
        self.current = None;
        seen.truncate(before);
        Err(noting(
            error,
            "at this step or a later one; it did not again when sent one step at a time",
        ))
    }

    /// The first of the actions that the run cannot get past, and why.
    fn first_obstacle(&self, actions: &[&Action]) -> Option<(usize, Limit)> {
        actions.iter().enumerate().find_map(|(index, action)| {
            let call = action.call()?;
            let limit = match self.outside.admit(&call.args) {
                Err(limit) => limit,
                Ok(()) if class::lets_time_pass(&call.args) => Limit::TimeInsideCommand,
                // Such a server's cron cannot update the clock of idle times without reclaiming.
                Ok(())
                    if self.kind(call.node).reclaiming == Reclaiming::AtEveryTick
                        && is_any(&call.args, &["OBJECT"])
                        && call.args.get(1).is_some_and(|word| word.is("IDLETIME")) =>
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
        let (before, mut obstacle) = (seen.len(), self.first_obstacle(actions));
        // A `DEBUG SLEEP` is sent all the same, since a server that it silences counts as hung.
        let sent = obstacle.as_ref().map_or(actions.len(), |(index, limit)| {
            let is_debug =
                actions[*index].call().is_some_and(|call| is_any(&call.args, &["DEBUG"]));
            index + usize::from(is_debug && *limit == Limit::TimeInsideCommand)
        });
        self.play(&actions[..sent], seen)?;
        let kind = self.kind(NodeId::PRIMARY);
        if kind.reclaiming == Reclaiming::Undriven
            && let Some((index, name)) =
                undriven::first_lack(actions, &seen[before..], kind.release)
        {
            obstacle = Some((index, Limit::Lacks(name.to_owned())));
        }
        let group = self.current.as_mut().expect("the actions were done");
        if let Some((index, limit)) = obstacle {
            seen.truncate(before + index);
            group.forget_blocked(seen);
            return Err(limit.into());
        }
        if self.steps_to_come > 0 {
            // The runner has this call's observations for good, so no reply can be added later.
            return if group.forget_blocked(seen) {
                Err(Limit::StillBlocked.into())
            } else {
                Ok(())
            };
        }
        for id in group.topology.ids() {
            let pushes = group.close_sessions(id)?;
            seen.last_mut().expect("a batch has a step").pushes.extend(pushes);
        }
        Ok(())
    }

    /// Cleans up after the scenario, and keeps its servers if they can be used again.
    fn finish(&mut self) -> Result<()> {
        let Some(mut group) = self.current.take() else { return Ok(()) };
        let fault = match group.finish() {
            Ok(()) => {
                self.idle.insert(group.plan.setup.replicas, group);
                None
            }
            // A scenario that changes rights may have had our own connections closed.
            Err(error) if is_fault(&error) && !group.plan.changes_rights => Some(error),
            Err(_) => group.ended(),
        };
        fault.map_or(Ok(()), |fault| Err(noting(fault, "on being emptied after the last step")))
    }
}

impl Target for Deployment {
    fn release(&self, node: NodeId) -> Release {
        self.kind(node).release
    }

    fn blind_spots(&self) -> BlindSpots {
        let kinds = || [&self.default].into_iter().chain(self.others.iter().map(|other| &other.1));
        BlindSpots {
            events: kinds().find_map(|kind| kind.blind.events.clone()),
            propagated: kinds().find_map(|kind| kind.blind.propagated.clone()),
        }
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<()> {
        // A scenario without steps, or one that the caller gave up, has not been cleaned up after.
        self.finish()?;
        self.history.clear();
        self.steps_to_come = scenario.steps.len();
        let plan = Plan::new(scenario);
        self.outside.admit_config(&scenario.setup)?;
        if scenario.setup.config.iter().any(|(name, _)| class::delays(name.as_bytes())) {
            return Err(Limit::TimeInsideCommand.into());
        }
        self.kinds(&scenario.setup).try_for_each(|(_, kind)| kind.admit(scenario))?;

        if let Some(mut kept) = self.idle.remove(&scenario.setup.replicas) {
            match kept.begin(plan.clone(), self.pace) {
                Ok(()) => self.current = Some(kept),
                Err(error) if is_fault(&error) => {
                    return Err(noting(
                        error,
                        "before the first step, perhaps of an earlier scenario",
                    ));
                }
                // New servers may take settings that these do not.
                Err(_) => {}
            }
        }
        if self.current.is_none() {
            self.current = Some(self.fresh_group(plan, self.pace)?);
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
            Err(error) if is_fault(&error) => {
                self.current = None;
                Err(error)
            }
            played => self.finish().and(played),
        }
    }
}

/// Whether a server has crashed or hung.
fn is_fault(error: &TargetError) -> bool {
    matches!(error, TargetError::Crashed { .. } | TargetError::Hung { .. })
}

/// Adds to a crash or a hang when it happened.
fn noting(mut error: TargetError, when: &str) -> TargetError {
    if let TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. } = &mut error {
        *cause = format!("{cause}, {when}");
    }
    error
}
