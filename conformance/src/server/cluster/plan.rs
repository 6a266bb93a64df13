//! What can be told from a scenario before it runs.

use ttlsim_sim::action::{Action, Change};
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario, Setup};
use ttlsim_sim::target::TargetError;

use super::commands::{self, Care};
use crate::server::Result;

const FIELDS_PER_TICK: usize = 1000;

/// What a scenario asks of its servers before its first step.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub setup: Setup,
    /// Whether it could see the servers' files or statistics, which then have to be fresh.
    pub looks_past_keys: bool,
    pub changes_rights: bool,
    restarts: bool,
    /// No fewer than the hash fields that it gives a timeout.
    volatile_fields: usize,
}

impl Plan {
    /// Refuses a scenario that would take a server out of our hands.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let mut plan = Self { setup: scenario.setup.clone(), ..Self::default() };
        // The sampling cycle is steered by statistics.
        plan.looks_past_keys = plan.setup.active_expiry == ActiveExpiry::Sampled;
        plan.setup
            .config
            .iter()
            .try_for_each(|(name, _)| refuse(commands::setting_refusal(name.as_bytes())))?;
        for step in &scenario.steps {
            match &step.action {
                Action::Call(call) => match commands::care(&call.args) {
                    Care::Refused(_) | Care::Configures => refuse(commands::refusal(&call.args))?,
                    Care::ExpiresFields => plan.volatile_fields += call.args.len(),
                    Care::ChangesRights => plan.changes_rights = true,
                    Care::Inspects | Care::SavesInBackground | Care::Lingers => {
                        plan.looks_past_keys = true;
                    }
                    _ => {}
                },
                Action::Change(Change::Start, _) => {
                    (plan.restarts, plan.looks_past_keys) = (true, true)
                }
                _ => {}
            }
        }
        Ok(plan)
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

fn refuse(reason: Option<String>) -> Result<()> {
    reason.map_or(Ok(()), |why| Err(TargetError::unsupported(why)))
}
