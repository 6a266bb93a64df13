//! A server's own settings, where they are not the defaults that scenarios take for granted.
//!
//! The settings are read once, and a server that ttlsim starts is then reset to the defaults. A
//! setting that cannot be reset, as at a URL, rules out only the scenarios that rely on it.

mod reliance;
mod saved;

use ttlsim_engine::{Db, Family, Node, Profile, Release, Reply};
use ttlsim_sim::judge::lacks::is_unknown_command;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::Scenario;

use self::reliance::Reliance;
pub use self::reliance::View;
pub(super) use self::saved::SavedSettings;
use super::Setting;
use crate::resp;

/// The settings that a scenario can see and the engine does not model, each with its default.
const UNMODELLED: &[(&str, &str, Reliance)] = &[
    ("maxmemory", "0", Reliance::Memory),
    ("maxmemory-clients", "0", Reliance::Buffers),
    ("client-query-buffer-limit", "1073741824", Reliance::Buffers),
    ("proto-max-bulk-len", "536870912", Reliance::StringLength),
    ("maxmemory-policy", "noeviction", Reliance::Eviction),
    ("maxmemory-samples", "5", Reliance::Eviction),
    ("replica-ignore-maxmemory", "yes", Reliance::Replicas),
    ("tracking-table-max-keys", "1000000", Reliance::Commands("CLIENT")),
    ("cluster-enabled", "no", Reliance::Standalone),
    ("databases", "16", Reliance::Databases),
    ("timeout", "0", Reliance::IdleConnections),
    ("appendonly", "no", Reliance::RdbLoading),
    ("aof-use-rdb-preamble", "yes", Reliance::AofLoading),
    ("hash-max-listpack-entries", "512", Reliance::Encoding),
    ("hash-max-listpack-value", "64", Reliance::Encoding),
    ("zset-max-listpack-entries", "128", Reliance::Encoding),
    ("zset-max-listpack-value", "64", Reliance::Encoding),
    ("set-max-intset-entries", "512", Reliance::Commands("DEBUG MEMORY OBJECT SSCAN")),
    ("set-max-listpack-entries", "128", Reliance::Commands("DEBUG MEMORY OBJECT SSCAN")),
    ("set-max-listpack-value", "64", Reliance::Commands("DEBUG MEMORY OBJECT SSCAN")),
    ("list-max-listpack-size", "-2", Reliance::Commands("DEBUG MEMORY OBJECT")),
    ("stream-node-max-bytes", "4096", Reliance::StreamNodes),
    ("stream-node-max-entries", "100", Reliance::StreamNodes),
    ("hll-sparse-max-bytes", "3000", Reliance::Commands("PFDEBUG")),
    ("locale-collate", "", Reliance::Commands("SORT SORT_RO")),
    ("lazyexpire-nested-arbitrary-keys", "yes", Reliance::NestedScans),
    ("lua-replicate-commands", "yes", Reliance::Commands("EVAL EVALSHA")),
    ("rdb-version-check", "strict", Reliance::Commands("RESTORE")),
    ("extended-redis-compatibility", "no", Reliance::Commands("HELLO INFO")),
    ("activerehashing", "yes", Reliance::Sampling),
    ("replica-serve-stale-data", "yes", Reliance::Replicas),
    ("repl-diskless-load", "disabled", Reliance::Replicas),
    ("dual-channel-replication-enabled", "no", Reliance::Replicas),
    ("propagation-error-behavior", "ignore", Reliance::Replicas),
    ("min-replicas-to-write", "0", Reliance::Always),
    ("import-mode", "no", Reliance::Always),
];

/// The major version that a build between releases claims.
const UNRELEASED: u16 = 255;

/// A setting whose value on a server is not its default.
#[derive(Clone, Debug)]
struct Override {
    /// As the server spells it.
    name: String,
    value: String,
    default: String,
    reliance: Reliance,
}

/// The settings in which one server differs from a stock one.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    all: Vec<Override>,
    profile: Profile,
    lacks_config: bool,
}

/// Sends a command to the server and gives its reply.
pub trait Ask<E>: FnMut(&[&str]) -> Result<Reply, E> {}

impl<E, F: FnMut(&[&str]) -> Result<Reply, E>> Ask<E> for F {}

impl Overrides {
    /// Changes nothing on the server. Without `CONFIG GET`, a setting that `INFO` does not show is
    /// taken to have its default.
    pub fn read<E>(release: Release, mut ask: impl Ask<E>) -> Result<Self, E> {
        let profile = Profile::nearest(release);
        let refusal = match ask(&["CONFIG", "GET", "maxmemory"])? {
            Reply::Error(error) => Some(error),
            _ => None,
        };
        let lacks_config = refusal.as_ref().is_some_and(|e| is_unknown_command(e));
        let info = if refusal.is_some() { Some(resp::info(&ask(&["INFO"])?)) } else { None };
        let mut all = Vec::new();
        for (name, default, reliance) in known(release) {
            let older = name.replace("listpack", "ziplist");
            let name = if profile.release().major < 7 { older } else { name.to_owned() };
            let value = match &info {
                None => value_of(&name, &mut ask)?,
                Some(info) => shown_by_info(&name, info),
            };
            if let Some(value) = value.filter(|value| *value != default) {
                all.push(Override { name, value, default, reliance });
            }
        }
        Ok(Self { all, profile, lacks_config })
    }

    /// Finds the number of databases with `SELECT`, if the server has no `CONFIG` to tell it.
    pub fn count_databases<E>(&mut self, mut ask: impl Ask<E>) -> Result<(), E> {
        let mut is_out_of_range = |db: i64| {
            Ok(ask(&["SELECT", &db.to_string()])? == Reply::error("ERR DB index is out of range"))
        };
        let (mut present, mut absent) = (0, i64::from(i32::MAX));
        if !self.lacks_config || !is_out_of_range(absent)? {
            return Ok(());
        }
        while absent - present > 1 {
            let middle = present.midpoint(absent);
            *if is_out_of_range(middle)? { &mut absent } else { &mut present } = middle;
        }
        if absent != i64::from(Db::COUNT) {
            let [value, default] = [absent, Db::COUNT.into()].map(|count| count.to_string());
            let (name, reliance) = ("databases".to_owned(), Reliance::Databases);
            self.all.push(Override { name, value, default, reliance });
        }
        ask(&["SELECT", "0"]).map(drop)
    }

    /// Each overridden setting with its default, but for those that are `given` another value.
    pub fn defaults(&self, given: &[Setting]) -> Vec<Setting> {
        let rest = self.all.iter().filter(|one| !one.is_among(given));
        rest.map(|one| (one.name.clone(), one.default.clone())).collect()
    }

    /// Sets the [`defaults`](Self::defaults). Only another reading shows which of them took effect.
    pub fn reset<E>(&self, given: &[Setting], mut ask: impl Ask<E>) -> Result<(), E> {
        let defaults = self.defaults(given);
        defaults.iter().try_for_each(|(name, value)| ask(&["CONFIG", "SET", name, value]).map(drop))
    }

    /// The overrides that act while a server loads its files, which is before they can be reset.
    pub fn while_loading(&self) -> Self {
        let all = self.all.iter().filter(|one| one.reliance.affects_loading()).cloned().collect();
        Self { all, ..*self }
    }

    /// Whether the server keeps an AOF, and so loads that and not its RDB file.
    pub fn appends(&self) -> bool {
        self.all.iter().any(|one| matches!(one.reliance, Reliance::RdbLoading))
    }

    /// Why the scenario cannot be judged on this server, if it cannot.
    pub fn limit(&self, scenario: &Scenario, view: &View) -> Option<Limit> {
        if self.lacks_config && reliance::runs(scenario, "CONFIG") {
            return Some(Limit::Lacks("CONFIG".to_owned()));
        }
        let mut in_force = self.all.iter().filter(|one| !one.is_among(&scenario.setup.config));
        let found = in_force.find(|one| one.matters_to(scenario, self.profile, view))?;
        Some(Limit::Setting { name: found.name.clone(), value: found.value.clone() })
    }
}

impl Override {
    fn is_among(&self, settings: &[Setting]) -> bool {
        let current = |name: &str| name.replace("ziplist", "listpack").replace("slave", "replica");
        settings.iter().any(|(name, _)| current(name) == current(&self.name))
    }
}

/// Every setting that a scenario can see, with its default in this release.
fn known(release: Release) -> Vec<(&'static str, String, Reliance)> {
    // Valkey changed the `lazyfree` defaults between two releases, so a build from between releases
    // may have either. It keeps its own, which lets `bisect` find that change.
    let has_own_defaults = release.family == Family::Valkey && release.major == UNRELEASED;
    let stock = Node::new(Profile::nearest(release), 0);
    let modelled = Node::setting_names().iter().filter_map(|&name| {
        let reliance = match name {
            "hz" => Reliance::TickRate,
            "active-expire-effort" => Reliance::Sampling,
            "replica-read-only" => Reliance::Replicas,
            _ if has_own_defaults => return None,
            _ => Reliance::Modelled,
        };
        Some((name, stock.setting(name)?, reliance))
    });
    let others = UNMODELLED.iter().map(|&(name, default, how)| (name, default.to_owned(), how));
    modelled.chain(others).collect()
}

/// The value of a setting, if the server has it and tells.
pub fn value_of<E>(name: &str, mut ask: impl Ask<E>) -> Result<Option<String>, E> {
    let reply = ask(&["CONFIG", "GET", name])?;
    Ok(resp::setting(&reply).map(|value| String::from_utf8_lossy(value).into_owned()))
}

fn shown_by_info(name: &str, info: &redis::InfoDict) -> Option<String> {
    let switch = |field| info.get(field).map(|on: bool| if on { "yes" } else { "no" }.to_owned());
    match name {
        "hz" => info.get("configured_hz"),
        "maxmemory" => info.get("maxmemory"),
        "maxmemory-policy" => info.get("maxmemory_policy"),
        "appendonly" => switch("aof_enabled"),
        "cluster-enabled" => switch("cluster_enabled"),
        _ => None,
    }
}
