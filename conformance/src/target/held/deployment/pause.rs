//! Taking a server through `CLIENT PAUSE`.
//!
//! A pause holds up markers, and a total one every command. A server never pauses a `MONITOR`
//! connection, so one stands in for the control connection, and ticks go on. Events are read after
//! each step. The one marker, at the end of the pause, assigns whatever the server has propagated
//! meanwhile to a step of the pause.

use ttlsim_engine::{Bytes, Pause, Reply, commands};
use ttlsim_sim::run::target::{Limit, Observation};
use ttlsim_sim::scenario::action::Call;

use super::group::Group;
use super::node::Running;
use crate::target::Result;
use crate::target::class::{CommandClass, is_any};
use crate::target::held::{Reclaiming, Server};

pub fn unpauses(args: &[Bytes]) -> bool {
    args.len() == 2 && is_any(args, "CLIENT") && is_any(&args[1..], "UNPAUSE")
}

/// A proxy that forwards one command at a time accepts `MONITOR`, and then reports no command.
fn streams_to_monitors(server: &mut Server) -> bool {
    server.connect().is_ok_and(|mut monitor| {
        monitor.call(["MONITOR"]).is_ok_and(|reply| reply == Reply::ok())
            && server.wake().is_ok()
            && monitor.receive().is_ok()
    })
}

impl Group {
    /// Refuses a command that would wait for a pause, and a pause that cannot be followed.
    pub fn admit_to_pause(&mut self, call: &Call, class: CommandClass) -> Result<()> {
        let is_replica = self.topology.node(call.node).is_replica();
        let streams = self.node(call.node).probed.streams_to_monitors.clone();
        let running = self.node(call.node).up();
        let pauses = class == CommandClass::Pauses;
        let blocks = |pause: Pause| {
            commands::find_real(&call.args[0]).is_none_or(|row| pause.may_block(row))
        };
        let limit = if running.pause.is_some_and(blocks) {
            Limit::Paused("a command that would wait for its end")
        } else if pauses && running.server.reclaiming != Reclaiming::Switched {
            Limit::Lacks("DEBUG SET-ACTIVE-EXPIRE, which CLIENT PAUSE needs".to_owned())
        } else if pauses && !*streams.get_or_init(|| streams_to_monitors(&mut running.server)) {
            Limit::Lacks("MONITOR, which CLIENT PAUSE needs".to_owned())
        } else if call.takes.is_some() && (pauses || running.pause.is_some()) {
            Limit::Paused("`takes`")
        } else if pauses && is_replica {
            Limit::Paused("being a replica")
        } else if (pauses || (running.pause.is_some() && unpauses(&call.args)))
            && (running.has_open_transaction() || running.has_blocked_client())
        {
            Limit::Paused("an open transaction or a blocked client at its start or end")
        } else {
            return Ok(());
        };
        Err(limit.into())
    }

    /// Adds to the last observation the events of the servers whose writes are paused.
    pub fn collect_while_paused(&mut self, seen: &mut [Observation]) -> Result<()> {
        let answers = |running: &&mut Running| running.pause.is_some_and(|pause| !pause.is_total);
        if self.running().filter(answers).count() == 0 {
            return Ok(());
        }
        self.collect(seen)?;
        let last = seen.last_mut().expect("a step has been done");
        self.running().filter(answers).try_for_each(|Running { recorder, server, .. }| {
            recorder.collect_events(last).map_err(|error| server.failure(&error))
        })
    }

    /// Ends the pauses whose time is over, or all of them.
    pub fn end_pauses(&mut self, all: bool, observation: Option<usize>) -> Result<()> {
        let mut ended = false;
        for running in self.running() {
            let (now, Some(pause)) = (running.server.now(), running.pause) else { continue };
            if now > pause.until {
                running.server.tick()?;
            } else if all || now == pause.until {
                // Releases differ on whether a pause lasts through this millisecond.
                running.server.require(&["CLIENT", "UNPAUSE"])?;
            } else {
                continue;
            }
            running.leave_pause();
            running.mark(observation)?;
            ended = true;
        }
        self.lagging |= ended;
        Ok(())
    }
}

impl Running {
    /// Notes what a `CLIENT PAUSE` or `CLIENT UNPAUSE` has done, now that it has been answered.
    pub fn follow_pause(&mut self, args: &[Bytes], seen: &Observation) -> Result<()> {
        if seen.reply == Some(Reply::ok()) && unpauses(args) {
            self.leave_pause();
        } else if seen.reply == Some(Reply::ok()) {
            let pause = Pause::after(self.pause, self.server.now(), args);
            self.pause = Some(pause.ok_or(Limit::Paused("a timeout of zero"))?);
        } else if self.pause.is_none() {
            self.leave_pause();
        }
        Ok(())
    }

    fn leave_pause(&mut self) {
        self.pause = None;
        self.server.stop_monitoring();
    }
}
