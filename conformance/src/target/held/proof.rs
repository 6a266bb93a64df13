//! The proof, at every start, that a server reads the clocks that we hold.

use ttlsim_engine::{Reply, Span};
use ttlsim_sim::run::target::TargetError;

use super::Server;
use crate::resp;
use crate::target::capabilities::Identity;
use crate::target::{Program, Result};

const PROBE: &str = "ttlsim:clock";

/// A day and a millisecond: no running clock jumps by this much by chance.
const STEP: Span = Span::millis(86_400_001);

impl Server {
    pub(crate) fn prove_hold(&mut self, program: &Program, identity: &Identity) -> Result<()> {
        let start = self.now();
        let escape = match &identity.monotonic_clock {
            Some(source) if !source.starts_with("POSIX") => {
                Some(format!("it takes the time from the processor ({source})"))
            }
            _ if matches!(self.call(["TIME"])?, Reply::Error(_)) => self.escape_by_deadline()?,
            _ => self.escape_by_time()?,
        };
        self.set_clock(start);
        let Some(escape) = escape else { return Ok(()) };
        let advice = match program {
            Program::Binary(_) => {
                "It must be linked dynamically, and a wrapper must pass on \
                 LD_PRELOAD and TTLSIM_CLOCK"
            }
            Program::Command(_) => "To judge it on real time instead, add `--clock real`",
        };
        Err(TargetError::Unavailable(format!(
            "the clock of `{program}` cannot be held: {escape}. {advice}"
        )))
    }

    /// How `TIME` strays from the held clock, if it does. It is asked several times in a row,
    /// because a server may read the held clock now and then and count on from it by other means.
    fn escape_by_time(&mut self) -> Result<Option<String>> {
        for now in [self.now() + STEP, self.now() + Span::millis(1), self.now()] {
            self.set_clock(now);
            for reply in self.pipeline([["TIME"]; 4])? {
                // A server that works in floating point may be out by one microsecond.
                if micros(&reply).is_none_or(|read| read.abs_diff(now.0 * 1000) > 1) {
                    return Ok(Some(format!("with the clock at {now} ms, TIME says {reply}")));
                }
            }
        }
        Ok(None)
    }

    /// The same check through `TTL`, for a server without `TIME`. Scenarios judge its precision.
    fn escape_by_deadline(&mut self) -> Result<Option<String>> {
        let lifetime = 3 * STEP.as_millis() / 1000;
        self.pipeline([["SET", PROBE, "1"], ["EXPIRE", PROBE, &lifetime.to_string()]])?;
        self.set_clock(self.now() + STEP);
        let left = self.call(["TTL", PROBE])?;
        self.call(["DEL", PROBE])?;
        let expected = lifetime - STEP.as_millis() / 1000;
        let follows = resp::number(&left).is_some_and(|left| left.abs_diff(expected) <= 2);
        Ok((!follows).then(|| format!("a day into a timeout of three, TTL says {left}")))
    }
}

fn micros(time: &Reply) -> Option<i64> {
    let [secs, micros] = resp::items(time) else { return None };
    resp::number(secs)?.checked_mul(1_000_000)?.checked_add(resp::number(micros)?)
}
