//! Whether a server can be tested at all.
//!
//! Skips and known differences can be accepted. But if a timeout cannot be set and then read, or
//! set and then outlived, the scenarios that passed say nothing about expiry, and no flag or file
//! makes the run green.

use ttlsim_engine::Reply;

use super::Verdict;
use crate::scenario::read;
use crate::suite::Case;

/// The ways to set a timeout that is long enough to be read.
const LONG: [&str; 4] =
    ["SET k v EX 1000", "SET k v, EXPIRE k 1000", "SET k v, PEXPIRE k 1000000", "SETEX k 1000 v"];

/// The ways to outlive a timeout, the quickest first. The later ones allow for a slow link.
const SHORT: [&str; 5] = [
    "SET k v PX 10, advance: 60ms",
    "SET k v, PEXPIRE k 10, advance: 60ms",
    "SET k v PX 10, advance: 900ms",
    "SET k v, EXPIRE k 1, advance: 2s",
    "SETEX k 1 v, advance: 2s",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Untried {
    #[error("a timeout could not be set and read on this server")]
    Reading,
    #[error("a timeout could not be set and outlived on this server")]
    Outliving,
}

/// What cannot be tried on the server that `judge` runs cases on. A wrong answer counts as tried,
/// and an error or a skip does not.
pub fn untried<E>(
    mut judge: impl FnMut(&Case) -> Result<Verdict, E>,
) -> Result<Option<Untried>, E> {
    let readings = LONG.iter().flat_map(|set| ["TTL", "PTTL"].map(|get| format!("{set}, {get} k")));
    let outlivings = SHORT.iter().map(|set| format!("{set}, GET k"));
    let basics =
        [(Untried::Reading, readings.collect()), (Untried::Outliving, outlivings.collect())];
    'basics: for (untried, ways) in basics as [(_, Vec<String>); 2] {
        for steps in ways {
            let mut scenarios = read::scenarios(format!("steps: [{steps}]").as_bytes());
            let scenario = scenarios.as_mut().expect("the steps are valid").remove(0);
            let case = Case { scenario, ..Case::default() };
            let Verdict { skipped, transcript, .. } = judge(&case)?;
            let mut replies = transcript.entries.iter().map(|entry| &entry.seen.reply);
            if skipped.is_none()
                && transcript.halt.is_none()
                && !replies.any(|reply| matches!(reply, Some(Reply::Error(_))))
            {
                continue 'basics;
            }
        }
        return Ok(Some(untried));
    }
    Ok(None)
}
