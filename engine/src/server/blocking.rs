//! Blocked clients of a served node.

use super::{ConnectionId, HostEvent, Server, Trace};
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::numbers::int;
use crate::{Bytes, ClientId, UnixMs, encode};

impl Server {
    /// Whether the connection waits for a reply. The host holds its further requests back meanwhile.
    #[inline]
    pub fn is_blocked(&self, connection: ConnectionId) -> bool {
        self.node.is_blocked(ClientId::of(connection))
    }

    /// Ends the wait of a connection whose client has left, so that nothing is popped for it.
    pub fn stop_waiting(&mut self, connection: ConnectionId) {
        if self.node.stop_waiting(ClientId::of(connection)) {
            self.serving.trace(Trace::WaitCutShort);
        }
    }

    /// Answers the blocked clients whose time is up.
    pub fn time_out(&mut self, now: UnixMs) {
        self.node.time_out(now);
        self.deliver_woken();
    }

    #[inline]
    pub(super) fn deliver_woken(&mut self) {
        while let Some((client, reply)) = self.node.take_woken() {
            let mut encoded = Vec::new();
            encode::reply(&reply, self.node.clients[client].protocol, &mut encoded);
            self.serving.events.push_back(HostEvent::Woken(client.connection(), encoded));
        }
    }
}

/// `CLIENT UNBLOCK`, with at least one more word.
pub fn client_unblock(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let error = match &args[3..] {
        [] => None,
        [reason] if reason.is("TIMEOUT") => None,
        [reason] if reason.is("ERROR") => Some("UNBLOCKED client unblocked via CLIENT UNBLOCK"),
        [_] => return Err(err("CLIENT UNBLOCK reason should be TIMEOUT or ERROR")),
        _ => return Err(crate::errors::syntax()),
    };
    let id = int(&args[2])?;
    let found = cx.serving().sessions.iter().find(|(_, session)| session.id == id);
    let client = found.map(|(&client, _)| client);
    let waited = client.is_some_and(|client| cx.node.unblock(client, error));
    if waited {
        cx.serving().trace(Trace::WaitCutShort);
    }
    Ok(i64::from(waited).into())
}
