//! What the readers of captures give, and where they found it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use ttlsim_engine::{Bytes, Db, Span, UnixMs};
use ttlsim_sim::scenario::topology::CLOCK_RANGE;

use crate::output::terminal::{inert, note};
use crate::traffic::Omission;

/// Commands' names are part of an omission, so a file can have any number of different ones.
const MOST_OMISSIONS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Monitor,
    Script,
    Aof,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Monitor => "MONITOR output",
            Self::Script => "a redis-cli script",
            Self::Aof => "an AOF",
        })
    }
}

pub enum Entry {
    /// What the wall clock reads from here on.
    Time(UnixMs),
    /// Time passes, in a capture that has no times.
    Wait(Span),
    Command(Command),
    Omitted(Omission),
}

/// Any command but `SELECT`.
pub struct Command {
    /// Its address. It is empty in a capture that has only one client.
    pub client: Bytes,
    pub db: Db,
    pub args: Vec<Bytes>,
}

#[derive(Clone)]
pub struct Place {
    pub(super) file: PathBuf,
    pub(super) position: Position,
}

#[derive(Clone, Copy)]
pub(super) enum Position {
    /// From 1. It is 0 before any has been read.
    Line(u64),
    Byte(u64),
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file =
            if self.file == Path::new("-") { Path::new("standard input") } else { &self.file };
        match self.position {
            Position::Line(0) => write!(f, "{}", file.display()),
            Position::Line(line) => write!(f, "{}:{line}", file.display()),
            Position::Byte(offset) => write!(f, "{}, byte {offset}", file.display()),
        }
    }
}

/// Why reading ends before the capture does.
pub(super) enum Stop {
    /// The caller wants no more.
    Enough,
    /// The reason never quotes the input, which may hold a password.
    Bad(String),
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        Self::Bad(format!("cannot read it: {error}"))
    }
}

pub(super) struct Sink<'a> {
    take: &'a mut dyn FnMut(Entry, &Place) -> bool,
    pub place: Place,
    pub format: Format,
    /// The database of the one client of a script or an AOF.
    pub db: Db,
}

impl<'a> Sink<'a> {
    pub fn new(take: &'a mut dyn FnMut(Entry, &Place) -> bool) -> Self {
        let place = Place { file: PathBuf::new(), position: Position::Line(0) };
        Self { take, place, format: Format::Script, db: Db(0) }
    }

    pub fn put(&mut self, entry: Entry) -> Result<(), Stop> {
        if matches!(&entry, Entry::Time(time) if !CLOCK_RANGE.contains(time)) {
            return Err(Stop::Bad("the time is not between 1970 and 2255".to_owned()));
        }
        if (self.take)(entry, &self.place) { Ok(()) } else { Err(Stop::Enough) }
    }

    /// Takes a command of the only client.
    pub fn command(&mut self, args: Vec<Bytes>) -> Result<(), Stop> {
        if let [name, db] = &args[..]
            && name.is("SELECT")
        {
            let bad = || Stop::Bad("`SELECT` needs a database's number".to_owned());
            self.db = Db::parse(db).ok_or_else(bad)?;
            return Ok(());
        }
        self.put(Entry::Command(Command { client: Bytes::default(), db: self.db, args }))
    }
}

/// How often each thing was left out, and where first.
#[derive(Default)]
pub struct Omissions(BTreeMap<Omission, (u64, Place)>);

impl Omissions {
    pub fn count(&mut self, mut omission: Omission, place: &Place) {
        if self.0.len() >= MOST_OMISSIONS && !self.0.contains_key(&omission) {
            omission.what = "other commands".to_owned();
        }
        self.0.entry(omission).or_insert_with(|| (0, place.clone())).0 += 1;
    }

    pub fn report(&self) {
        for (Omission { what, why, .. }, (times, place)) in &self.0 {
            let times = if *times == 1 {
                "once, at".to_owned()
            } else {
                format!("{times} times, first at")
            };
            note(inert(&format!("left out {what} {times} {place}: {why}")));
        }
    }
}
