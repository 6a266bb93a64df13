//! The text of a scenario that is written as its steps come.
//!
//! What is known only later, such as what had to be left out, stands in a trailer after the steps.

use ttlsim_engine::{Protocol, UnixMs};
use ttlsim_sim::scenario::read::{MAX_FILE_BYTES, MAX_STEPS, extensions_for};
use ttlsim_sim::scenario::{Scenario, Setup, Step, write};

use super::Omission;

/// A scenario lists this many omissions, and this many names that no release has.
const MOST_OMISSIONS: usize = 50;
const MOST_EXTENSIONS: usize = 500;

/// Leaves room for the trailer.
const ROOM: usize = MAX_FILE_BYTES - (1 << 20);

pub struct Draft {
    unwritten: String,
    size: usize,
    steps: u64,
    is_full: bool,
    trailer: Scenario,
}

impl Draft {
    /// What is left out once a draft [is full](Self::is_full).
    pub fn overflow() -> Omission {
        Omission::that_matters(
            "later traffic",
            "a scenario holds at most three million steps and 128 MiB",
        )
    }

    /// Without a `clock`, one may be [set](Self::set_clock) later.
    pub fn new(description: String, clock: Option<UnixMs>) -> Self {
        let mut setup = Setup::default();
        setup.clock = clock.unwrap_or(setup.clock);
        let unwritten = write::header(&Scenario {
            description,
            errors_allowed: true,
            setup,
            ..Scenario::default()
        });
        Self {
            size: unwritten.len(),
            unwritten,
            steps: 0,
            is_full: false,
            trailer: Scenario::default(),
        }
    }

    pub fn set_clock(&mut self, clock: UnixMs) {
        self.trailer.setup.clock = clock;
    }

    pub fn set_protocol(&mut self, protocol: Protocol) {
        self.trailer.setup.protocol = protocol;
    }

    /// Adds all of the steps, or if there is no room for them, none and no later ones.
    pub fn push(&mut self, steps: &[Step]) {
        if self.is_full {
            return;
        }
        let names = &mut self.trailer.own_commands;
        for call in steps.iter().filter_map(|step| step.action.call()) {
            names.extend(extensions_for(&call.args));
        }
        let text = String::from_iter(steps.iter().map(write::step));
        self.is_full = self.size + text.len() > ROOM
            || self.steps + steps.len() as u64 > MAX_STEPS
            || names.len() > MOST_EXTENSIONS;
        if self.is_full {
            self.trailer.left_out.push(Self::overflow().to_string());
        } else {
            self.steps += steps.len() as u64;
            self.add(&text);
        }
    }

    pub fn comment(&mut self, text: &str) {
        if !self.is_full {
            self.add(&format!("  # {text}\n"));
        }
    }

    fn add(&mut self, text: &str) {
        self.size += text.len();
        self.unwritten += text;
    }

    /// Keeps the scenario from passing, if the omission matters. Returns whether it is new and does.
    pub fn leave_out(&mut self, omission: &Omission) -> bool {
        let (text, listed) = (omission.to_string(), &mut self.trailer.left_out);
        let is_new = omission.matters && listed.len() < MOST_OMISSIONS && !listed.contains(&text);
        listed.extend(is_new.then_some(text));
        is_new
    }

    pub fn steps(&self) -> usize {
        self.steps as usize
    }

    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Whether nothing that matters has been left out.
    pub fn is_whole(&self) -> bool {
        self.trailer.left_out.is_empty()
    }

    /// The text that has been added since it was last [taken](Self::take).
    pub fn unwritten(&self) -> &str {
        &self.unwritten
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.unwritten)
    }

    /// What must follow the last step. It only ever grows.
    pub fn trailer(&self) -> String {
        write::header(&self.trailer).trim_end_matches("steps:\n").to_owned()
    }
}
