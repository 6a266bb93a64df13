//! What can be told from a scenario before it runs.

use ttlsim_sim::scenario::action::{Action, Change};
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario, Setup};

use crate::target::class::{self, CommandClass};

const FIELDS_PER_TICK: usize = 1000;

/// What a scenario asks of its servers before its first step.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub setup: Setup,
    /// Whether it could see the servers' files or statistics, which then have to be fresh.
    pub looks_past_keys: bool,
    pub changes_rights: bool,
    pub tracks_keys: bool,
    /// Whether it could see how long keys have been idle, by asking or through eviction.
    pub sees_idle_time: bool,
    restarts: bool,
    /// No fewer than the hash fields that it gives a timeout.
    volatile_fields: usize,
}

impl Plan {
    pub fn new(scenario: &Scenario) -> Self {
        let mut plan = Self { setup: scenario.setup.clone(), ..Self::default() };
        let evicts = |name: &[u8]| name.to_ascii_lowercase().starts_with(b"maxmemory");
        // The sampling cycle is steered by statistics.
        plan.looks_past_keys = plan.setup.active_expiry == ActiveExpiry::Sampled;
        plan.sees_idle_time = plan.setup.config.iter().any(|(name, _)| evicts(name.as_bytes()));
        for step in &scenario.steps {
            match &step.action {
                Action::Call(call) => match class::classify(&call.args) {
                    CommandClass::Configures => {
                        plan.sees_idle_time |=
                            class::settings_in(&call.args).any(|name| evicts(name));
                    }
                    CommandClass::ExpiresFields => plan.volatile_fields += call.args.len(),
                    CommandClass::ChangesRights => plan.changes_rights = true,
                    CommandClass::Tracks => plan.tracks_keys = true,
                    CommandClass::SeesIdleTime => plan.sees_idle_time = true,
                    CommandClass::Lingers => {
                        (plan.looks_past_keys, plan.sees_idle_time) = (true, true)
                    }
                    CommandClass::Inspects | CommandClass::SavesInBackground => {
                        plan.looks_past_keys = true
                    }
                    _ => {}
                },
                Action::Change(Change::Start, _) => {
                    (plan.restarts, plan.looks_past_keys) = (true, true)
                }
                _ => {}
            }
        }
        plan
    }

    /// Whether a tick could run out of its quota of fields. Redis then shifts the order in which it
    /// visits fields and keys for the rest of its life, so such a server is not used again.
    pub fn expires_many_fields(&self) -> bool {
        self.volatile_fields >= FIELDS_PER_TICK
    }

    /// Whether servers keep an AOF. One that nothing will read is not worth its cost.
    pub fn appends(&self) -> bool {
        self.setup.persistence == Persistence::Aof && self.looks_past_keys
    }

    /// Whether servers keep an RDB file that will be read.
    pub fn snapshots(&self) -> bool {
        self.setup.persistence == Persistence::Rdb && self.restarts
    }
}
