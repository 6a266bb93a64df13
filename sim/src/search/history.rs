//! The search over a graph of commits.
//!
//! It follows one line of descent, first parents where it can, and enters a branch only when the
//! merge of that branch is where the behaviour changes. Unlike halving the whole graph, that stays
//! right when a branch was forked before some other change, and it rarely builds unfinished work.

use super::{Boundary, boundaries};

/// A commit, by its place in a [`History`].
pub type Commit = usize;

pub struct History {
    parents: Vec<Vec<Commit>>,
}

/// Two commits that differ.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub before: Commit,
    pub after: Commit,
    /// The commits that may have made the change, oldest first. That is `after` alone, unless
    /// commits that do not answer hide the one that did.
    pub suspects: Vec<Commit>,
}

impl History {
    /// Takes each commit's parents, the first parent first.
    ///
    /// # Panics
    ///
    /// Unless parents come before their children.
    pub fn new(parents: Vec<Vec<Commit>>) -> Self {
        assert!(parents.iter().enumerate().all(|(child, all)| all.iter().all(|&p| p < child)));
        Self { parents }
    }

    /// The newest common ancestor of the two commits, which may be one of them.
    pub fn base(&self, a: Commit, b: Commit) -> Option<Commit> {
        let (of_a, of_b) = (self.ancestry(&[a]), self.ancestry(&[b]));
        (0..self.parents.len()).rfind(|&commit| of_a[commit] && of_b[commit])
    }

    /// How many commits are behind one of the two and not the other.
    pub fn distance(&self, a: Commit, b: Commit) -> usize {
        self.ancestry(&[a]).into_iter().zip(self.ancestry(&[b])).filter(|(a, b)| a != b).count()
    }

    /// The changes that make two commits differ, oldest first. Either commit may be the newer, or
    /// they may be on different branches. Both must answer, and must have a [`base`](Self::base).
    ///
    /// A commit may be probed more than once, so the caller should remember its answers.
    pub fn changes<B: Copy + PartialEq>(
        &self,
        ends: [Commit; 2],
        mut probe: impl FnMut(Commit) -> Option<B>,
    ) -> Vec<Change> {
        let mut search = Search { history: self, probe: &mut probe, found: Vec::new() };
        let [a, b] = ends;
        if let Some(base) = self.base(a, b).filter(|_| (search.probe)(a) != (search.probe)(b)) {
            let [mut to_a, to_b] = ends.map(|end| self.line(base, end));
            if (search.probe)(base).is_some() {
                search.along(&to_a);
                search.along(&to_b);
            } else {
                to_a.reverse();
                search.along(&[&to_a, &to_b[1..]].concat());
            }
        }
        search.found.sort_by_key(|change| change.after);
        search.found.dedup_by_key(|change| change.after);
        search.found
    }

    /// For each commit, whether it is one of these or behind one.
    fn ancestry(&self, tips: &[Commit]) -> Vec<bool> {
        let mut within = vec![false; self.parents.len()];
        tips.iter().for_each(|&tip| within[tip] = true);
        for commit in (0..within.len()).rev() {
            if within[commit] {
                self.parents[commit].iter().for_each(|&parent| within[parent] = true);
            }
        }
        within
    }

    /// A line of descent, from an ancestor to a tip.
    fn line(&self, ancestor: Commit, tip: Commit) -> Vec<Commit> {
        let mut descends = vec![false; tip + 1];
        for commit in ancestor..=tip {
            descends[commit] =
                commit == ancestor || self.parents[commit].iter().any(|&parent| descends[parent]);
        }
        let back = |&commit: &Commit| self.parents[commit].iter().copied().find(|&p| descends[p]);
        let mut line: Vec<_> = std::iter::successors(Some(tip), back).collect();
        line.reverse();
        line
    }
}

struct Search<'a, B> {
    history: &'a History,
    probe: &'a mut dyn FnMut(Commit) -> Option<B>,
    found: Vec<Change>,
}

impl<B: Copy + PartialEq> Search<'_, B> {
    /// The parts of a line that start and end with the two sides of a boundary.
    fn stretches<'l>(&mut self, line: &'l [Commit]) -> Vec<&'l [Commit]> {
        let found = boundaries(line.len(), |point| (self.probe)(line[point]));
        found.into_iter().map(|Boundary { before, after }| &line[before..=after]).collect()
    }

    fn along(&mut self, line: &[Commit]) {
        for stretch in self.stretches(line) {
            let mut stretch = stretch.to_vec();
            if stretch.first() > stretch.last() {
                stretch.reverse();
            }
            self.blame(&stretch);
        }
    }

    /// Attributes a change to a branch that the range of commits merges, or else to the range
    /// itself.
    fn blame(&mut self, stretch: &[Commit]) {
        let history = self.history;
        let (before, after) = (stretch[0], stretch[stretch.len() - 1]);
        let mut cleared = vec![before];
        for &[previous, commit] in stretch.array_windows().filter(|[a, b]| a < b) {
            for &tip in history.parents[commit].iter().filter(|&&parent| parent != previous) {
                match self.enter(tip, before, after) {
                    Branch::MadeTheChange => return,
                    Branch::ClearedUpTo(commit) => cleared.push(commit),
                }
            }
        }
        let (behind, cleared) = (history.ancestry(&[after]), history.ancestry(&cleared));
        let mut suspects: Vec<_> = (0..=after).filter(|&c| behind[c] && !cleared[c]).collect();
        // A range that crosses a fork point has suspects on both sides of the fork.
        suspects.extend(&stretch[usize::from(behind[before])..]);
        suspects.sort_unstable();
        suspects.dedup();
        self.found.push(Change { before, after, suspects });
    }

    /// Searches a branch that was merged between `before` and `after`.
    fn enter(&mut self, tip: Commit, before: Commit, after: Commit) -> Branch {
        let at_tip = (self.probe)(tip);
        if at_tip == (self.probe)(before) {
            return Branch::ClearedUpTo(tip);
        }
        let Some(base) = self.history.base(before, tip) else { return Branch::ClearedUpTo(before) };
        let mut line = self.history.line(base, tip);
        // If an endpoint does not build, the nearest commit that does is used.
        if (self.probe)(base).is_none() {
            line.insert(0, before);
        }
        if at_tip.is_none() {
            line.push(after);
        }
        let mut branch = Branch::ClearedUpTo(if at_tip.is_some() { tip } else { before });
        for stretch in self.stretches(&line) {
            let end = stretch[stretch.len() - 1];
            if end == after {
                return Branch::ClearedUpTo(stretch[0]);
            }
            self.blame(stretch);
            if (self.probe)(end) == (self.probe)(after) {
                branch = Branch::MadeTheChange;
            }
        }
        branch
    }
}

enum Branch {
    MadeTheChange,
    /// Neither this commit nor any behind it is a suspect.
    ClearedUpTo(Commit),
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::sample::Index;

    use super::super::tests::seeded;
    use super::*;

    /// Commits that each have one of the last few as a parent, and at times any other as a second.
    fn histories() -> impl Strategy<Value = Vec<Vec<Commit>>> {
        let commit = (0..3usize, prop::option::weighted(0.3, any::<Index>()));
        prop::collection::vec(commit, 1..60).prop_map(|commits| {
            let mut all = vec![vec![]];
            for (back, merged) in commits {
                let first = (all.len() - 1).saturating_sub(back);
                let second = merged.map(|index| index.index(all.len())).filter(|&c| c != first);
                all.push([first].into_iter().chain(second).collect());
            }
            all
        })
    }

    fn exactly(before: Commit, after: Commit) -> Change {
        Change { before, after, suspects: vec![after] }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_planted_change_is_always_a_suspect_and_alone_if_all_answer(
            parents in histories(),
            [a, b, planted] in any::<[Index; 3]>(),
            broken in prop::collection::vec(any::<Index>(), 0..8),
        ) {
            let history = History::new(parents);
            let commits = history.parents.len();
            let ends = [a, b].map(|end| end.index(commits));
            let [of_a, of_b] = ends.map(|end| history.ancestry(&[end]));
            let between: Vec<_> = (0..commits).filter(|&c| of_a[c] != of_b[c]).collect();
            prop_assume!(!between.is_empty());
            let planted = *planted.get(&between);
            let has_it = |commit| history.ancestry(&[commit])[planted];

            let found = history.changes(ends, |commit| Some(has_it(commit)));
            prop_assert_eq!(found.len(), 1);
            prop_assert_eq!(&found[0].suspects, &[planted]);
            prop_assert!(history.parents[planted].contains(&found[0].before));

            let broken: Vec<_> = broken.iter().map(|index| index.index(commits)).collect();
            let answers = |commit| ends.contains(&commit) || !broken.contains(&commit);
            let found = history.changes(ends, |commit| answers(commit).then(|| has_it(commit)));
            prop_assert_eq!(found.len(), 1);
            prop_assert!(found[0].suspects.contains(&planted), "{planted} {found:?}");
        }

        #[test]
        fn whatever_commits_do_only_real_differences_are_reported(
            parents in histories(),
            behaviours in prop::collection::vec(prop::option::weighted(0.8, 0..3u8), 60),
            ends in any::<[Index; 2]>(),
        ) {
            let ends = ends.map(|end| end.index(parents.len()));
            let probe = |commit: Commit| behaviours[commit].or(ends.contains(&commit).then_some(0));
            let found = History::new(parents).changes(ends, probe);
            prop_assert_eq!(found.is_empty(), probe(ends[0]) == probe(ends[1]));
            for Change { before, after, .. } in found {
                prop_assert!(probe(before).zip(probe(after)).is_some_and(|(a, b)| a != b));
            }
        }
    }

    /// Commits 1 and 2 are on the main line, 3 and 4 on a branch from 0, and 5 merges them.
    fn merged(behaviours: &str) -> Vec<Change> {
        let history = History::new(vec![vec![], vec![0], vec![1], vec![0], vec![3], vec![2, 4]]);
        history.changes([1, 5], |commit| behaviours.chars().nth(commit).filter(|&c| c != '?'))
    }

    #[test]
    fn a_merge_is_blamed_only_for_what_no_branch_did() {
        assert_eq!(merged("aaaabb"), [exactly(3, 4)]);
        assert_eq!(merged("aaab?b"), [exactly(0, 3)]);
        assert_eq!(merged("aaaaab"), [exactly(2, 5)]);
        // The branch is older than the fix in 1, which the merge loses.
        assert_eq!(merged("baabbb"), [exactly(2, 5)]);
        assert_eq!(merged("aaaa?b"), [Change { before: 2, after: 5, suspects: vec![4, 5] }]);
    }

    #[test]
    fn merged_branches_cost_about_a_logarithm() {
        // 64 merges, each of a branch of 15 commits.
        let parents = |c: Commit| match c {
            0 => vec![],
            _ if c.is_multiple_of(16) => vec![c - 16, c - 1],
            _ => vec![c - 1],
        };
        let history = History::new((0..=1024).map(parents).collect());
        for planted in 1..=1024 {
            let mut probed = BTreeSet::new();
            let found = history.changes([0, 1024], |commit| {
                probed.insert(commit);
                Some(commit >= planted)
            });
            assert_eq!(found[0].suspects, [planted]);
            assert!(probed.len() <= 2 + 10 + 1, "{probed:?}");
        }
    }
}
