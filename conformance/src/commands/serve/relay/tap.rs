//! The few commands on their way to a real server that the keeper of its clock must know about.

use ttlsim_engine::{Bytes, Span, UnixMs};

use crate::commands::serve::request::Parser;
use crate::resp;

/// What users have asked of the server.
#[derive(Clone, Copy, Default)]
pub struct ClientOverrides {
    pub active_expiry: Option<bool>,
    /// The end of a `CLIENT PAUSE ... ALL`, before which it answers nobody, ourselves included.
    pub paused_until: Option<UnixMs>,
    pub shutdown: bool,
}

/// Reads one client's requests.
#[derive(Default)]
pub struct Tap {
    parser: Parser,
    /// Set by bytes that make no sense to us, which the server is left to judge.
    lost: bool,
    request: Vec<Bytes>,
    /// Between `MULTI` and `EXEC`, what is to take effect at the end.
    queued: Option<ClientOverrides>,
}

impl Tap {
    /// Notes the overrides in a client's bytes, and says how many of the bytes it is done with.
    pub fn read(&mut self, input: &[u8], now: UnixMs, overrides: &mut ClientOverrides) -> usize {
        let mut rest = input;
        while !self.lost {
            match self.parser.parse(&mut rest, &mut self.request) {
                Ok(true) => self.note(now, overrides),
                Ok(false) => return input.len() - rest.len(),
                Err(_) => self.lost = true,
            }
            self.request.clear();
        }
        input.len()
    }

    fn note(&mut self, now: UnixMs, overrides: &mut ClientOverrides) {
        let number = |word: &Bytes| resp::number(&word.into());
        match &self.request[..] {
            [name] if name.is("MULTI") => _ = self.queued.get_or_insert_default(),
            [name] if name.is("DISCARD") || name.is("RESET") => self.queued = None,
            [name] if name.is("EXEC") => {
                let queued = self.queued.take().unwrap_or_default();
                overrides.active_expiry = queued.active_expiry.or(overrides.active_expiry);
                overrides.paused_until = queued.paused_until.max(overrides.paused_until);
            }
            [name, verb, flag] if name.is("DEBUG") && verb.is("SET-ACTIVE-EXPIRE") => {
                let on = number(flag).is_some_and(|number| number != 0);
                self.queued.as_mut().unwrap_or(overrides).active_expiry = Some(on);
            }
            [name, verb, millis, mode @ ..]
                if name.is("CLIENT") && verb.is("PAUSE") && mode.iter().all(|it| it.is("ALL")) =>
            {
                let end = number(millis).filter(|&it| it > 0).map(|it| now + Span::millis(it));
                let until = &mut self.queued.as_mut().unwrap_or(overrides).paused_until;
                *until = end.max(*until);
            }
            [name, ..] if name.is("SHUTDOWN") => overrides.shutdown = true,
            _ => {}
        }
    }
}
