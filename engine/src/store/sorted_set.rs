//! Members with scores, in order of score and then of member.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use ordered_float::OrderedFloat;

use crate::Bytes;
use crate::encodings::Peak;

#[derive(Clone, Debug, Default)]
pub struct SortedSet {
    pub(crate) peak: Peak,
    scores: BTreeMap<Bytes, f64>,
    /// A score is never NaN, and the two zeros are equal.
    ranked: BTreeSet<(OrderedFloat<f64>, Bytes)>,
}

impl PartialEq for SortedSet {
    fn eq(&self, other: &Self) -> bool {
        self.scores == other.scores
    }
}

impl SortedSet {
    /// An empty one, in the encoding that these members need.
    pub(crate) fn sized_for<'a>(members: impl ExactSizeIterator<Item = &'a Bytes>) -> Self {
        let mut set = Self::default();
        set.peak.raise(members.len(), members);
        set
    }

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

    /// The members from one score to another, both included whatever the bounds say.
    pub(crate) fn iter_near(
        &self,
        least: Bound<f64>,
        most: Bound<f64>,
    ) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> {
        let score = |bound, otherwise| match bound {
            Bound::Included(score) | Bound::Excluded(score) => score,
            Bound::Unbounded => otherwise,
        };
        let (least, most) = (score(least, f64::NEG_INFINITY), score(most, f64::INFINITY));
        let first_with = |score| (OrderedFloat(score), Bytes::default());
        let end = if most == f64::INFINITY {
            Bound::Unbounded
        } else {
            Bound::Excluded(first_with(most.next_up().max(least)))
        };
        self.ranked
            .range((Bound::Included(first_with(least)), end))
            .map(|(score, member)| (member, score.0))
    }

    /// Whether the order of rank is also that of the members' bytes, as with equal scores.
    pub fn is_in_member_order(&self) -> bool {
        let scores = [self.ranked.first(), self.ranked.last()].map(|end| end.map(|end| end.0));
        scores[0] == scores[1] || self.iter().map(|(member, _)| member).is_sorted()
    }

    /// The members within bounds, in the order of their bytes.
    pub(crate) fn iter_between(
        &self,
        least: &Bound<Bytes>,
        most: &Bound<Bytes>,
    ) -> impl DoubleEndedIterator<Item = (&Bytes, f64)> + use<'_> {
        let is_empty = match (least, most) {
            (Bound::Included(least), Bound::Included(most)) => least > most,
            (
                Bound::Included(least) | Bound::Excluded(least),
                Bound::Included(most) | Bound::Excluded(most),
            ) => least >= most,
            _ => false,
        };
        let within =
            (!is_empty).then(|| self.scores.range::<Bytes, _>((least.as_ref(), most.as_ref())));
        within.into_iter().flatten().map(|(member, &score)| (member, score))
    }

    pub(crate) fn insert(&mut self, member: &Bytes, score: f64) {
        self.remove(member);
        self.peak.raise(self.len() + 1, [member]);
        self.scores.insert(member.clone(), score);
        self.ranked.insert((OrderedFloat(score), member.clone()));
    }

    pub(crate) fn remove(&mut self, member: &[u8]) -> bool {
        let removed = self.scores.remove_entry(member);
        removed.is_some_and(|(member, score)| self.ranked.remove(&(OrderedFloat(score), member)))
    }
}
