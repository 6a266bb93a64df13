//! Keeping a scenario to a key prefix and a share of the memory, beside other scenarios and beside
//! the server's own data.

use std::collections::HashSet;

use ttlsim_engine::{Bytes, Protocol, Reply};
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::action::Call;
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};

use super::budget::{Budget, MAX_STORED, PER_CONNECTION, Reservation, Tally};
use super::guard;

/// Room for a saved reply to be larger than its placeholder.
const PER_SAVED: u64 = 1 << 10;

const KEYS_PER_DEL: usize = 100;

/// What a scenario needs in order to run under a prefix, beside others.
pub struct Footprint {
    bytes: u64,
    commands: Vec<&'static str>,
    /// Whether a client keeps one connection from step to step.
    pub pins_connection: bool,
}

impl Footprint {
    /// Fails with the feature that needs the whole server. This only saves a futile start: the
    /// server is protected by the same check on each command as it is sent.
    pub fn of(scenario: &Scenario, stops_background: bool) -> Result<Self, String> {
        if !scenario.setup.config.is_empty() {
            return Err("`config`".into());
        } else if stops_background && scenario.setup.active_expiry == ActiveExpiry::Off {
            return Err("`active_expiry: off`".into());
        }
        let (mut tally, mut commands, mut pinned) =
            (Tally::default(), HashSet::new(), HashSet::new());
        let mut saved = 0;
        for (step, call) in
            scenario.steps.iter().filter_map(|step| Some((step, step.action.call()?)))
        {
            let is_saved = |place| step.saved.iter().any(|(saved, _)| *saved == place);
            let cleared = guard::clear(&call.args, is_saved)?;
            tally.add_call(call, &cleared);
            commands.insert(cleared.command.name);
            saved += step.saved.len() as u64 * PER_SAVED;
            if pins_connection(call) || scenario.setup.protocol == Protocol::Resp3 {
                pinned.insert(&call.client);
            }
        }
        let bytes = tally.peak().saturating_add(saved + pinned.len() as u64 * PER_CONNECTION);
        if bytes > MAX_STORED {
            return Err("more than 1 MiB of data".into());
        }
        Ok(Self {
            bytes,
            commands: commands.into_iter().collect(),
            pins_connection: !pinned.is_empty(),
        })
    }
}

/// Whether a command leaves its connection in a state that another scenario must not meet.
pub fn pins_connection(call: &Call) -> bool {
    call.args[0].is("MULTI") || call.args[0].is("WATCH")
}

pub struct Sandbox<'a> {
    pub prefix: String,
    reservation: Reservation<'a>,
    tally: Tally,
    /// The payloads that `DUMP` has returned, which are the only ones that `RESTORE` may be given.
    payloads: HashSet<Bytes>,
}

impl<'a> Sandbox<'a> {
    /// Waits until the budget has room for what the scenario needs.
    pub fn new(prefix: String, footprint: &Footprint, budget: &'a Budget) -> Result<Self, Limit> {
        let reservation = budget.reserve(footprint.bytes, &footprint.commands)?;
        Ok(Self { prefix, reservation, tally: Tally::default(), payloads: HashSet::new() })
    }

    /// The commands that remove every key that may have been written.
    pub fn removals(&self) -> Vec<Vec<Bytes>> {
        let keys = self.tally.keys().map(|key| [self.prefix.as_bytes(), key].concat().into());
        let keys: Vec<Bytes> = keys.collect();
        keys.chunks(KEYS_PER_DEL).map(|keys| [&["DEL".into()], keys].concat()).collect()
    }

    /// The command as it is to be sent, and a bound on its bytes and its reply's.
    pub fn admit(&mut self, call: &Call) -> Result<(Vec<Bytes>, u64), Limit> {
        let cleared = guard::clear(&call.args, |place| self.payloads.contains(&call.args[place]));
        let cleared = cleared.map_err(Limit::NeedsDisposable)?;
        let bytes = self.tally.add_call(call, &cleared);
        self.reservation.cover(self.tally.peak())?;
        Ok((cleared.under(&self.prefix), bytes))
    }

    /// Takes our prefix out of a reply, and notes a payload.
    pub fn take_in(&mut self, call: &Call, reply: &mut Reply) {
        match reply {
            Reply::Bulk(payload) | Reply::Status(payload) if call.args[0].is("DUMP") => {
                self.payloads.insert(payload.clone());
            }
            // `XREAD` and `LMPOP`, for example, name their keys. No value starts with the random prefix.
            Reply::Bulk(text) => {
                if let Some(key) = text.strip_prefix(self.prefix.as_bytes()) {
                    *text = key.into();
                }
            }
            Reply::Map(pairs) => {
                let parts = pairs.iter_mut().flat_map(|(name, value)| [name, value]);
                parts.for_each(|reply| self.take_in(call, reply));
            }
            Reply::Error(text) => {
                if let Ok(readable) = str::from_utf8(text) {
                    *text = readable.replace(&self.prefix, "").into();
                }
            }
            Reply::Array(replies) => {
                replies.iter_mut().for_each(|reply| self.take_in(call, reply));
            }
            _ => {}
        }
    }
}
