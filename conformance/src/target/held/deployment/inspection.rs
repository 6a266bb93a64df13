//! Getting a reused server ready for a scenario that reads its counters or has it evict.

use std::mem;

use ttlsim_engine::{Db, ExpiryInfo, Family, Reply};
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::action::NodeId;

use super::following::MARKER_KEY;
use super::group::Group;
use super::node::Running;
use crate::resp;
use crate::target::Result;

impl Group {
    /// Valkey's flush passes over the databases that are empty, and leaves their `avg_ttl`. So this stores
    /// a key in each, and flushes again. The replicas must be linked, so that they do the same.
    pub fn clear_average_ttls(&mut self) -> Result<()> {
        let valkeys = self.running().filter(|it| it.server.release().family == Family::Valkey);
        if valkeys.fold(false, |any, running| any | mem::take(&mut running.has_sampled)) {
            let numbers = Vec::from_iter((0..Db::COUNT).rev().map(|db| db.to_string()));
            let fill =
                numbers.iter().flat_map(|db| [vec!["SELECT", db], vec!["SET", MARKER_KEY, "v"]]);
            let primary = self.node(NodeId::PRIMARY).up();
            primary.server.pipeline(fill)?;
            primary.empty()?;
        }
        Ok(())
    }
}

impl Running {
    /// Fails if a counter has not gone back to zero. A new server then takes this one's place.
    pub fn check_counters(&mut self) -> Result<()> {
        let stats = self.server.call(["INFO", "stats"])?;
        match ExpiryInfo::parse(resp::text(&stats).unwrap_or_default())
            .fields()
            .all(|it| it.value.is("0"))
        {
            true => Ok(()),
            false => Err(Limit::Lacks("CONFIG RESETSTAT".to_owned()).into()),
        }
    }

    /// Redis keeps the best candidates of earlier evictions in a pool, by name, with the ranks that they
    /// had then. To evict the only key, which is not idle at all, it has to go through the whole pool.
    pub fn drain_eviction_pool(&mut self) -> Result<()> {
        if self.server.call(["SET", MARKER_KEY, "v"])? == Reply::ok() {
            for setting in [["maxmemory-policy", "allkeys-lru"], ["maxmemory", "1"]] {
                self.configure(setting[0], setting[1])?;
            }
            self.server.call(["DEL", MARKER_KEY])?;
            self.restore_settings()?;
        }
        self.mark(None)
    }
}
