//! Members with scores, in order of score and then of member.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use crate::Bytes;

/// A number that is never NaN. The two zeros are equal.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Score(f64);

impl Eq for Score {}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.partial_cmp(&other.0).expect("a score is never NaN")
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SortedSet {
    scores: BTreeMap<Bytes, f64>,
    ranked: BTreeSet<(Score, Bytes)>,
}

impl SortedSet {
    pub fn len(&self) -> usize {
        self.scores.len()
    }

    pub fn is_empty(&self) -> bool {
        self.scores.is_empty()
    }

    pub fn score(&self, member: &[u8]) -> Option<f64> {
        self.scores.get(member).copied()
    }

    /// From the lowest rank to the highest.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> {
        self.ranked.iter().map(|(score, member)| (member, score.0))
    }

    /// The members whose score is at least `least`, from the lowest rank.
    pub(crate) fn iter_from(&self, least: f64) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> {
        let first = (Score(least), Bytes::default());
        self.ranked.range(first..).map(|(score, member)| (member, score.0))
    }

    pub(crate) fn insert(&mut self, member: &Bytes, score: f64) {
        self.remove(member);
        self.scores.insert(member.clone(), score);
        self.ranked.insert((Score(score), member.clone()));
    }

    pub(crate) fn remove(&mut self, member: &[u8]) -> bool {
        let removed = self.scores.remove_entry(member);
        removed.is_some_and(|(member, score)| self.ranked.remove(&(Score(score), member)))
    }
}
