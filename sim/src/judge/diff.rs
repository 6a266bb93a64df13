//! Two runs of one scenario held against each other, with random choices made equal.
//!
//! Where a server reclaims at moments of its own, what those moments decide is no difference.

use std::borrow::Cow;

use ttlsim_engine::{Behaviour, Reply};

use super::compare::{Leniency, Spot};
use super::lacks::missing_from;
use super::played::Run;
use crate::model::undriven::Cycle;
use crate::model::{self, Profiles};
use crate::run::target::Aspect;
use crate::run::transcript::Transcript;
use crate::scenario::{Scenario, Step};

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
                && !runs.iter().any(|run| run.unsteady.contains(spot))
        });
        let mut diff = Self { scenario, runs, settled, spots };
        if runs.iter().any(|run| run.profiles.cycle != Cycle::Driven) {
            runs.iter().for_each(|run| diff.allow_for_cycle(&run.profiles, &leniency));
        }
        diff
    }

    /// Drops the spots at which one server, of these profiles, could have done as either side did.
    fn allow_for_cycle(&mut self, profiles: &Profiles, leniency: &Leniency) {
        if self.spots.is_empty() {
            return;
        }
        let followed = [0, 1].map(|side| self.followed(side, profiles, leniency));
        let events = |side: usize, step: usize| {
            let all = self.settled[side].entries[step].seen.events.iter();
            all.filter(|(_, event)| !event.name.ends_with(b"expired"))
        };
        self.spots.retain(|&Spot { step, aspect }| {
            let fits = [0, 1].map(|side| {
                let (own, real) = (followed[side].entries.get(step)?, &self.settled[side]);
                Some(leniency.differing(&own.seen, &real.entries[step].seen).all(|it| it != aspect))
            });
            match fits {
                [Some(true), Some(true)] => false,
                // Both sides may have the same wrong events, among different reclamations.
                [Some(false), Some(false)] if aspect == Aspect::Events => {
                    events(0, step).ne(events(1, step))
                }
                _ => true,
            }
        });
    }

    /// The engine's run that comes closest to one side, if it may reclaim at any moment.
    fn followed(&self, side: usize, profiles: &Profiles, leniency: &Leniency) -> Transcript {
        let (own, tick) = (&self.runs[side].profiles, Behaviour::TickReclaimsAtDeadline);
        let cycle = Cycle::Own {
            has_events: leniency.blind.events.is_none(),
            is_measured: !matches!(own.cycle, Cycle::Own { is_measured: false, .. }),
        };
        let default = profiles.default.with(tick, own.default.has(tick));
        let mut scenario = Cow::Borrowed(self.scenario);
        // Only on a server with its own cycle do checks of events add accesses after the last step.
        if !own.cycle.is_announced() {
            scenario.to_mut().steps.iter_mut().for_each(|step: &mut Step| step.checks = None);
        }
        let profiles = Profiles { cycle, ..default.into() };
        model::explain(&scenario, &profiles, &self.settled[side]).transcript
    }

    pub fn is_empty(&self) -> bool {
        self.spots.is_empty() && self.parting().is_none()
    }

    /// The step at which one run ended and the other did not, or not in the same way.
    pub fn parting(&self) -> Option<usize> {
        let [a, b] = self.runs.map(|run| (run.transcript.entries.len(), run.halt()));
        let step = a.0.min(b.0);
        // A server that lacks a command is like one that refuses it, however it does so.
        let lacks = |run: &&Run| run.lack().is_some() && run.transcript.entries.len() == step;
        let refuses = |run: &&Run| {
            let call = self.scenario.steps.get(step).and_then(|step| step.action.call());
            let reply = run.transcript.entries.get(step).and_then(|it| it.seen.reply.as_ref());
            lacks(run)
                || run.unknown_command(self.scenario, step).is_some()
                || (matches!(reply, Some(Reply::Error(_)))
                    && call.is_some_and(|call| missing_from(run.profiles.default, call).is_some()))
        };
        (a != b && !(self.runs.iter().any(lacks) && self.runs.iter().all(refuses))).then_some(step)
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

    /// A step's lines, without those that either target cannot show.
    fn block(&self, side: usize, step: usize) -> String {
        let transcript = &self.settled[side];
        match (&transcript.halt, self.scenario.steps.get(step)) {
            (Some(halt), Some(at)) if step == transcript.entries.len() => {
                format!("{}: {halt}\n", at.action)
            }
            _ => (self.runs.iter()).fold(transcript.block(self.scenario, step), |block, run| {
                run.leniency.visible(&block)
            }),
        }
    }
}
