//! Two runs of one scenario held against each other, with random choices made equal.

use std::borrow::Cow;

use super::compare::{Leniency, Spot};
use super::played::Run;
use crate::model;
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;

/// How much of two transcripts to show.
#[derive(Clone, Copy)]
pub struct Extent {
    /// How many steps on each side of one that differs.
    pub context: usize,
    /// How many steps that differ.
    pub steps: usize,
}

impl Extent {
    pub const TERMINAL: Self = Self { context: 4, steps: 20 };
    pub const FILE: Self = Self { context: 40, steps: 200 };
}

pub struct Diff<'a> {
    pub scenario: &'a Scenario,
    pub runs: [&'a Run; 2],
    /// The runs' transcripts, with the same random choices in both.
    pub settled: [Cow<'a, Transcript>; 2],
    pub spots: Vec<Spot>,
}

impl<'a> Diff<'a> {
    pub fn of(scenario: &'a Scenario, runs: [&'a Run; 2]) -> Self {
        let raw = Self::between(scenario, runs, runs.map(|run| Cow::Borrowed(&run.transcript)));
        if raw.spots.is_empty()
            || !runs.iter().any(|run| run.model_fit(scenario).is_nondeterministic)
        {
            return raw;
        }
        // If the engine reproduces one run, that run is replaced by the engine's run that makes the
        // other's random choices.
        let sides = (0..2).filter(|&side| runs[side].model_fit(scenario).is_exact);
        let aligned = sides.map(|side| {
            let mut both = raw.settled.clone();
            let following = model::explain(scenario, &runs[side].profiles, &both[1 - side]);
            both[side] = Cow::Owned(following.transcript);
            Self::between(scenario, runs, both)
        });
        // Otherwise each step that the engine reproduces is replaced by the engine's result under
        // the seed.
        let [a, b] = runs.map(|run| &run.profiles);
        let settled = [[a, b], [a, a], [b, b]].into_iter().map(|profiles| {
            let both = [0, 1].map(|side| {
                let mut transcript = runs[side].transcript.clone();
                model::settle(scenario, profiles[side], &mut transcript);
                Cow::Owned(transcript)
            });
            Self::between(scenario, runs, both)
        });
        let closeness = |diff: &Self| diff.spots.len();
        aligned.min_by_key(closeness).or_else(|| settled.min_by_key(closeness)).unwrap_or(raw)
    }

    fn between(
        scenario: &'a Scenario,
        runs: [&'a Run; 2],
        settled: [Cow<'a, Transcript>; 2],
    ) -> Self {
        let leniency = Leniency::from(runs[0].leniency.blind.or(&runs[1].leniency.blind));
        let mut spots: Vec<_> = leniency.spots(&settled[0], &settled[1]).collect();
        // Two targets that lack a command behave alike, however they word it.
        spots.retain(|spot| {
            runs.iter().any(|run| run.unknown_command(scenario, spot.step).is_none())
        });
        Self { scenario, runs, settled, spots }
    }

    pub fn is_empty(&self) -> bool {
        self.spots.is_empty() && self.parting().is_none()
    }

    /// The step at which one run ended and the other did not, or not in the same way.
    pub fn parting(&self) -> Option<usize> {
        let [a, b] = self.runs.map(|run| (run.transcript.entries.len(), run.halt()));
        (a != b).then_some(a.0.min(b.0))
    }

    /// Each side's text, a step at a time, around the steps that differ.
    pub fn excerpt(&self, extent: Extent) -> Vec<[String; 2]> {
        let mut steps: Vec<_> = self.spots.iter().map(|spot| spot.step).collect();
        steps.dedup();
        steps.truncate(extent.steps);
        steps.extend(self.parting());
        let is_near = |step: usize| {
            let next = steps.partition_point(|&other| other + extent.context < step);
            steps.get(next).is_some_and(|&other| other <= step + extent.context)
        };
        let lengths = self.settled.iter().map(|t| t.entries.len() + usize::from(t.halt.is_some()));
        let all: Vec<_> = (0..lengths.max().unwrap_or(0)).map(|s| (s, is_near(s))).collect();
        let mut parts = Vec::new();
        for stretch in all.chunk_by(|a, b| a.1 == b.1) {
            if stretch[0].1 || stretch.len() == 1 {
                parts.extend(
                    stretch.iter().map(|&(step, _)| [0, 1].map(|side| self.block(side, step))),
                );
            } else {
                parts.push([0, 1].map(|_| format!("({} steps not shown)\n", stretch.len())));
            }
        }
        parts
    }

    fn block(&self, side: usize, step: usize) -> String {
        let transcript = &self.settled[side];
        match (&transcript.halt, self.scenario.steps.get(step)) {
            (Some(halt), Some(at)) if step == transcript.entries.len() => {
                format!("{}: {halt}\n", at.action)
            }
            _ => transcript.block(self.scenario, step),
        }
    }
}
