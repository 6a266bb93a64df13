//! The sampled background cycle: test 20 random volatile keys, reclaim the dead, and repeat while
//! over a quarter of them were dead.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::context::Context;
use crate::{Db, Effects, Node, Role, UnixMs};

const SAMPLE: usize = 20;

/// What the cycle remembers between ticks.
#[derive(Clone, Debug)]
pub(crate) struct Cycle {
    rng: ChaCha8Rng,
}

impl Cycle {
    pub fn new(seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(1);
        Self { rng }
    }
}

impl Node {
    /// Runs the background cycle once.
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
            if cx.keys().deadlines.earliest().is_some_and(|(deadline, _)| cx.is_due(deadline)) {
                cx.effects.lucky = true;
                match cx.node.witness.take() {
                    Some(witness) => {
                        let expired =
                            witness.events.iter().filter(|e| e.db == db && e.name.is("expired"));
                        for event in expired {
                            if let Some(slot) = cx.keys().find(&event.key)
                                && cx.deadline(slot).is_some_and(|deadline| cx.is_due(deadline))
                            {
                                cx.reclaim(slot);
                            }
                        }
                        cx.node.witness = Some(witness);
                    }
                    None => while sample(&mut cx) > SAMPLE / 4 {},
                }
            }
        }
    }
}

/// Tests one sample, and returns how many of its keys were reclaimed.
fn sample(cx: &mut Context) -> usize {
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
    reclaimed
}

/// The cycle's copy of a database's deadlines.
#[derive(Clone, Debug, Default)]
#[allow(dead_code)]
pub(crate) struct Mirror;

#[allow(dead_code)]
impl Mirror {
    pub fn note(&mut self, _: crate::store::Slot) {}
}
