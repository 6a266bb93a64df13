//! What the engine has refused its clients. A library may swallow the error and take another path, and
//! its test then passes without having tested the path that runs in production.

use std::collections::HashSet;

use super::note;
use crate::exit::Exit;
use crate::output::terminal::inert;
use crate::output::text::cut;

/// Clients choose some of the words, so there is no end to the refusals that they can cause.
const MOST_REPORTED: usize = 100;

pub struct Refusals {
    reported: HashSet<String>,
    is_strict: bool,
}

impl Refusals {
    pub fn new(is_strict: bool) -> Self {
        Self { reported: HashSet::new(), is_strict }
    }

    /// Prints a refusal the first time that it is made.
    pub fn report(&mut self, what: String) {
        let what = cut(what);
        if self.reported.len() < MOST_REPORTED && self.reported.insert(what.clone()) {
            note(format!("refused a command: the engine does not model {}", inert(&what)));
            if self.reported.len() == MOST_REPORTED {
                note("further refusals are not reported".to_owned());
            }
        }
    }

    pub fn exit(&self) -> Exit {
        if self.is_strict && !self.reported.is_empty() { Exit::Incomplete } else { Exit::Ok }
    }
}
