//! The nodes of one scenario: getting them ready, and taking them through its steps.

use ttlsim_sim::action::{Action, Change, NodeId};
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario, Setup};
use ttlsim_sim::target::{Observation, TargetError};
use ttlsim_sim::topology::Topology;

use super::commands::{self, Care};
use super::node::{Node, Running};
use crate::server::Result;

/// How many markers may go unread, with all that lies between them waiting in the server.
const MOST_BACKLOG: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Many commands to a round trip, with their effects read later.
    Pipelined,
    /// Each step is seen through before the next begins.
    Stepwise,
}

/// What a scenario asks of its servers before its first step.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub setup: Setup,
    /// Whether it could see the servers' files or statistics, which then have to be fresh.
    looks_past_keys: bool,
    changes_rights: bool,
    restarts: bool,
}

impl Plan {
    /// Refuses a scenario that would take a server out of our hands.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let mut plan = Self { setup: scenario.setup.clone(), ..Self::default() };
        // The sampling cycle is steered by statistics.
        plan.looks_past_keys = plan.setup.active_expiry == ActiveExpiry::Sampled;
        plan.setup.config.iter().try_for_each(|(name, _)| admit_setting(name.as_bytes()))?;
        for step in &scenario.steps {
            match &step.action {
                Action::Call(call) => match commands::care(&call.args) {
                    Care::Refused(why) => {
                        let command = &step.action;
                        return Err(TargetError::Unsupported(format!(
                            "`{command}` is not sent: {why}"
                        )));
                    }
                    Care::Configures => commands::settings_in(&call.args)
                        .try_for_each(|name| admit_setting(name))?,
                    Care::ChangesRights => plan.changes_rights = true,
                    Care::Inspects | Care::SavesInBackground | Care::Lingers => {
                        plan.looks_past_keys = true;
                    }
                    _ => {}
                },
                Action::Change(Change::Start, _) => (plan.restarts, plan.looks_past_keys) = (true, true),
                _ => {}
            }
        }
        Ok(plan)
    }

    /// Whether servers keep an AOF. One that nothing will read is not worth its cost.
    pub fn appends(&self) -> bool {
        self.setup.persistence == Persistence::Aof && self.looks_past_keys
    }

    /// Whether servers keep an RDB file that will be read.
    pub fn snapshots(&self) -> bool {
        self.setup.persistence == Persistence::Rdb && self.restarts
    }
}

fn admit_setting(name: &[u8]) -> Result<()> {
    if commands::is_our_setting(name) {
        let name = name.escape_ascii();
        return Err(TargetError::Unsupported(format!(
            "`{name}` cannot be set: driving and recording the server depend on it"
        )));
    }
    Ok(())
}

pub struct Group {
    pub nodes: Vec<Node>,
    pub plan: Plan,
    pub pace: Pace,
    pub topology: Topology,
    /// Whether the primary may have propagated something that a replica has yet to apply.
    pub lagging: bool,
}

impl Group {
    pub fn new(nodes: Vec<Node>) -> Self {
        let plan = Plan::default();
        let topology = Topology::new(&plan.setup);
        Self { nodes, plan, pace: Pace::Pipelined, topology, lagging: false }
    }

    pub fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    pub fn running(&mut self) -> impl Iterator<Item = &mut Running> {
        self.nodes.iter_mut().filter_map(|node| node.running.as_mut())
    }

    pub fn begin(&mut self, plan: Plan, pace: Pace) -> Result<()> {
        self.pace = if plan.changes_rights { Pace::Stepwise } else { pace };
        self.topology = Topology::new(&plan.setup);
        self.plan = plan;
        self.collect(&mut [])?;
        self.nodes.iter_mut().try_for_each(|node| node.prepare(&self.plan))?;

        let primary = self.node(NodeId::PRIMARY);
        primary.tap()?;
        primary.up().empty()?;
        self.lagging = true;
        self.link_replicas()?;
        self.catch_up()?;

        if self.plan.looks_past_keys {
            self.nodes.iter_mut().try_for_each(|node| node.up().clear_records(&self.plan))?;
        }
        Ok(())
    }

    /// After an error the group is of no further use, and `seen` is exact only at [`Pace::Stepwise`].
    pub fn perform(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let mut rest = actions;
        while !rest.is_empty() {
            let before = seen.len();
            self.perform_some(rest, seen).inspect_err(|_| seen.truncate(before))?;
            rest = &rest[seen.len() - before..];
        }
        self.finish_blocked(seen)?;
        // A replica that dies of the last step's propagation has died in this scenario.
        self.catch_up().and_then(|()| self.collect(seen)).inspect_err(|_| drop(seen.pop()))
    }

    /// Does the first action, and as many more as go in the same round trip.
    fn perform_some(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let action = actions[0];
        if action.call().is_none_or(|call| call.node != NodeId::PRIMARY) {
            self.catch_up()?;
        }
        match *action {
            Action::Call(_) => self.call(actions, seen)?,
            Action::Advance(span) => self.advance(span, begin_observation(seen))?,
            Action::Jump { .. } => {
                self.apply(action)?;
                self.jump(begin_observation(seen))?;
            }
            Action::Change(change, id) => {
                if matches!(change, Change::Stop | Change::Crash) {
                    self.finish_blocked(seen)?;
                }
                self.collect(seen)?;
                self.apply(action)?;
                begin_observation(seen);
                self.change(change, id)?;
            }
        }
        let stepwise = self.pace == Pace::Stepwise;
        if stepwise || self.running().any(|running| running.recorder.backlog() > MOST_BACKLOG) {
            self.catch_up()?;
            self.collect(seen)?;
        }
        Ok(())
    }

    pub fn apply(&mut self, action: &Action) -> Result<()> {
        self.topology.apply(action).map_err(TargetError::Unsupported)
    }

    pub fn collect(&mut self, seen: &mut [Observation]) -> Result<()> {
        self.running().try_for_each(|running| running.collect(seen))
    }
}

/// Adds an empty observation, and gives its index.
fn begin_observation(seen: &mut Vec<Observation>) -> usize {
    seen.push(Observation::default());
    seen.len() - 1
}
