//! Following a server through a command that takes time, which it may run wholly before the clock moves
//! or wholly after.

use std::cmp::Reverse;

use ttlsim_engine::Reply;

use super::{Modelled, Profiles, explain};
use crate::run::target::Observation;
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::Scenario;
use crate::scenario::expect::{items, scalar_text};

/// The engine's run with the command `before` the move, or the one with it after, whichever is closer to
/// the real run.
pub fn closer(
    before: Modelled,
    scenario: &Scenario,
    profiles: &Profiles,
    real: &Transcript,
) -> Modelled {
    let Some(at) = scenario.timed_step().filter(|&at| at < real.entries.len()) else {
        return before;
    };
    if before.transcript == *real {
        return before;
    }
    let [_, moved_first] = scenario.untimed().expect("a step takes time");
    let mut witness = real.clone();
    let jump = Entry { seen: Observation::default(), ..real.entries[at].clone() };
    witness.entries.insert(at, jump);
    let mut after = explain(&moved_first, profiles, &witness);
    if after.transcript.entries.len() <= at {
        return before;
    }
    after.transcript.entries.remove(at);
    let met = after.notes.met.iter_mut().map(|(step, _)| step);
    met.chain(&mut after.notes.first_nondeterministic)
        .for_each(|step| *step -= usize::from(*step > at));
    std::cmp::min_by_key(before, after, |run| distance(&run.transcript, real))
}

/// How far a run is from the real one. What a judge may leave uncompared counts last: wording, and
/// effects of a kind that the real run does not show at all.
fn distance(run: &Transcript, real: &Transcript) -> impl Ord + use<> {
    let pairs = || run.entries.iter().zip(&real.entries).map(|(a, b)| (&a.seen, &b.seen));
    let has_events = real.entries.iter().any(|entry| !entry.seen.events.is_empty());
    let has_stream = real.entries.iter().any(|entry| !entry.seen.propagated.is_empty());
    let right_replies = pairs().take_while(|(a, b)| match (&a.reply, &b.reply) {
        (Some(a), Some(b)) => mean_the_same(a, b),
        (a, b) => a == b,
    });
    let wrong_effects = pairs().filter(|(a, b)| {
        (has_events && a.events != b.events)
            || (has_stream && a.propagated != b.propagated)
            || a.pushes != b.pushes
    });
    (
        Reverse(right_replies.count()),
        wrong_effects.count(),
        pairs().filter(|(a, b)| a.reply != b.reply).count(),
        pairs().filter(|(a, b)| a != b).count(),
    )
}

fn mean_the_same(a: &Reply, b: &Reply) -> bool {
    match (a, b, items(a).zip(items(b))) {
        (Reply::Error(a), Reply::Error(b), _) => {
            a.split(|&byte| byte == b' ').next() == b.split(|&byte| byte == b' ').next()
        }
        (.., Some((a, b))) => {
            a.len() == b.len() && a.into_iter().zip(b).all(|(a, b)| mean_the_same(a, b))
        }
        _ => a == b || scalar_text(a).is_some_and(|text| Some(text) == scalar_text(b)),
    }
}
