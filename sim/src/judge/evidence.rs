//! Which rows of the engine's table of behaviours make two runs differ.
//!
//! A row decides a spot if the engine reproduces both sides there, and no longer does once that one
//! row is switched. What a server says it is merely decides where the engine starts.

use std::collections::BTreeSet;

use ttlsim_engine::Behaviour;

use super::compare::Spot;
use super::diff::Diff;
use super::explain::{self, Fit, Misfit, Switches};
use crate::model::{self, Profiles};

/// Each row costs two runs of the engine. From this length on, the rows that its run has not met are tried only
/// if the others leave a difference unexplained.
const MANY_STEPS: usize = 10_000;

pub struct Evidence {
    /// For each side, those under which the engine comes closest to it.
    pub profiles: [Profiles; 2],
    /// For each side, where the closest profile does not reproduce it.
    misfits: [Misfit; 2],
    rows: Vec<Row>,
}

/// A behaviour that one side has and the other has not.
pub struct Row {
    pub behaviour: Behaviour,
    pub holder: usize,
    /// Each side's misfit with this row switched.
    switched: [Misfit; 2],
}

impl Evidence {
    pub fn gather(diff: &Diff) -> Self {
        let misfit_of = |side: usize| {
            move |profiles: &Profiles| {
                let real = &diff.settled[side];
                let modelled = model::explain(diff.scenario, profiles, real);
                Misfit::of(&modelled, real, &diff.runs[side].leniency)
            }
        };
        let fits = [0, 1].map(|side| {
            let profiles = diff.runs[side].profiles.clone();
            let start = Fit { misfit: misfit_of(side)(&profiles), profiles };
            explain::closest(start, Switches::Current, misfit_of(side))
        });
        let has = |side: usize, behaviour| fits[side].profiles.default.has(behaviour);
        let rows_of = |suspects: &[Behaviour]| {
            let [first, second] = [0, 1].map(|side| {
                explain::deciding(&fits[side].profiles, suspects.to_vec(), misfit_of(side))
            });
            Vec::from_iter(first.zip(second).map(|((behaviour, first), (_, second))| Row {
                behaviour,
                holder: has(1, behaviour).into(),
                switched: [first, second],
            }))
        };
        let met = (diff.scenario.steps.len() >= MANY_STEPS).then(|| {
            let met = |side: usize| {
                model::explain(diff.scenario, &fits[side].profiles, &diff.settled[side]).notes.met
            };
            BTreeSet::from_iter([0, 1].into_iter().flat_map(met).map(|(_, behaviour)| behaviour))
        });
        let suspects = Behaviour::ALL.iter().copied().filter(|&one| has(0, one) != has(1, one));
        let (likely, others): (Vec<_>, Vec<_>) =
            suspects.partition(|one| met.as_ref().is_none_or(|met| met.contains(one)));
        let mut evidence = Self {
            rows: rows_of(&likely),
            profiles: fits.each_ref().map(|fit| fit.profiles.clone()),
            misfits: fits.each_ref().map(|fit| fit.misfit.clone()),
        };
        if diff
            .spots
            .iter()
            .any(|&spot| evidence.reproduces(spot) && evidence.rows(spot, true).is_empty())
        {
            evidence.rows.extend(rows_of(&others));
        }
        evidence
    }

    /// Whether the engine reproduces both sides at a spot.
    pub fn reproduces(&self, spot: Spot) -> bool {
        self.misfits.iter().all(|misfit| !misfit.contains(spot))
    }

    /// The rows that decide a spot on both sides. Failing those, and unless an earlier difference
    /// may account for it, the rows that decide it on one side: those act only together.
    pub fn rows(&self, spot: Spot, diverged: bool) -> Vec<&Row> {
        if !self.reproduces(spot) {
            return Vec::new();
        }
        let sides = |row: &Row| row.switched.iter().filter(|misfit| misfit.contains(spot)).count();
        let on_both: Vec<_> = self.rows.iter().filter(|row| sides(row) == 2).collect();
        if diverged || !on_both.is_empty() {
            return on_both;
        }
        self.rows.iter().filter(|row| sides(row) > 0).collect()
    }
}
