//! What the engine has refused its clients. A library may swallow the error and take another path, and
//! its test then passes without having tested the path that runs in production.

use std::collections::HashSet;
use std::sync::{Mutex, MutexGuard};

use crate::output::terminal::{inert, note};
use crate::output::text::cut;

/// Clients choose some of the words, so there is no end to the refusals that they can cause.
const MOST_REPORTED: usize = 100;

#[derive(Default)]
pub struct Refusals(Mutex<HashSet<String>>);

impl Refusals {
    fn reported(&self) -> MutexGuard<'_, HashSet<String>> {
        self.0.lock().expect("nothing panics with the lock")
    }

    /// Prints a refusal the first time that it is made.
    pub fn report(&self, what: String) {
        let (what, mut reported) = (cut(what), self.reported());
        if reported.len() < MOST_REPORTED && reported.insert(what.clone()) {
            note(format!("refused a command: the engine does not model {}", inert(&what)));
            if reported.len() == MOST_REPORTED {
                note("further refusals are not reported");
            }
        }
    }

    pub fn any(&self) -> bool {
        !self.reported().is_empty()
    }
}
