//! Watches requests to a real server for the few commands that affect how its clock is driven.

use ttlsim_engine::{Bytes, Span, UnixMs};
use ttlsim_sim::scenario::transaction::{Sent, Transaction};

use crate::resp;
use crate::resp::request::Parser;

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
    /// Set after a protocol error. Later bytes go to the server unparsed.
    lost: bool,
    transaction: Transaction<ClientOverrides>,
}

impl Tap {
    /// Notes the overrides in a client's bytes, and returns how many bytes it has consumed.
    pub fn read(&mut self, input: &[u8], now: UnixMs, overrides: &mut ClientOverrides) -> usize {
        let (mut rest, mut request) = (input, Vec::new());
        while !self.lost {
            match self.parser.parse(&mut rest, &mut request) {
                Ok(true) => self.note(&request, now, overrides),
                Ok(false) => return input.len() - rest.len(),
                Err(_) => self.lost = true,
            }
        }
        input.len()
    }

    pub fn is_queueing(&self) -> bool {
        self.transaction.is_open()
    }

    pub fn note(&mut self, request: &[Bytes], now: UnixMs, overrides: &mut ClientOverrides) {
        let number = |word: &Bytes| resp::number(&word.into());
        let mut asked = ClientOverrides::default();
        match request {
            [name, verb, flag] if name.is("DEBUG") && verb.is("SET-ACTIVE-EXPIRE") => {
                asked.active_expiry = Some(number(flag).is_some_and(|number| number != 0));
            }
            [name, verb, millis, mode @ ..]
                if name.is("CLIENT") && verb.is("PAUSE") && mode.iter().all(|it| it.is("ALL")) =>
            {
                asked.paused_until =
                    number(millis).filter(|&it| it > 0).map(|it| now + Span::millis(it));
            }
            [name, ..] if name.is("SHUTDOWN") => overrides.shutdown = true,
            _ => {}
        }
        let apply = |asked: ClientOverrides| {
            overrides.active_expiry = asked.active_expiry.or(overrides.active_expiry);
            overrides.paused_until = asked.paused_until.max(overrides.paused_until);
        };
        match self.transaction.send(request, asked) {
            Sent::Direct(asked) => [asked].into_iter().for_each(apply),
            Sent::Exec(queued) if request.len() == 1 => queued.into_iter().for_each(apply),
            Sent::Exec(_) | Sent::Queued => {}
        }
    }
}
