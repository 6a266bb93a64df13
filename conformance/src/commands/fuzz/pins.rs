//! What fuzzing finds, set against the file of known differences.

use ttlsim_sim::run::target::Limit;
use ttlsim_sim::suite::known::{Entry, Known};

use super::config::Config;
use crate::causes::Causes;

/// What a file makes of something that was left uncompared, the mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Accepted,
    /// Only `--allow-skips` accepts it.
    Limited,
    /// The file pins lacks and blind spots, and this is not among them.
    Unlisted,
}

pub fn standing(known: &Known, limit: &Limit) -> Standing {
    let entry = match limit {
        Limit::Lacks(name) => known.lacks.find(name),
        Limit::Unobserved(spot) => known.uncompared.find(spot.aspect.name()),
        // The file pins other limits by scenario, and no generated scenario has a name.
        _ if known.pins_skips() => return Standing::Accepted,
        _ => None,
    };
    match entry {
        Some(_) => Standing::Accepted,
        None if known.pins_skips() => Standing::Unlisted,
        None => Standing::Limited,
    }
}

/// The old file with all that is new. Nothing is removed, since another seed may yet show it.
pub fn pinned(config: &Config, causes: &Causes, limits: impl Iterator<Item = Limit>) -> Known {
    let mut known = config.known.known.clone().upgraded();
    known.profile = config.judge.server_profile.filter(|it| it.is_fitted()).or(known.profile);
    for tally in causes.sorted() {
        known.causes.add(Entry::new(&tally.cause.id, &tally.cause.summary));
    }
    for limit in limits {
        match limit {
            Limit::Lacks(name) => known.lacks.add(Entry::new(&name, "the server refuses it")),
            Limit::Unobserved(spot) => {
                known.uncompared.add(Entry::new(spot.aspect.name(), &spot.why))
            }
            _ => {}
        }
    }
    known
}
