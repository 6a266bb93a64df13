//! Many keys or fields with timeouts, for the suite and for the generator.
//!
//! A server keeps a few deadlines in a list and many in a tree or in buckets. Those split, merge and
//! are rebuilt only at size, and differently for deadlines that are equal, near or far apart.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use ttlsim_engine::{Bytes, Span, UnixMs};

/// Keeps these choices apart from others that have the same seed.
const STREAM: u64 = 0x63_726f_7764;

/// The first members have these names, which the generator's other commands use too.
pub const KEYS: [&str; 6] = ["a", "b", "c", "d", "e", ""];
pub const FIELDS: [&str; 3] = ["f", "g", "h"];

/// The most names in one command.
const BATCH: usize = 100;

/// What has the timeouts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Members {
    Keys,
    /// The fields of one hash.
    Fields,
    /// One field in each of many hashes.
    Hashes,
}

/// How the deadlines lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    Equal,
    /// Each is one of three instants.
    Tied,
    /// Each is within a few milliseconds of one of four instants.
    Bunched,
    /// They are scattered from a second away to years away.
    Spread,
}

type Words = Vec<Bytes>;

/// What a member was last made.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Gone,
    Permanent,
    Volatile(UnixMs),
}

pub struct Crowd {
    members: Members,
    spacing: Spacing,
    start: UnixMs,
    states: Vec<State>,
    rng: ChaCha8Rng,
}

fn words<const N: usize>(all: [Bytes; N]) -> Words {
    all.into()
}

impl Crowd {
    pub fn new(members: Members, spacing: Spacing, size: usize, start: UnixMs, seed: u64) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(STREAM);
        Self { members, spacing, start, states: vec![State::Gone; size], rng }
    }

    fn key(&self, member: usize) -> Bytes {
        let number = if self.members == Members::Fields { 0 } else { member };
        KEYS.get(number).map_or_else(|| format!("k{number}").into(), |&name| name.into())
    }

    fn field(&self, member: usize) -> Bytes {
        let number = if self.members == Members::Fields { member } else { 0 };
        FIELDS.get(number).map_or_else(|| format!("f{number}").into(), |&name| name.into())
    }

    /// A command on one member's timeout, such as `PTTL` or its `HPTTL`.
    fn on_timeout(&self, name: &str, member: usize, deadline: Option<UnixMs>) -> Words {
        let has_fields = self.members != Members::Keys;
        let name = if has_fields { format!("H{name}").into() } else { name.into() };
        let list = has_fields.then(|| ["FIELDS".into(), 1.into(), self.field(member)]);
        let rest = deadline.map(|at| at.0.into()).into_iter().chain(list.into_iter().flatten());
        [name, self.key(member)].into_iter().chain(rest).collect()
    }

    fn store(&mut self, member: usize) -> Words {
        self.states[member] = State::Permanent;
        match self.members {
            Members::Keys => words(["SET".into(), self.key(member), "1".into()]),
            _ => words(["HSET".into(), self.key(member), self.field(member), "1".into()]),
        }
    }

    /// A change of timeout does nothing to a member that is missing or dead.
    fn retime(&mut self, member: usize, now: UnixMs, new: State) {
        self.states[member] = match self.states[member] {
            State::Volatile(at) if at > now => new,
            State::Permanent => new,
            _ => State::Gone,
        };
    }

    fn expire(&mut self, member: usize, now: UnixMs) -> Words {
        // A background tick falls exactly on a deadline that ends in 50 ms.
        let seconds = (now - self.start).as_millis() / 1000;
        let millis = match self.spacing {
            Spacing::Equal => 6000,
            Spacing::Tied => [1050, 6000, 12_000][self.rng.random_range(0..3)],
            Spacing::Bunched => {
                1050 + 5000 * self.rng.random_range(0..4) + self.rng.random_range(-3..=3)
            }
            Spacing::Spread => {
                let width = self.rng.random_range(8..36);
                1000 + self.rng.random_range(0..1_i64 << width)
            }
        };
        let deadline = self.start + Span::secs(seconds.max(0)) + Span::millis(millis);
        self.retime(member, now, State::Volatile(deadline));
        self.on_timeout("PEXPIREAT", member, Some(deadline))
    }

    fn remove(&mut self, member: usize) -> Words {
        self.states[member] = State::Gone;
        match self.members {
            Members::Keys => words(["DEL".into(), self.key(member)]),
            _ => words(["HDEL".into(), self.key(member), self.field(member)]),
        }
    }

    /// Removes volatile members, in no order, until this many are left.
    pub fn thin(&mut self, left: usize) -> Vec<Words> {
        let mut all = self.living(UnixMs(0));
        all.shuffle(&mut self.rng);
        all.into_iter().skip(left).map(|(_, member)| self.remove(member)).collect()
    }

    /// Stores every member, and then gives each a timeout, in no order.
    pub fn gather(&mut self) -> Vec<Words> {
        let mut all = Vec::from_iter(0..self.states.len());
        let mut commands = Vec::new();
        for batch in all.chunks(BATCH) {
            let stores = Vec::from_iter(batch.iter().map(|&member| self.store(member)));
            let (head, skip) = match self.members {
                Members::Keys => (words(["MSET".into()]), 1),
                Members::Fields => (words(["HSET".into(), self.key(0)]), 2),
                Members::Hashes => {
                    commands.extend(stores);
                    continue;
                }
            };
            let pairs = stores.into_iter().flat_map(|store| store.into_iter().skip(skip));
            commands.push(head.into_iter().chain(pairs).collect());
        }
        if self.members == Members::Hashes {
            // Every other hash outlives its volatile field.
            let keep =
                |&member| words(["HSET".into(), self.key(member), FIELDS[1].into(), "1".into()]);
            commands.extend(all.iter().step_by(2).map(keep));
        }
        all.shuffle(&mut self.rng);
        commands.extend(all.into_iter().map(|member| self.expire(member, self.start)));
        commands
    }

    /// Changes or reads one member, which is often the one that is due first.
    pub fn stir(&mut self, now: UnixMs) -> Vec<Words> {
        let member = match self.rng.random_ratio(1, 4) {
            true => self.living(now).into_iter().next().map(|(_, member)| member),
            false => None,
        };
        let member = member.unwrap_or_else(|| self.rng.random_range(0..self.states.len()));
        let (key, is_alive) =
            (self.key(member), matches!(self.states[member], State::Volatile(at) if at > now));
        let away = || Bytes::from("away");
        match self.rng.random_range(0..20) {
            0..7 => vec![self.expire(member, now)],
            7..10 => vec![self.store(member), self.expire(member, now)],
            10 => vec![self.store(member)],
            11 | 12 => {
                self.retime(member, now, State::Permanent);
                vec![self.on_timeout("PERSIST", member, None)]
            }
            13..15 => vec![self.remove(member)],
            // A value that grows may be moved, and whatever points to it must follow.
            15 if is_alive => {
                let step = Bytes::from(self.rng.random_range(0..1_i64 << 50));
                vec![match self.members {
                    Members::Keys => words(["INCRBY".into(), key, step]),
                    _ => words(["HINCRBY".into(), key, self.field(member), step]),
                }]
            }
            16 if is_alive && (self.members != Members::Fields || self.rng.random_ratio(1, 20)) => {
                let there = match self.rng.random() {
                    true => words(["RENAME".into(), key.clone(), away()]),
                    false => words(["COPY".into(), key.clone(), away(), "REPLACE".into()]),
                };
                vec![there, words(["RENAME".into(), away(), key])]
            }
            _ => vec![self.on_timeout("PTTL", member, None)],
        }
    }

    /// The members whose deadlines are still to come, the earliest first.
    fn living(&self, now: UnixMs) -> Vec<(UnixMs, usize)> {
        let living = |(state, member): (&State, usize)| match *state {
            State::Volatile(at) if at > now => Some((at, member)),
            _ => None,
        };
        let mut living = Vec::from_iter(self.states.iter().zip(0..).filter_map(living));
        living.sort_unstable();
        living
    }

    /// The deadline by which this many hundredths of the living members are due.
    pub fn quantile(&self, now: UnixMs, percent: usize) -> Option<UnixMs> {
        let living = self.living(now);
        living.get(living.len().checked_sub(1)? * percent / 100).map(|&(at, _)| at)
    }

    /// Reads the one hash whole, if the members are its fields.
    pub fn read_whole(&self) -> Option<Words> {
        (self.members == Members::Fields).then(|| words(["HGETALL".into(), self.key(0)]))
    }

    /// Reads the timeout of every member.
    pub fn census(&self) -> Vec<Words> {
        let all = Vec::from_iter(0..self.states.len());
        let of_fields = |batch: &[usize]| {
            let head = ["HPTTL".into(), self.key(0), "FIELDS".into(), (batch.len() as i64).into()];
            head.into_iter().chain(batch.iter().map(|&member| self.field(member))).collect()
        };
        match self.members {
            Members::Fields => all.chunks(BATCH).map(of_fields).collect(),
            _ => all.into_iter().map(|member| self.on_timeout("PTTL", member, None)).collect(),
        }
    }
}
