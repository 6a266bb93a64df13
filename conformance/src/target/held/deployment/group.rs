//! The nodes of one scenario: getting them ready, and taking them through its steps.

use std::mem;

use ttlsim_engine::Span;
use ttlsim_engine::{Behaviour, Profile};
use ttlsim_sim::run::target::{Limit, Observation, TargetError};
use ttlsim_sim::scenario::ActiveExpiry;
use ttlsim_sim::scenario::action::{Action, Change, NodeId};
use ttlsim_sim::scenario::topology::Topology;

use super::node::{Node, Running};
use super::requirements::Requirements;
use crate::target::Result;

/// How many markers may go unread. The messages between them wait in the memory of the server.
const MOST_BACKLOG: usize = 512;

/// `repl-timeout` is at most 68 years. If the next scenario's clock jumps by more than this,
/// replicas are linked again, or the link could time out in the middle of the scenario.
const LONGEST_SILENCE: Span = Span::secs(30 * 365 * 86_400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Many commands to a round trip, with their effects read later.
    Pipelined,
    /// Each step and its effects are read before the next is sent.
    Stepwise,
}

pub struct Group {
    pub nodes: Vec<Node>,
    pub needs: Requirements,
    pub pace: Pace,
    pub topology: Topology,
    /// Whether a primary may have propagated something that a replica has yet to apply.
    pub lagging: bool,
    /// How often a server read its clock in the command that took time.
    pub readings: u32,
    /// How many of the scenario's advances are done.
    pub advances: usize,
    /// Whether the primary has been emptied since the last scenario.
    is_empty: bool,
    /// Whether an earlier scenario may have left wrappers in the script caches.
    has_wrappers: bool,
}

impl Group {
    pub fn new(nodes: Vec<Node>) -> Self {
        let needs = Requirements::default();
        let topology = Topology::new(&needs.setup);
        Self {
            nodes,
            needs,
            pace: Pace::Pipelined,
            topology,
            lagging: false,
            readings: 0,
            advances: 0,
            is_empty: false,
            has_wrappers: false,
        }
    }

    pub fn node(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    pub fn running(&mut self) -> impl Iterator<Item = &mut Running> {
        self.nodes.iter_mut().filter_map(|node| node.running.as_mut())
    }

    /// Whether any node runs background expiry on its own schedule.
    pub fn is_undriven(&self) -> bool {
        self.nodes.iter().any(|node| node.probed.is_undriven())
    }

    pub fn begin(&mut self, mut needs: Requirements, pace: Pace) -> Result<()> {
        let is_delicate = needs.changes_rights || needs.tracks_keys || needs.limits_memory;
        self.pace = if is_delicate { Pace::Stepwise } else { pace };
        if self.is_undriven() {
            // There are no ticks to stop the clock at.
            needs.setup.active_expiry = ActiveExpiry::Off;
        }
        self.collect(&mut [])?;
        self.restore_roles()?;
        self.topology = Topology::new(&needs.setup);
        if self.running().any(|running| needs.setup.clock - running.server.now() > LONGEST_SILENCE)
        {
            self.cut_links();
        }
        (self.needs, self.advances) = (needs, 0);
        for index in 0..self.nodes.len() {
            let is_new = self.nodes[index].prepare(&self.needs)?;
            if is_new && index == NodeId::PRIMARY.index() {
                self.cut_links();
                self.is_empty = false;
                // Such a replica may take a new primary's history for the one that it knows.
                let replicas = self.nodes[1..].iter_mut().filter(|node| node.probed.is_undriven());
                replicas.for_each(|replica| replica.running = None);
            }
        }

        self.node(NodeId::PRIMARY).tap()?;
        if self.needs.sees_script_cache && mem::take(&mut self.has_wrappers) {
            self.running().try_for_each(|running| running.flush_lua(&["SCRIPT"]))?;
            self.is_empty = false;
        }
        self.has_wrappers |= self.needs.has_wrappers;
        if !mem::take(&mut self.is_empty) {
            self.node(NodeId::PRIMARY).up().empty()?;
        }
        self.lagging = true;
        self.link_replicas()?;
        if self.needs.reads_counters {
            self.clear_average_ttls()?;
        }
        self.catch_up()?;

        if self.needs.looks_past_keys {
            self.nodes.iter_mut().try_for_each(|node| node.up().clear_records(&self.needs))?;
        }
        self.refresh_idle_clocks()
    }

    /// Empties the servers. A crash here counts against the scenario, whose keys may have caused
    /// it.
    pub fn finish(&mut self) -> Result<()> {
        self.end_pauses(true, None)?;
        for id in self.topology.ids() {
            let state = self.topology.node(id);
            if state.held {
                self.apply(&Action::Change(Change::Release, id))?;
                self.change(Change::Release, id)?;
            }
            let has_evicted =
                self.needs.limits_memory && !state.is_replica() && !self.is_undriven();
            let node = &mut self.nodes[id.index()];
            let may_crash = self.needs.lua_stores.contains(&"FUNCTION")
                && Profile::nearest(node.probed.release).has(Behaviour::BadArgumentCrashesFlush);
            let Some(running) = &mut node.running else { continue };
            running.tainted |= may_crash;
            running.unblock_clients()?;
            running.clients.clear();
            if !running.tainted {
                running.flush_lua(&self.needs.lua_stores)?;
                running.restore_settings()?;
            }
            if state.is_replica() { running.server.wake() } else { running.empty() }?;
            if has_evicted && !running.tainted && running.server.is_measured {
                running.drain_eviction_pool()?;
            }
        }
        self.is_empty = !self.topology.node(NodeId::PRIMARY).is_replica();
        self.lagging = true;
        self.catch_up()?;
        if self.nodes.len() > 1 && self.needs.lua_stores.contains(&"FUNCTION") {
            self.running().try_for_each(Running::check_functions)?;
        }
        self.collect(&mut [])?;
        self.ended().map_or(Ok(()), Err)
    }

    /// The crash of the first server that has exited unasked, if any.
    pub fn ended(&mut self) -> Option<TargetError> {
        self.running().find_map(|running| running.server.ended())
    }

    /// After an error the group is of no further use, and `seen` is exact only at [`Pace::Stepwise`].
    pub fn perform(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let mut rest = actions;
        while !rest.is_empty() {
            let before = seen.len();
            self.perform_some(rest, seen).or_else(|error| {
                seen.truncate(before);
                if let TargetError::Unsupported(_) = error {
                    self.take_blocked_replies(seen)?;
                    self.forget_blocked(seen);
                }
                Err(error)
            })?;
            rest = &rest[seen.len() - before..];
        }
        self.take_blocked_replies(seen)?;
        // A replica that crashes on the last step's propagation fails this scenario.
        self.catch_up().and_then(|()| self.collect(seen)).inspect_err(|_| drop(seen.pop()))
    }

    /// Does the first action, and as many more as go in the same round trip.
    fn perform_some(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let action = actions[0];
        if action.call().is_none_or(|call| self.topology.node(call.node).is_replica()) {
            self.catch_up()?;
        }
        match *action {
            Action::Call(ref call) if let Some(Ok(peer)) = call.peer() => {
                self.migrate(call, peer, seen)?;
            }
            Action::Call(_) => self.call(actions, seen)?,
            Action::Advance(span) => self.advance(span, begin_observation(seen))?,
            Action::Jump { .. } => {
                self.apply(action)?;
                self.jump(begin_observation(seen))?;
            }
            Action::Change(change, id) => {
                let mut pushes = Vec::new();
                if matches!(change, Change::Stop | Change::Crash) {
                    if self.node(id).up().pause.is_some() {
                        return Err(Limit::Paused("stopping the node").into());
                    }
                    self.take_blocked_replies(seen)?;
                    pushes = self.close_clients(id)?;
                }
                if let Change::Follow(_) = change {
                    self.take_blocked_replies(seen)?;
                }
                self.collect(seen)?;
                self.apply(action)?;
                let reply = self.change(change, id)?;
                if let Change::Follow(_) = change {
                    self.node(id).up().drop_unblocked(seen)?;
                }
                seen.push(Observation { reply, pushes, ..Observation::default() });
            }
        }
        if self.is_undriven() && action.call().is_none_or(|call| call.node != NodeId::PRIMARY) {
            // Its cycle may have run meanwhile on any node, and sent deletions to replicas.
            let last = seen.len().checked_sub(1);
            self.running().try_for_each(|running| running.mark(last))?;
            self.lagging |= action.call().is_none();
        }
        self.collect_while_paused(seen)?;
        let stepwise = self.pace == Pace::Stepwise;
        if stepwise || self.running().any(|running| running.recorder.backlog() > MOST_BACKLOG) {
            self.catch_up()?;
            self.collect(seen)?;
        }
        Ok(())
    }

    pub fn apply(&mut self, action: &Action) -> Result<()> {
        self.topology.apply(action).map_err(TargetError::unsupported)
    }

    pub fn collect(&mut self, seen: &mut [Observation]) -> Result<()> {
        let is_undriven = self.is_undriven();
        for node in &mut self.nodes {
            let Some(running) = &mut node.running else { continue };
            running.recorder.receives_deletions =
                is_undriven && self.topology.node(node.id).is_replica();
            running.collect(seen)?;
        }
        Ok(())
    }
}

/// Adds an empty observation, and gives its index.
fn begin_observation(seen: &mut Vec<Observation>) -> usize {
    seen.push(Observation::default());
    seen.len() - 1
}
