//! The servers of one scenario, as a [`Target`].
//!
//! Speed comes from two things. Servers are kept from one scenario to the next, and emptied rather
//! than restarted. And commands are pipelined, each followed by a marker that tells its events and
//! propagation from the next one's. A server that dies in a pipeline takes its unsent replies with
//! it, so the scenario is then played again a step at a time to find the step that is to blame.

mod calls;
mod commands;
mod group;
mod limits;
mod node;
mod plan;
mod recorder;
mod relay;
mod replication;
mod time;
mod unruled;

use std::collections::BTreeMap;

use ttlsim_engine::Release;
use ttlsim_sim::action::{Action, NodeId};
use ttlsim_sim::scenario::{Scenario, Setup};
use ttlsim_sim::target::{BlindSpots, Limit, Observation, Target, TargetError};

pub use self::commands::{Care, care, refusal, setting_refusal};
use self::group::{Group, Pace};
use self::limits::Kind;
use self::node::Node;
use self::plan::Plan;
use super::held::Reclaiming;
use super::{Program, Result};

/// Real servers on held clocks. One thread uses one of these.
pub struct Cluster {
    default: Kind,
    others: Vec<(NodeId, Kind)>,
    /// Servers kept for reuse, by the number of replicas. A lone server is kept apart from a linked
    /// pair so that it does not pay for feeding a replica.
    idle: BTreeMap<u8, Group>,
    /// The servers of the current scenario, unless it has failed.
    current: Option<Group>,
    /// What the current scenario has done so far, kept while more is to come.
    history: Vec<Action>,
    steps_to_come: usize,
    pace: Pace,
}

impl Cluster {
    /// Starts each program, to learn what it is and what it can do. `nodes` names the nodes that run
    /// another program than `default`.
    pub fn new(default: Program, nodes: Vec<(NodeId, Program)>) -> Result<Self> {
        let (default, mut primary) = Kind::probe(default)?;
        let mut others = Vec::new();
        for (id, program) in nodes {
            let (kind, node) = Kind::probe(program)?;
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
        })
    }

    fn kind(&self, id: NodeId) -> &Kind {
        self.others.iter().rfind(|other| other.0 == id).map_or(&self.default, |other| &other.1)
    }

    fn kinds(&self, setup: &Setup) -> impl Iterator<Item = (NodeId, &Kind)> {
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
}

impl Target for Cluster {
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
        if let Some(last) = self.current.take() {
            self.idle.insert(last.plan.setup.replicas, last);
        }
        self.history.clear();
        self.steps_to_come = scenario.steps.len();
        let plan = Plan::new(scenario)?;
        self.kinds(&scenario.setup).try_for_each(|(_, kind)| kind.admit(scenario))?;

        // Whatever went wrong with servers that an earlier scenario used is not this one's fault.
        let mut kept = self.idle.remove(&scenario.setup.replicas);
        kept.take_if(|group| group.begin(plan.clone(), self.pace).is_err());
        self.current = Some(kept.map_or_else(|| self.fresh_group(plan, self.pace), Ok)?);
        Ok(())
    }

    fn perform(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let mut group = self.current.take().expect("a scenario has begun, and has not failed");
        let before = seen.len();
        match group.perform(actions, seen) {
            Ok(()) => self.current = Some(group),
            Err(error) if group.pace == Pace::Stepwise => return Err(error),
            Err(error) => {
                if matches!(error, TargetError::Hung { .. }) {
                    // Each hang is waited out, and once is enough.
                    self.pace = Pace::Stepwise;
                }
                let plan = group.plan.clone();
                drop(group);
                seen.truncate(before);
                self.replay(plan, actions, seen)?;
                if let Some(error) = unrepeated(error) {
                    self.current = None;
                    seen.truncate(before);
                    return Err(error);
                }
            }
        }
        let kind = self.kind(NodeId::PRIMARY);
        if kind.reclaiming == Reclaiming::Unruled
            && let Some((index, name)) = unruled::first_lack(actions, &seen[before..], kind.release)
        {
            seen.truncate(before + index);
            return Err(Limit::Lacks(name.to_owned()).into());
        }
        self.steps_to_come = self.steps_to_come.saturating_sub(actions.len());
        if self.steps_to_come > 0 {
            self.history.extend(actions.iter().map(|&action| action.clone()));
        }
        Ok(())
    }
}

/// What is left of a pipeline's error once the same steps have passed one at a time. A server that
/// could not take our markers has done no wrong, but one that crashed has.
fn unrepeated(mut error: TargetError) -> Option<TargetError> {
    let (TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. }) = &mut error else {
        return None;
    };
    cause.push_str(", at this step or a later one; it did not again when sent one step at a time");
    Some(error)
}
