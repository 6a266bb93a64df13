//! Moving the clocks of a scenario's servers, and running the ticks that fall on the way.

use ttlsim_engine::Span;
use ttlsim_sim::scenario::action::Action;
use ttlsim_sim::scenario::topology::Round;

use super::group::Group;
use crate::target::Result;
use crate::target::held::{Reclaiming, Server};

impl Group {
    pub fn advance(&mut self, span: Span, observation: usize) -> Result<()> {
        let rounds = self.topology.rounds(span, self.needs.setup.active_expiry);
        self.apply(&Action::Advance(span))?;
        let mut passed = Span::ZERO;
        for (at, round) in rounds {
            self.pass(at - passed, observation)?;
            self.reclaim(round == Round::Complete, observation)?;
            passed = at;
        }
        self.advances += 1;
        self.pass(span - passed, observation)?;
        self.refresh_idle_clocks()
    }

    /// Sets each clock to what the topology says.
    pub fn jump(&mut self, observation: usize) -> Result<()> {
        for node in &mut self.nodes {
            if let Some(running) = &mut node.running {
                running.server.jump_clock(self.topology.node(node.id).clock)?;
                running.tainted |= running.server.is_old();
            }
        }
        self.time_out_blocked(observation)?;
        self.refresh_idle_clocks()
    }

    /// Redis dates each access by a copy of the clock that only its cron updates. With active expiry
    /// off, a tick does that and reclaims nothing.
    pub fn refresh_idle_clocks(&mut self) -> Result<()> {
        if !self.needs.sees_idle_time {
            return Ok(());
        }
        let servers = self.running().map(|running| &mut running.server);
        servers
            .filter(|server| server.reclaiming == Reclaiming::Switched)
            .try_for_each(Server::tick)
    }

    fn pass(&mut self, span: Span, observation: usize) -> Result<()> {
        for running in self.running() {
            running.server.advance_clock(span);
            running.server.check_clock()?;
            running.tainted |= running.server.is_old();
        }
        self.time_out_blocked(observation)
    }

    /// A server notices a timeout when it next wakes, which must be before any later step.
    fn time_out_blocked(&mut self, observation: usize) -> Result<()> {
        self.end_pauses(false, Some(observation.saturating_sub(1)))?;
        let may_wake = self.running().any(|running| running.has_blocked_client());
        self.lagging |= may_wake;
        for running in self.running().filter(|running| running.has_blocked_client()) {
            running.server.wake()?;
            running.mark(Some(observation))?;
        }
        Ok(())
    }

    /// Runs one tick, or one complete sweep, on each node. A primary goes after its replicas, which then
    /// apply its deletions.
    fn reclaim(&mut self, completely: bool, observation: usize) -> Result<()> {
        for id in self.topology.downstream_first() {
            let follows = self.topology.node(id).is_replica();
            if !follows && self.needs.idle_sweeps.contains(&self.advances) {
                continue;
            }
            let Some(running) = &mut self.node(id).running else { continue };
            let written = running.most_own_keys();
            let server = &mut running.server;
            if server.reclaiming == Reclaiming::Undriven || !running.reclaims {
                continue;
            }
            running.has_sampled = true;
            if !completely {
                server.set_active_expiry(true)?;
                server.reclaiming_tick()?;
                server.set_active_expiry(false)?;
            } else if running.pause.is_some() {
                server.sweep_while_paused()?;
            } else if follows {
                server.sweep_as_replica(written)?;
            } else {
                server.sweep()?;
            }
            running.mark(Some(observation))?;
            self.lagging |= !follows;
            self.catch_up()?;
        }
        Ok(())
    }
}
