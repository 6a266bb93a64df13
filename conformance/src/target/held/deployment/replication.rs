//! Linking replicas to the primary, keeping them caught up, and stopping and starting nodes.
//!
//! Every new link starts with a full copy of the primary. Whether a real pair could resume where it
//! left off depends on the release and on luck, and a scenario should depend on neither.

use ttlsim_engine::Reply;
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::scenario::action::{Change, NodeId};

use super::following;
use super::group::Group;
use super::node::Node;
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
    /// The topology has already taken the change into account.
    pub fn change(&mut self, change: Change, id: NodeId) -> Result<()> {
        let (persistence, state) = (self.needs.setup.persistence, self.topology.node(id));
        if matches!(change, Change::Stop | Change::Crash) && id == NodeId::PRIMARY {
            self.cut_links();
        }
        let is_undriven = self.is_undriven();
        let node = &mut self.nodes[id.index()];
        match change {
            Change::Stop => node.stop(persistence)?,
            // Killing a server that has died already would hide that.
            Change::Crash => node.up().server.wake().and_then(|()| node.crash(persistence))?,
            Change::Start => node.restart(&self.needs, state.clock, state.follows)?,
            Change::Hold | Change::Release => {
                node.relay.iter_mut().for_each(|relay| relay.hold(state.held));
            }
            Change::Promote => {
                if is_undriven {
                    // A server whose link is cut first may sleep until it is time to reconnect.
                    following::promote(node)?;
                } else {
                    node.relay.iter_mut().for_each(Relay::cut);
                    node.up().server.require(&["REPLICAOF", "NO", "ONE"])?;
                }
                node.relay = None;
                node.tap()?;
            }
        }
        self.lagging = true;
        self.link_replicas()?;
        self.catch_up()
    }

    pub fn cut_links(&mut self) {
        self.nodes.iter_mut().filter_map(|node| node.relay.as_mut()).for_each(Relay::cut);
    }

    /// Does something with the primary and each replica that should be receiving its stream.
    fn for_each_follower(
        &mut self,
        mut action: impl FnMut(&mut Server, &mut Node) -> Result<()>,
    ) -> Result<()> {
        let (primary, replicas) = self.nodes.split_first_mut().expect("there is a primary");
        let Some(primary) = &mut primary.running else { return Ok(()) };
        for replica in replicas {
            let state = self.topology.node(replica.id);
            if state.running && state.follows && !state.held {
                action(&mut primary.server, replica)?;
            }
        }
        Ok(())
    }

    /// Links each follower that is not linked.
    pub fn link_replicas(&mut self) -> Result<()> {
        let link = if self.is_undriven() { following::link } else { link };
        self.for_each_follower(|primary, replica| match &mut replica.relay {
            Some(relay) if relay.is_intact() => {
                relay.hold(false);
                Ok(())
            }
            _ => link(primary, replica),
        })
    }

    /// Waits until each follower has applied all that the primary has propagated.
    pub fn catch_up(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.lagging) {
            return Ok(());
        }
        let catch_up = if self.is_undriven() { following::catch_up } else { catch_up };
        self.for_each_follower(|primary, replica| {
            catch_up(primary, replica)?;
            replica.up().mark(None)
        })
    }
}

fn link(primary: &mut Server, replica: &mut Node) -> Result<()> {
    // With a history that the replica does not know, the primary cannot offer to resume.
    primary.require(&["DEBUG", "CHANGE-REPL-ID"])?;
    let relay = Relay::to(Some(primary.address().clone()))?;
    let (host, port) = (relay.address().ip().to_string(), relay.address().port().to_string());
    replica.up().recorder.untap();
    replica.up().server.require(&["REPLICAOF", &host, &port])?;
    replica.relay = Some(relay);
    await_offset(primary, replica, 0)
}

fn catch_up(primary: &mut Server, replica: &mut Node) -> Result<()> {
    let role = primary.require(&["ROLE"])?;
    let offset = resp::items(&role).get(1).and_then(resp::number);
    let offset = offset.ok_or_else(|| Limit::Lacks("an offset in ROLE".to_owned()))?;
    await_offset(primary, replica, offset)
}

fn await_offset(primary: &mut Server, replica: &mut Node, wanted: i64) -> Result<()> {
    let (Some(running), Some(relay)) = (&mut replica.running, &mut replica.relay) else {
        unreachable!("a follower runs, and has been linked");
    };
    let server = &mut running.server;
    let (mut timeout, mut reached) = (Timeout::new(SILENCE), None);
    let connections = relay.connections();
    for polls in 0.. {
        match applied_offset(&server.require(&["ROLE"])?) {
            Some(offset) if offset >= wanted => break,
            offset if offset > reached => (timeout, reached) = (Timeout::new(SILENCE), offset),
            _ => {}
        }
        if relay.connections() > connections + MOST_CONNECTIONS {
            let (id, ours, theirs) = (replica.id, server.release(), primary.release());
            return Err(TargetError::Unavailable(format!(
                "`{id}` ({ours}) cannot follow `primary` ({theirs}):\n{}",
                server.process.log_tail()
            )));
        }
        if !timeout.pause() {
            return Err(server.process.hung("did not catch up with the primary"));
        }
        relay.accept()?;
        if polls >= POLLS_BEFORE_TICKING {
            primary.tick()?;
            server.tick()?;
        }
    }
    // A new connection may have brought a full copy, from which a replica also rewrites its AOF.
    if relay.connections() > connections {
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
