//! The one search for the rows of the table of behaviours that explain a run.
//!
//! The engine is run under a profile, and its [`Misfit`] says where it does not reproduce what was
//! seen. [`closest`] switches behaviours until it does. [`deciding`] asks the opposite: which
//! behaviours the engine cannot reproduce a step without.

use std::collections::VecDeque;

use ttlsim_engine::{Behaviour, Profile};

use super::compare::{Leniency, Spot};
use crate::model::{Modelled, Profiles};
use crate::run::transcript::Transcript;

/// Which behaviours a search may switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switches {
    /// The defects that the run met may be corrected, also several that hide one another.
    Corrections,
    /// Any behaviour on which current releases differ may be switched, if that alone brings the
    /// engine closer. Redis 2's behaviours would fit a modern server's fault only by coincidence.
    Current,
}

/// Where the engine, under some profile, does not reproduce a run.
#[derive(Clone, Debug, Default)]
pub struct Misfit {
    /// In order.
    pub spots: Vec<Spot>,
    /// How many steps the engine models. It reproduces none after those.
    pub steps: usize,
    /// The defects that the engine's run met.
    pub defects: Vec<Behaviour>,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub profiles: Profiles,
    pub misfit: Misfit,
}

impl Misfit {
    pub fn of(modelled: &Modelled, real: &Transcript, leniency: &Leniency) -> Self {
        Self {
            spots: leniency.spots(&modelled.transcript, real).collect(),
            steps: modelled.transcript.entries.len(),
            defects: modelled.defects(),
        }
    }

    pub fn contains(&self, spot: Spot) -> bool {
        spot.step >= self.steps || self.spots.binary_search(&spot).is_ok()
    }

    /// Whether this has some of the other's spots and no new one, over no fewer steps.
    fn improves_on(&self, other: &Self) -> bool {
        self.spots.len() < other.spots.len()
            && self.steps >= other.steps
            && self.spots.iter().all(|&spot| other.contains(spot))
    }
}

impl Switches {
    /// How many profiles a search tries at most.
    fn budget(self) -> usize {
        match self {
            Self::Corrections => 64,
            Self::Current => 8 * Behaviour::ALL.len(),
        }
    }

    fn neighbours(self, from: &Fit) -> Vec<Profiles> {
        let varies = |&behaviour: &Behaviour| {
            let current = || Profile::all().filter(|profile| !profile.is_historic());
            current().any(|one| one.has(behaviour)) && !current().all(|one| one.has(behaviour))
        };
        let Fit { profiles, misfit } = from;
        match self {
            Self::Corrections => misfit.defects.iter().map(|&one| profiles.without(one)).collect(),
            Self::Current => (Behaviour::ALL.iter().copied())
                .filter(|one| varies(one) || (one.is_defect() && profiles.default.has(*one)))
                .map(|one| profiles.toggled(one))
                .collect(),
        }
    }
}

/// The profiles under which the engine comes closest to a run, starting from `start`. Fewer switches
/// are tried first, and the search ends at the first exact fit.
pub fn closest(
    start: Fit,
    switches: Switches,
    mut misfit_under: impl FnMut(&Profiles) -> Misfit,
) -> Fit {
    if start.misfit.spots.is_empty() {
        return start;
    }
    let (mut tried, mut best) = (vec![start.profiles.clone()], start.clone());
    let mut queue = VecDeque::from([start]);
    while let Some(from) = queue.pop_front() {
        for profiles in switches.neighbours(&from) {
            if best.misfit.spots.is_empty() || tried.len() > switches.budget() {
                return best;
            } else if tried.contains(&profiles) {
                continue;
            }
            tried.push(profiles.clone());
            let fit = Fit { misfit: misfit_under(&profiles), profiles };
            if fit.misfit.improves_on(&best.misfit) {
                best = fit.clone();
                queue.push_front(fit);
            } else if switches == Switches::Corrections {
                queue.push_back(fit);
            }
        }
    }
    best
}

/// Each suspect with the misfit that results from switching it alone. A suspect decides the spots
/// that its misfit [contains](Misfit::contains) and that the fit's own does not.
pub fn deciding<'a>(
    profiles: &'a Profiles,
    suspects: impl IntoIterator<Item = Behaviour> + 'a,
    misfit_under: impl Fn(&Profiles) -> Misfit + 'a,
) -> impl Iterator<Item = (Behaviour, Misfit)> + 'a {
    suspects.into_iter().map(move |one| (one, misfit_under(&profiles.toggled(one))))
}
