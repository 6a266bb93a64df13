//! Errors by which a server declines a command, which say nothing about how it expires keys.

use ttlsim_engine::Reply;

use super::Attempt;
use crate::judge::compare::error_code;
use crate::run::target::{Limit, TargetError};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::Step;
use crate::scenario::expect::items;

/// The codes of errors that are about the server's circumstances, not about the command.
const CIRCUMSTANCES: &str = "ASK BUSY CLUSTERDOWN CROSSSLOT LOADING MASTERDOWN MISCONF MOVED NOAUTH \
                             NOPERM NOREPLICAS OOM READONLY TRYAGAIN";

/// Ends a run at the first refusal that was not expected.
pub fn cut_at_first(attempt: &mut Attempt, predicted: &Transcript) {
    let mut steps = attempt.rebased.steps.iter().zip(&attempt.transcript.entries).enumerate();
    let found = steps.find_map(|(at, (step, entry))| {
        Some((at, refusal(step, entry.seen.reply.as_ref()?, predicted.entries.get(at))?))
    });
    if let Some((step, why)) = found {
        attempt.transcript.entries.truncate(step);
        // A crash outranks a refusal that came before it.
        if matches!(attempt.transcript.halt, None | Some(TargetError::Unsupported(_))) {
            attempt.transcript.halt = Some(why.into());
        }
    }
}

fn refusal(step: &Step, reply: &Reply, predicted: Option<&Entry>) -> Option<Limit> {
    let word = &step.action.call()?.args[0];
    let error = match reply {
        Reply::Error(error) => error,
        _ if word.is("EXEC") => {
            return items(reply)?.into_iter().find_map(|one| refusal(step, one, predicted));
        }
        _ => return None,
    };
    let code = error_code(error);
    let is_expected = match predicted {
        Some(entry) => entry.seen.reply.as_ref() == Some(reply),
        None => step.checks.as_ref().is_some_and(|checks| checks.expects_error()),
    };
    if is_expected {
        None
    } else if word.is("DEBUG") {
        Some(Limit::Other("the server refuses DEBUG".to_owned()))
    } else {
        let is_circumstance = CIRCUMSTANCES.split(' ').any(|known| code.is(known));
        is_circumstance.then(|| Limit::Other(format!("the server refuses commands with {code}")))
    }
}
