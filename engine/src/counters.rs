//! The part of `INFO` that is about expiry: the counters under `Stats`, and the `Keyspace` lines.

use std::fmt::Write;
use std::ops::RangeInclusive;

use crate::commands;
use crate::context::Context;
use crate::errors::Fallible;
use crate::store::{Keyspace, Slot};
use crate::{Behaviour, Bytes, Db, Node, Profile, Reply, Role, UnixMs, Value};

/// The fields that a transcript keeps, in the order that it shows them.
const STATS: [&str; 7] = [
    "expired_keys",
    "expired_keys_active",
    "expired_subkeys",
    "expired_subkeys_active",
    "expired_fields",
    "evicted_keys",
    TRACKED,
];
const PER_DATABASE: [&str; 5] =
    ["keys", "expires", "avg_ttl", "subexpiry", "keys_with_volatile_items"];
const TRACKED: &str = "slave_expires_tracked_keys";

/// A sweep is sure to test every volatile key of a database that has had no more keys than this.
const SMALL_DATABASE: usize = 32;

/// Each tick has a fiftieth part in the running average. Older releases round each part down.
const WEIGHT: i64 = 50;

/// A sum of timeouts that are longer than this many milliseconds may overflow.
const LONGEST_SUMMED: i64 = 1 << 52;

/// What `CONFIG RESETSTAT` sets to zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    pub(crate) keys: Expiries,
    pub(crate) fields: Expiries,
    pub(crate) evicted_keys: i64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Expiries {
    all: i64,
    /// Those that the background cycle found.
    active: i64,
}

/// A database's `avg_ttl`. A server keeps a running average of the timeouts that its ticks have come
/// across, so the number of ticks decides where it is between the least and the greatest of them.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct AverageTtl {
    least: i64,
    most: i64,
    /// The engine's own value, for which each sweep is one tick.
    own: i64,
}

impl AverageTtl {
    pub fn or_zero(self) -> Self {
        Self { least: self.least.min(0), own: 0, ..self }
    }
}

impl Keyspace {
    /// Takes the timeouts that are left after a tick into `avg_ttl`. `is_open` says that the tick may
    /// have counted others too, as Valkey does those of fields.
    pub fn sample_timeouts(&mut self, now: UnixMs, is_open: bool) {
        let sampled = 0..self.deadlines.len().min(SMALL_DATABASE);
        let left = sampled.map(|index| self.deadlines.nth(index).0.0.saturating_sub(now.0).max(0));
        let (least, most) = (left.clone().min().unwrap_or(0), left.clone().max().unwrap_or(0));
        let count = left.len().max(1) as i128;
        let mean = (left.map(i128::from).sum::<i128>() / count) as i64;
        let (least, old) = (least - least % WEIGHT, self.average_ttl);
        let own =
            if old.own == 0 || mean == 0 { mean } else { old.own + (mean - old.own) / WEIGHT };
        let (least, most) = match old.most {
            _ if most > LONGEST_SUMMED => (i64::MIN, i64::MAX),
            _ if self.peak() > SMALL_DATABASE || is_open => (i64::MIN, i64::MAX),
            0 => (least, most),
            _ => (least.min(old.least), most.max(old.most)),
        };
        self.average_ttl = AverageTtl { least, most, own };
    }
}

/// A field of `INFO`: a counter such as `expired_keys`, or one of a database such as `db0.expires`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InfoField {
    pub db: Option<Db>,
    pub name: &'static str,
    pub value: Bytes,
}

/// The expiry fields of a reply to `INFO`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ExpiryInfo {
    /// `None` if the reply has no such section.
    pub stats: Option<Vec<InfoField>>,
    pub keyspace: Option<Vec<InfoField>>,
}

impl ExpiryInfo {
    /// Whether this call of `INFO` asks for no section that the engine leaves to servers.
    pub fn covers(args: &[Bytes]) -> bool {
        let is_own = |word: &Bytes| word.is("stats") || word.is("keyspace");
        args[1..].iter().all(|word| is_own(word) || means_all(word))
    }

    pub fn parse(reply: &[u8]) -> Self {
        let (text, mut info) = (String::from_utf8_lossy(reply), Self::default());
        let field = |db, names: &[&'static str], (name, value): (&str, &str)| {
            let name = names.iter().find(|known| **known == name)?;
            Some(InfoField { db, name, value: value.as_bytes().into() })
        };
        for line in text.lines() {
            let (name, value) = line.split_once(':').unwrap_or((line, ""));
            let db = name.strip_prefix("db").and_then(|number| Db::parse(number.as_bytes()));
            if db.is_some() || name == "# Keyspace" {
                let pairs = value.split(',').filter_map(|pair| pair.split_once('='));
                let fields = pairs.filter_map(|pair| field(db, &PER_DATABASE, pair));
                info.keyspace.get_or_insert_default().extend(fields);
            } else if name == "# Stats" || STATS.contains(&name) {
                info.stats.get_or_insert_default().extend(field(None, &STATS, (name, value)));
            }
        }
        for fields in info.stats.iter_mut().chain(&mut info.keyspace) {
            let place = |name| STATS.iter().chain(&PER_DATABASE).position(|known| *known == name);
            fields.sort_by_key(|field| (field.db, place(field.name)));
        }
        info
    }

    pub fn fields(&self) -> impl Iterator<Item = &InfoField> {
        self.stats.iter().chain(&self.keyspace).flatten()
    }

    pub fn get(&self, db: Option<Db>, name: &str) -> Option<&Bytes> {
        self.fields().find(|field| field.db == db && field.name == name).map(|field| &field.value)
    }

    /// In the form of a server's reply.
    pub fn text(&self) -> String {
        let sections = [("Stats", &self.stats), ("Keyspace", &self.keyspace)].into_iter();
        let section = |(title, fields): (_, &Option<Vec<_>>)| {
            Some(format!("# {title}\r\n{}", lines(fields.as_ref()?)))
        };
        Vec::from_iter(sections.filter_map(section)).join("\r\n")
    }
}

/// A line for each counter, and one for each database.
pub(crate) fn lines(fields: &[InfoField]) -> String {
    let mut text = String::new();
    for line in fields.chunk_by(|one, next| one.db.is_some() && one.db == next.db) {
        for (place, InfoField { db, name, value }) in line.iter().enumerate() {
            let value = String::from_utf8_lossy(value);
            _ = match db {
                None => write!(text, "{name}:{value}"),
                Some(db) if place == 0 => write!(text, "db{db}:{name}={value}"),
                Some(_) => write!(text, ",{name}={value}"),
            };
        }
        text.push_str("\r\n");
    }
    text
}

pub(crate) fn means_all(section: &Bytes) -> bool {
    ["default", "all", "everything"].iter().any(|name| section.is(name))
}

impl Node {
    pub fn counters(&self) -> Counters {
        self.counters
    }

    /// Says that a server ticks at moments that this node is not told of. What depends on the number
    /// of ticks, such as `avg_ttl`, is then taken from the witness.
    pub fn miss_ticks(&mut self) {
        self.misses_ticks = true;
    }
}

impl Context<'_> {
    #[inline]
    pub fn count_expired_key(&mut self) {
        self.node.counters.keys.all += 1;
        self.node.counters.keys.active += i64::from(self.command.is_none());
    }

    /// For a write that stores nothing because its deadline is past. `expiring` is the key that it
    /// expires instead, which some releases count anyway.
    pub fn count_skipped_write(&mut self, expiring: Option<Slot>) {
        let is_counted = expiring.is_some() && self.has(Behaviour::PastDeadlineExpires);
        if !is_counted && self.meets(Behaviour::SkippedWriteIsCounted) {
            self.count_expired_key();
        }
    }

    pub fn count_expired_fields(&mut self, count: usize) {
        self.node.counters.fields.all += count as i64;
        self.node.counters.fields.active += if self.command.is_none() { count as i64 } else { 0 };
    }

    /// The expiry fields of `INFO`, with what is chance taken from the witness.
    pub(crate) fn expiry_info(&mut self, stats: bool, keyspace: bool) -> ExpiryInfo {
        let seen = match self.witnessed_reply() {
            Some(Reply::Bulk(text)) => Some(ExpiryInfo::parse(text)),
            _ => None,
        };
        let mut report = Report { cx: self, seen, fields: Vec::new() };
        ExpiryInfo {
            stats: stats.then(|| report.stats()),
            keyspace: keyspace.then(|| report.keyspace()),
        }
    }
}

struct Report<'c, 'a> {
    cx: &'c mut Context<'a>,
    seen: Option<ExpiryInfo>,
    fields: Vec<InfoField>,
}

impl Report<'_, '_> {
    fn add(&mut self, db: Option<Db>, name: &'static str, value: i64) {
        self.add_within(db, name, value, value..=value);
    }

    /// A server that is no release may leave out a field that has nothing to tell.
    fn add_within(
        &mut self,
        db: Option<Db>,
        name: &'static str,
        own: i64,
        allowed: RangeInclusive<i64>,
    ) {
        let is_optional = self.cx.node.profile.is_fitted() && allowed.contains(&0);
        self.cx.effects.nondeterministic |= is_optional || allowed.start() != allowed.end();
        let seen = self.seen.as_ref().map(|seen| seen.get(db, name));
        if !(is_optional && seen == Some(None)) {
            let seen = seen.flatten().and_then(|text| crate::numbers::parse_int(text));
            let value = seen.filter(|seen| allowed.contains(seen)).unwrap_or(own).into();
            self.fields.push(InfoField { db, name, value });
        }
    }

    /// Adds a count that is about fields, if the release or else the server has such a thing.
    fn add_about_fields(&mut self, db: Option<Db>, name: &'static str, value: i64) {
        let profile = self.cx.node.profile;
        let release = Profile::nearest(profile.release());
        let is_seen = self.seen.as_ref().is_some_and(|seen| seen.get(db, name).is_some());
        if commands::find(b"HEXPIRE").is_some_and(|row| row.exists_in(release))
            || (profile.is_fitted() && (is_seen || value > 0))
        {
            self.add(db, name, value);
        }
    }

    fn stats(&mut self) -> Vec<InfoField> {
        let Counters { keys, fields, evicted_keys } = self.cx.node.counters;
        let counts_active = self.cx.meets(Behaviour::ActiveExpiryIsCounted);
        self.add(None, "expired_keys", keys.all);
        if counts_active {
            self.add(None, "expired_keys_active", keys.active);
        }
        let is_renamed = self.cx.meets(Behaviour::InfoSaysFields);
        let name = if is_renamed { "expired_fields" } else { "expired_subkeys" };
        self.add_about_fields(None, name, fields.all);
        if counts_active && !is_renamed {
            self.add_about_fields(None, "expired_subkeys_active", fields.active);
        }
        self.add(None, "evicted_keys", evicted_keys);
        // A server lists each name once, however many databases have it.
        let node = &self.cx.node;
        let names = node.own_volatile.iter().map(|(_, key)| key);
        let tracked = std::collections::BTreeSet::from_iter(names).len() as i64;
        let is_sampled = node.misses_ticks
            && (node.role == Role::Replica
                || (tracked > 0 && self.cx.has(Behaviour::PrimaryForgetsOwnKeys)));
        let allowed = if is_sampled { 0..=i64::MAX } else { tracked..=tracked };
        self.add_within(None, TRACKED, tracked, allowed);
        std::mem::take(&mut self.fields)
    }

    fn keyspace(&mut self) -> Vec<InfoField> {
        for db in Db::all().take(self.cx.node.dbs.len()) {
            let node = &self.cx.node;
            let keys = &node.dbs[db.index()];
            if keys.len() == 0 {
                continue;
            }
            let (all, volatile, booked) = (keys.len(), keys.deadlines.len(), &keys.field_visits);
            let is_volatile = |&index: &usize| matches!(&keys[booked.nth(index).1].value, Value::Hash(it) if it.earliest().is_some());
            let (booked, hashes) = (booked.len(), (0..booked.len()).filter(is_volatile).count());
            let AverageTtl { least, most, own } = keys.average_ttl;
            let is_open = node.misses_ticks || node.profile.is_fitted();
            // Redis counts a hash until its late visit, which is not predicted for an undriven cycle.
            let is_late = |profile: Profile| profile.has(Behaviour::FieldSweepIsLate);
            let is_booking_unknown = !node.profile.is_fitted()
                && is_late(Profile::nearest(node.profile.release()))
                && !is_late(node.profile);
            self.add(Some(db), "keys", all as i64);
            self.add(Some(db), "expires", volatile as i64);
            let allowed = if is_open { i64::MIN..=i64::MAX } else { least..=most };
            self.add_within(Some(db), "avg_ttl", own, allowed);
            match self.cx.meets(Behaviour::InfoSaysFields) {
                true => self.add_about_fields(Some(db), "keys_with_volatile_items", hashes as i64),
                false if is_booking_unknown => {
                    let (booked, all) = (booked as i64, all as i64);
                    self.add_within(Some(db), "subexpiry", booked, booked..=all);
                }
                false => self.add_about_fields(Some(db), "subexpiry", booked as i64),
            }
        }
        std::mem::take(&mut self.fields)
    }
}

pub fn info(cx: &mut Context, args: &[Bytes]) -> Fallible {
    if !ExpiryInfo::covers(args) || cx.script.is_some() {
        return Err(cx.unmodelled(Bytes::line(args)));
    } else if args.len() > 2 && !cx.meets(Behaviour::InfoTakesSections) {
        return Err(crate::errors::syntax());
    }
    let asks = |name| args.len() == 1 || args[1..].iter().any(|it| it.is(name) || means_all(it));
    Ok(Reply::bulk(cx.expiry_info(asks("stats"), asks("keyspace")).text()))
}
