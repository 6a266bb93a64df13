//! Getting a reused server ready for a scenario that reads its counters or has it evict.

use std::mem;

use ttlsim_engine::{Db, ExpiryInfo, Family, Reply};
use ttlsim_sim::run::target::Limit;

use super::following::MARKER_KEY;
use super::node::Running;
use crate::resp;
use crate::target::Result;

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

    /// Stores a key in each database, if the next flush would otherwise leave an `avg_ttl` behind:
    /// Valkey passes over the databases that are empty. Returns whether it did.
    pub fn fill_databases(&mut self) -> Result<bool> {
        if self.server.release().family != Family::Valkey || !mem::take(&mut self.has_sampled) {
            return Ok(false);
        }
        let numbers = Vec::from_iter((0..Db::COUNT).rev().map(|db| db.to_string()));
        let fill = numbers.iter().flat_map(|db| [vec!["SELECT", db], vec!["SET", MARKER_KEY, "v"]]);
        self.server.pipeline(fill).map(|_| true)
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
