//! How often the compared steps met live, due and dead keys, which shows whether a run tested
//! expiry at all.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use ttlsim_engine::commands;

use super::generate::{Life, Met};
use crate::scenario::Step;
use crate::scenario::action::{Action, Call};
use crate::scenario::wrapper::unwrapped;

/// How often a command ran, and how often it named a key or a field in each state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encounters {
    pub steps: u64,
    pub live: u64,
    pub due: u64,
    pub dead: u64,
}

impl AddAssign for Encounters {
    fn add_assign(&mut self, other: Self) {
        self.steps += other.steps;
        self.live += other.live;
        self.due += other.due;
        self.dead += other.dead;
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    pub steps: u64,
    pub clock_steps: u64,
    /// By the name of the command or step.
    pub by_name: BTreeMap<&'static str, Encounters>,
}

impl Coverage {
    pub fn add(&mut self, steps: &[Step], met: &[Met]) {
        for (step, met) in steps.iter().zip(met) {
            let is = |life| u64::from(met.key == life || met.field == life);
            let once = Encounters {
                steps: 1,
                live: is(Life::Live),
                due: is(Life::Due),
                dead: is(Life::Dead),
            };
            *self.by_name.entry(name_of(&step.action)).or_default() += once;
            self.steps += 1;
            self.clock_steps += u64::from(matches!(
                step.action,
                Action::Advance(_)
                    | Action::Jump { .. }
                    | Action::Call(Call { takes: Some(_), .. })
            ));
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.steps += other.steps;
        self.clock_steps += other.clock_steps;
        for (name, encounters) in &other.by_name {
            *self.by_name.entry(name).or_default() += *encounters;
        }
    }
}

/// A command's name in upper case, or a step's key. A wrapper goes by the command in it.
pub fn name_of(action: &Action) -> &'static str {
    match action {
        Action::Call(call) => commands::find_real(&unwrapped(&call.args)[0])
            .map_or("a command", |command| command.name),
        Action::Advance(_) => "advance",
        Action::Jump { .. } => "jump",
        Action::Change(change, _) => change.key(),
    }
}
