//! The sampled background cycle, which finds dead keys that nobody asks for.
//!
//! The manual's cycle tests 20 random volatile keys, reclaims the dead, and repeats while over a
//! quarter of them were dead. Since 6.0 the keys come from a cursor that goes round the hash table
//! of volatile keys, and the cycle repeats while over a tenth were dead. A cursor always arrives
//! where it has been away longest, so it leaves fewer dead keys for the same work.
//!
//! A real cycle also stops when it has used its share of the processor, and only then does a fast
//! cycle follow between commands. No time passes within a tick here, so neither happens.
//!
//! The one cycle serves [`Node::tick`] and, where only the number of keys matters, [`VolatileKeys`].

mod lateness;
mod mirror;
mod shape;
mod table;
mod volatile_keys;

use std::collections::BTreeSet;

use lateness::Lateness;
pub(crate) use mirror::Mirror;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use shape::Shape;
use table::{Item, Table};
pub use volatile_keys::VolatileKeys;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::context::Context;
use crate::{Behaviour, Effects, Node, Profile, Role, Span, UnixMs, Witness};

/// The keys in a sample, at the least `active-expire-effort`.
const SAMPLE: usize = 20;

/// The percentage of dead keys in a sample below which the cycle stops, at the least effort.
const TOLERATED: usize = 10;

/// The cycle's sources of chance, and what it remembers between ticks.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    rng: ChaCha8Rng,
    /// A server seeds its hash function anew at each start.
    hash_seed: u64,
    pub lateness: Lateness,
    /// Whether a tick has used up Redis's quota of fields. From then on, a tick may come to a
    /// database's keys before its fields.
    pub has_met_field_quota: bool,
}

impl Cycle {
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1);
        Self { rng, hash_seed: seed, lateness: Lateness::default(), has_met_field_quota: false }
    }

    /// The half of a key's hash that places it in a [`Table`], and the other half.
    fn hash(&self, key: &[u8]) -> (u32, u32) {
        let hash = xxh3_64_with_seed(key, self.hash_seed);
        (hash as u32, (hash >> u32::BITS) as u32)
    }

    /// One tick in one database. The keys that it finds due leave the table.
    fn run<Id: Copy + PartialEq>(
        &mut self,
        table: &mut Table<Id>,
        profile: Profile,
        effort: usize,
        now: UnixMs,
    ) -> Vec<Item<Id>> {
        let (wanted, tolerated) = (SAMPLE + SAMPLE / 4 * (effort - 1), TOLERATED + 1 - effort);
        let at_deadline = profile.has(Behaviour::TickReclaimsAtDeadline);
        let last_due = if at_deadline { now } else { now - Span::millis(1) };
        let at_random = profile.has(Behaviour::CyclePicksAtRandom);
        let mut due = Vec::new();
        let mut again = true;
        table.shrink();
        while again && !table.is_sparse() {
            again = if at_random {
                table.pick(SAMPLE, last_due, &mut due, &mut self.rng).due > SAMPLE / 4
            } else {
                let sample = table.walk(wanted, last_due, &mut due);
                // The percentage is rounded down, so 3 dead keys of 28 are tolerated.
                let percentage = (sample.due * 100).checked_div(sample.tested);
                !sample.ended_lap && percentage.is_none_or(|dead| dead > tolerated)
            };
        }
        table.shrink();
        due
    }
}

impl Node {
    /// Runs the background cycle once. A server does so `hz` times a second.
    ///
    /// It costs what it samples and what has changed since the last tick. Ticks before the
    /// [next deadline](Self::next_deadline) reclaim nothing, and may be left out.
    pub fn tick(&mut self, now: UnixMs, effects: &mut Effects) {
        // A replica samples its own keys too, so it may pass over any of them.
        let mut passed_over = BTreeSet::new();
        if let Some(witness) = self.witness.as_ref().filter(|_| self.role == Role::Replica) {
            let expired: BTreeSet<_> =
                witness.events.iter().map(|event| (event.db, &event.key)).collect();
            passed_over.extend(
                self.own_volatile.extract_if(.., |(db, key)| !expired.contains(&(*db, key))),
            );
        }
        self.in_background(now, effects, |cx| {
            let Some((earliest, _)) = cx.keys().deadlines.earliest() else { return };
            cx.effects.nondeterministic |= cx.is_due(earliest);
            match cx.node.witness.take() {
                Some(witness) => {
                    follow(cx, &witness);
                    cx.node.witness = Some(witness);
                }
                None => sample(cx),
            }
        });
        self.own_volatile.append(&mut passed_over);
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

/// Reclaims the keys that the node's own cycle finds.
fn sample(cx: &mut Context) {
    let Node { dbs, cycle, profile, settings, .. } = &mut *cx.node;
    let effort = settings.active_expire_effort as usize;
    let table = Mirror::refresh(&mut dbs[cx.db.index()], Shape::of(*profile), cycle);
    for Item { id: slot, deadline, .. } in cycle.run(table, *profile, effort, cx.now) {
        if deadline == cx.now {
            cx.meets(Behaviour::TickReclaimsAtDeadline);
        }
        cx.reclaim(slot);
    }
}
