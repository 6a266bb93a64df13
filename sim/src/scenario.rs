//! A scenario as the runner sees it: a setup and a flat list of steps.

use ttlsim_engine::{Protocol, UnixMs};

use crate::action::Action;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub setup: Setup,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
}

/// The state that a target must be in before the first step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub clock: UnixMs,
    pub active_expiry: ActiveExpiry,
    pub seed: u64,
    pub replicas: u8,
    pub persistence: Persistence,
    pub protocol: Protocol,
    /// Server settings, by lower-case name, on every node.
    pub config: Vec<(String, String)>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            clock: UnixMs(1_700_000_000_000),
            active_expiry: ActiveExpiry::default(),
            seed: 0,
            replicas: 0,
            persistence: Persistence::default(),
            protocol: Protocol::default(),
            config: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ActiveExpiry {
    /// The last tick of each `advance` reclaims all that is due.
    #[default]
    Complete,
    /// Each tick runs the release's own sampling cycle.
    Sampled,
    /// Only access reclaims.
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Persistence {
    /// Saved at a clean stop, and by `SAVE`.
    #[default]
    Rdb,
    /// Synced at every write.
    Aof,
    None,
}
