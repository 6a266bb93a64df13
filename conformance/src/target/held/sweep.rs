//! Making a server's sampling cycle reclaim everything that is due.
//!
//! Each tick tests some twenty volatile keys of each database, from where the last one left off. So
//! enough ticks, at one reading of the wall clock, test them all. Nothing here touches a key: `INFO`,
//! `DBSIZE` and `KEYS` reclaim nothing.

use ttlsim_engine::Reply;

use super::Server;
use crate::resp;
use crate::target::Result;

/// Fewer than a tick tests, to allow for the empty stretches of a table.
const KEYS_PER_TICK: i64 = 15;

/// One to reach the end of the table, and one to start over.
const LEAST_TICKS: i64 = 2;

/// A nearly empty table is passed over until the cron has shrunk it, and that takes up to a tick for
/// each database. After this many passes in vain the dead keys stay, and the verdict will show it.
const PASSES_IN_VAIN: u32 = 16;

/// What `INFO keyspace` says of one database.
struct Census {
    db: String,
    volatile_keys: i64,
    volatile_hashes: i64,
}

impl Census {
    /// From a line such as `db0:keys=3,expires=2,avg_ttl=0,subexpiry=1`.
    fn parse(line: &str) -> Option<Self> {
        let (db, counts) = line.strip_prefix("db")?.split_once(':')?;
        let count = |name| counts.split(',').find_map(|c| c.strip_prefix(name)?.parse().ok());
        Some(Self {
            db: db.to_owned(),
            volatile_keys: count("expires=").or_else(|| count("keys="))?,
            volatile_hashes: count("subexpiry=")
                .or_else(|| count("keys_with_volatile_items="))
                .unwrap_or(0),
        })
    }

    fn volatile(&self) -> i64 {
        self.volatile_keys.max(self.volatile_hashes)
    }
}

impl Server {
    /// Ticks until every key that is due has been reclaimed, and the fields that the release would
    /// reclaim. Leaves active expiry off.
    pub fn sweep(&mut self) -> Result<()> {
        let dbs = self.volatile_dbs()?;
        let Some(most) = dbs.iter().map(Census::volatile).max() else { return Ok(()) };
        let has_fields = dbs.iter().any(|db| db.volatile_hashes > 0);

        self.set_active_expiry(true)?;
        let (mut in_vain, mut fewest_dead) = (0, i64::MAX);
        while in_vain < PASSES_IN_VAIN {
            // A whole pass is needed even when `KEYS` hides nothing: some releases reclaim a key at
            // exactly its deadline, when it can still be read.
            self.ticks(LEAST_TICKS + most / KEYS_PER_TICK)?;
            if has_fields {
                self.finish_fields()?;
            }
            match self.dead_keys(&dbs)? {
                0 => break,
                dead if dead < fewest_dead => fewest_dead = dead,
                _ => in_vain += 1,
            }
        }
        self.set_active_expiry(false)
    }

    /// The same for a replica, which ought to reclaim only what its clients wrote to it, at most
    /// `written` keys. It keeps a list of those, and a tick tests at least four of them at random and
    /// strikes off any that have lost their timeout. The chance of missing one here is below 10⁻¹³.
    pub(crate) fn sweep_as_replica(&mut self, written: i64) -> Result<()> {
        let volatile: i64 = self.volatile_dbs()?.iter().map(Census::volatile).sum();
        self.set_active_expiry(true)?;
        self.ticks(LEAST_TICKS + written + 8 * written.min(volatile + 1))?;
        self.set_active_expiry(false)
    }

    fn ticks(&mut self, count: i64) -> Result<()> {
        (0..count).try_for_each(|_| self.tick())
    }

    /// A tick reclaims only so many fields, and dead ones cannot be counted without touching them.
    fn finish_fields(&mut self) -> Result<()> {
        let mut reclaimed = self.reclaimed_fields()?;
        loop {
            self.tick()?;
            let before = std::mem::replace(&mut reclaimed, self.reclaimed_fields()?);
            if reclaimed == before {
                return Ok(());
            }
        }
    }

    fn reclaimed_fields(&mut self) -> Result<Option<i64>> {
        let stats = self.info("stats")?;
        Ok(stats.get("expired_subkeys").or_else(|| stats.get("expired_fields")))
    }

    fn volatile_dbs(&mut self) -> Result<Vec<Census>> {
        let keyspace = self.require(&["INFO", "keyspace"])?;
        let keyspace = String::from_utf8_lossy(resp::text(&keyspace).unwrap_or_default());
        Ok(keyspace.lines().filter_map(Census::parse).filter(|db| db.volatile() > 0).collect())
    }

    /// `DBSIZE` counts dead keys and `KEYS` hides them.
    fn dead_keys(&mut self, dbs: &[Census]) -> Result<i64> {
        let count = |db| [vec!["SELECT", db], vec!["DBSIZE"], vec!["KEYS", "*"]];
        let counts = dbs.iter().flat_map(|census| count(census.db.as_str()));
        let replies = self.pipeline(counts.chain([vec!["SELECT", "0"]]))?;
        let dead = |replies: &[Reply]| match replies {
            [_, Reply::Int(all), Reply::Array(live)] => (all - live.len() as i64).max(0),
            _ => 0,
        };
        Ok(replies.chunks(3).map(dead).sum())
    }
}
