//! One attempt at a modelled scenario, held against the engine.

use std::collections::HashSet;

use ttlsim_engine::{Profile, Reply, Span, UnixMs};

use super::outline::{Outline, agreed};
use super::readings::{Shape, shapes};
use super::windows::{self, Window};
use super::{Anchor, Attempt, Reach};
use crate::judge::check::Unmet;
use crate::judge::compare::{Difference, Leniency, Spot};
use crate::judge::explain::{self, Fit, Misfit, Switches};
use crate::model::simulated::{Background, Simulated};
use crate::model::{self, Modelled};
use crate::run::runner;
use crate::run::target::{Aspect, Limit, Observation};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::Scenario;

/// The lateness that any run must be allowed. A step that it could change is never decided.
pub const JITTER: Span = Span::millis(5);

/// A count of milliseconds that is known no better than this has not been checked.
pub const MAX_SPREAD: Span = Span::millis(8);

pub const ON_AN_EDGE: &str = "a reply turns on a few milliseconds";
pub const ON_THE_BACKGROUND: &str = "a reply turns on when the background cycle comes round";
const ON_THE_DATE: &str = "a reply turns on the date";
pub const UNPUNCTUAL: &str = "no attempt was timed closely enough";

/// What one attempt shows.
#[derive(Debug, Default)]
pub struct Assessment {
    /// The first steps, as far as they are decided, as a held clock would have shown them.
    pub decided: Vec<Entry>,
    /// Why the next step is not decided, if the attempt went further.
    pub doubt: Option<Limit>,
    pub wrong: Vec<Unmet>,
    /// The wrong steps that the engine models, as values from which a cause can be named.
    pub differences: Vec<Difference>,
}

impl Assessment {
    fn misfit(&self, predicted: &Modelled) -> Misfit {
        let spots = self.wrong.iter().map(|one| Spot { step: one.step, aspect: one.aspect });
        let steps = predicted.transcript.entries.len();
        Misfit { spots: spots.collect(), steps, defects: predicted.defects() }
    }
}

pub struct Assessor<'a> {
    pub scenario: &'a Scenario,
    pub profile: Profile,
    /// What the engine does at the scenario's own instants.
    pub predicted: Modelled,
    pub leniency: &'a Leniency,
    /// Whether the server's background cycle runs.
    pub background: bool,
}

/// The engine at one profile, over a scenario that has been moved to a real clock.
struct Trial<'a> {
    assessor: &'a Assessor<'a>,
    profile: Profile,
    rebased: &'a Scenario,
    shapes: Vec<Shape>,
    witness: Option<&'a Transcript>,
}

impl Assessor<'_> {
    fn trial<'a>(&'a self, profile: Profile, rebased: &'a Scenario) -> Trial<'a> {
        Trial { assessor: self, profile, rebased, shapes: shapes(rebased), witness: None }
    }

    fn backgrounds(&self) -> &'static [Background] {
        if self.background { &[Background::Idle, Background::Eager] } else { &[Background::Idle] }
    }

    fn checks_events(&self, step: usize) -> bool {
        let checks = self.scenario.steps[step].checks.as_ref();
        self.leniency.blind.events.is_none() && checks.is_some_and(|checks| checks.events.is_some())
    }

    /// Where even a punctual run must stop deciding, if anywhere.
    pub fn reach(&self, now: UnixMs) -> Option<Reach> {
        let rebased = Anchor::of(self.scenario).rebase(self.scenario, now);
        let trial = self.trial(self.profile, &rebased);
        let expected = trial.outlines(&self.predicted.transcript, self.scenario.setup.clock);
        let exact = |background| trial.run(background, &windows::nominal(&rebased));
        let late = windows::ordered(windows::late_by(&rebased, JITTER).into_iter());
        // A scenario can wait for the background cycle but cannot prevent it, so the eager extreme
        // is the one to rely on.
        let surest = *self.backgrounds().last().expect("there is one at least");
        let on_time = |background| alike(&expected, &exact(background));
        let with_jitter = |background| {
            let early = trial.run(background, &windows::mirrored(&rebased, &late));
            let late = trial.allowed(&[background], &late, Outline::replies_only);
            alike(&expected, &late).min(alike(&expected, &early))
        };
        let steps = with_jitter(surest);
        // If neither extreme of the cycle raises a step's expected events, the step depends on one
        // particular tick.
        let extremes =
            Vec::from_iter(self.backgrounds().iter().map(|&background| exact(background)));
        let needs_tick = |&step: &usize| {
            self.checks_events(step)
                && extremes.iter().all(|run| run[step].seen.events != expected[step].seen.events)
        };
        if let Some(steps) = (0..steps.min(on_time(Background::Idle))).find(needs_tick) {
            return Some(Reach { steps, doubt: ON_THE_BACKGROUND });
        }
        let doubt = match steps {
            _ if steps == expected.len() => return None,
            _ if on_time(surest).max(on_time(Background::Idle)) <= steps => ON_THE_DATE,
            _ if on_time(surest) > steps || with_jitter(Background::Idle) <= steps => ON_AN_EDGE,
            _ => ON_THE_BACKGROUND,
        };
        Some(Reach { steps, doubt })
    }

    /// A server that has corrected a defect of its profile is right too.
    pub fn assess(&self, attempt: &Attempt) -> Assessment {
        let assessment = self.assess_as(self.profile, self.predicted.clone(), attempt);
        let start =
            Fit { profiles: self.profile.into(), misfit: assessment.misfit(&self.predicted) };
        let mut right = None;
        explain::closest(start, Switches::Corrections, |corrected| {
            let predicted = model::predict(self.scenario, corrected);
            let assessment = self.assess_as(corrected.default, predicted.clone(), attempt);
            let misfit = assessment.misfit(&predicted);
            right = assessment.wrong.is_empty().then_some(assessment);
            misfit
        });
        right.unwrap_or(assessment)
    }

    fn assess_as(&self, profile: Profile, predicted: Modelled, attempt: &Attempt) -> Assessment {
        let real = &attempt.transcript;
        let trial = Trial { witness: Some(real), ..self.trial(profile, &attempt.rebased) };
        let mut held = model::follow(predicted, self.scenario, &profile.into(), real).transcript;
        let expected = trial.outlines(&held, self.scenario.setup.clock);
        let seen = trial.outlines(real, attempt.rebased.setup.clock);
        let stated = windows::ordered(attempt.timings.iter().map(|timing| timing.stated));
        let mut decided = 0;
        for &background in self.backgrounds() {
            if decided < seen.len() {
                decided = decided.max(trial.decided(background, &stated, &expected, &seen));
            }
        }
        held.entries.truncate(decided);
        if decided == seen.len() {
            return Assessment { decided: held.entries, ..Assessment::default() };
        }
        let measured = windows::ordered(attempt.timings.iter().map(|timing| timing.measured));
        let (wrong, differences) = trial.wrong(&measured, &seen);
        let idle = trial.run(Background::Idle, &windows::nominal(&attempt.rebased));
        let awaits_cycle =
            self.background && (alike(&expected, &idle) <= decided || self.checks_events(decided));
        let doubt =
            Some(Limit::Inconclusive(if awaits_cycle { ON_THE_BACKGROUND } else { UNPUNCTUAL }));
        Assessment { decided: held.entries, doubt, wrong, differences }
    }
}

impl Outline {
    fn replies_only(mut self) -> Self {
        self.seen.events.clear();
        self
    }
}

/// For how many steps two runs have the same replies, milliseconds aside.
fn alike(one: &[Outline], other: &[Outline]) -> usize {
    one.iter().zip(other).take_while(|(one, other)| one.seen.reply == other.seen.reply).count()
}

impl Trial<'_> {
    /// The outlines, in the scenario's own time, of a transcript that started at `start`.
    fn outlines(&self, transcript: &Transcript, start: UnixMs) -> Vec<Outline> {
        let sees_events = self.assessor.leniency.blind.events.is_none();
        let outlines = transcript.entries.iter().zip(&self.shapes).map(|(entry, shape)| {
            let mut seen = Observation { propagated: Vec::new(), ..entry.seen.clone() };
            seen.events.retain(|_| sees_events);
            if let Some(reply) = &mut seen.reply {
                shape.translate(reply, start, self.assessor.scenario.setup.clock);
            }
            Outline::of(shape, seen)
        });
        outlines.collect()
    }

    fn run(&self, background: Background, instants: &[UnixMs]) -> Vec<Outline> {
        let mut engine =
            Simulated::new(self.profile).with_background(background).at_instants(instants);
        if let Some(real) = self.witness {
            engine = engine.following(real);
        }
        self.outlines(&runner::run(self.rebased, &mut engine), self.rebased.setup.clock)
    }

    /// The outlines on which all choices of instants agree. `view` says which part of an outline
    /// counts.
    fn allowed(
        &self,
        backgrounds: &[Background],
        windows: &[Window],
        view: fn(Outline) -> Outline,
    ) -> Vec<Outline> {
        let choices = windows::extremes(self.rebased, windows);
        let runs = backgrounds.iter().flat_map(|&background| {
            let runs = choices.iter().map(move |instants| self.run(background, instants));
            runs.map(|run| run.into_iter().map(view).collect())
        });
        let mut allowed = agreed(runs);
        // Only from Redis 7 on does the clock stand still within a transaction.
        for ((outline, shape), window) in allowed.iter_mut().zip(&self.shapes).zip(windows) {
            if matches!(shape, Shape::Each(_)) {
                outline.widen(window.width());
            }
        }
        allowed
    }

    /// How many steps are decided, supposing this background.
    fn decided(
        &self,
        background: Background,
        windows: &[Window],
        expected: &[Outline],
        seen: &[Outline],
    ) -> usize {
        let allowed = self.allowed(&[background], windows, |outline| outline);
        let early = self.run(background, &windows::mirrored(self.rebased, windows));
        let holds = |&step: &usize| {
            let (allowed, seen) = (&allowed[step], &seen[step]);
            allowed.spread() <= MAX_SPREAD
                && allowed.differing(seen, self.assessor.leniency).is_empty()
                && (!self.assessor.checks_events(step)
                    || seen.seen.events == expected[step].seen.events)
        };
        (0..alike(expected, &allowed).min(alike(expected, &early))).take_while(holds).count()
    }

    /// The steps whose results no choice of instants explains, up to the first step whose state
    /// depends on timing.
    fn wrong(&self, windows: &[Window], seen: &[Outline]) -> (Vec<Unmet>, Vec<Difference>) {
        let allowed =
            self.allowed(self.assessor.backgrounds(), windows, Outline::without_reclaiming);
        let lazy = self.allowed(&[Background::Idle], windows, |outline| outline);
        let mut announced = HashSet::new();
        let (mut wrong, mut differences) = (Vec::new(), Vec::new());
        for (step, (allowed, seen)) in allowed.iter().zip(seen).enumerate() {
            let own = seen.clone().without_reclaiming();
            let mut differing = allowed.differing(&own, self.assessor.leniency);
            // A key that an access finds dead has been announced by then, at the latest, unless the
            // cycle took its last field first.
            let reclaimed = seen.events().filter(|event| event.name.ends_with(b"expired"));
            announced.extend(reclaimed.map(|event| &event.key));
            let due = lazy.get(step).unwrap_or(allowed);
            if due.events().any(|one| one.name.is("expired") && !announced.contains(&one.key)) {
                differing.push(Aspect::Events);
                differing.dedup();
            }
            for aspect in differing {
                let is_of_reclaiming =
                    aspect == Aspect::Events && allowed.events().eq(own.events());
                let sides = if is_of_reclaiming { [due, seen] } else { [allowed, &own] };
                let [expected, actual] =
                    sides.map(|it| it.nearest(seen, aspect, &self.shapes[step]));
                differences.push(Difference { spot: Spot { step, aspect }, expected, actual });
                let expected = if aspect == Aspect::Events { due } else { allowed };
                let [expected, mut actual] =
                    [expected, seen].map(|side| side.text(aspect, &self.shapes[step]));
                if let (Aspect::Reply, Some(Reply::Bulk(_)), Some(Reply::Status(_))) =
                    (aspect, &allowed.seen.reply, &seen.seen.reply)
                {
                    actual = format!("(status) {}", actual.trim_start_matches("(status) "));
                }
                wrong.push(Unmet { step, aspect, expected, actual });
            }
        }
        (wrong, differences)
    }
}
