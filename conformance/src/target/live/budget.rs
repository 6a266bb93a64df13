//! Bounding the memory that we take on someone's server, where too much would evict their keys.
//!
//! The bound is worked out from the commands alone. It does not rely on anything expiring, or on a
//! condition failing, since that is what is being tested.

use std::collections::{HashMap, HashSet};
use std::sync::{Condvar, Mutex};

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::{Arg, Flags};
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::action::{Call, Client};
use ttlsim_sim::scenario::transaction::Transaction;

use super::guard::Cleared;
use super::locked;
use super::pool::MAX_CONNECTIONS;

/// The most that all scenarios together have on a server at any moment.
pub const MAX_STORED: u64 = 1 << 20;

/// What a server spends on a key with its prefix, on an element, and on a connection's buffers.
const PER_KEY: u64 = 256;
const PER_ELEMENT: u64 = 64;
pub const PER_CONNECTION: u64 = 48 << 10;

/// From 7.0, Redis gives each command a latency histogram when it is first used, and keeps it.
const PER_COMMAND: u64 = 28 << 10;

/// A number with an exponent is stored in full, and a long double has up to 4,933 digits.
const LONGEST_FLOAT: u64 = 5 << 10;

/// A stream's entry may start a new listpack. A group, a consumer and a pending entry have radix trees or nodes in them.
const PER_ENTRY: u64 = 5 << 10;
const PER_READER: u64 = 1 << 10;
const PER_PENDING: u64 = 512;

/// An upper bound on what a series of commands makes a server hold.
#[derive(Default)]
pub struct Tally {
    keys: HashSet<Bytes>,
    /// All that was ever written. No one key can hold more.
    content: u64,
    longest_word: u64,
    /// How many were added to streams. Every entry may be pending in every group.
    entries: u64,
    groups: u64,
    /// The keys that may have been given what another holds.
    copies: HashSet<Bytes>,
    /// The commands and replies that a transaction holds at once, if one may be open.
    queued: u64,
    transactions: HashMap<Client, Transaction<()>>,
    largest_exchange: u64,
}

impl Tally {
    /// Counts a command, and returns an upper bound on the bytes of the command and its reply.
    pub fn add(&mut self, cleared: &Cleared) -> u64 {
        let name = cleared.command.name;
        if cleared.command.writes {
            self.store(cleared);
        }
        let returns_content = !cleared.command.writes
            || ["GET", "POP", "MOVE", "SORT", "READ", "CLAIM"]
                .iter()
                .any(|part| name.contains(part))
            || cleared.words().any(|(role, _)| role == Arg::Token("GET"));
        let asked =
            cleared.words().filter(|(role, _)| matches!(role, Arg::Key | Arg::Field | Arg::Id));
        let returned = if returns_content { asked.count() as u64 } else { 0 };
        let sent: u64 = cleared.words().map(|(_, word)| word.len() as u64 + PER_ELEMENT).sum();
        let exchange = self.content.saturating_mul(returned).saturating_add(sent);
        self.queued = self.queued.saturating_add(exchange);
        self.largest_exchange = self.largest_exchange.max(self.queued);
        exchange
    }

    /// Like [`add`](Self::add), for a command of a scenario, which may be part of a transaction.
    pub fn add_call(&mut self, call: &Call, cleared: &Cleared) -> u64 {
        let exchange = self.add(cleared);
        self.transactions.entry(call.client.clone()).or_default().send(&call.args, ());
        if !self.transactions.values().any(Transaction::is_open) {
            self.queued = 0;
        }
        exchange
    }

    fn store(&mut self, cleared: &Cleared) {
        let name = cleared.command.name;
        let written = cleared.words().map(|(role, word)| match role {
            Arg::Key if self.keys.insert(word.clone()) => word.len() as u64 + PER_KEY,
            Arg::Value | Arg::Member | Arg::Field | Arg::Payload => {
                self.longest_word = self.longest_word.max(word.len() as u64);
                word.len() as u64 + PER_ELEMENT
            }
            Arg::NewId => {
                self.entries += 1;
                PER_ENTRY + self.groups * PER_PENDING
            }
            Arg::Token("CREATE") => {
                self.groups += 1;
                self.entries * PER_PENDING
            }
            Arg::Group | Arg::Consumer => word.len() as u64 + PER_READER,
            Arg::Offset => {
                // Another server may read as a huge number what Redis takes for none.
                let offset = str::from_utf8(word).ok().and_then(|text| text.parse::<i64>().ok());
                let offset = offset.map_or(u64::MAX, i64::unsigned_abs);
                if name == "SETRANGE" { offset } else { offset / 8 + 8 }
            }
            Arg::Float if word.iter().any(|byte| b"eEpP".contains(byte)) => LONGEST_FLOAT,
            Arg::Float => word.len() as u64,
            _ => 0,
        });
        let mut written = written.fold(0, u64::saturating_add);
        // A string that grows is given twice the room that it needs.
        if cleared.command.is(Flags::GROWS_STRING) {
            written = written.saturating_mul(2);
        }
        let is_apart = cleared.command.is(Flags::INDEPENDENT_KEYS);
        if name == "RESTORE" || (cleared.keys().count() > 1 && !is_apart) {
            self.copies.extend(cleared.keys().cloned());
            // An element of a copy can be moved into the original.
            written = written.saturating_add(self.longest_word + PER_ELEMENT);
        }
        self.content = self.content.saturating_add(written);
    }

    /// The keys that may have been written.
    pub fn keys(&self) -> impl Iterator<Item = &Bytes> {
        self.keys.iter()
    }

    pub fn peak(&self) -> u64 {
        let stored = self.content.saturating_mul(1 + self.copies.len() as u64);
        stored.saturating_add(self.largest_exchange)
    }
}

/// The memory that scenarios share.
pub struct Budget {
    total: u64,
    ledger: Mutex<Ledger>,
    freed: Condvar,
}

struct Ledger {
    free: u64,
    /// The commands that the server has served, in upper case, and the bytes left for new ones.
    served: HashSet<String>,
    room_for_commands: u64,
}

/// A share of the budget, until it is dropped.
pub struct Reservation<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Budget {
    /// `headroom` is how far the server is from `maxmemory`. We leave a quarter of it alone.
    pub fn new(headroom: Option<u64>, served: Vec<String>) -> Self {
        let usable = headroom.map_or(u64::MAX, |headroom| {
            (headroom / 4 * 3).saturating_sub(MAX_CONNECTIONS as u64 * PER_CONNECTION)
        });
        let total = MAX_STORED.min(usable / 4);
        let served = served.into_iter().collect();
        let ledger = Ledger { free: total, served, room_for_commands: usable - total };
        Self { total, ledger: Mutex::new(ledger), freed: Condvar::new() }
    }

    /// Waits until so many bytes are free, for a scenario with these commands.
    pub fn reserve(&self, bytes: u64, commands: &[&str]) -> Result<Reservation<'_>, Limit> {
        let mut ledger = locked(&self.ledger);
        let new: HashSet<_> =
            commands.iter().filter(|name| !ledger.served.contains(**name)).collect();
        let room = ledger.room_for_commands.checked_sub(new.len() as u64 * PER_COMMAND);
        ledger.room_for_commands = room.filter(|_| bytes <= self.total).ok_or(refusal(bytes))?;
        ledger.served.extend(new.into_iter().map(ToString::to_string));
        let ledger = self.freed.wait_while(ledger, |ledger| ledger.free < bytes);
        ledger.expect("no thread panics with the lock").free -= bytes;
        Ok(Reservation { budget: self, bytes })
    }
}

fn refusal(bytes: u64) -> Limit {
    if bytes > MAX_STORED {
        Limit::NeedsDisposable("more than 1 MiB of data".to_owned())
    } else {
        Limit::Other("the server is too near its maxmemory: more could evict its keys".to_owned())
    }
}

impl Reservation<'_> {
    /// Grows the reservation, for a saved reply that is larger than its placeholder. It does not
    /// wait for room, since two scenarios that did could deadlock.
    pub fn cover(&mut self, bytes: u64) -> Result<(), Limit> {
        if let Some(more) = bytes.checked_sub(self.bytes) {
            let mut ledger = locked(&self.budget.ledger);
            ledger.free = ledger.free.checked_sub(more).ok_or_else(|| refusal(u64::MAX))?;
            self.bytes = bytes;
        }
        Ok(())
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        locked(&self.budget.ledger).free += self.bytes;
        self.budget.freed.notify_all();
    }
}
