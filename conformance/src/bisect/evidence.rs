//! Which rows of the engine's table of behaviours make two runs differ.
//!
//! A row decides a spot if the engine reproduces both sides there, and no longer does once that one
//! row is switched. What a server says it is merely decides where the engine starts.

use std::cell::OnceCell;

use ttlsim_engine::{Behaviour, Profile};
use ttlsim_sim::model::{self, Profiles};
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::target::BlindSpots;
use ttlsim_sim::transcript::Transcript;

use super::contrast::{Contrast, Spot, spots};

pub struct Evidence<'a> {
    accounts: [Account<'a>; 2],
    rows: Vec<Row>,
}

/// A behaviour that one side has and the other has not.
pub struct Row {
    pub behaviour: Behaviour,
    pub holder: usize,
    /// Each side's account with this row switched, once that is needed.
    switched: [OnceCell<Misses>; 2],
}

/// The engine's account of one run.
struct Account<'a> {
    scenario: &'a Scenario,
    real: &'a Transcript,
    blind: &'a BlindSpots,
    profiles: Profiles,
    misses: Misses,
}

/// Where the engine does not reproduce a run.
#[derive(Default)]
struct Misses {
    /// In order.
    spots: Vec<Spot>,
    /// How many steps it models. It reproduces none after those.
    steps: usize,
}

impl<'a> Evidence<'a> {
    pub fn gather(contrast: &'a Contrast) -> Self {
        let accounts = [0, 1].map(|side| Account::closest(contrast, side));
        let row = |&behaviour: &Behaviour| {
            let [a, b] = accounts.each_ref().map(|account| account.profiles.default.has(behaviour));
            (a != b).then(|| Row { behaviour, holder: b.into(), switched: Default::default() })
        };
        let rows = Behaviour::ALL.iter().filter_map(row).collect();
        Self { accounts, rows }
    }

    /// The rows that decide a spot on both sides. Failing those, and unless an earlier difference
    /// may account for it, the rows that decide it on one side: those act only together.
    pub fn rows(&self, spot: Spot, diverged: bool) -> Vec<&Row> {
        if self.accounts.iter().any(|account| account.misses.has(spot)) {
            return Vec::new();
        }
        let decides = |row: &Row, side: usize| {
            let account = &self.accounts[side];
            let switch = || account.misses_under(&account.switching(row.behaviour));
            row.switched[side].get_or_init(switch).has(spot)
        };
        let on_both: Vec<_> = self.rows.iter().filter(|r| decides(r, 0) && decides(r, 1)).collect();
        if diverged || !on_both.is_empty() {
            return on_both;
        }
        self.rows.iter().filter(|row| decides(row, 0) || decides(row, 1)).collect()
    }
}

impl<'a> Account<'a> {
    /// Starts from what the target claims, and switches each row that only brings it closer.
    fn closest(contrast: &'a Contrast, side: usize) -> Self {
        let run = contrast.runs[side];
        let mut account = Self {
            scenario: contrast.scenario,
            real: &contrast.settled[side],
            blind: &run.leniency.blind,
            profiles: run.profiles.clone(),
            misses: Misses::default(),
        };
        account.misses = account.misses_under(&account.profiles);
        // The ways of Redis 2 would fit a modern server's fault by coincidence only.
        let is_current = |row: &Behaviour| Profile::all().any(|p| !p.is_historic() && p.has(*row));
        for behaviour in Behaviour::ALL.iter().copied().filter(is_current) {
            if account.misses.spots.is_empty() {
                break;
            }
            let profiles = account.switching(behaviour);
            let misses = account.misses_under(&profiles);
            if misses.are_fewer_than(&account.misses) {
                (account.profiles, account.misses) = (profiles, misses);
            }
        }
        account
    }

    fn switching(&self, behaviour: Behaviour) -> Profiles {
        let Profiles { default, nodes } = &self.profiles;
        let nodes = nodes.iter().map(|&(id, profile)| (id, profile.toggled(behaviour))).collect();
        Profiles { default: default.toggled(behaviour), nodes }
    }

    fn misses_under(&self, profiles: &Profiles) -> Misses {
        let modelled = model::explain(self.scenario, profiles, self.real).transcript;
        Misses { spots: spots(&modelled, self.real, &[self.blind]), steps: modelled.entries.len() }
    }
}

impl Misses {
    fn has(&self, spot: Spot) -> bool {
        let from = self.spots.partition_point(|other| other.step < spot.step);
        let mut in_step = self.spots[from..].iter().take_while(|other| other.step == spot.step);
        spot.step >= self.steps || in_step.any(|&other| other == spot)
    }

    /// Whether these are some, but not all, of the others.
    fn are_fewer_than(&self, others: &Self) -> bool {
        self.spots.len() < others.spots.len()
            && self.steps >= others.steps
            && self.spots.iter().all(|&spot| others.has(spot))
    }
}
