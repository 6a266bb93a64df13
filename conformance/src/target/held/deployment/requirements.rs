//! What a scenario requires of its servers, worked out from its text before it runs.

use std::collections::BTreeSet;

use ttlsim_sim::scenario::action::{Action, Change};
use ttlsim_sim::scenario::wrapper::is_wrapper;
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario, Setup};

use crate::target::class::{self, CommandClass};
use crate::target::events::EVENT_CLASSES;

const FIELDS_PER_TICK: usize = 1000;

/// What a scenario asks of its servers before its first step.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    pub setup: Setup,
    /// Whether it could see the servers' files or statistics, which then have to be fresh.
    pub looks_past_keys: bool,
    pub changes_rights: bool,
    pub tracks_keys: bool,
    pub reads_counters: bool,
    pub chooses_events: bool,
    pub limits_memory: bool,
    /// Whether it could see how long keys have been idle, by asking or through eviction.
    pub sees_idle_time: bool,
    /// Whether it has a command of the server's own, which may leave anything behind.
    has_own_commands: bool,
    /// Whether it has a `follow`, at which a replica may resume.
    pub resumes: bool,
    restarts: bool,
    /// The commands whose `FLUSH` removes what the scenario may load: `SCRIPT` and `FUNCTION`.
    pub lua_stores: Vec<&'static str>,
    /// Whether it sends commands in wrappers. Those stay cached, which only another script can see.
    pub has_wrappers: bool,
    pub sees_script_cache: bool,
    /// An upper bound on the hash fields that it gives a timeout.
    volatile_fields: usize,
    /// The advances, counted from 0, at which the primary is not swept.
    pub idle_sweeps: BTreeSet<usize>,
}

impl Requirements {
    pub fn new(scenario: &Scenario) -> Self {
        use CommandClass::*;
        let setup = scenario.setup.clone();
        let commands: Vec<_> =
            class::calls(scenario).map(|args| (class::classify(args), args)).collect();
        let of = |wanted| commands.iter().filter(move |it| it.0 == wanted).map(|it| it.1);
        let has = |classes: &[_]| commands.iter().any(|it| classes.contains(&it.0));
        let own_scripts = || class::calls(scenario).filter(|args| !is_wrapper(args));
        let evicts = |name: &[u8]| name.to_ascii_lowercase().starts_with(b"maxmemory");
        let any = |is: fn(&Action) -> bool| scenario.steps.iter().any(|step| is(&step.action));
        let restarts = any(|action| matches!(action, Action::Change(Change::Start, _)));
        let resumes = any(|action| matches!(action, Action::Change(Change::Follow(_), _)));
        Self {
            // The sampling cycle is steered by statistics.
            looks_past_keys: setup.active_expiry == ActiveExpiry::Sampled
                || restarts
                || resumes
                || has(&[Lingers, Inspects, SavesInBackground, ReplaysAof]),
            changes_rights: has(&[ChangesRights]),
            tracks_keys: has(&[Tracks]),
            reads_counters: of(Inspects).any(|args| args[0].is("INFO")),
            chooses_events: scenario.sets(EVENT_CLASSES),
            limits_memory: scenario.sets("maxmemory"),
            sees_idle_time: has(&[Lingers, SeesIdleTime])
                || setup.config.iter().any(|(name, _)| evicts(name.as_bytes()))
                || of(Configures).flat_map(class::settings_in).any(|name| evicts(name)),
            volatile_fields: of(ExpiresFields).map(<[_]>::len).sum(),
            has_own_commands: !scenario.own_commands.is_empty(),
            resumes,
            lua_stores: [("SCRIPT", "EVAL EVAL_RO SCRIPT"), ("FUNCTION", "FUNCTION")]
                .into_iter()
                .filter(|(_, loaders)| own_scripts().any(|args| class::is_any(args, loaders)))
                .map(|(store, _)| store)
                .collect(),
            has_wrappers: class::calls(scenario).any(is_wrapper),
            sees_script_cache: own_scripts()
                .any(|args| class::is_any(args, "EVALSHA EVALSHA_RO SCRIPT")),
            idle_sweeps: BTreeSet::new(),
            restarts,
            setup,
        }
    }

    /// Whether a tick could run out of its quota of fields. Redis then shifts the order in which it
    /// visits fields and keys for the rest of its life, so such a server is not used again.
    pub fn expires_many_fields(&self) -> bool {
        self.volatile_fields >= FIELDS_PER_TICK
    }

    /// Whether a server that has run the scenario cannot be used again.
    pub fn spoils_server(&self) -> bool {
        self.has_own_commands || self.expires_many_fields()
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
