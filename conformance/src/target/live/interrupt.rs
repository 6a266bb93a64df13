//! Ctrl-C: every scenario stops at its next step and removes its keys, and only then do we exit.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use ttlsim_sim::run::target::TargetError;

use super::locked;

/// How long scenarios are given to remove their keys.
const GRACE: Duration = Duration::from_secs(10);

/// What a shell reports for a command that SIGINT ended.
const INTERRUPTED: i32 = 130;

static STATE: Mutex<State> = Mutex::new(State { interrupted: false, pending: 0 });
static INTERRUPTION: Condvar = Condvar::new();
static CLEANED_UP: Condvar = Condvar::new();
static HANDLER_IS_DUE: AtomicBool = AtomicBool::new(false);

/// Lets the first scenario on real time install a Ctrl-C handler. Only the `ttlsim` binary calls
/// this: a program that uses the library keeps its own handling of signals.
pub fn handle_interrupts() {
    HANDLER_IS_DUE.store(true, Ordering::Relaxed);
}

struct State {
    interrupted: bool,
    pending: usize,
}

/// While one exists, Ctrl-C delays the exit. After Ctrl-C, a thread that creates or drops one
/// blocks for good, so that an interrupted run gives no verdict.
pub struct PendingCleanup(());

impl PendingCleanup {
    pub fn new() -> Self {
        if HANDLER_IS_DUE.swap(false, Ordering::Relaxed) {
            _ = ctrlc::set_handler(clean_up_and_exit);
        }
        let state = INTERRUPTION.wait_while(locked(&STATE), |state| state.interrupted);
        state.expect("no thread panics with the lock").pending += 1;
        Self(())
    }
}

impl Drop for PendingCleanup {
    fn drop(&mut self) {
        let mut state = locked(&STATE);
        state.pending -= 1;
        CLEANED_UP.notify_one();
        drop(INTERRUPTION.wait_while(state, |state| state.interrupted));
    }
}

fn clean_up_and_exit() {
    let mut state = locked(&STATE);
    state.interrupted = true;
    INTERRUPTION.notify_all();
    let waited = CLEANED_UP.wait_timeout_while(state, GRACE, |state| state.pending > 0);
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

#[test]
fn a_host_program_can_still_install_its_own_handler() {
    drop(PendingCleanup::new());
    ctrlc::set_handler(|| std::process::exit(INTERRUPTED)).unwrap();
}
