//! The lives of the volatile keys in real traffic, which the engine works out by running that traffic.

use std::collections::{HashMap, HashSet};

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::{Bytes, ClientId, Db, Effects, Node, Profile, Protocol, Reply, Span, UnixMs};

use super::{Operation, START};

/// An AOF has a `DEL` for each key that expired, and its timestamps are whole seconds.
const TIMESTAMP_ERROR: Span = Span::secs(1);

/// The commands that give a timeout to a key that exists.
const REFRESHES: [&str; 5] = ["EXPIRE", "EXPIREAT", "GETEX", "PEXPIRE", "PEXPIREAT"];

/// It begins at [`START`].
#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    pub length: Span,
    /// In order of time, each with the number of its key's life. A key that is made again has another.
    pub(super) commands: Vec<(Span, usize, Operation)>,
    pub(super) last_deadlines: Vec<UnixMs>,
    /// How long each key stays, until it dies or is deleted, from the shortest.
    stays: Vec<Span>,
    pub(super) long_life: Span,
    pub(super) first_death: Option<Span>,
}

impl Capture {
    pub fn keys(&self) -> usize {
        self.last_deadlines.len()
    }

    pub fn refreshes(&self) -> usize {
        self.commands
            .iter()
            .filter(|(.., operation)| matches!(operation, Operation::Refresh(_)))
            .count()
    }

    pub(super) fn write_rate(&self) -> f64 {
        (self.keys() + self.refreshes()) as f64 * 1000.0 / self.length.as_millis() as f64
    }

    /// About how many living keys there are at the end of a run.
    pub(super) fn keys_held(&self, duration: Span) -> f64 {
        let total: f64 = self.stays.iter().map(|&stay| stay.min(duration).as_millis() as f64).sum();
        total / self.length.as_millis() as f64
    }
}

struct Life {
    born: UnixMs,
    deadline: UnixMs,
    deleted: Option<UnixMs>,
}

/// Makes a [`Capture`] of commands.
pub struct Capturer {
    node: Node,
    client: ClientId,
    effects: Effects,
    /// The first time and the latest. The clock is not set back.
    times: Option<(UnixMs, UnixMs)>,
    /// The life of each key that is volatile.
    living: HashMap<(Db, Bytes), usize>,
    named: HashSet<(Db, Bytes)>,
    lives: Vec<Life>,
    commands: Vec<(UnixMs, usize, Operation)>,
}

impl Default for Capturer {
    fn default() -> Self {
        let mut node = Node::new(Profile::default(), 0);
        let client = node.connect(Protocol::Resp2);
        let (effects, times, living, named, lives, commands) = Default::default();
        Self { node, client, effects, times, living, named, lives, commands }
    }
}

impl Capturer {
    pub fn set_time(&mut self, time: UnixMs) {
        let (first, latest) = self.times.unwrap_or((time, time));
        self.times = Some((first, latest.max(time)));
    }

    /// Takes a command that has run. Returns false if the engine does not model it.
    pub fn command(&mut self, db: Db, args: &[Bytes]) -> bool {
        let Some(command) = commands::find(&args[0]) else { return false };
        let Some((_, now)) = self.times.filter(|_| !command.is(Flags::TRANSACTION | Flags::ADMIN))
        else {
            return true;
        };
        if self.node.selected(self.client) != db {
            self.run(now, &["SELECT".into(), i64::from(db.0).into()]);
        }
        let mut keys =
            Vec::from_iter(command.keys(args).into_iter().map(|place| (db, args[place].clone())));
        if command.name.starts_with("FLUSH") {
            keys.extend(
                self.living.keys().filter(|key| command.name == "FLUSHALL" || key.0 == db).cloned(),
            );
            keys.sort();
        }
        for key in &keys {
            // The key was there before the capture began.
            if self.named.insert(key.clone()) && REFRESHES.contains(&command.name) {
                self.run(now, &["SETNX".into(), key.1.clone(), "0".into()]);
            }
            let Some(&life) = self.living.get(key) else { continue };
            let is_expiry = args.len() == 2 && ["DEL", "UNLINK"].contains(&command.name);
            if self.lives[life].deadline <= if is_expiry { now + TIMESTAMP_ERROR } else { now } {
                self.living.remove(key);
                self.commands.extend((!is_expiry).then_some((now, life, Operation::Read)));
            }
        }
        if command.writes {
            self.run(now, args);
            keys.into_iter().for_each(|key| self.follow(now, db, key));
        }
        true
    }

    fn run(&mut self, now: UnixMs, args: &[Bytes]) -> Reply {
        self.effects.clear();
        self.node.execute(now, self.client, args, &mut self.effects)
    }

    /// Notes what a write has done to a key's deadline.
    fn follow(&mut self, now: UnixMs, selected: Db, key: (Db, Bytes)) {
        let deadline = match self.run(now, &["PEXPIRETIME".into(), key.1.clone()]) {
            Reply::Int(deadline) if deadline > now.0 && key.0 == selected => Some(UnixMs(deadline)),
            _ => None,
        };
        let (life, operation) = match (self.living.get(&key).copied(), deadline) {
            (None, Some(deadline)) => {
                self.living.insert(key, self.lives.len());
                self.lives.push(Life { born: now, deadline, deleted: None });
                (self.lives.len() - 1, Operation::Write(deadline))
            }
            (Some(life), Some(deadline)) if deadline != self.lives[life].deadline => {
                self.lives[life].deadline = deadline;
                (life, Operation::Refresh(deadline))
            }
            (Some(life), None) => {
                self.living.remove(&key);
                self.lives[life].deleted = Some(now);
                (life, Operation::Delete)
            }
            _ => return,
        };
        self.commands.push((now, life, operation));
    }

    /// The capture, or why a study cannot use it.
    pub fn finish(self) -> Result<Capture, &'static str> {
        let (first, last) = self.times.filter(|(first, last)| first < last).ok_or(
            "no time passes in it: a study needs MONITOR output, or an AOF with `aof-timestamp-enabled yes`",
        )?;
        let mut stays = Vec::from_iter(
            self.lives.iter().map(|life| life.deleted.unwrap_or(life.deadline) - life.born),
        );
        stays.sort();
        let long_life = *stays.get(stays.len() * 99 / 100).ok_or("it gives no key a timeout")?;
        let moved = |time: UnixMs| START + (time - first);
        let commands = self.commands.into_iter().map(|(time, life, operation)| match operation {
            Operation::Write(deadline) => (time - first, life, Operation::Write(moved(deadline))),
            Operation::Refresh(deadline) => {
                (time - first, life, Operation::Refresh(moved(deadline)))
            }
            other => (time - first, life, other),
        });
        let deaths = self
            .lives
            .iter()
            .filter(|life| life.deleted.is_none())
            .map(|life| life.deadline - first);
        Ok(Capture {
            length: last - first + Span::millis(1),
            commands: commands.collect(),
            last_deadlines: self.lives.iter().map(|life| moved(life.deadline)).collect(),
            first_death: deaths.min(),
            long_life,
            stays,
        })
    }
}
