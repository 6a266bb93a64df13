//! Linking replicas to their upstreams, keeping them caught up, and stopping and starting nodes.
//!
//! The topology says at which links a replica is sure to be able to resume. Whether it could at any
//! other depends on luck, so there it is made to take a full copy.

use ttlsim_engine::Reply;
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::scenario::action::{Change, NodeId};
use ttlsim_sim::scenario::topology::{Link, NodeState, Resync};

use super::following;
use super::group::Group;
use super::node::Node;
use super::recorder::send_snapshots_at_once;
use super::relay::Relay;
use crate::resp;
use crate::target::Result;
use crate::target::held::Server;
use crate::target::process::timeout::{SILENCE, Timeout};

/// A replica that has connected this often without syncing is taken to be incompatible.
const MOST_CONNECTIONS: usize = 8;

/// A link that is up delivers without ticks, so this many polls are made before the first tick.
const POLLS_BEFORE_TICKING: u32 = 8;

impl Group {
    /// The topology has already taken the change into account. Returns the step's reply, if it has one.
    pub fn change(&mut self, change: Change, id: NodeId) -> Result<Option<Reply>> {
        let (persistence, state) = (self.needs.setup.persistence, self.topology.node(id));
        let is_undriven = self.is_undriven();
        if change == Change::Promote && is_undriven {
            // A server whose link is cut first may sleep until it is time to reconnect.
            following::promote(self.node(id))?;
        }
        self.cut_links_that_broke()?;
        let node = &mut self.nodes[id.index()];
        match change {
            Change::Stop => node.stop(persistence)?,
            // Killing a server that has died already would hide that.
            Change::Crash => node.up().server.wake().and_then(|()| node.crash(persistence))?,
            Change::Start => node.restart(&self.needs, state.clock, state.is_replica())?,
            Change::Hold => node.relay.iter_mut().for_each(|relay| relay.hold(true)),
            Change::Release | Change::Disconnect => {}
            Change::Promote => {
                if !is_undriven {
                    node.up().server.require(&["REPLICAOF", "NO", "ONE"])?;
                }
                node.relay = None;
                node.tap()?;
            }
            Change::Follow(upstream) => return self.follow(id, upstream).map(Some),
        }
        self.lagging = true;
        self.link_replicas()?;
        self.catch_up().map(|()| None)
    }

    fn follow(&mut self, id: NodeId, upstream: NodeId) -> Result<Reply> {
        if self.is_undriven() && self.node(id).up().has_blocked_client() {
            return Err(Limit::StillBlocked.into());
        }
        let resumptions = |group: &mut Self| -> Result<Option<u64>> {
            Ok(group.node(upstream).up().server.info("stats")?.get("sync_partial_ok"))
        };
        let before = resumptions(self)?
            .ok_or_else(|| Limit::Lacks("`sync_partial_ok` in INFO".to_owned()))?;
        let [ours, theirs] = [id, upstream].map(|end| self.node(end).probed.release);
        self.lagging = true;
        self.link_replicas().map_err(|error| match error {
            // Of two releases, the older may be unable to read the data of the newer.
            TargetError::Unavailable(why) if ours != theirs => TargetError::unsupported(why),
            other => other,
        })?;
        self.catch_up()?;
        let may_resume = self.topology.node(id).resync != Some(Resync::Full);
        Ok(Resync::reply(may_resume && resumptions(self)? > Some(before)))
    }

    /// Cuts the links that are down, and those that are to be made anew.
    fn cut_links_that_broke(&mut self) -> Result<()> {
        for id in self.topology.ids() {
            let state = self.topology.node(id);
            let is_paused = |id: NodeId| {
                self.nodes[id.index()].running.as_ref().is_some_and(|it| it.pause.is_some())
            };
            if state.resync.is_some() && (is_paused(id) || state.upstream.is_some_and(is_paused)) {
                return Err(Limit::Paused("a new link to the node").into());
            }
            let is_watched = state.resync.is_none() && !is_paused(id) && !self.is_undriven();
            let Node { relay: Some(relay), running, .. } = self.node(id) else { continue };
            if relay.is_intact() && (state.link != Link::Up || state.resync.is_some()) {
                relay.cut();
                running
                    .iter_mut()
                    .filter(|_| is_watched)
                    .try_for_each(|it| await_loss(&mut it.server))?;
            }
        }
        Ok(())
    }

    pub fn cut_links(&mut self) {
        self.nodes.iter_mut().filter_map(|node| node.relay.as_mut()).for_each(Relay::cut);
    }

    /// Undoes the last scenario's `follow` steps, so that the next finds only links to `primary`.
    pub fn restore_roles(&mut self) -> Result<()> {
        for id in self.topology.ids() {
            if self.topology.node(id).upstream.is_some_and(|upstream| upstream != NodeId::PRIMARY) {
                self.node(id).relay.iter_mut().for_each(Relay::cut);
            }
        }
        let state = self.topology.node(NodeId::PRIMARY);
        if state.running && state.is_replica() {
            self.cut_links();
            self.node(NodeId::PRIMARY).up().server.require(&["REPLICAOF", "NO", "ONE"])?;
            self.node(NodeId::PRIMARY).relay = None;
        }
        Ok(())
    }

    /// Does something with each replica that should be receiving a stream, and with its upstream.
    fn for_each_follower(
        &mut self,
        mut action: impl FnMut(&mut Server, &mut Node, NodeState) -> Result<()>,
    ) -> Result<()> {
        for id in self.topology.upstream_first() {
            let state = self.topology.node(id);
            let Some(upstream) = state.fed_by() else { continue };
            let both = self.nodes.get_disjoint_mut([upstream.index(), id.index()]);
            let [upstream, replica] = both.expect("no node follows itself");
            action(&mut upstream.up().server, replica, state)?;
        }
        Ok(())
    }

    /// Links each follower that is not linked.
    pub fn link_replicas(&mut self) -> Result<()> {
        let is_undriven = self.is_undriven();
        let feeds_another =
            Vec::from_iter(self.topology.ids().map(|id| self.topology.node(id).upstream));
        self.for_each_follower(|upstream, replica, state| {
            match &mut replica.relay {
                Some(relay) if relay.is_intact() => relay.hold(false),
                _ if is_undriven => following::link(upstream, replica)?,
                _ => link(upstream, replica, state.resync.unwrap_or(Resync::Full))?,
            }
            // The next replica in a chain must copy all that this one has been sent.
            if feeds_another.contains(&Some(replica.id)) {
                catch_up(upstream, replica)
            } else {
                Ok(())
            }
        })
    }

    /// Waits until each follower has applied all that its upstream has sent.
    pub fn catch_up(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.lagging) || self.nodes.len() == 1 {
            return Ok(());
        }
        let catch_up = if self.is_undriven() { following::catch_up } else { catch_up };
        self.for_each_follower(|upstream, replica, _| {
            catch_up(upstream, replica)?;
            replica.up().mark(None)
        })
    }
}

fn link(primary: &mut Server, replica: &mut Node, resync: Resync) -> Result<()> {
    send_snapshots_at_once(primary)?;
    let relay = Relay::to(primary.address().clone(), resync)?;
    let (host, port) = (relay.address().ip().to_string(), relay.address().port().to_string());
    replica.up().recorder.untap();
    replica.up().server.require(&["REPLICAOF", &host, &port])?;
    replica.relay = Some(relay);
    await_offset(primary, replica, 0)
}

/// Waits until a replica has seen its link end. One that first sees that while it loads a file, as in
/// `DEBUG LOADAOF`, then waits for a reply to its next handshake and answers no client.
fn await_loss(replica: &mut Server) -> Result<()> {
    let mut timeout = Timeout::new(SILENCE);
    while applied_offset(&replica.require(&["ROLE"])?).is_some() && timeout.pause() {}
    Ok(())
}

fn catch_up(primary: &mut Server, replica: &mut Node) -> Result<()> {
    // The offset is the first number of a primary's reply, and the last of a replica's.
    let role = primary.require(&["ROLE"])?;
    let offset = match resp::items(&role) {
        [_, offset, _] | [_, _, _, _, offset] => resp::number(offset),
        _ => None,
    };
    let offset = offset.ok_or_else(|| Limit::Lacks("an offset in ROLE".to_owned()))?;
    await_offset(primary, replica, offset)
}

fn await_offset(primary: &mut Server, replica: &mut Node, wanted: i64) -> Result<()> {
    let (Some(running), Some(relay)) = (&mut replica.running, &mut replica.relay) else {
        unreachable!("a follower runs, and has been linked");
    };
    let server = &mut running.server;
    let (mut timeout, mut reached) = (Timeout::new(SILENCE), None);
    for polls in 0.. {
        match applied_offset(&server.require(&["ROLE"])?) {
            Some(offset) if offset >= wanted => break,
            offset if offset > reached => (timeout, reached) = (Timeout::new(SILENCE), offset),
            _ => {}
        }
        if relay.new_connections() > MOST_CONNECTIONS {
            let (id, ours, theirs) = (replica.id, server.release(), primary.release());
            return Err(TargetError::Unavailable(format!(
                "`{id}` ({ours}) cannot follow its primary ({theirs}):\n{}",
                server.process.log_tail()
            )));
        }
        if !timeout.pause() {
            return Err(server.process.hung("did not catch up with the primary"));
        }
        if polls >= POLLS_BEFORE_TICKING {
            primary.tick()?;
            server.tick()?;
        }
    }
    // A new connection may have brought a full copy, from which a replica also rewrites its AOF.
    if relay.settle() {
        primary.await_saves()?;
        server.await_saves()?;
    }
    Ok(())
}

/// From a replica's reply to `ROLE`, once its link is up.
fn applied_offset(role: &Reply) -> Option<i64> {
    match resp::items(role) {
        [_, _, _, state, offset] if resp::text(state)? == b"connected" => resp::number(offset),
        _ => None,
    }
}
