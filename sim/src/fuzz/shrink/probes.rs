//! The simplest commands that show what a scenario has stored.

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::Arg;

use super::edits::distinct_words;
use crate::fuzz::generate::repertoire::{TYPES, field_ttl};
use crate::scenario::Scenario;

/// For the keys and fields that the scenario names: whether each exists, then until when, and then
/// what it holds.
pub fn probes(scenario: &Scenario) -> Vec<Vec<Bytes>> {
    let fields = distinct_words(scenario, Arg::Field);
    let mut all = Vec::new();
    for key in distinct_words(scenario, Arg::Key) {
        all.push(vec!["EXISTS".into(), key.clone()]);
        all.push(vec!["PTTL".into(), key.clone()]);
        all.extend(fields.iter().map(|&field| field_ttl(key, field)));
        all.extend(TYPES.map(|of| of.read(key)));
    }
    all
}
