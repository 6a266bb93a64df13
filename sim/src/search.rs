//! Finding where a behaviour changes, with as few probes as possible.
//!
//! A probe names the behaviour at one point, or gives `None` where it cannot be learnt: a commit
//! that does not build, say. There may be any number of behaviours, and none is assumed to last. So
//! a change is only ever reported between two points that were probed and found to differ.
//!
//! [`boundaries`] searches a line. [`History`] searches commits, a line at a time.

mod history;

use std::collections::BTreeSet;

pub use history::{Change, Commit, History};

/// How many points in a row may fail to answer before the stretch that holds them is given up.
const MAX_SILENT: usize = 24;

/// Two points that differ, with none between them that was found to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boundary {
    pub before: usize,
    pub after: usize,
}

/// The boundaries, in order, that lead from the behaviour of the first point to that of the last.
/// There are none unless both of those answer. No point is probed twice.
pub fn boundaries<B: Copy + PartialEq>(
    points: usize,
    mut probe: impl FnMut(usize) -> Option<B>,
) -> Vec<Boundary> {
    let mut found = Vec::new();
    if points < 2 {
        return found;
    }
    let (Some(first), Some(last)) = (probe(0), probe(points - 1)) else { return found };
    let mut silent = BTreeSet::new();
    let mut stretches = vec![((0, first), (points - 1, last))];
    while let Some((start @ (before, old), end @ (after, new))) = stretches.pop() {
        if old == new {
            continue;
        }
        let Some(point) = next_point(before, after, &silent) else {
            found.push(Boundary { before, after });
            continue;
        };
        match probe(point) {
            Some(seen) => stretches.extend([((point, seen), end), (start, (point, seen))]),
            None => {
                silent.insert(point);
                stretches.push((start, end));
            }
        }
    }
    found
}

/// The middle of the widest gap between probed points. Broken commits come in runs, so the point
/// next to one is the worst to try.
fn next_point(before: usize, after: usize, silent: &BTreeSet<usize>) -> Option<usize> {
    let inside = silent.range(before..after).copied();
    let probed: Vec<_> = [before].into_iter().chain(inside).chain([after]).collect();
    let [from, to] = *probed.array_windows().max_by_key(|[from, to]| to - from)?;
    (to - from > 1 && probed.len() - 2 < MAX_SILENT).then(|| from.midpoint(to))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub(super) fn seeded() -> ProptestConfig {
        let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
        ProptestConfig { cases: 1000, rng_seed, failure_persistence, ..Default::default() }
    }

    /// The boundaries, and the points probed.
    fn search(line: &[Option<u8>]) -> (Vec<Boundary>, Vec<usize>) {
        let mut probed = Vec::new();
        let found = boundaries(line.len(), |point| {
            assert!(!probed.contains(&point), "{point} is probed twice");
            probed.push(point);
            line[point]
        });
        (found, probed)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn one_change_takes_a_logarithm_of_probes(old in 1..3000usize, new in 1..3000usize) {
            let (found, probed) = search(&[vec![Some(0); old], vec![Some(1); new]].concat());
            prop_assert_eq!(found, [Boundary { before: old - 1, after: old }]);
            prop_assert!(probed.len() as u32 <= 2 + (old + new - 1).next_power_of_two().ilog2());
        }

        #[test]
        fn boundaries_are_tight_and_lead_from_end_to_end(
            first in 0..3u8,
            middle in prop::collection::vec(prop::option::weighted(0.6, 0..3u8), 0..MAX_SILENT),
            last in 0..3u8,
        ) {
            let line = [vec![Some(first)], middle, vec![Some(last)]].concat();
            let mut reached = Some(first);
            for Boundary { before, after } in search(&line).0 {
                prop_assert_eq!(line[before], reached);
                prop_assert!(line[after].is_some() && line[after] != reached);
                prop_assert!(line[before + 1..after].iter().all(Option::is_none));
                reached = line[after];
            }
            prop_assert_eq!(reached, Some(last));
        }

        #[test]
        fn every_change_that_lasts_is_found(lengths in prop::collection::vec(1..50usize, 1..6)) {
            let runs = (0..).zip(&lengths).map(|(behaviour, &length)| vec![Some(behaviour); length]);
            let line: Vec<_> = runs.flatten().collect();
            let expected: Vec<_> = (1..line.len()).filter(|&at| line[at - 1] != line[at]).collect();
            prop_assert_eq!(search(&line).0.iter().map(|b| b.after).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_long_silence_is_stepped_over_or_given_up() {
        let line = |old, silent, new| [vec![Some(0); old], vec![None; silent], vec![Some(1); new]];
        let [old, silent, _] = line(300, 400, 0);
        let (found, probed) = search(&[old, silent, line(200, 0, 100).concat()].concat());
        assert_eq!(found, [Boundary { before: 899, after: 900 }]);
        assert!(probed.len() <= 14, "{probed:?}");

        let (found, probed) = search(&line(1, 1000, 1).concat());
        assert_eq!(found, [Boundary { before: 0, after: 1001 }]);
        assert_eq!(probed.len(), 2 + MAX_SILENT);
    }
}
