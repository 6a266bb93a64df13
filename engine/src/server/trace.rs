//! What a served node ran, in a form that a node without connections can replay.

use super::{ConnectionId, HostEvent, Serving};
use crate::commands::{self, Flags};
use crate::context::Context;
use crate::{Bytes, Db, Protocol, Reply};

/// How far another server's answer to a command could differ by chance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    None,
    /// In this reply.
    Reply,
    /// In what it leaves in the database too, and so in any later reply.
    State,
}

/// One command, or a whole transaction from `MULTI` to `EXEC`, with the reply to the last command.
#[derive(Debug)]
pub struct Ran {
    pub connection: ConnectionId,
    pub protocol: Protocol,
    pub commands: Vec<Vec<Bytes>>,
    pub reply: Reply,
    pub chance: Chance,
}

#[derive(Debug)]
pub enum Trace {
    Ran(Ran),
    /// A transaction was discarded, so the connection watches no keys.
    Discarded(ConnectionId),
    /// The connection was reset or closed while it had this database selected.
    Reset(ConnectionId, Db),
    /// A blocked client left, or `CLIENT UNBLOCK` ended its wait. No scenario can say that.
    WaitCutShort,
    /// A command was refused as not modelled, perhaps after it had reclaimed a key.
    Unmodelled {
        name: Bytes,
        changed_state: bool,
    },
}

impl Serving {
    pub(super) fn trace(&mut self, trace: Trace) {
        if self.host.traces {
            self.events.push_back(HostEvent::Trace(trace));
        }
    }
}

impl Context<'_> {
    /// Keeps a command for the trace. Served and unknown commands may hold a password, and are left
    /// out. `MULTI` and `EXEC` are added when their transaction ends.
    #[inline]
    pub(crate) fn trace_command(&mut self, args: &[Bytes], reply: &Reply) {
        if let Some(serving) = self.serving.as_mut().filter(|serving| serving.host.traces)
            && commands::find(&args[0]).is_some_and(|row| row.served_row(args).is_none())
            && !args[0].is("MULTI")
            && (!args[0].is("EXEC") || matches!(reply, Reply::Error(_)))
        {
            serving.ran.push((args.to_vec(), reply.clone()));
        }
    }

    /// Raises the trace of the request that has just been answered.
    #[inline]
    pub(super) fn trace_request(&mut self, was_queueing: bool, reply: Reply) {
        if !self.serving().host.traces {
            return;
        }
        let ran = std::mem::take(&mut self.serving().ran);
        let (connection, protocol) = (self.client.connection(), self.protocol());
        // Another server's walk over its keys may have met other dead ones.
        let any_dead = || self.node.next_deadline().is_some_and(|deadline| deadline < self.now);
        let is_opaque = || {
            ran.iter().any(|(args, _)| commands::is(&args[0], Flags::OPAQUE | Flags::OTHER_CLOCK))
        };
        let chance = match self.effects.nondeterministic {
            true if !self.effects.propagated.is_empty() || any_dead() => Chance::State,
            false if self.node.is_blocked(self.client) => Chance::Reply,
            false if matches!(reply, Reply::Nil | Reply::NilArray) && was_queueing => Chance::None,
            false if !is_opaque() => Chance::None,
            _ => Chance::Reply,
        };
        let trace =
            |commands, reply| Trace::Ran(Ran { connection, protocol, commands, reply, chance });
        if !was_queueing {
            ran.into_iter()
                .for_each(|(args, reply)| self.serving().trace(trace(vec![args], reply)));
        } else if !self.node.in_transaction(self.client) {
            let (queued, replies) = ran.into_iter().unzip();
            let reply = match reply {
                Reply::Array(_) => Reply::Array(replies),
                Reply::Nil | Reply::NilArray => Reply::Nil,
                _ => return self.serving().trace(Trace::Discarded(connection)),
            };
            let commands = [vec![vec!["MULTI".into()]], queued, vec![vec!["EXEC".into()]]].concat();
            self.serving().trace(trace(commands, reply));
        }
    }
}
