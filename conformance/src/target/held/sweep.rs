//! Making a server's sampling cycle reclaim everything that is due.
//!
//! Each tick tests some twenty volatile keys of each database, from where the last one left off. So
//! enough ticks, at one reading of the wall clock, test them all. Nothing here touches a key: `INFO`,
//! `DBSIZE` and `KEYS` reclaim nothing.

use ttlsim_engine::{Behaviour, Profile, Reply, Span};

use super::{Server, Timekeeping};
use crate::resp;
use crate::target::Result;
use crate::target::settings::SavedSettings;

/// Fewer than a tick tests, to allow for the empty stretches of a table.
const KEYS_PER_TICK: i64 = 15;

/// One tick reaches the end of the table, and another starts over.
const LEAST_TICKS: i64 = 2;

/// The cycle skips a nearly empty table until the cron has shrunk it, which takes up to a tick for
/// each database. After this many passes without progress, dead keys are left for the verdict.
const MAX_IDLE_PASSES: u32 = 16;

/// A pass of this many ticks is worth a few commands that shorten it.
const LONG_PASS: i64 = 16;

/// No built-in case has a pass of this many ticks, so the suite tests the cycle at its default effort.
const HUGE_PASS: i64 = 300;

/// What `INFO keyspace` says of one database.
struct DbCounts {
    db: String,
    volatile_keys: i64,
    volatile_hashes: i64,
}

impl DbCounts {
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
        self.sweep_dbs(&dbs)
    }

    /// The same, but keys are tested only if one is due. So it would not show a cycle that takes keys early.
    pub fn sweep_if_due(&mut self) -> Result<()> {
        let mut dbs = self.volatile_dbs()?;
        if dbs.iter().any(|db| db.volatile_keys >= LONG_PASS * KEYS_PER_TICK)
            && !self.may_have_due_key(&dbs)?
        {
            dbs.iter_mut().for_each(|db| db.volatile_keys = 0);
            dbs.retain(|db| db.volatile() > 0);
        }
        self.sweep_dbs(&dbs)
    }

    /// A key that a tick takes at exactly its deadline is hidden from `KEYS` only a millisecond later.
    fn may_have_due_key(&mut self, dbs: &[DbCounts]) -> Result<bool> {
        if self.is_measured
            && !Profile::nearest(self.release).has(Behaviour::TickReclaimsAtDeadline)
        {
            return Ok(self.dead_keys(dbs)? > 0);
        }
        // That millisecond might time a blocked client out.
        let is_held = matches!(self.timekeeping, Timekeeping::Cron(..));
        if !is_held || self.info("clients")?.get("blocked_clients") != Some(0) {
            return Ok(true);
        }
        let now = self.now;
        self.set_clock(now + Span::millis(1));
        let dead = self.dead_keys(dbs);
        self.set_clock(now);
        Ok(dead? > 0)
    }

    fn sweep_dbs(&mut self, dbs: &[DbCounts]) -> Result<()> {
        let Some(most) = dbs.iter().map(DbCounts::volatile).max() else { return Ok(()) };
        let has_fields = dbs.iter().any(|db| db.volatile_hashes > 0);

        self.set_active_expiry(true)?;
        let (mut idle_passes, mut fewest_dead) = (0, i64::MAX);
        while idle_passes < MAX_IDLE_PASSES {
            // A whole pass is needed even when `KEYS` hides nothing: some releases reclaim a key at
            // exactly its deadline, when it can still be read.
            let pass = LEAST_TICKS + most / KEYS_PER_TICK;
            if has_fields {
                self.ticks(pass)?;
                self.finish_fields()?;
            } else {
                self.quick_pass(pass)?;
            }
            match self.dead_keys(dbs)? {
                0 => break,
                dead if dead < fewest_dead => fewest_dead = dead,
                _ => idle_passes += 1,
            }
        }
        self.set_active_expiry(false)
    }

    /// The same for a replica, which ought to reclaim only what its clients wrote to it, at most
    /// `written` keys. It keeps a list of those, and a tick tests at least four of them at random and
    /// strikes off any that have lost their timeout. The chance of missing one here is below 10⁻¹³.
    pub(crate) fn sweep_as_replica(&mut self, written: i64) -> Result<()> {
        let (mut written, mut volatile) = (written, 0);
        if written > 0 {
            volatile = self.volatile_dbs()?.iter().map(DbCounts::volatile).sum();
            let listed = self.info("stats")?.get("slave_expires_tracked_keys");
            written = written.min(listed.filter(|_| self.is_measured).unwrap_or(written));
        }
        self.set_active_expiry(true)?;
        self.ticks(LEAST_TICKS + written + 8 * written.min(volatile + 1))?;
        self.set_active_expiry(false)
    }

    /// Runs as many ticks as would sweep the keys of a server that was not paused.
    pub(crate) fn sweep_while_paused(&mut self) -> Result<()> {
        let most = self.volatile_dbs()?.iter().map(DbCounts::volatile).max().unwrap_or(0);
        self.set_active_expiry(true)?;
        self.ticks(LEAST_TICKS + most / KEYS_PER_TICK)?;
        self.set_active_expiry(false)
    }

    fn ticks(&mut self, count: i64) -> Result<()> {
        (0..count).try_for_each(|_| self.reclaiming_tick())
    }

    /// Runs a pass of so many ticks, under settings that make a long one quicker. Both also change the
    /// quota of fields, so no field may be due.
    fn quick_pass(&mut self, mut ticks: i64) -> Result<()> {
        let mut saved = SavedSettings::default();
        let mut raise = |name: &str, value| -> Result<bool> {
            Ok(self.is_measured
                && saved.save(&name.into(), |args| self.call(args))?
                && self.call(["CONFIG", "SET", name, value])? == Reply::ok())
        };
        // Most of a tick's time goes on memory statistics, which a server gathers ten times in `hz` ticks.
        if ticks >= LONG_PASS {
            raise("hz", "500")?;
        }
        // At this effort a tick tests 65 keys.
        if ticks >= HUGE_PASS && raise("active-expire-effort", "10")? {
            ticks = LEAST_TICKS + ticks / 3;
        }
        self.ticks(ticks)?;
        self.pipeline(saved.undo()).map(drop)
    }

    /// A tick reclaims only so many fields, and dead ones cannot be counted without touching them.
    fn finish_fields(&mut self) -> Result<()> {
        let mut reclaimed = self.reclaimed_fields()?;
        loop {
            self.reclaiming_tick()?;
            let before = std::mem::replace(&mut reclaimed, self.reclaimed_fields()?);
            if reclaimed == before {
                return Ok(());
            }
        }
    }

    fn reclaimed_fields(&mut self) -> Result<Option<i64>> {
        let stats = self.call(["INFO", "stats"])?;
        let count = |line: &str| {
            let names = ["expired_subkeys:", "expired_fields:"];
            names.iter().find_map(|name| line.strip_prefix(name)?.parse().ok())
        };
        Ok(resp::lossy_text(&stats).lines().find_map(count))
    }

    fn volatile_dbs(&mut self) -> Result<Vec<DbCounts>> {
        let keyspace = self.require(&["INFO", "keyspace"])?;
        let keyspace = resp::lossy_text(&keyspace);
        Ok(keyspace.lines().filter_map(DbCounts::parse).filter(|db| db.volatile() > 0).collect())
    }

    /// `DBSIZE` counts dead keys and `KEYS` hides them.
    fn dead_keys(&mut self, dbs: &[DbCounts]) -> Result<i64> {
        let count = |db| [vec!["SELECT", db], vec!["DBSIZE"], vec!["KEYS", "*"]];
        let counts = dbs.iter().flat_map(|counts| count(counts.db.as_str()));
        let replies = self.pipeline(counts.chain([vec!["SELECT", "0"]]))?;
        let dead = |replies: &[Reply]| match replies {
            [_, Reply::Int(all), Reply::Array(live)] => (all - live.len() as i64).max(0),
            _ => 0,
        };
        Ok(replies.chunks(3).map(dead).sum())
    }
}
