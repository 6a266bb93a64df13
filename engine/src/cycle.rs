//! The sampled background cycle, which finds dead keys that nobody asks for.
//!
//! The manual's cycle tests 20 random volatile keys, reclaims the dead, and repeats while over a
//! quarter of them were dead. Since 6.0 the keys come from a cursor that goes round the hash
//! [`table`] of volatile keys, and the cycle repeats while over a tenth were dead. A cursor always
//! arrives where it has been away longest, so it leaves fewer dead keys for the same work.
//!
//! A real cycle also stops when it has used its share of the processor, and only then does a fast
//! cycle follow between commands. No time passes within a tick here, so neither happens.

mod shape;
mod table;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shape::Shape;
pub(crate) use table::Mirror;
use table::Table;

use crate::context::Context;
use crate::store::Slot;
use crate::{Behaviour, Db, Effects, Node, Role, Span, UnixMs, Witness};

/// The keys in a sample, at the least `active-expire-effort`.
const SAMPLE: usize = 20;

/// The percentage of dead keys in a sample that a cursor is content with, at the least effort.
const TOLERATED: usize = 10;

/// What the cycle remembers between ticks, besides each database's [`Mirror`].
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    rng: ChaCha8Rng,
    /// A server seeds its hash function anew at each start.
    hash_seed: u64,
    /// Empty between ticks, and kept for its memory.
    due: Vec<Slot>,
}

impl Cycle {
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1);
        Self { rng, hash_seed: seed, due: Vec::new() }
    }
}

impl Node {
    /// Runs the background cycle once. A server does so `hz` times a second.
    ///
    /// It costs what it samples and what has changed since the last tick. Ticks before the
    /// [next deadline](Self::next_deadline) reclaim nothing, and may be left out.
    pub fn tick(&mut self, now: UnixMs, effects: &mut Effects) {
        let mut cx = Context::background(self, now, effects);
        if !cx.node.settings.active_expiry {
            return;
        }
        if cx.node.role == Role::Replica {
            return cx.sweep_own_keys();
        }
        for db in Db::all().take(cx.node.dbs.len()) {
            cx.db = db;
            cx.sweep_fields();
            let Some((earliest, _)) = cx.keys().deadlines.earliest() else { continue };
            cx.effects.lucky |= cx.is_due(earliest);
            match cx.node.witness.take() {
                Some(witness) => {
                    follow(&mut cx, &witness);
                    cx.node.witness = Some(witness);
                }
                None if cx.has(Behaviour::CyclePicksAtRandom) => pick_at_random(&mut cx),
                None => walk(&mut cx),
            }
        }
    }
}

/// Reclaims the keys that a real server did, if they are due.
fn follow(cx: &mut Context, witness: &Witness) {
    let db = cx.db;
    for event in witness.events.iter().filter(|event| event.db == db && event.name.is("expired")) {
        if let Some(slot) = cx.keys().find(&event.key)
            && cx.deadline(slot).is_some_and(|deadline| cx.is_due(deadline))
        {
            cx.reclaim(slot);
        }
    }
}

/// The manual's cycle.
fn pick_at_random(cx: &mut Context) {
    loop {
        let mut reclaimed = 0;
        for _ in 0..SAMPLE.min(cx.keys().deadlines.len()) {
            let volatile = cx.keys().deadlines.len();
            let index = cx.node.cycle.rng.random_range(0..volatile);
            let (deadline, slot) = cx.keys().deadlines.nth(index);
            if cx.is_due(deadline) {
                cx.reclaim(slot);
                reclaimed += 1;
            }
        }
        if reclaimed <= SAMPLE / 4 {
            return;
        }
    }
}

/// The cycle of 6.0 and later.
fn walk(cx: &mut Context) {
    let effort = cx.node.settings.active_expire_effort as usize - 1;
    let (wanted, tolerated) = (SAMPLE + SAMPLE / 4 * effort, TOLERATED - effort);
    let at_deadline = cx.has(Behaviour::TickReclaimsAtDeadline);
    let last_due = if at_deadline { cx.now } else { cx.now - Span::millis(1) };

    let (shape, seed) = (Shape::of(cx.node.profile), cx.node.cycle.hash_seed);
    let mut table = Table::take(cx.keys_mut(), shape, seed);
    let mut due = std::mem::take(&mut cx.node.cycle.due);
    while !table.is_sparse() {
        let sample = table.sample(wanted, last_due, &mut due);
        // The percentage is rounded down, so 3 dead keys of 28 are tolerated.
        let percentage = (sample.due * 100).checked_div(sample.tested);
        if sample.ended_lap || percentage.is_some_and(|dead| dead <= tolerated) {
            break;
        }
    }
    for slot in due.drain(..) {
        if cx.deadline(slot) == Some(cx.now) {
            cx.meets(Behaviour::TickReclaimsAtDeadline);
        }
        cx.reclaim(slot);
    }
    cx.node.cycle.due = due;
    table.put_back(cx.keys_mut());
}
