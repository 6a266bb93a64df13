//! Ctrl-C: every scenario stops at its next step and removes its keys, and only then do we exit.

use std::sync::{Condvar, Mutex, Once};
use std::time::Duration;

use ttlsim_sim::run::target::TargetError;

use super::locked;

/// How long scenarios are given to remove their keys.
const GRACE: Duration = Duration::from_secs(10);

/// What a shell reports for a command that SIGINT ended.
const INTERRUPTED: i32 = 130;

static STATE: Mutex<State> = Mutex::new(State { interrupted: false, obligations: 0 });
static INTERRUPTION: Condvar = Condvar::new();
static DISCHARGE: Condvar = Condvar::new();

struct State {
    interrupted: bool,
    obligations: usize,
}

/// Something to clean up, which keeps the process alive. After an interruption, a thread that takes
/// or drops one goes no further, so no verdict comes of a run that was cut short.
pub struct Obligation(());

impl Obligation {
    pub fn new() -> Self {
        static HANDLER: Once = Once::new();
        // A program that embeds us and has its own handler keeps it.
        HANDLER.call_once(|| _ = ctrlc::set_handler(wind_up));
        let state = INTERRUPTION.wait_while(locked(&STATE), |state| state.interrupted);
        state.expect("no thread panics with the lock").obligations += 1;
        Self(())
    }
}

impl Drop for Obligation {
    fn drop(&mut self) {
        let mut state = locked(&STATE);
        state.obligations -= 1;
        DISCHARGE.notify_one();
        drop(INTERRUPTION.wait_while(state, |state| state.interrupted));
    }
}

fn wind_up() {
    let mut state = locked(&STATE);
    state.interrupted = true;
    INTERRUPTION.notify_all();
    let waited = DISCHARGE.wait_timeout_while(state, GRACE, |state| state.obligations > 0);
    if waited.is_ok_and(|(_, wait)| wait.timed_out()) {
        crate::output::terminal::error(
            "the server does not answer, so keys under `ttlsim:` may be left",
        );
    }
    std::process::exit(INTERRUPTED);
}

/// Sleeps, unless or until we are interrupted.
pub fn sleep(duration: Duration) -> Result<(), TargetError> {
    match INTERRUPTION.wait_timeout_while(locked(&STATE), duration, |state| !state.interrupted) {
        Ok((state, _)) if !state.interrupted => Ok(()),
        _ => Err(TargetError::unsupported("interrupted")),
    }
}
