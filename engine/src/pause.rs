//! `CLIENT PAUSE`, during which a primary hides dead keys and fields and reclaims none.
//!
//! A command that would wait for the end of the pause is not modelled.

use crate::commands::{Command, Flags};
use crate::context::Context;
use crate::errors::Fallible;
use crate::numbers::parse_int;
use crate::{Bytes, Node, Reply, Role, UnixMs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pause {
    /// The first moment at which it is over.
    pub until: UnixMs,
    /// Whether reads wait too.
    pub is_total: bool,
}

impl Pause {
    /// The pause that is in force after a well-formed `CLIENT PAUSE`. The later end and the stricter
    /// mode of the two pauses win.
    pub fn after(current: Option<Self>, now: UnixMs, args: &[Bytes]) -> Option<Self> {
        let (millis, is_total) = match args {
            [_, _, millis] => (millis, true),
            [_, _, millis, mode] if mode.is("ALL") || mode.is("WRITE") => (millis, mode.is("ALL")),
            _ => return None,
        };
        let until = UnixMs(now.0.checked_add(parse_int(millis).filter(|&millis| millis > 0)?)?);
        let current = current.unwrap_or(Self { until, is_total });
        Some(Self { until: until.max(current.until), is_total: is_total || current.is_total })
    }

    /// Whether the command may have to wait for the end of the pause.
    pub fn may_block(self, command: &Command) -> bool {
        self.is_total || command.writes || command.is(Flags::UNMODELLED | Flags::SCRIPT)
    }
}

impl Node {
    pub fn pause(&self) -> Option<Pause> {
        self.pause
    }

    /// Ends a pause whose time is over, so that setting the clock back does not renew it.
    #[inline]
    pub fn check_pause(&mut self, now: UnixMs) {
        self.pause.take_if(|pause| pause.until <= now);
    }
}

impl Context<'_> {
    pub(crate) fn begin_pause(&mut self, args: &[Bytes]) -> Fallible {
        let pause = Pause::after(self.node.pause, self.now, args);
        if pause.is_none() {
            return Err(self.unmodelled(Bytes::line(args)));
        } else if self.node.role == Role::Replica {
            return Err(self.unmodelled("CLIENT PAUSE on a replica"));
        } else if self.place_in_exec.is_some() || self.node.clients.any_transaction() {
            return Err(self.unmodelled("CLIENT PAUSE while a transaction is open"));
        }
        self.node.pause = pause;
        Ok(Reply::ok())
    }

    pub(crate) fn end_pause(&mut self) -> Fallible {
        if self.place_in_exec.is_some() {
            return Err(self.unmodelled("CLIENT UNPAUSE in a transaction"));
        }
        self.node.pause = None;
        Ok(Reply::ok())
    }
}
